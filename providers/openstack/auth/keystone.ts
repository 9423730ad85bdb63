import { CloudError, isRecord } from 'cloudreap/plugin';
import { type Endpoint, parseEndpoints } from './catalog.ts';
import type { Credentials, TokenScope } from './credentials.ts';
import { type Channel, exchange, type Exchange } from './exchange.ts';
import { fetchAccessToken } from './oidc.ts';
import type { User } from './types.ts';

export interface Token {
  value: string;
  project?: { id: string; name: string };
  user?: User;
  /** The role names are in lower case, because OpenStack's policies ignore their case. */
  roles: string[];
  /** The token's lifetime by Keystone's clock, so that a wrong local clock does not matter. It is NaN if unknown. */
  lifeMs: number;
  endpoints: Endpoint[];
}

export async function issueToken(credentials: Credentials, channel: Channel): Promise<Token> {
  const { authUrl, scope } = credentials;
  if (credentials.method === 'token') return exchangeToken(credentials.token, credentials, channel);
  if (credentials.method !== 'oidc') return post(credentials, credentials.method, credentials.identity, channel);
  const { access, identityProvider, protocol } = credentials;
  const accessToken = typeof access === 'string' ? access : await fetchAccessToken(access, channel);
  const path = `identity_providers/${encodeURIComponent(identityProvider)}/protocols/${encodeURIComponent(protocol)}`;
  const unscoped = await requestToken(channel, {
    method: 'POST',
    url: `${authUrl}/OS-FEDERATION/${path}/auth`,
    headers: { authorization: `Bearer ${accessToken}` },
  });
  return scope ? post(credentials, 'token', { id: unscoped.value }, channel) : unscoped;
}

async function exchangeToken(id: string, credentials: Credentials, channel: Channel): Promise<Token> {
  const { authUrl, scope } = credentials;
  const headers = { 'x-auth-token': id, 'x-subject-token': id };
  const validateToken = (): Promise<Token> =>
    requestToken(channel, { method: 'GET', url: `${authUrl}/auth/tokens`, headers }, id);
  // An exchange with no scope would lead to the user's default project, and not to the token's own.
  if (!scope) return validateToken();
  try {
    return await post(credentials, 'token', { id }, channel);
  } catch (error) {
    // Keystone does not exchange a token that came from an application credential or a trust.
    if (!(error instanceof CloudError) || error.status !== 403) throw error;
    const token = await validateToken().catch(() => undefined);
    if (token && matchesScope(token, scope)) return token;
    throw error;
  }
}

function matchesScope({ project }: Token, scope: TokenScope): boolean {
  if (!('project' in scope)) return false;
  return 'id' in scope.project ? scope.project.id === project?.id : scope.project.name === project?.name;
}

function post({ authUrl, scope }: Credentials, method: string, identity: object, channel: Channel): Promise<Token> {
  return requestToken(channel, {
    method: 'POST',
    url: `${authUrl}/auth/tokens`,
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ auth: { identity: { methods: [method], [method]: identity }, scope } }),
  });
}

async function requestToken(channel: Channel, request: Omit<Exchange, 'isComplete'>, known?: string): Promise<Token> {
  const { json, headers } = await exchange(channel, {
    ...request,
    isComplete: ({ token }, { 'x-subject-token': value }) => isRecord(token) && Boolean(known ?? value),
  });
  const value = known ?? headers['x-subject-token'] ?? '';
  channel.hide(value);
  const { project, roles, catalog, issued_at: issued, expires_at: expires } = isRecord(json.token) ? json.token : {};
  const parseTime = (time: unknown): number => (typeof time === 'string' ? Date.parse(time) : Number.NaN);
  const { id, name } = isRecord(project) ? project : {};
  return {
    value,
    project: typeof id === 'string' && id ? { id, name: typeof name === 'string' ? name : id } : undefined,
    user: readUser(json.token),
    roles: [roles]
      .flat()
      .flatMap((role) => (isRecord(role) && typeof role.name === 'string' ? [role.name.toLowerCase()] : [])),
    lifeMs: parseTime(expires) - (parseTime(issued) || Date.now()),
    endpoints: parseEndpoints(catalog),
  };
}

function readUser(token: unknown): User | undefined {
  const { user, application_credential: credential } = isRecord(token) ? token : {};
  if (!isRecord(user) || typeof user.id !== 'string') return undefined;
  if (!isRecord(credential) || typeof credential.id !== 'string') return { id: user.id };
  return { id: user.id, credential: { id: credential.id, isRestricted: credential.restricted !== false } };
}
