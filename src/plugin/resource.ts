/**
 * The facts that a provider reports about one cloud resource: what it is, which ownership tags it has, and how it is
 * linked to other resources. A provider only describes. The core decides who owns the resource and whether to delete
 * it.
 */
export interface Resource<Data = unknown> {
  /**
   * Identifies the resource. It must be unique within a target and the same in every scan. Build it with `resourceKey`.
   */
  key: string;
  kind: string;
  id: string;
  /** Set this if the cloud ignores the letter case of ids, so that users may type the id in any case. */
  idIgnoresCase?: boolean;
  name: string;
  /** When the resource was created, in ISO 8601 with a time zone. Leave it out if the cloud does not report it. */
  createdAt?: string;
  /** When the resource last changed, in the format of `createdAt`. The age of an orphan is counted from this time. */
  changedAt?: string;
  /**
   * How `createdAt` relates to the age of the cluster. Leave it out if `createdAt` can be taken at face value.
   * - `doubtful`: the resource may be older than the cluster. A sweep uses the date of a `founding` resource instead,
   *   or the time when it first saw the cluster.
   * - `founding`: the resource was created for the cluster, so the cluster is no older than it.
   */
  dating?: 'doubtful' | 'founding';
  /** The state as the cloud reports it, such as `ACTIVE`. It is only displayed. */
  status?: string;
  /** Every tag, name pattern or hint on the resource that points to a cluster. */
  claims: Claim[];
  /** Rules by which the resource inherits the owner of its parents. They are tried in order if no cluster claims it. */
  inherits?: Inheritance[];
  /** Its dependencies, which decide the order of deletion and what blocks what. */
  links: Link[];
  /**
   * Tags and metadata, each as `key` or `key=value`. The core reads keep tags and expiry tags from them, and matches
   * keep rules against them.
   */
  labels?: string[];
  /**
   * How to match the user's own tags (`--tag`, and `marks` in the config) against `labels`. By default they must match
   * exactly.
   * - `caseless`: the cloud ignores the letter case of tag keys.
   * - `copied`: the tags were copied along with a backup, so a match only makes the resource suspected.
   * - `ignored`: the resource belongs to another project or to the cloud itself, whichever tags it has.
   */
  userTags?: 'caseless' | 'copied' | 'ignored';
  /**
   * Set this if a cloudreap tag would disturb the tool that created the resource, or be erased by it. `keep` and
   * `extend` then tag another resource of the cluster.
   */
  tagHazard?: TagHazard;
  /** Describes another cleanup tool's keep tag, if the resource has one. */
  keepMark?: string;
  /**
   * The key of the resource that contains this one, such as a resource group. If the container belongs to a cluster and
   * is kept, this resource is kept too.
   */
  container?: string;
  /** For a resource group or a folder: the name or path by which a purge refers to it. */
  location?: string;
  /**
   * The key of the resource group, folder or parent that this resource is directly in. A purge of a `location` covers
   * whatever is in it, at any depth, and a keep tag on it keeps all of that. The key does not have to be in the scan.
   * Leave it out for a resource that cannot be in any group or folder.
   */
  locatedIn?: string;
  /**
   * Set this if a purge must leave the resource alone, because it belongs to the user or another project can use it.
   * A resource whose `userTags` are `ignored` is left alone too.
   */
  exemption?: Exemption;
  /**
   * The key of the resource that this one only serves, if no `dies-with` link says so. A purge that selects that
   * resource deletes this one too.
   */
  purgedWith?: string;
  /** Set this if the cloud protects the resource from deletion, for example with a lock or a protected flag. */
  protection?: Protection;
  /**
   * The listings that must have succeeded before the resource can be deleted safely, by the scope that was passed to
   * `ScanLog.read`. If one of them fails, the deletion is postponed. An unknown scope is an error.
   */
  needs?: string[];
  /**
   * Makes this an attachment: an entry, such as a tag, a route or a binding, inside the resource with this key.
   * Removing an attachment updates that resource and deletes nothing. This is how a cluster is detached from a resource
   * that it only borrows.
   */
  host?: string;
  /** For an attachment that is a cluster's tag: the host's `labels` that it stands for. They are not the user's own tags. */
  hostLabels?: string[];
  /**
   * Set this if the cloud itself created the resource for the parent that its `dies-with` link points to. It has the
   * same owner as that parent, is deleted or kept with it, and is never deleted directly.
   */
  automatic?: boolean;
  /**
   * Set this on a resource through which the rest of the cluster is found. It is deleted only after a scan without
   * failed listings shows that nothing else is left to delete.
   */
  last?: boolean;
  /**
   * Set this if the resource is also visible in projects, subscriptions or vCenters where its cluster never ran. The
   * text is the warning to show if the cluster has no other resources there.
   */
  mirrored?: string;
  /**
   * If this is set and no cluster owns the resource, everything that it uses counts as shared. See
   * `Inheritance.unlessShared`.
   */
  occupant?: boolean;
  /**
   * An audit derives a cluster's state from its machines. A keep tag on a machine or on a network protects the whole
   * cluster from a sweep.
   */
  role?: 'machine' | 'network';
  /** For a machine: whether it is powered on. */
  running?: boolean;
  /** Evidence that the cluster is still running. Use it for installers whose machines cannot be recognised. */
  signOfLife?: SignOfLife;
  /** Set this to delete the resource before others that are ready, as for control-plane machines. */
  urgent?: boolean;
  /**
   * Set this if the resource holds user data. A plan lists it separately, and `--keep-data` keeps it. Root disks do not
   * count as data.
   */
  holdsData?: boolean;
  /**
   * For data: other names by which a PersistentVolume may refer to the resource instead of its id. Each must be as
   * unique as an id, like the name of an Azure storage account. `share <name>` matches the `shareName` of a static
   * Manila volume.
   */
  handles?: string[];
  /**
   * Set this on a load balancer or DNS record through which clients reach the cluster. It is kept for as long as a
   * failed listing postpones the deletion of the machines.
   */
  endpoint?: boolean;
  /** For a load balancer: the keys of the machines behind it, or of their ports. */
  backends?: string[];
  /**
   * For a load balancer that a controller created for all of a cluster's Services, and would delete with the last of
   * them: the keys of those Services' attachments in `Inventory.shares`. Leave it out if anything else is on it.
   */
  servesOnly?: string[];
  /**
   * If nothing is attached to the resource, the words that say so. If no cluster claims it, an audit lists it as idle,
   * and `prune --unowned` may delete it. Use `idleUnlessUsed` for anything that is less certain.
   */
  idle?: string;
  /**
   * Set this if the resource does no work of its own, like a network, an image or a stopped server. An audit lists it as
   * idle unless a resource that is in use depends on it. No command deletes a resource because of this field.
   */
  idleUnlessUsed?: Idleness;
  /**
   * The latest time at which the resource can have been in use, if it is idle now, in the format of `createdAt`. Leave
   * it out if the cloud does not record that.
   */
  idleSince?: string;
  /**
   * The ownership tag that the resource's creator should have set but did not. If a cluster owns the resource, an audit
   * lists it as a leak, because a teardown by tag would miss it.
   */
  missingMark?: string;
  /** The tool that probably created the resource, such as `machine-api`. */
  producer?: string;
  usage?: Usage;
  /** What a price list needs to know besides `kind` and `usage`. */
  billing?: Billing;
  /** What a cluster's controllers created the resource for. A resource without a purpose is never an orphan. */
  purpose?: Purpose;
  /**
   * Whatever the provider needs in order to delete the resource. It never appears in a report or a saved plan. Keep it
   * small.
   */
  data: Data;
}

