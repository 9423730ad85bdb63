import type { RequestOptions } from 'node:https';
import { dirname, resolve } from 'node:path';
import type { Cluster, KubeConfig, User } from '@kubernetes/client-node';
import { z } from 'zod';
import type { Document } from '../files/document.ts';
import { readText } from '../files/text.ts';
import { checkPath, messageOf, type TlsOptions, untilAborted, UsageError, withLifetime } from '../plugin/index.ts';

export interface KubernetesAccess {
  server: string;
  tls: TlsOptions;
  /** If set, this proxy overrides the proxy variables. */
  proxyUrl?: string;
  namespace: string;
  /** This is called for each request, because a token can be rotated. */
  headers(signal: AbortSignal): Promise<Record<string, string>>;
}

export interface KubeconfigOptions {
  context?: string;
  /** Set this if the user did not name the kubeconfig. It may then neither run a program nor refer to a local file. */
  isUntrusted?: boolean;
  /** Where an untrusted kubeconfig came from, for error messages. The default is "a Secret". */
  foundIn?: string;
  signal?: AbortSignal;
}

/** This is long enough for a person to log in through a browser. */
const LOGIN_TIMEOUT_MS = 120_000;
/**
 * How long a login is reused. KubeConfig would otherwise run the plugin for every request if its credential has no
 * expiry.
 */
const PLUGIN_REUSE_MS = 30_000;
/** The cluster's extension that holds settings for a login plugin. */
const PLUGIN_EXTENSION = 'client.authentication.k8s.io/exec';

const fields = z.record(z.string(), z.unknown()).nullish();
const entries = z.array(z.object({ name: z.string(), cluster: fields, user: fields, context: fields })).nullish();
const kubeconfig = z.object({
  'current-context': z.string().nullish(),
  clusters: entries,
  users: entries,
  contexts: entries,
});
const extensions = z.array(z.object({ name: z.string(), extension: z.unknown() }));
const plugin = z.object({
  command: z.string(),
  apiVersion: z.string().optional(),
  args: z.array(z.string()).nullish(),
  provideClusterInfo: z.stringbool().nullish(),
  env: z.array(z.object({ name: z.string(), value: z.string() })).nullish(),
});

/** One cluster, user or context, whose paths are relative to its own file. */
interface Section {
  values: Record<string, unknown>;
  dir: string;
  text(key: string): string | undefined;
  /** Resolves a local file's path, and throws if the kubeconfig is untrusted. All file access must go through this. */
  path(key: string): string | undefined;
}

/** Merges the files by kubectl's rules, which KubeConfig does not follow, and then uses KubeConfig to log in. */
export async function fromKubeconfig(
  documents: readonly (Document & { path: string })[],
  { context: wanted, isUntrusted, foundIn = 'a Secret', signal }: KubeconfigOptions,
): Promise<KubernetesAccess> {
  const files = documents.map(({ path, value, where }) => {
    const { data, error } = kubeconfig.safeParse(value);
    if (error) throw new UsageError(`${where(error.issues[0]?.path ?? [])}: this is not a kubeconfig`);
    return { path, ...data };
  });
  const createError = (words: string): UsageError =>
    new UsageError(`${files.map(({ path }) => path).join(', ')}: ${words}`);
  const refuseIfUntrusted = (key: string): void => {
    if (isUntrusted) throw createError(`"${key}" is refused in a kubeconfig from ${foundIn}`);
  };
  // If several files define the same name, the first one wins.
  const section = (kind: 'cluster' | 'user' | 'context', name: string | null | undefined): Section => {
    for (const file of files) {
      const entry = file[`${kind}s`]?.find((candidate) => candidate.name === name);
      if (entry) return createSection(entry[kind] ?? {}, file.path, refuseIfUntrusted);
    }
    const names = new Set(files.flatMap((file) => file.contexts ?? []).map((entry) => entry.name));
    const advice = kind === 'context' && names.size ? `. Its contexts are: ${[...names].join(', ')}` : '';
    throw createError(`${name ? `there is no ${kind} "${name}"` : `no ${kind} is chosen`}${advice}`);
  };
  const context = section('context', wanted ?? files.map((file) => file['current-context']).find(Boolean));
  const cluster = section('cluster', context.text('cluster'));
  const user = section('user', context.text('user'));
  const server = cluster.text('server')?.replace(/\/+$/, '');
  const proxyUrl = cluster.text('proxy-url');
  if (!server || !isHttpUrl(server)) throw createError('the cluster has no server URL');
  if (proxyUrl && !isHttpUrl(proxyUrl)) throw createError('proxy-url must be the URL of an HTTP proxy');
  const exec = user.values.exec ? plugin.safeParse(user.values.exec) : undefined;
  if (exec?.error)
    throw createError(`the user's "exec" section has an invalid value at ${exec.error.issues[0]?.path.join('.')}`);

  const tokenFile = user.path('tokenFile');
  const parsedCluster = await toCluster(cluster, server);
  const parsedUser = await toUser(user, exec?.data, describeForPlugin(cluster, parsedCluster));
  // The check uses the very values that KubeConfig will get. An auth provider can both run a program and read a file.
  if (parsedUser.exec) refuseIfUntrusted('exec');
  if (parsedUser.authProvider) refuseIfUntrusted('auth-provider');

  const { KubeConfig } = await import('@kubernetes/client-node');
  const config = new KubeConfig();
  config.loadFromClusterAndUser(parsedCluster, parsedUser);
  const logIn = (parent?: AbortSignal): Promise<RequestOptions> =>
    buildRequestOptions(config, parent).catch((error: unknown) => {
      parent?.throwIfAborted();
      // A plugin's output may be a token, and JSON.parse quotes it.
      throw createError(
        `the login failed: ${error instanceof SyntaxError ? 'its plugin printed no JSON' : messageOf(error).trim()}`,
      );
    });
  let latest = { at: performance.now(), options: await logIn(signal) };
  return {
    server,
    proxyUrl,
    tls: toTlsOptions(latest.options),
    namespace: context.text('namespace') ?? 'default',
    async headers(requestSignal): Promise<Record<string, string>> {
      if (performance.now() - latest.at > PLUGIN_REUSE_MS)
        latest = { at: performance.now(), options: await logIn(requestSignal) };
      const headers = toHeaders(latest.options);
      return tokenFile ? { ...headers, authorization: `Bearer ${(await readText(tokenFile)).trim()}` } : headers;
    },
  };
}

