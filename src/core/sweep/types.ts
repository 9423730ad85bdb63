import type { ClusterState } from '../audit/summary.ts';
import type { KeepPolicy } from '../keep.ts';
import type { PruneRules } from './prune.ts';
import type { PurgeRules } from './purge.ts';

export interface SweepLimits {
  clusters: number;
  resources: number;
}

export const DEFAULT_LIMITS: SweepLimits = { clusters: 10, resources: 5000 };

/** A target's `sweep` block, with the keep rules and limits that apply to it. */
export interface SweepPolicy extends KeepPolicy {
  select: readonly string[];
  ttlMs?: number;
  minAgeMs: number;
  graceMs: number;
  /** The longest time by which `extend` may postpone a cluster, counted from now. */
  maxExtensionMs?: number;
  timeoutMs: number;
  dueIfUnknownToHive: boolean;
  /** Like `dueIfUnknownToHive`, but only for the clusters that Cluster API manages. */
  dueIfUnknown?: boolean;
  deleteRetained?: boolean;
  limits: SweepLimits;
  prune?: PruneRules;
  purge?: PurgeRules;
  /** The tag keys whose value is a cluster id. */
  marks?: readonly string[];
  /** The tag keys whose value names the cluster's owner. */
  ownerTags?: readonly string[];
}

/** The Kubernetes cluster that answered for a Hive or Cluster API source. */
export interface Hub {
  /** The source, as the config writes it. */
  source: string;
  server: string;
  uid?: string;
  /** What messages call it, if not "hub". This is not stored. */
  title?: string;
}

/** A deletion notice: the stored record that a due cluster has been announced. Times are ISO 8601. */
export interface SweepMark {
  cluster: string;
  markedAt: string;
  createdAt: string;
  expiresAt?: string;
  /** Fingerprints of the resources that are deleted last. A later cluster with the same id has none of them. */
  witnesses: string[];
  /** When its teardown first began. */
  startedAt?: string;
  /** The cluster's state when its teardown began. */
  startedIn?: ClusterState;
  /** How many teardowns in a row have ended incomplete. */
  failures?: number;
  /** A digest of the blocked resources that were last announced, so that the same block is announced only once. */
  announced?: string;
}

/** A cluster that has a deletion notice, but that a pass could not check. The next pass that can may destroy it. */
export interface PendingDeletion {
  target: string;
  id: string;
  markedAt: string;
  destroyAfter: string;
}

/** When a sweep first saw a cluster whose age the cloud does not report reliably. */
export interface FirstSeen {
  cluster: string;
  /** ISO 8601. */
  seenAt: string;
  /** For an id that can be reused: fingerprints that a later cluster with the same id does not have. */
  witnesses: string[];
  /**
   * The id was used before the current machines were created, so older leftovers do not count towards the cluster's
   * age.
   */
  reused?: boolean;
}

export type DueRule = 'ttl' | 'expired' | 'no-servers' | 'unknown-to-hive' | 'unknown-to-cluster-api';
