import type { BatchReport, SavedBatch } from '../../core/batch/report.ts';
import type { InventoryIndex } from '../../core/inventory.ts';
import type { KeepPolicy } from '../../core/keep.ts';
import type { SavedConnection, SavedPlan } from '../../core/plan/saved-plan.ts';
import { requestToApply, withDrift } from '../apply.ts';
import type { Target } from '../target.ts';
import { type BatchPlan, planBatch, reportBatch } from './plan.ts';

export function toSavedBatch(
  { members }: BatchPlan,
  report: BatchReport,
  { keep = [], keepData = false }: KeepPolicy,
  connection: SavedConnection,
  now: number,
): SavedBatch {
  return {
    schemaVersion: 1,
    type: 'saved-batch',
    createdAt: new Date(now).toISOString(),
    target: report.target,
    connection,
    keep: [...keep],
    keepData,
    outcome: report.outcome,
    gaps: report.gaps,
    clusters: report.clusters.map(({ cluster, outcome, resources }, index) => ({
      cluster,
      states: members[index]?.request.states?.slice(),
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

/** The patterns are not read again: a saved plan approves a list. */
export function planSavedBatch(
  target: Target,
  saved: SavedBatch,
  inventory: InventoryIndex,
  now: KeepPolicy,
): BatchPlan {
  const requests = saved.clusters.map(({ states }, index) => ({
    ...requestToApply(partOf(saved, index), inventory, now),
    states,
  }));
  return planBatch(target, inventory, requests);
}

export function withBatchDrift(target: Target, report: BatchReport, saved: SavedBatch, batch: BatchPlan): BatchReport {
  const parts = batch.members.map(({ plan, forecast }, index) => {
    const part = report.clusters[index] as BatchReport['clusters'][number];
    return plan.refusal ? part : withDrift(part, partOf(saved, index), forecast);
  });
  return reportBatch(target, batch, report.type, parts);
}
