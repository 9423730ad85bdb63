// The one place that decides whether a cluster may be chosen for deletion without a person having named it.
import { EXPIRES_KEY, formatDuration, looksGenerated } from '../../plugin/index.ts';
import type { ClusterState } from '../audit/summary.ts';
import { type InventoryIndex, formatName } from '../inventory.ts';
import { listLabelValues } from '../keep.ts';
import { validateClusterId } from '../names/cluster-id.ts';
import { explainMaybeElsewhere } from '../sweep/age.ts';
import { CLOCK_SLACK_MS } from '../sweep/facts.ts';
import { dateCluster } from './age.ts';
import { findBegun } from './begun.ts';
import { listHonouredProtections } from './extension-limit.ts';
import { type GuardFacts, NO_MEMORY } from './facts.ts';
import { assessLife, type Life } from './life.ts';
import { findOwnershipIn } from './other-places.ts';
import { findStrongest, isKeep, type Protection } from './protection.ts';

/** Every state except `unknown`. */
export const KNOWN_STATES: readonly ClusterState[] = ['running', 'stopped', 'remains'];

/** The order of the states that a cluster passes through during a teardown, starting from the one it was chosen in. */
const TEARDOWN_ORDER: readonly ClusterState[] = ['running', 'unknown', 'stopped', 'remains'];

/** The conditions that a cluster must meet for a command, or a sweep's rule, to choose it. */
export interface Criteria {
  states: readonly ClusterState[];
  /** If this is 0, a cluster whose age is unknown can be chosen too. */
  minAgeMs: number;
}

/** One guard's reason to spare a cluster. */
export type Objection = {
  /** A sentence about the cluster. */
  reason: string;
} & (
  | { guard: 'wanted' | 'clock' | 'incomplete' | 'ambiguous' | 'undated' | 'too-young' }
  | { guard: 'protected'; protection: Protection }
  | { guard: 'state'; life: Life }
);

const ALLOWED = Symbol('allowed by the guards');

/**
 * The guards' permission to destroy a cluster. Only `checkGuards` can create one, and a cluster that no person has
 * named cannot be destroyed without it.
 */
export interface Choice {
  readonly [ALLOWED]: true;
  readonly cluster: string;
  readonly criteria: Criteria;
  /** The cluster's state when it was chosen, or when an earlier run began its teardown. */
  readonly state: ClusterState;
  /** The scan that it was chosen in. */
  readonly inventory: InventoryIndex;
}

/**
 * What the guards need in order to check a cluster again during a run: the original choice, and whether the run has
 * started deleting.
 */
export interface Earlier {
  choice: Choice;
  hasBegun: boolean;
}

export function isChoice(verdict: Choice | Objection): verdict is Choice {
  return ALLOWED in verdict;
}

/** Whether the objection may be temporary, so that running the command again can help. */
export function isTemporary({ guard }: Objection): boolean {
  return guard === 'incomplete' || guard === 'clock';
}

/** Returns permission to destroy the cluster, or the first reason to spare it. */
export function checkGuards(
  facts: GuardFacts,
  cluster: string,
  criteria: Criteria,
  earlier?: Earlier,
): Choice | Objection {
  const { objections, state } = runGuards(facts, cluster, criteria, earlier);
  return objections[0] ?? { [ALLOWED]: true, cluster, criteria, state, inventory: facts.ownership.inventory };
}

/** Lists every guard's reason to spare the cluster. A command that names the cluster shows them as warnings. */
export function listObjections(facts: GuardFacts, cluster: string, criteria: Criteria): Objection[] {
  return runGuards(facts, cluster, criteria).objections;
}

/** Works out the cluster's state. If an earlier run began its teardown, no further proof of death is required. */
export function assessState(facts: GuardFacts, cluster: string): Life {
  return assessLife(facts, cluster, findStartState(facts, cluster, KNOWN_STATES));
}

function runGuards(
  facts: GuardFacts,
  cluster: string,
  criteria: Criteria,
  earlier?: Earlier,
): { objections: Objection[]; state: ClusterState } {
  const startState = earlier?.hasBegun ? earlier.choice.state : findStartState(facts, cluster, criteria.states);
  const hasBegun = startState !== undefined;
  const life = hasBegun ? assessLife(facts, cluster, startState) : assessState(facts, cluster);
  const protection = checkProtection(facts, cluster);
  // A keep tag or rule settles the matter, so it is reported early. Temporary protection is reported only if the
  // cluster can be judged at all.
  const isKept = protection !== undefined && isKeep(protection.protection);
  const checkTooYoung = (): Objection | undefined => {
    if (earlier) return checkNewResources(facts, earlier.choice);
    return hasBegun ? undefined : checkAge(facts, cluster, criteria);
  };
  const objections = [
    checkWanted(facts, cluster),
    isKept ? protection : undefined,
    checkManaged(facts, cluster),
    checkClock(facts),
    checkCompleteness(facts, life, earlier),
    earlier?.hasBegun ? undefined : checkIdentity(facts, cluster, hasBegun),
    isKept ? undefined : protection,
    checkState(life, criteria, startState),
    checkTooYoung(),
  ];
  return {
    objections: objections.filter((objection) => objection !== undefined),
    state: startState ?? life.state,
  };
}

