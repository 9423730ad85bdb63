import { append, type Claim, looksGenerated, type Resource } from '../../plugin/index.ts';
import { isRecordedController, isStamped } from '../ask/records.ts';
import { type InventoryIndex, formatName } from '../inventory.ts';
import { ClaimReader, getNameKind } from './claims.ts';
import { listNameSuffixes, isNamespacedFormOf, namesNobody, stripNamespace } from './cluster-id.ts';
import { LocalNames } from './local-names.ts';
import { Ids, type Resolution } from './ids.ts';
import { readSuspectedTag, SUSPECTED_KEY } from './suspected-tag.ts';

export interface Naming {
  /** The cluster that a command names. It counts as seen. */
  cluster?: string;
  aliases?: readonly string[];
  /** An earlier scan of this run showed `cluster` to be an id, by marks that may have gone since. */
  isId?: boolean;
}

/** Which cluster one mark means. */
export interface Meaning {
  claim: Claim;
  /** Empty if the scan does not tell. */
  owners: readonly string[];
  /** The resource that tells, if the mark alone does not. */
  shownBy?: Resource;
  /** Where the scan does not tell: the clusters that it may mean. */
  candidates?: readonly string[];
}

export interface Suspicion {
  cluster: string;
  evidence: string;
  /** The name that `--alias` would have to add. */
  alias?: string;
}

/** Joins the names in one scan into clusters, before any resource is judged. It is the only place that does. */
export class Names {
  readonly #inventory: InventoryIndex;
  readonly #naming: Naming;
  readonly #claims: ClaimReader;
  readonly #ids: Ids;
  /** Every name in a mark, by each of its endings. */
  readonly #namesBySuffix = new Map<string, string[]>();
  readonly #localNames: LocalNames;
  /** For each name on ports, and each name from a controller: the other clusters that the scan shows to use it. */
  readonly #portUsers = new Map<string, Set<string>>();
  readonly #controllerUsers = new Map<string, Set<string>>();
  /** For each name on ports: the clusters that seem to have such a port where nothing proves it theirs. */
  readonly #linkedClusters = new Map<string, Set<string>>();

