// What the kinds and the producers read from one resource's body. The scan turns these facts into links.
import type { Resource } from 'cloudreap/plugin';

/** Two values of `Purpose.inUse` for a Service's address, which the rest of the scan may take back. */
export const BOUND_ELSEWHERE = "is bound to something that is no Service's front end";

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
  | 'usage'
  | 'missingMark'
  | 'purpose'
>;

/** Other resources are named by id. An id of something inside a resource stands for that resource. */
export interface Facts {
  traits?: Traits;
  uses?: string[];
  usedBy?: string[];
  /** For a subnet: the services that have moved into it. */
  serviceLinks?: ServiceLink[];
  /** For an event topic or a private endpoint: the resource that it is there for. */
  source?: string;
  /** For a private zone: how many networks are linked to it. */
  linkCount?: number;
  /** For a load balancer: its producer made it for the API server. */
  servesApi?: boolean;
  /** For a load balancer: the front ends that the cloud provider made. */
  frontends?: Frontend[];
  /** For a disk: see `Purpose.inUse`. */
  inUse?: string;
  /** For an OS disk: see `Purpose.renamed`. */
  renamed?: boolean;
  /** For a snapshot: the disk that it was made from. */
  copyOf?: string;
  /** What Azure deletes along with it, whoever owns that (`deleteOption: Delete`). */
  cascadesTo?: string[];
  /** The same, seen from the other side. */
  diesWith?: string;
  /** What Azure made for it, and what Azure made it for. */
  makes?: string[];
  madeFor?: string;
  parts?: Part[];
  /** Children that its body holds in full. */
  embedded?: unknown[];
  /** For a subnet: its security group, route table and NAT gateway. */
  attached?: string[];
  /** For a peering or a DNS link: the network at its other end. */
  remote?: string;
  /** Its producer writes no cluster's name on it, so only its group can say whose it is. Reads before the group's name. */
  groupEvidence?: string;
  /** For a load balancer: see `Purpose.controllerName`. */
  controllerName?: string;
  /** Addresses and host names that it has, or that a DNS record points at. */
  addresses?: string[];
  principalId?: string;
  size?: { location: string; name: string; count: number };
  /** The service resource that runs a group. */
  manager?: string;
  /** For a group: Azure says that its manager does not exist. */
  isManagerGone?: boolean;
  /** For the group of a managed cluster: the cluster's own resource is not in the scan, so the group takes its place. */
  standsForCluster?: boolean;
  /** For a manager: a deny assignment refuses nearly every change in its group. */
  deniesChanges?: boolean;
  /** Why a prune leaves it and its parts alone. See `Purpose.doubt`. */
  pruneDoubt?: string;
  /** For a load balancer: the members that its pools list by address. */
  poolAddresses?: PoolAddress[];
  /** One of those addresses may have passed to another cluster's machine, so the members do not show whose it is. */
  hasDoubtfulMembers?: boolean;
  /** For a scale set: what the host names of its machines start with, in lower case. */
  hostNamePrefix?: string;
}

/** All in lower case. */
export interface PoolAddress {
  address: string;
  name: string;
  /** The id of its virtual network or subnet. */
  network?: string;
}

export interface Frontend {
  name: string;
  /** The starts of its own name and of its rules', each of which is a Service's uid. */
  services: string[];
  publicIp?: string;
  privateAddress?: string;
  /** Why it is no Service's alone. */
  inUse?: string;
}

export interface ServiceLink {
  id: string;
  /** The service's resource, or else its type, as far as the link says. */
  user?: string;
}

/** Something that exists only for the resource, and that may bear no tag. */
export interface Part {
  id: string;
  evidence: string;
  /** Made with it or named after it. Otherwise it counts only in an owned group that no other cluster uses. */
  certain: boolean;
  isRootDisk?: boolean;
}
