// Decides what one pass of a sweep does with each cluster. The sweep's rules say when a cluster is due, and the guards
// say whether it may be chosen at all.
import { formatDuration } from '../../plugin/index.ts';
import { dateCluster } from '../guards/age.ts';
import { isManagedByClusterApi } from '../guards/cluster-objects.ts';
import { type DataInUse, blockDataInUse } from '../guards/data-in-use.ts';
import { explainLimitedExtension } from '../guards/extension-limit.ts';
import type { GuardFacts } from '../guards/facts.ts';
import {
  type Choice,
  type Criteria,
  checkGuards,
  isChoice,
  isTemporary,
  KNOWN_STATES,
  listObjections,
  type Objection,
  assessState,
} from '../guards/guards.ts';
import type { Life } from '../guards/life.ts';
import { isKeep } from '../guards/protection.ts';
import { matchesGlob } from '../keep.ts';
import { type Plan, planCluster } from '../plan/plan.ts';
import { formatIsoSeconds, formatIsoTime } from '../time.ts';
import { CLOCK_SLACK_MS, type ClusterFacts } from './facts.ts';
import { listFingerprints } from './notices.ts';
import type { DueRule, SweepMark, SweepPolicy } from './types.ts';

/** Everything that a sweep's decisions are based on. */
export interface Situation {
  /** The ownership in these facts must be worked out with the keep rules of `policy`. */
  guards: GuardFacts;
  policy: SweepPolicy;
  /** When the pass over the whole target began. A cluster is destroyed only if its grace period was over by then. */
  startedAt: number;
  dataInUse?: DataInUse;
}

interface Judged {
  cluster: string;
  facts: ClusterFacts;
  reason: string;
  /** Whether its extension is longer than the config's `maxExtension`. */
  hasLimitedExtension?: boolean;
}

export interface Spared extends Judged {
  step: 'spare';
  state: 'not-selected' | 'live' | 'kept' | 'not-due' | 'unknown';
  dueAt?: number;
  /**
   * The objection may be temporary, as after a failed listing. The pass then neither acts on the cluster's deletion
   * notice nor drops it.
   */
  keepsNotice?: boolean;
  /**
   * Nothing uses the cluster, and only the proof of its death is missing. A later pass is unlikely to find that proof.
   */
  lacksOnlyProof?: boolean;
}

export interface Due extends Judged {
  step: 'mark' | 'wait' | 'destroy';
  choice: Choice;
  rule: DueRule;
  dueAt: number;
  destroyAfter: number;
  plan: Plan;
  /** The deletion notice. For the step `mark`, it is stored only after it has been sent. */
  mark: SweepMark;
}

export type Decision = Spared | Due;

type Sparing = Pick<Spared, 'state' | 'reason' | 'dueAt' | 'keepsNotice' | 'lacksOnlyProof'>;
type Deadline = Pick<Due, 'rule' | 'dueAt' | 'reason'> & Criteria;

/** Decides what this pass does with each cluster in the scan. */
export function decideSweep(situation: Situation): Decision[] {
  const { ownership } = situation.guards;
  const names = new Set([...ownership.clusters(), ...ownership.names.listControllerAliases()]);
  return [...names].sort().map((cluster) => decideCluster(situation, cluster));
}

export function decideCluster(situation: Situation, cluster: string): Decision {
  const decision = applyRules(situation, cluster);
  const isDecidedByTime = decision.step !== 'spare' || decision.state === 'not-due';
  const limit = isDecidedByTime ? explainLimitedExtension(situation.guards, cluster) : undefined;
  if (!limit) return decision;
  const isOnlyReason = decision.step === 'spare' && decision.dueAt === limit.end;
  const reason = isOnlyReason ? limit.reason : `${decision.reason}, and ${limit.reason}`;
  return { ...decision, reason, hasLimitedExtension: true };
}

