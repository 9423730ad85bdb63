import { looksGenerated, type Resource } from '../../plugin/index.ts';
import { standsAlone } from '../audit/summary.ts';
import { digest } from '../digest.ts';
import type { Plan } from '../plan/plan.ts';
import { CLOCK_SLACK_MS, type ClusterFacts, listCreationTimes } from './facts.ts';
import type { SweepMark } from './types.ts';

export const MAX_FINGERPRINTS = 8;

/** Some clouds make a key from a name, so the date is part of what a resource is. */
export const fingerprint = ({ key, createdAt }: Resource): string => digest(`${key} ${createdAt}`);

/** What stays or goes last, so that a teardown that was cut short leaves one of them. */
export function listFingerprints({ steps, blocks }: Plan): string[] {
  const lastFirst = [...steps.map(({ resource }) => resource).reverse(), ...blocks.keys()];
  const held = [...blocks.keys()].filter(standsAlone).slice(0, MAX_FINGERPRINTS / 2);
  return [...new Set([...held, ...lastFirst])].slice(0, MAX_FINGERPRINTS).map(fingerprint);
}

/** Whether the mark was made for this very cluster, and not for an earlier one with its id or by a wrong clock. */
export function markFits(mark: SweepMark, members: readonly Resource[], facts: ClusterFacts, now: number): boolean {
  const markedAt = Date.parse(mark.markedAt);
  const bornLater = [facts.createdAt, facts.machinesSince].some((date) => date !== undefined && date > markedAt);
  if (markedAt > now + CLOCK_SLACK_MS) return false;
  if (mark.startedAt !== undefined) {
    // The witnesses may all have gone by now. An infra id is never used again, and undated remains are no new cluster.
    if (looksGenerated(mark.cluster)) return true;
    if (findFirstRebuildTime(mark, members) !== undefined) return false;
    if (!members.some((resource) => resource.role || (standsAlone(resource) && listCreationTimes([resource]).length)))
      return true;
  }
  return !bornLater && members.some((resource) => mark.witnesses.includes(fingerprint(resource)));
}

/** When the first machine or network was made after the teardown began, under an id that can be used again. */
export function findFirstRebuildTime(
  { cluster, startedAt }: SweepMark,
  members: readonly Resource[],
): number | undefined {
  if (startedAt === undefined || looksGenerated(cluster)) return undefined;
  // Clouds round their dates down to a second.
  const start = Math.floor(Date.parse(startedAt) / 1000) * 1000;
  return listCreationTimes(members.filter(({ role }) => role)).find((date) => date >= start);
}

/** A teardown destroys the dates and tags that made the cluster due, so the mark stands in for them. */
export function addRememberedFacts(facts: ClusterFacts, mark: SweepMark | undefined): ClusterFacts {
  // A server with no date may be newer than the mark.
  if (mark?.startedAt === undefined || (facts.machines.length && facts.machinesSince === undefined)) return facts;
  const expiresAt = mark.expiresAt === undefined || facts.oddExpiry ? undefined : Date.parse(mark.expiresAt);
  return { ...facts, createdAt: Date.parse(mark.createdAt), expiresAt: facts.expiresAt ?? expiresAt };
}
