import { listNames } from '../core/inventory.ts';
import type { Entry, Report } from '../core/reports/model.ts';
import { groupBy } from '../plugin/index.ts';
import { inState, suspectsIn, suspectText } from './plan/entries.ts';
import { formatSummary } from './plan/words.ts';
import { noteLines, page } from './text-layout.ts';
import { gapText, holdText } from './wording.ts';

/** What an operator needs first comes first, since a termination log is cut short. */
export function verdictText(report: Report): string {
  const stuck = inState(report, 'blocked', 'failed', 'held', 'unconfirmed');
  const causes = [...groupBy(stuck, holdText)].map(([why, group]) => `${namesOf(group)}: ${why}`);
  return page([
    `${report.type === 'plan' ? 'Shadow run of' : 'Cluster'} ${report.cluster}. ${formatSummary(report)}`,
    ...causes,
    ...report.gaps.map((gap) => `Could not see ${gap.scope}: ${gapText(gap)}`),
    ...noteLines(report.notes),
    ...suspectsIn(report).flatMap((entry) => (entry.state === 'stays' ? suspectText(entry) : [])),
  ]);
}

function namesOf(entries: readonly Entry[]): string {
  return `${entries[0]?.state} ${listNames(entries)}`;
}
