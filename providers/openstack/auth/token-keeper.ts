import { CloudError } from 'cloudreap/plugin';
import type { Token } from './keystone.ts';

const RENEW_EARLY_MS = 120_000;
const PAUSE_AFTER_FAILURE_MS = 10_000;

/** Caches the current token. When it has to be renewed, all callers share one new login. */
export class TokenKeeper {
  readonly #issue: (signal: AbortSignal) => Promise<Token>;
  readonly #expiresWithSource: boolean;
  #token: Token;
  #renewAt: number;
  #renewal?: { done: Promise<void>; signal: AbortSignal };
  /** A refused password is not sent again, because repeated failures lock the account. */
  #refused = false;

  /** Set `expiresWithSource` if the credential is itself a token, because a renewed token would then last no longer. */
  constructor(first: Token, issue: (signal: AbortSignal) => Promise<Token>, expiresWithSource: boolean) {
    this.#issue = issue;
    this.#expiresWithSource = expiresWithSource;
    this.#token = first;
    this.#renewAt = this.#computeRenewalTime(first);
  }

  async token(signal: AbortSignal): Promise<string> {
    if (Date.now() >= this.#renewAt) {
      // If Keystone is down, the old token may still work. If it does not, the service's 401 leads to `renew`.
      await this.renew(this.#token.value, signal).catch(() => {
        signal.throwIfAborted();
        this.#renewAt = Date.now() + PAUSE_AFTER_FAILURE_MS;
      });
    }
    return this.#token.value;
  }

  async renew(refused: string, signal: AbortSignal): Promise<boolean> {
    if (this.#token.value !== refused) return true;
    if (this.#refused) return false;
    const renewal = (this.#renewal ??= { done: this.#logInAgain(signal), signal });
    try {
      await renewal.done;
      return !this.#refused;
    } catch (error) {
      // The caller that started the shared login was aborted, but this caller was not, so it starts another.
      if (renewal.signal.aborted && !signal.aborted) return this.renew(refused, signal);
      throw error;
    }
  }

  async #logInAgain(signal: AbortSignal): Promise<void> {
    try {
      const token = await this.#issue(signal);
      // A project name or a user's default project can change, and a token for a different project must not be used.
      this.#refused = token.project?.id !== this.#token.project?.id;
      if (this.#refused) return;
      this.#token = token;
      this.#renewAt = this.#computeRenewalTime(token);
    } catch (error) {
      if (!(error instanceof CloudError) || error.kind === 'transient' || error.kind === 'throttled') throw error;
      this.#refused = true;
    } finally {
      this.#renewal = undefined;
    }
  }

  #computeRenewalTime({ lifeMs }: Token): number {
    if (this.#expiresWithSource || !(lifeMs > 0)) return Number.POSITIVE_INFINITY;
    return Date.now() + lifeMs - Math.min(RENEW_EARLY_MS, lifeMs / 4);
  }
}
