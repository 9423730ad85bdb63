// An ignored setting could turn a shadow run into a real one, so a misplaced or misspelt setting fails the attempt.
import { distance } from 'fastest-levenshtein';
import { type KeepRule, matchesGlob } from '../core/keep.ts';
import { getTextAt } from '../kubernetes/roots/words.ts';
import { looksGenerated, parseJson, UsageError } from '../plugin/index.ts';
import type { Runtime } from '../targets/runtime.ts';
import type { ListedConfigMap, Namespace } from './namespace.ts';
import {
  formatClusterKey,
  parseClusterKey,
  METADATA_KEY,
  RECORD_PREFIX,
  SETTINGS_MAP,
  SETTINGS_VARIABLE,
  SHADOW_VARIABLE,
  SHARED_KEY,
} from './object-names.ts';

/** The kubelet sets these for a Service whose name starts with `cloudreap`. */
const SERVICE_VARIABLE = /_(SERVICE_HOST|PORT)(_|$)/;
const MAX_TYPOS = 2;

/** The cluster that is being deleted. */
export interface Subject {
  cluster: string;
  /** The ClusterDeployment's name. */
  deployment: string;
}

/**
 * Rejects variables that look like settings but are not read, such as CLOUDREAP_KEEP_DATA or CLOUDREAP_SHADOW_RUN.
 * Whoever set one expects it to protect something.
 */
export function refuseMisplacedVariables(env: Runtime['env'], settingNames: readonly string[]): void {
  const guesses = [...settingNames, 'dryRun', 'settings', 'config'].map((name) => `CLOUDREAP${name.toUpperCase()}`);
  const misplaced = Object.keys(env).find((name) => {
    if ([SHADOW_VARIABLE, SETTINGS_VARIABLE].includes(name) || SERVICE_VARIABLE.test(name)) return false;
    const letters = name.toUpperCase().replaceAll(/[_-]/g, '');
    // A config's own variables, such as CLOUDREAP_KEY, must not count as a misspelt short name.
    const isMisspelt = (guess: string): boolean => distance(letters, guess) <= (guess.length > 13 ? MAX_TYPOS : 1);
    return /^CLOUDREAP(SHADOW|KEEP|DRY)/.test(letters) || guesses.some(isMisspelt);
  });
  if (misplaced)
    throw new UsageError(
      `cloudreap does not read the variable ${misplaced}. ` +
        `Use ${SHADOW_VARIABLE}, or put YAML settings in ${SETTINGS_VARIABLE}`,
    );
}

/**
 * Rejects settings in the wrong object, such as a Secret, or a ConfigMap whose name has a hash suffix from kustomize.
 */
export async function refuseMisplacedObjects(
  namespace: Namespace,
  configMaps: readonly ListedConfigMap[],
  signal: AbortSignal,
): Promise<void> {
  const advice = `is not read by cloudreap. Move its settings to the ConfigMap ${SETTINGS_MAP}, or delete it`;
  const misplaced = configMaps.find(({ name, keys }) => {
    if (name === SETTINGS_MAP) return false;
    const hasSettings = keys.some((key) => key === SHARED_KEY || parseClusterKey(key) !== undefined);
    const isMisnamed = name.startsWith(SETTINGS_MAP) || distance(name, SETTINGS_MAP) <= MAX_TYPOS;
    return isMisnamed || (name.includes('cloudreap') && hasSettings);
  });
  if (misplaced) throw new UsageError(`the ConfigMap ${misplaced.name} ${advice}`);
  if (await namespace.hasSecret(SETTINGS_MAP, signal)) throw new UsageError(`the Secret ${SETTINGS_MAP} ${advice}`);
}

/** A rule's `cluster` is matched against infra ids, so one that fits only this cluster's other name would keep nothing. */
export function refuseMisnamedRules(rules: readonly KeepRule[], subject: Subject): void {
  for (const { cluster: pattern } of rules) {
    if (pattern === undefined || matchesGlob(pattern, subject.cluster)) continue;
    if (!listClusterNames(subject).some((name) => matchesGlob(pattern.toLowerCase(), name))) continue;
    throw new UsageError(
      `the keep rule for the cluster "${pattern}" would not match anything. Use the infra id ${subject.cluster} instead`,
    );
  }
}

/**
 * A namespace can hold several clusters, so a ConfigMap key may be meant for another cluster, but only if that cluster
 * is known to exist. Returns the ids that nothing in the namespace confirms. A scan of the cloud may still confirm
 * them.
 */
export async function findUnknownClusters(
  keys: readonly string[],
  subject: Subject,
  { namespace, configMaps }: { namespace: Namespace; configMaps: readonly ListedConfigMap[] },
  signal: AbortSignal,
): Promise<string[]> {
  const others = keys.flatMap((key) => parseClusterKey(key) ?? []).filter((id) => id !== subject.cluster);
  if (!others.length) return [];
  const secrets = await namespace.listSecretValues(METADATA_KEY, signal);
  const deployed = new Set(secrets.map((text) => getTextAt(parseJson(text), 'infraID')));
  const records = configMaps.filter(({ name }) => name.startsWith(RECORD_PREFIX));
  const deprovisioned = new Set(records.map(({ data }) => data.cluster));
  const undeployed = others.filter((id) => !deployed.has(id));
  // These were meant for this cluster, even if an earlier one of the same name has left something behind.
  const ownNames = listClusterNames(subject);
  const misnamed = undeployed.find(
    (id) => ownNames.includes(id.toLowerCase()) || stripIdSuffix(id) === stripIdSuffix(subject.cluster),
  );
  const unknown = undeployed.filter((id) => !deprovisioned.has(id));
  const wrong = misnamed ?? unknown.find((id) => !looksGenerated(id));
  if (wrong !== undefined) throw createWrongKeyError(wrong, subject.cluster);
  return unknown;
}

export function createWrongKeyError(named: string, cluster: string): UsageError {
  return new UsageError(
    `the ConfigMap ${SETTINGS_MAP} has the key ${formatClusterKey(named)}, which does not match the infra id ` +
      `of this cluster or of any other known cluster. Rename it to ${formatClusterKey(cluster)}, or remove it`,
  );
}

/** Returns the names that people may use for the cluster, in lower case. */
function listClusterNames({ cluster, deployment }: Subject): string[] {
  return [cluster.toLowerCase(), stripIdSuffix(cluster), deployment];
}

/** An infra id is the cluster's name and a random suffix. */
function stripIdSuffix(id: string): string {
  return id.toLowerCase().replace(/-[a-z\d]{5}$/, '');
}
