import { ageSeconds, type ClusterSummary, DEFAULT_MIN_AGE_MS, summariseCluster } from '../audit/summary.ts';
import type { GuardFacts } from '../guards/facts.ts';
import { assessState } from '../guards/guards.ts';
import { explainMaybeElsewhere } from '../sweep/age.ts';
import { gatherClusterFacts } from '../sweep/facts.ts';
import { formatAgeInWords, formatIsoSeconds } from '../time.ts';

/** What a person has to know about a cluster before approving its teardown. */
export interface ClusterStatus extends Pick<ClusterSummary, 'id' | 'state' | 'ageSeconds'> {
  /** A reason why the cluster may be alive, although it has no machine. */
  caution?: string;
  /** The time until which the cluster's owner has postponed sweeps. */
  extendedUntil?: string;
}

export function describeClusterStatus(facts: GuardFacts, id: string): ClusterStatus {
  const { ownership, now } = facts;
  const { state, doubt } = assessState(facts, id);
  const summary = summariseCluster(ownership, id, { now, state });
  const hasLeftoversOnly = state === 'remains' && ownership.listMembers(id).length > 0;
  const caution = doubt?.reason ?? (hasLeftoversOnly ? findCaution(facts, summary) : undefined);
  const { extendedTo = 0 } = gatherClusterFacts(ownership, id);
  const extendedUntil = extendedTo > now ? formatIsoSeconds(extendedTo) : undefined;
  return { id, state, ageSeconds: summary.ageSeconds, caution, extendedUntil };
}

/** Returns what a person should still check about a cluster that is proved dead. */
export function findCaution(
  { ownership, now }: GuardFacts,
  { id, newestAt }: ClusterSummary,
  minAgeMs = DEFAULT_MIN_AGE_MS,
): string | undefined {
  const elsewhere = explainMaybeElsewhere(ownership.listMembers(id));
  if (elsewhere) return elsewhere;
  const newestAge = ageSeconds(newestAt, now);
  if (newestAge !== undefined && newestAge * 1000 < minAgeMs)
    return `this cluster may still be installing. Its newest resource is ${formatAgeInWords(newestAge)} old`;
  if (!ownership.hasOnlyControllerTags(id)) return undefined;
  return 'this name appears only on resources that controllers created. Check that no running cluster uses it as its name';
}
