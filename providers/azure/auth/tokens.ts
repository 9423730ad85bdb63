import type { AccessToken } from '@azure/identity';
import { CloudError, type Host, messageOf, Renewable, untilAborted } from 'cloudreap/plugin';
import type { CredentialFactory } from './credential.ts';

const RENEW_BEFORE_MS = 120_000;

export type Tokens = Renewable<AccessToken>;

/** Each login makes a new credential, since one hands out a refused token again. */
export function tokensFor(makeCredential: CredentialFactory, audience: string, host: Host): Tokens {
  return new Renewable(async () => {
    try {
      const token = await makeCredential().getToken(`${audience}/.default`);
      if (!token) throw new Error('no token was issued');
      host.hide(token.token);
      return token;
    } catch (error) {
      throw new CloudError('transient', messageOf(error).split('\n')[0] ?? '', { code: 'LoginFailed' });
    }
  });
}

/** A login goes on for whoever else waits for it. */
export function currentToken(tokens: Tokens, signal: AbortSignal): Promise<AccessToken> {
  const { latest } = tokens;
  if (latest && latest.expiresOnTimestamp - Date.now() <= RENEW_BEFORE_MS) tokens.discard(latest);
  return untilAborted(tokens.get(signal), signal);
}
