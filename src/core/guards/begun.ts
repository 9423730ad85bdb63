// Lets an interrupted teardown be resumed. A teardown deletes the resources that showed its cluster to be old and dead,
// so the guards might not choose that cluster again. Before its first deletion, a teardown therefore writes a
// `cloudreap-deleting` tag on the resource that it will delete last, called the anchor. A rerun of the same command
// finds the tag and finishes the job.
import { DELETING_KEY, type History, looksGenerated, type Resource } from '../../plugin/index.ts';
import { CLUSTER_STATES, type ClusterState, standsAlone } from '../audit/summary.ts';
import { listLabelValues } from '../keep.ts';
import type { Ownership } from '../ownership/ownership.ts';
import { indexDependents, sortTopologically, addDependents } from '../plan/graph.ts';
import type { Plan } from '../plan/plan.ts';
import { type Step, indexStepsByResource } from '../plan/step.ts';
import { listCreationTimes, parseExpiry } from '../sweep/facts.ts';
import { formatIsoSeconds } from '../time.ts';

/** The value of a `cloudreap-deleting` tag. */
export interface Begun {
  /** The state that the cluster was in when it was chosen. */
  state: ClusterState;
  /** When the teardown began, in milliseconds since 1970. */
  at: number;
}

export function formatBegun({ state, at }: Begun): string {
  return `${state}-${formatIsoSeconds(at)}`;
}

/**
 * Finds an interrupted teardown in the cluster's tags. It counts only if it began in one of `states`, so that a command
 * resumes only what it could have started.
 */
export function findBegun(ownership: Ownership, cluster: string, states: readonly ClusterState[]): Begun | undefined {
  const members = ownership.listMembers(cluster);
  const own = members.filter(standsAlone);
  // The tag does not name a cluster. On a resource that two clusters claim, it may refer to the other one's teardown.
  const begun = members
    .filter((member) => hasOneOwner(ownership, member))
    .flatMap(readBegun)
    .filter(({ state }) => states.includes(state));
  if (!begun.length) return undefined;
  // A machine or network that was created after the tag shows that the cluster is alive again. If the id can be reused,
  // any newer resource may belong to a new cluster.
  const newest = listCreationTimes(looksGenerated(cluster) ? own.filter(({ role }) => role) : own).at(-1) ?? 0;
  return begun.find(({ at }) => newest <= at);
}

function hasOneOwner(ownership: Ownership, resource: Resource): boolean {
  return ownership.getAttribution(resource)?.owners.length === 1;
}

export function readBegun({ labels }: Resource): Begun[] {
  return listLabelValues(labels, DELETING_KEY).flatMap((value) => {
    const state = CLUSTER_STATES.find((candidate) => value.startsWith(`${candidate}-`));
    const at = state && parseExpiry(value.slice(state.length + 1));
    return state && at !== undefined ? { state, at } : [];
  });
}

/**
 * Chooses the resources to tag, so that at least one of them exists for as long as any part of the cluster does. Those
 * that the plan deletes are listed in the order in which they must be deleted.
 */
export function findAnchors(
  plan: Plan,
  canTag: (resource: Resource) => boolean,
  failed: History['failed'],
): Resource[] {
  const { steps } = plan;
  const blocked = findBlockedAnchor(plan, canTag);
  // A single deletion cannot be interrupted halfway.
  if (steps.length === 1 && !steps[0]?.resource.running) return blocked;
  const candidates = steps.filter(({ action, resource }) => action === 'remove' && canTag(resource));
  const standalone = candidates.filter(({ resource }) => resource.host === undefined);
  // A resource through which the others are found, such as a tag category, is deleted last anyway. Each vCenter can
  // have one, and any of them may be the one that is left, so all are tagged.
  const alwaysLast = standalone.filter(({ resource }) => resource.last);
  const last = alwaysLast.length ? alwaysLast : pickLastStep(plan, standalone, failed);
  // An attachment, such as the cluster's tag on a borrowed resource, may have to be removed even later than that.
  const later = last.length ? addDependents(last, indexDependents(steps)) : new Set(steps);
  const attachments = candidates.filter((step) => step.resource.host !== undefined && later.has(step));
  return [...last, ...pickLastStep(plan, attachments, failed)].map(({ resource }) => resource).concat(blocked);
}

