import type { KeepPolicy } from '../../core/keep.ts';
import type { SavedConnection } from '../../core/plan/saved-plan.ts';
import type { PruneReport, SavedPrune } from '../../core/prune/report.ts';
import type { PruneRequest } from '../../operations/prune/plan.ts';

export function toSavedPrune(
  { cluster, aliases = [], olderThanMs, kinds, data = false, unowned = false, keep = [] }: PruneRequest,
  { target, outcome, gaps, resources }: PruneReport,
  { connection, kubeconfigs }: { connection: SavedConnection; kubeconfigs: string[] },
  now: number,
): SavedPrune {
  return {
    schemaVersion: 1,
    type: 'saved-prune',
    createdAt: new Date(now).toISOString(),
    cluster,
    target,
    connection,
    aliases: [...aliases],
    kubeconfigs,
    olderThanSeconds: olderThanMs / 1000,
    kinds: kinds && [...kinds],
    data,
    unowned,
    keep: [...keep],
    outcome,
    gaps,
    resources,
  };
}

/** Keep rules from then and from now both hold. */
export function pruneToApply(saved: SavedPrune, now: KeepPolicy): PruneRequest {
  const { cluster, aliases, kinds, data, unowned } = saved;
  return {
    cluster,
    aliases,
    kinds,
    data,
    unowned,
    olderThanMs: saved.olderThanSeconds * 1000,
    keep: [...saved.keep, ...(now.keep ?? [])],
    keepData: now.keepData,
    approved: new Set(saved.resources.flatMap(({ key, state }) => (state === 'planned' ? [key] : []))),
  };
}

/** Names what the saved plan lists, is still there, and is no longer an orphan. */
export function withLapses(report: PruneReport, saved: SavedPrune, exists: (key: string) => boolean): PruneReport {
  const now = new Map(report.resources.map((entry) => [entry.key, entry]));
  const lapsed = saved.resources.filter(
    ({ key, state }) => state === 'planned' && exists(key) && (now.get(key)?.state ?? 'stays') === 'stays',
  );
  const notes = lapsed.map(
    ({ key, kind, name, id }) =>
      `skipped ${kind} ${name || id}, which the plan lists: ${now.get(key)?.reason ?? 'it is no longer an orphan'}`,
  );
  return { ...report, notes: [...report.notes, ...notes] };
}
