/**
 * The facts that a provider reports about one thing in a cloud. A resource says what it is, which marks it bears and
 * how it is tied to others. The core decides its fate.
 */
export interface Resource<Data = unknown> {
  /** Unique within a target and the same in every scan. Make it with `resourceKey`. */
  key: string;
  kind: string;
  id: string;
  /** The cloud ignores the id's letter case, so a person may spell it any way. */
  idIgnoresCase?: boolean;
  name: string;
  /** ISO 8601 with a time zone. Leave it out when the cloud does not say. */
  createdAt?: string;
  /** The same for its last change. An orphan's age counts from then. */
  changedAt?: string;
  /**
   * What `createdAt` says about its cluster's age, where it cannot be taken as it is.
   * - `doubtful`: it may be older than the cluster. A sweep goes by a founding resource, or by its own first sighting.
   * - `founding`: made for the cluster, which is no older than this.
   */
  dating?: 'doubtful' | 'founding';
  /** The cloud's own word for its state, for display. */
  status?: string;
  claims: Claim[];
  /** Ways to be part of another resource, tried in order when no cluster claims this one. */
  inherits?: Inheritance[];
  links: Link[];
  /** Tags and metadata, as `key` or `key=value`. The core reads keep marks, keep rules and expiry from them. */
  labels?: string[];
  /**
   * How the user's own tags (`--tag`, `marks`) are read from `labels`, where it is not letter for letter.
   * - `caseless`: the cloud ignores the case of a key.
   * - `copied`: they came with a backup, and give only suspicion.
   * - `ignored`: it is another project's or the cloud's own, whatever it bears.
   */
  userTags?: 'caseless' | 'copied' | 'ignored';
  /** Why a tag of ours would upset its producer or be erased by it. `keep` and `extend` then write on something else. */
  tagHazard?: TagHazard;
  /** Another cleaner's keep mark, in words. */
  keepMark?: string;
  /** The key of what it lies in, such as a resource group. If that is a cluster's and is kept, so is this. */
  container?: string;
  /** A lock or a protected flag. */
  protection?: Protection;
  /** Scopes that must have been read for its removal to be safe. A gap in one holds it back, and an unknown one is an error. */
  needs?: string[];
  /**
   * Makes this a *tie*: an entry in the resource with this key, such as a tag, a route or a binding. Removing a tie
   * changes its host and deletes nothing, which is how a borrowed resource is let go.
   */
  host?: string;
  /** Made by the cloud for whatever it `dies-with`. It shares that carrier's owner and fate, and is never deleted directly. */
  automatic?: boolean;
  /** An index to the cluster. It goes only after a scan without gaps shows that nothing else has to. */
  last?: boolean;
  /** It also shows in places where its cluster never was. This is the caution for a cluster that has nothing else. */
  mirrored?: string;
  /** When no cluster owns this, whatever it holds counts as shared (see `Inheritance.unlessShared`). */
  occupant?: boolean;
  /** Machines give a cluster its state in an audit. A keep mark on either role spares the cluster in a sweep. */
  role?: 'machine' | 'network';
  /** For a machine: whether it is powered on. */
  running?: boolean;
  /** What suggests that its cluster is alive, for a producer whose machines cannot be recognised. */
  signOfLife?: SignOfLife;
  /** Goes ahead of other ready steps, as control-plane machines do. */
  urgent?: boolean;
  /** Holds users' data: listed apart in a plan, and spared by `--keep-data`. Root disks do not count. */
  holdsData?: boolean;
  /**
   * For data: what a PersistentVolume may name it by instead of its id. Each must be as unique as an id, as the name of
   * an Azure storage account is. `share <name>` matches the `shareName` of a static Manila volume.
   */
  handles?: string[];
  /** Clients reach the cluster through it: a load balancer or a DNS record. It stays while a gap holds back machines. */
  endpoint?: boolean;
  /** For a load balancer: the keys of the machines behind it, or of their ports. */
  backends?: string[];
  /** Why nothing seems to use it, if so. An audit lists idle resources that no cluster claims. */
  idle?: string;
  /** The mark that its producer should have set and did not. An audit lists it as a leak if a cluster owns it. */
  missingMark?: string;
  /** What probably made it, such as `machine-api`. */
  producer?: string;
  usage?: Usage;
  /** What a cluster's controllers made it for. Without this it is never an orphan. */
  purpose?: Purpose;
  /** Whatever the provider needs to remove it. It never reaches a report or a saved plan. Keep it small. */
  data: Data;
}

