// What a purge has been asked to delete, and the rules that keep a single resource whatever else is in the scan.
import { EXPIRES_KEY, labelsUnder, NOT_BEFORE_KEY, type Resource } from '../../plugin/index.ts';
import { formatName } from '../inventory.ts';
import { listLabelValues } from '../keep.ts';
import { option, passOption, phrase, type Phrase } from '../phrase.ts';
import type { AgeLimit } from '../plan/age-limit.ts';
import type { Cause } from '../plan/blocks.ts';
import { parseExpiry } from '../sweep/facts.ts';
import { formatIsoSeconds } from '../time.ts';

export const DEFAULT_PURGE_AGE_MS = 3_600_000;

/** The keep tag of https://github.com/shiftstack/prune, which a purge obeys in every cloud. */
const PRUNE_TOOL_KEY = 'shiftstack-prune';

export interface PurgePolicy extends AgeLimit {
  kinds?: readonly string[];
  excludeKinds?: readonly string[];
  /** Says which resources have been named, if the purge is limited to those. Their parts are deleted with them. */
  only?: (resource: Resource) => boolean;
  data: boolean;
  /**
   * For a sweep, in which a `cloudreap-expires` tag in the past makes a resource due at any age. With `only`, nothing
   * else is due.
   */
  expiry?: 'also' | 'only';
}

/** Returns a check for whether a resource has one of these ids or keys. */
export function indexReferences(references: readonly string[]): (resource: Resource) => boolean {
  const exact = new Set(references);
  const lower = new Set(references.map((reference) => reference.toLowerCase()));
  return ({ id, key, idIgnoresCase }) =>
    [id, key].some((text) => (idIgnoresCase ? lower.has(text.toLowerCase()) : exact.has(text)));
}

export function keepBecause(resource: Resource, predicate: string, remedy?: Phrase): Cause {
  return { state: 'kept', reason: `${formatName(resource)} ${predicate}`, remedy, resource };
}

export function isExcluded({ kind }: Resource, { excludeKinds = [] }: PurgePolicy): boolean {
  return excludeKinds.includes(kind);
}

/** Whether the options that narrow a purge select this resource. */
export function isSelected(resource: Resource, policy: PurgePolicy): boolean {
  const { kinds, only } = policy;
  const isListed = only?.(resource) ?? true;
  return isListed && (kinds?.includes(resource.kind) ?? true) && !isExcluded(resource, policy);
}

export function describeUnselected(resource: Resource, policy: PurgePolicy): Cause {
  const narrowing = policy.kinds?.includes(resource.kind) === false ? 'kinds' : 'only';
  const name = isExcluded(resource, policy) ? 'excludeKinds' : narrowing;
  return keepBecause(resource, 'is not selected', phrase`change ${option(name)} to delete it`);
}

export function describeData(resource: Resource): Cause {
  return keepBecause(resource, 'holds data', phrase`${passOption('data')} to delete it`);
}

/** Returns the reason why a resource is never purged, because it is not only the project's. */
export function checkExemption(resource: Resource): Cause | undefined {
  const { exemption, userTags } = resource;
  if (exemption) return keepBecause(resource, exemption.reason, exemption.remedy);
  return userTags === 'ignored' ? keepBecause(resource, 'belongs to another project or to the cloud') : undefined;
}

/** Finds protection in the tags that `Ownership.findKeep` does not read. A time that cannot be read protects too. */
export function checkProtectingTags(resource: Resource, now: number): Cause | undefined {
  const { labels } = resource;
  if (!labels?.length) return undefined;
  const keep = labelsUnder(labels, PRUNE_TOOL_KEY).find(({ value }) => value.toLowerCase() === 'keep');
  if (keep) return keepBecause(resource, `has the tag ${keep.label}`, 'remove that tag to delete it');
  for (const { label, name, value } of [EXPIRES_KEY, NOT_BEFORE_KEY].flatMap((key) => labelsUnder(labels, key))) {
    const until = parseExpiry(value);
    if (until === undefined)
      return keepBecause(resource, `has the tag ${label}, which is not a valid time`, 'correct or remove that tag');
    if (until > now) return keepBecause(resource, `is protected by its ${name} tag until ${formatIsoSeconds(until)}`);
  }
  return undefined;
}

export function hasExpired({ labels }: Resource, { expiry, now }: PurgePolicy): boolean {
  const times = expiry ? listLabelValues(labels, EXPIRES_KEY).map(parseExpiry) : [];
  return times.length > 0 && times.every((time) => time !== undefined && time <= now);
}
