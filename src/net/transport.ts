import {
  backoffMs,
  CloudError,
  type Log,
  type ReplyHead,
  type SendOptions,
  type ServiceLimits,
  sleep,
} from '../plugin/index.ts';
import { Endpoints } from './endpoints.ts';
import { isThrottling } from './limiter.ts';
import { explainNetworkError } from './network-error.ts';

const DEFAULT_TIMEOUT_MS = 60_000;
const MAX_TIMEOUT_MS = 24 * 3_600_000;
const FIRST_BACKOFF_MS = 100;
/**
 * Each try of a request spends from this budget. A throttled request gets more tries than one that fails or times out.
 */
const RETRY_BUDGET = 12;
const RETRY_COST = { rateLimited: 1, failed: 2, stalled: 6 };

export type RequestCounts = Record<string, { requests: number; throttled: number }>;

/** Sends one target's requests through the rate limiters, and retries them a limited number of times. */
export class Transport {
  readonly #limits: (service: string) => ServiceLimits;
  readonly #sharedEndpoints: Endpoints;
  /** The limiters for requests without an `endpoint`, which cannot be shared with other targets. */
  readonly #ownEndpoints = new Endpoints();
  readonly #counts = new Map<string, RequestCounts[string]>();
  readonly #log: Log;
  readonly #withLostReply = new WeakSet<AbortSignal>();
  #clockAheadMs: number | undefined;

  constructor(limits: (service: string) => ServiceLimits, log: Log, shared = new Endpoints()) {
    this.#sharedEndpoints = shared;
    this.#limits = limits;
    this.#log = log;
  }

  /**
   * How far this host's clock is ahead of the servers' clocks. The smallest difference counts, because a cache may
   * repeat an old `Date` header.
   */
  get clockAheadMs(): number | undefined {
    return this.#clockAheadMs;
  }

  counts(): RequestCounts {
    return structuredClone(Object.fromEntries(this.#counts));
  }

  /**
   * Whether a write with this signal may have succeeded although its response was lost. Its retry may then fail because
   * the work is already done.
   */
  hasLostReply(signal: AbortSignal): boolean {
    return this.#withLostReply.has(signal);
  }

  async send<Reply extends ReplyHead>(
    options: SendOptions,
    attempt: (signal: AbortSignal) => Promise<Reply>,
  ): Promise<Reply> {
    const { service, signal, label = service, repeatable = true } = options;
    const { lane, endpoint } = options;
    const endpoints = endpoint === undefined ? this.#ownEndpoints : this.#sharedEndpoints;
    const limiter = endpoints.getLimiter(`${service} ${lane} ${endpoint}`, this.#limits(service));
    const counts = this.#counts.get(service) ?? { requests: 0, throttled: 0 };
    this.#counts.set(service, counts);
    const mayWrite = !('method' in options && (options.method === 'GET' || options.method === 'HEAD'));
    const tryOnce = (): Promise<Reply> => {
      counts.requests++;
      return attemptWithTimeout(options, attempt);
    };
    for (let tries = 0, spent = 0; ; tries++) {
      try {
        const reply = await limiter.run(signal, tryOnce, options.isFinal);
        this.#log.debug({ service, request: label, status: reply.status }, 'request');
        const aheadMs = Date.now() - Date.parse(reply.headers.date ?? '');
        if (Math.abs(aheadMs) < Math.abs(this.#clockAheadMs ?? Number.POSITIVE_INFINITY)) this.#clockAheadMs = aheadMs;
        const throttling = isThrottling(reply.status);
        if (throttling && !options.isFinal?.(reply)) counts.throttled++;
        const failed = repeatable && (reply.status === 408 || (reply.status >= 500 && reply.status !== 501));
        if (mayWrite && failed && !throttling && !options.isFinal?.(reply)) this.#withLostReply.add(signal);
        spent += throttling && reply.status !== 503 ? RETRY_COST.rateLimited : RETRY_COST.failed;
        if (!(throttling || failed) || spent >= RETRY_BUDGET || options.isFinal?.(reply)) return reply;
      } catch (cause) {
        signal.throwIfAborted();
        const error = cause instanceof CloudError ? cause : explainNetworkError(cause, label);
        this.#log.debug({ service, request: label, error: error.message }, 'request failed');
        if (mayWrite && error.kind === 'transient' && error.code !== 'ECONNREFUSED') this.#withLostReply.add(signal);
        spent += error.code === 'Timeout' ? RETRY_COST.stalled : RETRY_COST.failed;
        if (error.kind !== 'transient' || !repeatable || spent >= RETRY_BUDGET) throw error;
      }
      await sleep(backoffMs(tries, FIRST_BACKOFF_MS), signal);
    }
  }
}

async function attemptWithTimeout<Reply>(
  { signal, service, label = service, timeoutMs = DEFAULT_TIMEOUT_MS }: SendOptions,
  attempt: (signal: AbortSignal) => Promise<Reply>,
): Promise<Reply> {
  const controller = new AbortController();
  const forward = (): void => controller.abort(signal.reason);
  const onTimeout = (): void => {
    controller.abort(
      new CloudError('transient', `${label}: the server did not send a complete response within ${timeoutMs / 1000}s`, {
        code: 'Timeout',
      }),
    );
  };
  signal.throwIfAborted();
  const timer = setTimeout(onTimeout, Math.min(timeoutMs, MAX_TIMEOUT_MS));
  signal.addEventListener('abort', forward);
  try {
    return await attempt(controller.signal);
  } catch (error) {
    controller.signal.throwIfAborted();
    throw error;
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', forward);
  }
}
