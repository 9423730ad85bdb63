// What a sweep remembers about each cluster between passes: its protection and its machines. Reading the tags again is
// not enough, because a tag is lost when its machine is replaced or when a controller resets the tags.
import { EXPIRES_KEY, groupBy, KEEP_KEY, NOT_BEFORE_KEY, type Resource } from '../../plugin/index.ts';
import { isMachine } from '../inventory.ts';
import { listLabelValues } from '../keep.ts';
import type { Ownership } from '../ownership/ownership.ts';
import { CLOCK_SLACK_MS } from '../sweep/facts.ts';
import { MAX_FINGERPRINTS, fingerprint } from '../sweep/notices.ts';
import { formatIsoSeconds, formatIsoTime } from '../time.ts';
import type { Memory, RememberedCluster, RememberedProtection } from './facts.ts';
import { findProtections, findStrongest, type Protection } from './protection.ts';

const REMEMBERED_TYPES = ['whole-cluster', 'keep', 'extension', 'expiry'] as const;

/**
 * `extend` writes this tag, with the current time, after it has shortened or cancelled an extension. It tells a sweep to
 * forget the extensions that it first saw before that time.
 */
export const SHORTENED_KEY = 'cloudreap-shortened-at';

/**
 * Whether the resource has `cloudreap-keep=false`. `unkeep` writes this tag to tell a sweep that the keep tag was
 * removed on purpose.
 */
export function isUnkept({ labels }: Resource): boolean {
  return listLabelValues(labels, KEEP_KEY).includes('false');
}

/** Lists the protection that an earlier sweep saw and that has not ended, even if this scan no longer shows its tag. */
export function recallProtections(ownership: Ownership, memory: Memory, cluster: string, now: number): Protection[] {
  return listActiveProtections(ownership, memory.clusters.get(cluster), now).map(({ type, until }) => {
    if (until === undefined)
      return { type, reason: 'an earlier scan saw its keep tag. Run `cloudreap unkeep` to end that protection' };
    const end = Date.parse(until);
    return { type, until: end, reason: `an earlier scan saw a tag that protects it until ${formatIsoSeconds(end)}` };
  });
}

/**
 * Returns what to remember after this scan. If a listing failed, nothing is forgotten, because the failure may hide a
 * cluster or a tag. `seenAt` is the time that is stored for a new extension.
 */
export function rememberClusters(
  ownership: Ownership,
  earlier: Memory['clusters'],
  now: number,
  seenAt = now,
): Map<string, RememberedCluster> {
  const isComplete = !ownership.inventory.gaps.length;
  const remembered = new Map(isComplete ? [] : earlier);
  for (const cluster of ownership.clusters()) {
    const before = earlier.get(cluster);
    const old = isComplete ? listActiveProtections(ownership, before, now) : (before?.protections ?? []);
    const byKey = groupBy([...describeSeen(ownership, cluster, now), ...old], getMemoryKey);
    const protections = [...byKey.values()].map(findLongest).map((protection): RememberedProtection => {
      // After a failed listing an extension from earlier passes keeps its date, so that a hidden shortening still ends it.
      if (protection.type !== 'extension' || (!isComplete && old.includes(protection))) return protection;
      const firstSeen = findFirstSeen(ownership, before, Date.parse(protection.until ?? ''), now);
      return { ...protection, seenAt: formatIsoTime(firstSeen ?? seenAt) };
    });
    const fingerprints = ownership.listMembers(cluster).filter(isMachine).slice(0, MAX_FINGERPRINTS).map(fingerprint);
    const machines = fingerprints.length ? { seenAt: formatIsoTime(now), resources: fingerprints } : before?.machines;
    if (machines || protections.length)
      remembered.set(cluster, { cluster, machines, protections: protections.length ? protections : undefined });
  }
  return remembered;
}

/** Extensions with different ends are remembered separately, because each has its own first-seen time. */
function getMemoryKey({ type, until }: Pick<Protection | RememberedProtection, 'type' | 'until'>): string {
  return type === 'extension' ? `${type} ${until}` : type;
}

/** Returns when a sweep first saw the extension with this end, unless it has been shortened since. */
export function findFirstSeen(
  ownership: Ownership,
  remembered: RememberedCluster | undefined,
  until: number,
  now: number,
): number | undefined {
  if (!remembered?.protections) return undefined;
  const members = ownership.listMembers(remembered.cluster);
  const times = remembered.protections.flatMap((protection) => {
    const isSame = protection.type === 'extension' && Date.parse(protection.until ?? '') === until;
    return isSame && protection.seenAt && !wasShortened(protection, members, now) ? Date.parse(protection.seenAt) : [];
  });
  return times.length ? Math.max(...times) : undefined;
}

/** A time in the future is ignored, because it would also end every later extension. */
function wasShortened({ seenAt }: RememberedProtection, resources: readonly Resource[], now: number): boolean {
  const since = seenAt === undefined ? 0 : Date.parse(seenAt);
  return resources
    .flatMap(({ labels }) => listLabelValues(labels, SHORTENED_KEY))
    .map((value) => Date.parse(value))
    .some((time) => time > since && time <= now + CLOCK_SLACK_MS);
}

/**
 * If two protections end at the same time the first is chosen, so what this scan shows replaces what was remembered.
 */
function findLongest(protections: RememberedProtection[]): RememberedProtection {
  return protections.reduce((best, one) => ((one.until ?? '') > (best.until ?? '') ? one : best));
}

function describeSeen(ownership: Ownership, cluster: string, now: number): RememberedProtection[] {
  const seen = groupBy(findProtections(ownership, cluster, now), getMemoryKey);
  return [...seen.values()].flatMap((protections) => {
    const type = REMEMBERED_TYPES.find((one) => one === protections[0]?.type);
    if (!type) return [];
    const until = findStrongest(protections)?.until;
    const resources = protections
      .flatMap(({ resource }) => (resource ? fingerprint(resource) : []))
      .slice(0, MAX_FINGERPRINTS);
    if (until !== undefined) return { type, until: formatIsoTime(until), resources };
    return { type, resources, unkept: ownership.listMembers(cluster).filter(isUnkept).map(fingerprint) };
  });
}

function listActiveProtections(
  ownership: Ownership,
  remembered: RememberedCluster | undefined,
  now: number,
): RememberedProtection[] {
  if (!remembered?.protections) return [];
  const { cluster, protections } = remembered;
  const present = [...ownership.listMembers(cluster), ...ownership.listSuspects(cluster)];
  const byFingerprint = new Map(present.map((resource) => [fingerprint(resource), resource]));
  return protections.filter((protection) => !hasEnded(protection, byFingerprint, now));
}

function hasEnded(protection: RememberedProtection, present: ReadonlyMap<string, Resource>, now: number): boolean {
  const { type, until, resources, unkept = [] } = protection;
  // A keep tag ends only when a resource has newly been given `cloudreap-keep=false`.
  if (until === undefined)
    return [...present].some(([fingerprint, resource]) => isUnkept(resource) && !unkept.includes(fingerprint));
  if (type === 'extension' && wasShortened(protection, [...present.values()], now)) return true;
  // If all the resources still have the tag, it was not lost. Its owner may have changed the time, so the tag's current
  // value counts instead of the remembered one.
  const key = type === 'extension' ? NOT_BEFORE_KEY : EXPIRES_KEY;
  const isStillTagged = resources.every(
    (fingerprint) => listLabelValues(present.get(fingerprint)?.labels, key).length > 0,
  );
  return isStillTagged || Date.parse(until) <= now;
}
