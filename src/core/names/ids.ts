import { append, type Claim, type Resource } from '../../plugin/index.ts';
import type { InventoryIndex } from '../inventory.ts';
import { namesClusterId, type ClaimReader, getNameKind } from './claims.ts';
import { listNameSuffixes, isNamespacedFormOf, stripNamespace } from './cluster-id.ts';

/** The cluster that a name resolves to, and the resource that is the evidence for it. */
export interface Resolution {
  cluster: string;
  shownBy: Resource;
}

function isClusterApiName(claim: Claim): boolean {
  return claim.strength !== 'hint' && ['namespaced', 'local'].includes(getNameKind(claim));
}

/** The cluster ids in one scan. Unlike a local name, an id identifies exactly one cluster. */
export class Ids {
  readonly #claims: ClaimReader;
  /**
   * Maps the Cluster API name of a cluster to the id that its installer gave it. The value is undefined if the name
   * appears with two different ids.
   */
  readonly #secondNames = new Map<string, Resolution | undefined>();
  /** Maps each id to a resource that has it. */
  readonly #ids = new Map<string, Resource>();
  /** Like `#ids`, but only for ids whose claim has an explicit `nameKind`, or that are on a machine or a network. */
  readonly #proofs = new Map<string, Resource>();
  readonly #namespacedBySuffix = new Map<string, string[]>();

  constructor(inventory: InventoryIndex, claims: ClaimReader) {
    this.#claims = claims;
    for (const resource of inventory.resources()) this.#learnSecondNames(resource);
    const namespaced = new Set<string>();
    for (const resource of inventory.resources()) {
      for (const claim of claims.listDecisive(resource)) {
        if (claim.onlyIfKnown || !namesClusterId(claim)) continue;
        const id = this.resolve(claim.cluster);
        this.#ids.set(id, resource);
        if (resource.role || (claim.nameKind && !this.#proofs.has(id))) this.#proofs.set(id, resource);
        if (getNameKind(claim) === 'namespaced' && id === claim.cluster) namespaced.add(id);
      }
    }
    for (const id of namespaced) {
      for (const suffix of listNameSuffixes(id)) append(this.#namespacedBySuffix, suffix, id);
    }
  }

  has(name: string): boolean {
    return this.#ids.has(name);
  }

  /** Finds a resource which proves that this name is a cluster's id. */
  findProofOfId(name: string): Resource | undefined {
    return this.#proofs.get(name);
  }

  /** Lists the Cluster API ids of the form `<namespace>-<name>` that end in this name. */
  listNamespacedIds(name: string): readonly string[] {
    return this.#namespacedBySuffix.get(name) ?? [];
  }

  /** If this is the Cluster API name of a cluster that also has an installer's id, returns that id. */
  resolveSecondName(name: string): Resolution | undefined {
    return this.#secondNames.get(name);
  }

  resolve(name: string): string {
    return this.#secondNames.get(name)?.cluster ?? stripNamespace(name);
  }

  /** Lists the ids in the resource's own ownership tags or name. */
  listIdsOn(resource: Resource): string[] {
    return this.#claims
      .listDecisive(resource)
      .filter(namesClusterId)
      .map(({ cluster }) => this.resolve(cluster));
  }

  /** A resource that has both an id and a Cluster API name that ends in that id shows that they name one cluster. */
  #learnSecondNames(resource: Resource): void {
    const { claims } = resource;
    if (claims.length < 2) return;
    const ids = this.#claims
      .listDecisive(resource)
      .filter((claim) => claim.strength === 'mark' && getNameKind(claim) === 'id')
      .map((claim) => stripNamespace(claim.cluster));
    for (const { cluster: name } of claims.filter(isClusterApiName)) {
      for (const id of ids) {
        if (isNamespacedFormOf(name, id)) this.#recordSecondName(name, id, resource);
      }
    }
  }

  #recordSecondName(name: string, cluster: string, shownBy: Resource): void {
    const earlier = this.#secondNames.get(name);
    if (this.#secondNames.has(name) && earlier?.cluster !== cluster) {
      // A name that appears with two different ids is a second name for neither.
      this.#secondNames.set(name, undefined);
    } else if (!earlier || shownBy.role === 'network') {
      // The evidence has to be deleted late. A network suits that best, since most of a cluster is deleted before it.
      this.#secondNames.set(name, { cluster, shownBy });
    }
  }
}
