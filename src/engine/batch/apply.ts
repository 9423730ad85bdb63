import type { BatchReport, SavedBatch } from '../../core/report/combine.ts';
import type { GuardFacts } from '../../core/guards/facts.ts';
import { type Choice, checkGuards, type Objection } from '../../core/guards/guards.ts';
import type { KeepPolicy } from '../../core/keep.ts';
import type { SavedPlan } from '../../core/plan/saved-plan.ts';
import { requestToApply, toSavedAnswer, withDrift } from '../saved-plan.ts';
import type { Target } from '../target.ts';
import {
  type BatchPlan,
  type BatchRequest,
  type BatchScan,
  judgeBatch,
  planBatch,
  reportBatch,
} from '../../operations/destroy/operation.ts';

export function toSavedBatch(
  { members }: BatchPlan,
  report: BatchReport,
  { keep = [], keepData = false, deleteRetained }: Omit<BatchRequest, 'ids'>,
  { connection, config }: Pick<SavedBatch, 'connection' | 'config'>,
  now: number,
): SavedBatch {
  return {
    schemaVersion: 1,
    type: 'saved-batch',
    createdAt: new Date(now).toISOString(),
    target: report.target,
    connection,
    config,
    keep: [...keep],
    keepData,
    deleteRetained,
    outcome: report.outcome,
    gaps: report.gaps,
    clusters: report.clusters.map(({ cluster, outcome, resources }, index) => ({
      cluster,
      states: members[index]?.request.criteria?.states.slice(),
      olderThanMs: members[index]?.request.criteria?.minAgeMs,
      answer: members[index] && toSavedAnswer(members[index].request),
      outcome,
      resources,
    })),
  };
}

/** One cluster's part, as if it had been saved alone. */
function partOf({ clusters, ...shared }: SavedBatch, index: number): SavedPlan {
  return {
    ...shared,
    ...(clusters[index] as SavedBatch['clusters'][number]),
    type: 'saved-plan',
    aliases: [],
    include: [],
  };
}

/** The patterns are not read again, since a saved plan approves a list. The guards judge each picked cluster again. */
export async function planSavedBatch(scan: BatchScan, saved: SavedBatch, now: KeepPolicy): Promise<BatchPlan> {
  const { target, inventory } = scan;
  const requests = saved.clusters.map((_, index) => requestToApply(partOf(saved, index), inventory, now));
  const named = saved.clusters.flatMap(({ cluster, states }) => (states ? [] : cluster));
  const judge = (facts: GuardFacts): Map<string, Choice | Objection> =>
    new Map(
      saved.clusters.flatMap(({ cluster, states, olderThanMs = 0 }) =>
        states ? [[cluster, checkGuards(facts, cluster, { states, minAgeMs: olderThanMs })]] : [],
      ),
    );
  const { keep, keepData } = requests[0] ?? {};
  const { outside, verdicts } = await judgeBatch(scan, { keep, keepData }, named, judge);
  const judged = requests.map((request) => ({ ...request, outside, verdict: verdicts.get(request.cluster) }));
  return planBatch(target, inventory, judged);
}

export function withBatchDrift(target: Target, report: BatchReport, saved: SavedBatch, batch: BatchPlan): BatchReport {
  const parts = batch.members.map(({ plan, forecast }, index) => {
    const part = report.clusters[index] as BatchReport['clusters'][number];
    return plan.refusal ? part : withDrift(part, partOf(saved, index), forecast);
  });
  return reportBatch(target, batch, report.type, parts);
}
