// What the kinds and the producers read from one resource's body. The scan turns these facts into links.
import type { Resource } from 'cloudreap/plugin';

/**
 * The `Purpose.inUse` of a Service's public IP that is bound to something. The scan clears it if that turns out to be a
 * Service's front end.
 */
export const BOUND_ELSEWHERE = 'is attached to something other than the front end of a Service';

export type Traits = Pick<
  Resource,
  | 'role'
  | 'protection'
  | 'running'
  | 'urgent'
  | 'holdsData'
  | 'handles'
  | 'endpoint'
  | 'idle'
  | 'idleSince'
  | 'usage'
  | 'billing'
  | 'missingMark'
  | 'purpose'
>;

/**
 * Facts refer to other resources by id. The id of something inside a resource, such as an IP configuration, means that
 * resource.
 */
export interface Facts {
  traits?: Traits;
  /**
   * The evidence that an audit prints if nothing that is in use needs the resource. Leave it out unless the scan shows
   * every possible user. See `Resource.idleUnlessUsed`.
   */
  unusedEvidence?: string;
  /** The resources that it works for although they do not use it, as a DNS link works for its network. */
  serves?: string[];
  /** The images and snapshots that it was created from. */
  createdFrom?: string[];
  uses?: string[];
  usedBy?: string[];
  /** For a subnet: the Azure services, such as App Service, that are linked to it. */
  serviceLinks?: ServiceLink[];
  /** For an event topic or a private endpoint: the resource that it was created for. */
  source?: string;
  /** For a private zone: how many networks are linked to it. */
  linkCount?: number;
  /** For a load balancer: its producer made it for the API server. */
  servesApi?: boolean;
  /** For a load balancer: the front ends that the cloud provider made. */
  frontends?: Frontend[];
  /** For a load balancer: every front end and rule on it was created for a Service. */
  hasOnlyServiceFrontends?: boolean;
  /** For a disk: see `Purpose.inUse`. */
  inUse?: string;
  /** For an OS disk: see `Purpose.renamed`. */
  renamed?: boolean;
  /** For a snapshot: the disk that it was made from. */
  copyOf?: string;
  /** The resources that Azure deletes with this one, whoever owns them (`deleteOption: Delete`). */
  cascadesTo?: string[];
  /** The resource with which Azure deletes this one. It is the reverse of `cascadesTo`. */
  diesWith?: string;
  /**
   * The resources that Azure created for this one, such as a private endpoint's interface. `madeFor` is the reverse.
   */
  makes?: string[];
  madeFor?: string;
  parts?: Part[];
  /** The children whose full bodies are in this body, such as a network's subnets. */
  embedded?: unknown[];
  /** For a subnet: its security group, route table and NAT gateway. */
  attached?: string[];
  /** For a peering or a DNS link: the network at its other end. */
  remote?: string;
  /**
   * It is set if the producer writes no cluster's name on the resource, so that only its group can show the owner.
   * Reports print this text before the group's name.
   */
  groupEvidence?: string;
  /** For a load balancer: see `Purpose.controllerName`. */
  controllerName?: string;
  /** The IP addresses and host names that the resource has, or that a DNS record points at. */
  addresses?: string[];
  principalId?: string;
  /** For a type without a kind: the managed identities that it runs as. The generic listing shows them. */
  identities?: string[];
  size?: { location: string; name: string; count: number };
  /** For a group: the id in its `managedBy`, such as that of an AKS cluster. */
  manager?: string;
  /** For a group: Azure says that its manager does not exist. */
  isManagerGone?: boolean;
  /**
   * For the group of a managed cluster: true if the cluster's own resource is not in the scan, so that the group
   * represents the cluster.
   */
  standsForCluster?: boolean;
  /** For a manager: a deny assignment refuses nearly every change in its group. */
  deniesChanges?: boolean;
  /** The reason why a prune skips the resource and its parts. See `Purpose.doubt`. */
  pruneDoubt?: string;
  /** For a load balancer: the members that its pools list by address. */
  poolAddresses?: PoolAddress[];
  /** One of those addresses may have passed to another cluster's machine, so the members do not show whose it is. */
  hasDoubtfulMembers?: boolean;
  /** For a scale set: what the host names of its machines start with, in lower case. */
  hostNamePrefix?: string;
}

/** A backend pool member that is listed by IP address. All values are in lower case. */
export interface PoolAddress {
  address: string;
  name: string;
  /** The id of its virtual network or subnet. */
  network?: string;
}

export interface Frontend {
  name: string;
  /** The prefixes of its own name and of its rules' names. Each is derived from a Service's uid. */
  services: string[];
  publicIp?: string;
  privateAddress?: string;
  /** The reason why it cannot be removed with its Services, if there is one. */
  inUse?: string;
}

export interface ServiceLink {
  id: string;
  /** The service's resource, or else its type, as far as the link says. */
  user?: string;
}

/** A disk or network interface that exists only for its machine, and that may have no tag. */
export interface Part {
  id: string;
  evidence: string;
  /**
   * True if it was created with the machine or is named after it. Otherwise it counts as a part only in a cluster's own
   * group that no other cluster uses.
   */
  certain: boolean;
  isRootDisk?: boolean;
}
