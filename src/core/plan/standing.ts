import { whyMaybeAlive } from '../audit/removal.ts';
import {
  ageSeconds,
  type ClusterSummary,
  DEFAULT_MIN_AGE_MS,
  summariseCluster,
  type SummaryOptions,
} from '../audit/summary.ts';
import type { Ownership } from '../ownership/ownership.ts';
import { factsOf } from '../sweep/facts.ts';
import { isoSeconds } from '../sweep/policy.ts';

/** What a person has to know of a cluster before approving its end. */
export interface Standing extends Pick<ClusterSummary, 'id' | 'state' | 'ageSeconds'> {
  /** Why it may be alive, although it has no machine. */
  caution?: string;
  /** Its owner has put sweeps off until then. */
  extendedUntil?: string;
}

export function standingOf(ownership: Ownership, id: string, options: SummaryOptions): Standing {
  const summary = summariseCluster(ownership, id, options);
  const { state, newestAt } = summary;
  const maybeInstalling = (ageSeconds(newestAt, options.now) ?? Number.POSITIVE_INFINITY) * 1000 < DEFAULT_MIN_AGE_MS;
  const isRemains = state === 'remains' && ownership.membersOf(id).length > 0;
  const caution = isRemains ? whyMaybeAlive(ownership, { ...summary, maybeInstalling }) : undefined;
  const { extendedTo = 0 } = factsOf(ownership, id);
  const extendedUntil = extendedTo > options.now ? isoSeconds(extendedTo) : undefined;
  return { id, state, ageSeconds: summary.ageSeconds, caution, extendedUntil };
}
