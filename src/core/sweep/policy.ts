import { formatDuration, looksGenerated, messageOf, NOT_BEFORE_KEY } from '../../plugin/index.ts';
import { nameOf } from '../inventory.ts';
import { matchesGlob } from '../keep.ts';
import { checkClusterId } from '../names/cluster-id.ts';
import type { Ownership } from '../ownership/ownership.ts';
import { type Plan, planCluster } from '../plan/plan.ts';
import { isNewerThan, whyMaybeElsewhere, withLeastAge } from './age.ts';
import { CLOCK_SLACK_MS, type ClusterFacts, factsOf } from './facts.ts';
import { machineAround } from './machines.ts';
import { markFits, withRemembered, witnessesOf } from './marks.ts';
import type { DueRule, Elsewhere, Liveness, Sighting, SweepLimits, SweepMark, SweepPolicy } from './types.ts';

/** All that the policy may know. Times are in milliseconds since 1970. */
export interface Situation {
  /** Made with the policy's keep rules. */
  ownership: Ownership;
  policy: SweepPolicy;
  liveness: Liveness;
  marks: ReadonlyMap<string, SweepMark>;
  /** As of this scan. */
  sightings?: ReadonlyMap<string, Sighting>;
  /** Whether a skipped service could hide a server. */
  machinesHidden: boolean;
  elsewhere?: ReadonlyMap<string, Elsewhere>;
  /** How this host's clock differs from the cloud's, if by too much. */
  clockFault?: string;
  now: number;
}

interface Judged {
  cluster: string;
  facts: ClusterFacts;
  reason: string;
}

export interface Spared extends Judged {
  step: 'spare';
  state: 'not-selected' | 'live' | 'kept' | 'not-due' | 'unknown';
  dueAt?: number;
  /** A pass that is partly blind neither acts on a mark nor drops it. */
  keepsMark?: boolean;
}

export interface Due extends Judged {
  step: 'mark' | 'wait' | 'destroy';
  rule: DueRule;
  dueAt: number;
  destroyAfter: number;
  plan: Plan;
  /** For the step `mark`, it is recorded only once the notice is out. */
  mark: SweepMark;
}

export type Decision = Spared | Due;

export const isoTime = (ms: number): string => new Date(ms).toISOString();
export const isoSeconds = (ms: number): string => isoTime(ms).replace(/\.\d+Z$/, 'Z');

/** What one pass does about each cluster in a scan. */
export function decideSweep(situation: Situation): Decision[] {
  const { ownership } = situation;
  const names = new Set([...ownership.clusters(), ...ownership.names.borrowedNames()]);
  return [...names].sort().map((cluster) => decide(situation, cluster));
}

function decide(situation: Situation, cluster: string): Decision {
  const { ownership, policy, now } = situation;
  const seen = factsOf(ownership, cluster);
  const stored = situation.marks.get(cluster);
  const [members, sighting] = [ownership.membersOf(cluster), situation.sightings?.get(cluster)];
  const earlier = stored && markFits(stored, members, seen, now) && !isNewerThan(stored, sighting) ? stored : undefined;
  const facts = withRemembered(withLeastAge(seen, members, sighting), earlier);
  const spare = (why: Sparing): Spared => ({ step: 'spare', cluster, facts, ...why });

  const exemption = exemptionOf(situation, cluster) ?? doubtAbout(situation, cluster);
  if (exemption) return spare(exemption);
  const elsewhere = earlier?.startedAt === undefined && whyMaybeElsewhere(members);
  if (elsewhere) return spare({ state: 'unknown', reason: elsewhere });
  const { createdAt, expiresAt, extendedTo, oddExtension } = facts;
  if (oddExtension !== undefined)
    return spare({ state: 'unknown', reason: `it bears ${NOT_BEFORE_KEY}=${oddExtension}, which is not a time` });
  if (createdAt === undefined) return spare({ state: 'unknown', reason: 'the cloud does not tell its age' });
  if (createdAt > now + CLOCK_SLACK_MS) {
    return spare({ state: 'unknown', reason: 'it is dated in the future, so a clock is wrong' });
  }
  const plan = planCluster(ownership, cluster);
  if (!plan.steps.length && [...plan.holds.values()].every(({ state }) => state === 'kept')) {
    return spare({ state: 'kept', reason: 'all that is left of it is kept' });
  }
  const other = situation.elsewhere?.get(cluster);
  const machine = facts.machines.length ? undefined : machineAround(ownership, cluster);
  const serverLeft = other?.reason ?? (machine && `${nameOf(machine)} still uses it`);
  const [first] = deadlinesOf(situation, facts, createdAt, serverLeft === undefined);
  if (!first || first.dueAt >= now) {
    if (other?.unread) return spare({ state: 'unknown', reason: other.reason, keepsMark: true });
    const byRules = first ? `not yet ${first.reason}` : 'no rule applies to it';
    const reason = first && first.dueAt === extendedTo ? `extended until ${isoSeconds(extendedTo)}` : byRules;
    return spare({
      state: 'not-due',
      reason: serverLeft ? `${reason}, and ${serverLeft}` : reason,
      dueAt: first?.dueAt,
    });
  }
  const { rule, dueAt, reason } = first;

  const mark: SweepMark = {
    cluster,
    markedAt: isoTime(now),
    ...earlier,
    createdAt: isoTime(createdAt),
    expiresAt: expiresAt === undefined ? undefined : isoTime(expiresAt),
    witnesses: witnessesOf(plan),
  };
  const destroyAfter = Date.parse(mark.markedAt) + policy.graceMs;
  const step = !earlier ? 'mark' : now < destroyAfter ? 'wait' : 'destroy';
  return { step, cluster, facts, reason, rule, dueAt, destroyAfter, plan, mark };
}

