import type { Plan } from '../../../core/plan/plan.ts';
import type { ClusterReport } from '../../../core/plan/result.ts';
import { destroyCluster } from '../../../engine/destroy/destroy.ts';
import { type ClusterRequest, reportPlan } from '../../../engine/plan.ts';
import type { Target } from '../../../engine/target.ts';
import { UsageError } from '../../../plugin/index.ts';
import { clusterText } from '../../../report/plan/text.ts';
import { suspectsIn, suspectText } from '../../../report/wording.ts';
import type { Context } from '../../context.ts';
import { showProgress } from './progress.ts';

export interface TeardownOptions {
  yes?: boolean;
  timeoutMs: number;
  /** Runs out at the time limit, counted from the start of the command. */
  signal: AbortSignal;
}

/** Fails early, before any login, where nobody could be asked. */
export function checkConsentPossible(context: Context, yes: boolean | undefined): void {
  if (!yes && !context.interactive) {
    throw new UsageError('there is no terminal to ask for consent; pass --yes to delete, or --dry-run to see the plan');
  }
}

/** Gets consent for a plan that was just made, and carries it out with progress on stderr. */
export async function tearDown(
  context: Context,
  target: Target,
  request: ClusterRequest,
  plan: Plan,
  { yes, timeoutMs, signal }: TeardownOptions,
): Promise<ClusterReport> {
  const asks = !yes && plan.steps.length > 0;
  if (asks) {
    context.io.stderr.write(`${clusterText(reportPlan(target, plan, request))}\n`);
    const answer = await context.ask(`Type the cluster id (${request.cluster}) to go ahead: `);
    if (answer.trim() !== request.cluster) throw new UsageError('that is not the cluster id; nothing was changed');
  }
  if (!asks && plan.steps.length) {
    // The ties that make them suspected are about to go, and a run that is killed prints no result.
    for (const suspect of suspectsIn(reportPlan(target, plan, request)))
      context.say(`staying: ${suspectText(suspect)}`);
  }
  const progress = showProgress(context);
  try {
    // A person may take long to answer, so the scan and the time limit start afresh after one has.
    const start = asks ? { signal: context.io.signal, shown: plan } : { signal, plan };
    return await destroyCluster(target, request, { ...start, timeoutMs, onEvent: progress.onEvent });
  } finally {
    progress.end();
  }
}
