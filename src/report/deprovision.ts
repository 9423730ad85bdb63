import { listNames } from '../core/inventory.ts';
import type { Entry, Report } from '../core/reports/model.ts';
import { toSentence } from '../core/words.ts';
import { groupBy } from '../plugin/index.ts';
import { filterByState, listNotes, listSuspects, formatSuspect } from './plan/entries.ts';
import { formatSummary } from './plan/words.ts';
import { layOut } from './layout.ts';
import { formatFailedListing, formatBlock, formatNotes } from './wording.ts';

/**
 * Summarises the result of a Hive deprovision. The most important lines come first, because the text is truncated to
 * fit the container's termination log.
 */
export function formatVerdict(report: Report): string {
  const stuck = filterByState(report, 'blocked', 'failed', 'held', 'unconfirmed');
  const causes = [...groupBy(stuck, formatBlock)].map(
    ([block, group]) => `${toSentence(formatStateAndNames(group))} ${block ?? ''}`,
  );
  return layOut([
    `${report.type === 'plan' ? 'Shadow run of cluster' : 'Cluster'} ${report.cluster}. ${formatSummary(report)}`,
    ...causes,
    ...report.gaps.map((gap) => `Could not list ${gap.scope}: ${formatFailedListing(gap)}`),
    ...formatNotes(listNotes(report)),
    ...listSuspects(report).flatMap((entry) => (entry.state === 'stays' ? formatSuspect(entry) : [])),
  ]);
}

function formatStateAndNames(entries: readonly Entry[]): string {
  const { state } = entries[0] as Entry;
  return `${state === 'held' ? 'postponed' : state}: ${listNames(entries)}`;
}
