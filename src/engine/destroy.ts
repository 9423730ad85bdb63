import { warnOfMissingStamps } from '../core/ask/tag-steps.ts';
import type { Plan } from '../core/plan/plan.ts';
import type { ClusterReport } from '../core/report/describe.ts';
import type { InventoryIndex } from '../core/inventory.ts';
import { withLifetime } from '../plugin/index.ts';
import { DEFAULT_TIMEOUT_MS, type RoundOptions, Rounds, type Work } from './execute/rounds.ts';
import { GuardedWork, type GuardOptions } from '../operations/destroy/teardown.ts';
import {
  assembleReport,
  type ClusterRequest,
  type NamedRequest,
  notesFor,
} from '../operations/destroy/cluster-plan.ts';
import type { Target } from './target.ts';

export interface TeardownOptions extends RoundOptions, GuardOptions {
  /** With `shown`: a scan that was made after the person answered, which several teardowns share. */
  inventory?: InventoryIndex;
}

/** For a cluster that a person has named by its id or its tags. It obeys keep tags and rules, and warns of the other guards. */
export function destroyCluster(
  target: Target,
  request: NamedRequest,
  options: TeardownOptions = {},
): Promise<ClusterReport> {
  return tearDown(target, request, options);
}

/** For a cluster that cloudreap has chosen, which takes the guards' verdict and checks the guards again as it runs. */
export function destroyChosenCluster(
  target: Target,
  request: ClusterRequest & Required<Pick<ClusterRequest, 'verdict'>>,
  options: TeardownOptions,
): Promise<ClusterReport> {
  return tearDown(target, request, options);
}

/** It rejects only before the first change. After that, whatever goes wrong is in the report. */
function tearDown(target: Target, request: ClusterRequest, options: TeardownOptions): Promise<ClusterReport> {
  return withLifetime(options.signal, options.timeoutMs ?? DEFAULT_TIMEOUT_MS, async (signal) => {
    const guarded = new GuardedWork(target, request, options, signal);
    const first = await makeFirstPlan(target, guarded, options, signal);
    const seen = options.shown ?? first;
    const work: Work<Plan> = {
      first,
      planAfresh: async () => guarded.planFrom(await target.scan(signal), seen),
      reorder: (plan, facts) => guarded.reorder(plan, facts),
      recheck: (plan) => guarded.recheck(plan),
    };
    const { plan, resources, stopped } = await new Rounds(target, work, signal, options).run();
    const notes = [...notesFor(target, seen, request), ...(stopped === undefined ? [] : [stopped])];
    const report = assembleReport('result', target, plan, resources, notes, stopped !== undefined);
    if (report.exitCode !== 0 && guarded.resumeFailure !== undefined)
      report.notes.unshift(`${guarded.resumeFailure}; if a rerun passes the cluster over, name it by its id`);
    if (report.exitCode !== 0) report.notes.push(...warnOfMissingStamps(plan, target.history.failed));
    return report;
  });
}

async function makeFirstPlan(
  target: Target,
  guarded: GuardedWork,
  { plan, shown, inventory }: TeardownOptions,
  signal: AbortSignal,
): Promise<Plan> {
  if (plan) return guarded.adopt(plan);
  try {
    return await guarded.planFrom(inventory ?? (await target.scan(signal)), shown);
  } catch (error) {
    // Other teardowns that share the scan may have begun, so this one must report too. No step starts after the signal.
    if (shown && inventory && signal.aborted) return shown;
    throw error;
  }
}
