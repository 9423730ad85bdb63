import type { Gap, Purpose, Usage } from '../../plugin/index.ts';
import type { Verdict } from '../ownership/verdict.ts';
import type { ResourceReport } from '../reports/fields.ts';
import type { ClusterSummary } from './summary.ts';

export interface AuditedTarget {
  /** What every entry's `target` holds: the name in the config, or else the id. */
  key: string;
  provider: string;
  name?: string;
  /** The project, subscription or vCenter. Absent when it was not reached. */
  id?: string;
  label: string;
  reached: boolean;
  scanned: string[];
  skipped: string[];
  /** How many resources the scan showed, whoever owns them. */
  resources: number;
}

export interface AuditGap extends Gap {
  target: string;
}

/** A command line that is safe to paste, and what a person has to know before running it. */
export interface Removal {
  /** Absent when the guards spare the cluster, or the command line would refuse its id. */
  command?: string;
  caution?: string;
}

export interface AuditedCluster extends ClusterSummary, Removal {
  target: string;
  leaks: number;
  orphans: number;
  /** How many of its resources a destroy would have to leave for a person to decide. */
  blocked: number;
  /** It has no machine, and something of it is younger than the minimum age. */
  maybeInstalling: boolean;
  /** What a dry run of its destroy would list. */
  resources: ResourceReport[];
}

export interface AuditedResource {
  target: string;
  key: string;
  kind: string;
  id: string;
  name: string;
  evidence: string[];
  createdAt?: string;
  ageSeconds?: number;
  holdsData?: boolean;
  usage?: Usage;
}

export type LeakType = 'missing-mark' | 'remains' | 'suspected';

export interface Leak extends AuditedResource, Removal {
  cluster: string;
  type: LeakType;
  verdict: Verdict;
  /** `unknown` when nothing tells. */
  producer: string;
  missingMark?: string;
  maybeInstalling: boolean;
  /** For a tie: the key of the borrowed resource that it is an entry in. */
  host?: string;
  /** Why the command would leave it, and what would let it go. */
  reason?: string;
  remedy?: string;
}

/** A running cluster's resource that the cluster no longer refers to. */
export interface Orphan extends AuditedResource {
  cluster: string;
  type: Purpose['type'];
  /** Why it is only reported. */
  reason?: string;
  /** The prune that takes it. */
  command?: string;
}

export interface ProducerLeaks {
  producer: string;
  leaks: number;
  /** How many of them lack a mark that it should have set. */
  missingMarks: number;
  clusters: number;
  counts: Record<string, number>;
}

/** Use against a quota. The last three are amounts of it too. */
export interface QuotaUse {
  target: string;
  service: string;
  name: string;
  region?: string;
  used: number;
  /** Absent if there is none. */
  limit?: number;
  leaks: number;
  orphans: number;
  /** What the printed commands would remove of dead clusters and of orphans. */
  freeable: number;
}

export interface Totals {
  clusters: number;
  leaks: number;
  orphans: number;
  unowned: number;
  gaps: number;
}

export interface Change {
  list: 'clusters' | 'leaks' | 'unowned';
  target: string;
  kind: string;
  id: string;
  name: string;
  cluster?: string;
}

export interface Comparison {
  since: string;
  new: Change[];
  gone: Change[];
  /** Listed then and not now, where this audit did not see everything. */
  unseen: Change[];
}

/** What one target adds to an audit. */
export interface AuditPart {
  target: AuditedTarget;
  gaps: AuditGap[];
  notes: string[];
  clusters: AuditedCluster[];
  leaks: Leak[];
  orphans: Orphan[];
  unowned: AuditedResource[];
  quotas: QuotaUse[];
}

/** `--format json` prints it as it is. */
export interface AuditReport extends Omit<AuditPart, 'target'> {
  schemaVersion: 1;
  type: 'audit';
  generatedAt: string;
  /** The cluster that it was narrowed to. */
  cluster?: string;
  /** Orphans count as leaks here. */
  outcome: 'clean' | 'nothing-found' | 'leaks-found' | 'incomplete';
  exitCode: 0 | 1 | 4;
  /** `usage` is what the clusters hold. */
  totals: Totals & { usage: Required<Usage> };
  targets: (AuditedTarget & { totals: Totals })[];
  producers: ProducerLeaks[];
  comparison?: Comparison;
}
