import { groupBy } from '../../plugin/index.ts';
import { combineCosts } from '../cost/total.ts';
import { sortActions } from './actions.ts';
import { sumUsage, countOccurrences } from './summary.ts';
import type { AuditPart, AuditReport, Leak, ProducerLeaks, Totals, Waste } from './types.ts';
import { combineBreakdowns, sumWaste } from './waste.ts';

export interface AuditOptions {
  /** In milliseconds since 1970. */
  now: number;
  cluster?: string;
  /** The lists that make the audit exit 4 unless they are empty. */
  failOn?: readonly Finding[];
}

export type Finding = 'leaks' | 'orphans' | 'unowned' | 'untagged';

/** Combines the audits of several targets. A failed listing makes the outcome `incomplete`, whatever was found. */
export function assembleAudit(parts: readonly AuditPart[], { now, cluster, failOn = [] }: AuditOptions): AuditReport {
  const gaps = parts.flatMap((part) => part.gaps);
  const clusters = parts.flatMap((part) => part.clusters);
  const leaks = parts.flatMap((part) => part.leaks);
  const orphans = parts.flatMap((part) => part.orphans);
  const unowned = parts.flatMap((part) => part.unowned);
  const untagged = parts.flatMap((part) => part.untagged);
  const groups = parts.flatMap((part) => part.groups);
  const cost = combineBreakdowns(parts.flatMap((part) => part.cost ?? []));
  const waste = sumWaste({ leaks, orphans, unowned, cost }, cluster);
  const notes = parts.flatMap(({ target, notes }) =>
    notes.map((note) => (parts.length > 1 ? `${target.key}: ${note}` : note)),
  );
  return {
    schemaVersion: 1,
    type: 'audit',
    generatedAt: new Date(now).toISOString(),
    cluster,
    ...concludeAudit({ gaps, leaks, orphans, unowned, untagged, clusters }, waste, failOn),
    totals: { ...countTotals({ clusters, leaks, orphans, unowned, untagged, gaps }), usage: sumUsage(clusters) },
    waste,
    cost,
    targets: parts.map((part) => ({
      ...part.target,
      totals: countTotals(part),
      waste: sumWaste(part, cluster),
      cost: combineCosts([part.cost]),
    })),
    gaps,
    notes,
    actions: sortActions(parts.flatMap((part) => part.actions)),
    producers: groupByProducer(leaks),
    clusters,
    leaks,
    orphans,
    unowned,
    untagged,
    groups,
    quotas: parts.flatMap((part) => part.quotas),
  };
}

function concludeAudit(
  lists: Pick<AuditPart, 'gaps' | 'clusters' | Finding>,
  waste: Waste,
  failOn: readonly Finding[],
): Pick<AuditReport, 'outcome' | 'exitCode'> {
  if (lists.gaps.length) return { outcome: 'incomplete', exitCode: 1 };
  const exitCode = failOn.some((list) => lists[list].length) ? 4 : 0;
  if (lists.leaks.length || lists.orphans.length) return { outcome: 'leaks-found', exitCode };
  if (waste.resources) return { outcome: 'waste-found', exitCode };
  return { outcome: lists.clusters.length ? 'clean' : 'nothing-found', exitCode };
}

function countTotals({ clusters, leaks, orphans, unowned, untagged, gaps }: Pick<AuditPart, keyof Totals>): Totals {
  return {
    clusters: clusters.length,
    leaks: leaks.length,
    orphans: orphans.length,
    unowned: unowned.length,
    untagged: untagged.length,
    gaps: gaps.length,
  };
}

/** Groups entries by target and cluster, in the order in which they are listed. */
export function byCluster<Entry extends Pick<Leak, 'target' | 'cluster'>>(entries: readonly Entry[]): Entry[][] {
  return [...groupBy(entries, ({ target, cluster }) => JSON.stringify([target, cluster])).values()];
}

function groupByProducer(leaks: readonly Leak[]): ProducerLeaks[] {
  const groups = [...groupBy(leaks, ({ producer }) => producer)].map(([producer, group]) => ({
    producer,
    leaks: group.length,
    missingMarks: group.filter(({ type }) => type === 'missing-mark').length,
    clusters: byCluster(group).length,
    counts: countOccurrences(group.map(({ kind }) => kind)),
  }));
  // A missing ownership tag is the producer's own fault, so it ranks above the leftovers of a teardown.
  return groups.sort(
    (a, b) => b.missingMarks - a.missingMarks || b.leaks - a.leaks || (a.producer < b.producer ? -1 : 1),
  );
}
