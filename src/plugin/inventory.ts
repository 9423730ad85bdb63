import type { Resource } from './resource.ts';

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