/**
 * What `Kind.reread` reports about one resource just before a deletion.
 * - `links` must include everything that depends on the resource or would be deleted with it, unless the cloud itself
 *   would refuse the deletion. The deletion is skipped if there is a new link to something outside the plan.
 * - `claims` must include the ownership tags and, for the resource that was asked about, the name patterns.
 * - `kind`, `name`, `locatedIn`, `inherits` and `data` count as unchanged if they are left out.
 */
export type FreshFacts<Data = unknown> = Pick<
  Resource,
  'key' | 'claims' | 'links' | 'labels' | 'keepMark' | 'protection' | 'inherits' | 'exemption'
> &
  Partial<Pick<Resource<Data>, 'kind' | 'name' | 'locatedIn' | 'running' | 'data'>>;

/**
 * Tells `prune` how to check whether a running cluster still needs a resource. A Kubernetes object that mentions the
 * resource's id or name always counts as a reference to it.
 */
export interface Purpose {
  /**
   * - `machine`: a server or virtual machine.
   * - `machine-part`: a port, trunk, network interface or root disk.
   * - `service`: created for a Service or an Ingress.
   * - `address`: an idle IP address that was created for a machine or for the API.
   * - `data`: created for a PersistentVolumeClaim.
   * - `copy`: a snapshot or backup. These are reported but never pruned.
   */
  type: 'machine' | 'machine-part' | 'service' | 'address' | 'data' | 'copy';
  /**
   * The key of the parent that the resource is bound to, such as a port's server. The resource is an orphan only if its
   * parent is, and whatever protects one of them protects both.
   */
  partOf?: string;
  /**
   * With `partOf`: delete this resource before its parent, because without the parent it could no longer be recognised
   * as an orphan.
   */
  goesFirst?: boolean;
  /** The key of the resource that it is a snapshot or backup of. */
  copyOf?: string;
  /** All possible names of the machine that the resource was created for. */
  machines?: string[];
  /** Further ids, names and addresses by which any cluster's objects may refer to it. */
  names?: string[];
  /**
   * The Kubernetes objects that the resource was created for, such as `Service shop/front`. Only objects in its own
   * cluster count.
   */
  objects?: string[];
  /**
   * The cluster name that the creating controller is configured with, if no claim already has that name. Controllers in
   * other clusters may use the same name.
   */
  controllerName?: string;
  /**
   * For a security group: the Kubernetes objects whose traffic it admits. The group stays attached to the nodes for as
   * long as the load balancer of those objects is kept.
   */
  serves?: string[];
  /**
   * What a Service records about the resource, or about its `host`, once the Service uses it. A Service that has
   * recorded a different id or address no longer protects this resource by name. Leave it out if the controller always
   * looks the resource up by name.
   */
  recordedAs?: 'id' | 'address';
  /**
   * Set this if an object in a management cluster may record the resource, and its controller could not recreate it.
   * The resource and the other parts of its machine are then deleted only if cloudreap has the kubeconfig that lists
   * the cluster's Machines.
   */
  needsManager?: boolean;
  /**
   * Evidence from the cloud that the resource is in use, whatever Kubernetes says. Write it to follow the word "it", as
   * in "is attached".
   */
  inUse?: string;
  /**
   * Set this if the resource does not have the name that its controller would give it, since someone may have renamed
   * it to keep it. Neither the resource nor its parent is then an orphan.
   */
  renamed?: boolean;
  /** A reason to keep the resource, and only report it, even if nothing refers to it. */
  doubt?: string;
}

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

