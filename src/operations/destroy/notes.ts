// Builds the notes and warnings of a teardown's report.
import { describeUnknownPolicies } from '../../core/ask/answer.ts';
import { DEFAULT_MIN_AGE_MS } from '../../core/audit/summary.ts';
import { type Criteria, KNOWN_STATES, listObjections } from '../../core/guards/guards.ts';
import { suggestClusterIds, suggestTags } from '../../core/names/suggestions.ts';
import { listIncludeNotes } from '../../core/ownership/verdict.ts';
import { option, phrase, type Phrase } from '../../core/phrase.ts';
import type { Plan } from '../../core/plan/plan.ts';
import { warnOfRebuild } from '../../core/plan/rebuild.ts';
import { gatherFacts } from '../../engine/guards/facts.ts';
import { Target } from '../../engine/target.ts';
import { type ClusterRequest, findAnswer } from './cluster-plan.ts';

/** A destroy that names its cluster warns if the guards would object under these criteria. */
const WARNING_CRITERIA: Criteria = { states: KNOWN_STATES, minAgeMs: DEFAULT_MIN_AGE_MS };

/**
 * An included name that matches nothing gets only a note, because a run that was killed may have deleted it already.
 */
export function listPlanNotes(target: Target, plan: Plan, request: ClusterRequest): Phrase[] {
  const { ownership, cluster } = plan;
  const unmatched = (request.include ?? []).filter((reference) => !ownership.inventory.find(reference).length);
  return [
    ...warnOfGuards(target, plan, request),
    ...warnOfRebuild(plan),
    ...listIncludeNotes(ownership, cluster),
    ...unmatched.map((reference) => phrase`no resource matches ${option('include', reference)}`),
  ];
}

/**
 * A person who names a cluster has decided, so the guards only warn. The objections that are left out here already show
 * elsewhere in the report.
 */
export function warnOfGuards(target: Target, { ownership, cluster, steps }: Plan, request: ClusterRequest): string[] {
  const unknown = steps.length && !request.deleteRetained ? describeUnknownPolicies(findAnswer(request)) : undefined;
  const policies = unknown === undefined ? [] : [`warning: ${unknown}`];
  if (request.verdict || !steps.length) return policies;
  const facts = gatherFacts(target, ownership, request.outside);
  const objections = listObjections(facts, cluster, WARNING_CRITERIA).filter(
    ({ guard }) => guard !== 'incomplete' && guard !== 'undated' && guard !== 'ambiguous',
  );
  const warnings = [
    ...policies,
    ...objections.map(({ reason }) => `warning: a sweep would not destroy this cluster, because ${reason}`),
  ];
  return facts.live.errors.length
    ? [...warnings, 'warning: a live source could not be read, and it may list this cluster as in use']
    : warnings;
}

/** Whether the scan shows nothing at all under the id or the tags that were asked for. */
export function isNotFound({ ownership, cluster, refusal, undecided }: Plan): boolean {
  return !refusal && !ownership.listMembers(cluster).length && !undecided?.size;
}

/** Suggests the ids or tags that a person may have meant. */
export function suggestNames({ userMarks: { tags } }: Target, { ownership, cluster }: Plan): Phrase[] {
  return tags ? suggestTags(ownership.inventory, tags) : suggestClusterIds(ownership, cluster);
}
