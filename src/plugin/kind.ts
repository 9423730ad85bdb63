// How the engine reads, tags and deletes the resources of one kind.
import type { ScanRequest } from './scan-request.ts';
import type { FreshFacts, Resource } from './resource.ts';

/**
 * The state of a deletion that the cloud has accepted.
 * - `gone`: the resource no longer exists.
 * - `pending`: it is still being deleted.
 * - `back`: it exists and is not being deleted. The engine sends the delete again, a limited number of times.
 * - `{ stuck }`: it is in a state that needs manual intervention. `remedy` tells the user what to do.
 */
export type Progress = 'gone' | 'pending' | 'back' | { stuck: string; remedy?: string };

/** An asynchronous operation that the cloud has accepted. The engine decides when to poll it. */
export interface Operation {
  /** Returns `gone` once the operation has succeeded. After `failed`, the engine retries the step in a later round. */
  poll(signal: AbortSignal): Promise<Progress | { failed: string }>;
  /** How long the cloud's last response asked us to wait before the next poll. */
  readonly retryAfterMs?: number;
}

/** How to re-read, delete and tag the resources of one kind, such as ports. */
export interface Kind<Data = unknown> {
  name: string;
  service: string;
  /**
   * The role of this kind's resources. The core uses it to tell whether a failed listing or `--skip` hides machines or
   * networks.
   */
  role?: Resource['role'];
  /**
   * Reads the resource again, so that the core can check it just before deleting it, or before deleting something whose
   * ownership depends on it. If the result does not include the resource, it counts as already deleted. Without this
   * method, the engine runs a whole scan instead.
   */
  reread?(resource: Resource<Data>, request: RereadRequest): Promise<FreshFacts<Data>[]>;
  /**
   * Returns whether `remove` is safe without a fresh read. That is so if the cloud answers 412 when the resource no
   * longer matches its `data`, or if the request names the exact entry that it removes. After a 412, the engine reads
   * and checks the resource again.
   */
  isConditional?(resource: Resource<Data>): boolean;
  /**
   * Set this if the cloud would delete the resource even while it is in use. Other steps that are ready then run first.
   */
  unguarded?: boolean;
  /**
   * Requests the deletion, and returns without waiting for it to finish. It must be safe to call again. The resource
   * has the `data` of its latest read.
   *
   * Return `gone` if the deletion is complete or the resource did not exist. Otherwise return `accepted`, which
   * requires `poll`, or an `Operation`.
   */
  remove(resource: Resource<Data>, context: StepContext): Promise<'gone' | 'accepted' | Operation>;
  /**
   * Checks many accepted deletions at once, and returns their progress by resource key. It is required if `remove` can
   * return `accepted`. For a resource that is missing from the result, the engine polls its `Operation` if it has one,
   * and otherwise treats it as pending.
   */
  poll?(resources: readonly Resource<Data>[], signal: AbortSignal): Promise<ReadonlyMap<string, Progress>>;
  /**
   * Writes the ownership tag `cloudreap-cluster=<cluster>` on the resource. It is required if the kind uses
   * `Inheritance.outlives`.
   */
  stamp?(resource: Resource<Data>, context: StepContext): Promise<void>;
  /**
   * Reads details that are too expensive for every scan. It is called when the resource looks like an orphan, and again
   * before it is deleted.
   */
  inspect?(resource: Resource<Data>, signal: AbortSignal): Promise<Inspection>;
  /** Set this if the scan reports `Resource.idle` for this kind. `prune --unowned` handles only such kinds. */
  reportsIdle?: boolean;
  /**
   * Reads facts about idleness that are too expensive for every scan. Only audits call it, for resources that no
   * cluster claims and that are not running. What it returns takes the place of the scan's own fields.
   */
  inspectIdleness?(resource: Resource<Data>, signal: AbortSignal): Promise<IdleFacts>;
  /**
   * Matches the keys in `Resource.labels` that the cloud or its tools write by themselves. A resource that has only such
   * keys counts as untagged.
   */
  systemTags?: RegExp;
  /** Lets `repair` write the ownership tag that `Resource.missingMark` reports as missing. */
  mark?: Marker<Data>;
  /** Lets `extend`, `keep` and `unkeep` write and remove their tags on this kind. */
  labeller?: Labeller<Data>;
  /**
   * Creates, next to the given resource, a new resource whose only job is to hold the tags of `keep` and `extend`. It
   * is called when all of a cluster's resources have a `tagHazard`. Later scans must report the new resource as the
   * cluster's, and its kind must have a `labeller`.
   */
  createTagHolder?(resource: Resource<Data>, cluster: string, context: LabelContext): Promise<void>;
  /**
   * Records that a teardown has begun. Implement it for a kind that represents a cluster's tag on a borrowed resource,
   * because that tag can be all that an interrupted teardown leaves behind.
   *
   * It writes `cloudreap-deleting.<cluster>=<value>` next to the cluster's tag. From then on, scans must report the
   * attachment while either tag exists, with `cloudreap-deleting` in its `labels`, and `remove` must remove both tags.
   */
  noteTeardown?(resource: Resource<Data>, value: string, context: LabelContext): Promise<void>;
  /** The shortest time between polls. */
  pollMs?: number;
  /** Roughly how long a deletion takes. It only decides what starts first when workers are scarce. */
  usualMs?: number;
  /** How long an accepted deletion may take before it counts as stuck. */
  settleMs?(resource: Resource<Data>): number;
}

