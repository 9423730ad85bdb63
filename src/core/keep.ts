import { KEEP_KEY, labelsUnder, type Resource } from '../plugin/index.ts';
import { option, passOption, phrase, type Phrase } from './phrase.ts';

/** Every field that is given must match. All but `id` may use `*` and `?`. */
export interface KeepRule {
  cluster?: string;
  id?: string;
  name?: string;
  kind?: string;
  /** `key` for any value, or `key=value`. */
  tag?: string;
}

export interface KeepPolicy {
  keep?: readonly KeepRule[];
  keepData?: boolean;
  /** By resource key, why the cluster's own Kubernetes objects keep it. */
  retained?: ReadonlyMap<string, string>;
}

export interface Keep {
  /**
   * A lock or protected flag stands in the way; a mark or rule is the user's wish. With `doubt`, a keep tag elsewhere may
   * cover it, and a person has to say.
   */
  type: 'wish' | 'protection' | 'doubt';
  reason: string;
  remedy: Phrase;
}

/** Matches the whole text, in time bounded by the product of the two lengths. */
export function matchesGlob(pattern: string, text: string): boolean {
  let [patternIndex, textIndex, starIndex, starEnd] = [0, 0, -1, 0];
  while (textIndex < text.length) {
    if (pattern[patternIndex] === '*') [starIndex, starEnd, patternIndex] = [patternIndex, textIndex, patternIndex + 1];
    else if (pattern[patternIndex] === '?' || pattern[patternIndex] === text[textIndex])
      [patternIndex, textIndex] = [patternIndex + 1, textIndex + 1];
    else if (starIndex === -1) return false;
    else [patternIndex, textIndex] = [starIndex + 1, ++starEnd];
  }
  while (pattern[patternIndex] === '*') patternIndex++;
  return patternIndex === pattern.length;
}

export function listLabelValues(labels: readonly string[] | undefined, key: string): string[] {
  return labelsUnder(labels, key).map(({ value }) => value);
}

/** The keep mark with this value, on any of a cluster's resources, keeps them all. */
export const WHOLE_CLUSTER = 'whole-cluster';

export function keepsWholeCluster({ labels }: Resource): boolean {
  return listLabelValues(labels, KEEP_KEY).includes(WHOLE_CLUSTER);
}

/** `keep` writes it beside the keep tag of a cluster that the user's own tag names. Its value is that tag's key. */
export const KEPT_MARK_KEY = 'cloudreap-kept-mark';
/** Between several keys. Neutron allows no comma in a tag. */
export const MARK_KEY_SEPARATOR = '+';

/** The whole value counts too, since a key may itself hold the separator. */
export function readKeptMarkKeys({ labels }: Resource): string[] {
  return listLabelValues(labels, KEPT_MARK_KEY).flatMap((value) => [
    ...new Set([value, ...value.split(MARK_KEY_SEPARATOR)]),
  ]);
}

export function hasKeepTag(labels: readonly string[] | undefined): boolean {
  return listLabelValues(labels, KEEP_KEY).some((value) => value !== 'false');
}

/** Backup tools copy our marks onto what they make, which exists to outlive the cluster. */
const BACKUP_TAG = /^(velero\.io[/-][^=]+|janitor:keep)(?==|$)/i;

/** Our keep mark or a backup tool's, if the labels hold one. */
export function findKeepTag(labels: readonly string[] | undefined): string | undefined {
  if (hasKeepTag(labels)) return KEEP_KEY;
  return labels?.map((label) => BACKUP_TAG.exec(label)?.[0]).find(Boolean);
}

function matchesTag(pattern: string, labels: readonly string[] = []): boolean {
  const wanted = pattern.toLowerCase();
  return labels.some((label) => {
    const text = label.toLowerCase();
    return matchesGlob(wanted, text) || (!wanted.includes('=') && matchesGlob(`${wanted}=*`, text));
  });
}

export function matchesRule(rule: KeepRule, resource: Resource, owners: readonly string[]): boolean {
  const { cluster, id, name, kind, tag } = rule;
  return (
    (cluster === undefined || owners.some((owner) => matchesGlob(cluster, owner))) &&
    (id === undefined || id.toLowerCase() === resource.id.toLowerCase()) &&
    (name === undefined || matchesGlob(name, resource.name)) &&
    (kind === undefined || matchesGlob(kind, resource.kind)) &&
    (tag === undefined || matchesTag(tag, resource.labels))
  );
}

export function coversWholeCluster({ cluster: pattern, id, name, kind, tag }: KeepRule, cluster: string): boolean {
  return pattern !== undefined && (id ?? name ?? kind ?? tag) === undefined && matchesGlob(pattern, cluster);
}

const createUserKeep = (reason: string, remedy: Phrase): Keep => ({ type: 'wish', reason, remedy });

export function findKeep(resource: Resource, owners: readonly string[], policy: KeepPolicy): Keep | undefined {
  const keepTag = findKeepTag(resource.labels);
  const retention = policy.retained?.get(resource.key);
  if (retention)
    return createUserKeep(
      retention,
      phrase`${keepTag ? `remove its ${keepTag} tag and ` : ''}${passOption('deleteRetained')}`,
    );
  if (keepTag) return createUserKeep(`bears ${keepTag}`, `remove its ${keepTag} mark`);
  if (resource.keepMark) return createUserKeep(`bears ${resource.keepMark}`, 'remove that mark');
  const rule = policy.keep?.find((candidate) => matchesRule(candidate, resource, owners));
  if (rule) return createUserKeep(`matches the keep rule ${JSON.stringify(rule)}`, 'remove that rule from the config');
  if (policy.keepData && resource.holdsData)
    return createUserKeep('holds data, and this run keeps all data', phrase`run without ${option('keepData')}`);
  return resource.protection && { type: 'protection', ...resource.protection };
}

/** Adds keep rules to a request, as from a config. Those that it has go on holding. */
export function addKeeps<Request extends KeepPolicy>(request: Request, { keep = [], keepData }: KeepPolicy): Request {
  return { ...request, keep: [...(request.keep ?? []), ...keep], ...(keepData && { keepData }) };
}
