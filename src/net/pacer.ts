import { nextTurn } from './rate-window.ts';

/** A new pace is at most this share of the one that was refused. */
const MARGIN = 0.85;
/** Without a refusal the pace climbs, slowly at first, and has doubled after this long. */
const DOUBLING_S = 40;
/** A slowdown has not helped if fewer requests than this pass before the next refusal... */
const HELPS_FOR = 30;
/** ...and after a few such, the cloud is taken to refuse by chance, and for a while is not paced. */
const FUTILE = { meansChance: 6, forgottenAt: 50 };
const PAUSE_MS = { first: 350, longest: 15_000, longestIfDown: 1000, longestAskedFor: 300_000 };

/** Slows one service down at a refusal, pauses it while the refusals go on, and speeds it up again when they stop. */
export class Pacer {
  readonly #fullRate: number;
  /** Requests a second, as of the last slowdown. It does nothing until the cloud throttles. */
  #rate = Number.POSITIVE_INFINITY;
  #nextSend = 0;
  #lastRefusal = { sentAt: -1, heardAt: -1 };
  #slowedAt: number | undefined;
  /** Since the last slowdown. */
  #accepted = 0;
  #futile = 0;
  /** Above 0 while the cloud refuses everything. */
  #refusalsInARow = 0;

  constructor(fullRate: number) {
    this.#fullRate = fullRate;
  }

  get readyAt(): number {
    return this.#nextSend;
  }

  sent(now: number): void {
    this.#slowedAt ??= now;
    this.#nextSend = nextTurn(this.#nextSend, now, 1000 / this.#pace());
  }

  accepted(sentAt: number): void {
    this.#accepted++;
    if (sentAt > this.#lastRefusal.sentAt) this.#refusalsInARow = 0;
  }

  /** `mayBeDown` is for a status that an outage gives too, which is not worth long pauses. */
  throttled(sentAt: number, now: number, retryAfterMs: number | undefined, mayBeDown: boolean): void {
    if (retryAfterMs) this.#pause(now, Math.min(retryAfterMs, PAUSE_MS.longestAskedFor));
    // Requests that were already in flight tell of the same overload.
    if (sentAt <= this.#lastRefusal.heardAt) return;
    this.#lastRefusal = { sentAt, heardAt: now };
    const earlier = this.#refusalsInARow++;
    if (!earlier) return this.#slowDown(now);
    this.#pause(
      now,
      Math.min(PAUSE_MS.first * 2 ** (earlier - 1), mayBeDown ? PAUSE_MS.longestIfDown : PAUSE_MS.longest),
    );
  }

  #pace(): number {
    // A slow service gets as many requests between two refusals as one at 5 a second.
    const seconds = this.#accepted / Math.max(5, this.#rate);
    return this.#rate * (1 + (seconds / DOUBLING_S) ** 2);
  }

  #pause(now: number, ms: number): void {
    this.#nextSend = Math.max(this.#nextSend, now + ms);
  }

  #slowDown(now: number): void {
    const keptUp = (this.#accepted * 1000) / Math.max(1, now - (this.#slowedAt ?? now));
    const refused = Math.min(this.#pace(), this.#fullRate);
    // The limit lies between the two, and nearer to what was kept up. A lull tells nothing, so that has a floor.
    const limit = Math.cbrt(Math.max(keptUp, refused / 16) ** 2 * refused);
    this.#futile = this.#accepted < HELPS_FOR ? (this.#futile + 1) % FUTILE.forgottenAt : 0;
    this.#rate = this.#futile < FUTILE.meansChance ? Math.min(limit, refused * MARGIN) : this.#fullRate;
    [this.#slowedAt, this.#accepted] = [now, 0];
  }
}
