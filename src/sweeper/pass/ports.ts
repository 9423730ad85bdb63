// The interface through which a pass reaches the cloud, its stored state, the journal and the webhooks. The rest of
// src/sweeper implements it.
import type { AuditPart } from '../../core/audit/types.ts';
import type { Ownership } from '../../core/ownership/ownership.ts';
import type { PrunePlan } from '../../core/prune/plan.ts';
import type { TargetReport } from '../../core/reports/fields.ts';
import type { SweptOrphan } from '../../core/sweep/prune.ts';
import type { SweptResource } from '../../core/sweep/purge.ts';
import type { SweptCluster, TargetSweep } from '../../core/sweep/result.ts';
import type { OutsideFacts } from '../../engine/guards/facts.ts';
import type { GuardPorts, ReadRoots } from '../../engine/guards/ports.ts';
import type { GuardSources } from '../../engine/guards/sources.ts';
import type { Documents } from '../../engine/guards/sweep-state.ts';
import type { JournalEntry } from '../../engine/journal.ts';
import type { Target } from '../../engine/target.ts';
import type { Log } from '../../plugin/index.ts';

export interface Notice {
  event: 'marked' | 'spared' | 'destroyed' | 'blocked' | 'failing' | 'orphaned' | 'pruned';
  target: { name: string } & Partial<TargetReport>;
  /** A message about the target as a whole. */
  message?: string;
  clusters: SweptCluster[];
  orphans?: SweptOrphan[];
  /** For a notice about a purge: the resources, which belong to no cluster. */
  resources?: SweptResource[];
}

export interface JudgedScan {
  target: Target;
  ownership: Ownership;
  sources: GuardSources;
  outside: OutsideFacts;
  /** The plan of the pass's prune, once it has one. */
  prunePlan?: PrunePlan;
}

export interface SweepPorts extends GuardPorts {
  documents: Documents;
  log: Log;
  /** Logs in, and logs out when the work is done. */
  connect(signal: AbortSignal, work: (target: Target) => Promise<void>): Promise<void>;
  /**
   * Runs `work` with access to the Kubernetes clusters that the `prune` block names. If that block uses Hive's
   * kubeconfigs, those of `clusters` are included.
   */
  withRoots(
    clusters: readonly string[],
    signal: AbortSignal,
    work: (readRoots?: ReadRoots) => Promise<void>,
  ): Promise<void>;
  /**
   * Sends a notice, and rejects unless every webhook that subscribes to the event has received it. It skips the
   * webhooks in `notified`, and adds to that set the ones that it reaches.
   */
  notify(notice: Notice, signal: AbortSignal, notified: Set<string>): Promise<void>;
  /** Throws if the entry was not written. If the journal is stderr, a failure shows only in `flushJournal`. */
  journal(entry: JournalEntry): void;
  /** Resolves once every entry has left this process, and rejects if the last one could not be written. */
  flushJournal(): Promise<void>;
  /** Called after the scan, so that the caller can see which keep rules match. */
  onScan?(ownership: Ownership): void;
  /**
   * Called at the end of the pass, so that an audit can reuse its scan. Returns that audit, if there is one, as of
   * after the pass's deletions. It never rejects.
   */
  onJudged?(scan: JudgedScan, result: TargetSweep): Promise<AuditPart | undefined>;
  /** The flags with which a cluster's owner reaches the target. */
  ownerFlags(target: Target): string[];
}

export interface SweepOptions {
  dryRun: boolean;
  /** Aborts when the process receives a signal, and when the lock or lease is lost. */
  signal: AbortSignal;
  /** Once this aborts, no new teardown starts. */
  draining?: AbortSignal;
}