/** Returns the state in which an earlier run chose the cluster, if that run began to delete it. */
function findStartState(facts: GuardFacts, cluster: string, states: readonly ClusterState[]): ClusterState | undefined {
  const tagged = findBegun(facts.ownership, cluster, states);
  if (tagged || facts.memory.marks.get(cluster)?.startedAt === undefined) return tagged?.state;
  const { mark } = dateCluster(facts, cluster);
  // If the notice does not record the state, assume the one that allows the least to be deleted.
  return mark?.startedAt === undefined ? undefined : (mark.startedIn ?? 'remains');
}

/** Gives the keep tag, keep rule, extension or live source that spares the cluster whatever its state and age. */
export function findProtectingGuard(facts: GuardFacts, cluster: string): Objection | undefined {
  return checkProtection(facts, cluster) ?? checkWanted(facts, cluster);
}

function checkWanted({ live }: GuardFacts, cluster: string): Objection | undefined {
  const reason = live.wanted.get(cluster.toLowerCase());
  return reason === undefined ? undefined : { guard: 'wanted', reason };
}

/**
 * Spares a managed cluster, such as an AKS cluster, that has no expiry tag. A pattern such as `*` is usually meant for
 * the clusters that installers create, and must not delete a managed one by surprise.
 */
function checkManaged({ ownership }: GuardFacts, cluster: string): Objection | undefined {
  for (const { claims, labels } of ownership.listMembers(cluster)) {
    const claim = claims.find((one) => one.managedBy !== undefined && !one.byUser);
    if (!claim || listLabelValues(labels, EXPIRES_KEY).length) continue;
    const reason = `it is managed by ${claim.managedBy}, and a pattern selects a managed cluster only if it has a ${EXPIRES_KEY} tag`;
    return { guard: 'wanted', reason };
  }
  return undefined;
}

/** Lists all the cluster's protection: from this scan, from the target's other projects, and from a sweep's state. */
function listProtections(facts: GuardFacts, cluster: string): Protection[] {
  const protections = listHonouredProtections(facts, cluster);
  for (const project of facts.others) {
    const view = project.isSameTarget && findOwnershipIn(project, cluster);
    if (!view) continue;
    const there = { ownership: view, memory: project.memory ?? NO_MEMORY, now: facts.now };
    for (const { type, until, reason } of listHonouredProtections(there, cluster))
      protections.push({ type, until, reason: `in ${project.name}, ${reason}` });
  }
  return protections;
}

function checkProtection(facts: GuardFacts, cluster: string): (Objection & { guard: 'protected' }) | undefined {
  const protections = listProtections(facts, cluster);
  const protection = protections.find(isKeep) ?? findStrongest(protections);
  return protection && { guard: 'protected', reason: protection.reason, protection };
}

/**
 * `cloudreap keep` stops even a command that names the cluster. This finds such protection if the scan itself does not
 * show it, because the tag is in another project of the target or is only remembered.
 */
export function checkUnseenKeep(facts: GuardFacts, cluster: string): Objection | undefined {
  const keeps = listProtections(facts, cluster).filter(({ type }) => type === 'whole-cluster');
  const [protection] = keeps.some(({ resource }) => resource) ? [] : keeps;
  return protection && { guard: 'protected', reason: protection.reason, protection };
}

export function checkClock({ clockAheadMs = 0 }: Pick<GuardFacts, 'clockAheadMs'>): Objection | undefined {
  if (Math.abs(clockAheadMs) <= CLOCK_SLACK_MS) return undefined;
  const difference = `${formatDuration(Math.abs(clockAheadMs))} ${clockAheadMs > 0 ? 'ahead of' : 'behind'}`;
  return { guard: 'clock', reason: `this host's clock is ${difference} the cloud's clock` };
}

/**
 * Spares the cluster if anything could not be read. Any resource can have an extension or an expiry tag, so any failed
 * listing could hide protection.
 */