/**
 * What a fresh read shows of one resource. Its `links` have to show whatever needs it or would die with it, where the
 * cloud would not refuse; one that the scan did not report, to something outside the plan, spares it. Its `claims` have
 * to hold its marks and, for the resource that was asked about, its name patterns. `name`, `inherits` and `data` count
 * as unchanged when left out.
 */
export type FreshFacts<Data = unknown> = Pick<
  Resource,
  'key' | 'claims' | 'links' | 'labels' | 'keepMark' | 'protection' | 'inherits'
> &
  Partial<Pick<Resource<Data>, 'name' | 'running' | 'data'>>;

/** How to tell whether a running cluster still needs a resource. Its id and name count as references anyway. */
export interface Purpose {
  /**
   * - `machine-part`: a port, trunk, interface or root disk.
   * - `service`: made for a Service or an Ingress.
   * - `address`: an idle address that was made for a machine or for the API.
   * - `data`: made for a claim.
   * - `copy`: a snapshot or backup, which is only ever reported.
   */
  type: 'machine' | 'machine-part' | 'service' | 'address' | 'data' | 'copy';
  /** The key of what it is bound to. It is an orphan only if that is, and whatever spares one spares both. */
  partOf?: string;
  /** With `partOf`: once that has gone, it would no longer show that it is an orphan. */
  goesFirst?: boolean;
  /** The key of the resource that it is a snapshot or backup of. */
  copyOf?: string;
  /** Every name that the machine which it was made for may have. */
  machines?: string[];
  /** Further ids, names and addresses by which any cluster's objects may refer to it. */
  names?: string[];
  /** The objects that it was made for, such as `Service shop/front`. Only its own cluster's count. */
  objects?: string[];
  /** The name of the controller that made it, if no claim has that name. Other clusters' controllers can have it too. */
  controllerName?: string;
  /** For a security group: the objects whose traffic it lets in. It stays on the nodes while their load balancer stays. */
  serves?: string[];
  /**
   * What a Service records of it, or of its host, once it uses it. A Service that has recorded another no longer protects
   * it by name. Leave it out for what the controller always looks up by name.
   */
  recordedAs?: 'id' | 'address';
  /**
   * An object in a management cluster may record it, and its producer cannot replace it. It is deleted only with the
   * kubeconfig that lists the cluster's Machines, and so are the other parts of its machine.
   */
  needsManager?: boolean;
  /** What shows that it is in use, whatever Kubernetes says. It reads after "it". */
  inUse?: string;
  /** It lacks the name that its producer gives, so someone may have set it aside. It is no orphan, nor is its whole. */
  renamed?: boolean;
  /** Why it is reported and stays even if nothing refers to it. */
  doubt?: string;
}

/**
 * - `id`: names one cluster, as an installer's infra id or our own stamp does.
 * - `namespaced`: Cluster API's `<namespace>-<name>`, which is an id too. On a resource that is also marked with an id
 *   in which it ends, it is a second name for that cluster.
 * - `local`: a cluster's bare name, which others may share, as on a Cluster API port. It means the cluster whose id ends
 *   in it and that owns something which the resource `uses`.
 * - `controller`: a local name from a controller's own setting, as on a CSI volume or a Service's load balancer.
 */
export type NameKind = 'id' | 'namespaced' | 'local' | 'controller';

export interface Claim {
  /** The cluster's name exactly as the mark gives it. `kubernetes` and the empty string name nobody. */
  cluster: string;
  /**
   * - `mark`: a tag, metadata or description. Marks of two clusters block the resource.
   * - `name`: a whole name pattern. It counts only where there is no mark. Report every id that fits: the longest wins.
   * - `hint`: proves nothing, and makes the resource suspected.
   */
  strength: 'mark' | 'name' | 'hint';
  evidence: string;
  /** Without it, the name counts as an id, except that `--alias` can take it. */
  nameKind?: NameKind;
  /**
   * For a hint on a machine: a producer that we do not tear down marked it. Its cluster runs, and is not destroyed.
   * With `onlyIfKnown` it is a guess, which counts only for a cluster that has nothing but controllers' marks.
   */
  probable?: boolean;
  /** The pattern fits ordinary names too, so it counts only for an id that was asked for or is seen elsewhere. */
  onlyIfKnown?: boolean;
  /** The core made it from the user's own tags. It never takes a resource from a producer's cluster. */
  byUser?: boolean;
  /** A cluster has one such resource. Two of the same kind mean that two clusters share the id, which is refused. */
  unique?: boolean;
  /**
   * The cloud service, such as AKS, in which the resource stands for a cluster that no installer has tagged. No pattern
   * chooses such a cluster unless that resource has an expiry tag, and other names that start with its id mean nothing.
   */
  managedBy?: string;
  /** Why the id may name a second cluster, where `unique` cannot show it. The id is refused. */
  ambiguity?: string;
  /** With `unique` or `ambiguity`: how a person picks one of the two. */
  ifAmbiguous?: string;
}

