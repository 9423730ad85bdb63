import type { BatchReport } from '../report/combine.ts';
import type { KeepRule } from '../keep.ts';
import type { ClusterReport, Outcome } from '../report/describe.ts';
import type { SavedPlan } from '../plan/saved-plan.ts';
import type { Standing } from '../plan/standing.ts';

/** The plan or result of a prune. `--format json` prints it as it is. */
export interface PruneReport extends Omit<ClusterReport, 'cluster' | 'tags' | 'outcome' | keyof Standing> {
  command: 'prune';
  /** The cluster that it was narrowed to. */
  cluster?: string;
  outcome: Exclude<Outcome, 'destroyed'> | 'pruned';
}

export type RemovalReport = ClusterReport | PruneReport | BatchReport;

export function isBatch(report: RemovalReport): report is BatchReport {
  return 'clusters' in report;
}

/** Each cluster's report in a batch, or else the report itself. */
export function partsOf(report: RemovalReport): readonly RemovalReport[] {
  return isBatch(report) ? report.clusters : [report];
}

export function isPrune(report: RemovalReport): report is PruneReport {
  return 'command' in report;
}

/** Version 1 of a stored format. It has a type of its own, so that no release can take it for a destroy's plan. */
export interface SavedPrune
  extends Pick<SavedPlan, 'schemaVersion' | 'createdAt' | 'target' | 'connection' | 'aliases'> {
  type: 'saved-prune';
  cluster?: string;
  /** Paths. Each file is read again. */
  kubeconfigs: string[];
  olderThanSeconds: number;
  kinds?: string[];
  data: boolean;
  unowned: boolean;
  keep: KeepRule[];
  outcome: PruneReport['outcome'];
  gaps: PruneReport['gaps'];
  /** Those whose state is `planned` are the approved list. */
  resources: PruneReport['resources'];
}
