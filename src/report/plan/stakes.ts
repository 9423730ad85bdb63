// The first lines of a plan, which a person must read before approving it: the cluster's state and age, and the data
// that would be lost.
import { type ClusterState, countOccurrences } from '../../core/audit/summary.ts';
import { listSome } from '../../core/inventory.ts';
import { type DataTotal, sumData, listUnread } from '../../core/plan/data.ts';
import type { Report } from '../../core/reports/model.ts';
import { pluralize, toSentence } from '../../core/words.ts';
import { formatMonthlyCost } from '../cost.ts';
import { formatAge, formatCounts } from '../wording.ts';
import { groupByAction } from './entries.ts';
import { findWords } from './words.ts';

const STATES: Readonly<Record<ClusterState, string>> = {
  running: 'is running',
  stopped: 'is stopped',
  remains: 'has no machines left',
  unknown: 'may be running',
};

const STATE_LABELS: Readonly<Record<ClusterState, string>> = {
  running: 'running',
  stopped: 'stopped',
  remains: 'with no machines left',
  unknown: 'possibly running',
};

const MAX_UNLISTED_NAMED = 3;

export function formatDataAtStake({ count, gb, unsized, unlisted }: DataTotal): string {
  const unread = unlisted && `could not list ${listSome(unlisted, MAX_UNLISTED_NAMED)}`;
  if (!count) return unread ? `unknown (${unread})` : 'no data';
  const parts = [
    count > unsized && `${Math.round(gb * 10) / 10} GB in ${pluralize(count - unsized, 'resource')}`,
    unsized && `${pluralize(unsized, 'resource')} of unknown size`,
  ];
  return parts.filter(Boolean).join(', and ') + (unread ? `, and possibly more (${unread})` : '');
}

function describeCluster({ state, ageSeconds, caution, extendedUntil, tags }: Report): string[] {
  if (state === undefined) return [];
  const subject = tags ? 'The tagged group' : 'The cluster';
  return [
    `${subject} ${STATES[state]}, and ${ageSeconds === undefined ? 'its age is unknown' : `is ${formatAge(ageSeconds)} old`}.`,
    ...(caution ? [`Warning: ${toSentence(caution)}`] : []),
    ...(extendedUntil ? [`Warning: The cluster has been extended until ${extendedUntil}.`] : []),
  ];
}

function describeClusters(clusters: readonly Report[]): string[] {
  const ages = clusters.flatMap(({ ageSeconds }) => ageSeconds ?? []);
  const states = formatCounts(
    countOccurrences(
      clusters.flatMap(({ state, resources }) => (resources.length && state ? STATE_LABELS[state] : [])),
    ),
  );
  return states
    ? [`Selected clusters: ${states}.${ages.length ? ` The youngest is ${formatAge(Math.min(...ages))} old.` : ''}`]
    : [];
}

/** With a price list, says what the resources cost that the run would delete or has deleted. */
export function describeSaving(report: Report): string[] {
  const { cost, type } = report;
  if (!cost || !groupByAction(report).deleted.length) return [];
  return [`Cost of what ${type === 'plan' ? 'would be' : 'was'} deleted: ${formatMonthlyCost(cost)}.`];
}

export function describeStakes(report: Report): string[] {
  if (
    report.type !== 'plan' ||
    report.outcome === 'nothing-found' ||
    report.refusal !== undefined ||
    findWords(report).tagHeadings
  )
    return [];
  const data = { ...sumData(groupByAction(report).deleted), unlisted: listUnread(report.gaps, report.skipped) };
  return [
    ...(report.clusters ? describeClusters(report.clusters) : describeCluster(report)),
    data.count || data.unlisted
      ? `Data that would be lost: ${formatDataAtStake(data)}.`
      : 'No data would be lost, apart from what is on root disks.',
    ...describeSaving(report),
  ];
}
