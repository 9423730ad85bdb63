import { append, type Gap, groupBy, type Inventory, type Link, type Resource } from '../plugin/index.ts';
import { formatKind } from './words.ts';

/** A link whose two keys have been resolved to resources. */
export interface Edge {
  from: Resource;
  to: Resource;
  link: Link;
}

const NO_EDGES: readonly Edge[] = [];
const MAX_SCOPES_NAMED = 20;

/** An indexed inventory. The cost of working on one cluster depends on that cluster's size, not on the project's. */
export class InventoryIndex {
  readonly gaps: readonly Gap[];
  /** The listings that were read in full, as a report gives them. */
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
    this.scanned = condenseScopes(scanned);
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

  /** Returns the scan with the attachments that only a prune removes, such as one Service's listeners. */
  addServiceParts(): InventoryIndex {
    return this.#serviceParts.length ? this.with([...this.resources(), ...this.#serviceParts]) : this;
  }

  /** Returns a copy of the scan that has these resources instead. */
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

  /** Lists the parents whose deletion also deletes this resource. */
  listParents(resource: Resource): Resource[] {
    return this.#listLinked(resource, 'dies-with');
  }

  /** Lists the resources that must be kept for as long as this one is, such as a machine's ports. */
  listKeptWith(resource: Resource): Resource[] {
    return this.#listLinked(resource, 'keeps');
  }

  #listLinked(resource: Resource, relation: Link['relation']): Resource[] {
    return this.outgoing(resource)
      .filter(({ link }) => link.relation === relation)
      .map(({ to }) => to);
  }

  /**
   * Lists the resources that this one depends on, that depend on it, or that it sends traffic to. An attachment is
   * replaced by the resource that contains it. Links that only set an order or that apply only within one cluster are
   * ignored.
   */
  listNeighbours(resource: Resource): Resource[] {
    const edges = [...this.incoming(resource), ...this.outgoing(resource)];
    const ends = edges
      .filter(({ link }) => link.relation !== 'precedes' && !link.sameCluster)
      .map(({ from, to }) => (from === resource ? to : from));
    const keys = new Set([...ends.map(({ host, key }) => host ?? key), ...(resource.backends ?? [])]);
    keys.delete(resource.key);
    return [...keys].map((key) => this.get(key)).filter((neighbour) => neighbour !== undefined);
  }

  /** Lists the load balancers that have this resource as a backend. */
  listLoadBalancersFor({ key }: Resource): readonly Resource[] {
    return this.#loadBalancers.get(key) ?? [];
  }

  /** Lists the machines that this resource is attached to. */
  listAttachedMachines(resource: Resource): Resource[] {
    return this.listNeighbours(resource).filter(({ role }) => role === 'machine');
  }

  /** Finds the resources with this key or id. If there are none, it finds those with this name. */
  find(reference: string): Resource[] {
    const all = [...this.#byKey.values()];
    const lower = reference.toLowerCase();
    const byId = all.filter(({ key, id, idIgnoresCase }) =>
      idIgnoresCase ? key.toLowerCase() === lower || id.toLowerCase() === lower : key === reference || id === reference,
    );
    return byId.length ? byId : all.filter(({ name, host }) => name === reference && name !== '' && !host);
  }
}

/** Groups listings by what they list, so that "dns-records of example.com" is under "dns-records". */
export function groupScopes(scopes: readonly string[]): Map<string, string[]> {
  return groupBy(scopes, (scope) => scope.replace(/ of .*/s, ''));
}

/**
 * Replaces many listings of one sort with their count. Each cluster's report repeats the scopes, so naming them all
 * would make the report of a run grow with the square of its clusters.
 */
function condenseScopes(scopes: readonly string[]): string[] {
  return [...groupScopes(scopes)].flatMap(([sort, all]) =>
    all.length > MAX_SCOPES_NAMED ? `${sort} of ${all.length} resources` : all,
  );
}

/** Formats a resource for use in a sentence, such as "volume data-0". */
export function formatName({ kind, name, id }: Pick<Resource, 'kind' | 'name' | 'id'>): string {
  return `${formatKind(kind)} ${name || id}`;
}

/** Joins the first `max` words for a message and counts the rest, as in "a, b and 3 more". */
export function listSome(words: readonly string[], max: number): string {
  const shown = words.slice(0, max).join(', ');
  return words.length > max ? `${shown} and ${words.length - max} more` : shown;
}

export function listNames(resources: readonly Pick<Resource, 'kind' | 'name' | 'id'>[], max = 3): string {
  return listSome(resources.map(formatName), max);
}

export function isMachine({ role }: Resource): boolean {
  return role === 'machine';
}
