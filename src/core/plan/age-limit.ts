// Decides whether a single resource is old enough for a command that deletes by age.
import { formatDuration, type Resource } from '../../plugin/index.ts';
import { standsAlone } from '../audit/summary.ts';
import { formatName } from '../inventory.ts';
import type { Ownership } from '../ownership/ownership.ts';
import { option, passOption, phrase } from '../phrase.ts';
import { listCreationTimes } from '../sweep/facts.ts';
import type { Cause } from './blocks.ts';

export interface AgeLimit {
  /** If this is 0, a resource whose age is unknown is old enough too. */
  olderThanMs: number;
  /** In milliseconds since 1970. */
  now: number;
}

/** Returns the reason to keep a resource that is known to be too young. */
export function checkKnownAge(resource: Resource, { olderThanMs, now }: AgeLimit): Cause | undefined {
  const [createdAt] = listCreationTimes([resource]);
  if (olderThanMs === 0 || createdAt === undefined || now - createdAt >= olderThanMs) return undefined;
  return {
    state: 'kept',
    reason: `${formatName(resource)} is younger than ${formatDuration(olderThanMs)}`,
    remedy: phrase`wait, or lower ${option('olderThanMs')}`,
    resource,
    coversNeeds: true,
  };
}

/** Returns the reason to keep a resource that is too young or whose age is unknown. */
export function checkAge(resource: Resource, limit: AgeLimit): Cause | undefined {
  const isDated = listCreationTimes([resource]).length > 0 && resource.dating !== 'doubtful';
  const tooYoung = checkKnownAge(resource, limit);
  if (tooYoung || isDated || limit.olderThanMs === 0) return tooYoung;
  return {
    state: 'kept',
    reason: `the age of ${formatName(resource)} is unknown`,
    remedy: phrase`${passOption('olderThanMs', '0')} to delete it`,
    resource,
    coversNeeds: true,
  };
}

/** Like `checkAge`, but a resource that is only known through its parent needs no date of its own. */
export function checkMemberAge(ownership: Ownership, resource: Resource, limit: AgeLimit): Cause | undefined {
  const isChild = !standsAlone(resource) || ownership.getAttribution(resource)?.parents !== undefined;
  return isChild ? checkKnownAge(resource, limit) : checkAge(resource, limit);
}
