import { existsSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { delimiter, resolve } from 'node:path';
import { loadDocument } from '../files/document.ts';
import { resolvePath, type Surroundings } from '../files/paths.ts';
import { readText } from '../files/text.ts';
import { checkPath, UsageError } from '../plugin/index.ts';
import { fromKubeconfig, type KubernetesAccess } from './kubeconfig.ts';

const SERVICE_ACCOUNT_DIR = '/var/run/secrets/kubernetes.io/serviceaccount';

/** Without a kubeconfig: KUBECONFIG, then the pod's service account, then ~/.kube/config. */
export interface KubernetesLogin {
  kubeconfig?: string;
  context?: string;
  namespace?: string;
}

export async function findAccess(
  login: KubernetesLogin,
  surroundings: Surroundings,
  signal?: AbortSignal,
): Promise<KubernetesAccess> {
  const { KUBECONFIG = '', KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port = '443' } = surroundings.env;
  if (login.kubeconfig !== undefined)
    return loadAccessFromFiles([resolvePath(login.kubeconfig, surroundings)], login.context, signal);
  if (!KUBECONFIG && host && login.context === undefined) return readInClusterAccess(host, port);
  const paths = (checkPath(KUBECONFIG, 'KUBECONFIG') || '~/.kube/config').split(delimiter).filter(Boolean);
  const found = paths.map((path) => resolvePath(path, surroundings)).filter((path) => existsSync(path));
  if (!found.length) throw new UsageError(`no Kubernetes login: this is no pod, and ${paths.join(', ')} is missing`);
  return loadAccessFromFiles(found, login.context, signal);
}

export async function readInClusterAccess(
  host: string,
  port: string,
  dir = SERVICE_ACCOUNT_DIR,
): Promise<KubernetesAccess> {
  const read = async (name: string): Promise<string> => (await readText(resolve(dir, name))).trim();
  return {
    server: `https://${isIPv6(host) ? `[${host}]` : host}:${port}`,
    tls: { ca: [await read('ca.crt')] },
    namespace: await read('namespace'),
    // The token is read for each request, because the kubelet rotates it.
    headers: async () => ({ authorization: `Bearer ${await read('token')}` }),
  };
}

async function loadAccessFromFiles(
  paths: readonly string[],
  context: string | undefined,
  signal?: AbortSignal,
): Promise<KubernetesAccess> {
  const files = await Promise.all(paths.map(async (path) => ({ path, ...(await loadDocument(path)) })));
  return fromKubeconfig(files, { context, signal });
}
