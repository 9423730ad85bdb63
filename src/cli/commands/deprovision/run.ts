import { blockUnlessGone, findSuspectedMachines, suspectsToTake } from '../../../core/deprovision.ts';
import { checkSingleId } from '../../../core/names/cluster-id.ts';
import type { Plan } from '../../../core/plan/plan.ts';
import type { ClusterReport } from '../../../core/report/describe.ts';
import { type Arguments, CLOUDS, deploymentNameIn, readArguments } from '../../../deprovision/arguments.ts';
import { findAdminKubeconfigs } from '../../../deprovision/kubeconfigs.ts';
import { readLogin } from '../../../deprovision/login.ts';
import { createWrongKeyError } from '../../../deprovision/misplaced-settings.ts';
import { Namespace } from '../../../deprovision/namespace.ts';
import { formatClusterKey, METADATA_KEY, SETTINGS_MAP } from '../../../deprovision/object-names.ts';
import { JobRecord } from '../../../deprovision/record.ts';
import { type JobSettings, readSettings } from '../../../deprovision/settings.ts';
import type { Kubeconfig } from '../../../engine/guards/ports.ts';
import { addKubeconfigs } from '../../../engine/guards/sources.ts';
import {
  asSeenIn,
  checkRequest,
  type NamedRequest,
  planFrom,
  planNamed,
} from '../../../operations/destroy/cluster-plan.ts';
import type { Target } from '../../../engine/target.ts';
import { formatDuration, LoginRefused, messageOf, sleep, UsageError, withLifetime } from '../../../plugin/index.ts';
import { replaceFlagsWithSettings } from '../../../report/deprovision.ts';
import { removalText } from '../../../report/plan/text.ts';
import { type ClusterMetadata, parseMetadata } from '../../../targets/metadata.ts';
import type { Context } from '../../context.ts';
import { withTargetInTime } from '../../targets.ts';
import { destroyOrPlan } from '../destroy/teardown.ts';
import type { Flags } from './command.ts';

interface Job {
  context: Context;
  record: JobRecord;
  metadata: ClusterMetadata;
  settings: JobSettings;
  kubeconfigs: Kubeconfig[];
}

export async function run(context: Context, flags: Flags, words: string[]): Promise<number> {
  const { signal } = context.io;
  const record = new JobRecord(context);
  let namespace: Namespace | undefined;
  let settings: JobSettings | undefined;
  try {
    const args = readArguments(flags, words);
    namespace = await Namespace.open(context, signal);
    record.useConfigMap(namespace, args);
    const metadata = await metadataOf(args, namespace, context);
    const subject = { cluster: metadata.cluster, deployment: getDeploymentName(args) };
    settings = await readSettings(namespace, metadata.provider, subject, context, signal);
    settings.shadow ||= flags.dryRun === true;
    const kubeconfigs = await findAdminKubeconfigs(namespace, subject, context, signal);
    const report = await destroy({ context, record, metadata, settings, kubeconfigs }, namespace);
    // Hive reads nothing but the exit code, and takes 0 to mean that the cluster is gone.
    const exitCode = settings.shadow ? report.exitCode || 3 : report.exitCode;
    await record.writeResult(report, exitCode);
    await context.emit(context.secrets.redact(removalText(report)));
    return exitCode;
  } catch (error) {
    await record.writeFailure(error, error instanceof UsageError ? 2 : 1);
    if (error instanceof LoginRefused && settings) await waitAfterRefusal(context, error, settings.loginWaitMs);
    throw error;
  } finally {
    await namespace?.close();
  }
}

async function metadataOf(args: Arguments, namespace: Namespace, { io, providers }: Context): Promise<ClusterMetadata> {
  if (args.form === 'legacy') return args.metadata;
  const secret = await namespace.secret(args.secret, io.signal);
  const served = providers.filter(({ name }) => CLOUDS.includes(name));
  const metadata = parseMetadata(await secret.document(METADATA_KEY), secret.nameOf(METADATA_KEY), served);
  checkSingleId(metadata.cluster);
  return metadata;
}

