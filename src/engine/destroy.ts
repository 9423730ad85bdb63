import { type Plan, planCluster } from '../core/plan/plan.ts';
import type { ClusterReport } from '../core/plan/result.ts';
import { withLifetime } from '../plugin/index.ts';
import { DEFAULT_TIMEOUT_MS, type RoundOptions, Rounds, type Work } from './execute/rounds.ts';
import { asSeenIn, assembleReport, type ClusterRequest, notesFor, planFrom } from './plan.ts';
import type { Target } from './target.ts';

/** Removes a cluster. It rejects only before the first change; after that, whatever goes wrong is in the report. */
export function destroyCluster(
  target: Target,
  request: ClusterRequest,
  options: RoundOptions = {},
): Promise<ClusterReport> {
  return withLifetime(options.signal, options.timeoutMs ?? DEFAULT_TIMEOUT_MS, async (signal) => {
    const planAfresh = async (seen: Plan | undefined): Promise<Plan> => {
      const inventory = await target.scan(signal);
      return planFrom(target, inventory, seen ? asSeenIn(seen, request, inventory) : request);
    };
    const first = options.plan ?? (await planAfresh(options.shown));
    const seen = options.shown ?? first;
    const work: Work<Plan> = {
      first,
      planAfresh: () => planAfresh(seen),
      reorder: ({ ownership, cluster }, facts) =>
        planCluster(ownership, cluster, { ...facts, approved: request.approved }),
    };
    const { plan, resources, stopped } = await new Rounds(target, work, signal, options).run();
    const notes = [...notesFor(seen, request), ...(stopped === undefined ? [] : [stopped])];
    return assembleReport('result', target, plan, resources, notes, stopped !== undefined);
  });
}
