import { isNewerThan, addMinimumAge } from '../sweep/age.ts';
import { type ClusterFacts, gatherClusterFacts } from '../sweep/facts.ts';
import { noticeApplies, addRememberedFacts } from '../sweep/notices.ts';
import type { SweepMark } from '../sweep/types.ts';
import { isExtendedPast } from './extension-limit.ts';
import type { GuardFacts } from './facts.ts';

export interface Dates {
  /** Its `createdAt` is the latest time that the evidence allows, so the cluster is at least that old. */
  facts: ClusterFacts;
  /** A sweep's deletion notice, if it was given for this cluster and not for an earlier one with the same id. */
  mark?: SweepMark;
}

/** Works out a cluster's dates from the scan, and fills in what the scan does not show from a sweep's state. */
export function dateCluster(facts: GuardFacts, cluster: string): Dates {
  const { ownership, memory, now } = facts;
  const seen = gatherClusterFacts(ownership, cluster);
  const members = ownership.listMembers(cluster);
  const firstSeen = memory.firstSeen.get(cluster);
  const stored = memory.marks.get(cluster);
  const applies = stored && noticeApplies(stored, members, seen, now) && !isNewerThan(stored, firstSeen);
  // An extension cancels the notice, so that the owner gets a new one even if no pass ran during the extension.
  const isCancelled =
    applies && stored.startedAt === undefined && isExtendedPast(facts, cluster, Date.parse(stored.markedAt));
  const mark = applies && !isCancelled ? stored : undefined;
  return { facts: addRememberedFacts(addMinimumAge(seen, members, firstSeen), mark), mark };
}
