// Keep tags and keep rules: the ways in which a user protects resources from deletion.
import { KEEP_KEY, labelsUnder, type Resource } from '../plugin/index.ts';
import { option, passOption, phrase, type Phrase } from './phrase.ts';

/** A rule matches if all the fields that it sets match. Every field except `id` may use the wildcards `*` and `?`. */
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
  /** The resources that the cluster's Kubernetes objects ask to retain. It maps each key to the reason. */
  retained?: ReadonlyMap<string, string>;
}

/** Why a resource is kept. */
export interface Keep {
  /**
   * - `user`: the user asked to keep the resource, for example with a keep tag or a keep rule.
   * - `protection`: a lock or a protected flag in the cloud prevents the deletion.
   * - `doubt`: a keep tag on another resource may cover this one, so a person has to decide.
   */
  type: 'user' | 'protection' | 'doubt';
  reason: string;
  remedy: Phrase;
}

/** Matches a pattern with `*` and `?` against the whole text. Its time is bounded by the product of the two lengths. */
export function matchesGlob(pattern: string, text: string): boolean {
  let patternIndex = 0;
  let textIndex = 0;
  // The position of the latest `*` in the pattern, and the end of the text that it matches so far.
  let starIndex = -1;
  let starEnd = 0;
  while (textIndex < text.length) {
    if (pattern[patternIndex] === '*') {
      starIndex = patternIndex;
      starEnd = textIndex;
      patternIndex++;
    } else if (pattern[patternIndex] === '?' || pattern[patternIndex] === text[textIndex]) {
      patternIndex++;
      textIndex++;
    } else if (starIndex === -1) {
      return false;
    } else {
      // Let the latest `*` match one more character, and try the rest of the pattern again.
      starEnd++;
      patternIndex = starIndex + 1;
      textIndex = starEnd;
    }
  }
  while (pattern[patternIndex] === '*') patternIndex++;
  return patternIndex === pattern.length;
}

export function listLabelValues(labels: readonly string[] | undefined, key: string): string[] {
  return labelsUnder(labels, key).map(({ value }) => value);
}

/** A keep tag with this value, on any resource of a cluster, keeps all of that cluster's resources. */
export const WHOLE_CLUSTER = 'whole-cluster';

export function keepsWholeCluster({ labels }: Resource): boolean {
  return listLabelValues(labels, KEEP_KEY).includes(WHOLE_CLUSTER);
}

/**
 * If a cluster is identified by one of the user's own tags, `keep` writes this tag next to the keep tag. Its value is
 * the key of the user's tag.
 */
export const KEPT_MARK_KEY = 'cloudreap-kept-mark';
/** Separates several entries in one tag value. Neutron does not allow a comma in a tag. */
export const MARK_KEY_SEPARATOR = '+';

/** Reads the tag keys that `keep` recorded. The unsplit value is included, because a key may contain the separator. */
export function readKeptMarkKeys({ labels }: Resource): string[] {
  return listLabelValues(labels, KEPT_MARK_KEY).flatMap((value) => [
    ...new Set([value, ...value.split(MARK_KEY_SEPARATOR)]),
  ]);
}

export function hasKeepTag(labels: readonly string[] | undefined): boolean {
  return listLabelValues(labels, KEEP_KEY).some((value) => value !== 'false');
}

/** Matches the tags of backup tools. They copy ownership tags onto backups, which are meant to outlive the cluster. */
const BACKUP_TAG = /^(velero\.io[/-][^=]+|janitor:keep)(?==|$)/i;

/** Returns the key of cloudreap's keep tag or of a backup tool's tag, if the labels include one. */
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

const createUserKeep = (reason: string, remedy: Phrase): Keep => ({ type: 'user', reason, remedy });

/**
 * Returns why the resource is kept by its tags, the policy or a lock. `Keeps` also considers its parents and cluster.
 */
export function findKeep(resource: Resource, owners: readonly string[], policy: KeepPolicy): Keep | undefined {
  const keepTag = findKeepTag(resource.labels);
  const retention = policy.retained?.get(resource.key);
  if (retention) {
    const removeTag = keepTag ? `remove its ${keepTag} tag and ` : '';
    return createUserKeep(retention, phrase`${removeTag}${passOption('deleteRetained')} to delete it`);
  }
  if (keepTag) return createUserKeep(`has the tag ${keepTag}`, `remove its ${keepTag} tag to delete it`);
  if (resource.keepMark)
    return createUserKeep(`is protected by ${resource.keepMark}`, `remove ${resource.keepMark} to delete it`);
  const rule = policy.keep?.find((candidate) => matchesRule(candidate, resource, owners));
  if (rule)
    return createUserKeep(
      `matches the keep rule ${JSON.stringify(rule)}`,
      'remove that rule from the config to delete it',
    );
  if (policy.keepData && resource.holdsData)
    return createUserKeep(
      'holds data, and this run keeps all data',
      phrase`run without ${option('keepData')} to delete it`,
    );
  return resource.protection && { type: 'protection', ...resource.protection };
}

/** Adds keep rules, such as those of a config, to a request. The request's own rules still apply. */
export function addKeeps<Request extends KeepPolicy>(request: Request, { keep = [], keepData }: KeepPolicy): Request {
  return { ...request, keep: [...(request.keep ?? []), ...keep], ...(keepData && { keepData }) };
}
