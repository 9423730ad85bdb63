// A teardown deletes the very things that showed its cluster to be old and dead. So before the first deletion, it writes
// a tag on the resource that it will delete last, and the same command run again finds that tag and finishes the job.
import { DELETING_KEY, type History, looksGenerated, type Resource } from '../../plugin/index.ts';
import { CLUSTER_STATES, type ClusterState, standsAlone } from '../audit/summary.ts';
import { labelValues } from '../keep.ts';
import type { Ownership } from '../ownership/ownership.ts';
import { dependentsOf, sortTopologically, withDependents } from '../plan/graph.ts';
import type { Plan } from '../plan/plan.ts';
import { type Step, takenBy } from '../plan/steps.ts';
import { datesOf, parseExpiry } from '../sweep/facts.ts';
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
  const own = ownership.membersOf(cluster).filter(standsAlone);
  const begun = own.flatMap(readBegun).filter(({ state }) => states.includes(state));
  if (!begun.length) return undefined;
  // A machine or network that was made since shows that the cluster has come back to life. Under an id that can be used
  // again, anything that was made since may be a new cluster's.
  const newest = datesOf(looksGenerated(cluster) ? own.filter(({ role }) => role) : own).at(-1) ?? 0;
  return begun.find(({ at }) => newest <= at);
}

export function readBegun({ labels }: Resource): Begun[] {
  return labelValues(labels, DELETING_KEY).flatMap((value) => {
    const state = CLUSTER_STATES.find((candidate) => value.startsWith(`${candidate}-`));
    const at = state && parseExpiry(value.slice(state.length + 1));
    return state && at !== undefined ? { state, at } : [];
  });
}

/**
 * The step whose resource gets the tag. It is the last one that can be tagged or, once something has failed, one that
 * has to wait for that failure, since everything else is deleted anyway.
 */
export function findAnchor(
  { steps }: Plan,
  canTag: (resource: Resource) => boolean,
  failed: History['failed'],
): Step | undefined {
  const candidates = steps.filter(({ action, resource }) => action === 'remove' && canTag(resource));
  const stuck = findStuck(steps, failed);
  const awaited = new Set(steps.flatMap(({ after }) => after));
  return (
    candidates.findLast(({ resource }) => resource.last) ??
    candidates.findLast((step) => stuck.has(step)) ??
    candidates.findLast(({ id, resource }) => !awaited.has(id) && !resource.holdsData) ??
    candidates.at(-1)
  );
}

/** The same plan, in which the anchor waits for every step that can come before it and has not failed. */
export function withAnchorLast(plan: Plan, anchor: Step | undefined, failed: History['failed']): Plan {
  if (!anchor || anchor.resource.last) return plan;
  const later = withDependents([anchor], dependentsOf(plan.steps));
  const stuck = findStuck(plan.steps, failed);
  const earlier = plan.steps.filter((step) => !later.has(step) && !stuck.has(step) && !step.resource.last);
  // A step that another of them waits for needs no edge of its own.
  const implied = new Set(earlier.flatMap(({ after }) => after));
  const after = [...new Set([...anchor.after, ...earlier.flatMap(({ id }) => (implied.has(id) ? [] : id))])];
  const steps = sortTopologically(plan.steps.map((step) => (step === anchor ? { ...step, after } : step)));
  return { ...plan, steps, going: takenBy(steps) };
}

function findStuck(steps: readonly Step[], failed: History['failed']): Set<Step> {
  const failures = steps.filter(({ id }) => failed.has(id));
  return failures.length ? withDependents(failures, dependentsOf(steps)) : new Set();
}
