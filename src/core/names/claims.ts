// Chooses which of a resource's claims count: ownership tags first, then name patterns, and hints last.
import type { Claim, NameKind, Resource } from '../../plugin/index.ts';
import type { InventoryIndex } from '../inventory.ts';
import { isDefaultName, stripNamespace } from './cluster-id.ts';

/** A name that starts with the namespace of an OpenShift controller is always an id, whatever the provider reports. */
export function getNameKind({ cluster, nameKind = 'id' }: Claim): NameKind {
  return stripNamespace(cluster) === cluster ? nameKind : 'id';
}

/** Whether the claim's name identifies a single cluster, unlike a local name, which clusters may share. */
export function namesClusterId(claim: Claim): boolean {
  const kind = getNameKind(claim);
  return kind === 'id' || kind === 'namespaced';
}

/** Whether a hint on a machine identifies a cluster by itself, without the name appearing elsewhere in the scan. */
export function isSureOfCluster({ probable, onlyIfKnown }: Claim): boolean {
  return probable === true && !onlyIfKnown;
}

/**
 * Evaluates the claims on single resources. It knows all the names in the scan, since some claims need a known name.
 */
export class ClaimReader {
  /** The cluster names that the scan shows or that the command gives. */
  readonly #known: Set<string>;
  /** The known names that are ids, not local names. */
  readonly #knownIds: Set<string>;
  /** The names in `onlyIfKnown` claims that no ownership tag confirms. */
  readonly #unconfirmed = new Set<string>();
  readonly #aliases: readonly string[];
  readonly #inventory: InventoryIndex;
  #namePrefixes: Set<string> | undefined;

  /** The cluster and the aliases that the command gives count as known names. */
  constructor(inventory: InventoryIndex, cluster: string | undefined, aliases: readonly string[] = []) {
    this.#inventory = inventory;
    this.#aliases = aliases;
    this.#knownIds = new Set(cluster === undefined ? [] : [cluster]);
    this.#known = new Set([...this.#knownIds, ...aliases]);
    for (const { claims } of inventory.resources()) {
      for (const claim of claims) {
        if (claim.strength === 'mark' || isSureOfCluster(claim)) this.#learn(claim);
      }
    }
    // One name pattern must not confirm another, so all patterns are evaluated before any of their names become known.
    const named: Claim[] = [];
    for (const resource of inventory.resources()) {
      for (const claim of this.listDecisive(resource)) {
        if (claim.strength === 'name') named.push(claim);
      }
      for (const claim of resource.claims) {
        if (claim.onlyIfKnown && !this.#counts(claim)) this.#unconfirmed.add(claim.cluster);
      }
    }
    for (const claim of named) this.#learn(claim);
    // People often name a managed cluster, its resource group and much else after the same project. The managed service
    // creates none of those, so a name that starts with such a cluster's id is no hint.
    for (const { managedBy, cluster: id } of named) {
      if (managedBy !== undefined) this.#known.delete(id);
    }
  }

  /** Whether a claim or a resource's name would count differently if a command named this cluster. */
  isChangedByNaming(cluster: string): boolean {
    if (this.#unconfirmed.has(cluster)) return true;
    if (this.#known.has(cluster)) return false;
    this.#namePrefixes ??= new Set([...this.#inventory.resources()].flatMap(({ name }) => listPrefixes(name)));
    return this.#namePrefixes.has(cluster);
  }

  /**
   * Lists the claims that decide who owns the resource: its ownership tags or, if it has none, the name pattern with
   * the longest id. A resource that the cloud created for a parent has none, because it follows that parent.
   */
  listDecisive({ claims, automatic }: Resource): readonly Claim[] {
    if (automatic) return [];
    if (claims.every(this.#isOwnershipTag)) return claims;
    const marks = claims.filter(this.#isOwnershipTag);
    if (marks.length) return marks;
    return pickLongest(claims.filter((claim) => claim.strength === 'name' && this.#counts(claim)));
  }

  /** Finds the cluster that the resource seems to belong to, from a provider's hint or from the prefix of its name. */
  findHint({ claims, name, host }: Resource): Claim | undefined {
    const [hint] = pickLongest(claims.filter((claim) => claim.strength === 'hint' && this.#counts(claim)));
    if (hint || host) return hint;
    const cluster = listPrefixes(name).find((prefix) => this.#known.has(prefix));
    return cluster === undefined
      ? undefined
      : { cluster, strength: 'hint', evidence: `its name starts with ${cluster}` };
  }

  readonly #isOwnershipTag = (claim: Claim): boolean => claim.strength === 'mark' && this.#counts(claim);

  #learn(claim: Claim): void {
    const name = stripNamespace(claim.cluster);
    if (isDefaultName(name)) return;
    this.#known.add(name);
    if (namesClusterId(claim)) this.#knownIds.add(name);
  }

  #counts({ cluster, onlyIfKnown, onlyAsAlias, nameKind }: Claim): boolean {
    if (onlyAsAlias) return this.#aliases.includes(cluster);
    if (onlyIfKnown) return (nameKind === 'id' ? this.#knownIds : this.#known).has(cluster);
    return !isDefaultName(stripNamespace(cluster));
  }
}

/** Lists the name and each prefix that ends before a dash, longest first: `a-b-c`, `a-b`, `a`. */
function listPrefixes(name: string): string[] {
  const prefixes: string[] = [];
  for (let end = name.length; end > 0; end = name.lastIndexOf('-', end - 1)) prefixes.push(name.slice(0, end));
  return prefixes;
}

/** Returns the claims whose cluster name is the longest. */
export function pickLongest(claims: Claim[]): Claim[] {
  if (claims.length < 2) return claims;
  const length = Math.max(...claims.map(({ cluster }) => cluster.length));
  return claims.filter(({ cluster }) => cluster.length === length);
}
