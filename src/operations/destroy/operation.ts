import { assembleBatch, type BatchReport } from '../../core/report/combine.ts';
import {
  describePassedOver,
  listChosen,
  listUndecided,
  type PassedOver,
  type Selector,
  selectClusters,
} from '../../core/guards/select.ts';
import type { GuardFacts } from '../../core/guards/facts.ts';
import { type Choice, type Criteria, isChoice, isPassing, type Objection } from '../../core/guards/guards.ts';
import type { InventoryIndex } from '../../core/inventory.ts';
import type { KeepPolicy } from '../../core/keep.ts';
import { plainId } from '../../core/names/cluster-id.ts';
import { nearMissNotes } from '../../core/names/near-miss.ts';
import { Ownership } from '../../core/ownership/ownership.ts';
import type { Plan } from '../../core/plan/plan.ts';
import type { ClusterReport } from '../../core/report/describe.ts';
import { type Standing, standingOf } from '../../core/plan/standing.ts';
import type { Step } from '../../core/plan/steps.ts';
import { unmatchedPatterns } from '../../core/sweep/rules.ts';
import type { Gap } from '../../plugin/index.ts';
import { gatherFacts, NO_OUTSIDE_FACTS, type OutsideFacts } from '../../engine/guards/facts.ts';
import type { GuardSources } from '../../engine/guards/sources.ts';
import { asSeenIn, type ClusterRequest, planFrom, reportPlan } from './cluster-plan.ts';
import type { Target } from '../../engine/target.ts';

export interface MemberRequest extends ClusterRequest {
  /** For a cluster that a pattern picked: what the command asked of it. */
  criteria?: Criteria;
}

export interface Member {
  request: MemberRequest;
  standing: Standing;
  plan: Plan;
  /** Its plan once the others have removed what they can. */
  forecast: Plan;
}

/** Several clusters' plans, from one scan. */
export interface BatchPlan {
  inventory: InventoryIndex;
  members: Member[];
  steps: Step[];
  passedOver: PassedOver[];
  /** Those that may have hidden a whole cluster from a pattern. No later scan makes up for them. */
  gaps: Gap[];
  /** Whether a guard that may pass by itself, such as an unread live source, kept a cluster from being picked. */
  isIncomplete: boolean;
  notes: string[];
}

export interface BatchRequest extends KeepPolicy {
  ids: readonly string[];
  selector?: Selector;
  deleteRetained?: boolean;
}

/** One scan of a target, with what the command's config tells about it. */
export interface BatchScan {
  target: Target;
  inventory: InventoryIndex;
  sources?: GuardSources;
  signal: AbortSignal;
}

interface Judged {
  facts: GuardFacts;
  outside: OutsideFacts;
  verdicts: Map<string, Choice | Objection>;
}

/** Has the guards judge, and has them judge again once the other places and the kubeconfigs are read for what they allow. */
export async function judgeBatch(
  { target, inventory, sources, signal }: BatchScan,
  policy: KeepPolicy,
  named: readonly string[],
  judge: (facts: GuardFacts) => Judged['verdicts'],
): Promise<Judged> {
  const ownership = new Ownership(inventory, policy);
  const judgeWith = (outside: OutsideFacts): Judged => {
    const facts = gatherFacts(target, ownership, outside);
    return { facts, outside, verdicts: judge(facts) };
  };
  if (!sources) return judgeWith(NO_OUTSIDE_FACTS);
  const first = judgeWith(await sources.read(ownership, signal));
  const chosen = listChosen(first.verdicts);
  const all = [...named, ...chosen];
  const outside = await (chosen.length
    ? sources.addOthers(first.outside, ownership, chosen, signal)
    : sources.addOthers(first.outside, ownership, named, signal, { scope: 'target' }));
  return judgeWith(await sources.addKubernetes(outside, ownership, all, signal));
}

