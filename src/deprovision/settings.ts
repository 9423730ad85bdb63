// Hive's arguments are fixed, so what destroy takes as flags comes from variables and a ConfigMap.
import { z } from 'zod';
import { byService } from '../config/config.ts';
import { check, configError, type Problem } from '../config/problems.ts';
import { commonTarget, keepRule, settingKeys } from '../config/schema.ts';
import { duration, flag, text } from '../config/values.ts';
import type { KeepRule } from '../core/keep.ts';
import { DEFAULT_TIMEOUT_MS } from '../engine/execute/rounds.ts';
import { documentIn } from '../files/document.ts';
import { type ProviderEntry, type Settings, UsageError } from '../plugin/index.ts';
import type { ClusterMetadata } from '../targets/metadata.ts';
import type { TargetSpec } from '../targets/open.ts';
import type { Runtime } from '../targets/runtime.ts';
import type { Namespace } from './namespace.ts';

export const SETTINGS_MAP = 'cloudreap-settings';
const SHARED_KEY = 'settings.yaml';
const [SETTINGS_VARIABLE, SHADOW_VARIABLE] = ['CLOUDREAP_SETTINGS', 'CLOUDREAP_SHADOW'];
/** vCenter locks an account after five failures in three minutes. */
const LOGIN_WAIT_MS = 5 * 60_000;

export const keyFor = (cluster: string): string => `cluster.${cluster}.yaml`;

export interface JobSettings {
  shadow: boolean;
  takeSuspected: boolean;
  keep: KeepRule[];
  keepData: boolean;
  include: string[];
  aliases: string[];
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
  timeout: duration('1ms').optional(),
  loginWait: duration().optional(),
});
const forOneCluster = forAnyCluster.extend({ include: z.array(text).nullish(), alias: z.array(text).nullish() });

type CloudSection = z.output<typeof limits> & Settings;
type Layer = z.output<typeof forOneCluster> & { cloud?: CloudSection };

/** Later sources win and lists add up, but no source takes back a shadow run or `keepData`. */
export async function readSettings(
  namespace: Namespace,
  { provider, cluster }: ClusterMetadata,
  { env, providers }: Runtime,
  signal: AbortSignal,
): Promise<JobSettings> {
  refuseStrayVariables(env);
  const configMap = namespace.configMap(SETTINGS_MAP);
  const stored = (await configMap.read(signal)) ?? {};
  // A setting that is quietly passed over could turn a shadow run into a real one.
  const stray = Object.keys(stored).find((key) => key !== SHARED_KEY && !/^cluster\..+\.yaml$/.test(key));
  if (stray !== undefined)
    throw new UsageError(`${configMap.where} has the key ${stray}; settings go in ${SHARED_KEY} or ${keyFor(cluster)}`);

  const layers: Layer[] = [];
  for (const [name, written = '', isOwn] of [
    [SETTINGS_VARIABLE, env[SETTINGS_VARIABLE], false],
    [`${configMap.where}, key ${SHARED_KEY}`, stored[SHARED_KEY], false],
    [`${configMap.where}, key ${keyFor(cluster)}`, stored[keyFor(cluster)], true],
  ] as const) {
    const { value, where } = await documentIn(Buffer.from(written), name);
    const problems: Problem[] = [];
    const layer = check(schemaFor(providers, isOwn), value ?? {}, [], problems);
    if (!layer) throw configError(problems, where);
    layers.push({ ...layer, cloud: layer[provider] as CloudSection | undefined });
  }
  const last = <Key extends keyof Layer>(key: Key): Layer[Key] =>
    layers.findLast((one) => one[key] !== undefined)?.[key];
  const {
    skip: _skip,
    rate,
    concurrency,
    ...settings
  }: CloudSection = Object.assign({}, ...layers.map(({ cloud }) => cloud));
  return {
    shadow: isShadowBy(env) || layers.some(({ shadow }) => shadow),
    takeSuspected: last('takeSuspected') ?? false,
    keep: layers.flatMap(({ keep }) => keep ?? []),
    keepData: layers.some(({ keepData }) => keepData),
    include: last('include') ?? [],
    aliases: last('alias') ?? [],
    timeoutMs: last('timeout') ?? DEFAULT_TIMEOUT_MS,
    loginWaitMs: last('loginWait') ?? LOGIN_WAIT_MS,
    target: {
      settings,
      skip: layers.flatMap(({ cloud }) => cloud?.skip ?? []),
      rate: byService(rate),
      concurrency: byService(concurrency),
    },
  };
}

/** What names resources is only for one cluster's own key, or the next cluster to go would take them. */
function schemaFor(providers: readonly ProviderEntry[], isOwn: boolean): z.ZodType<Layer & Record<string, unknown>> {
  const clouds = providers.map(({ name, settings }) => {
    const usable = settings.filter(({ every, describesCluster }) => !every && (isOwn || !describesCluster));
    return [name, limits.extend(settingKeys(usable)).nullish()];
  });
  return z.strictObject({ ...(isOwn ? forOneCluster : forAnyCluster).shape, ...Object.fromEntries(clouds) });
}

function isShadowBy(env: Runtime['env']): boolean {
  const { data, error } = flag.safeParse(env[SHADOW_VARIABLE]?.trim() ?? false);
  if (error) throw new UsageError(`${SHADOW_VARIABLE} must be true or false`);
  return data;
}

/** Such as CLOUDREAP_KEEP_DATA, which somebody expects to spare something. */
function refuseStrayVariables(env: Runtime['env']): void {
  const keys = [...Object.keys(forOneCluster.shape), ...Object.keys(limits.shape), 'dryRun'];
  const guesses = new Set(keys.map((key) => `CLOUDREAP${key.toUpperCase()}`));
  const stray = Object.keys(env).find((name) => name !== SHADOW_VARIABLE && guesses.has(name.replaceAll('_', '')));
  if (stray) throw new UsageError(`${stray} is not read; use ${SHADOW_VARIABLE}, or YAML in ${SETTINGS_VARIABLE}`);
}