function checkCompleteness(facts: GuardFacts, life: Life, earlier?: Earlier): Objection | undefined {
  const { ownership, live, skippedVitalService, provider, others } = facts;
  const incomplete = (reason: string): Objection => ({ guard: 'incomplete', reason });
  const [gap] = ownership.inventory.gaps;
  if (gap)
    return incomplete(
      `cloudreap could not list ${gap.scope}, so it may have missed the cluster's machines or keep tags`,
    );
  if (skippedVitalService !== undefined)
    return incomplete(
      `the ${skippedVitalService} service was skipped, so cloudreap may have missed the cluster's machines or keep tags`,
    );
  if (live.errors.length) return incomplete('a live source could not be read, and it may list the cluster as in use');
  // If a cluster has machines here, it does not matter whether it has more elsewhere.
  const needsAllMachines = !earlier?.hasBegun && life.state === 'remains';
  for (const { name, isSameTarget, hidesMachines, hidesProtection, provider: otherProvider } of others) {
    if (needsAllMachines && hidesMachines !== undefined && otherProvider === provider)
      return incomplete(`it may have machines in the target ${name}: ${hidesMachines}`);
    if (isSameTarget && hidesProtection !== undefined)
      return incomplete(`it may be protected in the target ${name}: ${hidesProtection}`);
  }
  return undefined;
}

/** Spares the cluster unless its name identifies exactly one whole cluster that belongs in this project. */
function checkIdentity({ ownership }: GuardFacts, cluster: string, hasBegun: boolean): Objection | undefined {
  const ambiguous = (reason: string): Objection => ({ guard: 'ambiguous', reason });
  const isId = ownership.names.isId(cluster);
  const [other] = isId ? [] : ownership.names.listClustersNamed(cluster);
  if (other) return ambiguous(`its name may be only the name that the controllers of cluster ${other} use`);
  const [probable] = ownership.listProbableMachines(cluster);
  if (probable)
    return ambiguous(`${formatName(probable.machine)} probably belongs to it, but has no ownership tag to prove that`);
  if (!isId && !ownership.hasOnlyControllerTags(cluster))
    return ambiguous('it is known only by a name that several clusters can share');
  const reason =
    validateClusterId(cluster) ?? (hasBegun ? undefined : explainMaybeElsewhere(ownership.listMembers(cluster)));
  return reason === undefined ? undefined : ambiguous(reason);
}

function checkState(life: Life, { states }: Criteria, startState: ClusterState | undefined): Objection | undefined {
  const { state, doubt } = life;
  const hasDeclined =
    startState !== undefined &&
    states.includes(startState) &&
    TEARDOWN_ORDER.indexOf(state) >= TEARDOWN_ORDER.indexOf(startState);
  // Leftovers that another cluster's machine uses are spared if the command chooses only leftovers. A command that also
  // chooses clusters with machines accepts them, and the plan then blocks the resources that are in use.
  const isUsed = state === 'remains' && doubt !== undefined && states.every((one) => one === 'remains');
  if ((states.includes(state) || hasDeclined) && !isUsed) return undefined;
  const reason = doubt ? `it may still be in use: ${doubt.reason}` : `its state is ${state}`;
  return { guard: 'state', reason, life };
}

/**
 * Compares the lowest possible age with the minimum. The age of the oldest resource is not used, because that resource
 * may be an adopted volume or have the date of a template.
 */
function checkAge(facts: GuardFacts, cluster: string, { minAgeMs }: Criteria): Objection | undefined {
  if (minAgeMs === 0) return undefined;
  const { createdAt } = dateCluster(facts, cluster).facts;
  if (createdAt === undefined) return { guard: 'undated', reason: 'the cloud does not report its age' };
  const ageMs = facts.now - createdAt;
  if (ageMs >= minAgeMs) return undefined;
  const reason = `it may be only ${formatDuration(Math.max(0, ageMs))} old, and the minimum age is ${formatDuration(minAgeMs)}`;
  return { guard: 'too-young', reason };
}

/**
 * Spares the cluster if a machine, network or data resource has appeared since it was chosen, because an id that a
 * person picked may have been reused. Under a generated id, new resources can only come from the cluster that is being
 * deleted.
 */
function checkNewResources({ ownership }: GuardFacts, { cluster, state, inventory }: Choice): Objection | undefined {
  if (looksGenerated(cluster)) return undefined;
  const newResource = ownership.listMembers(cluster).find(({ role, holdsData, key, createdAt }) => {
    const before = inventory.get(key);
    // Only a cluster that was running has controllers that could still be making volumes.
    const showsLife = role !== undefined || (holdsData && state !== 'running');
    return showsLife && (!before || Date.parse(createdAt ?? '') > Date.parse(before.createdAt ?? ''));
  });
  return (
    newResource && {
      guard: 'too-young',
      reason: `${formatName(newResource)} was created after the cluster was selected, so a new cluster may be using the same id`,
    }
  );
}