  constructor(inventory: InventoryIndex, naming: Naming) {
    this.#inventory = inventory;
    this.#naming = naming;
    this.#claims = new ClaimReader(inventory, naming.cluster, naming.aliases);
    this.#ids = new Ids(inventory, this.#claims);
    this.#localNames = new LocalNames(inventory, this.#ids);
    const names = new Set(naming.cluster === undefined ? [] : [naming.cluster]);
    const fromControllers: [Resource, string][] = [];
    for (const resource of inventory.resources()) {
      for (const claim of this.#claims.listDecisive(resource)) {
        const [name, kind] = [claim.cluster, getNameKind(claim)];
        if (!claim.onlyIfKnown) names.add(this.#ids.resolve(name));
        if (kind === 'controller') fromControllers.push([resource, name]);
        if (kind !== 'local') continue;
        const resolved = this.#localNames.resolveLocalName(resource, name).map(getCluster);
        addUsers(this.#portUsers, name, resolved);
        if (!resolved.length) addUsers(this.#linkedClusters, name, this.#localNames.listLinkedClusters(resource, name));
      }
    }
    for (const name of names) for (const suffix of listNameSuffixes(name)) append(this.#namesBySuffix, suffix, name);
    // Their ties lead through ports, so they come last.
    for (const [resource, name] of fromControllers)
      addUsers(this.#controllerUsers, name, this.#listNeighbourClusters(resource).map(getCluster));
  }

  /**
   * Whether any name in the scan would mean something else to a command that names this cluster. `hasLostItsId` says
   * that an earlier scan of the run showed it to be an id, and this one does not.
   */
  isChangedByNaming(cluster: string, hasLostItsId: boolean): boolean {
    if (this.#claims.isChangedByNaming(cluster)) return true;
    if (hasLostItsId && (this.#portUsers.has(cluster) || this.#controllerUsers.has(cluster))) return true;
    // A port or a controller that has the last part of the id as its name could be this cluster's.
    return listNameSuffixes(cluster).some(
      (name) =>
        (this.#portUsers.has(name) && !this.#namesBySuffix.get(name)?.includes(cluster)) ||
        (this.#controllerUsers.has(name) && !this.#listControllerClusters(name).includes(cluster)),
    );
  }

  /** What each of its deciding marks means. */
  read(resource: Resource): Meaning[] {
    return this.#dropOverruled(resource, this.#claims.listDecisive(resource)).map((claim) => {
      const second = this.#ids.resolveSecondName(claim.cluster);
      if (second) return toMeaning(claim, [second]);
      const kind = getNameKind(claim);
      if (kind === 'local') return this.#readLocalName(resource, claim);
      if (kind === 'controller') return this.#applySuspectedTag(resource, this.#readControllerName(resource, claim));
      return { claim, owners: [claim.nameKind ? stripNamespace(claim.cluster) : this.resolve(claim.cluster)] };
    });
  }

  /** The cluster that a name stands for where no resource says more. */
  resolve(name: string): string {
    return this.#resolveAlias(name) ?? this.#ids.resolve(name);
  }

  /** Whether a mark that the scan gives to nobody lets its resource be inherited by this cluster. */
  allows({ claim, candidates = [] }: Meaning, cluster: string): boolean {
    return candidates.includes(cluster) && (getNameKind(claim) === 'local' || this.resolve(claim.cluster) === cluster);
  }

  /** Whether the name is one cluster's own, and not only a local name. */
  isId(name: string): boolean {
    const { cluster, isId, aliases } = this.#naming;
    return this.#ids.has(name) || (name === cluster && Boolean(isId || aliases?.includes(name)));
  }

  /** What shows that a name, given as an alias, is another cluster's id. */
  findProofAgainstAlias(alias: string): Resource | undefined {
    const id = this.#ids.resolve(alias);
    return id === this.#naming.cluster ? undefined : this.#ids.findProofOfId(id);
  }

  /** The name in a mark, if passing it as an alias could change anything. */
  suggestAlias({ cluster: name }: Claim): string | undefined {
    return namesNobody(name) || this.#naming.aliases?.includes(name) ? undefined : name;
  }

  /** The other clusters that this name stands for, or would if it were no id. */
  listClustersNamed(name: string): string[] {
    const second = this.#ids.resolveSecondName(name);
    if (second) return [second.cluster];
    const byPorts = this.#portUsers.has(name) ? (this.#namesBySuffix.get(name) ?? []) : [];
    const byControllers = this.#controllerUsers.has(name) ? this.#listControllerClusters(name) : [];
    return [...new Set([...byPorts, ...byControllers])].sort();
  }

  /** The controllers' names that stand for other clusters, and so are none themselves. */
  listBorrowedNames(): string[] {
    return [...this.#controllerUsers.keys()].filter(
      (name) => !this.isId(name) && this.#listControllerClusters(name).length,
    );
  }

  /** The clusters that it looks like by its names, where they prove nothing. */
  listSuspicions(resource: Resource, isOwned: boolean): Suspicion[] {
    if (resource.automatic) return [];
    const suspicions = resource.claims.length ? this.#listNameSuspicions(resource, isOwned) : [];
    if (!isOwned) suspicions.unshift(...this.#readRecordedSuspicions(resource));
    const hint = isOwned ? undefined : this.#claims.findHint(resource);
    if (!hint) return suspicions;
    const name = this.resolve(hint.cluster);
    const namedClusters = this.isId(name) ? [] : this.listClustersNamed(name);
    // A bare name starts the names of several clusters' things, so only a provider's own hint is passed on to them.
    if (namedClusters.length && !resource.claims.includes(hint)) return suspicions;
    return [
      ...suspicions,
      ...(namedClusters.length ? namedClusters : [name]).map((cluster) => ({ cluster, evidence: hint.evidence })),
    ];
  }

  /**
   * A controller's name that the cluster's own answer accounted for is no second owner, unless that name is an id. Any
   * other name may have been added since, by a cluster that has imported the resource.
   */
  #dropOverruled(resource: Resource, claims: readonly Claim[]): readonly Claim[] {
    if (claims.length < 2 || !claims.some(({ cluster }) => isStamped(resource, cluster))) return claims;
    const isOverruled = (claim: Claim): boolean =>
      getNameKind(claim) === 'controller' &&
      isRecordedController(resource, claim.cluster) &&
      !this.isId(this.#ids.resolve(claim.cluster));
    return claims.filter((claim) => !isOverruled(claim));
  }

  #readRecordedSuspicions(resource: Resource): Suspicion[] {
    return readSuspectedTag(this.#inventory, resource).map((cluster) => {
      const name = resource.claims.find((claim) => claim.strength !== 'hint' && getNameKind(claim) === 'controller');
      const evidence = `the tag ${SUSPECTED_KEY}=${cluster} says that it was attached to a machine of that cluster`;
      return { cluster, evidence, alias: name && this.suggestAlias(name) };
    });
  }

  /**
   * Once its machine has gone, the controller's name on a suspected volume would pass for a dead cluster of its own,
   * which a sweep would delete. The tag stands in for the attachment, so the name stays open until `--alias` takes it.
   */
  #applySuspectedTag(resource: Resource, meaning: Meaning): Meaning {
    const { claim, owners } = meaning;
    const suspects = readSuspectedTag(this.#inventory, resource);
    if (!suspects.length) return meaning;
    const aliased = this.#resolveAlias(claim.cluster);
    if (aliased !== undefined) return suspects.includes(aliased) ? { claim, owners: [aliased] } : meaning;
    if (!owners.length || this.isId(claim.cluster)) return meaning;
    return { claim, owners: [], candidates: [...suspects, ...owners] };
  }

  #listNameSuspicions(resource: Resource, isOwned: boolean): Suspicion[] {
    const createSuspicion = (claim: Claim, cluster: string, reason: string): Suspicion => ({
      cluster,
      evidence: `${claim.evidence}, ${reason}`,
      alias: this.suggestAlias(claim),
    });
    // A name that no cluster has as its id is probably what the controllers of the cluster beside it were given.
    const unowned = resource.claims.filter(
      (claim) =>
        claim.strength === 'mark' &&
        getNameKind(claim) === 'controller' &&
        (namesNobody(claim.cluster) ? !isOwned : !this.isId(this.resolve(claim.cluster))),
    );
    const byNeighbour = unowned.flatMap((claim) =>
      this.#listNeighbourClusters(resource).map(({ cluster, shownBy }) =>
        createSuspicion(claim, cluster, `and it is tied to ${formatName(shownBy)}`),
      ),
    );
    const byCandidate = this.read(resource).flatMap(({ claim, candidates = [] }) =>
      candidates.map((cluster) => createSuspicion(claim, cluster, 'a name that other clusters can have too')),
    );
    return [...byNeighbour, ...byCandidate];
  }

  #resolveAlias(name: string): string | undefined {
    const { cluster, aliases } = this.#naming;
    return aliases?.includes(name) && !this.findProofAgainstAlias(name) ? cluster : undefined;
  }

  #readLocalName(resource: Resource, claim: Claim): Meaning {
    const name = claim.cluster;
    const resolved = this.#localNames.resolveLocalName(resource, name);
    if (resolved.length) return toMeaning(claim, resolved);
    const aliased = this.#resolveAlias(name);
    if (aliased !== undefined) {
      const others = [...(this.#linkedClusters.get(name) ?? [])].filter((cluster) => cluster !== aliased);
      if (!others.length) return { claim, owners: [aliased] };
      const linked = this.#localNames.listLinkedClusters(resource, name);
      return { claim, owners: [], candidates: [...new Set(linked.length ? linked : [aliased, ...others])] };
    }
    // Older releases of Cluster API wrote the whole id here.
    const matchingIds = this.isId(name) ? this.#ids.listNamespacedIds(name) : (this.#namesBySuffix.get(name) ?? []);
    if (!matchingIds.length) return { claim, owners: [name] };
    return { claim, owners: [], candidates: this.isId(name) ? [name, ...matchingIds] : matchingIds };
  }

  #readControllerName(resource: Resource, claim: Claim): Meaning {
    const name = claim.cluster;
    const aliased = this.#resolveAlias(name);
    const isOwnName = aliased === undefined && this.isId(name);
    const presumedOwner = aliased ?? (isOwnName ? name : undefined);
    // An id stays on a volume that another cluster has adopted, so there a tie alone does not make the name shared.
    const others = (
      presumedOwner === undefined ? this.#listControllerClusters(name) : [...(this.#controllerUsers.get(name) ?? [])]
    ).filter((cluster) => cluster !== presumedOwner && (!isOwnName || isNamespacedFormOf(cluster, name)));
    if (!others.length) return { claim, owners: [presumedOwner ?? name] };
    if (presumedOwner !== undefined && this.#ids.listIdsOn(resource).includes(presumedOwner))
      return { claim, owners: [presumedOwner] };
    const neighbours = this.#listNeighbourClusters(resource);
    const confirming = neighbours.filter(({ cluster }) => cluster === presumedOwner);
    if (confirming.length) return toMeaning(claim, confirming);
    const candidates = neighbours.length
      ? neighbours.map(({ cluster }) => cluster)
      : [...(presumedOwner === undefined ? [] : [presumedOwner]), ...others];
    return { claim, owners: [], candidates: [...new Set(candidates)] };
  }

  /** The clusters whose controllers may have been given this name. An infra id is far more likely a dead cluster's. */
  #listControllerClusters(name: string): string[] {
    const namespacedIds = this.#ids.listNamespacedIds(name);
    if (looksGenerated(name)) return [...namespacedIds];
    const asked = this.#naming.cluster ?? '';
    const users = [
      ...(this.#portUsers.get(name) ?? []),
      ...(this.#controllerUsers.get(name) ?? []),
      ...(isNamespacedFormOf(asked, name) ? [asked] : []),
    ];
    return [...new Set([...namespacedIds, ...users])];
  }

  /** The clusters of the machines that carry it, of what it is on, and of what is behind it. */
  #listNeighbourClusters(resource: Resource): Resolution[] {
    return this.#inventory.listNeighbours(resource).flatMap((shownBy) => {
      const parts = shownBy.role === 'machine' ? this.#inventory.listKeptWith(shownBy) : [shownBy];
      const byLocalName = parts.flatMap((part) =>
        this.#claims
          .listDecisive(part)
          .flatMap((claim) => (getNameKind(claim) === 'local' ? this.#readLocalName(part, claim).owners : [])),
      );
      const ids = this.#ids.listIdsOn(shownBy);
      const clusters = (ids.length ? ids : byLocalName).map((name) => this.resolve(name));
      return [...new Set(clusters)].map((cluster) => ({ cluster, shownBy }));
    });
  }
}

const getCluster = ({ cluster }: Resolution): string => cluster;

function addUsers(users: Map<string, Set<string>>, name: string, clusters: readonly string[]): void {
  const known = users.get(name) ?? new Set();
  for (const cluster of clusters) if (cluster !== name) known.add(cluster);
  users.set(name, known);
}

function toMeaning(claim: Claim, resolutions: readonly Resolution[]): Meaning {
  return { claim, owners: [...new Set(resolutions.map(getCluster))], shownBy: resolutions[0]?.shownBy };
}
