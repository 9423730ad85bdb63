// What a sweep needs from the world around it. src/sweeper supplies each.
import type { AuditPart } from '../../core/audit/types.ts';
import type { Ownership } from '../../core/ownership/ownership.ts';
import type { TargetReport } from '../../core/reports/fields.ts';
import type { SweptOrphan } from '../../core/sweep/prune.ts';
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
  /** What concerns the whole target. */
  message?: string;
  clusters: SweptCluster[];
  orphans?: SweptOrphan[];
}

export interface JudgedScan {
  target: Target;
  ownership: Ownership;
  sources: GuardSources;
  outside: OutsideFacts;
}

export interface SweepPorts extends GuardPorts {
  documents: Documents;
  log: Log;
  /** Logs in, and logs out when the work is done. */
  connect(signal: AbortSignal, work: (target: Target) => Promise<void>): Promise<void>;
  /** Logs in to the Kubernetes clusters that the `prune` block names, among them Hive's of these ids, for the work. */
  withRoots(
    clusters: readonly string[],
    signal: AbortSignal,
    work: (readRoots?: ReadRoots) => Promise<void>,
  ): Promise<void>;
  /** Rejects unless everyone who asked for the event has it. It skips the webhooks in `told`, and adds those it reaches. */
  notify(notice: Notice, signal: AbortSignal, told: Set<string>): Promise<void>;
  /** Throws if the entry was not written. On stderr, only `flushJournal` can tell. */
  journal(entry: JournalEntry): void;
  /** Resolves once every entry has left this process, and rejects if the last could not. */
  flushJournal(): Promise<void>;
  /** Lets it see which keep rules match. */
  onScan?(ownership: Ownership): void;
  /** Lets an audit share the scan, and gives that audit as the pass has left the cloud, if there is one. It never rejects. */
  onJudged?(scan: JudgedScan, result: TargetSweep): Promise<AuditPart | undefined>;
  /** The flags with which a cluster's owner reaches the target. */
  ownerFlags(target: Target): string[];
}

export interface SweepOptions {
  dryRun: boolean;
  /** Aborts at a signal, and when the lock or lease is lost. */
  signal: AbortSignal;
  /** Once it aborts, no teardown starts. */
  draining?: AbortSignal;
}
