import { existsSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { delimiter, dirname, resolve } from 'node:path';
import { z } from 'zod';
import { loadDocument } from '../files/document.ts';
import { resolvePath, type Surroundings } from '../files/paths.ts';
import { readText } from '../files/text.ts';
import { type TlsOptions, UsageError } from '../plugin/index.ts';

const SERVICE_ACCOUNT_DIR = '/var/run/secrets/kubernetes.io/serviceaccount';

/** Without a kubeconfig: KUBECONFIG, then the pod's service account, then ~/.kube/config. */
export interface KubernetesLogin {
  kubeconfig?: string;
  context?: string;
  namespace?: string;
}

export interface KubernetesAccess {
  server: string;
  tls: TlsOptions;
  namespace: string;
  /** A token in a file is read for each request, since the kubelet replaces it. */
  token(): Promise<string | undefined>;
}

const fields = z.record(z.string(), z.unknown()).nullish();
const entries = z.array(z.object({ name: z.string(), cluster: fields, user: fields, context: fields })).nullish();
const kubeconfig = z.object({
  'current-context': z.string().nullish(),
  clusters: entries,
  users: entries,
  contexts: entries,
});

/** One cluster, user or context of a kubeconfig, whose paths are relative to its own file. */
interface Section {
  has(key: string): boolean;
  text(key: string): string | undefined;
  path(key: string): string | undefined;
}

export async function findAccess(login: KubernetesLogin, at: Surroundings): Promise<KubernetesAccess> {
  const { KUBECONFIG = '', KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port = '443' } = at.env;
  if (login.kubeconfig !== undefined) return fromKubeconfig([resolvePath(login.kubeconfig, at)], login.context);
  if (!KUBECONFIG && host && login.context === undefined) return inCluster(host, port);
  const paths = (KUBECONFIG || '~/.kube/config').split(delimiter).filter(Boolean);
  const found = paths.map((path) => resolvePath(path, at)).filter((path) => existsSync(path));
  if (!found.length) throw new UsageError(`no Kubernetes login: this is no pod, and ${paths.join(', ')} is missing`);
  return fromKubeconfig(found, login.context);
}

export async function inCluster(host: string, port: string, dir = SERVICE_ACCOUNT_DIR): Promise<KubernetesAccess> {
  const read = async (name: string): Promise<string> => (await readText(resolve(dir, name))).trim();
  return {
    server: `https://${isIPv6(host) ? `[${host}]` : host}:${port}`,
    tls: { ca: [await read('ca.crt')] },
    namespace: await read('namespace'),
    token: () => read('token'),
  };
}

async function fromKubeconfig(paths: readonly string[], wanted: string | undefined): Promise<KubernetesAccess> {
  const files = await Promise.all(
    paths.map(async (path) => {
      const { value, where } = await loadDocument(path);
      const { data, error } = kubeconfig.safeParse(value);
      if (error) throw new UsageError(`${where(error.issues[0]?.path ?? [])}: this is not a kubeconfig`);
      return { path, ...data };
    }),
  );
  const fault = (words: string): UsageError => new UsageError(`${paths.join(', ')}: ${words}`);
  // As in kubectl, the first file that has a name wins.
  const section = (kind: 'cluster' | 'user' | 'context', name: string | null | undefined): Section => {
    for (const file of files) {
      const entry = file[`${kind}s`]?.find((candidate) => candidate.name === name);
      if (entry) return sectionOf(entry[kind] ?? {}, dirname(file.path));
    }
    throw fault(name ? `there is no ${kind} "${name}"` : `no ${kind} is chosen`);
  };
  const context = section('context', wanted ?? files.map((file) => file['current-context']).find(Boolean));
  const [cluster, user] = [section('cluster', context.text('cluster')), section('user', context.text('user'))];
  const unsupported = ['exec', 'auth-provider', 'username', 'as'].find((key) => user.has(key));
  if (unsupported) throw fault(`a user with "${unsupported}" is not supported; use a token or a client certificate`);
  const server = cluster.text('server')?.replace(/\/+$/, '');
  if (!server || !/^https?:\/\//.test(server) || !URL.canParse(server)) throw fault('the cluster has no server URL');

  const [ca, tokenFile] = [await pem(cluster, 'certificate-authority'), user.path('tokenFile')];
  const [cert, key] = [await pem(user, 'client-certificate'), await pem(user, 'client-key')];
  return {
    server,
    tls: { ca: ca ? [ca] : undefined, cert, key, insecure: cluster.text('insecure-skip-tls-verify') === 'true' },
    namespace: context.text('namespace') ?? 'default',
    token: async () => (tokenFile ? (await readText(tokenFile)).trim() : user.text('token')),
  };
}

function sectionOf(values: Record<string, unknown>, dir: string): Section {
  const text = (key: string): string | undefined => (typeof values[key] === 'string' && values[key]) || undefined;
  return { has: (key) => Boolean(values[key]), text, path: (key) => text(key) && resolve(dir, text(key) ?? '') };
}

async function pem(section: Section, key: string): Promise<string | undefined> {
  const [data, path] = [section.text(`${key}-data`), section.path(key)];
  return data ? Buffer.from(data, 'base64').toString() : path && readText(path);
}
