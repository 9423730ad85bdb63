import type { PrunePlan } from '../../../core/prune/plan.ts';
import type { PruneReport } from '../../../core/prune/report.ts';
import { type PruneRequest, reportPrune } from '../../../operations/prune/plan.ts';
import { pruneOrphans } from '../../../operations/prune/operation.ts';
import type { Target } from '../../../engine/target.ts';
import { type Consent, withConsent } from '../../consent.ts';
import type { Context } from '../../context.ts';

export function collectGarbage(
  context: Context,
  target: Target,
  request: PruneRequest,
  plan: PrunePlan,
  consent: Consent,
): Promise<PruneReport> {
  const preview = (): PruneReport => reportPrune('plan', target, plan);
  const answer = plan.cluster
    ? { what: 'the cluster id', wanted: plan.cluster }
    : { what: 'the word', wanted: 'prune' };
  return withConsent(context, plan, preview, { ...consent, ...answer }, (options) =>
    pruneOrphans(target, request, options),
  );
}
