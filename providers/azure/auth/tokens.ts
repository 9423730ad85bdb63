import { CloudError, type Host, messageOf, Renewable } from 'cloudreap/plugin';
import type { Tokens } from '../client/tokens.ts';
import type { CredentialFactory } from './credential.ts';

/** Each login creates a new credential, because an existing one would return the refused token from its cache. */
export function createTokens(makeCredential: CredentialFactory, audience: string, host: Host): Tokens {
  return new Renewable(async () => {
    try {
      const token = await makeCredential().getToken(`${audience}/.default`);
      if (!token) throw new Error('Azure did not issue an access token');
      host.hide(token.token);
      return token;
    } catch (error) {
      throw new CloudError('transient', messageOf(error).split('\n')[0] ?? '', { code: 'LoginFailed' });
    }
  });
}
