// Runs a destroy as Hive's uninstall Job, with the metadata, credentials and settings from the Job's namespace.
import { blockUnlessGone, findSuspectedMachines, listSuspectsToTake } from '../../../core/deprovision.ts';
import { stripNamespace } from '../../../core/names/cluster-id.ts';
import type { Plan } from '../../../core/plan/plan.ts';
import type { Report } from '../../../core/reports/model.ts';
import {
  type Arguments,
  CLOUDS,
  getDeploymentName,
  type HiveFlags,
  readArguments,
} from '../../../deprovision/arguments.ts';
import { findAdminKubeconfigs } from '../../../deprovision/kubeconfigs.ts';
import { readLogin } from '../../../deprovision/login.ts';
import { createWrongKeyError } from '../../../deprovision/misplaced-settings.ts';
import { Namespace } from '../../../deprovision/namespace.ts';
import { formatClusterKey, METADATA_KEY, SETTINGS_MAP } from '../../../deprovision/object-names.ts';
import { JobRecord } from '../../../deprovision/record.ts';
import { type JobSettings, readSettings } from '../../../deprovision/settings.ts';
import type { Kubeconfig } from '../../../engine/guards/ports.ts';
import type { Group, RunPlan } from '../../../engine/operation.ts';
import type { Target } from '../../../engine/target.ts';
import { findCloudOwnership } from '../../../operations/destroy/cluster-plan.ts';
import { destroy } from '../../../operations/destroy/operation.ts';
import { checkNaming, checkSingleId } from '../../../operations/input.ts';
import { formatDuration, LoginRefused, messageOf, sleep, UsageError } from '../../../plugin/index.ts';
import { render } from '../../../report/formats.ts';
import { HIVE_WORDING } from '../../../report/phrases.ts';
import { type ClusterMetadata, parseMetadata } from '../../../targets/metadata.ts';
import { runAttended } from '../../attended.ts';
import type { Context } from '../../context.ts';
import { withTargetInTime } from '../../targets.ts';

export interface Flags extends HiveFlags {
  dryRun?: boolean;
}

interface HiveJob {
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
    const metadata = await loadMetadata(args, namespace, context);
    const subject = { cluster: metadata.cluster, deployment: getDeploymentName(args) };
    settings = await readSettings(namespace, metadata.provider, subject, context, signal);
    settings.shadow ||= flags.dryRun === true;
    const kubeconfigs = await findAdminKubeconfigs(namespace, subject, context, signal);
    const report = await deprovision({ context, record, metadata, settings, kubeconfigs }, namespace);
    // Hive reads nothing but the exit code, and takes 0 to mean that the cluster is gone.
    const exitCode = settings.shadow ? report.exitCode || 3 : report.exitCode;
    await record.writeResult({ ...report, cluster: stripNamespace(metadata.cluster) }, exitCode);
    await context.emit(context.secrets.redact(await render(report, 'text', context.chooseLayout({}))));
    return exitCode;
  } catch (error) {
    await record.writeFailure(error, error instanceof UsageError ? 2 : 1);
    if (error instanceof LoginRefused && settings) await waitAfterRefusal(context, error, settings.loginWaitMs);
    throw error;
  } finally {
    await namespace?.close();
  }
}

async function loadMetadata(
  args: Arguments,
  namespace: Namespace,
  { io, providers }: Context,
): Promise<ClusterMetadata> {
  if (args.form === 'legacy') return args.metadata;
  const secret = await namespace.secret(args.secret, io.signal);
  const supported = providers.filter(({ name }) => CLOUDS.includes(name));
  const metadata = parseMetadata(await secret.document(METADATA_KEY), secret.nameOf(METADATA_KEY), supported);
  checkSingleId(metadata.cluster);
  return metadata;
}

