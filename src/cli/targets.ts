// Works out a command's targets from its flags, the config and the environment, and logs in to them.
import type { Config, TargetConfig } from '../config/config.ts';
import type { FoundConfig } from '../config/find.ts';
import type { KeepRule } from '../core/keep.ts';
import type { Naming } from '../core/names/names.ts';
import type { Target } from '../engine/target.ts';
import { resolvePath } from '../files/paths.ts';
import { parseNaming } from '../operations/input.ts';
import {
  messageOf,
  parseDuration,
  type ProviderEntry,
  quoteArgument,
  type Settings,
  UsageError,
  withLifetime,
} from '../plugin/index.ts';
import { formatFlag } from '../report/phrases.ts';
import type { ClusterMetadata } from '../targets/metadata.ts';
import { EVERY_SERVICE, findProvider, openTarget, type TargetSpec } from '../targets/open.ts';
import type { DiscoveredTarget } from '../targets/survey.ts';
import type { TargetFlags } from './command.ts';
import type { Context } from './context.ts';
import { findConfig, loadFoundConfig, loadFoundKeepRules } from './found-config.ts';
import { overrideSettings, expandTargets, refuseRepeatedSiteFlags } from './site-flags.ts';

export interface Selection {
  /** With a config and no `--target`, this holds every target of the config. */
  specs: TargetSpec[];
  keep: KeepRule[];
  config?: Config;
  /** The path of a found config of which only the keep rules apply. */
  keepRulesFile?: string;
}

export async function resolveTargets(
  context: Context,
  flags: TargetFlags,
  metadata?: ClusterMetadata,
): Promise<Selection> {
  const selection = await selectTargets(context, flags, metadata);
  if (flags.prices === undefined) return selection;
  const { loadPrices } = await import('../config/prices.ts');
  const prices = await loadPrices(resolvePath(flags.prices, context));
  return { ...selection, specs: selection.specs.map((spec) => ({ ...spec, prices })) };
}

/**
 * A config that `--config` did not name chooses the cloud only if `--target` asks for that, or if nothing else chooses
 * one. Otherwise only its keep rules apply. Adding a config therefore never redirects a command line that worked.
 */
async function selectTargets(context: Context, flags: TargetFlags, metadata?: ClusterMetadata): Promise<Selection> {
  if (flags.keepRules !== undefined) {
    if (flags.config !== undefined || flags.target)
      throw new UsageError('--keep-rules cannot be used together with --config or --target');
    const { loadKeepRules } = await import('../config/config.ts');
    const keep = await loadKeepRules(flags.keepRules, context);
    return { specs: selectFromFlags(context, flags, metadata), keep, keepRulesFile: flags.keepRules };
  }
  const found = await findConfig(context, flags);
  const chooser = flags.target ? undefined : findCloudChooser(context, flags, metadata);
  if (found && chooser !== undefined) {
    const keep = await loadFoundKeepRules(context, found, chooser);
    // A suggested command may be pasted in another folder, where it would not find these rules.
    flags.keepRules = found.path;
    return { specs: selectFromFlags(context, flags, metadata), keep, keepRulesFile: found.path };
  }
  const config = await openConfig(context, flags, found);
  if (config) return { specs: selectFromConfig(context, config, flags, metadata), keep: config.keep, config };
  if (flags.target)
    throw new UsageError('--target names a target in a config, but no config is in use. Name one with --config');
  return { specs: selectFromFlags(context, flags, metadata), keep: [] };
}

/** Names what chooses a cloud without the help of a config, if anything does. */
function findCloudChooser(
  { providers, env }: Context,
  flags: TargetFlags,
  metadata?: ClusterMetadata,
): string | undefined {
  if (metadata) return 'metadata.json';
  const keys = ['provider', ...providers.flatMap(({ settings }) => settings.map(({ key }) => key))];
  if (keys.some((key) => getFlagValue(flags, key) !== undefined)) return 'the command';
  return providers.some((provider) => provider.detect(env)) ? 'the environment' : undefined;
}

