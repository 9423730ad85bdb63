import type { ClusterState, SummaryOptions } from '../../core/audit/summary.ts';
import { assembleBatch, type BatchReport } from '../../core/batch/report.ts';
import { type PassedOver, selectClusters, type Selector, whyUnpicked } from '../../core/batch/select.ts';
import type { InventoryIndex } from '../../core/inventory.ts';
import type { KeepPolicy } from '../../core/keep.ts';
import { plainId } from '../../core/names/cluster-id.ts';
import { nearMissNotes } from '../../core/names/near-miss.ts';
import { Ownership } from '../../core/ownership/ownership.ts';
import { type Plan, refusedPlan } from '../../core/plan/plan.ts';
import type { ClusterReport } from '../../core/plan/result.ts';
import { type Standing, standingOf } from '../../core/plan/standing.ts';
import type { Step } from '../../core/plan/steps.ts';
import { unmatchedPatterns } from '../../core/sweep/rules.ts';
import type { Gap } from '../../plugin/index.ts';
import { machinesHidden } from '../audit.ts';
import { asSeenIn, type ClusterRequest, planFrom, reportPlan } from '../plan.ts';
import type { Target } from '../target.ts';

export interface MemberRequest extends ClusterRequest {
  /** For a cluster that a pattern picked: the states that it may be in. */
  states?: readonly ClusterState[];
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
  notes: string[];
}

export interface BatchRequest extends KeepPolicy {
  ids: readonly string[];
  selector?: Selector;
}

function viewOf(target: Target, inventory: InventoryIndex): SummaryOptions {
  return { now: Date.now(), machinesHidden: machinesHidden(target, inventory) };
}

export function pickAndPlan(
  target: Target,
  inventory: InventoryIndex,
  { ids, selector, ...policy }: BatchRequest,
): BatchPlan {
  const named = [...new Set(ids.map(plainId))];
  const requests: MemberRequest[] = named.map((cluster) => ({ cluster, ...policy }));
  if (!selector) return planBatch(target, inventory, requests);
  const ownership = new Ownership(inventory, policy);
  const { picked, passedOver } = selectClusters(ownership, selector, viewOf(target, inventory));
  for (const cluster of picked)
    if (!named.includes(cluster)) requests.push({ cluster, ...policy, states: selector.states });
  return {
    ...planBatch(target, inventory, requests),
    gaps: [...inventory.gaps],
    passedOver: passedOver.filter(({ id }) => !named.includes(id)),
    notes: unmatchedPatterns(selector.patterns, ownership).map((pattern) => `--select ${pattern} matches no cluster`),
  };
}

export function planBatch(target: Target, inventory: InventoryIndex, requests: readonly MemberRequest[]): BatchPlan {
  const options = viewOf(target, inventory);
  const members = requests.map((request): Member => {
    const plan = planMember(target, inventory, request);
    return { request, standing: standingOf(plan.ownership, plan.cluster, options), plan, forecast: plan };
  });
  forecast(target, inventory, members);
  return { inventory, members, steps: members.flatMap(({ plan }) => plan.steps), passedOver: [], gaps: [], notes: [] };
}

export function planMember(target: Target, inventory: InventoryIndex, request: MemberRequest): Plan {
  const plan = planFrom(target, inventory, request);
  const reason = request.states && whyUnpicked(plan.ownership, plan.cluster, request.states, viewOf(target, inventory));
  if (reason === undefined) return plan;
  return refusedPlan(plan.ownership, plan.cluster, {
    reason,
    remedy: 'name it with --cluster-id if it is to go all the same',
  });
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
  { inventory, members, passedOver, gaps, notes }: BatchPlan,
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
  );
}
