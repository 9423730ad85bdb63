// A prune's own steps change what it has yet to delete: deleting a server unbinds its port. The next run would then
// find the port too young. So the prune first writes the earlier date of the last change in a tag.
import type { Resource } from '../resource.ts';
import { labelsUnder } from './marks.ts';

/** Its value is `<last change>-<time of writing>`, both in milliseconds since 1970. */
export const PRUNE_KEY = 'cloudreap-prune';

/** Changes up to this long after the tag was written are taken to be the prune's. Later ones count as usual. */
const OWN_CHANGES_MS = 3_600_000;
const MAX_CLOCK_SKEW_MS = 300_000;
const VALUE = /^(\d{1,15})-(\d{1,15})$/;

/**
 * If the last change was made by a prune, returns the earlier date that its tag records. Otherwise returns undefined.
 */
export function findChangeBeforePrune({
  changedAt,
  labels,
}: Pick<Resource, 'changedAt' | 'labels'>): string | undefined {
  const changedMs = Date.parse(changedAt ?? '');
  const earlier = labelsUnder(labels, PRUNE_KEY).flatMap(({ value }) => {
    const [, lastChange, writtenAt] = VALUE.exec(value) ?? [];
    const sinceTagMs = changedMs - Number(writtenAt);
    return sinceTagMs >= -MAX_CLOCK_SKEW_MS && sinceTagMs <= OWN_CHANGES_MS ? Number(lastChange) : [];
  });
  return earlier.length ? new Date(Math.min(changedMs, Math.max(...earlier))).toISOString() : undefined;
}

/** Returns when the resource was last changed by anything other than a prune, or else when it was created. */
export function findLastChange(resource: Pick<Resource, 'createdAt' | 'changedAt' | 'labels'>): string | undefined {
  return findChangeBeforePrune(resource) ?? resource.changedAt ?? resource.createdAt;
}

/** The value of the tag, or undefined for a resource without a date. */
export function formatPruneTag(
  resource: Pick<Resource, 'createdAt' | 'changedAt' | 'labels'>,
  now: number,
): string | undefined {
  const lastChange = findLastChange(resource);
  return lastChange === undefined ? undefined : `${Date.parse(lastChange)}-${Math.round(now)}`;
}
