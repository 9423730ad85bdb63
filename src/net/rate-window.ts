/** Requests bunch up on their way, so the window is a little longer than the second that the cloud counts. */
const WINDOW_MS = 1040;
/** Timers fire late, and the next request may make up for this much of it. */
const LATENESS_MS = 10;

/** For evenly spaced requests: returns when the next one may be sent, given that the one due at `due` is sent `now`. */
export function getNextSendTime(due: number, now: number, intervalMs: number): number {
  return Math.max(due, now - Math.min(LATENESS_MS, intervalMs / 2)) + intervalMs;
}

/**
 * Enforces a rate that is never exceeded in any second. An integer rate allows a whole second's requests in one burst,
 * and a fractional rate spaces them evenly.
 */
export class RateWindow {
  readonly #rate: number;
  /** The requests that still count, oldest first. */
  readonly #sends: { at: number }[] = [];
  #nextEven = 0;

  constructor(rate: number) {
    this.#rate = rate;
  }

  get readyAt(): number {
    const [oldest] = this.#sends;
    return Math.max(this.#nextEven, oldest && this.#sends.length >= this.#rate ? oldest.at + WINDOW_MS : 0);
  }

  /** The caller may move `at` forward, once it knows that the request arrived late. */
  recordSent(now: number): { at: number } {
    if (!Number.isInteger(this.#rate)) this.#nextEven = getNextSendTime(this.#nextEven, now, WINDOW_MS / this.#rate);
    while (this.#sends[0] && this.#sends[0].at + WINDOW_MS <= now) this.#sends.shift();
    const send = { at: now };
    this.#sends.push(send);
    return send;
  }
}
