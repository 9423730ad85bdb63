import { CloudError } from '../../../src/plugin/index.ts';

const MOST_RENEWALS = 3;

/** A login that callers share, and that is made again, once for all of them, when it expires. */
export class Renewable<Ticket> {
  readonly #logIn: (signal: AbortSignal) => Promise<Ticket>;
  readonly #hasExpired: (error: unknown) => boolean;
  #pending: Promise<Ticket> | undefined;
  /** For logging out. */
  latest: Ticket | undefined;

  constructor(logIn: (signal: AbortSignal) => Promise<Ticket>, hasExpired: (error: unknown) => boolean) {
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

  async use<Result>(signal: AbortSignal, work: (ticket: Ticket) => Promise<Result>): Promise<Result> {
    for (let renewals = 0; ; renewals++) {
      const pending = this.get(signal);
      const ticket = await pending;
      try {
        return await work(ticket);
      } catch (error) {
        if (!this.#hasExpired(error) || renewals === MOST_RENEWALS) throw error;
        if (this.#pending === pending) this.#pending = undefined;
      }
    }
  }
}
