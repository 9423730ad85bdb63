// Runs any operation from the command line: checks the common flags, logs in, calls the engine, and prints the report.
import type { Config } from '../config/config.ts';
import { addKeeps, type KeepPolicy } from '../core/keep.ts';
import { ApprovedList } from '../engine/approved-list.ts';
import type { Operation } from '../engine/operation.ts';
import { openCommandJournal } from '../journal/command.ts';
import { resolveJournalFile } from '../journal/location.ts';
import { type KubeconfigChoice, pinCurrentContexts } from '../kubernetes/kubeconfig-choice.ts';
import { withKubernetes } from '../kubernetes/readers.ts';
import { quoteArgument, UsageError } from '../plugin/index.ts';
import { renderChunks } from '../report/formats.ts';
import { toJson } from '../report/plain.ts';
import { toSavedPlan } from '../stored/save-plan.ts';
import type { ClusterMetadata } from '../targets/metadata.ts';
import type { TargetSpec } from '../targets/open.ts';
import { checkConsentPossible, runAttended } from './attended.ts';
import type { KubeconfigFlags, OutputFlags, TargetFlags } from './command.ts';
import type { Context } from './context.ts';
import { withGuardSources } from './guard-sources.ts';
import { chooseKubeconfigs, listKubeconfigInputs } from './kubeconfigs.ts';
import { checkResultFiles } from './report-files.ts';
import { requireOneTarget, parseTimeout, resolveTargets, type Selection, withTargetInTime } from './targets.ts';

/** The flags that the operations share. Each command defines those that apply to it. */
export interface OperationFlags extends TargetFlags, OutputFlags, KubeconfigFlags {
  dryRun?: boolean;
  savePlan?: string;
  yes?: boolean;
  timeout: string;
}

export interface Job<Request> {
  operation: Operation<Request>;
  /** The config's keep rules are added to it. */
  request: Request;
  /** By default a person has to approve, or pass `--yes`. With `at-terminal`, a script needs no `--yes`. */
  consent?: 'at-terminal' | 'never';
  /** The parts of the request that the provider needs when it connects. */
  scope?: Pick<TargetSpec, 'clusterId' | 'tags' | 'marks'>;
  install?: { metadata: ClusterMetadata; metadataFile: string };
  /** By default those that `--kubeconfig` and `--context` name. */
  kubeconfigs?: readonly KubeconfigChoice[];
  /**
   * The saved plan that `apply` carries out. `reach` chooses where to connect, given the targets that the flags name.
   */
  saved?: { file: string; approved: ApprovedList; reach(selection: Selection): TargetSpec };
  /** Completes the request once the target and its config are known. */
  configure?(request: Request, spec: TargetSpec, config?: Config): Request;
  /**
   * Whether the config's live sources helped to select the clusters. If so, a saved plan names the config, so that
   * `apply` reads them again.
   */
  savesConfig?: boolean;
}

/** Resolves to the exit code. */
export async function runJob<Request extends KeepPolicy>(
  context: Context,
  flags: OperationFlags,
  job: Job<Request>,
): Promise<number> {
  const { operation, install, saved } = job;
  const timeoutMs = parseTimeout(flags.timeout);
  operation.check?.(job.request);
  const chosen = job.kubeconfigs ?? chooseKubeconfigs(flags, context);
  await checkFlags(context, flags, job, chosen);
  const kubeconfigs = flags.savePlan === undefined ? chosen : await pinCurrentContexts(chosen, context);
  const selection = await resolveTargets(context, flags, install?.metadata);
  const { config } = selection;
  const spec = saved?.reach(selection) ?? addScope(requireOneTarget(selection), job.scope);
  const withKeeps = addKeeps(job.request, selection);
  const request = job.configure?.(withKeeps, spec, config) ?? withKeeps;
  const files = { given: kubeconfigs, install: install && { ...install, cluster: install.metadata.cluster } };
  const options = {
    timeoutMs,
    dryRun: flags.dryRun,
    approved: saved?.approved,
    asks: !flags.yes && context.interactive && job.consent !== 'never',
    journal: openCommandJournal(context, saved ? 'apply' : operation.name, resolveJournalFile(context, config)),
  };

  const run = await withKubernetes(operation, files, context, context.io.signal, (readers) =>
    withGuardSources(context, operation.reads === 'guards' ? selection : { specs: [] }, timeoutMs, (openSources) =>
      withTargetInTime(context, spec, timeoutMs, async (target, deadline) => {
        // The time limit restarts after a prompt, so the sources must not be tied to the first deadline.
        const sources = await openSources(spec, target, context.io.signal);
        return runAttended(context, target, operation, request, { ...options, ...readers, sources, deadline });
      }),
    ),
  );
  if (flags.savePlan !== undefined) {
    const guardedBy =
      job.savesConfig && config && spec.name !== undefined ? { path: config.path, target: spec.name } : undefined;
    const inputs = { metadataFile: install?.metadataFile, kubeconfigs, config: guardedBy };
    await context.emit(toJson(toSavedPlan(run, request, { spec, runtime: context, inputs })), flags.savePlan);
    context.say(`Saved the plan. To carry it out, run: cloudreap apply ${quoteArgument(flags.savePlan)}`);
  }
  await context.emit(await renderChunks(run.report, flags.format, context.chooseLayout(flags)), flags.out);
  return run.report.exitCode;
}

async function checkFlags(
  context: Context,
  flags: OperationFlags,
  { consent, install, saved }: Pick<Job<never>, 'consent' | 'install' | 'saved'>,
  kubeconfigs: readonly KubeconfigChoice[],
): Promise<void> {
  if (flags.savePlan !== undefined && !flags.dryRun)
    throw new UsageError(
      '--save-plan saves the plan of a dry run, so that apply can carry it out later. Add --dry-run',
    );
  if (flags.savePlan === '-') throw new UsageError('--save-plan needs a file, and cannot write to stdout');
  if (!flags.dryRun && consent === undefined) checkConsentPossible(context, flags.yes);
  const inputs = {
    'the plan': saved?.file,
    'metadata.json': install?.metadataFile,
    ...listKubeconfigInputs(kubeconfigs, install?.metadataFile),
  };
  await checkResultFiles(context, flags, inputs, { '--save-plan': flags.savePlan });
}

function addScope(spec: TargetSpec, { marks, ...scope }: Job<never>['scope'] = {}): TargetSpec {
  return { ...spec, ...scope, marks: marks ? [...(spec.marks ?? []), ...marks] : spec.marks };
}
