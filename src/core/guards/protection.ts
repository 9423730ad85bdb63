// What an owner has done to protect a cluster: a keep tag or rule, an extension, or an expiry in the future.
import { EXPIRES_KEY, KEEP_KEY, NOT_BEFORE_KEY, type Resource } from '../../plugin/index.ts';
import { standsAlone } from '../audit/summary.ts';
import { formatName } from '../inventory.ts';
import { coversWholeCluster, findKeep, keepsWholeCluster, listLabelValues, WHOLE_CLUSTER } from '../keep.ts';
import type { Ownership } from '../ownership/ownership.ts';
import { parseExpiry } from '../sweep/facts.ts';
import { isoSeconds } from '../time.ts';
import type { RememberedProtection } from './facts.ts';

export interface Protection {
  /** `unreadable` is an extension whose time cannot be read, and so may be any time. */
  type: RememberedProtection['type'] | 'rule' | 'unreadable';
  /** A sentence about the cluster. */
  reason: string;
  /** In milliseconds since 1970. Without it, the protection lasts until somebody ends it. */
  until?: number;
  /** Where the tag is. It is absent for protection that is only remembered, or is in another project. */
  resource?: Resource;
}

/** All the protection that one scan shows for a cluster. */
export function findProtections(ownership: Ownership, cluster: string, now: number): Protection[] {
  const members = ownership.listMembers(cluster);
  // A suspected machine or network may be the cluster's, so a keep tag on it counts too.
  const suspects = ownership.listSuspects(cluster).filter(({ role }) => role);
  // The labels of a route or binding are those of the borrowed resource that it is in.
  const tags = [...members.filter(standsAlone), ...suspects].flatMap((resource) => readProtections(resource, now));
  for (const resource of [...members, ...suspects]) {
    const keep = resource.role && ownership.findKeep(resource);
    if (keep?.type === 'wish')
      return [...tags, { type: 'rule', reason: `${formatName(resource)} ${keep.reason}`, resource }];
  }
  // Leftovers may have no machine or network for a rule to match.
  const rule = members.length ? ownership.policy.keep?.find((one) => coversWholeCluster(one, cluster)) : undefined;
  return rule ? [...tags, { type: 'rule', reason: `it matches the keep rule ${JSON.stringify(rule)}` }] : tags;
}

/** The protection that one resource's own tags give to its whole cluster. */
export function readProtections(resource: Resource, now: number): Protection[] {
  if (!resource.labels?.length && resource.keepMark === undefined) return [];
  const found = [...readKeepTag(resource), ...readExtensions(resource), ...readExpiries(resource)];
  return found.flatMap((protection) => ((protection.until ?? Infinity) > now ? { ...protection, resource } : []));
}

function readKeepTag(resource: Resource): Protection[] {
  if (keepsWholeCluster(resource))
    return [{ type: 'whole-cluster', reason: `${formatName(resource)} has the tag ${KEEP_KEY}=${WHOLE_CLUSTER}` }];
  // A keep tag on anything else, such as a volume, is there for the sake of that resource alone.
  const keep = resource.role && findKeep(resource, [], {});
  return keep?.type === 'wish' ? [{ type: 'keep', reason: `${formatName(resource)} ${keep.reason}` }] : [];
}

function readExtensions({ labels }: Resource): Protection[] {
  return listLabelValues(labels, NOT_BEFORE_KEY).map((value) => {
    const until = parseExpiry(value);
    return until === undefined
      ? { type: 'unreadable', reason: `it has the tag ${NOT_BEFORE_KEY}=${value}, which is not a time` }
      : { type: 'extension', until, reason: `it is extended until ${isoSeconds(until)}` };
  });
}

function readExpiries({ labels }: Resource): Protection[] {
  return listLabelValues(labels, EXPIRES_KEY)
    .flatMap((value) => parseExpiry(value) ?? [])
    .map((until) => ({
      type: 'expiry',
      until,
      reason: `its ${EXPIRES_KEY} tag protects it until ${isoSeconds(until)}`,
    }));
}

/** Whether it is a keep tag or rule, as opposed to a postponement. */
export function isKeep({ type, until }: Protection): boolean {
  return until === undefined && type !== 'unreadable';
}

/** The one that lasts longest. */
export function findStrongest<Item extends Pick<Protection, 'until'>>(protections: readonly Item[]): Item | undefined {
  const endOf = ({ until = Infinity }: Item): number => until;
  return protections.reduce<Item | undefined>(
    (best, one) => (best && endOf(best) >= endOf(one) ? best : one),
    undefined,
  );
}
