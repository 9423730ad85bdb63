// Lists a plan's resources for a report, each with its evidence and with what the plan does about it.
import { copyWith, type Resource } from '../../plugin/index.ts';
import { formatName } from '../inventory.ts';
import { suggestTaking } from '../ownership/suggestions.ts';
import { findBorrowed, judge, type Verdict } from '../ownership/verdict.ts';
import { joinPhrases, phrase, type Wording } from '../phrase.ts';
import { waitsForMachines } from '../plan/data-last.ts';
import type { Cause } from '../plan/blocks.ts';
import { getClusterFor, type Plan } from '../plan/plan.ts';
import { numberRemovals } from '../plan/sequence.ts';
import { formatTag } from '../plan/step.ts';
import type { ResourceReport } from './fields.ts';
import type { Entry } from './model.ts';

const NOTHING_BORROWED: ReadonlyMap<Resource, Resource> = new Map();

/** Lists the entries of any plan, as its dry run shows them. */
export function listEntries(plan: Plan, wording: Wording): Entry[] {
  if (!plan.tags) {
    const numbers = numberRemovals(plan.steps);
    return describePlan(plan, wording).map((entry) =>
      entry.state === 'planned' ? copyWith(entry, { order: numbers.get(entry.goesWith ?? entry.key) }) : entry,
    );
  }
  return [...plan.tags.keys(), ...plan.blocks.keys()].map((resource) => describeTagEntry(plan, resource, wording));
}

/**
 * Lists the resources that a plan picked. For a teardown, it lists the cluster's resources, then what the cluster
 * borrows, then what is suspected, and then whatever else blocks it.
 */
export function describePlan(plan: Plan, wording: Wording): ResourceReport[] {
  const { ownership, cluster, blocks, picked } = plan;
  if (picked) return [...picked.evidence.keys()].map((resource) => describeResource(plan, resource, wording));
  const borrowed = findBorrowed(ownership, cluster);
  const listed = new Set([
    ...plan.removals.keys(),
    ...blocks.keys(),
    ...borrowed.keys(),
    ...ownership.listSuspects(cluster),
    ...[...blocks.values()].flatMap(({ blockers, cause }) =>
      cause.resource ? [...blockers, cause.resource] : blockers,
    ),
  ]);
  return [...listed].map((resource) => describeResource(plan, resource, wording, borrowed));
}

export function describeResource(
  plan: Plan,
  resource: Resource,
  wording: Wording,
  borrowed = NOTHING_BORROWED,
): ResourceReport {
  const { key, kind, id, name, createdAt, host, usage } = resource;
  const cluster = getClusterFor(plan, resource);
  const pickEvidence = plan.picked?.evidence.get(resource);
  // A machine or disk that no cluster owns counts as data.
  const holdsData =
    plan.picked?.data?.has(resource) ??
    (resource.holdsData || (!cluster && pickEvidence !== undefined && usage?.diskGb !== undefined));
  const { verdict, evidence } = judge(plan.ownership, cluster, resource, borrowed);
  return {
    key,
    kind,
    id,
    name,
    verdict,
    evidence: pickEvidence ? [...pickEvidence, ...evidence] : evidence,
    createdAt,
    holdsData: holdsData || undefined,
    host,
    ...(holdsData && { dataGb: usage?.diskGb }),
    ...(pickEvidence && { cluster: cluster || undefined }),
    ...describePlannedState(plan, resource, verdict, wording),
  };
}

type PlannedState = Pick<
  ResourceReport,
  'state' | 'action' | 'waitsFor' | 'waitsForMachines' | 'goesWith' | 'heldBy' | 'reason' | 'remedy'
>;

function describePlannedState(plan: Plan, resource: Resource, verdict: Verdict, wording: Wording): PlannedState {
  const step = plan.removals.get(resource);
  if (step) {
    const action = resource.host ? 'detach' : 'delete';
    if (step.resource !== resource) return { state: 'planned', action, goesWith: step.id };
    const waitsFor = step.after.filter((other) => plan.ownership.inventory.get(other));
    return { state: 'planned', action, waitsFor, waitsForMachines: waitsForMachines(step) || undefined };
  }
  const undecided = plan.undecided?.get(resource);
  const block = undecided ? { state: undecided.state, blockers: [], cause: undecided } : plan.blocks.get(resource);
  const cause = block?.cause ?? (verdict === 'suspected' ? explainSuspect(plan, resource) : undefined);
  return {
    state: !block || block.state === 'kept' ? 'stays' : block.state,
    action: 'none',
    heldBy: block?.blockers.length ? block.blockers.map((blocker) => blocker.key) : undefined,
    reason: cause?.reason,
    remedy: cause?.remedy && wording.say(cause.remedy),
  };
}

/**
 * Explains how to delete a suspected resource. A keep tag or rule outranks the options that would include it, so those
 * options are suggested only if there is none.
 */
function explainSuspect({ ownership, cluster }: Plan, resource: Resource): Partial<Cause> {
  const keep = ownership.findKeep(resource);
  if (keep) return { reason: `${formatName(resource)} ${keep.reason}`, remedy: keep.remedy };
  return {
    remedy: suggestTaking(
      ownership,
      cluster,
      resource,
      (options) => phrase`to delete it with the cluster, use ${joinPhrases(options, ' or ')}`,
    ),
  };
}

/** Describes a resource in a plan that writes tags and deletes nothing. */
export function describeTagEntry(plan: Plan, resource: Resource, wording: Wording): Entry {
  const { key, kind, id, name, verdict, evidence, state, reason, remedy } = describeResource(plan, resource, wording);
  const facts = { key, kind, id, name, cluster: getClusterFor(plan, resource), verdict, evidence };
  const step = plan.tags?.get(resource);
  if (step) return copyWith(facts, { mark: formatTag(step), state: 'planned', action: 'tag' });
  return copyWith(facts, { reason, remedy, state: state === 'held' ? 'held' : 'stays', action: 'none' });
}