async function deprovision(job: HiveJob, namespace: Namespace): Promise<Report> {
  const { context, metadata, settings } = job;
  const { provider, cluster } = metadata;
  checkNaming({ cluster, aliases: settings.aliases });
  const { section, ...login } = await readLogin(
    namespace,
    metadata,
    settings.retiredVcenters,
    context,
    context.io.signal,
  );
  const spec = { ...settings.target, provider, clusterId: cluster, metadata: section };
  const asJob = { ...context, ...login, promptSecret: undefined, wording: HIVE_WORDING };
  const report = await withTargetInTime(asJob, spec, settings.timeoutMs, (target, deadline) =>
    destroyIn(target, job, deadline),
  );
  return { ...report, notes: [...report.notes, ...listHiveNotes(report, cluster)] };
}

async function destroyIn(target: Target, job: HiveJob, deadline: AbortSignal): Promise<Report> {
  const { context, record, settings, kubeconfigs } = job;
  const { cluster } = job.metadata;
  const { aliases, keep, keepData, deleteRetained, shadow, timeoutMs } = settings;
  const vital = target.skippedVitalService;
  if (vital)
    throw new UsageError(
      `a deprovision cannot skip ${vital}, because Hive would be told that the machines are gone without a check. Remove it from the skipped services`,
    );
  const earlier = await record.loadSuspects(cluster, deadline);
  const inventory = await target.scan(deadline);
  const ownership =
    settings.takeSuspected && findCloudOwnership(target, inventory, { cluster, aliases, keep, keepData });
  const taken = ownership ? listSuspectsToTake(ownership, stripNamespace(cluster), earlier.taken) : [];
  // A failed listing may hide the real owner of a suspected resource, so those are left for the next try.
  const include = [...settings.include, ...(inventory.gaps.length ? [] : taken)];
  const request = { clusters: [{ id: cluster, aliases, include }], isList: false, keep, keepData, deleteRetained };

  let suspected = earlier.machines;
  async function review({ groups }: RunPlan): Promise<void> {
    const { plan } = groups[0] as Group;
    // A key of the ConfigMap that names no cluster in the scan may be a misspelling of this cluster's key.
    const misnamed = settings.unknownClusters.find((id) => !plan.ownership.listMembers(id).length);
    if (misnamed !== undefined) throw createWrongKeyError(misnamed, cluster);
    suspected = findSuspectedMachines(plan, suspected).map(({ key }) => key);
    if (!shadow) await record.saveSuspects(cluster, { taken, machines: suspected });
  }
  // Hive's Job has no terminal. A person who tries the command by hand is asked, as by destroy.
  const options = { inventory, kubeconfigs, review, dryRun: shadow, asks: context.interactive, deadline, timeoutMs };
  const { report, lastPlans } = await runAttended(context, target, destroy, request, options);

  // A machine can appear or be kept during the run, so the last scan decides whether the cluster is gone.
  const last = lastPlans[0] as Plan;
  const machines = findSuspectedMachines(last, [...earlier.machines, ...suspected]);
  if (!shadow && machines.length)
    await record.saveSuspects(cluster, { taken: [], machines: machines.map(({ key }) => key) });
  return blockUnlessGone(report, last, machines, target.wording);
}

function listHiveNotes({ type, exitCode }: Report, cluster: string): string[] {
  const where = `the ConfigMap ${SETTINGS_MAP}, key ${formatClusterKey(cluster)}`;
  return [
    ...(type === 'plan'
      ? [
          'this is a shadow run, so nothing was deleted. It never exits with 0, because Hive would take that to mean that the cluster is gone',
        ]
      : []),
    ...(exitCode ? [`the Job's flags cannot be changed. To use an option such as --skip, set it in ${where}`] : []),
  ];
}

/**
 * Waits after a refused login, because Kubernetes restarts the container at once with the same password, which could
 * lock the account. A signal ends the wait.
 */
async function waitAfterRefusal(context: Context, error: LoginRefused, waitMs: number): Promise<void> {
  if (!waitMs) return;
  context.say(
    `Waiting ${formatDuration(waitMs)} before exiting, so that repeated logins do not lock the account: ${messageOf(error)}`,
    'error',
  );
  await sleep(waitMs, context.io.signal).catch(() => {});
}
