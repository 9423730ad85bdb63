import { type Host, UsageError } from 'cloudreap/plugin';
import type { LoginSettings } from './cloud.ts';
import type { Options } from './options.ts';

type Named = { id: string } | { name: string };
export type TokenScope =
  { project: { id: string } | { name: string; domain: Named } } | { 'OS-TRUST:trust': { id: string } };

/** How to get a token from an OpenID Connect provider. */
export interface Grant {
  discoveryUrl?: string;
  tokenUrl?: string;
  clientId: string;
  clientSecret?: string;
  form: Record<string, string>;
  /** The field of the identity provider's reply that contains the token for Keystone. */
  tokenField: string;
}

export type Credentials = { authUrl: string; scope?: TokenScope } & (
  | { method: 'password' | 'application_credential'; identity: object }
  | { method: 'token'; token: string }
  | { method: 'oidc'; identityProvider: string; protocol: string; access: string | Grant }
);

const TYPES = [
  'password',
  'token',
  'applicationcredential',
  'oidcpassword',
  'oidcclientcredentials',
  'oidcaccesstoken',
];
const SECRETS = ['password', 'token', 'application_credential_secret', 'client_secret', 'access_token'];
const NO_V2 = 'selects Identity v2, which is not supported. Use the v3 auth_url and set a user domain';

/** Turns the settings into credentials, and prompts at a terminal for a missing secret. It sends no request. */
export async function resolveCredentials(cloud: LoginSettings, host: Host): Promise<Credentials> {
  const { options } = cloud;
  for (const value of SECRETS.map((key) => options.raw(key))) if (typeof value === 'string') host.hide(value.trim());
  const type = readAuthType(options);
  const authUrl = resolveIdentityUrl(cloud);
  const readRequired = (key: string): string => options.text(key) ?? throwMissing(cloud, key);
  const readSecret = async (key: string): Promise<string> => {
    const value = options.text(key) ?? (await host.promptSecret?.(`OpenStack ${key} for ${cloud.source}: `));
    host.hide(value);
    return value || throwMissing(cloud, key);
  };
  const readUser = (): object => {
    const id = options.text('user_id');
    return id === undefined ? { name: readRequired('username'), domain: readDomain(options, 'user') } : { id };
  };

  if (type === 'applicationcredential') {
    const id = options.text('application_credential_id');
    const name = options.text('application_credential_name');
    const which =
      name !== undefined && !id ? { name, user: readUser() } : { id: readRequired('application_credential_id') };
    // An application credential is bound to its project, and Keystone refuses one that is sent with a scope.
    const identity = { ...which, secret: await readSecret('application_credential_secret') };
    return { authUrl, method: 'application_credential', identity };
  }
  const base = { authUrl, scope: readScope(options) };
  if (type === 'token') return { ...base, method: 'token', token: (await readSecret('token')).trim() };
  if (type === 'password') {
    return {
      ...base,
      method: 'password',
      identity: { user: { ...readUser(), password: await readSecret('password') } },
    };
  }
  const oidc = {
    ...base,
    method: 'oidc' as const,
    identityProvider: readRequired('identity_provider'),
    protocol: readRequired('protocol'),
  };
  if (type === 'oidcaccesstoken') return { ...oidc, access: (await readSecret('access_token')).trim() };
  const discoveryUrl = options.url('discovery_endpoint');
  const tokenUrl = options.url('access_token_endpoint');
  if (!discoveryUrl && !tokenUrl) throwMissing(cloud, 'discovery_endpoint');
  const clientId = readRequired('client_id');
  const byUser = type === 'oidcpassword';
  const clientSecret = byUser ? options.text('client_secret') : await readSecret('client_secret');
  const form = {
    scope: options.text('openid_scope') ?? 'openid profile',
    grant_type: byUser ? 'password' : 'client_credentials',
    ...(byUser && { username: readRequired('username'), password: await readSecret('password') }),
  };
  const tokenField = options.text('access_token_type') ?? 'access_token';
  return { ...oidc, access: { discoveryUrl, tokenUrl, clientId, clientSecret, form, tokenField } };
}

function throwMissing({ source, fromEnv }: LoginSettings, key: string): never {
  if (fromEnv) throw new UsageError(`OS_${key.toUpperCase()} is not set. Set it, or source an openrc file`);
  const advice = SECRETS.includes(key)
    ? '. Add it there or in secure.yaml, or run in a terminal to be prompted for it'
    : '';
  throw new UsageError(`${source} does not set auth.${key}${advice}`);
}

function readAuthType(options: Options): string {
  const written = options.text('auth_type');
  if (written === undefined) {
    const has = (...keys: string[]): boolean => keys.some((key) => options.raw(key) !== undefined);
    if (has('password') && has('username', 'user_id')) return 'password';
    if (has('application_credential_id', 'application_credential_name')) return 'applicationcredential';
    return has('token') ? 'token' : 'password';
  }
  if (/^v2/i.test(written)) throw options.createError('auth_type', `"${written}" ${NO_V2}`);
  const type = written.toLowerCase().replace(/^v3|_/g, '');
  if (TYPES.includes(type)) return type;
  const known = TYPES.map((one) => (one === 'password' || one === 'token' ? one : `v3${one}`));
  throw options.createError('auth_type', `"${written}" is not supported. Choose one of: ${known.join(', ')}`);
}

/** Keystone has served v3 at `/v3` in every release, so no discovery request is spent on it. */
function resolveIdentityUrl(cloud: LoginSettings): string {
  const { options } = cloud;
  const url = new URL(options.url('auth_url') ?? throwMissing(cloud, 'auth_url'));
  const root = url.origin + url.pathname.replace(/\/+$/, '').replace(/\/auth\/tokens$/, '');
  if (/\/v3(\.\d+)?$/.test(root)) return root.replace(/\.\d+$/, '');
  const version = options.text('identity_api_version') ?? '';
  if (/^v?2/.test(version)) throw options.createError('identity_api_version', NO_V2);
  const V2 = /\/v2(\.0)?$/;
  const wantsV3 = /^v?3/.test(version) || options.text('auth_type')?.startsWith('v3');
  if (V2.test(root) && !wantsV3) throw options.createError('auth_url', NO_V2);
  return `${root.replace(V2, '')}/v3`;
}

function readDomain(options: Options, of: 'user' | 'project'): Named {
  const readNamed = (prefix: string, idKey = `${prefix}_id`): Named | undefined => {
    const id = options.text(idKey);
    const name = options.text(`${prefix}_name`);
    if (id !== undefined) return { id };
    return name === undefined ? undefined : { name };
  };
  const other = of === 'user' ? 'project_domain' : 'user_domain';
  const readFallback = (): Named =>
    readNamed('default_domain', 'default_domain') ?? readNamed(other) ?? { id: 'default' };
  return readNamed(`${of}_domain`) ?? readNamed('domain') ?? readFallback();
}

function readScope(options: Options): TokenScope | undefined {
  const [trust, id, name] = ['trust_id', 'project_id', 'project_name'].map((key) => options.text(key));
  if (trust !== undefined) return { 'OS-TRUST:trust': { id: trust } };
  if (id !== undefined) return { project: { id } };
  if (name !== undefined) return { project: { name, domain: readDomain(options, 'project') } };
  if (options.raw('system_scope') === undefined) return undefined;
  throw options.createError(
    'system_scope',
    "does not select a project. Set the project_id or project_name of the cluster's project",
  );
}
