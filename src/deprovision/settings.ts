// Hive's arguments are fixed, so what destroy takes as flags comes from variables and a ConfigMap.
import { z } from 'zod';
import { toServiceMap } from '../config/config.ts';
import { check, createConfigError, type Problem } from '../config/problems.ts';
import { buildSettingSchemas, commonTarget, keepRule } from '../config/schema.ts';
import { duration, flag, text } from '../config/values.ts';
import type { KeepRule } from '../core/keep.ts';
import { DEFAULT_TIMEOUT_MS } from '../engine/run.ts';
import { decodeDocument } from '../files/document.ts';
import type { ConfigMap } from '../kubernetes/config-map.ts';
import { type ProviderEntry, type Settings, UsageError } from '../plugin/index.ts';
import type { TargetSpec } from '../targets/open.ts';
import type { Runtime } from '../targets/runtime.ts';
import {
  findUnknownClusters,
  refuseMisnamedRules,
  refuseMisplacedObjects,
  refuseMisplacedVariables,
  type Subject,
} from './misplaced-settings.ts';
import type { Namespace } from './namespace.ts';
import {
  formatClusterKey,
  parseClusterKey,
  SETTINGS_MAP,
  SETTINGS_VARIABLE,
  SHADOW_VARIABLE,
  SHARED_KEY,
} from './object-names.ts';

/** vCenter locks an account after five failures in three minutes. */
const LOGIN_WAIT_MS = 5 * 60_000;

export interface JobSettings {
  shadow: boolean;
  takeSuspected: boolean;
  keep: KeepRule[];
  keepData: boolean;
  deleteRetained: boolean;
  include: string[];
  aliases: string[];
  retiredVcenters: string[];
  /**
   * The cluster ids in the ConfigMap's other keys that nothing has confirmed yet. The scan must find each of them, or
   * else its key may be a misspelling of this cluster's.
   */
  unknownClusters: string[];
  timeoutMs: number;
  loginWaitMs: number;
  target: Pick<TargetSpec, 'settings' | 'skip' | 'rate' | 'concurrency'>;
}

const limits = commonTarget.pick({ skip: true, rate: true, concurrency: true });
const forAnyCluster = z.strictObject({
  shadow: flag.optional(),
  takeSuspected: flag.optional(),
  keep: z.array(keepRule).nullish(),
  keepData: flag.optional(),
  deleteRetained: flag.optional(),
  retiredVcenters: z.array(text).nullish(),
  timeout: duration('1ms').optional(),
  loginWait: duration().optional(),
});
const forOneCluster = forAnyCluster.extend({ include: z.array(text).nullish(), alias: z.array(text).nullish() });

type CloudSection = z.output<typeof limits> & Settings;
type Layer = z.output<typeof forOneCluster> & { cloud?: CloudSection };

/**
 * Later sources override earlier ones, and lists are concatenated. No source can turn off `shadow` or `keepData` once
 * it is on.
 */
export async function readSettings(
  namespace: Namespace,
  provider: string,
  subject: Subject,
  { env, providers }: Runtime,
  signal: AbortSignal,
): Promise<JobSettings> {
  const { cluster } = subject;
  refuseMisplacedVariables(env, [...Object.keys(forOneCluster.shape), ...Object.keys(limits.shape)]);
  const configMap = namespace.configMap(SETTINGS_MAP);
  const stored = await readStored(configMap, cluster, signal);
  const configMaps = await namespace.listConfigMaps(signal);
  await refuseMisplacedObjects(namespace, configMaps, signal);
  const unknownClusters = await findUnknownClusters(Object.keys(stored), subject, { namespace, configMaps }, signal);

  const layers: Layer[] = [];
  for (const [name, written = '', isOwn] of [
    [SETTINGS_VARIABLE, env[SETTINGS_VARIABLE], false],
    [`${configMap.where}, key ${SHARED_KEY}`, stored[SHARED_KEY], false],
    [`${configMap.where}, key ${formatClusterKey(cluster)}`, stored[formatClusterKey(cluster)], true],
  ] as const) {
    const { value, where } = await decodeDocument(Buffer.from(written), name);
    const problems: Problem[] = [];
    const layer = check(buildLayerSchema(providers, isOwn), value ?? {}, [], problems);
    if (!layer) throw createConfigError(problems, where);
    layers.push({ ...layer, cloud: layer[provider] as CloudSection | undefined });
  }
  const findLastValue = <Key extends keyof Layer>(key: Key): Layer[Key] =>
    layers.findLast((one) => one[key] !== undefined)?.[key];
  const {
    skip: _skip,
    rate,
    concurrency,
    ...settings
  }: CloudSection = Object.assign({}, ...layers.map(({ cloud }) => cloud));
  const keep = layers.flatMap((layer) => layer.keep ?? []);
  refuseMisnamedRules(keep, subject);
  return {
    shadow: isShadowEnabled(env) || layers.some(({ shadow }) => shadow),
    takeSuspected: findLastValue('takeSuspected') ?? false,
    keep,
    keepData: layers.some(({ keepData }) => keepData),
    deleteRetained: findLastValue('deleteRetained') ?? false,
    include: findLastValue('include') ?? [],
    aliases: findLastValue('alias') ?? [],
    retiredVcenters: layers.flatMap(({ retiredVcenters }) => retiredVcenters ?? []),
    unknownClusters,
    timeoutMs: findLastValue('timeout') ?? DEFAULT_TIMEOUT_MS,
    loginWaitMs: findLastValue('loginWait') ?? LOGIN_WAIT_MS,
    target: {
      settings,
      skip: layers.flatMap(({ cloud }) => cloud?.skip ?? []),
      rate: toServiceMap(rate),
      concurrency: toServiceMap(concurrency),
    },
  };
}

async function readStored(configMap: ConfigMap, cluster: string, signal: AbortSignal): Promise<Record<string, string>> {
  const stored = (await configMap.read(signal)) ?? {};
  const [binary] = configMap.binaryKeys;
  if (binary !== undefined) {
    throw new UsageError(
      `${configMap.where} has ${binary} under binaryData, which cloudreap does not read. ` +
        'Save the file as UTF-8 and create the ConfigMap again',
    );
  }
  const unknownKey = Object.keys(stored).find((key) => key !== SHARED_KEY && parseClusterKey(key) === undefined);
  if (unknownKey === undefined) return stored;
  throw new UsageError(
    `${configMap.where} has the unknown key ${unknownKey}. Put settings in ${SHARED_KEY} or ${formatClusterKey(cluster)}`,
  );
}

/**
 * Settings that name resources are allowed only in one cluster's own key. In a shared key, the next cluster to be
 * deprovisioned would delete those resources.
 */
function buildLayerSchema(
  providers: readonly ProviderEntry[],
  isOwn: boolean,
): z.ZodType<Layer & Record<string, unknown>> {
  const clouds = providers.map(({ name, settings }) => {
    const usable = settings.filter(({ every, describesCluster }) => !every && (isOwn || !describesCluster));
    return [name, limits.extend(buildSettingSchemas(usable)).nullish()];
  });
  return z.strictObject({ ...(isOwn ? forOneCluster : forAnyCluster).shape, ...Object.fromEntries(clouds) });
}

function isShadowEnabled(env: Runtime['env']): boolean {
  const { data, error } = flag.safeParse(env[SHADOW_VARIABLE]?.trim() ?? false);
  if (error) throw new UsageError(`${SHADOW_VARIABLE} must be true or false`);
  return data;
}
