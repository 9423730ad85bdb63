import type { Resource } from '../../plugin/index.ts';
import type { InventoryIndex } from '../inventory.ts';
import { getNameKind } from './claims.ts';
import { isNamespacedFormOf } from './cluster-id.ts';
import type { Ids, Resolution } from './ids.ts';

/** Which cluster the bare name on a port or trunk means, as far as the things around it show. */
export class LocalNames {
  readonly #inventory: InventoryIndex;
  readonly #ids: Ids;
  readonly #found = new Map<Resource, readonly Resolution[]>();

  constructor(inventory: InventoryIndex, ids: Ids) {
    this.#inventory = inventory;
    this.#ids = ids;
  }

  /** By its own id, or else by what it is on, by its port or by its machine. */
  resolveLocalName(resource: Resource, name: string): readonly Resolution[] {
    const known = this.#found.get(resource);
    if (known) return known;
    // Parts that lead to each other prove nothing.
    this.#found.set(resource, []);
    let homes = this.#anchors(resource, name);
    if (!homes.length) homes = this.#throughPort(resource, name);
    if (!homes.length) homes = this.#throughMachine(resource, name);
    this.#found.set(resource, homes);
    return homes;
  }

  /** The clusters whose address or load balancer leads to it or its machine. That proves nothing, but is a warning. */
  listLinkedClusters(resource: Resource, name: string): string[] {
    const inventory = this.#inventory;
    const ports = [
      resource,
      ...inventory.listAttachedMachines(resource).flatMap((machine) => inventory.listKeptWith(machine)),
    ];
    const leading = ports.flatMap((port) =>
      bearsLocalName(port, name) ? [...inventory.listKeptWith(port), ...inventory.listLoadBalancersFor(port)] : [],
    );
    return leading.flatMap((shownBy) => this.#fitting(shownBy, name)).map(({ cluster }) => cluster);
  }

  #anchors(resource: Resource, name: string): Resolution[] {
    const own = this.#fitting(resource, name);
    return own.length ? own : this.#used(resource).flatMap((used) => this.#fitting(used, name));
  }

  #throughPort(resource: Resource, name: string): Resolution[] {
    return this.#used(resource)
      .filter((port) => bearsLocalName(port, name))
      .flatMap((shownBy) => this.resolveLocalName(shownBy, name).map(({ cluster }) => ({ cluster, shownBy })));
  }

  #throughMachine(resource: Resource, name: string): Resolution[] {
    return this.#inventory.listAttachedMachines(resource).flatMap((shownBy) => {
      const siblings = this.#inventory.listKeptWith(shownBy).filter((port) => bearsLocalName(port, name));
      const homes = [...this.#fitting(shownBy, name), ...siblings.flatMap((port) => this.#anchors(port, name))];
      return homes.map(({ cluster }) => ({ cluster, shownBy }));
    });
  }

  #fitting(shownBy: Resource, name: string): Resolution[] {
    return this.#ids
      .on(shownBy)
      .flatMap((cluster) => (cluster === name || isNamespacedFormOf(cluster, name) ? [{ cluster, shownBy }] : []));
  }

  #used(resource: Resource): Resource[] {
    return this.#inventory
      .outgoing(resource)
      .flatMap(({ to, link }) => (link.relation === 'uses' && !link.sameCluster && !to.host ? [to] : []));
  }
}

function bearsLocalName({ claims }: Resource, name: string): boolean {
  return claims.some((claim) => claim.cluster === name && getNameKind(claim) === 'local');
}
