import { getNextSendTime } from './rate-window.ts';

/** A new pace is at most this share of the one that was refused. */
const MARGIN = 0.85;
/** Without a refusal the pace climbs, slowly at first, and has doubled after this long. */
const DOUBLING_S = 40;
/** A slowdown has not helped if fewer requests than this pass before the next refusal... */
const MIN_ACCEPTED_AFTER_SLOWDOWN = 30;
/** ...and after a few such, the cloud is taken to refuse by chance, and for a while is not paced. */
const FUTILE_SLOWDOWNS = { stopPacingAt: 6, resetAt: 50 };
const PAUSE_MS = { first: 350, max: 15_000, maxIfDown: 1000, maxRetryAfter: 300_000 };

/** Slows one service down at a refusal, pauses it while the refusals go on, and speeds it up again when they stop. */
export class Pacer {
  readonly #fullRate: number;
  /** Requests a second, as of the last slowdown. It does nothing until the cloud throttles. */
  #rate = Number.POSITIVE_INFINITY;
  #nextSend = 0;
  #lastRefusal = { sentAt: -1, receivedAt: -1 };
  #slowedAt: number | undefined;
  /** Since the last slowdown. */
  #accepted = 0;
  #futileSlowdowns = 0;
  /** Above 0 while the cloud refuses everything. */
  #refusalsInARow = 0;

  constructor(fullRate: number) {
    this.#fullRate = fullRate;
  }

  get readyAt(): number {
    return this.#nextSend;
  }

  recordSent(now: number): void {
    this.#slowedAt ??= now;
    this.#nextSend = getNextSendTime(this.#nextSend, now, 1000 / this.#getCurrentRate());
  }

  recordAccepted(sentAt: number): void {
    this.#accepted++;
    if (sentAt > this.#lastRefusal.sentAt) this.#refusalsInARow = 0;
  }

  /** `mayBeDown` is for a status that an outage gives too, which is not worth long pauses. */
  recordThrottled(sentAt: number, now: number, retryAfterMs: number | undefined, mayBeDown: boolean): void {
    if (retryAfterMs) this.#pause(now, Math.min(retryAfterMs, PAUSE_MS.maxRetryAfter));
    // Requests that were already in flight tell of the same overload.
    if (sentAt <= this.#lastRefusal.receivedAt) return;
    this.#lastRefusal = { sentAt, receivedAt: now };
    const earlier = this.#refusalsInARow++;
    if (!earlier) return this.#slowDown(now);
    this.#pause(now, Math.min(PAUSE_MS.first * 2 ** (earlier - 1), mayBeDown ? PAUSE_MS.maxIfDown : PAUSE_MS.max));
  }

  #getCurrentRate(): number {
    // A slow service gets as many requests between two refusals as one at 5 a second.
    const seconds = this.#accepted / Math.max(5, this.#rate);
    return this.#rate * (1 + (seconds / DOUBLING_S) ** 2);
  }

  #pause(now: number, ms: number): void {
    this.#nextSend = Math.max(this.#nextSend, now + ms);
  }

  #slowDown(now: number): void {
    const sustainedRate = (this.#accepted * 1000) / Math.max(1, now - (this.#slowedAt ?? now));
    const refusedRate = Math.min(this.#getCurrentRate(), this.#fullRate);
    // The limit lies between the two, and nearer to what was kept up. A lull tells nothing, so that has a floor.
    const limit = Math.cbrt(Math.max(sustainedRate, refusedRate / 16) ** 2 * refusedRate);
    this.#futileSlowdowns =
      this.#accepted < MIN_ACCEPTED_AFTER_SLOWDOWN ? (this.#futileSlowdowns + 1) % FUTILE_SLOWDOWNS.resetAt : 0;
    this.#rate =
      this.#futileSlowdowns < FUTILE_SLOWDOWNS.stopPacingAt ? Math.min(limit, refusedRate * MARGIN) : this.#fullRate;
    [this.#slowedAt, this.#accepted] = [now, 0];
  }
}
