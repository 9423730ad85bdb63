import { randomUUID } from 'node:crypto';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import {
  Front,
  json,
  listen,
  type Listening,
  type SimReply,
  type SimRequest,
  type Simulator,
} from '../shared/server.ts';
import { type KubeObject, service } from './objects.ts';

export const TOKEN = 'simulated-kubernetes-token';

const BUILT_IN: Readonly<Record<string, string[]>> = {
  v1: ['Node', 'Service', 'Pod', 'PersistentVolume', 'PersistentVolumeClaim'],
  'apps/v1': ['Deployment', 'StatefulSet', 'DaemonSet'],
  'batch/v1': ['CronJob'],
  'networking.k8s.io/v1': ['Ingress'],
};

export function pluralise(kind: string): string {
  return `${kind.toLowerCase()}${kind.endsWith('s') ? 'es' : 's'}`;
}

function buildPath({ apiVersion, kind }: Pick<KubeObject, 'apiVersion' | 'kind'>): string {
  return `/${apiVersion === 'v1' ? 'api' : 'apis'}/${apiVersion}/${pluralise(kind)}`;
}

const toKey = ({ metadata: { namespace = '', name } }: KubeObject): string => `${namespace}/${name}`;
export const buildRefusal = (code: number, reason: string): SimReply =>
  json(code, { kind: 'Status', reason, message: reason, code });

/** Simulates an API server's discovery and paged lists. A custom kind exists once its first object has been added. */
export class SimulatedKubernetes implements Simulator {
  uid = randomUUID();
  resourceVersion = 1;
  readonly #lists = new Map<string, Map<string, KubeObject>>();
  /** Later pages of a list show the objects as they were when the first page was requested. */
  readonly #snapshots = new Map<string, KubeObject[]>();

  constructor(objects: readonly KubeObject[] = []) {
    for (const [apiVersion, kinds] of Object.entries(BUILT_IN))
      for (const kind of kinds) this.#lists.set(buildPath({ apiVersion, kind }), new Map());
    this.put([service('default/kubernetes', { type: 'ClusterIP' }), ...objects]);
  }

  /** Gives the objects as they are stored, each with a uid. */
  put(objects: readonly KubeObject[]): KubeObject[] {
    return objects.map((given) => {
      const stored = { ...given, metadata: { ...given.metadata, uid: given.metadata.uid ?? randomUUID() } };
      const path = buildPath(given);
      this.#lists.set(path, (this.#lists.get(path) ?? new Map()).set(toKey(given), stored));
      this.resourceVersion++;
      return stored;
    });
  }

  remove(object: KubeObject): void {
    this.#lists.get(buildPath(object))?.delete(toKey(object));
    this.resourceVersion++;
  }

  classify({ method }: SimRequest): { service: string; write: boolean } {
    return { service: 'kubernetes', write: method !== 'GET' };
  }

  handle({ method, url: { pathname, searchParams }, headers }: SimRequest): SimReply {
    if (headers.authorization !== `Bearer ${TOKEN}`) return buildRefusal(401, 'Unauthorized');
    if (method !== 'GET') return buildRefusal(405, 'MethodNotAllowed');
    if (pathname === '/api/v1/namespaces/kube-system') return json(200, { metadata: { uid: this.uid } });
    if (pathname === '/apis') return json(200, { groups: this.#listGroups() });
    const list = this.#lists.get(pathname);
    if (list) return this.#readPage(list, searchParams);
    const below = [...this.#lists.keys()].filter((path) => path.slice(0, path.lastIndexOf('/')) === pathname);
    const resources = below.map((path) => ({ name: path.slice(pathname.length + 1) }));
    return below.length ? json(200, { resources }) : { status: 404, body: '404 page not found' };
  }

  #listGroups(): object[] {
    const versions = [
      ...new Set([...this.#lists.keys()].flatMap((path) => /^\/apis\/(.+)\/\w+$/.exec(path)?.[1] ?? [])),
    ];
    return [...new Set(versions.map((version) => version.replace(/\/.*/, '')))].map((name) => ({
      name,
      versions: versions.filter((version) => version.startsWith(`${name}/`)).map((groupVersion) => ({ groupVersion })),
    }));
  }

  #readPage(list: ReadonlyMap<string, KubeObject>, query: URLSearchParams): SimReply {
    const [id = randomUUID(), from = '0'] = query.get('continue')?.split(':') ?? [];
    const all = query.has('continue') ? this.#snapshots.get(id) : [...list.values()];
    if (!all) return buildRefusal(410, 'Expired');
    const end = Number(from) + Number(query.get('limit') ?? all.length);
    if (end < all.length) this.#snapshots.set(id, all);
    else this.#snapshots.delete(id);
    const rest = end < all.length && { continue: `${id}:${end}`, remainingItemCount: all.length - end };
    return json(200, {
      metadata: { resourceVersion: String(this.resourceVersion), ...rest },
      items: all.slice(Number(from), end),
    });
  }
}

export function kubeconfigFor(cluster: object, user: object = { token: TOKEN }): string {
  const context = { cluster: 'it', user: 'me' };
  const entries = {
    clusters: [{ name: 'it', cluster }],
    users: [{ name: 'me', user }],
    contexts: [{ name: 'here', context }],
  };
  return JSON.stringify({ apiVersion: 'v1', kind: 'Config', 'current-context': 'here', ...entries });
}

export interface RunningKubernetes extends Listening {
  cluster: SimulatedKubernetes;
  front: Front;
  /** The path of a temporary file, which `close` removes. */
  kubeconfig: string;
}

export async function startKubernetes(objects: readonly KubeObject[]): Promise<RunningKubernetes> {
  const cluster = new SimulatedKubernetes(objects);
  const front = new Front(cluster);
  const server = await listen(front);
  const dir = await mkdtemp(join(tmpdir(), 'cloudreap-'));
  const kubeconfig = join(dir, 'kubeconfig');
  await writeFile(kubeconfig, kubeconfigFor({ server: server.url }));
  const close = (): Promise<void> => server.close().then(() => rm(dir, { recursive: true, force: true }));
  return { url: server.url, cluster, front, kubeconfig, close };
}
