import { dirname } from 'node:path';
import { z } from 'zod';
import type { Prices } from '../core/cost/prices.ts';
import type { KeepRule } from '../core/keep.ts';
import type { PruneRules } from '../core/sweep/prune.ts';
import { DEFAULT_LIMITS, type SweepPolicy } from '../core/sweep/types.ts';
import { type Document, type KeyPath, loadDocument } from '../files/document.ts';
import { resolvePath, type Surroundings } from '../files/paths.ts';
import {
  isRecord,
  messageOf,
  type ProviderEntry,
  type Settings,
  type SettingSpec,
  UsageError,
} from '../plugin/index.ts';
import { EVERY_SERVICE, findProvider, type TargetSpec } from '../targets/open.ts';
import { ConfigError } from './config-error.ts';
import { loadProvider } from './load-provider.ts';
import { loadPrices, toPrices } from './prices.ts';
import { check, createConfigError, MAX_PROBLEMS, type Problem, suggestChoice } from './problems.ts';
import { checkPurgeBlock, toPurgeRules } from './purge.ts';
import {
  commonTarget,
  type ConfigFile,
  configFile,
  type LiveSourceConfig,
  providerList,
  type Schedule,
  type StateConfig,
  buildTargetSchema,
  type TargetSection,
  type WebhookConfig,
} from './schema.ts';
import { findUnsafeKeys, refuseKey } from './untrusted.ts';

export interface TargetConfig extends TargetSpec {
  name: string;
  sweep?: SweepPolicy;
}

export interface Config {
  path: string;
  /** Makes a path from the config absolute. Such paths are relative to the config file. */
  resolve(path: string): string;
  /** The built-in providers, followed by those that the file loads. */
  providers: readonly ProviderEntry[];
  targets: TargetConfig[];
  keep: KeepRule[];
  live: LiveSourceConfig[];
  state: StateConfig;
  notify: WebhookConfig[];
  schedule?: Schedule;
  daemon: ConfigFile['daemon'];
  owners: ConfigFile['owners'];
}

type Setup = Surroundings & { providers: readonly ProviderEntry[] };

const NEEDS_HIVE = 'needs a Hive source. Add one, such as live: [{ hive: {} }]';
const NEEDS_CLUSTER_API =
  'needs a Cluster API source. Add one, such as live: [{ clusterApi: {} }]. For Hive, use dueIfUnknownToHive instead';
const KUBERNETES_NAME = /^[a-z0-9]([a-z0-9-]*[a-z0-9])?$/;

/**
 * Reads and checks a config file. It reads no secret and opens no connection. An untrusted config may use only the keys
 * that are safe whoever wrote them.
 */
export async function loadConfig(file: string, setup: Setup, { isUntrusted = false } = {}): Promise<Config> {
  const path = resolvePath(file, setup);
  const { value: document, where } = await readConfigDocument(path, file);
  const problems: Problem[] = [];
  const createError = (): Error => createConfigError(problems, where);
  const { providers: specifiers, targets: listed } = isRecord(document) ? document : ({} as Record<string, unknown>);

  if (isRecord(document) && 'clouds' in document && listed === undefined) {
    const message =
      'is an unknown key. If this file is a clouds.yaml, name it with OS_CLIENT_CONFIG_FILE instead of --config';
    throw createConfigError([{ path: ['clouds'], message }], where);
  }
  const modules = providerList.safeParse(specifiers).data ?? [];
  // Loading a module runs it, so this cannot wait for the other checks.
  if (isUntrusted && modules.length) throw createConfigError([refuseKey(['providers'])], where);
  const providers = await loadProviders(modules, path, setup, problems);
  if (problems.length) throw createError();
  const top = check(configFile, document, [], problems);
  const sections: TargetSection[] = [];
  for (const [index, target] of (Array.isArray(listed) ? listed : []).entries()) {
    if (problems.length >= MAX_PROBLEMS) break;
    const section = checkTarget(target, ['targets', index], providers, problems);
    if (section) sections.push(section);
  }
  if (!top || problems.length) throw createError();
  const schedule = typeof top.schedule === 'string' ? { cron: top.schedule, timezone: 'UTC' } : top.schedule;
  problems.push(
    ...(isUntrusted ? findUnsafeKeys(top, sections, providers, dirname(path)) : []),
    ...findContradictions(top, sections, providers),
    ...(schedule ? await findScheduleProblems(schedule) : []),
  );
  if (problems.length) throw createError();

  const resolve = (relative: string): string => resolvePath(relative, { env: setup.env, cwd: dirname(path) });
  const prices = await loadTargetPrices(top, sections, resolve, problems);
  if (problems.length) throw createError();
  const getSettingSpecs = ({ provider }: TargetSection): readonly SettingSpec[] =>
    providers.find(({ name }) => name === provider)?.settings ?? [];
  return {
    path,
    resolve,
    providers,
    targets: sections.map((section, index) => ({
      name: section.name,
      provider: section.provider,
      settings: pickSettings(section, getSettingSpecs(section), resolve),
      marks: top.marks ?? undefined,
      skip: section.skip,
      rate: toServiceMap(section.rate),
      concurrency: toServiceMap(section.concurrency),
      prices: prices[index],
      sweep: section.sweep && toSweepPolicy(section.sweep, top),
    })),
    keep: top.keep ?? [],
    live: top.live ?? [],
    state: top.state ?? {},
    notify: top.notify ?? [],
    schedule,
    daemon: top.daemon,
    owners: top.owners,
  };
}

