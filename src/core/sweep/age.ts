// Works out a cluster's age when the cloud's dates are missing or cannot be trusted, from the time when a sweep first
// saw the cluster.
import { looksGenerated, type Resource } from '../../plugin/index.ts';
import { standsAlone } from '../audit/summary.ts';
import { digest } from '../digest.ts';
import { isMachine } from '../inventory.ts';
import type { Ownership } from '../ownership/ownership.ts';
import { type ClusterFacts, listCreationTimes } from './facts.ts';
import { findFirstRebuildTime, MAX_FINGERPRINTS, fingerprint } from './notices.ts';
import type { FirstSeen, SweepMark } from './types.ts';

const isDoubtful = ({ dating }: Resource): boolean => dating === 'doubtful';

function findFoundingTime(members: readonly Resource[]): number | undefined {
  return listCreationTimes(members.filter(({ dating }) => dating === 'founding')).at(-1);
}

/**
 * Returns a warning if all the cluster's resources are `mirrored`. The cluster may then run in a project, subscription
 * or vCenter that this scan does not cover.
 */
export function explainMaybeElsewhere(members: readonly Resource[]): string | undefined {
  return members.every(({ mirrored }) => mirrored !== undefined) ? members[0]?.mirrored : undefined;
}

/**
 * Returns the first-seen records after this scan. If a listing failed they are left unchanged, because the failure may
 * hide a cluster or a part of one.
 */
export function recordFirstSeen(
  ownership: Ownership,
  earlier: ReadonlyMap<string, FirstSeen>,
  now: number,
  marks: ReadonlyMap<string, SweepMark>,
): ReadonlyMap<string, FirstSeen> {
  if (ownership.inventory.gaps.length) return earlier;
  const records = new Map<string, FirstSeen>();
  for (const cluster of ownership.clusters()) {
    const own = ownership.listMembers(cluster).filter((one) => standsAlone(one) && one.mirrored === undefined);
    const stored = earlier.get(cluster);
    const known = stored && Date.parse(stored.seenAt) <= now ? stored : undefined;
    const first: FirstSeen = { cluster, seenAt: new Date(now).toISOString(), witnesses: [] };
    const mark = marks.get(cluster);
    const rebuiltAt = mark && findFirstRebuildTime(mark, own);
    if (rebuiltAt !== undefined) {
      // The id has been reused. The old cluster's leftovers must not make the new one look old, in this pass or a later
      // one.
      const seenAt = new Date(Math.min(rebuiltAt, now)).toISOString();
      records.set(cluster, { ...recordReusableId(own, first, undefined), seenAt, reused: true });
    } else if (looksGenerated(cluster)) {
      if (lacksDate(own)) records.set(cluster, known ?? first);
    } else if (own.some(isDoubtful) || (known && own.length)) {
      records.set(cluster, recordReusableId(own, first, known));
    }
  }
  return records;
}

function lacksDate(own: readonly Resource[]): boolean {
  if (own.some(isDoubtful)) return findFoundingTime(own) === undefined;
  return own.length > 0 && !listCreationTimes(own).length && !own.some(isMachine);
}

/**
 * Returns the record for an id that can be reused. The cluster counts as the same one while any of its recorded
 * machines exists or, if it has no machines, while its set of resources is unchanged.
 */
function recordReusableId(own: readonly Resource[], first: FirstSeen, known: FirstSeen | undefined): FirstSeen {
  const machines = own.filter(isMachine);
  const all = machines.length ? machines.map(fingerprint).sort() : [digest(own.map(fingerprint).sort().join())];
  const witnesses = all.slice(0, MAX_FINGERPRINTS);
  if (known?.witnesses.some((one) => all.includes(one))) return { ...known, witnesses };
  const isReused = known !== undefined && machines.length > 0;
  return { ...first, witnesses, reused: isReused || undefined };
}

/** Whether new machines have reused the cluster's id since the deletion notice was given. */
export function isNewerThan({ markedAt }: SweepMark, firstSeen: FirstSeen | undefined): boolean {
  return firstSeen?.reused === true && Date.parse(firstSeen.seenAt) > Date.parse(markedAt);
}

/**
 * Moves `createdAt` forward where the cloud's dates could make the cluster look too old. A cluster is no older than its
 * `founding` resource or, if it has none, than the time when a sweep first saw it.
 */
export function addMinimumAge(facts: ClusterFacts, members: readonly Resource[], firstSeen?: FirstSeen): ClusterFacts {
  const founded = findFoundingTime(members);
  const doubtful = members.some(isDoubtful);
  const isUndated = facts.createdAt === undefined && looksGenerated(firstSeen?.cluster ?? '');
  const needsFirstSeen = firstSeen?.reused || (founded === undefined && (doubtful || isUndated));
  const floor = needsFirstSeen ? firstSeen && Date.parse(firstSeen.seenAt) : founded;
  if (floor === undefined) return doubtful ? { ...facts, createdAt: undefined } : facts;
  return { ...facts, createdAt: Math.max(floor, founded ?? floor, facts.createdAt ?? floor) };
}
