import { CloudError } from '../errors.ts';

const MAX_RENEWALS = 3;

/** A login that callers share, and that is made again, once for all of them, when it expires. */
export class Renewable<Ticket> {
  readonly #logIn: (signal: AbortSignal) => Promise<Ticket>;
  readonly #hasExpired: (error: unknown) => boolean;
  #pending: Promise<Ticket> | undefined;
  /** The one in use, if any. */
  latest: Ticket | undefined;

  constructor(logIn: (signal: AbortSignal) => Promise<Ticket>, hasExpired: (error: unknown) => boolean = () => false) {
    this.#logIn = logIn;
    this.#hasExpired = hasExpired;
  }

  get(signal: AbortSignal): Promise<Ticket> {
    this.#pending ??= this.#logIn(signal).then(
      (ticket) => (this.latest = ticket),
      (error: unknown) => {
        // A refusal is remembered: trying a wrong password again locks the account.
        if (!(error instanceof CloudError && error.kind === 'denied')) this.#pending = undefined;
        throw error;
      },
    );
    return this.#pending;
  }

  /** The next caller logs in again, unless another has done so already. */
  discard(ticket: Ticket): void {
    if (this.latest === ticket) this.latest = this.#pending = undefined;
  }

  async use<Result>(signal: AbortSignal, work: (ticket: Ticket) => Promise<Result>): Promise<Result> {
    for (let renewals = 0; ; renewals++) {
      const ticket = await this.get(signal);
      try {
        return await work(ticket);
      } catch (error) {
        if (!this.#hasExpired(error) || renewals === MAX_RENEWALS) throw error;
        this.discard(ticket);
      }
    }
  }
}