/**
 * Reads only the keep rules, so it loads no provider and is safe for any file. The other top-level keys are checked
 * too, because a misspelt `keep` would otherwise protect nothing.
 */
export async function loadKeepRules(file: string, surroundings: Surroundings): Promise<KeepRule[]> {
  const { value, where } = await readConfigDocument(resolvePath(file, surroundings), file);
  const problems: Problem[] = [];
  // The controller has no targets, so its file may have only keep rules. A file with neither is still a mistake.
  const hasRules = isRecord(value) && Array.isArray(value.keep);
  const top = check(hasRules ? configFile.partial({ targets: true }) : configFile, value, [], problems);
  if (!top) throw createConfigError(problems, where);
  return top.keep ?? [];
}

/** Reads the file, and gives its locations as `NAME:LINE`, which editors and terminals can follow. */
async function readConfigDocument(path: string, name: string): Promise<Document> {
  const prefix = `${path}, line `;
  const shorten = (text: string): string => (text.startsWith(prefix) ? `${name}:${text.slice(prefix.length)}` : text);
  const { value, where } = await loadDocument(path).catch((error: unknown) => {
    throw error instanceof UsageError ? new ConfigError([shorten(error.message)]) : error;
  });
  return { value: value ?? {}, where: (keys) => (where(keys) === path ? `${name}:1` : shorten(where(keys))) };
}

async function loadProviders(
  specifiers: readonly string[],
  path: string,
  setup: Setup,
  problems: Problem[],
): Promise<ProviderEntry[]> {
  const providers = [...setup.providers];
  for (const [index, specifier] of specifiers.entries()) {
    if (problems.length >= MAX_PROBLEMS) break;
    try {
      const entry = await loadProvider(specifier, path, setup);
      if (providers.includes(entry)) continue;
      if (providers.some(({ name }) => name === entry.name))
        throw new Error(`another provider is already named "${entry.name}"`);
      providers.push(entry);
    } catch (error) {
      problems.push({ path: ['providers', index], message: `(${specifier}) cannot be loaded: ${messageOf(error)}` });
    }
  }
  return providers;
}

/** Returns each target's price list. Totals span the targets, so all the lists must have one currency. */
async function loadTargetPrices(
  top: ConfigFile,
  targets: readonly TargetSection[],
  resolve: Config['resolve'],
  problems: Problem[],
): Promise<(Prices | undefined)[]> {
  const shared =
    typeof top.prices === 'string' ? await loadPrices(resolve(top.prices)) : top.prices && toPrices(top.prices);
  const lists: (Prices | undefined)[] = [];
  for (const { prices } of targets) lists.push(prices === undefined ? shared : await loadPrices(resolve(prices)));
  const currency = (shared ?? lists.find(Boolean))?.currency;
  if (currency === undefined) return lists;
  for (const [index, list] of lists.entries()) {
    const message = `is in ${list?.currency}, but another price list is in ${currency}. Use one currency for all targets`;
    if (list && list.currency !== currency) problems.push({ path: ['targets', index, 'prices'], message });
  }
  // A target without a list has no rates, so that a total says that its resources have no price.
  return lists.map((list) => list ?? { currency });
}

function checkTarget(
  target: unknown,
  path: KeyPath,
  providers: readonly ProviderEntry[],
  problems: Problem[],
): TargetSection | undefined {
  const named = isRecord(target) ? target.provider : undefined;
  const entry = providers.find(({ name }) => name === named);
  if (entry) return check(buildTargetSchema(entry), target, path, problems);
  const names = providers.map(({ name }) => name);
  if (typeof named === 'string') {
    const message = `is not a known provider. ${suggestChoice(named, names)}`;
    problems.push({ path: [...path, 'provider'], message });
  } else {
    const allSettingKeys = providers.flatMap(({ settings }) =>
      settings.map(({ key }) => [key, z.unknown().optional()]),
    );
    check(commonTarget.extend(Object.fromEntries(allSettingKeys)), target, path, problems);
  }
  return undefined;
}

