// What a sweep needs from the world around it. src/sweeper supplies each.
import type { AuditPart } from '../../core/audit/types.ts';
import type { InventoryIndex } from '../../core/inventory.ts';
import type { Ownership } from '../../core/ownership/ownership.ts';
import type { TargetReport } from '../../core/plan/result.ts';
import type { SweptOrphan } from '../../core/sweep/prune.ts';
import type { SweptCluster, TargetSweep } from '../../core/sweep/result.ts';
import type { Hub } from '../../core/sweep/types.ts';
import type { Log } from '../../plugin/index.ts';
import type { JournalEntry } from '../journal.ts';
import type { ReadRoots } from '../prune/plan.ts';
import type { Target } from '../target.ts';
import type { OtherTarget } from './elsewhere.ts';

/** The ids that must outlive Hive's objects have a document of their own, so that one loss cannot forget them. */
export type DocumentName = 'state' | 'preserved';

/** One target's stored documents. */
export interface Documents {
  /** For messages. */
  where(name: DocumentName): string;
  /** Undefined if there is none. */
  read(name: DocumentName): Promise<string | undefined>;
  write(name: DocumentName, text: string): Promise<void>;
}

export interface LiveReading {
  /** Why each cluster is wanted, by its id in lower case. */
  wanted: Map<string, string>;
  /** For each id that a ClusterDeployment holds, whether the cluster is meant to outlive that object. */
  preserve: Map<string, boolean>;
  /** The lists that have entries, none of which looks like an infra id. */
  oddLists: { name: string; entries: string[] }[];
  hubs: Hub[];
  /** One for each source that could not be read. */
  errors: string[];
}

export interface Notice {
  event: 'marked' | 'spared' | 'destroyed' | 'blocked' | 'failing' | 'orphaned' | 'pruned';
  target: { name: string } & Partial<TargetReport>;
  /** What concerns the whole target. */
  message?: string;
  clusters: SweptCluster[];
  orphans?: SweptOrphan[];
}

export interface SweepPorts {
  documents: Documents;
  /** For one project of a target that stands for many: that target's own, which remember Hive for them all. */
  sharedDocuments?: Documents;
  log: Log;
  redact(text: string): string;
  /** Logs in, and logs out when the work is done. */
  connect(signal: AbortSignal, work: (target: Target) => Promise<void>): Promise<void>;
  /** Never rejects. */
  readLive(signal: AbortSignal): Promise<LiveReading>;
  /** Logs in to the Kubernetes clusters that the `prune` block names, among them Hive's of these ids, for the work. */
  withRoots(
    clusters: readonly string[],
    signal: AbortSignal,
    work: (readRoots?: ReadRoots) => Promise<void>,
  ): Promise<void>;
  /** Looks at every other target of the config, swept or not. */
  readOthers(signal: AbortSignal): Promise<OtherTarget[]>;
  /** Rejects unless everyone who asked for the event has it. It skips the webhooks in `told`, and adds those it reaches. */
  notify(notice: Notice, signal: AbortSignal, told: Set<string>): Promise<void>;
  /** Throws if the entry was not written. On stderr, only `flushJournal` can tell. */
  journal(entry: JournalEntry): void;
  /** Resolves once every entry has left this process, and rejects if the last could not. */
  flushJournal(): Promise<void>;
  /** Lets an audit share the scan. */
  onScan?(target: Target, inventory: InventoryIndex, ownership: Ownership): void;
  /** Lets it read the quotas as the pass has left them, and gives the audit then, if there is one. It never rejects. */
  onJudged?(target: Target, inventory: InventoryIndex, result: TargetSweep): Promise<AuditPart | undefined>;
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

export function unreadSource(why: string): string {
  return `a live source could not be read, so nothing is destroyed: ${why}`;
}
