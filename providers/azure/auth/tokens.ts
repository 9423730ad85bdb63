import type { AccessToken, TokenCredential } from '@azure/identity';
import { CloudError, type Host, messageOf, untilAborted } from '../../../src/plugin/index.ts';
import type { CredentialFactory } from './credential.ts';

const RENEW_BEFORE_MS = 120_000;

/** The token for one audience. Callers that need a new one at the same time share one login. */
export class Tokens {
  readonly #makeCredential: CredentialFactory;
  readonly #scope: string;
  readonly #host: Host;
  #credential: TokenCredential | undefined;
  #token: AccessToken | undefined;
  #login: Promise<string> | undefined;

  constructor(makeCredential: CredentialFactory, audience: string, host: Host) {
    this.#makeCredential = makeCredential;
    this.#scope = `${audience}/.default`;
    this.#host = host;
  }

  async get(signal: AbortSignal): Promise<string> {
    signal.throwIfAborted();
    if (this.#token && this.#token.expiresOnTimestamp - Date.now() > RENEW_BEFORE_MS) return this.#token.token;
    this.#login ??= this.#logIn().finally(() => {
      this.#login = undefined;
    });
    // The login goes on for whoever else waits for it.
    return untilAborted(this.#login, signal);
  }

  /** The cloud has refused this token. The credential goes too, since it would hand out the same one again. */
  discard(token: string): void {
    if (this.#token?.token !== token) return;
    this.#token = undefined;
    this.#credential = undefined;
  }

  async #logIn(): Promise<string> {
    try {
      this.#credential ??= this.#makeCredential();
      const token = await this.#credential.getToken(this.#scope);
      if (!token) throw new Error('no token was issued');
      this.#host.hide(token.token);
      this.#token = token;
      return token.token;
    } catch (error) {
      throw new CloudError('transient', messageOf(error).split('\n')[0] ?? '', { code: 'LoginFailed' });
    }
  }
}
