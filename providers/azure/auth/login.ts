import {
  CloudError,
  type ConnectRequest,
  type Host,
  LoginRefused,
  messageOf,
  readCertificates,
  UsageError,
} from 'cloudreap/plugin';
import { Rest, sendJson } from '../client/rest.ts';
import { sdkClient } from '../client/sdk.ts';
import { currentToken } from '../client/tokens.ts';
import { textSetting } from '../settings.ts';
import { endpointsOf } from './clouds.ts';
import { credentialFor } from './credential.ts';
import { findLogin } from './methods.ts';
import { tokensFor } from './tokens.ts';

const CLI_HINT = '. No other credentials were found: set AZURE_AUTH_LOCATION or the AZURE_* variables, or run az login';

/** Gives the clients for Resource Manager and Graph. Tokens are renewed until `life` aborts. */
export async function logIn(
  request: ConnectRequest,
  host: Host,
  life: AbortSignal,
): Promise<{ rest: Rest; graph?: Rest; subscription?: string }> {
  const endpoints = endpointsOf(request, host.env);
  const { method, source, subscription } = await findLogin(request, host);
  // Microsoft's libraries use HTTP_PROXY for https too.
  const http = host.http({ ca: await readAuthorities(request, host), proxyVariables: ['https_proxy', 'http_proxy'] });
  // A managed identity is asked at an address that no proxy can reach.
  const direct = host.http({ proxyVariables: [] });
  // The login library hides why a request failed.
  let networkError: CloudError | undefined;
  const client = sdkClient(({ method: verb, url, headers, body }) => {
    const sent = { method: verb, url, headers: headers.toJSON(), body: body as string | undefined };
    networkError = undefined;
    return sendJson(url.startsWith('https:') ? http : direct, { ...sent, service: 'login', signal: life }).catch(
      (error: unknown) => {
        if (error instanceof CloudError) networkError = error;
        throw error;
      },
    );
  });
  const credentials = await credentialFor(method, endpoints, client, host);
  const tokens = tokensFor(credentials, endpoints.arm, host);
  await currentToken(tokens, request.signal).catch((error: unknown) => {
    const why = messageOf(networkError ?? error) + (method.type === 'cli' ? CLI_HINT : '');
    const Failure = networkError ? UsageError : LoginRefused;
    throw new Failure(`cannot log in to ${endpoints.login} with ${source}: ${why}`);
  });
  const { graph } = endpoints;
  return {
    rest: new Rest(endpoints.arm, http, tokens),
    graph: graph === undefined ? undefined : new Rest(graph, http, tokensFor(credentials, graph, host)),
    subscription: textSetting(request, 'subscription') ?? subscription,
  };
}

async function readAuthorities(request: ConnectRequest, host: Host): Promise<string[] | undefined> {
  const file = textSetting(request, 'armCaFile');
  return file === undefined ? undefined : [await readCertificates(file, host)];
}
