// Plans and runs the teardown of a due cluster, with the same operation as `destroy`.
import type { Choice } from '../../core/guards/guards.ts';
import type { Plan } from '../../core/plan/plan.ts';
import type { ClusterReport } from '../../core/reports/released.ts';
import type { Due } from '../../core/sweep/policy.ts';
import type { SweepPolicy } from '../../core/sweep/types.ts';
import type { OutsideFacts } from '../../engine/guards/facts.ts';
import { runOperation, type RunOptions } from '../../engine/run.ts';
import { Target } from '../../engine/target.ts';
import { type ClusterRequest, planFromScan } from '../../operations/destroy/cluster-plan.ts';
import { destroyDue } from '../../operations/destroy/operation.ts';
import { toDestroyJson } from '../../report/json.ts';
import type { JudgedScan } from './ports.ts';

export function toRequest(
  { cluster, choice }: Due,
  { keep, keepData, deleteRetained }: SweepPolicy,
  outside: OutsideFacts,
): ClusterRequest & { verdict: Choice } {
  return { cluster, keep, keepData, deleteRetained, verdict: choice, outside };
}

/**
 * Plans a due cluster's teardown again. The plan in `due` is based on the scan, and this one also uses what the
 * cluster's own Kubernetes API reports.
 */
export function planDue(target: Target, due: Due, policy: SweepPolicy, outside: OutsideFacts): Plan {
  return planFromScan(target, due.plan.ownership.inventory, toRequest(due, policy, outside));
}

/** Runs a due cluster's teardown, or its dry run, from the pass's own scan. */
export async function runTeardown(
  { target, ownership, sources, outside }: JudgedScan,
  due: Due,
  policy: SweepPolicy,
  options: RunOptions,
): Promise<ClusterReport> {
  const request = toRequest(due, policy, outside);
  const { timeoutMs } = policy;
  const { report } = await runOperation(target, destroyDue, request, {
    ...options,
    inventory: ownership.inventory,
    sources,
    timeoutMs,
  });
  return toDestroyJson(report) as ClusterReport;
}
