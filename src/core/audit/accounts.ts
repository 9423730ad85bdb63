// Accounts for the resources that an audit has not listed under a cluster, and works out what everything costs.
import { append, type Resource } from '../../plugin/index.ts';
import { type Price, priceResource } from '../cost/prices.ts';
import { priceResources, sumCosts } from '../cost/total.ts';
import { readOwnerNames } from '../owner-tags.ts';
import type { Ownership } from '../ownership/ownership.ts';
import { describeEntry, type EntryContext } from './entry.ts';
import { findIdleResources, type IdleOptions } from './idle.ts';
import { ageSeconds, countOccurrences, standsAlone, sumUsage } from './summary.ts';
import type { AuditPart, CostBreakdown, IdleResource, ListedResource, UsedResource } from './types.ts';
import { type TaggedKind, UserTags } from './user-tags.ts';
import { sortByCost } from './waste.ts';

export interface AccountRequest {
  /** Narrows the audit to one cluster. */
  cluster?: string;
  /** The tag keys whose value names an owner. */
  ownerTags?: readonly string[];
  /** The tag keys that every resource outside a cluster should have. */
  requiredTags?: readonly string[];
  /** Whether to fill in `AuditPart.inventory`. */
  listsResources?: boolean;
}

export interface AccountFacts extends EntryContext, IdleOptions {
  kinds: readonly TaggedKind[];
}

type Placement = Pick<ListedResource, 'category' | 'cluster' | 'group'>;

/** Completes an audit whose clusters, with their owners, leaks and orphans are known. */
export class Accounts {
  readonly #part: AuditPart;
  readonly #ownership: Ownership;
  readonly #facts: AccountFacts;
  readonly #request: AccountRequest;
  readonly #tags: UserTags;
  readonly #clusterOwners: ReadonlyMap<string, string | undefined>;

  constructor(part: AuditPart, ownership: Ownership, facts: AccountFacts, request: AccountRequest) {
    this.#part = part;
    this.#ownership = ownership;
    this.#facts = facts;
    this.#request = request;
    this.#tags = new UserTags(facts.kinds, ownership.inventory.resources());
    this.#clusterOwners = new Map(part.clusters.map(({ id, owner }) => [id, owner]));
  }

  complete(): void {
    const part = this.#part;
    const { cluster, listsResources } = this.#request;
    const idle = findIdleResources(this.#ownership, this.#facts);
    const listed = new Set([...part.leaks, ...part.orphans].map(({ key }) => key));
    const used: Resource[] = [];
    for (const resource of this.#ownership.inventory.resources()) {
      if (listed.has(resource.key)) continue;
      if (idle.has(resource)) part.unowned.push(this.#describeIdle(resource));
      else if (cluster === undefined && isUsers(resource) && !this.#placeInCluster(resource)) used.push(resource);
    }
    this.#addUsed(used);
    part.cost = this.#breakDownCost();
    if (listsResources) part.inventory = this.#listInventory();
  }

  #placeInCluster(resource: Resource): Placement | undefined {
    const owners = this.#ownership.getAttribution(resource)?.owners;
    if (owners) return { category: 'cluster', cluster: owners.join(', ') };
    // A suspicion counts only if the audit lists that cluster, and with it the resource.
    const suspicion = this.#ownership.listSuspicions(resource).find(({ cluster }) => this.#clusterOwners.has(cluster));
    return suspicion && { category: 'suspected', cluster: suspicion.cluster };
  }

  #findOwner(resource: Resource): string | undefined {
    const cluster = this.#ownership.getAttribution(resource)?.owners[0];
    return cluster === undefined
      ? readOwnerNames([resource], this.#request.ownerTags)
      : this.#clusterOwners.get(cluster);
  }

  #describeIdle(resource: Resource): IdleResource {
    const { idle } = resource;
    const { idleUnlessUsed, idleSince } = this.#facts.inspected?.get(resource) ?? resource;
    const keep = this.#ownership.findKeep(resource);
    return Object.assign(describeEntry(resource, this.#facts), {
      evidence: [idle ?? idleUnlessUsed?.evidence ?? '', ...(keep ? [`it ${keep.reason}`] : [])],
      idleSince,
      idleSeconds: ageSeconds(idleSince, this.#facts.now),
      reportOnly: idle === undefined || undefined,
      kept: keep && true,
      owner: this.#findOwner(resource),
    });
  }

  #addUsed(used: readonly Resource[]): void {
    const facts = this.#facts;
    const { untagged, groups } = this.#tags.sort(used, this.#request.requiredTags ?? []);
    for (const [resource, missingTags] of untagged) {
      const entry: UsedResource = describeEntry(resource, facts);
      if (missingTags.length) entry.missingTags = missingTags;
      this.#part.untagged.push(entry);
    }
    this.#part.groups = groups.map(({ tags, resources }) => ({
      target: facts.target,
      tags,
      counts: countOccurrences(resources.map(({ kind }) => kind)),
      usage: sumUsage(resources),
      cost: priceResources(facts.prices, resources),
      resources: resources.map((resource) => describeEntry(resource, facts)),
    }));
  }

  #breakDownCost(): CostBreakdown | undefined {
    const { prices } = this.#facts;
    if (!prices) return undefined;
    const ownership = this.#ownership;
    const { cluster } = this.#request;
    const byOwner = new Map<string | undefined, Price[]>();
    const missingRates = new Set<string>();
    for (const resource of cluster === undefined ? ownership.inventory.resources() : ownership.listMembers(cluster)) {
      if (!isUsers(resource)) continue;
      const price = priceResource(prices, resource);
      for (const key of price.missingRates ?? []) missingRates.add(key);
      append(byOwner, this.#findOwner(resource), price);
    }
    const owners = [...byOwner].map(([owner, all]) => ({
      owner,
      resources: all.length,
      ...sumCosts(prices.currency, all),
    }));
    return {
      ...sumCosts(prices.currency, owners),
      missingRates: [...missingRates].sort(),
      byOwner: sortByCost(owners),
    };
  }

  #listInventory(): ListedResource[] {
    const { leaks, orphans, unowned, untagged, groups } = this.#part;
    const places = new Map<string, Placement>();
    const place = (entries: readonly { key: string }[], placement: Placement): void => {
      for (const { key } of entries) places.set(key, placement);
    };
    place(unowned, { category: 'idle' });
    place(untagged, { category: 'untagged' });
    for (const { tags, resources } of groups)
      place(resources, { category: 'group', group: tags.join(', ') || undefined });
    for (const { key, cluster, type, leftover } of leaks)
      if (leftover || type === 'suspected') places.set(key, { category: leftover ? 'leftover' : 'suspected', cluster });
    for (const { key, cluster } of orphans) places.set(key, { category: 'orphan', cluster });
    // An attachment is only an entry in another resource, which has a row of its own.
    const resources = [...this.#ownership.inventory.resources()].filter(({ host }) => host === undefined);
    return resources.map((resource) => {
      const entry = describeEntry(resource, isUsers(resource) ? this.#facts : { ...this.#facts, prices: undefined });
      const placement = places.get(resource.key) ?? this.#placeInCluster(resource) ?? { category: 'cloud' };
      return Object.assign(entry, placement, {
        category: resource.automatic ? 'cloud' : placement.category,
        owner: this.#findOwner(resource),
        tags: this.#tags.list(resource),
      });
    });
  }
}

/** Whether somebody made the resource in this project, as opposed to the cloud itself or another project. */
function isUsers(resource: Resource): boolean {
  return standsAlone(resource) && resource.userTags !== 'ignored';
}
