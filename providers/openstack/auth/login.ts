import { CloudError, type ConnectRequest, type Host, UsageError } from 'cloudreap/plugin';
import { Catalog, interfacesOf } from './catalog.ts';
import { type LoginSettings, resolveCloud } from './cloud.ts';
import { type Credentials, credentialsOf } from './credentials.ts';
import { issueToken, type Token } from './keystone.ts';
import type { Options } from './options.ts';
import { tlsOf } from './tls.ts';
import { TokenKeeper } from './token-keeper.ts';
import type { Login } from './types.ts';

const LONGEST_TIMEOUT_S = 86_400;
const WHEN_REFUSED: Record<Credentials['method'], string> = {
  password: 'check the user name, the password, the project and their domains, and that the user has a role there',
  application_credential: "check the application credential's id and secret, and that it has not expired",
  token: 'check that the token has not expired, and that its user has a role in the project',
  oidc: "check the identity provider's settings and secrets, and that the user has a role in the project",
};

export async function logIn(request: ConnectRequest, host: Host): Promise<Login> {
  const cloud = await resolveCloud(request, host);
  const { options, source } = cloud;
  const timeoutMs = timeoutOf(options);
  // A misspelt interface is refused before a password is asked for or sent.
  interfacesOf(options);
  const http = host.http(await tlsOf(options, host));
  const credentials = await credentialsOf(cloud, host);
  const issue = (signal: AbortSignal): Promise<Token> =>
    issueToken(credentials, { http, timeoutMs, signal, hide: (secret) => host.hide(secret) });

  const first = await issue(request.signal).catch((error: unknown) => {
    request.signal.throwIfAborted();
    throw error instanceof CloudError ? explain(error, cloud, credentials) : error;
  });
  const { project } = first;
  if (!project) throw new UsageError(`the login with ${source} reached no project; give project_id or project_name`);
  const wanted = options.text('project_id') ?? options.text('project_name');
  if (wanted !== undefined && wanted !== project.id && wanted.toLowerCase() !== project.name.toLowerCase()) {
    host.log.warn({ configured: wanted, reached: project.name }, 'the login is bound to another project');
  }
  const catalog = new Catalog(first.endpoints, cloud, host.log);
  const keeper = new TokenKeeper(first, issue, credentials.method === 'token');
  return {
    projectId: project.id,
    projectName: project.name,
    roles: first.roles,
    authUrl: credentials.authUrl,
    region: catalog.region,
    http,
    timeoutMs,
    token: (signal) => keeper.token(signal),
    renew: (refused, signal) => keeper.renew(refused, signal),
    endpointOf: (types) => catalog.endpointOf(types),
  };
}

function timeoutOf(options: Options): number | undefined {
  const text = options.text('api_timeout');
  if (text === undefined) return undefined;
  if (!(Number(text) > 0)) throw options.fault('api_timeout', 'must be a number of seconds above 0');
  return Math.min(Number(text), LONGEST_TIMEOUT_S) * 1000;
}

function explain(error: CloudError, { source, fromEnv }: LoginSettings, { method }: Credentials): UsageError {
  const advice = adviceFor(error, method, (key) => (fromEnv ? `OS_${key.toUpperCase()}` : key));
  return new UsageError(`cannot log in to OpenStack with ${source}: ${error.message}${advice ? `; ${advice}` : ''}`);
}

function adviceFor(error: CloudError, method: Credentials['method'], setting: (key: string) => string): string {
  const { kind, status, code = '' } = error;
  if (kind === 'denied' || status === 400) return WHEN_REFUSED[method];
  if (/SELF_SIGNED|UNABLE_TO_/.test(code)) return `name its file in ${setting('cacert')}`;
  if (kind === 'throttled' || (status ?? 0) >= 500) return 'the identity service is in trouble, so try again later';
  if (status !== undefined) return `check that ${setting('auth_url')} is the cloud's Identity v3 URL`;
  return kind === 'fatal'
    ? ''
    : `check ${setting('auth_url')}, the network, the proxy variables and any client certificate`;
}
