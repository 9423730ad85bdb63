// Matches a stored deletion notice to the cluster that it was given for. A cluster id can be reused, so a notice also
// records the fingerprints of some of the cluster's resources.
import { looksGenerated, type Resource } from '../../plugin/index.ts';
import { standsAlone } from '../audit/summary.ts';
import { digest } from '../digest.ts';
import type { Plan } from '../plan/plan.ts';
import { CLOCK_SLACK_MS, type ClusterFacts, listCreationTimes } from './facts.ts';
import type { SweepMark } from './types.ts';

export const MAX_FINGERPRINTS = 8;

/**
 * Identifies a resource across scans. It includes the creation time, because some clouds derive the key from the name,
 * which a later resource can reuse.
 */
export const fingerprint = ({ key, createdAt }: Resource): string => digest(`${key} ${createdAt}`);

/**
 * Lists the fingerprints to store in a notice. It picks resources that are kept or deleted last, so that one of them
 * still exists after an interrupted teardown.
 */
export function listFingerprints({ steps, blocks }: Plan): string[] {
  const lastFirst = [...steps.map(({ resource }) => resource).reverse(), ...blocks.keys()];
  const kept = [...blocks.keys()].filter(standsAlone).slice(0, MAX_FINGERPRINTS / 2);
  return [...new Set([...kept, ...lastFirst])].slice(0, MAX_FINGERPRINTS).map(fingerprint);
}

/**
 * Whether the deletion notice applies to this cluster. It does not if it was given for an earlier cluster with the same
 * id, or if a wrong clock dated it in the future.
 */
export function noticeApplies(
  mark: SweepMark,
  members: readonly Resource[],
  facts: ClusterFacts,
  now: number,
): boolean {
  const markedAt = Date.parse(mark.markedAt);
  const isCreatedLater = [facts.createdAt, facts.machinesSince].some((date) => date !== undefined && date > markedAt);
  if (markedAt > now + CLOCK_SLACK_MS) return false;
  if (mark.startedAt !== undefined) {
    // The teardown may have deleted every fingerprinted resource by now. The notice still applies if the id is an infra
    // id, which is never reused, or if only undated leftovers exist, which cannot be a new cluster.
    if (looksGenerated(mark.cluster)) return true;
    if (findFirstRebuildTime(mark, members) !== undefined) return false;
    const mayBeNew = (resource: Resource): boolean =>
      resource.role !== undefined || (standsAlone(resource) && listCreationTimes([resource]).length > 0);
    if (!members.some(mayBeNew)) return true;
  }
  return !isCreatedLater && members.some((resource) => mark.witnesses.includes(fingerprint(resource)));
}

/**
 * Returns the creation time of the first machine or network that is newer than the start of the teardown. Returns
 * undefined for a generated id, which cannot be reused.
 */
export function findFirstRebuildTime(
  { cluster, startedAt }: SweepMark,
  members: readonly Resource[],
): number | undefined {
  if (startedAt === undefined || looksGenerated(cluster)) return undefined;
  // Clouds round their dates down to a second.
  const start = Math.floor(Date.parse(startedAt) / 1000) * 1000;
  return listCreationTimes(members.filter(({ role }) => role)).find((date) => date >= start);
}

/**
 * A teardown deletes the dates and tags that made the cluster due. Once it has begun, this takes them from the deletion
 * notice instead.
 */
export function addRememberedFacts(facts: ClusterFacts, mark: SweepMark | undefined): ClusterFacts {
  // A machine without a date may be newer than the notice.
  if (mark?.startedAt === undefined || (facts.machines.length && facts.machinesSince === undefined)) return facts;
  const expiresAt = mark.expiresAt === undefined || facts.unreadableExpiry ? undefined : Date.parse(mark.expiresAt);
  return { ...facts, createdAt: Date.parse(mark.createdAt), expiresAt: facts.expiresAt ?? expiresAt };
}
