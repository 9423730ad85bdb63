import { existsSync } from 'node:fs';
import { addKeeps } from '../../../core/keep.ts';
import { resolvePath } from '../../../files/paths.ts';
import { getNamedContext, type KubeconfigChoice } from '../../../kubernetes/kubeconfig-choice.ts';
import { UsageError } from '../../../plugin/index.ts';
import { addSavedScope, listSavedContexts, type OpenedPlan, readSavedPlan } from '../../../stored/plan-file.ts';
import type { SavedPlan } from '../../../stored/saved-plan.ts';
import { readMetadata } from '../../../targets/metadata.ts';
import { listWildcardSettings, type TargetSpec } from '../../../targets/open.ts';
import type { Context } from '../../context.ts';
import { chooseKubeconfigs } from '../../kubeconfigs.ts';
import { type Job, type OperationFlags, runJob } from '../../run-operation.ts';
import { requireOneTarget, type Selection } from '../../targets.ts';

export interface Flags extends OperationFlags {
  keepData?: boolean;
  metadata?: string;
}

export async function run(context: Context, given: Flags, [file = '']: string[]): Promise<number> {
  const opened = await readSavedPlan(context, file);
  const { saved, operation, approved } = opened;
  const { provider } = saved.target;
  if (given.provider !== undefined && given.provider !== provider)
    throw new UsageError(`--provider is ${given.provider}, but the plan is for ${provider}`);
  if (given.metadata !== undefined && saved.command !== 'destroy')
    throw new UsageError(`--metadata only applies to a plan from destroy, but ${file} is from ${saved.command}`);
  if (given.metadata !== undefined && saved.cluster === undefined)
    throw new UsageError(`--metadata only applies to a plan for one cluster, but ${file} destroys several clusters`);
  const flags = { ...addSavedConfig(given, saved), provider };
  return runJob(context, flags, {
    operation,
    kubeconfigs: findKubeconfigs(context, flags, opened),
    request: addKeeps(saved.request, { keepData: flags.keepData }),
    install: await readInstall(context, saved, flags.metadata),
    saved: {
      file,
      approved,
      reach: (selection) => addSavedScope(chooseTarget(context, saved, selection, flags), saved),
    },
  });
}

/** Returns the plan's kubeconfigs and contexts, unless the flags name others. */
function findKubeconfigs(context: Context, flags: Flags, opened: OpenedPlan): KubeconfigChoice[] {
  const given = chooseKubeconfigs(flags, context);
  const named = (opened.saved.connection.contexts ?? []).flatMap((choice) => getNamedContext(choice) ?? []);
  if (flags.kubeconfig && !flags.context && named.length) {
    throw new UsageError(
      `the plan was made with --context ${named.join(' and ')}, but --kubeconfig alone would use the file's current context. Add --context after --kubeconfig`,
    );
  }
  if (given.length) return given;
  const { present, missing } = listSavedContexts(opened);
  for (const path of missing) {
    context.say(
      `The plan was made with ${path}, which no longer exists. Continuing without it. If the file has moved, use --kubeconfig.`,
    );
  }
  return present;
}

/**
 * Uses the config that the plan was made with, unless the flags name one. A cluster may have come into use since the
 * plan was saved, and only the config's live sources can show that.
 */
function addSavedConfig(flags: Flags, { connection: { config } }: SavedPlan): Flags {
  if (!config || flags.config !== undefined) return flags;
  if (!existsSync(config.path))
    throw new UsageError(
      `the plan's clusters were selected with the config ${config.path}, which no longer exists. Use --config to say where it is now`,
    );
  return { ...flags, config: config.path, target: [config.target] };
}

/**
 * Reads the metadata.json that the plan was made from. The file may have been deleted, or may now describe a newer
 * install, and is then ignored. The login is checked against the plan either way.
 */
async function readInstall(context: Context, saved: SavedPlan, given?: string): Promise<Job<never>['install']> {
  const file = given ?? saved.connection.metadataFile;
  if (file === undefined) return undefined;
  const metadataFile = resolvePath(file, context);
  const isThere = given !== undefined || existsSync(metadataFile);
  const metadata = isThere ? await readMetadata(metadataFile, context.providers, saved.target.provider) : undefined;
  if (metadata && metadata.cluster === saved.cluster) return { metadata, metadataFile };
  const problem = metadata ? `is for ${metadata.cluster}, not for ${saved.cluster}` : 'no longer exists';
  if (given !== undefined) throw new UsageError(`${metadataFile} ${problem}`);
  context.say(
    `The plan was made from ${metadataFile}, which ${problem}. Continuing without it. If the file has moved, use --metadata.`,
  );
  return undefined;
}

/** If there is a config, it says where to connect. Otherwise the plan does, and flags override it. */
function chooseTarget(
  context: Context,
  { target, connection }: SavedPlan,
  selection: Selection,
  flags: Flags,
): TargetSpec {
  const sameName = flags.target ? undefined : selection.specs.find(({ name }) => name === target.name);
  const spec = sameName ?? requireOneTarget(selection);
  if (flags.config === undefined) {
    const chooseLimits = (key: 'rate' | 'concurrency'): TargetSpec['rate'] =>
      flags[key] ? spec[key] : connection[key];
    const settings = { ...connection.settings, ...spec.settings };
    return {
      ...spec,
      name: target.name,
      settings,
      rate: chooseLimits('rate'),
      concurrency: chooseLimits('concurrency'),
    };
  }
  // If the config's target covers many projects or subscriptions, the plan says which one to use.
  const settings = { ...spec.settings };
  for (const { key, every = '' } of listWildcardSettings(spec, context)) {
    if (connection.settings[every] === undefined) continue;
    settings[key] = false;
    settings[every] = connection.settings[every];
  }
  return { ...spec, settings };
}