async function destroy(job: Job, namespace: Namespace): Promise<ClusterReport> {
  const { context, metadata, settings } = job;
  const { provider, cluster } = metadata;
  const { aliases, include, keep, keepData, deleteRetained } = settings;
  const request = { cluster, aliases, include, keep, keepData, deleteRetained };
  checkRequest(request);
  const { section, ...login } = await readLogin(
    namespace,
    metadata,
    settings.retiredVcenters,
    context,
    context.io.signal,
  );
  const spec = { ...settings.target, provider, clusterId: cluster, metadata: section };
  const asJob = { ...context, ...login, promptSecret: undefined };
  const report = await withTargetInTime(asJob, spec, settings.timeoutMs, (target, signal) =>
    destroyIn(target, job, request, signal),
  );
  return { ...replaceFlagsWithSettings(report), notes: [...report.notes, ...notesForHive(report)] };
}

async function destroyIn(target: Target, job: Job, asked: NamedRequest, signal: AbortSignal): Promise<ClusterReport> {
  const { context, record, settings, kubeconfigs } = job;
  const { shadow, takeSuspected, timeoutMs } = settings;
  const vital = target.skippedVitalService;
  if (vital)
    throw new UsageError(`a deprovision cannot skip ${vital}: Hive would be told that unseen machines are gone`);
  const { cluster, include = [] } = asked;
  const earlier = await record.loadSuspects(cluster, signal);
  const inventory = await target.scan(signal);
  const unaided = takeSuspected && planFrom(target, inventory, { ...asked, include: [] });
  const taken = unaided ? suspectsToTake(unaided.ownership, unaided.cluster, earlier.taken) : [];
  // A gap may hide whose they are, so they wait for the next try.
  const withTaken = { ...asked, include: [...include, ...(inventory.gaps.length ? [] : taken)] };
  const sources = addKubeconfigs(target, undefined, { kubeconfigs });
  const { plan, request } = await planNamed(target, inventory, withTaken, sources, signal);
  const misnamed = settings.unknownClusters.find((id) => !plan.ownership.membersOf(id).length);
  if (misnamed !== undefined) throw createWrongKeyError(misnamed, cluster);
  const machines = findSuspectedMachines(plan, earlier.machines);
  if (shadow) return blockUnlessGone(await destroyOrPlan(context, target, request, plan, undefined), plan, machines);

  await record.saveSuspects(cluster, { taken, machines: machines.map(({ key }) => key) });
  // Hive's Job has no terminal. A person who tries the command by hand is asked, as by destroy.
  const report = await destroyOrPlan(
    context,
    target,
    request,
    plan,
    { yes: !context.interactive, timeoutMs, signal },
    sources,
  );
  const suspectedSoFar = [...earlier.machines, ...machines.map(({ key }) => key)];
  // A machine can appear or be kept during the run, and the report does not say which of its resources are machines.
  const isUndecided =
    machines.length > 0 || report.resources.some(({ verdict }) => ['suspected', 'kept'].includes(verdict));
  if (report.exitCode === 1 || !isUndecided) return blockUnlessGone(report, plan, machines);
  const latest = await planAgain(target, plan, request, context.io.signal, timeoutMs);
  const remaining = findSuspectedMachines(latest, suspectedSoFar);
  await record.saveSuspects(cluster, { taken: [], machines: remaining.map(({ key }) => key) });
  const { gaps } = latest.ownership.inventory;
  const checked: ClusterReport = gaps.length
    ? { ...report, outcome: 'incomplete', exitCode: 1, gaps: [...gaps] }
    : report;
  return blockUnlessGone(checked, latest, remaining);
}

/** It has a time limit of its own, since a person may have taken long to consent. */
async function planAgain(
  target: Target,
  first: Plan,
  request: NamedRequest,
  signal: AbortSignal,
  timeoutMs: number,
): Promise<Plan> {
  const inventory = await withLifetime(signal, timeoutMs, (life) => target.scan(life));
  return planFrom(target, inventory, asSeenIn(first, request, inventory));
}

function notesForHive({ type, exitCode, cluster }: ClusterReport): string[] {
  const where = `the ConfigMap ${SETTINGS_MAP}, key ${formatClusterKey(cluster)}`;
  return [
    ...(type === 'plan' ? ['a shadow run never exits with 0, so that Hive does not take the cluster for gone'] : []),
    ...(exitCode ? [`settings, which also stand in for flags such as --skip, go in ${where}`] : []),
  ];
}

/** The container is restarted at once, with the same password. A signal ends the wait. */
async function waitAfterRefusal(context: Context, error: LoginRefused, waitMs: number): Promise<void> {
  if (!waitMs) return;
  context.say(`Waiting ${formatDuration(waitMs)}, so that the account is not locked: ${messageOf(error)}`, 'error');
  await sleep(waitMs, context.io.signal).catch(() => {});
}
