import { append, type Claim, type Resource } from '../../plugin/index.ts';
import type { InventoryIndex } from '../inventory.ts';
import { namesClusterId, type ClaimReader, getNameKind } from './claims.ts';
import { listNameSuffixes, isNamespacedFormOf, stripNamespace } from './cluster-id.ts';

/** A cluster, and the resource that shows a name to mean it. */
export interface Resolution {
  cluster: string;
  shownBy: Resource;
}

/** The ids in one scan: the names that each belong to one cluster. */
export class Ids {
  readonly #claims: ClaimReader;
  readonly #secondNames = new Map<string, Resolution | undefined>();
  /** Each id, with a resource that bears it. */
  readonly #ids = new Map<string, Resource>();
  /** The same for ids that a provider has called so, or that are on a machine or network. */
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
    for (const id of namespaced)
      for (const suffix of listNameSuffixes(id)) append(this.#namespacedBySuffix, suffix, id);
  }

  has(name: string): boolean {
    return this.#ids.has(name);
  }

  /** What shows beyond doubt that this name is a cluster's id. */
  findProofOfId(name: string): Resource | undefined {
    return this.#proofs.get(name);
  }

  /** The Cluster API clusters whose bare name this could be. */
  listNamespacedIds(name: string): readonly string[] {
    return this.#namespacedBySuffix.get(name) ?? [];
  }

  /** For the Cluster API name of a cluster that an installer has also given an id: that id. */
  resolveSecondName(name: string): Resolution | undefined {
    return this.#secondNames.get(name);
  }

  resolve(name: string): string {
    return this.#secondNames.get(name)?.cluster ?? stripNamespace(name);
  }

  /** The ids that a resource itself bears. */
  listIdsOn(resource: Resource): string[] {
    return this.#claims
      .listDecisive(resource)
      .filter(namesClusterId)
      .map(({ cluster }) => this.resolve(cluster));
  }

  #learnSecondNames(resource: Resource): void {
    const { claims, role } = resource;
    if (claims.length < 2) return;
    const isClusterApiName = (claim: Claim): boolean => ['namespaced', 'local'].includes(getNameKind(claim));
    const marks = this.#claims
      .listDecisive(resource)
      .filter((claim) => claim.strength === 'mark' && getNameKind(claim) === 'id');
    for (const { cluster: name } of claims.filter((claim) => claim.strength !== 'hint' && isClusterApiName(claim))) {
      for (const cluster of marks
        .map((mark) => stripNamespace(mark.cluster))
        .filter((id) => isNamespacedFormOf(name, id))) {
        const earlier = this.#secondNames.get(name);
        // A name that stands beside two ids is a second name for neither.
        if (this.#secondNames.has(name) && earlier?.cluster !== cluster) this.#secondNames.set(name, undefined);
        // Most of a cluster goes before its network anyway.
        else if (!earlier || role === 'network') this.#secondNames.set(name, { cluster, shownBy: resource });
      }
    }
  }
}
