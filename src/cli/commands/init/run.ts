// Writes a first config. It changes nothing in the cloud, and the config lets no sweep run until its owner edits it.
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { CONFIG_FILE_NAME, isPresent, NO_CONFIG } from '../../../config/find.ts';
import { commonTarget } from '../../../config/schema.ts';
import { Ownership } from '../../../core/ownership/ownership.ts';
import { pluralize } from '../../../core/words.ts';
import type { Target } from '../../../engine/target.ts';
import { resolvePath } from '../../../files/paths.ts';
import { messageOf, quoteArgument, type Settings, UsageError } from '../../../plugin/index.ts';
import { layOut, type Part } from '../../../report/layout.ts';
import { formatFlag } from '../../../report/phrases.ts';
import { findProvider, openTarget, type TargetSpec } from '../../../targets/open.ts';
import type { TargetFlags } from '../../command.ts';
import type { Context } from '../../context.ts';
import { parseTimeout, requireOneTarget, selectFromFlags, useAndClose, withTargetInTime } from '../../targets.ts';
import { pinSettings } from './settings.ts';
import { renderFirstConfig } from './template.ts';

export interface Flags extends TargetFlags {
  timeout: string;
}

interface Findings {
  settings: Settings;
  clusters: string[];
  failedListings: number;
}

export async function run(context: Context, flags: Flags): Promise<number> {
  const timeoutMs = parseTimeout(flags.timeout);
  if (flags.keepRules !== undefined) throw new UsageError('init reads no config. Remove --keep-rules');
  const file = flags.config ?? CONFIG_FILE_NAME;
  const path = resolveNewFile(context, file);
  const givenName = readTargetName(flags);
  const spec = requireOneTarget({ specs: selectFromFlags(context, flags), keep: [] });
  refuseClusterFlags(context, spec);

  const findings = await withTargetInTime(context, spec, timeoutMs, async (target, signal): Promise<Findings> => {
    const settings = pinSettings(context, spec, target);
    await checkSameCloud(context, { ...spec, settings }, target, signal);
    const inventory = await target.scan(signal);
    return { settings, clusters: new Ownership(inventory).clusters(), failedListings: inventory.gaps.length };
  });
  const name = givenName ?? chooseTargetName(spec.provider, findings.settings);
  await createFile(path, renderFirstConfig({ ...spec, name, settings: findings.settings }, findings.clusters));
  await context.emit(layOut(describeNextSteps(file, path, name, findings), context.chooseLayout({})));
  return 0;
}

function resolveNewFile(context: Context, file: string): string {
  if (file === NO_CONFIG || file === '-' || /\.json$/i.test(file))
    throw new UsageError(`init writes a YAML file, so --config must name one, such as ${CONFIG_FILE_NAME}`);
  const path = resolvePath(file, context);
  if (!isPresent(path)) return path;
  throw new UsageError(`${path} already exists, and init never overwrites a file. Name a new one with --config`);
}

function readTargetName({ target: names = [] }: Flags): string | undefined {
  const [name, second] = new Set(names);
  if (second !== undefined) throw new UsageError('init writes one target. Use --target only once');
  const [issue] = commonTarget.shape.name.optional().safeParse(name).error?.issues ?? [];
  if (issue) throw new UsageError(`--target ${issue.message}`);
  return name;
}

/** In a config, such a setting would apply to every cluster that a later command names. */
function refuseClusterFlags({ providers }: Context, { provider, settings }: TargetSpec): void {
  const given = findProvider(providers, provider).settings.find(
    ({ key, describesCluster }) => describesCluster && settings[key] !== undefined,
  );
  if (given) throw new UsageError(`${formatFlag(given.key)} describes one cluster, so it does not belong in a config`);
}

/** Logs in again with the settings that are about to be written, so that the config is known to work. */
async function checkSameCloud(context: Context, spec: TargetSpec, first: Target, signal: AbortSignal): Promise<void> {
  const quiet = { ...context, say: (): void => {} };
  const reached = await useAndClose(quiet, await openTarget(spec, quiet, signal), async (one) => one.description);
  if (reached.id === first.description.id) return;
  throw new UsageError(`the config would reach ${reached.label}, which is not your current login. Nothing was written`);
}

/** The name must also suit Kubernetes, in case the state moves there later. */
function chooseTargetName(provider: string, { cloud }: Settings): string {
  return typeof cloud === 'string' && /^[a-z0-9]([a-z0-9-]{0,40}[a-z0-9])?$/.test(cloud) ? cloud : provider;
}

async function createFile(path: string, text: string): Promise<void> {
  try {
    await mkdir(dirname(path), { recursive: true });
    // The file may have appeared during the scan.
    await writeFile(path, text, { flag: 'wx' });
  } catch (error) {
    throw new UsageError(`cannot write ${path}: ${messageOf(error)}`);
  }
}

function describeNextSteps(file: string, path: string, name: string, { clusters, failedListings }: Findings): Part[] {
  const suggest = (command: string): Part => ({ command: `    cloudreap ${command} --config ${quoteArgument(file)}` });
  const caution = `Warning: ${pluralize(failedListings, 'listing')} failed, so there may be more clusters. Step 1 shows why.`;
  return [
    `Wrote ${path} with the target ${name}, which has ${pluralize(clusters.length, 'cluster')}.`,
    ...(failedListings ? [caution] : []),
    'The config holds no secrets, and no sweep can run until you edit it.',
    '',
    'Next steps:',
    '  1. Check the login and its permissions:',
    suggest('doctor'),
    '  2. List the clusters and their leftovers:',
    suggest('audit'),
    '  3. To delete old clusters on a schedule, uncomment the sweep block in the file and preview it:',
    suggest('sweep --dry-run'),
  ];
}
