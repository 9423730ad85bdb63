import { CloudError } from '../errors.ts';

const MAX_RENEWALS = 3;

/** A login, such as a token, that concurrent callers share. When it expires, it is renewed once for all of them. */
export class Renewable<Ticket> {
  readonly #logIn: (signal: AbortSignal) => Promise<Ticket>;
  readonly #hasExpired: (error: unknown) => boolean;
  #pending: Promise<Ticket> | undefined;
  /** The ticket that is currently in use, if any. */
  latest: Ticket | undefined;

  constructor(logIn: (signal: AbortSignal) => Promise<Ticket>, hasExpired: (error: unknown) => boolean = () => false) {
    this.#logIn = logIn;
    this.#hasExpired = hasExpired;
  }

  get(signal: AbortSignal): Promise<Ticket> {
    this.#pending ??= this.#logIn(signal).then(
      (ticket) => {
        this.latest = ticket;
        return ticket;
      },
      (error: unknown) => {
        // A refusal is remembered: trying a wrong password again locks the account.
        if (!(error instanceof CloudError && error.kind === 'denied')) this.#pending = undefined;
        throw error;
      },
    );
    return this.#pending;
  }

  /** Makes the next caller log in again, unless the ticket has already been replaced. */
  discard(ticket: Ticket): void {
    if (this.latest !== ticket) return;
    this.latest = undefined;
    this.#pending = undefined;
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
