import { existsSync } from 'node:fs';
import type { BatchReport, SavedBatch } from '../../../core/report/combine.ts';
import { taggedId } from '../../../core/names/user-marks.ts';
import type { ClusterReport } from '../../../core/report/describe.ts';
import type { SavedPlan } from '../../../core/plan/saved-plan.ts';
import type { PruneReport, SavedPrune } from '../../../core/prune/report.ts';
import { checkSamePlace, requestToApply, withDrift } from '../../../engine/saved-plan.ts';
import { planSavedBatch, withBatchDrift } from '../../../engine/batch/apply.ts';
import { type BatchScan, reportBatch } from '../../../operations/destroy/operation.ts';
import type { CommandKubeconfigs } from '../../../engine/guards/inquiry.ts';
import { addKubeconfigs } from '../../../engine/guards/sources.ts';
import { checkRequest, planNamed, reportPlan } from '../../../operations/destroy/cluster-plan.ts';
import { pruneToApply, withLapses } from '../../../engine/prune/apply.ts';
import { checkKubeconfigs, planOrphans, reportPrune } from '../../../operations/prune/plan.ts';
import { resolvePath } from '../../../files/paths.ts';
import { resolveJournalFile } from '../../../journal/location.ts';
import { type KubeconfigFiles, loadKubeconfigFiles } from '../../../kubernetes/kubeconfig-files.ts';
import { UsageError } from '../../../plugin/index.ts';
import { render } from '../../../report/formats.ts';
import { savedBatchSchema } from '../../../report/schemas/batch.ts';
import { savedPlanSchema } from '../../../report/schemas/plan.ts';
import { savedPruneSchema } from '../../../report/schemas/prune.ts';
import { type ClusterMetadata, readMetadata } from '../../../targets/metadata.ts';
import { type TargetSpec, listWildcardSettings } from '../../../targets/open.ts';
import { checkConsentPossible, type Consent } from '../../consent.ts';
import type { Context } from '../../context.ts';
import { withGuardSources } from '../../guard-sources.ts';
import { kubeconfigFiles, listKubeconfigInputs, withKubeconfigs } from '../../kubeconfigs.ts';
import { readStored } from '../../../stored/read.ts';
import { checkResultFiles } from '../../report-files.ts';
import {
  namingFrom,
  onlyTarget,
  parseTimeout,
  resolveTargets,
  type Selection,
  withTargetInTime,
} from '../../targets.ts';
import { tearDown, tearDownBatch } from '../destroy/teardown.ts';
import { collectGarbage } from '../prune/collect.ts';
import type { Flags } from './command.ts';

export async function run(context: Context, flags: Flags, [file = '']: string[]): Promise<number> {
  const timeoutMs = parseTimeout(flags.timeout);
  const saved = await readStored<SavedPlan | SavedBatch | SavedPrune>(context, file, {
    noun: 'a saved plan',
    madeBy: 'destroy --dry-run --save-plan FILE',
    schemas: { 'saved-plan': savedPlanSchema, 'saved-batch': savedBatchSchema, 'saved-prune': savedPruneSchema },
  });
  checkNames(saved);
  const { provider } = saved.target;
  if (flags.provider !== undefined && flags.provider !== provider) {
    throw new UsageError(`--provider is ${flags.provider}, but the plan is for ${provider}`);
  }
  if (!flags.dryRun) checkConsentPossible(context, flags.yes);
  const report = await (saved.type === 'saved-prune'
    ? applyPrune(context, flags, file, saved, timeoutMs)
    : saved.type === 'saved-batch'
      ? applyBatch(context, flags, file, saved, timeoutMs)
      : applyDestroy(context, flags, file, saved, timeoutMs));
  await context.emit(await render(report, flags.format), flags.out);
  return report.exitCode;
}

function consentOf(
  context: Context,
  { yes }: Flags,
  { config }: Selection,
  timeoutMs: number,
  signal: AbortSignal,
): Consent {
  return { yes, timeoutMs, signal, journal: { command: 'apply', file: resolveJournalFile(context, config) } };
}

function checkNames(saved: SavedPlan | SavedBatch | SavedPrune): void {
  if (saved.type === 'saved-batch') for (const { cluster } of saved.clusters) checkRequest({ cluster });
  else namingFrom({ clusterId: saved.cluster, alias: saved.aliases.length ? saved.aliases : undefined });
  if (saved.type === 'saved-plan' && saved.tags && taggedId(saved.tags) !== saved.cluster) {
    throw new UsageError('the tags in the plan are not those that it was made for');
  }
}

