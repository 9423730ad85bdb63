import type { BatchReport } from '../../core/report/combine.ts';
import type { ClusterReport } from '../../core/report/describe.ts';
import { withLifetime } from '../../plugin/index.ts';
import { destroyChosenCluster, destroyCluster, type TeardownOptions } from '../destroy.ts';
import { DEFAULT_TIMEOUT_MS, type Start } from '../execute/rounds.ts';
import type { GuardSources } from '../guards/sources.ts';
import type { Target } from '../target.ts';
import { type BatchPlan, mayBeFreed, type Member, reportBatch } from '../../operations/destroy/operation.ts';
import { Rendezvous } from '../execute/rendezvous.ts';

/** Removes the clusters side by side. It rejects only before the first change. */
export function destroyBatch(
  target: Target,
  batch: BatchPlan,
  start: Start<BatchPlan>,
  sources?: GuardSources,
): Promise<BatchReport> {
  const { timeoutMs = DEFAULT_TIMEOUT_MS, onEvent } = start;
  return withLifetime(start.signal, timeoutMs, async (signal) => {
    const clusters = batch.members.map(({ plan }) => plan.cluster);
    const inventory = start.shown && (await target.scan(signal));
    const rendezvous = new Rendezvous(clusters);

    async function destroy({ request, plan: seen }: Member): Promise<ClusterReport> {
      const { cluster } = seen;
      const { verdict, ...named } = request;
      const options: TeardownOptions = {
        ...(inventory ? { shown: seen, inventory } : { plan: seen }),
        sources,
        signal,
        timeoutMs,
        awaitOthers: async (plan) => mayBeFreed(plan) && rendezvous.wait(cluster),
        onEvent(event) {
          if (event.type === 'removed') rendezvous.tellOthers(cluster);
          onEvent?.({ ...event, cluster });
        },
      };
      const teardown = verdict
        ? destroyChosenCluster(target, { ...request, verdict }, options)
        : destroyCluster(target, named, options);
      return teardown.finally(() => rendezvous.leave());
    }

    return reportBatch(target, batch, 'result', await Promise.all(batch.members.map(destroy)));
  });
}
