import type { BatchReport } from '../../core/batch/report.ts';
import { whyUnpicked } from '../../core/batch/select.ts';
import type { ClusterReport } from '../../core/plan/result.ts';
import { withLifetime } from '../../plugin/index.ts';
import { destroyCluster } from '../destroy.ts';
import { DEFAULT_TIMEOUT_MS, type Start } from '../execute/rounds.ts';
import { asSeenIn } from '../plan.ts';
import type { Target } from '../target.ts';
import { type BatchPlan, mayBeFreed, type Member, planMember, reportBatch } from './plan.ts';
import { Rendezvous } from './rendezvous.ts';

/** Removes the clusters side by side. It rejects only before the first change. */
export function destroyBatch(target: Target, batch: BatchPlan, start: Start<BatchPlan>): Promise<BatchReport> {
  const { timeoutMs = DEFAULT_TIMEOUT_MS, onEvent } = start;
  return withLifetime(start.signal, timeoutMs, async (signal) => {
    const clusters = batch.members.map(({ plan }) => plan.cluster);
    const inventory = start.shown && (await target.scan(signal));
    const rendezvous = new Rendezvous(clusters);

    async function destroy({ request, plan: seen }: Member): Promise<ClusterReport> {
      const [{ cluster }, { states }] = [seen, request];
      const fresh = inventory && {
        shown: seen,
        plan: planMember(target, inventory, asSeenIn(seen, request, inventory)),
      };
      return destroyCluster(target, request, {
        plan: seen,
        ...fresh,
        signal,
        timeoutMs,
        beforeRound({ ownership }) {
          // Once it has begun, a gap holds back only what depends on it.
          const why = states && whyUnpicked(ownership, cluster, states, { now: Date.now(), machinesHidden: false });
          if (why) throw new Error(`the teardown was called off: ${why}`);
        },
        awaitOthers: async (plan) => mayBeFreed(plan) && rendezvous.wait(cluster),
        onEvent(event) {
          if (event.type === 'removed') rendezvous.tellOthers(cluster);
          onEvent?.({ ...event, cluster });
        },
      }).finally(() => rendezvous.leave());
    }

    return reportBatch(target, batch, 'result', await Promise.all(batch.members.map(destroy)));
  });
}
