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
import { type GuardFacts, NO_MEMORY } from './facts.ts';
import { assessLife, type Life } from './life.ts';
import { recallProtections } from './memory.ts';
import { findOwnershipIn } from './other-places.ts';
import { findProtections, findStrongest, isKeep, type Protection } from './protection.ts';

/** Every state in which something proves what the cluster is. */
export const KNOWN_STATES: readonly ClusterState[] = ['running', 'stopped', 'remains'];

/** A teardown takes a cluster through these states, from the one in which it was chosen. */
const DECLINE: readonly ClusterState[] = ['running', 'unknown', 'stopped', 'remains'];

/** What a command or a sweep's rule asks of a cluster. */
export interface Criteria {
  states: readonly ClusterState[];
  /** With 0, the age need not be known. */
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

/** The guards' permission to destroy a cluster. Only `checkGuards` makes one, and no chosen teardown runs without it. */
export interface Choice {
  readonly [ALLOWED]: true;
  readonly cluster: string;
  readonly criteria: Criteria;
  /** Its state when it was chosen, or when an earlier run began its teardown. */
  readonly state: ClusterState;
  /** The scan that it was chosen in. */
  readonly inventory: InventoryIndex;
}

/** For a check during the run: the first choice, and whether the run has begun to delete. */
export interface Earlier {
  choice: Choice;
  hasBegun: boolean;
}

export function isChoice(verdict: Choice | Objection): verdict is Choice {
  return ALLOWED in verdict;
}

/** Whether the objection may pass by itself, so that running the command again can help. */
export function isPassing({ guard }: Objection): boolean {
  return guard === 'incomplete' || guard === 'clock';
}

/** Gives permission to destroy the cluster, or the first reason to spare it. */
export function checkGuards(
  facts: GuardFacts,
  cluster: string,
  criteria: Criteria,
  earlier?: Earlier,
): Choice | Objection {
  const { objections, state } = inspect(facts, cluster, criteria, earlier);
  return objections[0] ?? { [ALLOWED]: true, cluster, criteria, state, inventory: facts.ownership.inventory };
}

/** Every guard's reason to spare the cluster, for a command that names it and so only warns. */
export function listObjections(facts: GuardFacts, cluster: string, criteria: Criteria): Objection[] {
  return inspect(facts, cluster, criteria).objections;
}

/** The cluster's state, in which a teardown that an earlier run began stands in for the proof of death. */
export function assessState(facts: GuardFacts, cluster: string): Life {
  return assessLife(facts, cluster, findStartState(facts, cluster, KNOWN_STATES));
}

function inspect(
  facts: GuardFacts,
  cluster: string,
  criteria: Criteria,
  earlier?: Earlier,
): { objections: Objection[]; state: ClusterState } {
  const startState = earlier?.hasBegun ? earlier.choice.state : findStartState(facts, cluster, criteria.states);
  const hasBegun = startState !== undefined;
  const life = hasBegun ? assessLife(facts, cluster, startState) : assessState(facts, cluster);
  const protection = checkProtection(facts, cluster);
  // Protection that never ends is a complete answer. One that ends matters only if the cluster can be judged at all.
  const isKept = protection !== undefined && isKeep(protection.protection);
  const objections = [
    checkWanted(facts, cluster),
    isKept ? protection : undefined,
    checkManaged(facts, cluster),
    checkClock(facts),
    checkCompleteness(facts, life, earlier),
    earlier?.hasBegun ? undefined : checkIdentity(facts, cluster, hasBegun),
    isKept ? undefined : protection,
    checkState(life, criteria, startState),
    earlier ? checkNewcomers(facts, earlier.choice) : hasBegun ? undefined : checkAge(facts, cluster, criteria),
  ];
  return {
    objections: objections.filter((objection) => objection !== undefined),
    state: startState ?? life.state,
  };
}

/** The state in which an earlier run chose the cluster, if that run began to delete it. */
function findStartState(facts: GuardFacts, cluster: string, states: readonly ClusterState[]): ClusterState | undefined {
  const tagged = findBegun(facts.ownership, cluster, states);
  if (tagged || facts.memory.marks.get(cluster)?.startedAt === undefined) return tagged?.state;
  const { mark } = dateCluster(facts, cluster);
  // Without a recorded state, the one that allows least is assumed.
  return mark?.startedAt === undefined ? undefined : (mark.startedIn ?? 'remains');
}

function checkWanted({ live }: GuardFacts, cluster: string): Objection | undefined {
  const reason = live.wanted.get(cluster.toLowerCase());
  return reason === undefined ? undefined : { guard: 'wanted', reason };
}

/** A pattern such as `*` is written for the clusters that installers make, and must not take a managed one by surprise. */
function checkManaged({ ownership }: GuardFacts, cluster: string): Objection | undefined {
  for (const { claims, labels } of ownership.listMembers(cluster)) {
    const claim = claims.find((one) => one.managedBy !== undefined && !one.byUser);
    if (!claim || listLabelValues(labels, EXPIRES_KEY).length) continue;
    const reason = `${claim.managedBy} runs it, and a pattern chooses such a cluster only if it has a ${EXPIRES_KEY} tag`;
    return { guard: 'wanted', reason };
  }
  return undefined;
}

/** All the cluster's protection: in this scan, in the target's other projects, and in what sweeps remember. */
function listProtections(facts: GuardFacts, cluster: string): Protection[] {
  const { ownership, memory, now } = facts;
  const protections = [
    ...findProtections(ownership, cluster, now),
    ...recallProtections(ownership, memory, cluster, now),
  ];
  for (const place of facts.others) {
    const view = place.isSameTarget && findOwnershipIn(place, cluster);
    if (!view) continue;
    const remembered = recallProtections(view, place.memory ?? NO_MEMORY, cluster, now);
    for (const { type, until, reason } of [...findProtections(view, cluster, now), ...remembered])
      protections.push({ type, until, reason: `in ${place.name}, ${reason}` });
  }
  return protections;
}

function checkProtection(facts: GuardFacts, cluster: string): (Objection & { guard: 'protected' }) | undefined {
  const protections = listProtections(facts, cluster);
  const protection = protections.find(isKeep) ?? findStrongest(protections);
  return protection && { guard: 'protected', reason: protection.reason, protection };
}

/**
 * `cloudreap keep` binds even a command that names the cluster. This finds one that the scan itself does not show,
 * because its tag is in another project of the target or is only remembered.
 */
export function checkUnseenKeep(facts: GuardFacts, cluster: string): Objection | undefined {
  const keeps = listProtections(facts, cluster).filter(({ type }) => type === 'whole-cluster');
  const [protection] = keeps.some(({ resource }) => resource) ? [] : keeps;
  return protection && { guard: 'protected', reason: protection.reason, protection };
}

export function checkClock({ clockAheadMs = 0 }: Pick<GuardFacts, 'clockAheadMs'>): Objection | undefined {
  if (Math.abs(clockAheadMs) <= CLOCK_SLACK_MS) return undefined;
  const difference = `${formatDuration(Math.abs(clockAheadMs))} ${clockAheadMs > 0 ? 'ahead of' : 'behind'}`;
  return { guard: 'clock', reason: `this host's clock is ${difference} the cloud's` };
}

/** Any resource can have an extension or an expiry, so any failed listing could hide protection. */
function checkCompleteness(facts: GuardFacts, life: Life, earlier?: Earlier): Objection | undefined {
  const { ownership, live, skippedVitalService, provider, others } = facts;
  const incomplete = (reason: string): Objection => ({ guard: 'incomplete', reason });
  const [gap] = ownership.inventory.gaps;
  if (gap) return incomplete(`${gap.scope} could not be listed, which could hide its machines or its protection`);
  if (skippedVitalService !== undefined)
    return incomplete(`skipping ${skippedVitalService} could hide its machines or its protection`);
  if (live.errors.length) return incomplete('a live source could not be read');
  // Where a cluster has machines here, it does not matter whether it has more elsewhere.
  const needsAllMachines = !earlier?.hasBegun && life.state === 'remains';
  for (const { name, isSameTarget, hidesMachines, hidesProtection, provider: theirs } of others) {
    if (needsAllMachines && hidesMachines !== undefined && theirs === provider)
      return incomplete(`the target ${name} may have its servers: ${hidesMachines}`);
    if (isSameTarget && hidesProtection !== undefined)
      return incomplete(`it may be protected in the target ${name}: ${hidesProtection}`);
  }
  return undefined;
}

/** Whether the name stands for one whole cluster that lives here. */
function checkIdentity({ ownership }: GuardFacts, cluster: string, hasBegun: boolean): Objection | undefined {
  const ambiguous = (reason: string): Objection => ({ guard: 'ambiguous', reason });
  const isId = ownership.names.isId(cluster);
  const [other] = isId ? [] : ownership.names.listClustersNamed(cluster);
  if (other) return ambiguous(`it may be the name that the controllers of ${other} use`);
  const [stray] = ownership.listProbableMachines(cluster);
  if (stray) return ambiguous(`${formatName(stray.machine)} is probably its own, but nothing proves it`);
  if (!isId && !ownership.hasOnlyControllersMarks(cluster))
    return ambiguous('it is known only by a name that several clusters can share');
  const reason =
    validateClusterId(cluster) ?? (hasBegun ? undefined : explainMaybeElsewhere(ownership.listMembers(cluster)));
  return reason === undefined ? undefined : ambiguous(reason);
}

function checkState(life: Life, { states }: Criteria, startState: ClusterState | undefined): Objection | undefined {
  const { state, doubt } = life;
  const hasDeclined =
    startState !== undefined && states.includes(startState) && DECLINE.indexOf(state) >= DECLINE.indexOf(startState);
  // A command that takes clusters with machines also takes one that a neighbour uses, and that use then blocks its parts.
  const isUsed = state === 'remains' && doubt !== undefined && states.every((one) => one === 'remains');
  if ((states.includes(state) || hasDeclined) && !isUsed) return undefined;
  const reason = doubt ? `it may be alive: ${doubt.reason}` : `its state is ${state}`;
  return { guard: 'state', reason, life };
}

/** The oldest resource may be an adopted volume or have a template's date, so the least possible age counts. */
function checkAge(facts: GuardFacts, cluster: string, { minAgeMs }: Criteria): Objection | undefined {
  if (minAgeMs === 0) return undefined;
  const { createdAt } = dateCluster(facts, cluster).facts;
  if (createdAt === undefined) return { guard: 'undated', reason: 'the cloud does not tell its age' };
  const ageMs = facts.now - createdAt;
  if (ageMs >= minAgeMs) return undefined;
  const reason = `it may be only ${formatDuration(Math.max(0, ageMs))} old, which is less than ${formatDuration(minAgeMs)}`;
  return { guard: 'too-young', reason };
}

/** What appears under a generated id is the dying cluster's own work. An id that a person chose may be in use again. */
function checkNewcomers({ ownership }: GuardFacts, { cluster, state, inventory }: Choice): Objection | undefined {
  if (looksGenerated(cluster)) return undefined;
  const newcomer = ownership.listMembers(cluster).find(({ role, holdsData, key, createdAt }) => {
    const before = inventory.get(key);
    // Only a cluster that was running has controllers that could still be making volumes.
    const showsLife = role !== undefined || (holdsData && state !== 'running');
    return showsLife && (!before || Date.parse(createdAt ?? '') > Date.parse(before.createdAt ?? ''));
  });
  return newcomer && { guard: 'too-young', reason: `${formatName(newcomer)} is new, so the id may be in use again` };
}
