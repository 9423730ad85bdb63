// Compares an audit with an earlier one.
import type { AuditedTarget, AuditReport, Change } from './types.ts';

type Named = Pick<Change, 'target' | 'kind' | 'id' | 'name'>;

/** The fields of an audit that a comparison reads. */
export interface Comparable {
  generatedAt: string;
  cluster?: string;
  targets: Pick<AuditedTarget, 'key' | 'provider' | 'id' | 'skipped'>[];
  gaps: { target: string }[];
  clusters: Pick<Change, 'target' | 'id'>[];
  leaks: (Named & { cluster: string })[];
  unowned: Named[];
}

/**
 * Adds to the report what is new and what is gone. A missing entry counts as gone only if this audit had no failed
 * listing in its target and skipped no further service. Otherwise it is listed as unseen.
 */
export function compareAudits(report: AuditReport, earlier: Comparable): AuditReport {
  const idsNow = indexTargetIds(report);
  const idsThen = indexTargetIds(earlier);
  const now = indexEntries(report, idsNow);
  const then = indexEntries(earlier, idsThen);
  const seenThen = new Set(idsThen.values());
  const seenInFull = new Set(
    report.targets.flatMap(({ key, skipped }) => {
      const before = earlier.targets.find((target) => idsThen.get(target.key) === idsNow.get(key));
      const skipsMore = skipped.some((service) => !before?.skipped.includes(service));
      return skipsMore || report.gaps.some(({ target }) => target === key) ? [] : [idsNow.get(key)];
    }),
  );
  const inScope = ({ cluster }: Change): boolean =>
    report.cluster === undefined || cluster === undefined || cluster === report.cluster;
  const missing = listOnlyIn(then, now).filter(inScope);
  const isGone = ({ target }: Change): boolean => seenInFull.has(idsThen.get(target));
  const comparison = {
    since: earlier.generatedAt,
    new: listOnlyIn(now, then),
    gone: missing.filter(isGone),
    unseen: missing.filter((change) => !isGone(change)),
  };
  const sawLess =
    earlier.gaps.length > 0 ||
    earlier.targets.some(({ skipped }) => skipped.length > 0) ||
    (earlier.cluster !== undefined && earlier.cluster !== report.cluster) ||
    [...idsNow.values()].some((targetId) => !seenThen.has(targetId));
  const caveat =
    'the earlier audit covered less than this one, so some entries that are listed as new may have existed then';
  const notes = [...report.notes];
  if (sawLess && comparison.new.length) notes.push(caveat);
  return { ...report, notes, comparison };
}

/**
 * Maps each target's key to its provider and id. Targets are matched by these, because a name in the config may change.
 */
function indexTargetIds({ targets }: Comparable): Map<string, string> {
  return new Map(targets.flatMap(({ key, provider, id }) => (id === undefined ? [] : [[key, `${provider} ${id}`]])));
}

function indexEntries(audit: Comparable, targetIds: ReadonlyMap<string, string>): Map<string, Change> {
  const entries = new Map<string, Change>();
  const add = (list: Change['list'], { target, kind, id, name }: Named, cluster?: string): void => {
    entries.set(JSON.stringify([list, targetIds.get(target), kind, id]), { list, target, kind, id, name, cluster });
  };
  for (const { target, id } of audit.clusters) add('clusters', { target, kind: 'cluster', id, name: id }, id);
  for (const leak of audit.leaks) add('leaks', leak, leak.cluster);
  for (const resource of audit.unowned) add('unowned', resource);
  return entries;
}

function listOnlyIn(these: ReadonlyMap<string, Change>, those: ReadonlyMap<string, Change>): Change[] {
  return [...these].flatMap(([identity, change]) => (those.has(identity) ? [] : [change]));
}
