import type { ClusterState } from '../audit/summary.ts';
import type { KeepPolicy } from '../keep.ts';
import type { PruneRules } from './prune.ts';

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
  timeoutMs: number;
  dueIfUnknownToHive: boolean;
  deleteRetained?: boolean;
  limits: SweepLimits;
  prune?: PruneRules;
  /** The config's tag keys whose value is a cluster id, and those whose value is its owner. */
  marks?: readonly string[];
  ownerTags?: readonly string[];
}

/** The Kubernetes cluster that answered for a Hive source. */
export interface Hub {
  /** The source, as the config writes it. */
  source: string;
  server: string;
  uid?: string;
}

/** A due cluster that has been announced. Times are ISO 8601. */
export interface SweepMark {
  cluster: string;
  markedAt: string;
  createdAt: string;
  expiresAt?: string;
  /** Digests of the resources that go last. A later cluster under the same id has none of them. */
  witnesses: string[];
  /** When its teardown first began. */
  startedAt?: string;
  /** The state that it was in then. */
  startedIn?: ClusterState;
  /** Teardowns in a row that ended incomplete. */
  failures?: number;
  /** A digest of the block that was last announced. */
  announced?: string;
}

/** When sweeps first saw a cluster whose age the cloud does not tell. */
export interface FirstSeen {
  cluster: string;
  /** ISO 8601. */
  seenAt: string;
  /** For an id that can be used again: digests that a later cluster under it does not have. */
  witnesses: string[];
  /** Its machines came after others had borne the id, so older remains do not date it. */
  reused?: boolean;
}

export type DueRule = 'ttl' | 'expired' | 'no-servers' | 'unknown-to-hive';

/**
 * - `unknown`: it cannot be judged, as with a failed listing, an unread live source, a missing age or no proof of death.
 * - `unannounced`: due, but its notice failed, so the grace period has not begun.
 * - `refused`: past its grace period, in a pass that is over a limit.
 * - `would-mark`, `would-destroy`: only in a dry run.
 */
export const SWEEP_STATES = [
  'not-selected',
  'live',
  'kept',
  'not-due',
  'unknown',
  'would-mark',
  'unannounced',
  'marked',
  'waiting',
  'would-destroy',
  'refused',
  'destroyed',
  'blocked',
  'failed',
] as const;

export type SweptState = (typeof SWEEP_STATES)[number];
