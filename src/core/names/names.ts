import { append, type Claim, looksGenerated, type Resource } from '../../plugin/index.ts';
import { isRecordedController, isStamped } from '../ask/records.ts';
import { type InventoryIndex, formatName } from '../inventory.ts';
import { ClaimReader, getNameKind } from './claims.ts';
import { listNameSuffixes, isNamespacedFormOf, isDefaultName, stripNamespace } from './cluster-id.ts';
import { LocalNames } from './local-names.ts';
import { Ids, type Resolution } from './ids.ts';
import { readSuspectedTag, SUSPECTED_KEY } from './suspected-tag.ts';

/** The names that a command gives, which affect how a scan is read. */
export interface Naming {
  /** The cluster that the command names. It counts as known even if the scan does not show it. */
  cluster?: string;
  aliases?: readonly string[];
  /** An earlier scan of this run showed that `cluster` is an id. The resources that showed it may be deleted by now. */
  isId?: boolean;
}

/** The cluster that one claim refers to. */
export interface Meaning {
  claim: Claim;
  /** This is empty if the scan does not show which cluster is meant. */
  owners: readonly string[];
  /** The resource that shows which cluster is meant, if the claim alone does not. */
  shownBy?: Resource;
  /** If `owners` is empty, the clusters that may be meant. */
  candidates?: readonly string[];
}

/** Evidence that suggests, but does not prove, that a resource belongs to a cluster. */
export interface Suspicion {
  cluster: string;
  evidence: string;
  /** The name to pass to `--alias` so that the resource counts as the cluster's. */
  alias?: string;
}

/**
 * Works out which cluster each name in a scan refers to, before any resource is judged. One cluster can have several
 * names, and several clusters can share a local name. No other code joins names into clusters.
 */
