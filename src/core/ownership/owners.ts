import { append, type Inheritance, type Resource } from '../../plugin/index.ts';
import { type InventoryIndex, listNames, formatName } from '../inventory.ts';
import { getNameKind } from '../names/claims.ts';
import { type Meaning, Names, type Naming, type Suspicion } from '../names/names.ts';
import type { Attribution, Attributions } from './attribution.ts';
import { findStrayMachines, type StrayMachine } from './stray-machines.ts';

/** The owner of a resource, as a prune has worked it out with a kubeconfig. */
export interface Assignment {
  cluster: string;
  evidence: string;
}

/** What a command knows about ownership in addition to the scan. */
export interface OwnerHints extends Naming {
  /** The owners that a prune has worked out, by resource key. */
  assigned?: ReadonlyMap<string, Assignment>;
  /** The keys of the resources that the user has declared to be the cluster's, with `--include`. */
  include?: ReadonlySet<string>;
  /** The resources that the cluster's Kubernetes objects show to be its own. It maps each key to the evidence. */
  referred?: ReadonlyMap<string, string>;
}

const ownersByScan = new WeakMap<InventoryIndex, Owners>();
/** Caches the owners of each scan as they would be if the user's own tags were ignored. */
const ownersWithoutUserTagsByScan = new WeakMap<InventoryIndex, Owners>();

/**
 * Works out the owners once for each scan, and shares the result among all the clusters of a run. Only hints that
 * change how the scan is read, such as an alias, cost a second pass.
 */
export function findOwners(inventory: InventoryIndex, hints: OwnerHints): Owners {
  const { cluster, isId, aliases, include, referred, assigned } = hints;
  if (aliases?.length || include?.size || referred?.size || assigned?.size) return new Owners(inventory, hints);
  const shared = ownersByScan.get(inventory) ?? new Owners(inventory);
  ownersByScan.set(inventory, shared);
  return cluster !== undefined && shared.isChangedByNaming(cluster, isId) ? new Owners(inventory, hints) : shared;
}

/** Decides which cluster owns, or may own, each resource of a scan. It takes linear time in the resources and links. */
export class Owners implements Attributions {
  readonly inventory: InventoryIndex;
  readonly names: Names;
  readonly #hints: OwnerHints;
  readonly #attributions = new Map<Resource, Attribution | undefined>();
  readonly #suspicions = new Map<Resource, Suspicion[]>();
  readonly #members = new Map<string, Resource[]>();
  readonly #suspects = new Map<string, Resource[]>();
  readonly #strays: ReadonlyMap<string, readonly StrayMachine[]>;
  /**
   * Maps each parent of an `unlessShared` rule to an outside resource that also uses it. This is undefined during the
   * first pass, which computes it.
   */
  #sharers: Map<Resource, Resource> | undefined;