function findContradictions(
  { live, state }: ConfigFile,
  targets: readonly TargetSection[],
  providers: readonly ProviderEntry[],
): Problem[] {
  const problems: Problem[] = [];
  const names = new Set<string>();
  for (const [index, target] of targets.entries()) {
    const { name, provider, sweep } = target;
    const add = (message: string, ...keys: string[]): number =>
      problems.push({ path: ['targets', index, ...keys], message });
    // A name becomes a file name, and some file systems ignore case.
    if (names.has(name.toLowerCase()))
      add(`"${name}" is already the name of another target. Names must differ by more than letter case`, 'name');
    names.add(name.toLowerCase());
    for (const { key, every } of findProvider(providers, provider).settings) {
      const given: Record<string, unknown> = target;
      if (every && given[key] && given[every] !== undefined)
        add(`cannot be used together with ${every}. Remove one of them`, key);
    }
    if (sweep && state?.kubernetes && !KUBERNETES_NAME.test(name)) {
      add(
        'is used to name Kubernetes objects, so it may contain only lower-case letters, digits and inner dashes',
        'name',
      );
    }
    if (sweep && !sweep.select && !sweep.purge) add('is required, but is missing', 'sweep', 'select');
    for (const { message, keys } of checkPurgeBlock(target, findProvider(providers, provider)))
      add(message, 'sweep', ...keys);
    if (sweep?.dueIfUnknownToHive && !live?.some(({ hive }) => hive)) {
      add(NEEDS_HIVE, 'sweep', 'dueIfUnknownToHive');
    }
    if (sweep?.dueIfUnknown && !live?.some(({ clusterApi }) => clusterApi)) {
      add(NEEDS_CLUSTER_API, 'sweep', 'dueIfUnknown');
    }
    if (sweep?.prune?.hiveKubeconfigs && !live?.some(({ hive }) => hive)) {
      add(NEEDS_HIVE, 'sweep', 'prune', 'hiveKubeconfigs');
    }
  }
  return problems;
}

async function findScheduleProblems({ cron, timezone }: Schedule): Promise<Problem[]> {
  try {
    new Intl.DateTimeFormat('en', { timeZone: timezone }).format();
  } catch {
    return [{ path: ['schedule', 'timezone'], message: 'is not a time zone. Use a name such as Europe/Prague or UTC' }];
  }
  const { Cron } = await import('croner');
  try {
    // Croner would take a date for a single run.
    if (cron.includes(':')) throw new Error('it looks like a time of day');
    if (!new Cron(cron, { timezone }).nextRun()) throw new Error('it matches no date');
    return [];
  } catch (error) {
    return [
      { path: ['schedule', 'cron'], message: `must be a cron pattern such as "*/15 * * * *": ${messageOf(error)}` },
    ];
  }
}

function pickSettings(section: object, specs: readonly SettingSpec[], resolve: Config['resolve']): Settings {
  const pairs = specs.flatMap(({ key, placeholder }): [string, Settings[string]][] => {
    const value = (section as Settings)[key];
    if (value === undefined) return [];
    const isPath = typeof value !== 'boolean' && ['file', 'dir'].includes(placeholder ?? '');
    if (!isPath) return [[key, value]];
    return [[key, typeof value === 'string' ? resolve(value) : value.map(resolve)]];
  });
  return Object.fromEntries(pairs);
}

export function toServiceMap(value: TargetSection['rate']): TargetSpec['rate'] {
  return typeof value === 'number' ? { [EVERY_SERVICE]: value } : value;
}

function toSweepPolicy(
  sweep: NonNullable<TargetSection['sweep']>,
  { keep, limits, marks, owners }: ConfigFile,
): SweepPolicy {
  return {
    select: sweep.select ?? [],
    ttlMs: sweep.ttl,
    minAgeMs: sweep.minAge,
    graceMs: sweep.grace,
    maxExtensionMs: sweep.maxExtension,
    timeoutMs: sweep.timeout,
    dueIfUnknownToHive: sweep.dueIfUnknownToHive,
    dueIfUnknown: sweep.dueIfUnknown,
    keepData: sweep.keepData,
    deleteRetained: sweep.deleteRetained,
    keep: keep ?? [],
    limits: { ...DEFAULT_LIMITS, ...limits, ...sweep.limits },
    marks: marks ?? undefined,
    ownerTags: owners.tags,
    prune: sweep.prune && toPruneRules(sweep.prune, sweep.select ?? []),
    purge: sweep.purge && toPurgeRules(sweep.purge),
  };
}

function toPruneRules(
  { olderThan, select, ...rest }: NonNullable<NonNullable<TargetSection['sweep']>['prune']>,
  swept: string[],
): PruneRules {
  return { ...rest, select: select ?? swept, olderThanMs: olderThan };
}
