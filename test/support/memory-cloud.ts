// A provider with no cloud behind it, for testing the engine and the commands on plain facts.
import {
  CloudError,
  type Kind,
  type ProviderEntry,
  type Resource,
  resourceKey,
  ScanLog,
} from '../../src/plugin/index.ts';

/** A resource of kind and name `kind/name`. `of` marks it as that cluster's. */
export function thing(key: string, { of, ...facts }: Partial<Resource> & { of?: string } = {}): Resource {
  const [kind, id] = [key.slice(0, key.indexOf('/')), key.slice(key.indexOf('/') + 1)];
  const claims = of ? [{ cluster: of, strength: 'mark' as const, evidence: `tag cluster=${of}` }] : [];
  return { key: resourceKey(kind, id), kind, id, name: id, claims, links: [], data: undefined, ...facts };
}

export const uses = (...keys: string[]) => keys.map((to) => ({ relation: 'uses' as const, to }));

export class MemoryCloud {
  resources: Map<string, Resource>;
  /** Every write, as `remove KEY` or `stamp KEY`. */
  writes: string[] = [];
  scans = 0;
  /** Kinds whose listing fails. */
  unreadable = new Set<string>();
  /** Replaces parts of a kind's behaviour. */
  behaviour: Record<string, Partial<Kind>> = {};
  /** False makes it a plugin that has only scans, as those for 0.1.0 do. */
  rereads = true;
  placeId = 'memory-1';
  readonly #kindNames: Set<string>;

  constructor(resources: Resource[]) {
    this.resources = new Map(resources.map((resource) => [resource.key, resource]));
    this.#kindNames = new Set(['server', 'port', 'network', 'volume', ...resources.map(({ kind }) => kind)]);
  }

  keys() {
    return [...this.resources.keys()].sort();
  }

  /** Refuses what is in use, and takes along what dies with it. */
  remove(key: string) {
    const linked = (relation: string) =>
      [...this.resources.values()].filter(({ links }) =>
        links.some((link) => link.relation === relation && link.to === key && !link.from),
      );
    const carried = linked('dies-with');
    const user = linked('uses').find((candidate) => !carried.includes(candidate));
    if (user) throw new CloudError('conflict', `${key} is in use by ${user.key}`);
    this.resources.delete(key);
    for (const resource of carried) this.remove(resource.key);
  }

  /** A resource, and whatever names it in a link. */
  #around(key: string) {
    const isAround = (one: Resource) => one.key === key || one.links.some(({ from, to }) => key === to || key === from);
    return this.resources.has(key) ? [...this.resources.values()].filter(isAround) : [];
  }

  #kind(name: string): Kind {
    return {
      name,
      service: 'main',
      pollMs: 1,
      reread: this.rereads ? async ({ key }) => this.#around(key) : undefined,
      remove: async ({ key }) => {
        this.writes.push(`remove ${key}`);
        this.remove(key);
        return 'gone';
      },
      stamp: async ({ key }, { cluster }) => {
        this.writes.push(`stamp ${key}`);
        const resource = this.resources.get(key);
        const claims = [{ cluster, strength: 'mark' as const, evidence: 'stamp' }];
        if (resource) this.resources.set(key, { ...resource, claims });
      },
      ...this.behaviour[name],
    };
  }

  async #scan(request) {
    this.scans++;
    const log = new ScanLog(request);
    const all = [...this.resources.values()];
    const read = async (kind: string) => {
      if (this.unreadable.has(kind)) throw new CloudError('transient', 'HTTP 500');
      return all.filter((resource) => resource.kind === kind);
    };
    const lists = await Promise.all(
      [...this.#kindNames].map((kind) => log.read(kind === 'volume' ? 'storage' : 'main', kind, () => read(kind))),
    );
    return { ...log.inventory(lists.flatMap((list) => list ?? [])), installerKinds: ['port', 'group', 'image'] };
  }

  get entry(): ProviderEntry {
    const limits = { rate: 1000, concurrency: 8 };
    const connect = async () => ({
      place: { id: this.placeId, label: `memory cloud ${this.placeId}` },
      kinds: [...this.#kindNames].map((name) => this.#kind(name)),
      scan: (request) => this.#scan(request),
    });
    const provider = { name: 'memory', services: { main: limits, storage: limits }, connect };
    return { name: 'memory', settings: [], detect: () => true, load: async () => provider };
  }
}
