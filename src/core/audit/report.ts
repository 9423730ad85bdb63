import { groupBy } from '../../plugin/index.ts';
import { sumUsage, countOccurrences } from './summary.ts';
import type { AuditPart, AuditReport, Leak, ProducerLeaks, Totals } from './types.ts';

export interface AuditOptions {
  /** In milliseconds since 1970. */
  now: number;
  cluster?: string;
  /** The lists that make the audit exit 4 unless they are empty. */
  failOn?: readonly Finding[];
}

export type Finding = 'leaks' | 'orphans' | 'unowned';

/** Combines the audits of several targets. A failed listing makes the outcome `incomplete`, whatever was found. */
export function assembleAudit(parts: readonly AuditPart[], { now, cluster, failOn = [] }: AuditOptions): AuditReport {
  const gaps = parts.flatMap((part) => part.gaps);
  const clusters = parts.flatMap((part) => part.clusters);
  const leaks = parts.flatMap((part) => part.leaks);
  const orphans = parts.flatMap((part) => part.orphans);
  const unowned = parts.flatMap((part) => part.unowned);
  const found = clusters.length > 0 || (cluster === undefined && unowned.length > 0);
  const notes = parts.flatMap(({ target, notes }) =>
    notes.map((note) => (parts.length > 1 ? `${target.key}: ${note}` : note)),
  );
  return {
    schemaVersion: 1,
    type: 'audit',
    generatedAt: new Date(now).toISOString(),
    cluster,
    ...concludeAudit({ gaps, leaks, orphans, unowned }, found, failOn),
    totals: { ...countTotals({ clusters, leaks, orphans, unowned, gaps }), usage: sumUsage(clusters) },
    targets: parts.map((part) => ({ ...part.target, totals: countTotals(part) })),
    gaps,
    notes,
    producers: groupByProducer(leaks),
    clusters,
    leaks,
    orphans,
    unowned,
    quotas: parts.flatMap((part) => part.quotas),
  };
}

function concludeAudit(
  lists: Pick<AuditPart, 'gaps' | Finding>,
  hasFoundAnything: boolean,
  failOn: readonly Finding[],
): Pick<AuditReport, 'outcome' | 'exitCode'> {
  if (lists.gaps.length) return { outcome: 'incomplete', exitCode: 1 };
  const exitCode = failOn.some((list) => lists[list].length) ? 4 : 0;
  if (lists.leaks.length || lists.orphans.length) return { outcome: 'leaks-found', exitCode };
  return { outcome: hasFoundAnything ? 'clean' : 'nothing-found', exitCode };
}

function countTotals({ clusters, leaks, orphans, unowned, gaps }: Pick<AuditPart, keyof Totals>): Totals {
  return {
    clusters: clusters.length,
    leaks: leaks.length,
    orphans: orphans.length,
    unowned: unowned.length,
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
