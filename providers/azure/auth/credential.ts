import type { HttpClient } from '@azure/core-rest-pipeline';
import * as identity from '@azure/identity';
import { type Host, UsageError } from 'cloudreap/plugin';
import { readCertificate } from './certificate.ts';
import type { Endpoints } from './clouds.ts';
import type { Method } from './methods.ts';

/** Each call gives a credential with an empty token cache. */
export type CredentialFactory = () => identity.TokenCredential;

export async function createCredentialFactory(
  method: Method,
  endpoints: Endpoints,
  httpClient: HttpClient,
  host: Host,
): Promise<CredentialFactory> {
  const client = { httpClient, retryOptions: { maxRetries: 0 } };
  const options = { ...client, authorityHost: endpoints.login, disableInstanceDiscovery: endpoints.custom };
  switch (method.type) {
    case 'secret':
      host.hide(method.secret);
      return () => new identity.ClientSecretCredential(method.tenantId, method.clientId, method.secret, options);
    case 'certificate': {
      host.hide(method.password);
      const pem = { certificate: await readCertificate(method.path, method.password ?? '', host) };
      const withChain = { ...options, sendCertificateChain: true };
      return () => new identity.ClientCertificateCredential(method.tenantId, method.clientId, pem, withChain);
    }
    case 'federated': {
      // The kubelet replaces the file as its token ages, so every login reads it again.
      const readToken = async (): Promise<string> => {
        const token = (await host.readText(method.tokenFile)).trim();
        if (!token) throw new UsageError(`the token file ${method.tokenFile} is empty`);
        host.hide(token);
        return token;
      };
      await readToken();
      return () => new identity.ClientAssertionCredential(method.tenantId, method.clientId, readToken, options);
    }
    case 'cli':
      return () => new identity.AzureCliCredential({ tenantId: method.tenantId, processTimeoutInMs: 60_000 });
    case 'managed-identity':
      return () => new identity.ManagedIdentityCredential({ ...client, clientId: method.clientId });
  }
}