/**
 * How the two ends of a link depend on each other.
 *
 * | Relation    | Order of deletion                         | If `from` is kept     |
 * | ----------- | ----------------------------------------- | --------------------- |
 * | `uses`      | `from` is deleted first                   | `to` is blocked       |
 * | `keeps`     | any                                       | `to` is blocked       |
 * | `precedes`  | `from` is deleted first                   | `to` is still deleted |
 * | `dies-with` | the cloud deletes `from` along with `to`  | `to` is blocked       |
 *
 * A resource that is only postponed by a failed listing keeps its position in the order, so whatever it `precedes`
 * waits too. A resource that `dies-with` a parent in the plan has no step of its own, and the parent takes over its
 * ordering constraints.
 */
export type Relation = 'uses' | 'keeps' | 'precedes' | 'dies-with';

/** A dependency between two resources, by their keys. A link is ignored if one of its ends is not in the scan. */
export interface Link {
  relation: Relation;
  /** Defaults to the resource that reports the link. */
  from?: string;
  to: string;
  /** If set, the link applies only when the same cluster owns both ends. */
  sameCluster?: boolean;
  /**
   * The link describes the fastest order, and is dropped when it gets in the way. With `dies-with`, the resource is
   * deleted separately, before its container, if the container's step would create a cycle, has failed, or waits for a
   * step that has failed. With `precedes`, a resource whose deletion has failed no longer delays the other end.
   */
  optional?: boolean;
  /**
   * A prune normally ignores a `keeps` link from a resource's `container`. Set this if the contents must never be deleted
   * separately, as the parts of a stack must not.
   */
  blocksPrune?: boolean;
  /** The link applies only after the provider has thrown `QuirkFound` with this quirk. */
  when?: string;
  /** The link applies only until the provider throws `QuirkFound` with this quirk. */
  unless?: string;
}