/** Loads the config that was found or that `--config` names, and adds its provider plugins to the context. */
export async function openConfig(
  context: Context,
  flags: TargetFlags,
  found: FoundConfig | undefined,
): Promise<Config | undefined> {
  if (flags.config === '') throw new UsageError('--config is empty');
  let config: Config;
  if (found) {
    config = await loadFoundConfig(context, flags, found);
  } else if (flags.config !== undefined) {
    const { loadConfig } = await import('../config/config.ts');
    config = await loadConfig(flags.config, context);
  } else {
    return undefined;
  }
  context.providers = config.providers;
  return config;
}

/** Returns the targets that the flags and the environment name, without reading any config. */
export function selectFromFlags(context: Context, flags: TargetFlags, metadata?: ClusterMetadata): TargetSpec[] {
  const { name } = chooseProvider(context, flags, metadata);
  return applyFlags<TargetSpec>({ provider: name, settings: {} }, context, flags, metadata);
}

/** Flags override the settings of each target. */
export function selectFromConfig(
  context: Context,
  config: Config,
  flags: TargetFlags,
  metadata?: ClusterMetadata,
): TargetConfig[] {
  const specs = chooseTargets(config, flags.target, findNamedProvider(flags, metadata));
  return specs.flatMap((spec) => applyFlags(spec, context, flags, metadata));
}

function chooseTargets({ targets, path }: Config, names: string[] | undefined, provider?: string): TargetConfig[] {
  const choices = targets.map(({ name }) => name).join(', ');
  const named = [...new Set(names)].map((name) => {
    const target = targets.find((candidate) => candidate.name === name);
    if (!target) throw new UsageError(`${path} has no target named "${name}". Choose one of: ${choices}`);
    if (provider === undefined || provider === target.provider) return target;
    throw new UsageError(
      `the target ${name} uses the provider ${target.provider}, but this command is for ${provider}`,
    );
  });
  const chosen = names ? named : targets.filter((target) => provider === undefined || target.provider === provider);
  if (!chosen.length)
    throw new UsageError(`${path} has no target for the provider ${provider}. Its targets are: ${choices}`);
  return chosen;
}

/** Applies the flags to a target. It returns one spec for each combination of the flags that select a site. */
function applyFlags<Spec extends TargetSpec>(
  spec: Spec,
  { providers }: Context,
  flags: TargetFlags,
  metadata?: ClusterMetadata,
): Spec[] {
  const entry = findProvider(providers, spec.provider);
  const mergeLimits = (flag: 'rate' | 'concurrency'): Record<string, number> => {
    const given = parseLimits(`--${flag}`, flags[flag]);
    return EVERY_SERVICE in given ? given : { ...spec[flag], ...given };
  };
  const given = readSettingFlags(flags, entry, providers);
  const flagged = {
    ...spec,
    settings: overrideSettings(spec.settings, given, entry),
    skip: [...(spec.skip ?? []), ...(flags.skip ?? [])],
    rate: mergeLimits('rate'),
    concurrency: mergeLimits('concurrency'),
    metadata: metadata?.section,
  };
  return expandTargets(flagged, given, entry);
}

/** Returns the only target, or throws. A command that changes a cloud never guesses among several. */
export function requireOneTarget({ specs }: Selection): TargetSpec {
  const [spec, ...others] = specs;
  refuseRepeatedSiteFlags(specs);
  if (spec && !others.length) return spec;
  throw new UsageError(
    `this command works on one target at a time. Choose one with --target: ${specs.map(({ name = '' }) => quoteArgument(name)).join(', ')}`,
  );
}

/** Logs in, prints which project, subscription or vCenter was reached, and always logs out after `work`. */
export async function withTarget<Result>(
  context: Context,
  spec: TargetSpec,
  signal: AbortSignal,
  work: (target: Target) => Promise<Result>,
): Promise<Result> {
  return useAndClose(context, await openTarget(spec, context, signal), work);
}

export async function useAndClose<Result>(
  context: Context,
  target: Target,
  work: (target: Target) => Promise<Result>,
): Promise<Result> {
  try {
    context.say(`Connected to ${target.description.label}`);
    return await work(target);
  } finally {
    await target.close().catch((error: unknown) => context.log.warn({ error: messageOf(error) }, 'logout failed'));
  }
}

