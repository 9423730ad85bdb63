import { listNames } from '../core/inventory.ts';
import type { ClusterReport, ResourceReport } from '../core/plan/result.ts';
import { groupBy } from '../plugin/index.ts';
import { noteLines, page } from './text-layout.ts';
import { clusterSummary, gapText, holdText, inState, suspectsIn, suspectText } from './wording.ts';

/** What an operator needs first comes first, since a termination log is cut short. */
export function verdictText(report: ClusterReport): string {
  const stuck = inState(report, 'blocked', 'failed', 'held', 'unconfirmed');
  const causes = [...groupBy(stuck, holdText)].map(([why, group]) => `${namesOf(group)}: ${why}`);
  return page([
    `${report.type === 'plan' ? 'Shadow run of' : 'Cluster'} ${report.cluster}. ${clusterSummary(report)}`,
    ...causes,
    ...report.gaps.map((gap) => `Could not see ${gap.scope}: ${gapText(gap)}`),
    ...noteLines(report.notes),
    ...suspectsIn(report).flatMap((entry) => (entry.state === 'stays' ? suspectText(entry) : [])),
  ]);
}

function namesOf(entries: readonly ResourceReport[]): string {
  return `${entries[0]?.state} ${listNames(entries)}`;
}
