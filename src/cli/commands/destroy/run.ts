import type { Config } from '../../../config/config.ts';
import type { BatchReport } from '../../../core/report/combine.ts';
import { type KeepPolicy, matchesGlob } from '../../../core/keep.ts';
import type { ClusterReport } from '../../../core/report/describe.ts';
import type { SavedConnection } from '../../../core/plan/saved-plan.ts';
import { toSavedPlan } from '../../../engine/saved-plan.ts';
import { toSavedBatch } from '../../../engine/batch/apply.ts';
import { pickAndPlan, reportBatch } from '../../../operations/destroy/operation.ts';
import { addKubeconfigs, type GuardSources } from '../../../engine/guards/sources.ts';
import { planNamed } from '../../../operations/destroy/cluster-plan.ts';
import type { Target } from '../../../engine/target.ts';
import { resolvePath } from '../../../files/paths.ts';
import { resolveJournalFile } from '../../../journal/location.ts';
import { loadKubeconfigFiles } from '../../../kubernetes/kubeconfig-files.ts';
import { UsageError } from '../../../plugin/index.ts';
import { render } from '../../../report/formats.ts';
import { findProvider, type TargetSpec } from '../../../targets/open.ts';
import { flagOf } from '../../command.ts';
import { checkConsentPossible, type Consent } from '../../consent.ts';
import type { Context } from '../../context.ts';
import { withGuardSources } from '../../guard-sources.ts';
import { listKubeconfigInputs } from '../../kubeconfigs.ts';
import { checkResultFiles } from '../../report-files.ts';
import { checkSavePlan, connectionOf, savePlan } from '../../saved-plans.ts';
import { onlyTarget, parseTimeout, resolveTargets, withTargetInTime } from '../../targets.ts';
import type { Flags } from './command.ts';
import { type One, type Several, subjectOf } from './subject.ts';
import { destroyOrPlan, tearDownBatch } from './teardown.ts';

interface Job {
  context: Context;
  flags: Flags;
  spec: TargetSpec;
  target: Target;
  policy: KeepPolicy & { deleteRetained?: boolean };
  consent: Consent;
  config?: Config;
  sources?: GuardSources;
}

export async function run(context: Context, flags: Flags, args: string[]): Promise<number> {
  const subject = await subjectOf(context, flags, args.length > 0);
  const one = subject.type === 'one' ? subject : undefined;
  const timeoutMs = parseTimeout(flags.timeout);
  checkSavePlan(flags);
  if (!flags.dryRun) checkConsentPossible(context, flags.yes);
  const { metadataFile } = one ?? {};
  const inputs = { 'metadata.json': metadataFile, ...listKubeconfigInputs(flags.kubeconfig, metadataFile) };
  await checkResultFiles(context, flags, inputs, { '--save-plan': flags.savePlan });
  const install = one && metadataFile !== undefined ? { metadataFile, cluster: one.cluster } : undefined;
  const kubeconfigs = await loadKubeconfigFiles({ given: flags.kubeconfig, install }, context, context.io.signal);

  const selection = await resolveTargets(context, flags, one?.metadata);
  const spec = { ...onlyTarget(selection), clusterId: one?.cluster, tags: one?.tags };
  if (!one || one.tags) refuseClusterSettings(context, spec);
  // A pattern spares what the target's sweep would spare.
  const sweep = flags.select && selection.config?.targets.find(({ name }) => name === spec.name)?.sweep;
  if (sweep && subject.type === 'several' && subject.selector && flags.olderThan === undefined)
    subject.selector.minAgeMs = Math.max(subject.selector.minAgeMs, sweep.minAgeMs);
  const policy = {
    keepData: flags.keepData || sweep?.keepData,
    keep: selection.keep,
    deleteRetained: flags.deleteRetained,
  };
  const journal = { command: 'destroy', file: resolveJournalFile(context, selection.config) } as const;
  const report = await withGuardSources(context, selection, timeoutMs, (openSources) =>
    withTargetInTime<ClusterReport | BatchReport>(context, spec, timeoutMs, async (target, signal) => {
      const consent = { yes: flags.yes, timeoutMs, signal, journal };
      // The time limit starts afresh after a prompt, so the sources have to outlive it.
      const sources = addKubeconfigs(target, await openSources(spec, target, context.io.signal), { kubeconfigs });
      const job = { context, flags, spec, target, policy, consent, config: selection.config, sources };
      return subject.type === 'one' ? destroyOne(job, subject) : destroySeveral(job, subject);
    }),
  );
  await context.emit(await render(report, flags.format), flags.out);
  return report.exitCode;
}

