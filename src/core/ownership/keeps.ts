import type { Resource } from '../../plugin/index.ts';
import { hasRetainedTag } from '../ask/records.ts';
import { type InventoryIndex, formatName } from '../inventory.ts';
import { type Keep, findKeep, type KeepPolicy, keepsWholeCluster, readKeptMarkKeys } from '../keep.ts';
import { isTaggedId } from '../names/user-marks.ts';
import { command, option, phrase } from '../phrase.ts';
import type { Attributions } from './attribution.ts';
import { findOwners } from './owners.ts';
import { WiderKeeps } from './wider-keeps.ts';

/** Decides which resources of a scan are kept: by their own tags, by a rule, or along with their parent or cluster. */
export class Keeps {
  readonly #owners: Attributions;
  readonly #policy: KeepPolicy;
  readonly #keeps = new Map<Resource, Keep | undefined>();
  /** Maps each cluster to a resource whose keep tag covers the whole cluster. */
  readonly #wholeClusterTags = new Map<string, Resource | undefined>();
  #widerKeeps: WiderKeeps | undefined;
  #hasWholeClusterTag: boolean | undefined;

  constructor(owners: Attributions, policy: KeepPolicy) {
    this.#owners = owners;
    this.#policy = policy;
  }

  /** Why the resource is kept, or undefined if it is not. */
  find(resource: Resource): Keep | undefined {
    if (!this.#keeps.has(resource)) this.#keeps.set(resource, this.#decide(resource));
    return this.#keeps.get(resource);
  }

  /** Like `find`, and also considers the kept clusters that only the user's own tags identify. */
  findForUnowned(resource: Resource): Keep | undefined {
    this.#hasWholeClusterTag ??= [...this.#owners.inventory.resources()].some(keepsWholeCluster);
    const wider = this.#hasWholeClusterTag ? this.#loadWiderKeeps() : undefined;
    const own = this.find(resource);
    return own?.type === 'user' ? own : (wider?.findKeep(resource) ?? wider?.findDoubt(resource) ?? own);
  }

  #decide(resource: Resource): Keep | undefined {
    const attribution = this.#owners.getAttribution(resource);
    const clusters = [...(attribution?.owners ?? []), ...(attribution?.overruled ?? [])];
    const own = findKeep(resource, clusters, this.#policy);
    if (own?.type === 'user') return own;
    const wider = clusters.some(isTaggedId) ? this.#loadWiderKeeps() : undefined;
    const userKeep =
      this.#findRetainedOriginal(resource) ?? this.#findKeptCluster(clusters) ?? wider?.findKeep(resource);
    if (userKeep) return userKeep;
    const inherited = this.#findKeptParent(resource);
    return inherited?.type === 'user' ? inherited : (own ?? wider?.findDoubt(resource) ?? inherited);
  }

  /** A snapshot or backup is kept for as long as its volume is retained. */
  #findRetainedOriginal({ purpose }: Resource): Keep | undefined {
    const original = purpose?.copyOf === undefined ? undefined : this.#owners.inventory.get(purpose.copyOf);
    if (!original || !(this.#policy.retained?.has(original.key) || hasRetainedTag(original))) return undefined;
    const keep = findKeep(original, [], this.#policy) as Keep;
    return { ...keep, reason: `is a copy of ${formatName(original)}, which ${keep.reason}` };
  }

  #findKeptCluster(clusters: readonly string[]): Keep | undefined {
    for (const cluster of clusters) {
      const tagged = this.#findWholeClusterTag(cluster);
      if (!tagged) continue;
      const reason = `is protected by the keep tag on ${formatName(tagged)}, which covers all of cluster ${cluster}`;
      const unkeep = command('unkeep', cluster, option('marks', readKeptMarkKeys(tagged)));
      return { type: 'user', reason, remedy: phrase`run ${unkeep} to remove the protection` };
    }
    return undefined;
  }

  /** A resource is kept if a parent that it inherits its owner from is kept, or if its container is. */
  #findKeptParent(resource: Resource): Keep | undefined {
    const owners = this.#owners;
    const container = findContainer(owners, resource);
    let doubt: Keep | undefined;
    const parents = owners.getAttribution(resource)?.parents ?? [];
    const containerAndParents = container ? [container, ...parents] : parents;
    for (const parent of containerAndParents) {
      // A container may inherit from its contents, so only its own tags and rules count.
      const keep =
        parent === container
          ? findKeep(parent, owners.getAttribution(parent)?.owners ?? [], this.#policy)
          : this.find(parent);
      if (!keep || keep.type === 'protection') continue;
      const inherited = { ...keep, reason: `is part of ${formatName(parent)}, which ${keep.reason}` };
      if (keep.type === 'user') return inherited;
      doubt ??= inherited;
    }
    return doubt;
  }

  #findWholeClusterTag(cluster: string): Resource | undefined {
    if (!this.#wholeClusterTags.has(cluster)) {
      // An attachment shows the tags of the borrowed resource that it is in, and those are not the cluster's.
      const tagged = this.#owners.listMembers(cluster).find((one) => one.host === undefined && keepsWholeCluster(one));
      this.#wholeClusterTags.set(cluster, tagged);
    }
    return this.#wholeClusterTags.get(cluster);
  }

  #loadWiderKeeps(): WiderKeeps {
    this.#widerKeeps ??= new WiderKeeps(this.#owners.inventory, (inventory: InventoryIndex) => {
      const owners = findOwners(inventory, {});
      const keeps = new Keeps(owners, { keep: this.#policy.keep });
      return { owners, findKeep: (resource) => keeps.find(resource) };
    });
    return this.#widerKeeps;
  }
}

/** Finds the resource's container, if a cluster owns it. A keep tag on any other container covers only that one. */
export function findContainer(owners: Attributions, { container: key }: Resource): Resource | undefined {
  const container = key === undefined ? undefined : owners.inventory.get(key);
  return container && owners.getAttribution(container) ? container : undefined;
}
