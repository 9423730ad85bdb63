// Applies the operator's `maxExtension`. Anyone who can tag a resource can write a longer extension, so the guards
// honour one only for the maximum, counted from when a sweep first saw it.
import { formatDuration, NOT_BEFORE_KEY } from '../../plugin/index.ts';
import { standsAlone } from '../audit/summary.ts';
import { listLabelValues } from '../keep.ts';
import { CLOCK_SLACK_MS, parseExpiry } from '../sweep/facts.ts';
import { formatIsoSeconds } from '../time.ts';
import type { GuardFacts } from './facts.ts';
import { findFirstSeen, recallProtections } from './memory.ts';
import { exceedsMaximum, findProtections, findStrongest, type Protection } from './protection.ts';

/**
 * `extend` writes this tag, with the current time, if the cluster already has a longer extension. It cannot know whether
 * a sweep has cut that one short, so it has the maximum counted afresh.
 */
export const RENEWED_KEY = 'cloudreap-renewed-at';

type Facts = Pick<GuardFacts, 'ownership' | 'memory' | 'now'>;

/** Returns when an extension that asks for `until` really ends. One that no sweep has seen yet counts from now. */
function findHonouredEnd({ ownership, memory, now }: Facts, cluster: string, until: number): number {
  const { maxExtensionMs } = memory;
  if (maxExtensionMs === undefined) return until;
  const firstSeen = findFirstSeen(ownership, memory.clusters.get(cluster), until, now) ?? now;
  const renewals = ownership
    .listMembers(cluster)
    .flatMap(({ labels }) => listLabelValues(labels, RENEWED_KEY))
    .map((value) => Date.parse(value))
    // A time in the future would put the extension beyond the maximum.
    .filter((time) => time <= now + CLOCK_SLACK_MS);
  const start = Math.max(firstSeen, ...renewals);
  return exceedsMaximum(until, start, maxExtensionMs) ? start + maxExtensionMs : until;
}

/** Cuts the extensions among these protections to the maximum, and leaves out those that are then over. */
export function limitExtensions(facts: Facts, cluster: string, protections: readonly Protection[]): Protection[] {
  return protections.flatMap((protection) => {
    if (protection.type !== 'extension' || protection.until === undefined) return protection;
    const until = findHonouredEnd(facts, cluster, protection.until);
    if (until === protection.until) return protection;
    return until > facts.now ? { ...protection, until, reason: `it is extended until ${formatIsoSeconds(until)}` } : [];
  });
}

/** Lists the protection that one project's scan shows or its sweep remembers, with the maximum applied. */
export function listHonouredProtections(facts: Facts, cluster: string): Protection[] {
  return limitExtensions(facts, cluster, listRequestedProtections(facts, cluster));
}

function listRequestedProtections({ ownership, memory, now }: Facts, cluster: string): Protection[] {
  return [...findProtections(ownership, cluster, now), ...recallProtections(ownership, memory, cluster, now)];
}

/** Whether an extension that is tagged or remembered, even one that has ended, is honoured until after `time`. */
export function isExtendedPast(facts: Facts, cluster: string, time: number): boolean {
  const { ownership, memory, now } = facts;
  const tagged = ownership
    .listMembers(cluster)
    .filter(standsAlone)
    .flatMap(({ labels }) => listLabelValues(labels, NOT_BEFORE_KEY))
    .flatMap((value) => parseExpiry(value) ?? []);
  const remembered = recallProtections(ownership, memory, cluster, now).flatMap(({ type, until }) =>
    type === 'extension' && until !== undefined ? until : [],
  );
  return [...tagged, ...remembered].some((until) => findHonouredEnd(facts, cluster, until) > time);
}

/** Says that the cluster's longest extension is cut short, or returns undefined if it is not. */
export function explainLimitedExtension(facts: Facts, cluster: string): { reason: string; end: number } | undefined {
  const { maxExtensionMs } = facts.memory;
  if (maxExtensionMs === undefined) return undefined;
  const extensions = listRequestedProtections(facts, cluster).filter(({ type }) => type === 'extension');
  const until = findStrongest(extensions)?.until;
  if (until === undefined) return undefined;
  const end = findHonouredEnd(facts, cluster, until);
  if (end === until) return undefined;
  const reason = `its extension until ${formatIsoSeconds(until)} is longer than the maximum of ${formatDuration(maxExtensionMs)} (maxExtension), so it ${end > facts.now ? 'ends' : 'ended'} at ${formatIsoSeconds(end)}`;
  return { reason, end };
}