async function applyDestroy(
  context: Context,
  flags: Flags,
  file: string,
  saved: SavedPlan,
  timeoutMs: number,
): Promise<ClusterReport> {
  const metadataFile = flags.metadata ?? saved.connection.metadataFile;
  await checkResultFiles(context, flags, {
    'the plan': file,
    'metadata.json': metadataFile,
    ...listKubeconfigInputs(flags.kubeconfig ?? saved.connection.kubeconfigs, metadataFile),
  });
  const metadata = await metadataFor(context, saved, flags.metadata);
  const install =
    metadata && metadataFile !== undefined
      ? { metadataFile: resolvePath(metadataFile, context), cluster: saved.cluster }
      : undefined;
  const kubeconfigs = await loadSavedKubeconfigs(context, flags, saved, install);
  const selection = await resolveTargets(context, { ...flags, provider: saved.target.provider }, metadata);
  const spec = { ...specFor(context, saved, selection, flags), tags: saved.tags };
  return withSavedPlace(
    context,
    saved,
    { selection, spec, kubeconfigs },
    timeoutMs,
    async ({ target, inventory, sources, signal }) => {
      const asked = requestToApply(saved, inventory, { keep: selection.keep, keepData: flags.keepData });
      const { plan, request } = await planNamed(target, inventory, asked, sources, signal);
      const result = flags.dryRun
        ? reportPlan(target, plan, request)
        : await tearDown(
            context,
            target,
            request,
            plan,
            consentOf(context, flags, selection, timeoutMs, signal),
            sources,
          );
      return withDrift(result, saved, plan);
    },
  );
}

/** The plan holds what each cluster answered, so `apply` can do without a file that is not on this machine. */
async function loadSavedKubeconfigs(
  context: Context,
  flags: Flags,
  saved: SavedPlan | SavedBatch,
  install?: KubeconfigFiles['install'],
): Promise<CommandKubeconfigs> {
  const stored = flags.kubeconfig ? [] : (saved.connection.kubeconfigs ?? []);
  const present = stored.filter((path) => existsSync(path));
  for (const path of stored.filter((one) => !present.includes(one)))
    context.say(`The plan was made with ${path}, which is gone; going on without it (--kubeconfig names another)`);
  const parts = saved.type === 'saved-batch' ? saved.clusters : [saved];
  return {
    kubeconfigs: await loadKubeconfigFiles({ given: flags.kubeconfig ?? present, install }, context, context.io.signal),
    saved: new Map(parts.flatMap(({ cluster, answer }) => (answer ? [[cluster, answer]] : []))),
  };
}

/** Logs in, makes sure that this is the place that the plan was made for, and scans it. */
function withSavedPlace<Result>(
  context: Context,
  saved: SavedPlan | SavedBatch,
  { selection, spec, kubeconfigs }: { selection: Selection; spec: TargetSpec; kubeconfigs: CommandKubeconfigs },
  timeoutMs: number,
  work: (scan: BatchScan) => Promise<Result>,
): Promise<Result> {
  return withGuardSources(context, selection, timeoutMs, (openSources) =>
    withTargetInTime(context, spec, timeoutMs, async (target, signal) => {
      checkSamePlace(target, saved);
      if (saved.type === 'saved-batch')
        target.clusters = saved.clusters.flatMap(({ cluster, states }) => (states ? [] : cluster));
      const sources = addKubeconfigs(target, await openSources(spec, target, context.io.signal), kubeconfigs);
      return work({ target, inventory: await target.scan(signal), sources, signal });
    }),
  );
}

async function applyBatch(
  context: Context,
  given: Flags,
  file: string,
  saved: SavedBatch,
  timeoutMs: number,
): Promise<BatchReport> {
  const flags = withSavedConfig(given, saved);
  if (flags.metadata !== undefined) throw new UsageError(`${file} destroys several clusters, and takes no --metadata`);
  await checkResultFiles(context, flags, {
    'the plan': file,
    ...listKubeconfigInputs(flags.kubeconfig ?? saved.connection.kubeconfigs),
  });
  const kubeconfigs = await loadSavedKubeconfigs(context, flags, saved);
  const selection = await resolveTargets(context, { ...flags, provider: saved.target.provider });
  return withSavedPlace(
    context,
    saved,
    { selection, spec: specFor(context, saved, selection, flags), kubeconfigs },
    timeoutMs,
    async (scan) => {
      const { target, sources, signal } = scan;
      const batch = await planSavedBatch(scan, saved, { keep: selection.keep, keepData: flags.keepData });
      const result = flags.dryRun
        ? reportBatch(target, batch)
        : await tearDownBatch(context, target, batch, consentOf(context, flags, selection, timeoutMs, signal), sources);
      return withBatchDrift(target, result, saved, batch);
    },
  );
}

