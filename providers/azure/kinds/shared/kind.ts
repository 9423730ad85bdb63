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
  /**
   * A second path to try if the cloud does not offer `path`. Nothing else shows these children, so the listing counts
   * as failed if the cloud offers neither.
   */
  otherPath?: string;
}

/** A logged-in subscription. */
export interface Cloud {
  arm: Arm;
  graph?: Rest;
  options: ScanOptions;
  /**
   * The private DNS zones that had no link to a cluster's network, each with a fingerprint of the links that it had.
   */
  unrelatedZones: Map<string, string>;
  /**
   * The names of the managed clusters that `--resource-group` has picked. They are remembered so that, after such a
   * cluster is deleted, a rescan does not take another cluster with the same name for it.
   */
  pickedManagedClusters: Set<string>;
  /** The regions in which a scan has seen a resource that counts against a quota. */
  regions: Set<string>;
}

export interface Data {
  /** The body that was read again just before the deletion. */
  record?: ArmRecord;
  /** The region of a Compute or Network resource. Their quotas are by region. */
  region?: string;
  /** The ETag of a DNS record. `pointsAt` has the addresses that it pointed at during the scan. */
  etag?: string;
  pointsAt?: string;
  /** The id of the resource that an attachment is on. `tags` or `attachedId` says what to remove from it. */
  hostId?: string;
  tags?: Record<string, string>;
  attachedId?: string;
  /** For a subnet association: true if a `shared` tag says that the cluster only borrowed the network. */
  isBorrowed?: boolean;
  /** A front end as the scan saw it. */
  frontend?: Frontend;
  /**
   * For a front end: its load balancer's dates and tags, and the keys of all the front ends whose age is taken from
   * them.
   */
  dating?: Pick<Resource, 'createdAt' | 'changedAt' | 'labels'> & { siblings: string[] };
  appId?: string;
}

/** How often and how long to poll a deletion. Azure itself gives up on deleting a group after about an hour. */
export const POLLING = { pollMs: 250, settleMs: (): number => 3_600_000 };

/** Describes one kind of resource: how to list it, what its body says, and how to delete it. Each kind is one file. */
export interface AzureKind {
  name: string;
  /** The type as Azure spells it. `*` stands for any DNS record type. An attachment, such as a tag, has no type. */
  type?: string;
  service: string;
  role?: Resource['role'];
  /** See `Kind.reportsIdle`. */
  reportsIdle?: boolean;
  /** It is left out for unknown types, whose API version is looked up. */
  apiVersion?: string;
  /**
   * How to list the kind from its own resource provider, which is needed because the generic listing is a cache that
   * lags.
   * - `always`: every cloud should offer the listing.
   * - `if-offered`: a cloud may reject the listing of this rarer type with any error code, and that is not a failure.
   * - A `ChildListing`: it is listed under its parent, at the given path.
   */
  listing?: 'always' | 'if-offered' | ChildListing;
  /** The kinds that must have been listed before a resource of this kind may be deleted. */
  needs?: string[];
  /** A managed cluster can be configured to use it, and then only that cluster's body may show the use. */
  servesManagedClusters?: boolean;
  /** Azure deletes it while it is in use, and only the bodies of the kinds in `needs` name its users. */
  hidesUsers?: boolean;
  /**
   * What happens to it when the resource that it is nested in is deleted.
   * - `automatic`: Azure creates and deletes it with its parent, and cloudreap never deletes it directly.
   * - `cascades`: Azure deletes it with its parent.
   * - `first`: it must be deleted before its parent.
   */
  nesting?: 'automatic' | 'cascades' | 'first';
  /**
   * The kind has no listing of its own. Its resources are read one by one, in groups that contain a cluster's
   * resources.
   */
  readSingly?: boolean;
  deleteQuery?: Record<string, string>;
  /** Reads the facts from a body. It must also accept a body without `properties`, as the generic listing returns. */
  describe?(record: ArmRecord): Facts;
  /** Replaces the default actions, for a kind that cannot simply be read and deleted by its id. */
  actions?(cloud: Cloud, defaults: Actions<Data>): Actions<Data>;
}

export function isDnsRecord({ type }: AzureKind): boolean {
  return type?.endsWith('/*') ?? false;
}

export function toAttachmentKey(kind: string, hostId: string, what: string): string {
  return resourceKey(kind, `${hostId}#${what}`.toLowerCase());
}

/**
 * Returns a `catch` handler for the listing of a type. It gives undefined if this cloud does not offer the listing, and
 * the caller then relies on the generic listing.
 */
export function ignoreUnsupportedListing({ listing }: AzureKind): (error: unknown) => undefined {
  return orNothing(listing === 'if-offered' ? isRejected : isUnsupported);
}
