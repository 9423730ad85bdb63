import { getNextSendTime } from './rate-window.ts';

/** After throttling, the new rate is at most this fraction of the rate that was throttled. */
const MARGIN = 0.85;
/** While nothing is throttled the rate climbs, slowly at first, and has doubled after this many seconds. */
const DOUBLING_S = 40;
/** A slowdown counts as futile if fewer requests than this are accepted before the next one is throttled. */
const MIN_ACCEPTED_AFTER_SLOWDOWN = 30;
/**
 * After `stopPacingAt` futile slowdowns in a row, the cloud is assumed to throttle at random, and the full rate is
 * used. Slowing down is tried again when the count reaches `resetAt`.
 */
const FUTILE_SLOWDOWNS = { stopPacingAt: 6, resetAt: 50 };
const PAUSE_MS = { first: 350, max: 15_000, maxIfDown: 1000, maxRetryAfter: 300_000 };

/**
 * Slows a service down when it throttles, pauses it while the throttling continues, and speeds it up again afterwards.
 */
export class Pacer {
  readonly #fullRate: number;
  /** The requests per second that the last slowdown chose. There is no limit until the cloud throttles. */
  #rate = Number.POSITIVE_INFINITY;
  #nextSend = 0;
  #lastRefusal = { sentAt: -1, receivedAt: -1 };
  #slowedAt: number | undefined;
  /** The number of requests that were accepted since the last slowdown. */
  #accepted = 0;
  #futileSlowdowns = 0;
  /** This stays above 0 for as long as the cloud throttles every request. */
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

  /**
   * Set `mayBeDown` for a status that can also mean an outage, such as 503. Long pauses would not help with an outage.
   */
  recordThrottled(sentAt: number, now: number, retryAfterMs: number | undefined, mayBeDown: boolean): void {
    if (retryAfterMs) this.#pause(now, Math.min(retryAfterMs, PAUSE_MS.maxRetryAfter));
    // A request that was already in flight at the last refusal reports the same overload, so it is not counted again.
    if (sentAt <= this.#lastRefusal.receivedAt) return;
    this.#lastRefusal = { sentAt, receivedAt: now };
    const earlier = this.#refusalsInARow++;
    if (!earlier) return this.#slowDown(now);
    this.#pause(now, Math.min(PAUSE_MS.first * 2 ** (earlier - 1), mayBeDown ? PAUSE_MS.maxIfDown : PAUSE_MS.max));
  }

  #getCurrentRate(): number {
    // Time is measured in accepted requests. Below 5 requests per second the rate climbs as if it were 5, so that a
    // slow service gets as many requests between two refusals.
    const seconds = this.#accepted / Math.max(5, this.#rate);
    return this.#rate * (1 + (seconds / DOUBLING_S) ** 2);
  }

  #pause(now: number, ms: number): void {
    this.#nextSend = Math.max(this.#nextSend, now + ms);
  }

  #slowDown(now: number): void {
    const sustainedRate = (this.#accepted * 1000) / Math.max(1, now - (this.#slowedAt ?? now));
    const refusedRate = Math.min(this.#getCurrentRate(), this.#fullRate);
    // The cloud's limit lies between the sustained and the refused rate, nearer to the sustained one. The sustained
    // rate has a floor, because an idle period says nothing about the limit.
    const limit = Math.cbrt(Math.max(sustainedRate, refusedRate / 16) ** 2 * refusedRate);
    this.#futileSlowdowns =
      this.#accepted < MIN_ACCEPTED_AFTER_SLOWDOWN ? (this.#futileSlowdowns + 1) % FUTILE_SLOWDOWNS.resetAt : 0;
    this.#rate =
      this.#futileSlowdowns < FUTILE_SLOWDOWNS.stopPacingAt ? Math.min(limit, refusedRate * MARGIN) : this.#fullRate;
    this.#slowedAt = now;
    this.#accepted = 0;
  }
}
