// A management cluster's API server without a socket. It has finalizers, conflicts, merge patches and watches.
import { randomUUID } from 'node:crypto';
import { buildRefusal } from '../../simulators/kubernetes/server.ts';
import { json, type SimReply, type SimRequest } from '../../simulators/shared/server.ts';
import { CUSTOM_KINDS, type Manifest, toPlural } from './objects.ts';

const BUILT_IN = { Namespace: 'v1', Secret: 'v1', Event: 'v1', Lease: 'coordination.k8s.io/v1' };
const MAX_ANNOTATION_BYTES = 256 * 1024;
const PATH = /^\/(?:api|apis\/[^/]+)\/[^/]+(?:\/namespaces\/([^/]+))?\/([^/]+)(?:\/([^/]+))?$/;

const toKey = ({ kind, metadata }: Pick<Manifest, 'kind' | 'metadata'>) =>
  `${kind} ${metadata.namespace ?? ''}/${metadata.name}`;

function merge(base: any, patch: any): any {
  if (typeof patch !== 'object' || Array.isArray(patch)) return patch;
  const merged = { ...base };
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) delete merged[key];
    else merged[key] = merge(merged[key], value);
  }
  return merged;
}

export class SimulatedManagement {
  /** The `apiVersion` of each kind that is served. */
  readonly served = new Map([
    ...Object.entries(BUILT_IN),
    ...Object.entries(CUSTOM_KINDS).map(([kind, { apiVersion }]) => [kind, apiVersion] as const),
  ]);
  /** If this is set, watches deliver nothing, as over a connection that has silently died. */
  isMuted = false;
  readonly #objects = new Map<string, Manifest>();
  readonly #watches = new Set<{ kind: string; send(line: string): void; end(): void }>();
  #history: { version: number; type: string; object: Manifest }[] = [];
  #version = 1;
  #oldestVersion = 0;

  get(object: Pick<Manifest, 'kind' | 'metadata'>): Manifest | undefined {
    return this.#objects.get(toKey(object));
  }