/** A cluster may have become wanted since the plan was saved, and only the config's live sources can tell. */
function withSavedConfig(flags: Flags, { config }: SavedBatch): Flags {
  if (!config || flags.config !== undefined) return flags;
  if (!existsSync(config.path))
    throw new UsageError(
      `the plan's clusters were picked with the config ${config.path}, which is gone; pass --config`,
    );
  return { ...flags, config: config.path, target: [config.target] };
}

async function applyPrune(
  context: Context,
  flags: Flags,
  file: string,
  saved: SavedPrune,
  timeoutMs: number,
): Promise<PruneReport> {
  if (flags.metadata !== undefined)
    throw new UsageError(`--metadata is for a destroy's plan, but ${file} is a prune's`);
  const files = flags.kubeconfig ?? saved.kubeconfigs;
  await checkResultFiles(context, flags, { 'the plan': file, ...kubeconfigFiles(files) });
  const selection = await resolveTargets(context, { ...flags, provider: saved.target.provider });
  return withKubeconfigs(context, files, (readRoots) =>
    withTargetInTime(context, specFor(context, saved, selection, flags), timeoutMs, async (target, signal) => {
      checkSamePlace(target, saved);
      const request = { ...pruneToApply(saved, { keep: selection.keep, keepData: flags.keepData }), readRoots };
      const plan = await planOrphans(target, await target.scan(signal), request, signal);
      checkKubeconfigs(target, plan, request);
      const result = flags.dryRun
        ? reportPrune('plan', target, plan)
        : await collectGarbage(context, target, request, plan, consentOf(context, flags, selection, timeoutMs, signal));
      return withLapses(result, saved, (key) => plan.ownership.inventory.get(key) !== undefined);
    }),
  );
}

/** The file that the plan was made from may have gone, or serve a newer install. The login is checked either way. */
async function metadataFor(context: Context, saved: SavedPlan, given?: string): Promise<ClusterMetadata | undefined> {
  const file = given ?? saved.connection.metadataFile;
  if (file === undefined) return undefined;
  const path = resolvePath(file, context);
  const metadata =
    given !== undefined || existsSync(path)
      ? await readMetadata(path, context.providers, saved.target.provider)
      : undefined;
  if (metadata?.cluster === saved.cluster) return metadata;
  const problem = metadata ? `is for ${metadata.cluster}, not for ${saved.cluster}` : 'is gone';
  if (given !== undefined) throw new UsageError(`${path} ${problem}`);
  context.say(`The plan was made from ${path}, which ${problem}; going on without it (--metadata names another)`);
  return undefined;
}

/** A config that is given now says where to connect. Otherwise the plan does, and flags override it. */
function specFor(
  context: Context,
  { cluster, target, connection }: Pick<SavedPrune, 'cluster' | 'target' | 'connection'>,
  selection: Selection,
  flags: Flags,
): TargetSpec {
  const sameName = flags.target ? undefined : selection.specs.find(({ name }) => name === target.name);
  const spec = sameName ?? onlyTarget(selection);
  const skip = [...connection.skip, ...(spec.skip ?? [])];
  const marks = [...new Set([...(connection.marks ?? []), ...(spec.marks ?? [])])];
  if (flags.config !== undefined) {
    // Where the target stands for many places, the plan says which one.
    const picks = listWildcardSettings(spec, context).flatMap(({ key, every = '' }) =>
      connection.settings[every] === undefined
        ? []
        : [
            [key, false],
            [every, connection.settings[every]],
          ],
    );
    return { ...spec, settings: { ...spec.settings, ...Object.fromEntries(picks) }, clusterId: cluster, skip, marks };
  }
  const limits = (key: 'rate' | 'concurrency'): TargetSpec['rate'] => (flags[key] ? spec[key] : connection[key]);
  return {
    ...spec,
    name: target.name,
    clusterId: cluster,
    settings: { ...connection.settings, ...spec.settings },
    skip,
    marks,
    rate: limits('rate'),
    concurrency: limits('concurrency'),
  };
}
