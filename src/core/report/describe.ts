import type { Gap, Place, Resource } from '../../plugin/index.ts';
import { nameOf } from '../inventory.ts';
import { suggestTaking } from '../ownership/suggestions.ts';
import { borrowedBy, judge, type Verdict } from '../ownership/verdict.ts';
import { waitsForMachines } from '../plan/data-last.ts';
import { clusterFor, type Plan } from '../plan/plan.ts';
import type { Standing } from '../plan/standing.ts';

/**
 * - `planned`: a dry run would remove it. `deleted`, `detached`: seen to be gone.
 * - `stays`: not the cluster's, or kept by the user's wish.
 * - `blocked`: a person has to decide. `held`: a gap, a cycle or a saved plan holds it back.
 * - `failed`: the cloud would not remove it. `left`: it waits for something that failed, or the run was stopped.
 * - `unconfirmed`: its delete was sent, and the end was not seen, so it may be gone.
 */
export type State =
  'planned' | 'deleted' | 'detached' | 'stays' | 'blocked' | 'held' | 'failed' | 'left' | 'unconfirmed';

export type Outcome = 'planned' | 'destroyed' | 'nothing-found' | 'incomplete' | 'blocked';

export interface ResourceReport {
  key: string;
  kind: string;
  id: string;
  name: string;
  /** In a report on several clusters: which one it concerns. */
  cluster?: string;
  verdict: Verdict;
  evidence: string[];
  state: State;
  /** What the plan does, or did, about it. */
  action: 'delete' | 'detach' | 'none';
  createdAt?: string;
  holdsData?: boolean;
  /** The size of that data, if the cloud tells it. */
  dataGb?: number;
  /** For a tie: the key of the resource that it is an entry in. */
  host?: string;
  /** The key of the resource whose removal takes it along. */
  goesWith?: string;
  /** Keys of what must be gone first. */
  waitsFor?: string[];
  /** It deletes data, so it also waits for the machines in the plan. `waitsFor` does not repeat them. */
  waitsForMachines?: boolean;
  /** Keys of what holds it directly. */
  heldBy?: string[];
  /** It was planned, and stays since it has ceased to be the cluster's during the run. */
  spared?: boolean;
  /** Why it has not gone. */
  reason?: string;
  /** What would let it go. */
  remedy?: string;
}

export interface TargetReport extends Place {
  provider: string;
  /** The target's name in the config. */
  name?: string;
}

/** A plan or the result of a run. `--format json` prints it as it is. Only a plan says how the cluster stands. */
export interface ClusterReport extends Partial<Omit<Standing, 'id'>> {
  schemaVersion: 1;
  type: 'plan' | 'result';
  cluster: string;
  /** With `--tag`. Then `cluster` is an id that stands for them. */
  tags?: string[];
  target: TargetReport;
  outcome: Outcome;
  exitCode: 0 | 1 | 3;
  scanned: string[];
  skipped: string[];
  gaps: Gap[];
  /** Anything else that a reader has to know, such as why the run stopped. */
  notes: string[];
  resources: ResourceReport[];
}

/** The cluster's resources, then what it borrows, what is suspected, and whatever else holds it. */
export function describePlan(plan: Plan): ResourceReport[] {
  const { ownership, cluster, holds } = plan;
  if (plan.orphans) return [...plan.orphans.keys()].map((resource) => describeResource(plan, resource, new Map()));
  const borrowed = borrowedBy(ownership, cluster);
  const listed = new Set([
    ...plan.going.keys(),
    ...holds.keys(),
    ...borrowed.keys(),
    ...ownership.suspectsOf(cluster),
    ...[...holds.values()].flatMap((hold) => [...hold.holders, ...(hold.cause.resource ? [hold.cause.resource] : [])]),
  ]);
  return [...listed].map((resource) => describeResource(plan, resource, borrowed));
}

export function describeResource(
  plan: Plan,
  resource: Resource,
  borrowed: ReadonlyMap<Resource, Resource>,
): ResourceReport {
  const { key, kind, id, name, createdAt, host } = resource;
  const cluster = clusterFor(plan, resource);
  // Only `prune --unowned` lists a resource of no cluster, and such a machine or disk is someone's data.
  const holdsData =
    resource.holdsData || (!cluster && plan.orphans?.has(resource) && resource.usage?.diskGb !== undefined);
  const { verdict, evidence } = judge(plan.ownership, cluster, resource, borrowed);
  const facts = { key, kind, id, name, verdict, evidence, createdAt, holdsData: holdsData || undefined, host };
  if (holdsData) Object.assign(facts, { dataGb: resource.usage?.diskGb });
  const orphaned = plan.orphans?.get(resource);
  if (orphaned) Object.assign(facts, { cluster: cluster || undefined, evidence: [...orphaned, ...evidence] });
  const step = plan.going.get(resource);
  if (step) {
    // An audit holds one of these for nearly every resource, and a spread or a filtered list would double its size.
    const order =
      step.resource === resource
        ? { waitsFor: step.after.filter((other) => plan.ownership.inventory.get(other)).slice() }
        : { goesWith: step.id };
    if (step.resource === resource && waitsForMachines(step)) Object.assign(order, { waitsForMachines: true });
    return Object.assign(facts, { state: 'planned', action: host ? 'detach' : 'delete' } as const, order);
  }
  const undecided = plan.undecided?.get(resource);
  const hold = undecided ? { state: undecided.state, holders: [], cause: undecided } : plan.holds.get(resource);
  if (!hold) {
    const way = verdict === 'suspected' ? wayToTake(plan, resource) : undefined;
    return Object.assign(facts, { state: 'stays', action: 'none' } as const, way);
  }
  const { holders, cause, state } = hold;
  const heldBy = holders.length ? holders.map((holder) => holder.key) : undefined;
  const why = { heldBy, reason: cause.reason, remedy: cause.remedy };
  return Object.assign(facts, { state: state === 'kept' ? 'stays' : state, action: 'none' } as const, why);
}

/** Keeping outranks the flags, so a reader must not be promised that they are enough. */
function wayToTake({ ownership, cluster }: Plan, resource: Resource): Pick<ResourceReport, 'reason' | 'remedy'> {
  const keep = ownership.keepOf(resource);
  if (keep) return { reason: `${nameOf(resource)} ${keep.reason}`, remedy: keep.remedy };
  return { remedy: suggestTaking(ownership, cluster, resource, (flags) => `${flags} deletes it`) };
}

/** `unfinished` stands for whatever else makes a run incomplete, such as a signal. Exit 1 outranks exit 3. */
export function concludeFrom(
  type: ClusterReport['type'],
  resources: readonly ResourceReport[],
  unfinished: boolean,
  refused = false,
): Pick<ClusterReport, 'outcome' | 'exitCode'> {
  const states = new Set(resources.map(({ state }) => state));
  if (unfinished || states.has('held') || states.has('failed') || states.has('left') || states.has('unconfirmed')) {
    return { outcome: 'incomplete', exitCode: 1 };
  }
  if (refused || states.has('blocked')) return { outcome: 'blocked', exitCode: 3 };
  const found = resources.some(({ action, verdict, spared }) => action !== 'none' || verdict === 'kept' || spared);
  if (!found) return { outcome: 'nothing-found', exitCode: 0 };
  return { outcome: type === 'plan' ? 'planned' : 'destroyed', exitCode: 0 };
}
