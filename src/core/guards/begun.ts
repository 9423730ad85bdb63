// A teardown deletes the very things that showed its cluster to be old and dead. So before the first deletion, it writes
// a tag on the resource that it will delete last, and the same command run again finds that tag and finishes the job.
import { DELETING_KEY, type History, looksGenerated, type Resource } from '../../plugin/index.ts';
import { CLUSTER_STATES, type ClusterState, standsAlone } from '../audit/summary.ts';
import { listLabelValues } from '../keep.ts';
import type { Ownership } from '../ownership/ownership.ts';
import { indexDependents, sortTopologically, addDependents } from '../plan/graph.ts';
import type { Plan } from '../plan/plan.ts';
import { type Step, indexStepsByResource } from '../plan/step.ts';
import { listCreationTimes, parseExpiry } from '../sweep/facts.ts';
import { isoSeconds } from '../time.ts';

export interface Begun {
  /** The state that the cluster was in when it was chosen. */
  state: ClusterState;
  /** In milliseconds since 1970. */
  at: number;
}

export function formatBegun({ state, at }: Begun): string {
  return `${state}-${isoSeconds(at)}`;
}

/** The teardown that the cluster's tags tell of, if a command that chooses these states could have begun it. */
export function findBegun(ownership: Ownership, cluster: string, states: readonly ClusterState[]): Begun | undefined {
  const members = ownership.listMembers(cluster);
  const own = members.filter(standsAlone);
  // The tag names no cluster, so on a resource that two clusters claim it may tell of the other's teardown.
  const begun = members
    .filter((member) => hasOneOwner(ownership, member))
    .flatMap(readBegun)
    .filter(({ state }) => states.includes(state));
  if (!begun.length) return undefined;
  // A machine or network that was made since shows that the cluster has come back to life. Under an id that can be used
  // again, anything that was made since may be a new cluster's.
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
 * The resources that get the tag, such that one of them is there for as long as anything of the cluster is. Those that
 * are deleted come in the order in which they have to go.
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
  const wholes = candidates.filter(({ resource }) => resource.host === undefined);
  // An index, such as a tag category, goes last anyway. Each vCenter can have one, and any of them may be left.
  const indexes = wholes.filter(({ resource }) => resource.last);
  const last = indexes.length ? indexes : pickLastStep(plan, wholes, failed);
  // The cluster's tag on a borrowed resource can have to wait even for that.
  const later = last.length ? addDependents(last, indexDependents(steps)) : new Set(steps);
  const ties = candidates.filter((step) => step.resource.host !== undefined && later.has(step));
  return [...last, ...pickLastStep(plan, ties, failed)].map(({ resource }) => resource).concat(blocked);
}

/**
 * Gives at most one of the candidates. Once something has failed, it is a step that has to wait for that failure, since
 * everything else is deleted anyway.
 */
function pickLastStep({ steps, ownership }: Plan, candidates: readonly Step[], failed: History['failed']): Step[] {
  if (!candidates.length) return [];
  const stuck = findStuck(steps, failed);
  const awaited = new Set(steps.flatMap(({ after }) => after));
  const ends = preferSafeToTag(candidates.filter(({ id }) => !awaited.has(id)));
  // The cloud may delete a machine's disk with the machine, and may already be deleting whatever an earlier run left.
  const isTagged = ({ resource }: Step): boolean => readBegun(resource).length > 0;
  const isLoose = ({ resource }: Step): boolean => !ownership.inventory.listAttachedMachines(resource).length;
  const last =
    candidates.findLast((step) => stuck.has(step)) ??
    ends.findLast(isTagged) ??
    ends.findLast((step) => isLoose(step) && !step.resource.holdsData) ??
    ends.findLast(isLoose) ??
    candidates.findLast(isTagged) ??
    candidates.at(-1);
  return last ? [last] : [];
}

/** A producer that still runs may erase the tag, or stop working because of it. */
function preferSafeToTag(steps: readonly Step[]): readonly Step[] {
  const safe = steps.filter(({ resource }) => !resource.tagHazard);
  return safe.length ? safe : steps;
}

/** What is blocked outlasts the run, and the same command has to take it once it is free. */
function findBlockedAnchor({ blocks, ownership }: Plan, canTag: (resource: Resource) => boolean): Resource[] {
  const isOnlyOurs = (resource: Resource): boolean =>
    standsAlone(resource) && !ownership.findKeep(resource) && hasOneOwner(ownership, resource);
  const candidates = [...blocks]
    .flatMap(([resource, { state }]) => (state === 'blocked' ? resource : []))
    .filter((resource) => isOnlyOurs(resource) && canTag(resource));
  const anchor =
    candidates.find((resource) => readBegun(resource).length > 0) ??
    candidates.find(({ last }) => last) ??
    candidates.find(({ holdsData, tagHazard }) => !holdsData && !tagHazard) ??
    candidates.find(({ tagHazard }) => !tagHazard) ??
    candidates[0];
  return anchor ? [anchor] : [];
}

/** The same plan, in which the anchor waits for every step that can come before it and has not failed. */
export function moveAnchorLast(plan: Plan, resource: Resource, failed: History['failed']): Plan {
  const anchor = plan.steps.find((step) => step.action === 'remove' && step.resource === resource);
  if (!anchor || anchor.resource.last) return plan;
  const later = addDependents([anchor], indexDependents(plan.steps));
  const stuck = findStuck(plan.steps, failed);
  const earlier = plan.steps.filter((step) => !later.has(step) && !stuck.has(step) && !step.resource.last);
  // A step that another of them waits for needs no edge of its own.
  const implied = new Set(earlier.flatMap(({ after }) => after));
  const after = [...new Set([...anchor.after, ...earlier.flatMap(({ id }) => (implied.has(id) ? [] : id))])];
  const steps = sortTopologically(plan.steps.map((step) => (step === anchor ? { ...step, after } : step)));
  return { ...plan, steps, removals: indexStepsByResource(steps) };
}

function findStuck(steps: readonly Step[], failed: History['failed']): Set<Step> {
  const failures = steps.filter(({ id }) => failed.has(id));
  return failures.length ? addDependents(failures, indexDependents(steps)) : new Set();
}
