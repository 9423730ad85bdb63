import {
  CloudError,
  type ConnectRequest,
  type Host,
  isLasting,
  LoginRefused,
  LoginUnavailable,
  messageOf,
  readCertificates,
  UsageError,
} from 'cloudreap/plugin';
import { Rest, sendJson } from '../client/rest.ts';
import { createSdkClient } from '../client/sdk.ts';
import { getCurrentToken } from '../client/tokens.ts';
import { readTextSetting } from '../settings.ts';
import { resolveEndpoints } from './clouds.ts';
import { createCredentialFactory } from './credential.ts';
import { findLogin } from './methods.ts';
import { createTokens } from './tokens.ts';

const CLI_HINT = '. No other credentials were found. Set AZURE_AUTH_LOCATION or the AZURE_* variables, or run az login';

/** Logs in, and returns the clients for Resource Manager and Graph. Tokens are renewed until `life` aborts. */
export async function logIn(
  request: ConnectRequest,
  host: Host,
  life: AbortSignal,
): Promise<{ rest: Rest; graph?: Rest; subscription?: string }> {
  const endpoints = resolveEndpoints(request, host.env);
  const { method, source, subscription } = await findLogin(request, host);
  // Microsoft's libraries use HTTP_PROXY for https too.
  const http = host.http({ ca: await readAuthorities(request, host), proxyVariables: ['https_proxy', 'http_proxy'] });
  // A managed identity is asked at an address that no proxy can reach.
  const direct = host.http({ proxyVariables: [] });
  // The login library hides why a request failed.
  let networkError: CloudError | undefined;
  const client = createSdkClient(({ method: verb, url, headers, body }) => {
    const sent = { method: verb, url, headers: headers.toJSON(), body: body as string | undefined };
    networkError = undefined;
    return sendJson(url.startsWith('https:') ? http : direct, { ...sent, service: 'login', signal: life }).catch(
      (error: unknown) => {
        if (error instanceof CloudError) networkError = error;
        throw error;
      },
    );
  });
  const credentials = await createCredentialFactory(method, endpoints, client, host);
  const tokens = createTokens(credentials, endpoints.arm, host);
  await getCurrentToken(tokens, request.signal).catch((error: unknown) => {
    const reason = messageOf(networkError ?? error) + (method.type === 'cli' ? CLI_HINT : '');
    const NetworkFailure = isLasting(networkError) ? UsageError : LoginUnavailable;
    const Failure = networkError ? NetworkFailure : LoginRefused;
    throw new Failure(`cannot log in to ${endpoints.login} with ${source}: ${reason}`);
  });
  const { graph } = endpoints;
  return {
    rest: new Rest(endpoints.arm, http, tokens),
    graph: graph === undefined ? undefined : new Rest(graph, http, createTokens(credentials, graph, host)),
    subscription: readTextSetting(request, 'subscription') ?? subscription,
  };
}

async function readAuthorities(request: ConnectRequest, host: Host): Promise<string[] | undefined> {
  const file = readTextSetting(request, 'armCaFile');
  return file === undefined ? undefined : [await readCertificates(file, host)];
}