export class Names {
  readonly #inventory: InventoryIndex;
  readonly #naming: Naming;
  readonly #claims: ClaimReader;
  readonly #ids: Ids;
  /** Indexes the cluster names in the scan by each of their suffixes. */
  readonly #namesBySuffix = new Map<string, string[]>();
  readonly #localNames: LocalNames;
  /** Maps each local name on ports to the clusters that use it, apart from a cluster whose id is that very name. */
  readonly #portUsers = new Map<string, Set<string>>();
  /** Like `#portUsers`, for the names that controllers write. */
  readonly #controllerUsers = new Map<string, Set<string>>();
  /** Maps each local name on ports to the clusters that seem to have such a port, although nothing proves it. */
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
        const name = claim.cluster;
        const kind = getNameKind(claim);
        if (!claim.onlyIfKnown) names.add(this.#ids.resolve(name));
        if (kind === 'controller') fromControllers.push([resource, name]);
        if (kind !== 'local') continue;
        const resolved = this.#localNames.resolveLocalName(resource, name).map(getCluster);
        addUsers(this.#portUsers, name, resolved);
        if (!resolved.length) addUsers(this.#linkedClusters, name, this.#localNames.listLinkedClusters(resource, name));
      }
    }
    for (const name of names) {
      for (const suffix of listNameSuffixes(name)) append(this.#namesBySuffix, suffix, name);
    }
    // Resolve controller names last: they depend on port names.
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

  /** Resolves each of the claims that decide who owns the resource. */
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

  /** Resolves a name by itself, without evidence from the resource that has it. */
  resolve(name: string): string {
    return this.#resolveAlias(name) ?? this.#ids.resolve(name);
  }

  /** Whether a resource with this unresolved claim may still inherit this cluster as its owner. */
  allows({ claim, candidates = [] }: Meaning, cluster: string): boolean {
    return candidates.includes(cluster) && (getNameKind(claim) === 'local' || this.resolve(claim.cluster) === cluster);
  }

  /** Whether the name is a cluster's id, and not only a local name. */
  isId(name: string): boolean {
    const { cluster, isId, aliases } = this.#naming;
    return this.#ids.has(name) || (name === cluster && Boolean(isId || aliases?.includes(name)));
  }

  /** Finds a resource which proves that the alias is another cluster's id. */
  findProofAgainstAlias(alias: string): Resource | undefined {
    const id = this.#ids.resolve(alias);
    return id === this.#naming.cluster ? undefined : this.#ids.findProofOfId(id);
  }

  /** Returns the claim's name, unless passing it as an alias would change nothing. */
  suggestAlias({ cluster: name }: Claim): string | undefined {
    return isDefaultName(name) || this.#naming.aliases?.includes(name) ? undefined : name;
  }

  /** Lists the other clusters that this name refers to, or would refer to if it were not an id itself. */
  listClustersNamed(name: string): string[] {
    const second = this.#ids.resolveSecondName(name);
    if (second) return [second.cluster];
    const byPorts = this.#portUsers.has(name) ? (this.#namesBySuffix.get(name) ?? []) : [];
    const byControllers = this.#controllerUsers.has(name) ? this.#listControllerClusters(name) : [];
    return [...new Set([...byPorts, ...byControllers])].sort();
  }

  /** Lists the controller names that refer to other clusters, and so are not clusters themselves. */
  listControllerAliases(): string[] {
    return [...this.#controllerUsers.keys()].filter(
      (name) => !this.isId(name) && this.#listControllerClusters(name).length,
    );
  }

  /** Lists the clusters that the resource's names and tags suggest but do not prove. */
  listSuspicions(resource: Resource, isOwned: boolean): Suspicion[] {
    if (resource.automatic) return [];
    const suspicions = resource.claims.length ? this.#listNameSuspicions(resource, isOwned) : [];
    if (!isOwned) suspicions.unshift(...this.#readRecordedSuspicions(resource));
    const hint = isOwned ? undefined : this.#claims.findHint(resource);
    if (!hint) return suspicions;
    const name = this.resolve(hint.cluster);
    const namedClusters = this.isId(name) ? [] : this.listClustersNamed(name);
    // Several clusters may have resources whose names start with the same local name. So a name prefix points to none
    // of those clusters, and only a provider's own hint does.
    if (namedClusters.length && !resource.claims.includes(hint)) return suspicions;
    const clusters = namedClusters.length ? namedClusters : [name];
    return [...suspicions, ...clusters.map((cluster) => ({ cluster, evidence: hint.evidence }))];
  }

  /**
   * Drops a controller name that cloudreap recorded as the cluster's own after asking its Kubernetes API, so that the
   * name does not count as a second owner. A name that is an id is never dropped. Neither is an unrecorded name,
   * because a cluster that imported the resource may have added it since.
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
      const evidence = `it has the tag ${SUSPECTED_KEY}=${cluster}, so it was attached to a machine of that cluster`;
      return { cluster, evidence, alias: name && this.suggestAlias(name) };
    });
  }

  /**
   * After a suspected volume's machine is deleted, the controller name on the volume would look like a dead cluster of
   * its own, which a sweep would delete. The `cloudreap-suspected` tag replaces the attachment as evidence, so the name
   * stays unresolved until the user passes it to `--alias`.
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
    // A controller name that is no cluster's id was probably configured in the cluster that the resource is linked to.
    const unowned = resource.claims.filter(
      (claim) =>
        claim.strength === 'mark' &&
        getNameKind(claim) === 'controller' &&
        (isDefaultName(claim.cluster) ? !isOwned : !this.isId(this.resolve(claim.cluster))),
    );
    const byNeighbour = unowned.flatMap((claim) =>
      this.#listNeighbourClusters(resource).map(({ cluster, shownBy }) =>
        createSuspicion(claim, cluster, `and it is connected to ${formatName(shownBy)}`),
      ),
    );
    const byCandidate = this.read(resource).flatMap(({ claim, candidates = [] }) =>
      candidates.map((cluster) => createSuspicion(claim, cluster, 'but other clusters can use the same name')),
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
    const presumedOwner = isOwnName ? name : aliased;
    const users =
      presumedOwner === undefined ? this.#listControllerClusters(name) : [...(this.#controllerUsers.get(name) ?? [])];
    // A volume keeps its original id when another cluster adopts it. So if the name is an id, an attachment alone does
    // not show that the other cluster shares the name: that cluster's id must also end in it.
    const others = users.filter(
      (cluster) => cluster !== presumedOwner && (!isOwnName || isNamespacedFormOf(cluster, name)),
    );
    if (!others.length) return { claim, owners: [presumedOwner ?? name] };
    if (presumedOwner !== undefined && this.#ids.listIdsOn(resource).includes(presumedOwner))
      return { claim, owners: [presumedOwner] };
    const neighbours = this.#listNeighbourClusters(resource);
    const confirming = neighbours.filter(({ cluster }) => cluster === presumedOwner);
    if (confirming.length) return toMeaning(claim, confirming);
    const possibleOwners = presumedOwner === undefined ? others : [presumedOwner, ...others];
    const candidates = neighbours.length ? neighbours.map(getCluster) : possibleOwners;
    return { claim, owners: [], candidates: [...new Set(candidates)] };
  }

  /**
   * Lists the clusters whose controllers may be configured with this name. A name that looks like an infra id far more
   * likely belongs to a dead cluster, so the clusters that merely use such a name are left out.
   */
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

  /** Lists the clusters of the resource's neighbours: its machines, what it uses, and its backends. */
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
  for (const cluster of clusters) {
    if (cluster !== name) known.add(cluster);
  }
  users.set(name, known);
}

function toMeaning(claim: Claim, resolutions: readonly Resolution[]): Meaning {
  return { claim, owners: [...new Set(resolutions.map(getCluster))], shownBy: resolutions[0]?.shownBy };
}
