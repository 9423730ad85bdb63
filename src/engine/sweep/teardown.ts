import type { ClusterReport, ResourceReport } from '../../core/plan/result.ts';
import { type Due, whyCallOff } from '../../core/sweep/policy.ts';
import type { SweepPolicy } from '../../core/sweep/types.ts';
import { messageOf, startLifetime } from '../../plugin/index.ts';
import { destroyCluster } from '../destroy/destroy.ts';
import type { Target } from '../target.ts';
import type { SweepPorts } from './ports.ts';

/** Destroys one cluster and journals each deletion. What cannot be journalled is not begun, or is stopped. */
export async function journalledTeardown(
  target: Target,
  { cluster, plan, rule, reason, mark }: Due,
  { keep, keepData, timeoutMs }: SweepPolicy,
  ports: Pick<SweepPorts, 'journal' | 'log'>,
  signal: AbortSignal,
): Promise<{ report: ClusterReport; journalError?: string }> {
  const about = { target: target.description, cluster };
  const planned = [...plan.going.keys()].map(({ key }) => key);
  ports.journal({ event: 'teardown-started', ...about, rule, reason, markedAt: mark.markedAt, planned });

  const life = startLifetime(signal);
  const recorded = new Set<string>();
  let journalError: string | undefined;
  const record = (event: 'deleted' | 'detached' | 'teardown-ended', details: object): void => {
    try {
      ports.journal({ event, ...about, ...details });
    } catch (error) {
      journalError = messageOf(error);
      life.end(new Error(journalError));
    }
  };
  const recordGone = ({ key, kind, id, name, verdict, evidence, state }: ResourceReport): void => {
    if (recorded.has(key) || (state !== 'deleted' && state !== 'detached')) return;
    recorded.add(key);
    record(state, { key, kind, id, name, verdict, evidence });
  };
  try {
    const report = await destroyCluster(
      target,
      { cluster, keep, keepData },
      {
        plan,
        timeoutMs,
        signal: life.signal,
        beforeRound(later): void {
          const why = whyCallOff(plan, later, Date.now());
          if (why) throw new Error(`the teardown was called off: ${why}`);
        },
        onEvent(event): void {
          if (event.type === 'removed') recordGone(event.resource);
          if (event.type !== 'failed') return;
          ports.log.warn({ cluster, resource: event.resource.key, error: event.message }, 'could not remove');
        },
      },
    );
    // Some go with another resource, and show as gone only in the verifying scan.
    for (const resource of report.resources) recordGone(resource);
    record('teardown-ended', { outcome: report.outcome });
    return { report, journalError };
  } finally {
    life.end();
  }
}
