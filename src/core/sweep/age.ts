// A cluster's age where the cloud's dates are missing or cannot be trusted.
import { looksGenerated, type Resource } from '../../plugin/index.ts';
import { standsAlone } from '../audit/summary.ts';
import { digest } from '../digest.ts';
import { isMachine } from '../inventory.ts';
import type { Ownership } from '../ownership/ownership.ts';
import { type ClusterFacts, datesOf } from './facts.ts';
import { firstNewcomer, MAX_WITNESSES, witness } from './marks.ts';
import type { Sighting, SweepMark } from './types.ts';

const isDoubtful = ({ dating }: Resource): boolean => dating === 'doubtful';

function foundingDateOf(members: readonly Resource[]): number | undefined {
  return datesOf(members.filter(({ dating }) => dating === 'founding')).at(-1);
}

/** Why the cluster may live in a place that the scan does not cover, if nothing shows that it was ever here. */
export function whyMaybeElsewhere(members: readonly Resource[]): string | undefined {
  return members.every(({ mirrored }) => mirrored !== undefined) ? members[0]?.mirrored : undefined;
}

/** The sightings after this scan. One with a gap may hide a cluster or a part of it, and changes none. */
export function sightClusters(
  ownership: Ownership,
  earlier: ReadonlyMap<string, Sighting>,
  now: number,
  marks: ReadonlyMap<string, SweepMark>,
): ReadonlyMap<string, Sighting> {
  if (ownership.inventory.gaps.length) return earlier;
  const sightings = new Map<string, Sighting>();
  for (const cluster of ownership.clusters()) {
    const own = ownership.membersOf(cluster).filter((one) => standsAlone(one) && one.mirrored === undefined);
    const stored = earlier.get(cluster);
    const known = stored && Date.parse(stored.seenAt) <= now ? stored : undefined;
    const first: Sighting = { cluster, seenAt: new Date(now).toISOString(), witnesses: [] };
    const mark = marks.get(cluster);
    const rebornAt = mark && firstNewcomer(mark, own);
    if (rebornAt !== undefined) {
      // What the old cluster left stuck must not date the new one, in this pass or in any later.
      const seenAt = new Date(Math.min(rebornAt, now)).toISOString();
      sightings.set(cluster, { ...underChosenId(own, first, undefined), seenAt, reused: true });
    } else if (looksGenerated(cluster)) {
      if (lacksDate(own)) sightings.set(cluster, known ?? first);
    } else if (own.some(isDoubtful) || (known && own.length)) {
      sightings.set(cluster, underChosenId(own, first, known));
    }
  }
  return sightings;
}

function lacksDate(own: readonly Resource[]): boolean {
  if (own.some(isDoubtful)) return foundingDateOf(own) === undefined;
  return own.length > 0 && !datesOf(own).length && !own.some(isMachine);
}

/** It is the same cluster while one of its machines lasts or, with none, while nothing about it changes. */
function underChosenId(own: readonly Resource[], first: Sighting, known: Sighting | undefined): Sighting {
  const machines = own.filter(isMachine);
  const all = machines.length ? machines.map(witness).sort() : [digest(own.map(witness).sort().join())];
  const witnesses = all.slice(0, MAX_WITNESSES);
  if (known?.witnesses.some((one) => all.includes(one))) return { ...known, witnesses };
  return { ...first, witnesses, reused: (known && machines.length > 0) || undefined };
}

/** Whether the id has been taken by new machines since the mark was made. */
export function isNewerThan({ markedAt }: SweepMark, sighting: Sighting | undefined): boolean {
  return sighting?.reused === true && Date.parse(sighting.seenAt) > Date.parse(markedAt);
}

/** A cluster is no older than what founded it or, failing that, than its first sighting. */
export function withLeastAge(facts: ClusterFacts, members: readonly Resource[], sighting?: Sighting): ClusterFacts {
  const founded = foundingDateOf(members);
  const doubtful = members.some(isDoubtful);
  const isUndated = facts.createdAt === undefined && looksGenerated(sighting?.cluster ?? '');
  const needsSighting = sighting?.reused || (founded === undefined && (doubtful || isUndated));
  const floor = needsSighting ? sighting && Date.parse(sighting.seenAt) : founded;
  if (floor === undefined) return doubtful ? { ...facts, createdAt: undefined } : facts;
  return { ...facts, createdAt: Math.max(floor, founded ?? floor, facts.createdAt ?? floor) };
}
