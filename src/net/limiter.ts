import PQueue from 'p-queue';
import { type ReplyHead, type SendOptions, type ServiceLimits, sleep } from '../plugin/index.ts';
import { Pacer } from './pacer.ts';
import { RateWindow } from './rate-window.ts';

const THROTTLING_STATUSES = new Set([429, 498, 503]);
const MAX_HANDSHAKE_MS = 1000;

export function isThrottling(status: number): boolean {
  return THROTTLING_STATUSES.has(status);
}

/** `Retry-After` is a number of seconds or a date. */
export function parseRetryAfterMs({ headers }: ReplyHead, now = Date.now()): number | undefined {
  const value = headers['retry-after']?.trim();
  if (!value) return undefined;
  const ms = /^\d+(\.\d+)?$/.test(value) ? Number(value) * 1000 : Date.parse(value) - now;
  return Number.isNaN(ms) ? undefined : Math.max(0, ms);
}

/**
 * Applies one service's concurrency limit, its configured rate, and the slowdown after throttling. Every request passes
 * through it, including retries and polls.
 */
export class Limiter {
  readonly #inFlight: PQueue;
  readonly #window: RateWindow;
  readonly #pacer: Pacer;
  /** Requests wait for their turn one at a time, in order, so that none is starved. */
  readonly #waiting = new PQueue({ concurrency: 1 });
  #connections = 0;
  #busy = 0;

  constructor({ rate, concurrency }: ServiceLimits) {
    this.#inFlight = new PQueue({ concurrency });
    this.#window = new RateWindow(rate);
    this.#pacer = new Pacer(rate);
  }

  run<Reply extends ReplyHead>(
    signal: AbortSignal,
    request: () => Promise<Reply>,
    isFinal?: SendOptions['isFinal'],
  ): Promise<Reply> {
    return this.#inFlight.add(async () => {
      const send = await this.#waiting.add(() => this.#waitForTurn(signal), { signal });
      const sentAt = send.at;
      const opensConnection = ++this.#busy > this.#connections;
      if (opensConnection) this.#connections++;
      try {
        const reply = await request();
        if (isThrottling(reply.status) && !isFinal?.(reply))
          this.#pacer.recordThrottled(sentAt, performance.now(), parseRetryAfterMs(reply), reply.status === 503);
        else this.#pacer.recordAccepted(sentAt);
        return reply;
      } finally {
        this.#busy--;
        // The cloud counts requests when they arrive, and a handshake delays the arrival.
        if (opensConnection) send.at = Math.min(performance.now(), sentAt + MAX_HANDSHAKE_MS);
      }
    });
  }

  /** The time is checked again after each wait, because a response may have asked for a pause in the meantime. */
  async #waitForTurn(signal: AbortSignal): Promise<{ at: number }> {
    for (;;) {
      const now = performance.now();
      const wait = Math.max(this.#pacer.readyAt, this.#window.readyAt) - now;
      if (wait <= 0) {
        this.#pacer.recordSent(now);
        return this.#window.recordSent(now);
      }
      await sleep(Math.ceil(wait), signal);
    }
  }
}
