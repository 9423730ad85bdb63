import {
  CloudError,
  type ConnectRequest,
  type Host,
  isLasting,
  LoginRefused,
  LoginUnavailable,
  UsageError,
} from 'cloudreap/plugin';
import { Catalog, readInterfaces } from './catalog.ts';
import { type LoginSettings, resolveCloud } from './cloud.ts';
import { type Credentials, resolveCredentials } from './credentials.ts';
import type { Channel } from './exchange.ts';
import { issueToken, type Token } from './keystone.ts';
import type { Options } from './options.ts';
import { readTlsOptions } from './tls.ts';
import { TokenKeeper } from './token-keeper.ts';
import type { Login, Project } from './types.ts';

const MAX_TIMEOUT_S = 86_400;
const ADVICE_WHEN_REFUSED: Record<Credentials['method'], string> = {
  password: 'Check the user name, password, project and domains, and that the user has a role in the project',
  application_credential:
    "Check the application credential's id and secret, and that it has not expired or been deleted",
  token: 'Check that the token has not expired, and that its user has a role in the project',
  oidc: "Check the identity provider's settings and secrets, and that the user has a role in the project",
};

/** A user who has logged in as configured. The token may not be scoped to any project. */
export interface Account {
  cloud: LoginSettings;
  credentials: Credentials;
  token: Token;
  channel: Omit<Channel, 'signal'>;
}

export async function signIn(request: ConnectRequest, host: Host): Promise<Account> {
  const cloud = await resolveCloud(request, host);
  const { options } = cloud;
  const timeoutMs = readTimeout(options);
  // A misspelt interface is refused before a password is asked for or sent.
  readInterfaces(options);
  const http = host.http(await readTlsOptions(options, host));
  const credentials = await resolveCredentials(cloud, host);
  const channel = { http, timeoutMs, hide: (secret?: string) => host.hide(secret) };
  return authenticate({ cloud, credentials, channel }, request.signal);
}

/** Logs the same user in to another project in which that user has a role. */
export function scopeToProject(account: Account, { id }: Project, signal: AbortSignal): Promise<Account> {
  if (account.token.project?.id === id) return Promise.resolve(account);
  return authenticate({ ...account, credentials: { ...account.credentials, scope: { project: { id } } } }, signal);
}

async function authenticate(account: Omit<Account, 'token'>, signal: AbortSignal): Promise<Account> {
  const { cloud, credentials, channel } = account;
  const token = await issueToken(credentials, { ...channel, signal }).catch((error: unknown) => {
    signal.throwIfAborted();
    throw error instanceof CloudError ? explain(error, cloud, credentials) : error;
  });
  return { ...account, token };
}

/** Logs in to the project that the configuration names. */
export async function logIn(request: ConnectRequest, host: Host): Promise<Login> {
  const account = await signIn(request, host);
  const login = createLogin(account, host);
  const { options } = account.cloud;
  const wanted = options.text('project_id') ?? options.text('project_name');
  if (wanted !== undefined && !matchesProject({ id: login.projectId, name: login.projectName }, wanted)) {
    host.log.warn(
      { configured: wanted, reached: login.projectName },
      'the login is scoped to a different project than the configured one',
    );
  }
  return login;
}

export function matchesProject({ id, name }: Project, word: string): boolean {
  return word === id || word.toLowerCase() === name.toLowerCase();
}

export function createLogin({ cloud, credentials, token: first, channel }: Account, { log }: Host): Login {
  const { project } = first;
  if (!project)
    throw new UsageError(`the login with ${cloud.source} is not scoped to a project. Set project_id or project_name`);
  const catalog = new Catalog(first.endpoints, cloud, log);
  const issue = (signal: AbortSignal): Promise<Token> => issueToken(credentials, { ...channel, signal });
  const keeper = new TokenKeeper(first, issue, credentials.method === 'token');
  const { http, timeoutMs } = channel;
  return {
    projectId: project.id,
    projectName: project.name,
    roles: first.roles,
    user: first.user,
    authUrl: credentials.authUrl,
    region: catalog.region,
    http,
    timeoutMs,
    token: (signal) => keeper.token(signal),
    renew: (refused, signal) => keeper.renew(refused, signal),
    // The catalog's own entry for Keystone is often one that users cannot reach.
    findEndpoint: (types) => (types.includes('identity') ? credentials.authUrl : catalog.findEndpoint(types)),
    serviceTypes: catalog.listTypes(),
    isMultiRegion: (types) => catalog.isMultiRegion(types),
  };
}

function readTimeout(options: Options): number | undefined {
  const text = options.text('api_timeout');
  if (text === undefined) return undefined;
  if (!(Number(text) > 0)) throw options.createError('api_timeout', 'must be a number of seconds greater than 0');
  return Math.min(Number(text), MAX_TIMEOUT_S) * 1000;
}

function isRefusal({ kind, status, message }: CloudError): boolean {
  // Keystone answers 404 for an application credential that has been deleted. Any other 404 points to a wrong URL.
  const isDeleted = status === 404 && /find application credential/i.test(message);
  return kind === 'denied' || status === 400 || isDeleted;
}

function explain(error: CloudError, { source, fromEnv }: LoginSettings, { method }: Credentials): UsageError {
  const advice = chooseAdvice(error, method, (key) => (fromEnv ? `OS_${key.toUpperCase()}` : key));
  const Otherwise = isLasting(error) ? UsageError : LoginUnavailable;
  const Failure = isRefusal(error) ? LoginRefused : Otherwise;
  return new Failure(`cannot log in to OpenStack with ${source}: ${error.message}${advice ? `. ${advice}` : ''}`);
}

function chooseAdvice(error: CloudError, method: Credentials['method'], setting: (key: string) => string): string {
  const { kind, status, code = '' } = error;
  if (isRefusal(error)) return ADVICE_WHEN_REFUSED[method];
  if (/SELF_SIGNED|UNABLE_TO_/.test(code)) return `Set ${setting('cacert')} to the path of the CA certificate`;
  if (kind === 'throttled' || (status ?? 0) >= 500)
    return 'The identity service is overloaded or failing. Try again later';
  if (status !== undefined) return `Check that ${setting('auth_url')} is the cloud's Identity v3 URL`;
  return kind === 'fatal'
    ? ''
    : `Check ${setting('auth_url')}, the network, the proxy variables and any client certificate`;
}
