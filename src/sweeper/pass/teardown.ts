import type { Choice } from '../../core/guards/guards.ts';
import type { Plan } from '../../core/plan/plan.ts';
import type { ClusterReport } from '../../core/report/describe.ts';
import type { Due } from '../../core/sweep/policy.ts';
import type { SweepPolicy } from '../../core/sweep/types.ts';
import { destroyChosenCluster } from '../../engine/destroy.ts';
import type { OutsideFacts } from '../../engine/guards/facts.ts';
import { applyAnswer, type ClusterRequest, planOwned } from '../../operations/destroy/cluster-plan.ts';
import type { Target } from '../../engine/target.ts';
import { type Journalled, journalled } from './journal.ts';
import type { JudgedScan, SweepPorts } from './ports.ts';

export function toRequest(
  { cluster, choice }: Due,
  { keep, keepData, deleteRetained }: SweepPolicy,
  outside: OutsideFacts,
): ClusterRequest & { verdict: Choice } {
  return { cluster, keep, keepData, deleteRetained, verdict: choice, outside };
}

/** The policy's plan knows only the cloud. This one also has what the cluster's own Kubernetes API says. */
export function planDue(target: Target, due: Due, policy: SweepPolicy, outside: OutsideFacts): Plan {
  const request = toRequest(due, policy, outside);
  return planOwned(target, applyAnswer(target, due.plan.ownership, request), request);
}

export function journalledTeardown(
  { target, sources, outside }: JudgedScan,
  due: Due,
  policy: SweepPolicy,
  ports: Pick<SweepPorts, 'journal' | 'flushJournal' | 'log'>,
  signal: AbortSignal,
): Promise<Journalled<ClusterReport>> {
  const { cluster, plan, rule, reason, mark } = due;
  const { timeoutMs } = policy;
  const planned = [...plan.going.keys()].map(({ key }) => key);
  const start = { target: target.description, cluster, rule, reason, markedAt: mark.markedAt, planned };
  const request = toRequest(due, policy, outside);
  return journalled('teardown', start, ports, signal, (options) =>
    destroyChosenCluster(target, request, { ...options, plan, timeoutMs, sources, keepsState: true }),
  );
}
