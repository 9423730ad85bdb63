// Reads the user's own tags as ownership tags. The resources that have all the tags given to `destroy --tag` are torn
// down as if they were one cluster.
import type { Claim, Resource } from '../../plugin/index.ts';
import { digest } from '../digest.ts';
import { joinWithAnd } from '../words.ts';

export interface UserMarks {
  /** Tag keys whose value is a cluster id. */
  marks?: readonly string[];
  /** Each is `key` for any value, or `key=value`. */
  tags?: readonly string[];
}

const TAGGED_ID = /^tagged-[\da-f]{8}$/;
/**
 * Starts the id of a stand-in owner for resources that have a selected key with a different value. With `--tag
 * stack=a`, a resource that is tagged `stack=b` is owned by `tag:stack=b`.
 */
const OTHER_VALUE_PREFIX = 'tag:';

/**
 * Returns the cluster id that stands for these tags. It must be the same in every run, because cloudreap writes it into
 * ownership tags.
 */
export function getTaggedId(tags: readonly string[]): string {
  return `tagged-${digest(JSON.stringify([...new Set(tags)].sort()))}`;
}

export function isTaggedId(id: string): boolean {
  return TAGGED_ID.test(id);
}

/** Whether `--tag` gave rise to this claim, now or through the ownership tag that an earlier run wrote. */
export function isFromTagFlag({ cluster, byUser }: Claim): boolean {
  return isTaggedId(cluster) || (byUser === true && isOtherValueId(cluster));
}

export function isOtherValueId(id: string): boolean {
  return id.startsWith(OTHER_VALUE_PREFIX);
}

/** Formats owners to complete the sentence "it belongs to …". */
export function formatOwners(owners: readonly string[]): string {
  const clusters = owners.filter((owner) => !isOtherValueId(owner));
  if (clusters.length) return `${clusters.length > 1 ? 'clusters' : 'cluster'} ${joinWithAnd(clusters)}`;
  return `the resources tagged ${owners.map((owner) => owner.slice(OTHER_VALUE_PREFIX.length)).join(' and ')}`;
}

export function splitTag(label: string): { key: string; value?: string } {
  const equals = label.indexOf('=');
  return equals === -1 ? { key: label } : { key: label.slice(0, equals), value: label.slice(equals + 1) };
}

export function readUserClaims(
  { marks = [], tags = [] }: UserMarks,
  { labels = [], userTags }: Pick<Resource, 'labels' | 'userTags'>,
): Claim[] {
  if (userTags === 'ignored' || !labels.length) return [];
  const normaliseKey = (key: string): string => (userTags === 'caseless' ? key.toLowerCase() : key);
  const listLabelsWithKey = (key: string): string[] =>
    labels.filter((label) => normaliseKey(splitTag(label).key) === normaliseKey(key));
  const createClaim = (cluster: string, shown: readonly string[]): Claim => {
    const evidence = `tag ${shown.join(' and ')}`;
    return userTags === 'copied'
      ? { cluster, strength: 'hint', evidence: `${evidence}, but it was copied from a backup`, byUser: true }
      : { cluster, strength: 'mark', evidence, nameKind: 'id', byUser: true };
  };
  const claims = marks.flatMap(listLabelsWithKey).flatMap((label) => {
    const { value } = splitTag(label);
    return value ? createClaim(value, [label]) : [];
  });
  if (!tags.length) return claims;

  const wanted = tags.map(splitTag);
  const matched = wanted.map(({ key, value }) =>
    listLabelsWithKey(key).find((label) => value === undefined || splitTag(label).value === value),
  );
  if (matched.every((label) => label !== undefined)) claims.push(createClaim(getTaggedId(tags), matched));
  // A different value under the same key means that the resource belongs to someone else, whatever contains it. In a
  // cloud whose tags are a list, a resource can have both values, and then it has two owners.
  const otherValue = wanted
    .flatMap(({ key, value }) => (value === undefined ? [] : listLabelsWithKey(key)))
    .find((label) => splitTag(label).value && !matched.includes(label));
  if (otherValue !== undefined) claims.push(createClaim(OTHER_VALUE_PREFIX + otherValue, [otherValue]));
  return claims;
}

/** Adds the claims from the user's own tags. `userTags` must come from the scan, because a fresh read omits it. */
export function addUserClaims<Facts extends Pick<Resource, 'claims' | 'labels'>>(
  marks: UserMarks,
  facts: Facts,
  userTags: Resource['userTags'],
): Facts {
  if (!marks.marks?.length && !marks.tags?.length) return facts;
  const found = readUserClaims(marks, { labels: facts.labels, userTags });
  const added = found.filter(({ evidence }) => !facts.claims.some((one) => one.byUser && one.evidence === evidence));
  return added.length ? { ...facts, claims: [...facts.claims, ...added] } : facts;
}