export interface Inheritance {
  /** Keys of its parents. There must be at least one, and one cluster must own them all. */
  from: string[];
  /** Reads before the parent's name, as in "subnet of". */
  evidence: string;
  /** Holds only for this cluster. */
  only?: string;
  /** If an occupant or another cluster's resource also holds the first parent, it passes on suspicion, not ownership. */
  unlessShared?: boolean;
  /** Only the parents that bear a cluster's mark count. There must be one, and they must agree. */
  anyMarked?: boolean;
  /** It passes on suspicion, not ownership, so the resource is named in the result and stays. */
  onlySuspects?: boolean;
  /** The parents have to go first, so the resource is stamped before they do. Otherwise it goes before them. */
  outlives?: boolean;
}

/**
 * | relation    | order            | if `from` stays |
 * | ----------- | ---------------- | --------------- |
 * | `uses`      | `from` first     | `to` is blocked |
 * | `keeps`     | none             | `to` is blocked |
 * | `precedes`  | `from` first     | `to` still goes |
 * | `dies-with` | `to` takes it    | `to` is blocked |
 *
 * A resource that a gap merely puts off keeps its place: what it `precedes` waits too.
 * What dies with a resource that goes has no step of its own, and its order passes to that carrier.
 */
export type Relation = 'uses' | 'keeps' | 'precedes' | 'dies-with';

/** A link whose other end is not in the scan is ignored. */
export interface Link {
  relation: Relation;
  /** Defaults to the resource that reports the link. */
  from?: string;
  to: string;
  /** Counts only when one cluster owns both ends. */
  sameCluster?: boolean;
  /**
   * The quickest order while all goes well. What `dies-with` a container this way is removed by itself, beforehand, if
   * the container's step would close a cycle, has failed or waits for a failure. What has failed `precedes` nothing.
   */
  optional?: boolean;
  /** Counts only after, or only until, the cloud has shown this quirk (see `QuirkFound`). */
  when?: string;
  unless?: string;
}

/** A cluster with such a sign is not proved dead merely because no unknown machine is running. */
export interface SignOfLife {
  /** Reads after the resource's name, as in "is used by the pod web-0". */
  reason: string;
  /** Nothing suggests that the sign has outlived its cluster, so an audit reports no leftovers even if it names the cluster. */
  isCurrent?: boolean;
}

export interface TagHazard {
  /** A sentence that names the producer and says what it would do. */
  reason: string;
  /** The producer runs inside the cluster, so the hazard ends with the cluster's machines. */
  endsWithCluster?: boolean;
  /** A sentence that says how a person can make the producer itself write the tag, if there is a way. */
  remedy?: string;
}

export interface Protection {
  reason: string;
  /** What a person can do to lift it. */
  remedy: string;
}

/** Quota held. */
export interface Usage {
  cores?: number;
  ramMb?: number;
  diskGb?: number;
  floatingIps?: number;
  loadBalancers?: number;
}

/** A read that failed. Unknown is not absent. */
export interface Gap {
  /** The name that `--skip` takes. */
  service: string;
  /** What could not be read; `Resource.needs` names these. */
  scope: string;
  message: string;
  /** The read was refused, and will be again until a person has changed something, such as the login's roles. */
  lasting?: boolean;
}

/** One scan of a target: every resource, marked or not. */
export interface Inventory {
  resources: Resource[];
  /** Ties that only a prune removes singly, such as one Service's share of a load balancer. No destroy sees them. */
  shares?: Resource[];
  gaps: Gap[];
  /** The scopes that were read in full. */
  scanned: string[];
  /** The other scopes that are no gap: skipped, not in this cloud, or not worth reading this time. */
  unread?: string[];
  /** The scopes that show machines, or whose they are. A gap in one holds back every cluster's data and endpoints. */
  machineScopes?: string[];
  /**
   * The kinds that only an installer makes under a cluster's id, and no controller inside a cluster. One of them shows that
   * the cluster's machines would be recognised, so finding none proves it dead. Networks count anyway, and data never does.
   */
  installerKinds?: string[];
  /** The kinds whose listing also holds other regions' resources. A cluster that has only these may be running there. */
  multiRegionKinds?: string[];
  /** What a reader should know about this scan, although it holds nothing back. */
  warnings?: string[];
}

export function resourceKey(kind: string, id: string): string {
  return `${kind}/${id}`;
}