function getFlagValue(flags: TargetFlags, key: string): Settings[string] {
  return (flags as Settings)[key];
}

function findNamedProvider(flags: TargetFlags, metadata?: ClusterMetadata): string | undefined {
  if (metadata && flags.provider !== undefined && flags.provider !== metadata.provider) {
    throw new UsageError(`--provider is ${flags.provider}, but metadata.json is for ${metadata.provider}`);
  }
  return flags.provider ?? metadata?.provider;
}

function chooseProvider({ providers, env }: Context, flags: TargetFlags, metadata?: ClusterMetadata): ProviderEntry {
  const name = findNamedProvider(flags, metadata);
  if (name !== undefined) return findProvider(providers, name);
  const byFlags = providers.filter(({ settings }) =>
    settings.some(({ key }) => getFlagValue(flags, key) !== undefined),
  );
  const [entry, ...others] = byFlags.length === 1 ? byFlags : providers.filter((provider) => provider.detect(env));
  if (entry && !others.length) return entry;
  if (entry) {
    const names = [entry, ...others].map((one) => one.name).join(' and ');
    throw new UsageError(`the environment has credentials for ${names}. Choose one with --provider`);
  }
  const names = providers.map((one) => one.name).join(', ');
  throw new UsageError(
    `no cloud credentials were found in the environment. Set your cloud's usual variables, such as OS_CLOUD, or choose a cloud with --provider (${names})`,
  );
}

function readSettingFlags(flags: TargetFlags, entry: ProviderEntry, providers: readonly ProviderEntry[]): Settings {
  const given = (provider: ProviderEntry): ProviderEntry['settings'] =>
    provider.settings.filter(({ key }) => getFlagValue(flags, key) !== undefined);
  for (const other of providers) {
    const stray = given(other).find(({ key }) => !entry.settings.some((own) => own.key === key));
    if (stray)
      throw new UsageError(`${formatFlag(stray.key)} applies only to ${other.name}, but the target uses ${entry.name}`);
  }
  return Object.fromEntries(given(entry).map(({ key }) => [key, getFlagValue(flags, key)]));
}

function parseLimits(flag: '--rate' | '--concurrency', values: readonly string[] = []): Record<string, number> {
  const pattern = flag === '--rate' ? /^\d+(\.\d+)?$/ : /^\d+$/;
  const wanted = flag === '--rate' ? 'a number' : 'a whole number';
  const pairs = values.map((value): [string, number] => {
    const equals = value.indexOf('=');
    const amount = value.slice(equals + 1);
    if (!pattern.test(amount) || !(Number(amount) > 0)) {
      throw new UsageError(
        `${flag} ${value} is not valid. Use ${wanted} greater than 0, such as 5, or SERVICE=5 for one service`,
      );
    }
    return [equals === -1 ? EVERY_SERVICE : value.slice(0, equals), Number(amount)];
  });
  return Object.fromEntries(pairs);
}

export function parseTimeout(text: string): number {
  const timeoutMs = parseDuration(text, '--timeout');
  if (timeoutMs === 0) throw new UsageError('--timeout must be greater than 0');
  return timeoutMs;
}

/** Like `withTarget`, with one time limit for the login and the work. */
export function withTargetInTime<Result>(
  context: Context,
  spec: TargetSpec,
  timeoutMs: number,
  work: (target: Target, signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  return withLifetime(context.io.signal, timeoutMs, (signal) =>
    withTarget(context, spec, signal, (target) => work(target, signal)),
  );
}

/** Like `withTargetInTime`, for a project, subscription or vCenter that discovery has found. */
export function withDiscoveredTargetInTime<Result>(
  context: Context,
  { open }: DiscoveredTarget<TargetSpec>,
  timeoutMs: number,
  work: (target: Target, signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  return withLifetime(context.io.signal, timeoutMs, async (signal) =>
    useAndClose(context, await open(signal), (target) => work(target, signal)),
  );
}

/** Reads `--cluster-id` and `--alias` for a command in which the cluster is optional. */
export function readNamingFlags({
  clusterId: cluster,
  alias: aliases,
}: {
  clusterId?: string;
  alias?: string[];
}): Naming {
  return parseNaming({ cluster, aliases });
}
