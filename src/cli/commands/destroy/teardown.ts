import type { Plan } from '../../../core/plan/plan.ts';
import type { ClusterReport } from '../../../core/plan/result.ts';
import { destroyCluster } from '../../../engine/destroy.ts';
import { type ClusterRequest, reportPlan } from '../../../engine/plan.ts';
import type { Target } from '../../../engine/target.ts';
import { type Consent, withConsent } from '../../consent.ts';
import type { Context } from '../../context.ts';

export function tearDown(
  context: Context,
  target: Target,
  request: ClusterRequest,
  plan: Plan,
  consent: Consent,
): Promise<ClusterReport> {
  const preview = (): ClusterReport => reportPlan(target, plan, request);
  return withConsent(context, plan, preview, { ...consent, word: request.cluster }, (options) =>
    destroyCluster(target, request, options),
  );
}
