import { isNewerThan, addMinimumAge } from '../sweep/age.ts';
import { type ClusterFacts, gatherClusterFacts } from '../sweep/facts.ts';
import { markFits, addRememberedFacts } from '../sweep/notices.ts';
import type { SweepMark } from '../sweep/types.ts';
import type { GuardFacts } from './facts.ts';

export interface Dates {
  /** `createdAt` gives the least age that the evidence allows. */
  facts: ClusterFacts;
  /** A sweep's deletion notice, if it was given for this very cluster and not for an earlier one with its id. */
  mark?: SweepMark;
}

/** Dates a cluster by the scan, and by what sweeps remember where the scan does not tell. */
export function dateCluster({ ownership, memory, now }: GuardFacts, cluster: string): Dates {
  const seen = gatherClusterFacts(ownership, cluster);
  const members = ownership.listMembers(cluster);
  const sighting = memory.sightings.get(cluster);
  const stored = memory.marks.get(cluster);
  const fits = stored && markFits(stored, members, seen, now) && !isNewerThan(stored, sighting);
  // An owner who has extended the cluster gets a new notice, even if no pass ran during the extension.
  const isOvertaken = fits && stored.startedAt === undefined && (seen.extendedTo ?? 0) > Date.parse(stored.markedAt);
  const mark = fits && !isOvertaken ? stored : undefined;
  return { facts: addRememberedFacts(addMinimumAge(seen, members, sighting), mark), mark };
}
