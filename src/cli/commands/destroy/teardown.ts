import type { BatchReport } from '../../../core/report/combine.ts';
import { nearMissNotes, nearTagNotes } from '../../../core/names/near-miss.ts';
import type { Plan } from '../../../core/plan/plan.ts';
import type { ClusterReport } from '../../../core/report/describe.ts';
import { destroyBatch } from '../../../engine/batch/destroy.ts';
import { type BatchPlan, reportBatch } from '../../../operations/destroy/operation.ts';
import { destroyCluster } from '../../../engine/destroy.ts';
import type { GuardSources } from '../../../engine/guards/sources.ts';
import { type NamedRequest, reportPlan, warnOfGuards } from '../../../operations/destroy/cluster-plan.ts';
import type { Target } from '../../../engine/target.ts';
import { type Consent, withConsent } from '../../consent.ts';
import type { Context } from '../../context.ts';

/** Without consent it is a dry run. Where nothing is found, the report says what may have been meant. */
export async function destroyOrPlan(
  context: Context,
  target: Target,
  request: NamedRequest,
  plan: Plan,
  consent: Consent | undefined,
  sources?: GuardSources,
): Promise<ClusterReport> {
  const report = consent
    ? await tearDown(context, target, request, plan, consent, sources)
    : reportPlan(target, plan, request);
  const { ownership, cluster, refusal } = plan;
  if (refusal || ownership.membersOf(cluster).length) return report;
  const { tags } = target.userMarks;
  const hints = tags ? nearTagNotes(ownership.inventory, tags) : nearMissNotes(ownership, cluster);
  return { ...report, notes: [...report.notes, ...hints] };
}

export function tearDown(
  context: Context,
  target: Target,
  request: NamedRequest,
  plan: Plan,
  consent: Consent,
  sources?: GuardSources,
): Promise<ClusterReport> {
  const preview = (): ClusterReport => reportPlan(target, plan, request);
  // With --yes no plan is shown, and the result comes too late to interrupt the run.
  if (consent.yes) for (const warning of warnOfGuards(target, plan, request)) context.say(warning);
  const { tags } = target.userMarks;
  const answer = tags
    ? { what: tags.length > 1 ? 'the tags' : 'the tag', wanted: tags.join(' ').trim() }
    : { what: 'the cluster id', wanted: request.cluster };
  return withConsent(context, plan, preview, { ...consent, ...answer }, (start) =>
    destroyCluster(target, request, { ...start, sources }),
  );
}

export function tearDownBatch(
  context: Context,
  target: Target,
  batch: BatchPlan,
  consent: Consent,
  sources?: GuardSources,
): Promise<BatchReport> {
  for (const { plan, request } of consent.yes ? batch.members : [])
    for (const warning of warnOfGuards(target, plan, request)) context.say(`${plan.cluster}: ${warning}`);
  const answer = { what: 'the number of clusters', wanted: `${batch.members.length}` };
  const preview = (): BatchReport => reportBatch(target, batch);
  return withConsent(context, batch, preview, { ...consent, ...answer }, (start) =>
    destroyBatch(target, batch, start, sources),
  );
}