function applyRules(situation: Situation, cluster: string): Decision {
  const { guards, policy, startedAt, dataInUse } = situation;
  const { ownership, now } = guards;
  const { facts, mark: earlier } = dateCluster(guards, cluster);
  const spare = (details: Sparing): Spared => ({ step: 'spare', cluster, facts, ...details });
  if (!policy.select.some((pattern) => matchesGlob(pattern, cluster)))
    return spare({ state: 'not-selected', reason: 'it matches no select pattern' });

  const { createdAt, expiresAt } = facts;
  const life = assessState(guards, cluster);
  const rules = { ...policy, dueIfUnknown: policy.dueIfUnknown && isManagedByClusterApi(ownership, cluster) };
  const deadline = createdAt === undefined ? undefined : findFirstDeadline(rules, life, createdAt, expiresAt);
  const verdict = checkGuards(guards, cluster, deadline ?? { states: KNOWN_STATES, minAgeMs: 0 });
  const sparing = isChoice(verdict) ? undefined : describeObjection(verdict, deadline, now);
  if (sparing) return spare({ ...sparing, lacksOnlyProof: lacksOnlyProof(situation, cluster, life) });
  if (createdAt === undefined) return spare({ state: 'unknown', reason: 'the cloud does not report its age' });
  if (createdAt > now + CLOCK_SLACK_MS)
    return spare({ state: 'unknown', reason: 'its creation time is in the future, so a clock is wrong' });
  const plan = planCluster(ownership, cluster, { inUse: blockDataInUse(ownership, cluster, dataInUse) });
  if (!plan.steps.length && [...plan.blocks.values()].every(({ state }) => state === 'kept'))
    return spare({ state: 'kept', reason: 'all of its remaining resources are kept' });
  if (!deadline || deadline.dueAt >= now || !isChoice(verdict)) {
    const byRules = deadline ? `not yet ${deadline.reason}` : 'no sweep rule applies to it';
    const reason = life.doubt ? `${byRules}, and ${life.doubt.reason}` : byRules;
    return spare({ state: 'not-due', reason, dueAt: deadline?.dueAt });
  }

  const { rule, dueAt, reason } = deadline;
  const mark: SweepMark = {
    cluster,
    markedAt: formatIsoTime(now),
    ...earlier,
    createdAt: formatIsoTime(createdAt),
    expiresAt: expiresAt === undefined ? undefined : formatIsoTime(expiresAt),
    witnesses: listFingerprints(plan),
  };
  const destroyAfter = Date.parse(mark.markedAt) + policy.graceMs;
  let step: Due['step'] = 'mark';
  if (earlier) step = startedAt < destroyAfter ? 'wait' : 'destroy';
  return { step, cluster, facts, reason, choice: verdict, rule, dueAt, destroyAfter, plan, mark };
}

/** Whether the rule `no-servers` would delete the cluster if its death were proved. */
function lacksOnlyProof({ guards, policy }: Situation, cluster: string, { doubt }: Life): boolean {
  if (doubt?.type !== 'unproved') return false;
  const objections = listObjections(guards, cluster, { states: ['unknown'], minAgeMs: policy.minAgeMs });
  return !objections.length && planCluster(guards.ownership, cluster).steps.length > 0;
}

/**
 * Converts a guard's objection to a sweep's state and reason. Returns undefined if "not due yet" is the better
 * explanation.
 */
function describeObjection(objection: Objection, deadline: Deadline | undefined, now: number): Sparing | undefined {
  const { guard, reason } = objection;
  if (guard === 'wanted') return { state: 'live', reason };
  if (guard === 'too-young') return undefined;
  if (guard === 'state' && objection.life.doubt?.type !== 'unproved' && (deadline?.dueAt ?? now) >= now)
    return undefined;
  if (guard !== 'protected') return { state: 'unknown', reason, keepsNotice: isTemporary(objection) };
  const { protection } = objection;
  if (isKeep(protection)) return { state: 'kept', reason };
  const { type, until, resource } = protection;
  if (until === undefined) return { state: 'unknown', reason };
  if (!deadline || deadline.dueAt > until) return undefined;
  const isPlainExtension = type === 'extension' && resource !== undefined;
  return {
    state: 'not-due',
    reason: isPlainExtension ? `extended until ${formatIsoSeconds(until)}` : reason,
    dueAt: until,
  };
}

/** Finds the rule that makes the cluster due first. */
function findFirstDeadline(
  { ttlMs, minAgeMs, dueIfUnknownToHive, dueIfUnknown }: SweepPolicy,
  life: Life,
  createdAt: number,
  expiresAt: number | undefined,
): Deadline | undefined {
  const deadlines: Deadline[] = [];
  const addAgeRule = (rule: DueRule, ageMs: number, words: string, states = KNOWN_STATES): void => {
    const reason = `older than ${formatDuration(ageMs)}${words}`;
    deadlines.push({ rule, dueAt: createdAt + ageMs, reason, states, minAgeMs: ageMs });
  };
  if (ttlMs !== undefined) addAgeRule('ttl', ttlMs, ' (ttl)');
  if (expiresAt !== undefined)
    deadlines.push({
      rule: 'expired',
      dueAt: expiresAt,
      reason: 'past its expiry tag',
      states: KNOWN_STATES,
      minAgeMs: 0,
    });
  if (life.state === 'remains' && !life.doubt)
    addAgeRule('no-servers', minAgeMs, ' (minAge), with no server left', ['remains']);
  if (dueIfUnknownToHive) addAgeRule('unknown-to-hive', minAgeMs, ' (minAge), and unknown to Hive');
  if (dueIfUnknown) addAgeRule('unknown-to-cluster-api', minAgeMs, ' (minAge), and unknown to Cluster API');
  return deadlines.sort((a, b) => a.dueAt - b.dueAt)[0];
}