  constructor(inventory: InventoryIndex, hints: OwnerHints = {}) {
    this.inventory = inventory;
    this.#hints = hints;
    this.names = new Names(inventory, hints);
    this.#sharers = this.#findSharers();
    // The first pass skipped the `unlessShared` rules, so every result that could depend on them is computed again.
    for (const [resource, attribution] of this.#attributions) {
      if (attribution?.basis !== 'marked') this.#attributions.delete(resource);
    }
    this.#suspicions.clear();
    for (const resource of inventory.resources()) {
      for (const owner of this.getAttribution(resource)?.owners ?? []) append(this.#members, owner, resource);
    }
    this.#strays = findStrayMachines(this);
    for (const cluster of this.#strays.keys()) {
      for (const { machine, evidence, alias } of this.listProbableMachines(cluster)) {
        append(this.#suspicions, machine, { cluster, evidence, alias });
      }
    }
    for (const resource of inventory.resources()) {
      for (const { cluster } of this.listSuspicions(resource)) {
        if (this.listSuspects(cluster).at(-1) !== resource) append(this.#suspects, cluster, resource);
      }
    }
  }

  /** Whether a command that names this cluster would read the scan differently from one that names none. */
  isChangedByNaming(cluster: string, wasId = false): boolean {
    const hasLostItsId = wasId && !this.names.isId(cluster);
    if (hasLostItsId && (this.#members.has(cluster) || this.#suspects.has(cluster))) return true;
    return this.names.isChangedByNaming(cluster, hasLostItsId);
  }

  /** Every cluster that owns something. */
  clusters(): string[] {
    return [...this.#members.keys()].sort();
  }

  listMembers(cluster: string): readonly Resource[] {
    return this.#members.get(cluster) ?? [];
  }

  listSuspects(cluster: string): readonly Resource[] {
    return this.#suspects.get(cluster) ?? [];
  }

  getAttribution(resource: Resource): Attribution | undefined {
    const known = this.#attributions.get(resource);
    if (known || this.#attributions.has(resource)) return known;
    // While a resource is being decided it has no owner, so a cycle of inheritance cannot prove itself.
    this.#attributions.set(resource, undefined);
    const attribution = this.#decide(resource);
    this.#attributions.set(resource, attribution);
    return attribution;
  }

  /** Lists the clusters that the resource may belong to, although nothing proves it. */
  listSuspicions(resource: Resource): Suspicion[] {
    const attribution = this.getAttribution(resource);
    const isProven = attribution !== undefined && attribution.basis !== 'included';
    const all = [
      ...(isProven ? [] : (this.#suspicions.get(resource) ?? [])),
      ...this.names.listSuspicions(resource, isProven),
    ];
    return all.filter(({ cluster }) => !isProven || !attribution.owners.includes(cluster));
  }

  /** Lists the machines that no cluster owns, but that show some sign of belonging to this one. */
  listStrayMachines(cluster: string): readonly StrayMachine[] {
    return this.#strays.get(cluster) ?? [];
  }

  /**
   * Lists the stray machines that are probably the cluster's, so that a destroy without them would be a half teardown.
   * An installer tags its machines, so weak signs do not count for a cluster that an installer has tagged.
   */
  listProbableMachines(cluster: string): StrayMachine[] {
    const strays = this.listStrayMachines(cluster);
    // A `last` resource is deleted at the end of a teardown. If only those are left, a half teardown is not possible.
    const weakSignsCount =
      strays.length > 0 && this.hasOnlyControllerTags(cluster) && this.listMembers(cluster).some(({ last }) => !last);
    return strays.filter(({ isWeak }) => !isWeak || weakSignsCount);
  }

  /** Whether the cluster is known only from names that its controllers wrote, such as on volumes and load balancers. */
  hasOnlyControllerTags(cluster: string): boolean {
    const claims = this.listMembers(cluster).flatMap((member) => this.getAttribution(member)?.claims ?? []);
    return !this.names.isId(cluster) && claims.length > 0 && !claims.some((claim) => getNameKind(claim) === 'local');
  }

  /** Describes the evidence on the resource itself. For the rest of the chain, follow `parents` in its attribution. */
  listEvidence(resource: Resource): string[] {
    const attribution = this.getAttribution(resource);
    if (!attribution) return [];
    if (attribution.basis === 'included') return ['you included it by name or id'];
    if (attribution.reference) return [attribution.reference];
    if (attribution.claims) {
      const shown = attribution.shownBy
        ? [`${formatName(attribution.shownBy)} shows which cluster that name refers to`]
        : (this.#hints.assigned?.get(resource.key)?.evidence ?? []);
      return [...new Set(attribution.claims.map(({ evidence }) => evidence))].concat(shown);
    }
    return [`${attribution.rule?.evidence ?? 'created by the cloud for'} ${listNames(attribution.parents ?? [])}`];
  }

  #decide(resource: Resource): Attribution | undefined {
    const { cluster, include } = this.#hints;
    const attribution = this.#prove(resource);
    const isOurs = attribution?.owners.length === 1 && attribution.owners[0] === cluster;
    const reference = this.#hints.referred?.get(resource.key);
    if (cluster !== undefined && reference !== undefined)
      return { owners: [cluster], basis: 'inherited', reference, overruled: attribution?.owners };
    if (cluster === undefined || isOurs || !include?.has(resource.key)) return attribution;
    return { owners: [cluster], basis: 'included', overruled: attribution?.owners };
  }

  #prove(resource: Resource): Attribution | undefined {
    const assignment = this.#hints.assigned?.get(resource.key);
    if (assignment) {
      const claims = resource.claims.filter(({ strength }) => strength === 'mark');
      const overruled = this.names.read(resource).flatMap(({ owners }) => owners);
      return { owners: [assignment.cluster], basis: 'marked', claims, overruled };
    }
    if (resource.automatic) {
      const parents = this.inventory.listParents(resource);
      const owner = this.#findCommonOwner(parents);
      for (const { byUser, cluster, evidence } of resource.claims) {
        if (byUser) append(this.#suspicions, resource, { cluster, evidence: `${evidence}, but the cloud created it` });
      }
      return owner === undefined ? undefined : { owners: [owner], basis: 'inherited', parents };
    }
    const meanings = this.names.read(resource);
    if (meanings.some(({ owners }) => owners.length))
      return this.#addProducerOwners(resource, attributeByClaims(resource, meanings));
    for (const rule of resource.inherits ?? []) {
      if (this.#hints.include?.has(resource.key) && this.#isMutual(resource, rule)) continue;
      const attribution = this.#inherit(resource, rule, meanings);
      if (attribution) return attribution;
    }
    return undefined;
  }

  /**
   * Whether a parent in this rule can also inherit from the resource, as a stack and its parts do from each other. An
   * included resource skips such a rule, which would decide about the parents before they can see that it is included.
   */
  #isMutual({ key }: Resource, { from }: Inheritance): boolean {
    return from.some((parent) => this.inventory.get(parent)?.inherits?.some((rule) => rule.from.includes(key)));
  }

  /**
   * If only the user's own tags claim a resource, adds the clusters that would own it without them. A cluster also owns
   * resources through name patterns and inheritance, and a user's tag must not override that.
   */
  #addProducerOwners({ key }: Resource, attribution: Attribution): Attribution {
    if (!attribution.claims?.every(({ byUser }) => byUser)) return attribution;
    const plain = ownersWithoutUserTagsByScan.get(this.inventory) ?? new Owners(withoutUserClaims(this.inventory));
    ownersWithoutUserTagsByScan.set(this.inventory, plain);
    const plainResource = plain.inventory.get(key) as Resource;
    const isProbable = (cluster: string): boolean =>
      plain.listStrayMachines(cluster).some(({ machine, isWeak }) => machine === plainResource && !isWeak);
    const others =
      plain.getAttribution(plainResource)?.owners ??
      plain
        .listSuspicions(plainResource)
        .map(({ cluster }) => cluster)
        .filter(isProbable);
    return {
      ...attribution,
      owners: [...new Set([...attribution.owners, ...others.map((one) => this.names.resolve(one))])],
    };
  }

  #inherit(resource: Resource, rule: Inheritance, meanings: readonly Meaning[]): Attribution | undefined {
    if (rule.unlessShared && !this.#sharers) return undefined;
    const seen = rule.from.flatMap((key) => this.inventory.get(key) ?? []);
    const parents = rule.anyMarked ? seen.filter((parent) => this.#isNamed(parent)) : seen;
    const owner = seen.length === rule.from.length ? this.#findCommonOwner(parents) : undefined;
    if (owner === undefined || (rule.only !== undefined && this.names.resolve(rule.only) !== owner)) return undefined;
    // A name that may be another cluster's outweighs the parent that the resource is found on.
    if (!meanings.every((meaning) => this.names.allows(meaning, owner))) return undefined;
    const doubt = rule.unlessShared ? this.#findInheritanceDoubt(parents) : undefined;
    if (doubt === undefined && !rule.onlySuspects) return { owners: [owner], basis: 'inherited', rule, parents };
    const evidence = `${rule.evidence} ${listNames(parents)}${doubt === undefined ? '' : `, ${doubt}`}`;
    append(this.#suspicions, resource, { cluster: owner, evidence });
    return undefined;
  }

  /** Whether a claim or `--include` gives the resource an owner. This looks up no other owner, so it cannot recurse. */
  #isNamed(resource: Resource): boolean {
    return this.#hints.include?.has(resource.key) || this.names.read(resource).some(({ owners }) => owners.length);
  }

  #findInheritanceDoubt([container]: readonly Resource[]): string | undefined {
    if (!container) return undefined;
    if (this.getAttribution(container)?.basis === 'included')
      return 'which counts as part of the cluster only because you included it';
    const sharer = this.#sharers?.get(container);
    return sharer && `which ${formatName(sharer)} also uses`;
  }

  #findCommonOwner(parents: readonly Resource[]): string | undefined {
    let common: string | undefined;
    for (const parent of parents) {
      const owners = this.getAttribution(parent)?.owners;
      if (owners?.length !== 1 || (common !== undefined && common !== owners[0])) return undefined;
      common = owners[0];
    }
    return common;
  }

  /** For each parent of an `unlessShared` rule, finds a user of it that is another cluster's or a foreign occupant. */
  #findSharers(): Map<Resource, Resource> {
    const containers = new Set<string | undefined>();
    for (const { inherits = [] } of this.inventory.resources()) {
      for (const rule of inherits) {
        if (rule.unlessShared) containers.add(rule.from[0]);
      }
    }
    const sharers = new Map<Resource, Resource>();
    for (const key of containers) {
      const container = key === undefined ? undefined : this.inventory.get(key);
      if (!container) continue;
      const owner = this.getAttribution(container)?.owners[0];
      const sharer = this.inventory.incoming(container).find(({ from, link }) => {
        if (link.relation === 'precedes' || link.sameCluster) return false;
        const owners = this.getAttribution(from)?.owners;
        if (owners) return owners.some((other) => other !== owner);
        return from.occupant || this.names.read(from).length > 0;
      });
      if (sharer) sharers.set(container, sharer.from);
    }
    return sharers;
  }
}

function withoutUserClaims(inventory: InventoryIndex): InventoryIndex {
  return inventory.with(
    Array.from(inventory.resources(), (resource) => {
      const claims = resource.claims.filter(({ byUser }) => !byUser);
      return claims.length === resource.claims.length ? resource : { ...resource, claims };
    }),
  );
}

/** An unresolved name counts as an owner of its own, so it still contests the resource's other claims. */
function attributeByClaims(resource: Resource, meanings: readonly Meaning[]): Attribution {
  const all = new Set<string>();
  for (const { owners, claim } of meanings) {
    if (!owners.length) all.add(claim.cluster);
    for (const owner of owners) all.add(owner);
  }
  const isSelfEvident = meanings.some(({ shownBy = resource }) => shownBy === resource);
  const shownBy = isSelfEvident ? undefined : meanings[0]?.shownBy;
  const claims = meanings.length === resource.claims.length ? resource.claims : meanings.map(({ claim }) => claim);
  return { owners: [...all], basis: 'marked', claims, shownBy };
}
