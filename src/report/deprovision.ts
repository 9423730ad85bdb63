import { listNames } from '../core/inventory.ts';
import type { Entry, Report } from '../core/reports/model.ts';
import { groupBy } from '../plugin/index.ts';
import { filterByState, listSuspects, formatSuspect } from './plan/entries.ts';
import { formatSummary } from './plan/words.ts';
import { renderNotes, joinLines } from './text-layout.ts';
import { formatFailedListing, formatBlock } from './wording.ts';

/**
 * Summarises the result of a Hive deprovision. The most important lines come first, because the text is truncated to
 * fit the container's termination log.
 */
export function formatVerdict(report: Report): string {
  const stuck = filterByState(report, 'blocked', 'failed', 'held', 'unconfirmed');
  const causes = [...groupBy(stuck, formatBlock)].map(([block, group]) => `${formatStateAndNames(group)}: ${block}`);
  return joinLines([
    `${report.type === 'plan' ? 'Shadow run of' : 'Cluster'} ${report.cluster}. ${formatSummary(report)}`,
    ...causes,
    ...report.gaps.map((gap) => `Could not see ${gap.scope}: ${formatFailedListing(gap)}`),
    ...renderNotes(report.notes),
    ...listSuspects(report).flatMap((entry) => (entry.state === 'stays' ? formatSuspect(entry) : [])),
  ]);
}

function formatStateAndNames(entries: readonly Entry[]): string {
  return `${entries[0]?.state} ${listNames(entries)}`;
}