export type IdleFacts = Pick<Resource, 'idleUnlessUsed' | 'idleSince'>;

export interface Inspection {
  /** Evidence that the resource is in use, as in `Purpose.inUse`. */
  inUse?: string;
  /** When the resource last changed, if the scan could not tell. */
  changedAt?: string;
  /** When a machine was powered off. A machine that no cluster owns is never deleted without this date. */
  poweredOffAt?: string;
}

/** Restores a missing ownership tag. */
export interface Marker<Data = unknown> {
  /**
   * Returns the tag as it would appear in `Resource.labels`. It is written only if another resource of the cluster
   * already has it.
   */
  label(cluster: string): string;
  write(resource: Resource<Data>, context: StepContext): Promise<void>;
}

/** Changes one key of `Resource.labels`, and must leave the other keys alone. `key` is in lower case. */
export interface Labeller<Data = unknown> {
  /** Sets the key to this value, replacing any other value that it has. */
  write(resource: Resource<Data>, key: string, value: string, context: LabelContext): Promise<void>;
  /** Removes the key. If the cloud cannot remove it, set it to `false`. */
  erase(resource: Resource<Data>, key: string, context: LabelContext): Promise<void>;
}

export type LabelContext = Pick<StepContext, 'signal' | 'wait'>;

/**
 * A `Kind` without its name and service. It requires `reread` or `isConditional`, so that a deletion never needs a
 * whole scan.
 */
export type Actions<Data = unknown> = Omit<Kind<Data>, 'name' | 'service'> &
  (Required<Pick<Kind<Data>, 'reread'>> | Required<Pick<Kind<Data>, 'isConditional'>>);

export interface RereadRequest extends ScanRequest {
  /**
   * If true, the resource is about to be deleted, and the result must also include everything that the cloud would
   * delete with it.
   */
  cascade: boolean;
  /** Returns whether the plan deletes the resource with this key. A link to such a resource needs no further checks. */
  goes(key: string): boolean;
}

export interface StepContext {
  cluster: string;
  signal: AbortSignal;
  /** The quirks that the plan was made with. */
  quirks: ReadonlySet<string>;
  /** Returns whether the plan deletes the resource with this key. */
  goes(key: string): boolean;
  /**
   * For a deletion that takes several requests: has the core check a fresh read that was made between them. It throws
   * if the step must not continue.
   */
  judge(read: readonly FreshFacts[]): void;
  /**
   * Waits for an operation that must finish before the next request is sent. It throws unless the operation succeeds.
   */
  wait(operation: Operation): Promise<void>;
}
