import type { Resource } from '../../plugin/index.ts';
import type { InventoryIndex } from '../inventory.ts';
import { getNameKind } from './claims.ts';
import { isNamespacedFormOf } from './cluster-id.ts';
import type { Ids, Resolution } from './ids.ts';

/**
 * Resolves the local name on a port or trunk to a cluster, using the ids on the resources around it. For example,
 * `demo` means `team1-demo` on a port in that cluster's network.
 */
export class LocalNames {
  readonly #inventory: InventoryIndex;
  readonly #ids: Ids;
  readonly #cache = new Map<Resource, readonly Resolution[]>();

  constructor(inventory: InventoryIndex, ids: Ids) {
    this.#inventory = inventory;
    this.#ids = ids;
  }

  /** Tries the ids on the resource and on what it uses, then the port that it uses, and then its machine. */
  resolveLocalName(resource: Resource, name: string): readonly Resolution[] {
    const known = this.#cache.get(resource);
    if (known) return known;
    // This placeholder ends the recursion, so resources that link to each other cannot prove each other's owner.
    this.#cache.set(resource, []);
    let resolutions = this.#resolveDirectly(resource, name);
    if (!resolutions.length) resolutions = this.#resolveThroughPort(resource, name);
    if (!resolutions.length) resolutions = this.#resolveThroughMachine(resource, name);
    this.#cache.set(resource, resolutions);
    return resolutions;
  }

  /**
   * Lists the clusters whose floating IP or load balancer leads to this port, or to another port of its machine. That
   * does not prove ownership, but it warns that the port may be theirs.
   */
  listLinkedClusters(resource: Resource, name: string): string[] {
    const inventory = this.#inventory;
    const ports = [
      resource,
      ...inventory.listAttachedMachines(resource).flatMap((machine) => inventory.listKeptWith(machine)),
    ];
    const linked = ports.flatMap((port) =>
      hasLocalName(port, name) ? [...inventory.listKeptWith(port), ...inventory.listLoadBalancersFor(port)] : [],
    );
    return linked.flatMap((shownBy) => this.#listMatchingIds(shownBy, name)).map(({ cluster }) => cluster);
  }

  #resolveDirectly(resource: Resource, name: string): Resolution[] {
    const own = this.#listMatchingIds(resource, name);
    return own.length ? own : this.#listUsed(resource).flatMap((used) => this.#listMatchingIds(used, name));
  }

  #resolveThroughPort(resource: Resource, name: string): Resolution[] {
    return this.#listUsed(resource)
      .filter((port) => hasLocalName(port, name))
      .flatMap((shownBy) => this.resolveLocalName(shownBy, name).map(({ cluster }) => ({ cluster, shownBy })));
  }

  #resolveThroughMachine(resource: Resource, name: string): Resolution[] {
    return this.#inventory.listAttachedMachines(resource).flatMap((shownBy) => {
      const siblings = this.#inventory.listKeptWith(shownBy).filter((port) => hasLocalName(port, name));
      const resolutions = [
        ...this.#listMatchingIds(shownBy, name),
        ...siblings.flatMap((port) => this.#resolveDirectly(port, name)),
      ];
      return resolutions.map(({ cluster }) => ({ cluster, shownBy }));
    });
  }

  #listMatchingIds(shownBy: Resource, name: string): Resolution[] {
    return this.#ids
      .listIdsOn(shownBy)
      .flatMap((cluster) => (cluster === name || isNamespacedFormOf(cluster, name) ? [{ cluster, shownBy }] : []));
  }

  #listUsed(resource: Resource): Resource[] {
    return this.#inventory
      .outgoing(resource)
      .flatMap(({ to, link }) => (link.relation === 'uses' && !link.sameCluster && !to.host ? [to] : []));
  }
}

function hasLocalName({ claims }: Resource, name: string): boolean {
  return claims.some((claim) => claim.cluster === name && getNameKind(claim) === 'local');
}
