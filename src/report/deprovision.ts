import { listNames } from '../core/inventory.ts';
import type { Entry, Report } from '../core/reports/model.ts';
import { groupBy } from '../plugin/index.ts';
import { inState, listSuspects, formatSuspect } from './plan/entries.ts';
import { formatSummary } from './plan/words.ts';
import { noteLines, page } from './text-layout.ts';
import { formatGap, formatBlock } from './wording.ts';

/** What an operator needs first comes first, since a termination log is cut short. */
export function formatVerdict(report: Report): string {
  const stuck = inState(report, 'blocked', 'failed', 'held', 'unconfirmed');
  const causes = [...groupBy(stuck, formatBlock)].map(([why, group]) => `${namesOf(group)}: ${why}`);
  return page([
    `${report.type === 'plan' ? 'Shadow run of' : 'Cluster'} ${report.cluster}. ${formatSummary(report)}`,
    ...causes,
    ...report.gaps.map((gap) => `Could not see ${gap.scope}: ${formatGap(gap)}`),
    ...noteLines(report.notes),
    ...listSuspects(report).flatMap((entry) => (entry.state === 'stays' ? formatSuspect(entry) : [])),
  ]);
}

function namesOf(entries: readonly Entry[]): string {
  return `${entries[0]?.state} ${listNames(entries)}`;
}