function isHttpUrl(text: string): boolean {
  return /^https?:\/\//.test(text) && URL.canParse(text);
}

function createSection(values: Record<string, unknown>, file: string, onLocalFile: (key: string) => void): Section {
  const dir = dirname(file);
  const text = (key: string): string | undefined => (typeof values[key] === 'string' && values[key]) || undefined;
  const path = (key: string): string | undefined => {
    const written = text(key);
    if (written === undefined) return undefined;
    onLocalFile(key);
    return resolve(dir, checkPath(written, `${file}: ${key}`));
  };
  return { values, dir, text, path };
}

/**
 * Returns PEM data in base64, as KubeConfig expects it. We read the file ourselves, so that UTF-16 and Windows line
 * endings work.
 */
async function readPem(section: Section, key: string): Promise<string | undefined> {
  const path = section.path(key);
  return section.text(`${key}-data`) ?? (path && Buffer.from(await readText(path)).toString('base64'));
}

async function toCluster(cluster: Section, server: string): Promise<Cluster> {
  return {
    name: 'cluster',
    server,
    caData: await readPem(cluster, 'certificate-authority'),
    tlsServerName: cluster.text('tls-server-name'),
    // KubeConfig refuses plain HTTP, which `kubectl proxy` serves, unless this is set.
    skipTLSVerify: cluster.text('insecure-skip-tls-verify') === 'true' || server.startsWith('http:'),
  };
}

/** See `Cluster` in https://kubernetes.io/docs/reference/config-api/client-authentication.v1/ */
function describeForPlugin(cluster: Section, { server, caData, tlsServerName }: Cluster): object {
  const own = extensions.safeParse(cluster.values.extensions).data?.find(({ name }) => name === PLUGIN_EXTENSION);
  return {
    server,
    'tls-server-name': tlsServerName,
    'insecure-skip-tls-verify': cluster.text('insecure-skip-tls-verify') === 'true' || undefined,
    'certificate-authority-data': caData,
    'proxy-url': cluster.text('proxy-url'),
    config: own?.extension,
  };
}

async function toUser(user: Section, exec: z.output<typeof plugin> | undefined, cluster: object): Promise<User> {
  const spec = { interactive: false, cluster: exec?.provideClusterInfo ? cluster : undefined };
  const info = JSON.stringify({ apiVersion: exec?.apiVersion, kind: 'ExecCredential', spec });
  return {
    name: 'user',
    token: user.text('token'),
    username: user.text('username'),
    password: user.text('password'),
    impersonateUser: user.text('as'),
    certData: await readPem(user, 'client-certificate'),
    keyData: await readPem(user, 'client-key'),
    authProvider: user.values['auth-provider'] || undefined,
    exec: exec && {
      command: exec.command.includes('/') ? resolve(user.dir, exec.command) : exec.command,
      args: exec.args ?? [],
      env: [...(exec.env ?? []), { name: 'KUBERNETES_EXEC_INFO', value: info }],
    },
  };
}

function buildRequestOptions(config: KubeConfig, parent: AbortSignal | undefined): Promise<RequestOptions> {
  return withLifetime(parent, LOGIN_TIMEOUT_MS, async (signal) => {
    const options: RequestOptions = { headers: {} };
    await untilAborted(config.applyToHTTPSOptions(options), signal);
    return options;
  });
}

function toTlsOptions({ ca, cert, key, rejectUnauthorized, servername }: RequestOptions): TlsOptions {
  const toText = (pem: unknown): string | undefined => (pem as string | Buffer | undefined)?.toString();
  const authority = toText(ca);
  return {
    ca: authority ? [authority] : undefined,
    cert: toText(cert),
    key: toText(key),
    insecure: rejectUnauthorized === false,
    serverName: servername,
  };
}

function toHeaders({ headers = {}, auth }: RequestOptions): Record<string, string> {
  const given = Object.entries(headers as Record<string, string>).map(([name, value]) => [name.toLowerCase(), value]);
  return {
    ...(auth && { authorization: `Basic ${Buffer.from(auth).toString('base64')}` }),
    ...Object.fromEntries(given),
  };
}
