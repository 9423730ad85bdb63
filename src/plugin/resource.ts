import type { Claim, Inheritance } from './claims.ts';
import type { Link } from './links.ts';
import type { Purpose } from './purpose.ts';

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

export function resourceKey(kind: string, id: string): string {
  return `${kind}/${id}`;
}
