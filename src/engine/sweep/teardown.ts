import type { ClusterReport } from '../../core/plan/result.ts';
import type { Due } from '../../core/sweep/policy.ts';
import type { SweepPolicy } from '../../core/sweep/types.ts';
import { destroyChosenCluster } from '../destroy.ts';
import { type Journalled, journalled } from './journal.ts';
import type { JudgedScan, SweepPorts } from './ports.ts';

export function journalledTeardown(
  { target, sources, outside }: JudgedScan,
  { cluster, choice, plan, rule, reason, mark }: Due,
  { keep, keepData, timeoutMs }: SweepPolicy,
  ports: Pick<SweepPorts, 'journal' | 'flushJournal' | 'log'>,
  signal: AbortSignal,
): Promise<Journalled<ClusterReport>> {
  const planned = [...plan.going.keys()].map(({ key }) => key);
  const start = { target: target.description, cluster, rule, reason, markedAt: mark.markedAt, planned };
  const request = { cluster, keep, keepData, verdict: choice, outside };
  return journalled('teardown', start, ports, signal, (options) =>
    destroyChosenCluster(target, request, { ...options, plan, timeoutMs, sources, keepsState: true }),
  );
}
