// Finds what protects a cluster from being chosen: a keep tag or rule, an extension, or an expiry time in the future.
import { EXPIRES_KEY, KEEP_KEY, NOT_BEFORE_KEY, type Resource } from '../../plugin/index.ts';
import { standsAlone } from '../audit/summary.ts';
import { formatName } from '../inventory.ts';
import { coversWholeCluster, findKeep, keepsWholeCluster, listLabelValues, WHOLE_CLUSTER } from '../keep.ts';
import type { Ownership } from '../ownership/ownership.ts';
import { parseExpiry } from '../sweep/facts.ts';
import { formatIsoSeconds } from '../time.ts';
import type { RememberedProtection } from './facts.ts';

/** An extension of exactly the maximum must not count as too long because of rounding or a small clock difference. */
const MAXIMUM_SLACK_MS = 10_000;

export interface Protection {
  /** `unreadable` is an extension whose time cannot be parsed. It is treated as if it had no end. */
  type: RememberedProtection['type'] | 'rule' | 'unreadable';
  /** A sentence that says why the cluster is protected. */
  reason: string;
  /** When it ends, in milliseconds since 1970. If this is absent, it lasts until someone removes it. */
  until?: number;
  /**
   * The resource that has the tag or matches the rule. It is absent if the protection is only remembered, is in another
   * project, or comes from a rule for the whole cluster.
   */
  resource?: Resource;
}

/** Lists the protection that one scan shows for a cluster. */
export function findProtections(ownership: Ownership, cluster: string, now: number): Protection[] {
  const members = ownership.listMembers(cluster);
  // A suspected machine or network may be the cluster's, so a keep tag on it counts too.
  const suspects = ownership.listSuspects(cluster).filter(({ role }) => role);
  // Attachments are skipped, because a route or binding reports the labels of the borrowed resource that contains it.
  const tags = [...members.filter(standsAlone), ...suspects].flatMap((resource) => readProtections(resource, now));
  for (const resource of [...members, ...suspects]) {
    const keep = resource.role && ownership.findKeep(resource);
    if (keep?.type === 'user')
      return [...tags, { type: 'rule', reason: `${formatName(resource)} ${keep.reason}`, resource }];
  }
  // The leftovers of a deleted cluster may have no machine or network to match, so also look for a rule that covers the
  // whole cluster.
  const rule = members.length ? ownership.policy.keep?.find((one) => coversWholeCluster(one, cluster)) : undefined;
  return rule ? [...tags, { type: 'rule', reason: `it matches the keep rule ${JSON.stringify(rule)}` }] : tags;
}

/** Lists the protection that one resource's tags give to its whole cluster. Protection that has expired is left out. */
export function readProtections(resource: Resource, now: number): Protection[] {
  if (!resource.labels?.length && resource.keepMark === undefined) return [];
  const found = [...readKeepTag(resource), ...readExtensions(resource), ...readExpiries(resource)];
  return found.flatMap((protection) => ((protection.until ?? Infinity) > now ? { ...protection, resource } : []));
}

function readKeepTag(resource: Resource): Protection[] {
  if (keepsWholeCluster(resource))
    return [{ type: 'whole-cluster', reason: `${formatName(resource)} has the tag ${KEEP_KEY}=${WHOLE_CLUSTER}` }];
  // Only a keep tag on a machine or network protects the cluster. On anything else, such as a volume, it protects that
  // resource alone.
  const keep = resource.role && findKeep(resource, [], {});
  return keep?.type === 'user' ? [{ type: 'keep', reason: `${formatName(resource)} ${keep.reason}` }] : [];
}

function readExtensions({ labels }: Resource): Protection[] {
  return listLabelValues(labels, NOT_BEFORE_KEY).map((value) => {
    const until = parseExpiry(value);
    return until === undefined
      ? { type: 'unreadable', reason: `it has the tag ${NOT_BEFORE_KEY}=${value}, which is not a valid time` }
      : { type: 'extension', until, reason: `it is extended until ${formatIsoSeconds(until)}` };
  });
}

function readExpiries({ labels }: Resource): Protection[] {
  return listLabelValues(labels, EXPIRES_KEY)
    .flatMap((value) => parseExpiry(value) ?? [])
    .map((until) => ({
      type: 'expiry',
      until,
      reason: `its ${EXPIRES_KEY} tag protects it until ${formatIsoSeconds(until)}`,
    }));
}

/** Whether an extension that ends at `until` is longer than the maximum, counted from `start`. */
export function exceedsMaximum(until: number, start: number, maxExtensionMs: number): boolean {
  return until > start + maxExtensionMs + MAXIMUM_SLACK_MS;
}

/** Whether the protection is a keep tag or rule, as opposed to an extension or an expiry time. */
export function isKeep({ type, until }: Protection): boolean {
  return until === undefined && type !== 'unreadable';
}

/** Returns the protection that lasts longest. */
export function findStrongest<Item extends Pick<Protection, 'until'>>(protections: readonly Item[]): Item | undefined {
  const getEnd = ({ until = Infinity }: Item): number => until;
  return protections.reduce<Item | undefined>(
    (best, one) => (best && getEnd(best) >= getEnd(one) ? best : one),
    undefined,
  );
}