/**
 * Evidence that a cluster is running. With it, finding no unrecognised running machine is not enough to prove the
 * cluster dead.
 */
export interface SignOfLife {
  /** The words that a report prints after the resource's name, such as "is used by the pod web-0". */
  reason: string;
  /**
   * Set this if nothing suggests that the evidence is stale. An audit then does not report the cluster's resources as
   * leftovers, even if the audit names that cluster.
   */
  isCurrent?: boolean;
}

export interface TagHazard {
  /** A sentence that names the tool which created the resource, and says what that tool would do about the tag. */
  reason: string;
  /** Set this if the tool runs inside the cluster, so that the hazard ends when the cluster's machines are deleted. */
  endsWithCluster?: boolean;
  /** A sentence that says how the user can make the tool itself write the tag, if that is possible. */
  remedy?: string;
}

export interface Protection {
  reason: string;
  /** What the user can do to remove the protection. */
  remedy: string;
}

export interface Exemption {
  /** The words that a report prints after the resource's name, such as "is shared with other projects". */
  reason: string;
  /** What the user can do to have the resource purged, if anything. */
  remedy?: string;
}

/**
 * A resource is in use if something that is in use links to it with `uses`, `keeps` or `dies-with`, or is an attachment
 * in it. It also counts as in use if one of the listings in its `needs` has failed.
 */
export interface Idleness {
  /** What an audit prints if nothing uses the resource, such as "no server was created from it". */
  evidence: string;
  /** The keys of further resources that it serves, as a router serves its subnets. It is in use if one of them is. */
  serves?: string[];
}

export interface Billing {
  /** For a machine: its flavor or size, as a price list names it. */
  flavor?: string;
  /** How many machines of that flavor the resource stands for. The default is one. */
  count?: number;
  /** Set this if the machine has given its cores and memory back, so that the cloud does not charge for them. */
  isDeallocated?: boolean;
  /** For storage: its volume type or SKU. */
  diskType?: string;
}

/** How much quota or storage a resource uses. */
export interface Usage {
  cores?: number;
  ramMb?: number;
  diskGb?: number;
  floatingIps?: number;
  loadBalancers?: number;
}

/** A listing that failed. The resources that it would have shown are unknown, and are never assumed to be absent. */
export interface Gap {
  /** The service that failed, by the name that `--skip` takes. */
  service: string;
  /** The name of the listing that failed. `Resource.needs` refers to listings by this name. */
  scope: string;
  message: string;
  /** The request was refused, and will keep failing until someone changes something, such as the roles of the login. */
  lasting?: boolean;
}

/** The result of one scan of a target. It holds every resource, tagged or not. Build it with `ScanLog.inventory`. */
export interface Inventory {
  resources: Resource[];
  /**
   * Attachments that only a prune removes one by one, such as one Service's listeners on a shared load balancer. A
   * destroy ignores them.
   */
  shares?: Resource[];
  gaps: Gap[];
  /** The scopes that were read in full. */
  scanned: string[];
  /**
   * The scopes that were not read, although nothing failed: the user skipped them, this cloud lacks them, or this scan
   * did not need them.
   */
  unread?: string[];
  /**
   * The scopes that list machines or show who owns them. If one fails, the data and endpoints of every cluster are kept
   * for now.
   */
  machineScopes?: string[];
  /**
   * The kinds that only an installer creates under a cluster's id, and never a controller inside the cluster. If a
   * cluster has such a resource, cloudreap would recognise its machines, so finding no machine proves that the cluster
   * is dead. Networks always count as such a kind, and data never does.
   */
  installerKinds?: string[];
  /**
   * The kinds whose listing includes resources from other regions. A cluster that has only these kinds may be running
   * in another region.
   */
  multiRegionKinds?: string[];
  /** Warnings about this scan that the user should see. They do not block any deletion. */
  warnings?: string[];
}

export function resourceKey(kind: string, id: string): string {
  return `${kind}/${id}`;
}
