import { order, type PrunePlan } from '../../core/prune/plan.ts';
import type { PruneReport } from '../../core/prune/report.ts';
import { withLifetime } from '../../plugin/index.ts';
import { DEFAULT_TIMEOUT_MS, type RoundOptions, Rounds, type Work } from '../../engine/execute/rounds.ts';
import type { Target } from '../../engine/target.ts';
import { planOrphans, type PruneRequest, reportPrune } from './plan.ts';
import { OrphanCheck } from './recheck.ts';

const keysIn = ({ going }: PrunePlan): Set<string> => new Set([...going.keys()].map(({ key }) => key));

/**
 * Removes the orphans of `options.plan`, or of `options.shown` as far as a new scan agrees. The cluster lives on, so
 * unlike a destroy it takes nothing that appears meanwhile. It rejects only before the first change.
 */
export function pruneOrphans(
  target: Target,
  request: PruneRequest,
  options: RoundOptions<PrunePlan>,
): Promise<PruneReport> {
  return withLifetime(options.signal, options.timeoutMs ?? DEFAULT_TIMEOUT_MS, async (signal) => {
    const planAfresh = async (more: Partial<PruneRequest>): Promise<PrunePlan> =>
      planOrphans(target, await target.scan(signal), { ...request, ...more }, signal);
    const first = options.plan ?? (await planAfresh(options.shown ? { approved: keysIn(options.shown) } : {}));
    const approved = keysIn(first);
    const work: Work<PrunePlan> = {
      first,
      planAfresh: () => planAfresh({ approved, aged: approved }),
      reorder: (plan, facts) => ({ ...plan, ...order(plan, new Set(plan.going.keys()), facts) }),
      recheck: (plan) => new OrphanCheck(target, plan, request, signal),
    };
    const { plan, resources, stopped } = await new Rounds(target, work, signal, options).run();
    return reportPrune('result', target, plan, resources, stopped);
  });
}
