import type { Claim, NameKind, Resource } from '../../plugin/index.ts';
import type { InventoryIndex } from '../inventory.ts';
import { namesNobody, stripNamespace } from './cluster-id.ts';

export function getNameKind({ cluster, nameKind = 'id' }: Claim): NameKind {
  return stripNamespace(cluster) === cluster ? nameKind : 'id';
}

/** Whether the name is one that a single cluster has, as opposed to a local name. */
export function namesClusterId(claim: Claim): boolean {
  const kind = getNameKind(claim);
  return kind === 'id' || kind === 'namespaced';
}

/** Whether a hint on a machine shows a cluster by itself, and is no guess among the names that are seen elsewhere. */
export function isSureOfCluster({ probable, onlyIfKnown }: Claim): boolean {
  return probable === true && !onlyIfKnown;
}

/** Weighs the marks and name patterns on single resources, knowing which names the whole scan shows. */
export class ClaimReader {
  readonly #known: Set<string>;
  /** The same without local names. */
  readonly #knownIds: Set<string>;
  /** The names with a claim that counts only if the name is known, and that no ownership tag makes known. */
  readonly #unconfirmed = new Set<string>();
  readonly #inventory: InventoryIndex;
  #namePrefixes: Set<string> | undefined;

  /** The names that a command gives count as seen. */
  constructor(inventory: InventoryIndex, cluster: string | undefined, aliases: readonly string[] = []) {
    this.#inventory = inventory;
    this.#knownIds = new Set(cluster === undefined ? [] : [cluster]);
    this.#known = new Set([...this.#knownIds, ...aliases]);
    for (const { claims } of inventory.resources()) {
      for (const claim of claims) if (claim.strength === 'mark' || isSureOfCluster(claim)) this.#learn(claim);
    }
    // What one name pattern shows must not make another count, so all are weighed before any is learnt.
    const named: Claim[] = [];
    for (const resource of inventory.resources()) {
      for (const claim of this.listDecisive(resource)) if (claim.strength === 'name') named.push(claim);
      for (const claim of resource.claims)
        if (claim.onlyIfKnown && !this.#counts(claim)) this.#unconfirmed.add(claim.cluster);
    }
    for (const claim of named) this.#learn(claim);
    // People name a managed cluster, its group and much else after one project, and the service makes none of those.
    for (const { managedBy, cluster: id } of named) if (managedBy !== undefined) this.#known.delete(id);
  }

  /** Whether a claim or a resource's name would count differently if a command named this cluster. */
  isChangedByNaming(cluster: string): boolean {
    if (this.#unconfirmed.has(cluster)) return true;
    if (this.#known.has(cluster)) return false;
    this.#namePrefixes ??= new Set([...this.#inventory.resources()].flatMap(({ name }) => listPrefixes(name)));
    return this.#namePrefixes.has(cluster);
  }

  /** Its marks or, where it has none, the name pattern with the longest id. What the cloud made has none of its own. */
  listDecisive({ claims, automatic }: Resource): readonly Claim[] {
    if (automatic) return [];
    if (claims.every(this.#isOwnershipTag)) return claims;
    const marks = claims.filter(this.#isOwnershipTag);
    return marks.length
      ? marks
      : pickLongest(claims.filter((claim) => claim.strength === 'name' && this.#counts(claim)));
  }

  /** The known name that it looks like, by a provider's hint or by the start of its own name. */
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
    if (namesNobody(name)) return;
    this.#known.add(name);
    if (namesClusterId(claim)) this.#knownIds.add(name);
  }

  #counts({ cluster, onlyIfKnown, nameKind }: Claim): boolean {
    if (onlyIfKnown) return (nameKind === 'id' ? this.#knownIds : this.#known).has(cluster);
    return !namesNobody(stripNamespace(cluster));
  }
}

/** The name itself, and each part of it that ends before a dash. The longest comes first. */
function listPrefixes(name: string): string[] {
  const prefixes: string[] = [];
  for (let end = name.length; end > 0; end = name.lastIndexOf('-', end - 1)) prefixes.push(name.slice(0, end));
  return prefixes;
}

export function pickLongest(claims: Claim[]): Claim[] {
  if (claims.length < 2) return claims;
  const length = Math.max(...claims.map(({ cluster }) => cluster.length));
  return claims.filter(({ cluster }) => cluster.length === length);
}
