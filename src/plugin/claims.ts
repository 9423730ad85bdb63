// The evidence by which a resource belongs to a cluster.

/**
 * What sort of cluster name a claim holds.
 * - `id`: identifies one cluster, like an installer's infra id or the ownership tag that cloudreap writes.
 * - `namespaced`: Cluster API's `<namespace>-<name>`, which also identifies one cluster. If the resource is also tagged
 *   with an id that this name ends in, the two are names of the same cluster.
 * - `local`: a bare cluster name that other clusters may share, as on a Cluster API port. It resolves to the cluster
 *   whose id ends in this name and that owns something which the resource `uses`.
 * - `controller`: a local name that comes from a controller's own configuration, as on a CSI volume or a Service's load
 *   balancer.
 */
export type NameKind = 'id' | 'namespaced' | 'local' | 'controller';

/** One piece of evidence that a resource belongs to a cluster. */
export interface Claim {
  /** The cluster's name, exactly as the tag gives it. `kubernetes` and the empty string identify no cluster. */
  cluster: string;
  /**
   * - `mark`: an ownership tag, metadata entry or description. A resource that is tagged for two clusters is blocked.
   * - `name`: the whole name matches a known pattern. It counts only if there is no ownership tag. Report every cluster
   *   id that fits, and the core picks the longest.
   * - `hint`: proves nothing. The resource is reported as suspected, and is not deleted.
   */
  strength: 'mark' | 'name' | 'hint';
  evidence: string;
  /** If this is left out, the name is treated as an id, except that `--alias` can assign it to another cluster. */
  nameKind?: NameKind;
  /**
   * For a hint on a machine: it was tagged by an installer whose clusters cloudreap does not tear down. The cluster
   * counts as running, and is not destroyed. Together with `onlyIfKnown` the claim is a guess, which counts only for a
   * cluster that is known through its controllers' tags alone.
   */
  probable?: boolean;
  /**
   * Set this if the pattern also matches ordinary names. The claim then counts only for a cluster id that the user
   * asked for or that appears elsewhere in the scan.
   */
  onlyIfKnown?: boolean;
  /**
   * Narrows `onlyIfKnown` for a name that unrelated clusters commonly share, such as a tool's default. The claim then
   * counts only if the user passes that name with `--alias`.
   */
  onlyAsAlias?: boolean;
  /**
   * The core sets this on claims that come from the user's own tags. Such a claim never takes a resource away from a
   * cluster that an installer has tagged.
   */
  byUser?: boolean;
  /**
   * Set this if a cluster has only one resource of this kind. Finding two then means that two clusters share the id,
   * and cloudreap refuses that id.
   */
  unique?: boolean;
  /**
   * The managed service, such as AKS, in which this resource represents a cluster that no installer has tagged. A
   * pattern selects such a cluster only if this resource has an expiry tag. Other resources whose names start with its
   * id are not attributed to it.
   */
  managedBy?: string;
  /**
   * A reason why the id may also identify a second cluster, for cases that `unique` cannot detect. cloudreap refuses
   * the id.
   */
  ambiguity?: string;
  /** With `unique` or `ambiguity`: tells the user how to choose one of the two clusters. */
  ifAmbiguous?: string;
}

/** A rule by which a child resource takes the owner of its parents, as a subnet takes the owner of its network. */
export interface Inheritance {
  /** The keys of the parents. There must be at least one, and the same cluster must own all of them. */
  from: string[];
  /** The words that a report prints before the parent's name, such as "subnet of". */
  evidence: string;
  /** Restricts the rule to the cluster with this id. */
  only?: string;
  /**
   * If the first parent is also used by an `occupant` or by another cluster's resource, the child is only suspected,
   * not owned.
   */
  unlessShared?: boolean;
  /**
   * Considers only the parents that have an ownership tag. There must be at least one, and all must name the same
   * cluster.
   */
  anyMarked?: boolean;
  /** Makes the child suspected, not owned. It is listed in the result and is kept. */
  onlySuspects?: boolean;
  /**
   * By default a child is deleted before its parents, because it is known only through them. Set this if the cloud
   * requires the opposite order. cloudreap then tags the child first with `Kind.stamp`, so that a rerun still finds it.
   */
  outlives?: boolean;
}
