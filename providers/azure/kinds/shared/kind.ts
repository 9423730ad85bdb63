import { type Actions, orNothing, type Resource, resourceKey } from 'cloudreap/plugin';
import type { Arm } from '../../client/arm.ts';
import { isRejected, isUnsupported } from '../../client/errors.ts';
import type { ArmRecord } from '../../client/records.ts';
import type { Rest } from '../../client/rest.ts';
import type { Facts, Frontend } from '../../facts.ts';
import type { ScanOptions } from '../../settings.ts';

export const COMPUTE_API = { service: 'compute', apiVersion: '2025-04-01' };
export const DISKS_API = { service: 'compute', apiVersion: '2025-01-02' };
export const GALLERIES_API = { service: 'compute', apiVersion: '2024-03-03' };
export const NETWORK_API = { service: 'network', apiVersion: '2024-05-01' };
export const PRIVATE_DNS_API = { service: 'dns', apiVersion: '2024-06-01' };
export const DNS_API = { service: 'dns', apiVersion: '2018-05-01' };

export interface ChildListing {
  under: string;
  path: string;
  onlyIfOwned?: boolean;
  /** Nothing else shows these children, so a cloud that lacks `path` is asked this way, and one that lacks both has a gap. */
  otherPath?: string;
}

/** A logged-in subscription. */
export interface Cloud {
  arm: Arm;
  graph?: Rest;
  options: ScanOptions;
  /** Private zones with no link to a cluster's network, each with the links that it had then. */
  unrelatedZones: Map<string, string>;
  /** The managed clusters that `--resource-group` has picked. Once one is deleted, its name is still not another's. */
  pickedManagedClusters: Set<string>;
  /** Those in which a scan has seen something that counts against a quota. */
  regions: Set<string>;
}

export interface Data {
  /** The body of a fresh read. */
  record?: ArmRecord;
  /** For a kind of Compute or Network, whose quotas are by region. */
  region?: string;
  /** For a DNS record. */
  etag?: string;
  pointsAt?: string;
  /** For a tie: the resource that it is an entry in, and the tags or attachment to take off. */
  hostId?: string;
  tags?: Record<string, string>;
  attachedId?: string;
  /** For an attachment: a `shared` tag says that the cluster only borrowed the network. */
  isBorrowed?: boolean;
  /** For a front end: what the scan saw. */
  frontend?: Frontend;
  /** For a front end: its load balancer's last change and tags, and the keys of the front ends that go by that date. */
  dating?: Pick<Resource, 'createdAt' | 'changedAt' | 'labels'> & { siblings: string[] };
  appId?: string;
}

/** Azure itself gives up on a group after about an hour. */
export const POLLING = { pollMs: 250, settleMs: (): number => 3_600_000 };

/** A resource kind is one file: how to list it, what its body says, and how to remove it. */
export interface AzureKind {
  name: string;
  /** As Azure spells it. `*` stands for any DNS record type. A tie has none. */
  type?: string;
  service: string;
  role?: Resource['role'];
  /** See `Kind.reportsIdle`. */
  reportsIdle?: boolean;
  /** Absent for types that we do not know, whose version is looked up. */
  apiVersion?: string;
  /**
   * The generic listing is a cache that lags, so every type that we know is listed from its own provider too. A cloud
   * may turn down the listing of a rarer type (`if-offered`) in any words, and that is no gap. A child is listed under its parent, at the path given.
   */
  listing?: 'always' | 'if-offered' | ChildListing;
  /** Kinds that must have been read for its removal to be safe. */
  needs?: string[];
  /** A managed cluster can be configured to use it, and then only that cluster's body may show the use. */
  servesManagedClusters?: boolean;
  /** Azure deletes it while it is in use, and only the bodies of the kinds in `needs` name its users. */
  hidesUsers?: boolean;
  /**
   * How it goes when the resource that it is nested in does: the cloud makes and removes it (`automatic`), removes it
   * unasked (`cascades`), or insists that it goes `first`.
   */
  nesting?: 'automatic' | 'cascades' | 'first';
  /** It has no listing of its own, so it is read singly where its group holds something of a cluster. */
  readSingly?: boolean;
  deleteQuery?: Record<string, string>;
  /** Works on a body with no `properties` too, as the generic listing gives. */
  describe?(record: ArmRecord): Facts;
  /** Where a plain read and delete by its id will not do. */
  actions?(cloud: Cloud, defaults: Actions<Data>): Actions<Data>;
}

export function isDnsRecord({ type }: AzureKind): boolean {
  return type?.endsWith('/*') ?? false;
}

export function toAttachmentKey(kind: string, hostId: string, what: string): string {
  return resourceKey(kind, `${hostId}#${what}`.toLowerCase());
}

/** For `catch` on the listing of a type: undefined if this cloud has none, so that the generic listing must do. */
export function ignoreUnsupportedListing({ listing }: AzureKind): (error: unknown) => undefined {
  return orNothing(listing === 'if-offered' ? isRejected : isUnsupported);
}
