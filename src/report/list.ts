// Renders the table of clusters that `cloudreap list` prints.
import type { ListedCluster, ListReport } from '../core/audit/listing.ts';
import { pluralize } from '../core/words.ts';
import { formatTargets } from './audit/words.ts';
import { layOut, type Layout } from './layout.ts';
import { renderFailedListings } from './text-parts.ts';
import { formatAge, formatNotes, formatSkippedServices } from './wording.ts';

const NONE = '-';

export function renderListText(report: ListReport, layout: Layout = {}): string {
  const { clusters, targets, gaps } = report;
  const hasSeveralTargets = targets.length > 1;
  const rows = clusters.map((cluster) => [
    hasSeveralTargets ? cluster.target : '',
    cluster.id,
    cluster.state,
    formatAge(cluster.ageSeconds),
    `${cluster.machines}`,
    `${cluster.total}`,
    cluster.owner ?? NONE,
    formatProtection(cluster, layout),
  ]);
  const head = ['Target', 'Cluster', 'State', 'Age', 'Machines', 'Resources', 'Owner', 'Protection'];
  const skipped = [...new Set(targets.flatMap((target) => target.skipped))];
  const remarks = [
    ...formatNotes(report.notes),
    ...(skipped.length ? [formatSkippedServices(skipped)] : []),
    ...(gaps.length ? [`Incomplete: ${pluralize(gaps.length, 'listing')} failed, so there may be more.`] : []),
  ];
  const parts = [
    rows.length ? { head, rows, indent: 0, isComplete: true } : `No clusters were found in ${formatTargets(report)}.`,
    ...renderFailedListings(gaps, hasSeveralTargets),
    ...(remarks.length ? ['', ...remarks] : []),
  ];
  return layOut(parts, layout);
}

function formatProtection({ protection }: ListedCluster, { verbose }: Layout): string {
  if (!protection) return NONE;
  if (verbose) return protection.reason;
  return { keep: 'kept', until: `until ${protection.until}`, live: 'listed as live' }[protection.type];
}
