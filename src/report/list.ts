// Renders the table of clusters, or of resources, that `cloudreap list` prints.
import type { ListedCluster, ListReport } from '../core/audit/listing.ts';
import type { ListedResource } from '../core/audit/types.ts';
import { pluralize } from '../core/words.ts';
import { formatTargets } from './audit/words.ts';
import { formatCostCell } from './cost.ts';
import { layOut, type Layout, type TextTable } from './layout.ts';
import { toJsonChunks } from './plain.ts';
import { renderFailedListings } from './text-parts.ts';
import { formatAge, formatNotes, formatProtection, formatSkippedServices, formatUsage } from './wording.ts';

export type ListFormat = 'text' | 'json' | 'csv';

const NONE = '-';

export async function renderList(report: ListReport, format: ListFormat, layout: Layout): Promise<Iterable<string>> {
  if (format === 'json') return toJsonChunks(report);
  return [format === 'csv' ? (await import('./csv.ts')).renderListCsv(report) : renderListText(report, layout)];
}

export function renderListText(report: ListReport, layout: Layout = {}): string {
  const { resources, targets, gaps } = report;
  const table = resources ? tabulateResources(resources, report, layout) : tabulateClusters(report, layout);
  const skipped = [...new Set(targets.flatMap((target) => target.skipped))];
  const remarks = [
    ...formatNotes(report.notes),
    ...(skipped.length ? [formatSkippedServices(skipped)] : []),
    ...(gaps.length ? [`Incomplete: ${pluralize(gaps.length, 'listing')} failed, so there may be more.`] : []),
  ];
  const nothing = `No ${resources ? 'resources' : 'clusters'} were found in ${formatTargets(report)}.`;
  const parts = [
    table.rows.length ? { ...table, indent: 0, isComplete: true } : nothing,
    ...renderFailedListings(gaps, targets.length > 1),
    ...(remarks.length ? ['', ...remarks] : []),
  ];
  return layOut(parts, layout);
}

function tabulateClusters({ clusters, targets }: ListReport, { verbose }: Layout): TextTable {
  const describeProtection = ({ protection }: ListedCluster): string | undefined =>
    verbose ? protection?.reason : formatProtection(protection);
  const rows = clusters.map((cluster) => [
    targets.length > 1 ? cluster.target : '',
    cluster.id,
    cluster.state,
    formatAge(cluster.ageSeconds),
    `${cluster.machines}`,
    `${cluster.total}`,
    formatCostCell(cluster.cost),
    cluster.owner ?? NONE,
    describeProtection(cluster) || NONE,
  ]);
  return {
    head: ['Target', 'Cluster', 'State', 'Age', 'Machines', 'Resources', 'Per month', 'Owner', 'Protection'],
    rows,
  };
}

function tabulateResources(
  resources: readonly ListedResource[],
  { targets, currency }: ListReport,
  { verbose }: Layout,
): TextTable {
  const rows = resources.map((one) => [
    targets.length > 1 ? one.target : '',
    one.kind,
    one.name || one.id,
    verbose ? one.id : '',
    formatAge(one.ageSeconds),
    one.category,
    one.owner ?? NONE,
    one.category === 'cloud' ? '' : formatCostCell(one, currency),
    verbose ? formatUsage(one.usage) : '',
    one.cluster ?? one.group ?? NONE,
  ]);
  const head = ['Target', 'Kind', 'Name', 'Id', 'Age', 'Category', 'Owner', 'Per month', 'Uses', 'Belongs to'];
  return { head, rows, clips: 'Name' };
}
