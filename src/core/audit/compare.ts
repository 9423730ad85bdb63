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
  const placesNow = placesOf(report);
  const placesThen = placesOf(earlier);
  const now = entriesOf(report, placesNow);
  const then = entriesOf(earlier, placesThen);
  const seenThen = new Set(placesThen.values());
  const seenInFull = new Set(
    report.targets.flatMap(({ key, skipped }) => {
      const before = earlier.targets.find((target) => placesThen.get(target.key) === placesNow.get(key));
      const skipsMore = skipped.some((service) => !before?.skipped.includes(service));
      return skipsMore || report.gaps.some(({ target }) => target === key) ? [] : [placesNow.get(key)];
    }),
  );
  const inScope = ({ cluster }: Change): boolean =>
    report.cluster === undefined || cluster === undefined || cluster === report.cluster;
  const missing = onlyIn(then, now).filter(inScope);
  const hasGone = ({ target }: Change): boolean => seenInFull.has(placesThen.get(target));
  const comparison = {
    since: earlier.generatedAt,
    new: onlyIn(now, then),
    gone: missing.filter(hasGone),
    unseen: missing.filter((change) => !hasGone(change)),
  };
  const sawLess =
    earlier.gaps.length > 0 ||
    earlier.targets.some(({ skipped }) => skipped.length > 0) ||
    (earlier.cluster !== undefined && earlier.cluster !== report.cluster) ||
    [...placesNow.values()].some((place) => !seenThen.has(place));
  const caveat = 'the earlier audit did not see all that this one does, so what is listed as new may be older';
  const notes = [...report.notes];
  if (sawLess && comparison.new.length) notes.push(caveat);
  return { ...report, notes, comparison };
}

/**
 * Maps each target's key to its provider and id. Targets are matched by these, because a name in the config may change.
 */
function placesOf({ targets }: Comparable): Map<string, string> {
  return new Map(targets.flatMap(({ key, provider, id }) => (id === undefined ? [] : [[key, `${provider} ${id}`]])));
}

function entriesOf(audit: Comparable, places: ReadonlyMap<string, string>): Map<string, Change> {
  const entries = new Map<string, Change>();
  const add = (list: Change['list'], { target, kind, id, name }: Named, cluster?: string): void => {
    entries.set(JSON.stringify([list, places.get(target), kind, id]), { list, target, kind, id, name, cluster });
  };
  for (const { target, id } of audit.clusters) add('clusters', { target, kind: 'cluster', id, name: id }, id);
  for (const leak of audit.leaks) add('leaks', leak, leak.cluster);
  for (const resource of audit.unowned) add('unowned', resource);
  return entries;
}

function onlyIn(these: ReadonlyMap<string, Change>, those: ReadonlyMap<string, Change>): Change[] {
  return [...these].flatMap(([identity, change]) => (those.has(identity) ? [] : [change]));
}