/** Whoever passes `--resource-group` here takes it for a filter, which it is not. */
function refuseClusterSettings({ providers }: Context, { provider, settings }: TargetSpec): void {
  const given = findProvider(providers, provider).settings.find(
    ({ key, describesCluster }) => describesCluster && settings[key] !== undefined,
  );
  if (given)
    throw new UsageError(`${flagOf(given)} describes one cluster, and narrows neither tags nor several clusters`);
}

function describeConnection({ context, flags, spec, target }: Job): SavedConnection {
  const kubeconfigs = flags.kubeconfig?.map((file) => resolvePath(file, context));
  return { ...connectionOf(context, spec, target), kubeconfigs };
}

async function destroyOne(job: Job, { cluster, tags, metadataFile }: One): Promise<ClusterReport> {
  const { context, flags, target, policy, consent, sources } = job;
  const asked = { cluster, aliases: flags.alias, include: flags.include, ...policy };
  const { plan, request } = await planNamed(target, await target.scan(consent.signal), asked, sources, consent.signal);
  const report = await destroyOrPlan(context, target, request, plan, flags.dryRun ? undefined : consent, sources);
  if (flags.savePlan !== undefined) {
    const connection = { ...describeConnection(job), metadataFile };
    await savePlan(context, toSavedPlan(plan, request, report, connection, Date.now()), flags.savePlan);
  }
  if (plan.refusal || plan.ownership.membersOf(plan.cluster).length) return report;
  return failIfMissing(flags, report, [tags?.join(' and ') ?? cluster]);
}

async function destroySeveral(job: Job, { ids, selector }: Several): Promise<BatchReport> {
  const { context, flags, spec, target, policy, consent, config, sources } = job;
  const { signal } = consent;
  target.clusters = ids;
  const batch = await pickAndPlan(
    { target, inventory: await target.scan(signal), sources, signal },
    { ids, selector, ...policy },
  );
  const report = flags.dryRun
    ? reportBatch(target, batch)
    : await tearDownBatch(context, target, batch, consent, sources);
  if (flags.savePlan !== undefined) {
    const guardedBy =
      selector && config && spec.name !== undefined ? { path: config.path, target: spec.name } : undefined;
    const origin = { connection: describeConnection(job), config: guardedBy };
    const saved = toSavedBatch(batch, report, policy, origin, Date.now());
    await savePlan(context, saved, flags.savePlan);
  }
  const { clusters } = report;
  return failIfMissing(flags, report, [
    ...clusters.flatMap(({ id, outcome }) => (outcome === 'nothing-found' ? id : [])),
    ...(selector?.patterns ?? []).filter((pattern) => !clusters.some(({ id }) => matchesGlob(pattern, id))),
  ]);
}

/** A gap outranks it, since then nothing is known to be absent. */
function failIfMissing<Report extends ClusterReport | BatchReport>(
  flags: Flags,
  report: Report,
  missing: string[],
): Report {
  if (!flags.failIfNotFound || !missing.length || report.exitCode === 1) return report;
  return {
    ...report,
    exitCode: 3,
    notes: [...report.notes, `--fail-if-not-found: nothing to remove for ${missing.join(', ')}`],
  };
}
