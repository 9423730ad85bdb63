/** Requests bunch up on their way, so the window is a little longer than the second that the cloud counts. */
const WINDOW_MS = 1040;
/** Timers fire late, and the next request may make up for this much of it. */
const LATENESS_MS = 10;

/** When the next of evenly spaced requests is due, given that one that was due at `due` is sent now. */
export function getNextSendTime(due: number, now: number, intervalMs: number): number {
  return Math.max(due, now - Math.min(LATENESS_MS, intervalMs / 2)) + intervalMs;
}

/** A strict rate. A whole one lets a second's requests go at once; a fractional one has to space them evenly. */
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
