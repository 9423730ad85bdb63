import { isIPv6 } from 'node:net';
import { resolve } from 'node:path';
import { loadDocument } from '../files/document.ts';
import { resolvePath, type Surroundings } from '../files/paths.ts';
import { readText } from '../files/text.ts';
import { UsageError } from '../plugin/index.ts';
import { findDefaultKubeconfigs } from './default-kubeconfigs.ts';
import { fromKubeconfig, type KubernetesAccess } from './kubeconfig.ts';

const SERVICE_ACCOUNT_DIR = '/var/run/secrets/kubernetes.io/serviceaccount';

/** Without a kubeconfig: KUBECONFIG, then the pod's service account, then ~/.kube/config. */
export interface KubernetesLogin {
  kubeconfig?: string;
  /** More files to merge with `kubeconfig`. */
  mergedWith?: readonly string[];
  context?: string;
  namespace?: string;
}

export async function findAccess(
  login: KubernetesLogin,
  surroundings: Surroundings,
  signal?: AbortSignal,
): Promise<KubernetesAccess> {
  const { KUBECONFIG = '', KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port = '443' } = surroundings.env;
  if (login.kubeconfig !== undefined) {
    const paths = [login.kubeconfig, ...(login.mergedWith ?? [])].map((path) => resolvePath(path, surroundings));
    return loadAccessFromFiles(paths, login.context, signal);
  }
  if (!KUBECONFIG && host && login.context === undefined) return readInClusterAccess(host, port);
  const { searched, found } = findDefaultKubeconfigs(surroundings);
  if (!found.length) {
    throw new UsageError(
      `found no Kubernetes login. There is no kubeconfig at ${searched.join(', ')}, and no pod's service account applies. Set KUBECONFIG to the path of a kubeconfig`,
    );
  }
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