type Sparing = Pick<Spared, 'state' | 'reason' | 'dueAt' | 'keepsMark'>;

function exemptionOf({ ownership, policy, liveness }: Situation, cluster: string): Sparing | undefined {
  if (!policy.select.some((pattern) => matchesGlob(pattern, cluster))) {
    return { state: 'not-selected', reason: 'select does not name it' };
  }
  const wanted = liveness.wanted.get(cluster.toLowerCase());
  if (wanted !== undefined) return { state: 'live', reason: wanted };
  const reason = whyKept(ownership, cluster);
  return reason === undefined ? undefined : { state: 'kept', reason };
}

export function whyKept(ownership: Ownership, cluster: string): string | undefined {
  for (const resource of [...ownership.membersOf(cluster), ...ownership.suspectsOf(cluster)]) {
    const keep = resource.role && ownership.keepOf(resource);
    if (keep?.type === 'wish') return `${nameOf(resource)} ${keep.reason}`;
  }
  return undefined;
}

function doubtAbout({ ownership, liveness, clockFault }: Situation, cluster: string): Sparing | undefined {
  if (clockFault) return { state: 'unknown', reason: clockFault, keepsMark: true };
  if (ownership.inventory.gaps.length) return { state: 'unknown', reason: 'the scan has a gap', keepsMark: true };
  if (!liveness.complete) return { state: 'unknown', reason: 'a live source could not be read', keepsMark: true };
  const [other] = ownership.names.isId(cluster) ? [] : ownership.names.bearersOf(cluster);
  if (other) return { state: 'unknown', reason: `it may be the name that the controllers of ${other} use` };
  const [stray] = ownership.probableMachinesOf(cluster);
  if (stray) return { state: 'unknown', reason: `${nameOf(stray.machine)} is probably its own, but nothing proves it` };
  if (!ownership.names.isId(cluster) && !ownership.hasOnlyControllersMarks(cluster)) {
    return { state: 'unknown', reason: 'it is known only by a name that several clusters can share' };
  }
  try {
    checkClusterId(cluster);
    return undefined;
  } catch (error) {
    return { state: 'unknown', reason: messageOf(error) };
  }
}

/** When each rule that applies makes it due, earliest first. */
function deadlinesOf(
  { policy: { ttlMs, minAgeMs, dueIfUnknownToHive }, machinesHidden, now }: Situation,
  { expiresAt, postponedTo = 0, machines }: ClusterFacts,
  createdAt: number,
  isUnused: boolean,
): Pick<Due, 'rule' | 'dueAt' | 'reason'>[] {
  const deadlines: Pick<Due, 'rule' | 'dueAt' | 'reason'>[] = [];
  const afterAge = (rule: DueRule, ms: number, words: string): void => {
    deadlines.push({ rule, dueAt: createdAt + ms, reason: `older than ${formatDuration(ms)}${words}` });
  };
  if (ttlMs !== undefined) afterAge('ttl', ttlMs, ' (ttl)');
  if (expiresAt !== undefined) deadlines.push({ rule: 'expired', dueAt: expiresAt, reason: 'past its expiry tag' });
  if (!machines.length && !machinesHidden && isUnused)
    afterAge('no-servers', minAgeMs, ' (minAge), with no server left');
  if (dueIfUnknownToHive) afterAge('unknown-to-hive', minAgeMs, ' (minAge), and unknown to Hive');
  return deadlines
    .sort((a, b) => a.dueAt - b.dueAt)
    .map((one) =>
      postponedTo > Math.max(now, one.dueAt) ? { ...one, dueAt: postponedTo, reason: 'past its expiry tag' } : one,
    );
}

/**
 * Why a teardown must not go on with a later scan's plan, if so. What appears under a generated id is the dying
 * cluster's own work. Under a chosen id it may be a new cluster, which nobody has announced.
 */
export function whyCallOff(first: Plan, { ownership, cluster }: Plan, now: number): string | undefined {
  if ((factsOf(ownership, cluster).postponedTo ?? 0) > now) return 'an extension or an expiry tag has put it off';
  const kept = whyKept(ownership, cluster);
  if (kept !== undefined || looksGenerated(cluster)) return kept;
  const newcomer = ownership.membersOf(cluster).find(({ role, key, createdAt }) => {
    const earlier = first.ownership.inventory.get(key);
    return role && (!earlier || Date.parse(createdAt ?? '') > Date.parse(earlier.createdAt ?? ''));
  });
  return newcomer && `${nameOf(newcomer)} is new, so the id may be in use again`;
}

/** As a plan's summary counts: a tie whose host goes too is no resource of its own. */
export function sizeOf({ going }: Plan): number {
  const keys = new Set([...going.keys()].map(({ key }) => key));
  return [...going.keys()].filter(({ host }) => host === undefined || !keys.has(host)).length;
}

/** Why these clusters may not go in one pass, if so. One that is wholly blocked, or has begun to go, does not count. */
export function overLimit(all: readonly Due[], limits: SweepLimits): string | undefined {
  const due = all.filter(({ mark }) => mark.startedAt === undefined);
  const clusters = due.filter(({ plan }) => plan.steps.length).length;
  const resources = due.reduce((sum, { plan }) => sum + sizeOf(plan), 0);
  if (clusters > limits.clusters) return `${clusters} clusters would go, and limits.clusters is ${limits.clusters}`;
  if (resources <= limits.resources) return undefined;
  return `${resources} resources would go, and limits.resources is ${limits.resources}`;
}
