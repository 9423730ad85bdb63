import type { Plan } from '../../core/plan/plan.ts';
import type { ClusterReport } from '../../core/plan/result.ts';
import { type Due, whyCallOff } from '../../core/sweep/policy.ts';
import type { SweepPolicy } from '../../core/sweep/types.ts';
import { destroyCluster } from '../destroy.ts';
import type { Target } from '../target.ts';
import { type Journalled, journalled } from './journal.ts';
import type { SweepPorts } from './ports.ts';

export function journalledTeardown(
  target: Target,
  { cluster, plan, rule, reason, mark }: Due,
  { keep, keepData, timeoutMs }: SweepPolicy,
  ports: Pick<SweepPorts, 'journal' | 'flushJournal' | 'log'>,
  signal: AbortSignal,
): Promise<Journalled<ClusterReport>> {
  const planned = [...plan.going.keys()].map(({ key }) => key);
  const start = { target: target.description, cluster, rule, reason, markedAt: mark.markedAt, planned };
  const beforeRound = (later: Plan): void => {
    const why = whyCallOff(plan, later, Date.now());
    if (why) throw new Error(`the teardown was called off: ${why}`);
  };
  return journalled('teardown', start, ports, signal, (options) =>
    destroyCluster(target, { cluster, keep, keepData }, { ...options, plan, timeoutMs, beforeRound }),
  );
}