/**
 * Picks the candidate that is best deleted last, as a list of at most one step. If a step has failed, it prefers a
 * candidate that waits for that step, because all the others are deleted anyway.
 */
function pickLastStep({ steps, ownership }: Plan, candidates: readonly Step[], failed: History['failed']): Step[] {
  if (!candidates.length) return [];
  const stuck = findStuck(steps, failed);
  const awaited = new Set(steps.flatMap(({ after }) => after));
  const finalSteps = preferSafeToTag(candidates.filter(({ id }) => !awaited.has(id)));
  // A resource that an earlier run tagged is preferred, because the cloud may already be deleting any of the others. An
  // attached disk is avoided, because the cloud may delete it along with its machine.
  const isTagged = ({ resource }: Step): boolean => readBegun(resource).length > 0;
  const isUnattached = ({ resource }: Step): boolean => !ownership.inventory.listAttachedMachines(resource).length;
  const last =
    candidates.findLast((step) => stuck.has(step)) ??
    finalSteps.findLast(isTagged) ??
    finalSteps.findLast((step) => isUnattached(step) && !step.resource.holdsData) ??
    finalSteps.findLast(isUnattached) ??
    candidates.findLast(isTagged) ??
    candidates.at(-1);
  return last ? [last] : [];
}

/** Avoids resources whose creator, if it is still running, may erase the tag or stop working because of it. */
function preferSafeToTag(steps: readonly Step[]): readonly Step[] {
  const safe = steps.filter(({ resource }) => !resource.tagHazard);
  return safe.length ? safe : steps;
}

/**
 * Picks one blocked resource to tag. It outlasts this run, and a rerun of the same command must still delete it once
 * the block is resolved.
 */
function findBlockedAnchor({ blocks, ownership }: Plan, canTag: (resource: Resource) => boolean): Resource[] {
  const isOwnedExclusively = (resource: Resource): boolean =>
    standsAlone(resource) && !ownership.findKeep(resource) && hasOneOwner(ownership, resource);
  const candidates = [...blocks]
    .flatMap(([resource, { state }]) => (state === 'blocked' ? resource : []))
    .filter((resource) => isOwnedExclusively(resource) && canTag(resource));
  const anchor =
    candidates.find((resource) => readBegun(resource).length > 0) ??
    candidates.find(({ last }) => last) ??
    candidates.find(({ holdsData, tagHazard }) => !holdsData && !tagHazard) ??
    candidates.find(({ tagHazard }) => !tagHazard) ??
    candidates[0];
  return anchor ? [anchor] : [];
}

/**
 * Returns a copy of the plan in which the anchor is deleted as late as possible. It waits for every step except those
 * that depend on it, have failed, wait for a failure, or must come last themselves.
 */
export function moveAnchorLast(plan: Plan, resource: Resource, failed: History['failed']): Plan {
  const anchor = plan.steps.find((step) => step.action === 'remove' && step.resource === resource);
  if (!anchor || anchor.resource.last) return plan;
  const later = addDependents([anchor], indexDependents(plan.steps));
  const stuck = findStuck(plan.steps, failed);
  const earlier = plan.steps.filter((step) => !later.has(step) && !stuck.has(step) && !step.resource.last);
  // The anchor needs no direct dependency on a step that one of the other earlier steps already waits for.
  const implied = new Set(earlier.flatMap(({ after }) => after));
  const after = [...new Set([...anchor.after, ...earlier.flatMap(({ id }) => (implied.has(id) ? [] : id))])];
  const steps = sortTopologically(plan.steps.map((step) => (step === anchor ? { ...step, after } : step)));
  return { ...plan, steps, removals: indexStepsByResource(steps) };
}

/** Finds the steps that have failed, and all the steps that wait for them. */
function findStuck(steps: readonly Step[], failed: History['failed']): Set<Step> {
  const failures = steps.filter(({ id }) => failed.has(id));
  return failures.length ? addDependents(failures, indexDependents(steps)) : new Set();
}