export async function pickAndPlan(scan: BatchScan, { ids, selector, ...policy }: BatchRequest): Promise<BatchPlan> {
  const { target, inventory } = scan;
  const named = [...new Set(ids.map(plainId))];
  const { facts, outside, verdicts } = await judgeBatch(scan, policy, named, (known) =>
    selector ? selectClusters(known, selector) : new Map(),
  );
  const requests: MemberRequest[] = named.map((cluster) => ({ cluster, ...policy, outside }));
  if (!selector) return planBatch(target, inventory, requests);
  const passedOver: PassedOver[] = [];
  const troubles = new Set<string>(facts.live.errors);
  for (const [cluster, verdict] of verdicts) {
    if (named.includes(cluster)) continue;
    if (isChoice(verdict)) {
      requests.push({ cluster, ...policy, outside, verdict, criteria: selector });
      continue;
    }
    passedOver.push(describePassedOver(facts, cluster, verdict));
    if (isPassing(verdict) && !inventory.gaps.length && !facts.live.errors.length)
      troubles.add(`a cluster was passed over, because ${verdict.reason}`);
  }
  const undecided = listUndecided(facts.ownership, selector.patterns).filter((cluster) => !named.includes(cluster));
  for (const cluster of undecided) {
    // Its plan only names that data. The objection spares whatever a later scan may find under the id.
    const verdict: Objection = { guard: 'too-young', reason: 'nothing of it was left when the run began' };
    requests.push({ cluster, ...policy, outside, verdict, criteria: selector });
  }
  const unmatched = unmatchedPatterns(selector.patterns, [...facts.ownership.clusters(), ...undecided]);
  return {
    ...planBatch(target, inventory, requests),
    gaps: [...inventory.gaps],
    isIncomplete: troubles.size > 0,
    passedOver,
    notes: [...troubles, ...unmatched.map((pattern) => `--select ${pattern} matches no cluster`)],
  };
}

export function planBatch(target: Target, inventory: InventoryIndex, requests: readonly MemberRequest[]): BatchPlan {
  const members = requests.map((request): Member => {
    const plan = planFrom(target, inventory, request);
    const standing = standingOf(gatherFacts(target, plan.ownership, request.outside), plan.cluster);
    return { request, standing, plan, forecast: plan };
  });
  forecast(target, inventory, members);
  const steps = members.flatMap(({ plan }) => plan.steps);
  return { inventory, members, steps, passedOver: [], gaps: [], isIncomplete: false, notes: [] };
}

/** Whether another cluster's removal could let more of this one go. */
export function mayBeFreed({ refusal, holds }: Plan): boolean {
  return refusal === undefined && [...holds.values()].some(({ state }) => state === 'blocked');
}

/** What is held only by another of the clusters goes too, so a dry run has to say so and a saved plan to approve it. */
function forecast(target: Target, inventory: InventoryIndex, members: readonly Member[]): void {
  const removers = new Map<string, Member>();
  for (let known = -1; known !== removers.size; ) {
    known = removers.size;
    for (const member of members) for (const { key } of member.forecast.going.keys()) removers.set(key, member);
    for (const member of removers.size > known ? members.filter(({ forecast: plan }) => mayBeFreed(plan)) : []) {
      const later = inventory.with(
        [...inventory.resources()].filter(({ key }) => (removers.get(key) ?? member) === member),
      );
      member.forecast = planFrom(target, later, asSeenIn(member.plan, member.request, later));
    }
  }
}

/** By default, the report of a dry run. `reports` has one for each member. */
export function reportBatch(
  target: Target,
  { inventory, members, passedOver, gaps, isIncomplete, notes }: BatchPlan,
  type: BatchReport['type'] = 'plan',
  reports: readonly ClusterReport[] = members.map((member) => reportPlan(target, member.forecast, member.request)),
): BatchReport {
  const parts = members.map(({ standing, plan }, index) => {
    const report = reports[index] as ClusterReport;
    const hints = report.outcome === 'nothing-found' ? nearMissNotes(plan.ownership, plan.cluster) : [];
    return { ...report, ...standing, notes: [...new Set([...report.notes, ...hints])] };
  });
  const seen = { scanned: [...inventory.scanned], skipped: [...target.skipped], gaps };
  return assembleBatch(
    { type, target: target.description, ...seen, notes: [...notes, ...inventory.warningNotes()], passedOver },
    parts,
    isIncomplete,
  );
}
