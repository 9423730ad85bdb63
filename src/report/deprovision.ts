import { listNames } from '../core/inventory.ts';
import type { ClusterReport, ResourceReport } from '../core/report/describe.ts';
import { groupBy } from '../plugin/index.ts';
import { noteLines, page } from './text-layout.ts';
import { clusterSummary, gapText, holdText, inState, suspectsIn, suspectText } from './wording.ts';

/** Hive's arguments are fixed, so a remedy has to name the setting where a destroy's names the flag. */
export function replaceFlagsWithSettings(report: ClusterReport): ClusterReport {
  const reword = (remedy: string): string =>
    remedy
      .replaceAll(/\bpass (?=--(include|alias|keep-data|delete-retained)\b)/g, 'set ')
      .replaceAll(/--(include|alias) ('[^']*'|[^\s,;]+)/g, '"$1: [$2]"')
      .replaceAll('--delete-retained', '"deleteRetained: true"')
      .replaceAll('--keep-data', '"keepData: true"');
  const resources = report.resources.map((entry) =>
    entry.remedy ? { ...entry, remedy: reword(entry.remedy) } : entry,
  );
  return { ...report, resources };
}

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