  list(kind: string): Manifest[] {
    return [...this.#objects.values()].filter((object) => object.kind === kind);
  }

  create(...objects: Manifest[]): void {
    for (const object of objects) {
      const name = object.metadata.namespace;
      const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name } };
      if (name && !this.get(namespace)) this.create(namespace);
      this.#store(merge(object, { metadata: { uid: randomUUID() } }));
    }
  }

  patch(object: Manifest, patch: object): void {
    this.#store(merge(this.get(object), patch));
  }

  delete(...objects: Manifest[]): void {
    for (const object of objects.filter((one) => this.get(one)))
      this.patch(object, { metadata: { deletionTimestamp: new Date().toISOString() } });
  }

  /** Forgets the changes so far, and ends every watch. */
  compact(): void {
    this.#history = [];
    this.#oldestVersion = this.#version;
    this.endWatches();
  }

  endWatches(): void {
    for (const { end } of this.#watches) end();
  }

  classify({ method }: SimRequest) {
    return { service: 'kubernetes', write: method !== 'GET' };
  }

  handle({ method, url, headers, body }: SimRequest): SimReply {
    const discovery = this.#discover(url.pathname);
    if (discovery) return json(200, discovery);
    const [, namespace, plural, name] = PATH.exec(url.pathname) ?? [];
    const kind = this.#findKind(url, plural);
    if (!kind) return { status: 404, body: '404 page not found' };
    if (method === 'GET' && !name) return this.#readList(kind, namespace, url.searchParams);
    const given = body && JSON.parse(body);
    const stored = this.get({ kind, metadata: { namespace, name: name ?? given.metadata.name } });
    if (method === 'POST' && stored) return buildRefusal(409, 'AlreadyExists');
    if (method === 'POST') return json(201, this.#store(merge(given, { kind, metadata: { namespace } })));
    if (!stored) return buildRefusal(404, 'NotFound');
    if (method === 'GET') return json(200, stored);
    if (method === 'PATCH' && headers['content-type'] !== 'application/merge-patch+json')
      return buildRefusal(415, 'UnsupportedMediaType');
    const next = method === 'PATCH' ? merge(stored, given) : given;
    if (next.metadata.resourceVersion !== stored.metadata.resourceVersion) return buildRefusal(409, 'Conflict');
    const addsFinalizer = next.metadata.finalizers?.some((one) => !stored.metadata.finalizers?.includes(one));
    const isTooLarge = JSON.stringify(next.metadata.annotations ?? {}).length > MAX_ANNOTATION_BYTES;
    if ((addsFinalizer && stored.metadata.deletionTimestamp) || isTooLarge) return buildRefusal(422, 'Invalid');
    return json(200, this.#store(next));
  }

  /** Resolves when the watch ends. */
  watch(url: URL, send: (line: string) => void, signal: AbortSignal): Promise<SimReply> {
    const kind = this.#findKind(url, PATH.exec(url.pathname)[2]);
    if (!kind) return Promise.resolve({ status: 404, body: '404 page not found' });
    const since = Number(url.searchParams.get('resourceVersion'));
    return new Promise((resolve, reject) => {
      const watch = { kind, send, end: () => stop(() => resolve({ status: 200, body: '' })) };
      const timer = setTimeout(watch.end, 1000 * Number(url.searchParams.get('timeoutSeconds')));
      const stop = (settle: () => void) => {
        clearTimeout(timer);
        this.#watches.delete(watch);
        settle();
      };
      signal.addEventListener('abort', () => stop(() => reject(signal.reason)));
      if (since < this.#oldestVersion) {
        clearTimeout(timer);
        send(JSON.stringify({ type: 'ERROR', object: { kind: 'Status', code: 410, message: 'too old' } }));
        return watch.end();
      }
      for (const { version, type, object } of this.#history)
        if (version > since && object.kind === kind && !this.isMuted) send(JSON.stringify({ type, object }));
      this.#watches.add(watch);
    });
  }

  #findKind({ pathname }: URL, plural: string): string | undefined {
    const fits = ([kind, version]: [string, string]) => toPlural(kind) === plural && pathname.includes(`/${version}/`);
    return [...this.served].find(fits)?.[0];
  }

  #discover(path: string): object | undefined {
    const versions = [...new Set(this.served.values())].filter((version) => version !== 'v1');
    const names = [...new Set(versions.map((version) => version.split('/')[0]))];
    const listVersions = (name: string) =>
      versions.filter((one) => one.startsWith(`${name}/`)).map((groupVersion) => ({ groupVersion }));
    if (path === '/apis') return { groups: names.map((name) => ({ name, versions: listVersions(name) })) };
    const kinds = [...this.served].filter(([, version]) => path === `/apis/${version}`).map(([kind]) => kind);
    const resources = kinds.flatMap((kind) => ['/status', ''].map((end) => ({ name: toPlural(kind) + end, kind })));
    return kinds.length ? { resources } : undefined;
  }

  #readList(kind: string, namespace: string | undefined, query: URLSearchParams): SimReply {
    const [key, value] = query.get('labelSelector')?.split('=') ?? [];
    const items = this.list(kind).filter(
      ({ metadata }) => (!namespace || metadata.namespace === namespace) && (!key || metadata.labels?.[key] === value),
    );
    return json(200, { metadata: { resourceVersion: String(this.#version) }, items });
  }

  #store(given: Manifest): Manifest {
    const version = ++this.#version;
    const object = merge(given, { metadata: { resourceVersion: String(version) } });
    const isGone = object.metadata.deletionTimestamp && !object.metadata.finalizers?.length;
    let type = this.get(object) ? 'MODIFIED' : 'ADDED';
    if (isGone) type = 'DELETED';
    if (isGone) this.#objects.delete(toKey(object));
    else this.#objects.set(toKey(object), object);
    if (object.kind !== 'Lease') this.#history.push({ version, type, object });
    for (const { kind, send } of this.#watches)
      if (kind === object.kind && !this.isMuted) setTimeout(() => send(JSON.stringify({ type, object })), 1);
    return object;
  }
}
