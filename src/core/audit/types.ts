import type { Gap, Purpose, Usage } from '../../plugin/index.ts';
import type { Verdict } from '../ownership/verdict.ts';
import type { ResourceReport } from '../reports/fields.ts';
import type { ClusterSummary } from './summary.ts';

export interface AuditedTarget {
  /** The value of `target` in this target's entries: its name in the config, or else its id. */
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

export interface ClusterProtection {
  /** `keep` has no end, `until` is an extension or an expiry time, and `live` is an entry in a live source. */
  type: 'keep' | 'until' | 'live';
  reason: string;
  until?: string;
}

export interface AuditedCluster extends ClusterSummary, Removal {
  target: string;
  /** The values of its owner tags. */
  owner?: string;
  protection?: ClusterProtection;
  leaks: number;
  orphans: number;
  /** How many of its resources a destroy would have to leave for a person to decide. */
  blocked: number;
  /** The cluster has no machine, and one of its resources is younger than the minimum age. */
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
  /** The tool that probably created the resource, or `unknown`. */
  producer: string;
  missingMark?: string;
  maybeInstalling: boolean;
  /** For an attachment: the key of the borrowed resource that contains it. */
  host?: string;
  /** Why the suggested command would keep the resource. `remedy` says how to have it deleted. */
  reason?: string;
  remedy?: string;
}

/** A running cluster's resource that the cluster no longer refers to. */
export interface Orphan extends AuditedResource {
  cluster: string;
  type: Purpose['type'];
  /** Why a prune would only report it, and not delete it. */
  reason?: string;
  /** The prune command that deletes it. */
  command?: string;
}

export interface ProducerLeaks {
  producer: string;
  leaks: number;
  /** How many of the leaks lack an ownership tag that the producer should have set. */
  missingMarks: number;
  clusters: number;
  counts: Record<string, number>;
}

/** The use of one quota. `leaks`, `orphans` and `freeable` are amounts of that quota, in the same unit as `used`. */
export interface QuotaUse {
  target: string;
  service: string;
  name: string;
  region?: string;
  used: number;
  /** Absent if the quota is unlimited. */
  limit?: number;
  leaks: number;
  orphans: number;
  /** How much the suggested commands would free by deleting leftovers and orphans. */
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
  /** Entries of the earlier audit that are missing now, in a target that this audit could not read completely. */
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

/** The report of an audit, exactly as `--format json` prints it. */
export interface AuditReport extends Omit<AuditPart, 'target'> {
  schemaVersion: 1;
  type: 'audit';
  generatedAt: string;
  /** The cluster that it was narrowed to. */
  cluster?: string;
  /** Orphans count as leaks here. */
  outcome: 'clean' | 'nothing-found' | 'leaks-found' | 'incomplete';
  exitCode: 0 | 1 | 4;
  /** `usage` is the quota that the clusters use. */
  totals: Totals & { usage: Required<Usage> };
  targets: (AuditedTarget & { totals: Totals })[];
  producers: ProducerLeaks[];
  comparison?: Comparison;
}
