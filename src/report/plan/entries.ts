// Selects and groups a report's entries by what the run does with them.
import { formatName } from '../../core/inventory.ts';
import type { Entry, Report } from '../../core/reports/model.ts';
import { formatBlock } from '../wording.ts';

export function filterByState({ resources }: Pick<Report, 'resources'>, ...states: Entry['state'][]): Entry[] {
  return resources.filter(({ state }) => states.includes(state));
}

/**
 * Groups the entries into those that are deleted, those that are detached, and those that should be removed but remain.
 */
export function groupByAction(
  report: Pick<Report, 'resources'>,
): Record<'deleted' | 'detached' | 'remaining', Entry[]> {
  const removed = filterByState(report, 'planned', 'deleted', 'detached');
  const deleted = removed.filter(({ action }) => action === 'delete');
  const keys = new Set(deleted.map(({ key }) => key));
  // An attachment is not worth reporting if the resource that holds it is deleted too.
  const detached = removed.filter(({ action, host = '' }) => action === 'detach' && !keys.has(host));
  return { deleted, detached, remaining: filterByState(report, 'blocked', 'held', 'failed', 'left') };
}

/** Lists the resources that probably belong to the cluster, but are kept because nothing proves it. */
export function listSuspects(report: Pick<Report, 'resources'>): Entry[] {
  return filterByState(report, 'stays', 'blocked').filter(({ verdict }) => verdict === 'suspected');
}

export function formatSuspect(entry: Entry): string {
  if (entry.state === 'blocked') return formatBlock(entry) ?? formatName(entry);
  return `${formatName(entry)} is suspected: ${entry.evidence[0]} (${formatBlock(entry)})`;
}

export function formatActionCounts(report: Report): string {
  const { deleted, detached } = groupByAction(report);
  const unconfirmed = filterByState(report, 'unconfirmed').length;
  return report.type === 'plan'
    ? `${deleted.length} to delete, ${detached.length} to detach`
    : `${deleted.length} deleted, ${detached.length} detached${unconfirmed ? `, ${unconfirmed} unconfirmed` : ''}`;
}

/** Returns each cluster's report if the run covers several clusters, and otherwise the report itself. */
export function listClusterReports(report: Report): readonly Report[] {
  return report.clusters ?? [report];
}
