import { append, type Gap, type Inventory, type Link, type Resource } from '../plugin/index.ts';

/** A link with both of its ends looked up. */
export interface Edge {
  from: Resource;
  to: Resource;
  link: Link;
}

const NO_EDGES: readonly Edge[] = [];

/** An inventory, indexed so that work on one cluster costs that cluster's size, not the project's. */
export class InventoryIndex {
  readonly gaps: readonly Gap[];
  readonly scanned: readonly string[];
  readonly machineScopes: readonly string[];
  readonly installerKinds: readonly string[];
  readonly multiRegionKinds: readonly string[];
  /** The kinds of the machines that the scan shows. */
  readonly machineKinds = new Set<string>();
  readonly #warnings: string[];
  readonly #serviceParts: readonly Resource[];
  readonly #byKey = new Map<string, Resource>();
  readonly #outgoing = new Map<Resource, Edge[]>();
  readonly #incoming = new Map<Resource, Edge[]>();
  readonly #loadBalancers = new Map<string, Resource[]>();

  constructor(inventory: Inventory) {
    const { resources, shares = [], gaps, scanned, machineScopes = [], installerKinds = [], warnings = [] } = inventory;
    this.installerKinds = installerKinds;
    this.multiRegionKinds = inventory.multiRegionKinds ?? [];
    this.#serviceParts = shares;
    this.gaps = gaps;
    this.scanned = scanned;
    this.machineScopes = machineScopes;
    this.#warnings = warnings;
    for (const resource of resources) this.#byKey.set(resource.key, resource);
    for (const resource of this.#byKey.values()) {
      if (isMachine(resource)) this.machineKinds.add(resource.kind);
      for (const key of resource.backends ?? []) append(this.#loadBalancers, key, resource);
      for (const link of resource.links) {
        const from = link.from === undefined ? resource : this.#byKey.get(link.from);
        const to = this.#byKey.get(link.to);
        if (!from || !to || from === to) continue;
        const edge = { from, to, link };
        append(this.#outgoing, from, edge);
        append(this.#incoming, to, edge);
      }
    }
  }

  /** The same scan as a prune sees it. */
  addServiceParts(): InventoryIndex {
    return this.#serviceParts.length ? this.with([...this.resources(), ...this.#serviceParts]) : this;
  }

  /** The same scan with other resources. */
  with(resources: Resource[]): InventoryIndex {
    return new InventoryIndex({
      resources,
      gaps: [...this.gaps],
      scanned: [...this.scanned],
      machineScopes: [...this.machineScopes],
      installerKinds: [...this.installerKinds],
      multiRegionKinds: [...this.multiRegionKinds],
      warnings: this.#warnings,
    });
  }

  listWarningNotes(): string[] {
    return this.#warnings.map((warning) => `warning: ${warning}`);
  }

  get size(): number {
    return this.#byKey.size;
  }

  resources(): IterableIterator<Resource> {
    return this.#byKey.values();
  }

  get(key: string): Resource | undefined {
    return this.#byKey.get(key);
  }

  outgoing(resource: Resource): readonly Edge[] {
    return this.#outgoing.get(resource) ?? NO_EDGES;
  }

  incoming(resource: Resource): readonly Edge[] {
    return this.#incoming.get(resource) ?? NO_EDGES;
  }

  /** What it dies with. */
  listParents(resource: Resource): Resource[] {
    return this.#listLinked(resource, 'dies-with');
  }

  /** What stays as long as it does, as a machine's ports do. */
  listKeptWith(resource: Resource): Resource[] {
    return this.#listLinked(resource, 'keeps');
  }

  #listLinked(resource: Resource, relation: Link['relation']): Resource[] {
    return this.outgoing(resource)
      .filter(({ link }) => link.relation === relation)
      .map(({ to }) => to);
  }

  /** What it needs, is needed by, or sends traffic to. A tie stands for its host, and mere order does not count. */
  listNeighbours(resource: Resource): Resource[] {
    const edges = [...this.incoming(resource), ...this.outgoing(resource)];
    const ends = edges
      .filter(({ link }) => link.relation !== 'precedes' && !link.sameCluster)
      .map(({ from, to }) => (from === resource ? to : from));
    const keys = new Set([...ends.map(({ host, key }) => host ?? key), ...(resource.backends ?? [])]);
    keys.delete(resource.key);
    return [...keys].map((key) => this.get(key)).filter((neighbour) => neighbour !== undefined);
  }

  /** The load balancers that it is a backend of. */
  listLoadBalancersFor({ key }: Resource): readonly Resource[] {
    return this.#loadBalancers.get(key) ?? [];
  }

  /** The machines that it is attached to. */
  listAttachedMachines(resource: Resource): Resource[] {
    return this.listNeighbours(resource).filter(({ role }) => role === 'machine');
  }

  /** Resources with this key or id, or else with this name. */
  find(reference: string): Resource[] {
    const all = [...this.#byKey.values()];
    const lower = reference.toLowerCase();
    const byId = all.filter(({ key, id, idIgnoresCase }) =>
      idIgnoresCase ? key.toLowerCase() === lower || id.toLowerCase() === lower : key === reference || id === reference,
    );
    return byId.length ? byId : all.filter(({ name, host }) => name === reference && name !== '' && !host);
  }
}

/** How a resource is named in a sentence. */
export function formatName({ kind, name, id }: Pick<Resource, 'kind' | 'name' | 'id'>): string {
  return `${kind} ${name || id}`;
}

/** For messages: the first few of many. */
export function listSome(words: readonly string[], max: number): string {
  return `${words.slice(0, max).join(', ')}${words.length > max ? ` and ${words.length - max} more` : ''}`;
}

export function listNames(resources: readonly Pick<Resource, 'kind' | 'name' | 'id'>[], max = 3): string {
  return listSome(resources.map(formatName), max);
}

export function isMachine({ role }: Resource): boolean {
  return role === 'machine';
}
