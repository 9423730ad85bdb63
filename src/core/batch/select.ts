import { formatDuration, NOT_BEFORE_KEY } from '../../plugin/index.ts';
import { type ClusterState, summariseCluster, type SummaryOptions } from '../audit/summary.ts';
import { matchesGlob } from '../keep.ts';
import { whyNoClusterId } from '../names/cluster-id.ts';
import type { Ownership } from '../ownership/ownership.ts';
import { type Standing, standingOf } from '../plan/standing.ts';
import { whyMaybeElsewhere, withLeastAge } from '../sweep/age.ts';
import { factsOf } from '../sweep/facts.ts';
import { isoSeconds } from '../sweep/policy.ts';

export const DEFAULT_STATES: readonly ClusterState[] = ['stopped', 'remains'];

export interface Selector {
  patterns: readonly string[];
  states: readonly ClusterState[];
  olderThanMs?: number;
}

export interface PassedOver extends Standing {
  reason: string;
}

/** Of the clusters that a pattern fits: those that are picked, and why each of the others is not. */
export function selectClusters(
  ownership: Ownership,
  selector: Selector,
  options: SummaryOptions,
): { picked: string[]; passedOver: PassedOver[] } {
  const [picked, passedOver]: [string[], PassedOver[]] = [[], []];
  for (const id of ownership.clusters()) {
    if (!selector.patterns.some((pattern) => matchesGlob(pattern, id))) continue;
    const standing = standingOf(ownership, id, options);
    const extension = extensionOf(ownership, id, options.now);
    const reason =
      whyNoClusterId(id) ??
      whyNotInState(ownership, standing, selector, options) ??
      whyTooYoung(ownership, standing, selector, options.now) ??
      (extension && `it ${extension}; only --cluster-id picks it`);
    if (reason === undefined) picked.push(id);
    else passedOver.push({ ...standing, reason });
  }
  return { picked, passedOver };
}

function whyNotInState(
  ownership: Ownership,
  { id, state }: Standing,
  { states }: Selector,
  { machinesHidden }: SummaryOptions,
): string | undefined {
  if (!states.includes(state))
    return state === 'unknown' ? 'not every machine was seen, so it may be running' : `only --state ${state} picks it`;
  // A machine whose power state could not be read counts as running.
  if (state === 'running' && machinesHidden && !states.includes('stopped'))
    return 'not everything about its machines was read, so it may be stopped';
  const elsewhere = whyMaybeElsewhere(ownership.membersOf(id));
  return elsewhere && `${elsewhere}; only --cluster-id picks it`;
}

/** The audit's age is that of the oldest resource, which may be an adopted volume or bear a template's date. */
function whyTooYoung(
  ownership: Ownership,
  standing: Standing,
  { olderThanMs }: Selector,
  now: number,
): string | undefined {
  if (olderThanMs === undefined) return undefined;
  const { createdAt } = withLeastAge(factsOf(ownership, standing.id), ownership.membersOf(standing.id));
  if (createdAt === undefined) return 'nothing shows its age for certain';
  if (now - createdAt >= olderThanMs) return undefined;
  const seemsOld = (standing.ageSeconds ?? 0) * 1000 >= olderThanMs;
  return `it ${seemsOld ? 'may be' : 'is'} only ${formatDuration(Math.max(0, now - createdAt))} old`;
}

/** What its owner's mark says, as the end of a sentence. One that cannot be read may mean any time. */
function extensionOf(ownership: Ownership, id: string, now: number): string | undefined {
  const { extendedTo = 0, oddExtension } = factsOf(ownership, id);
  if (oddExtension !== undefined) return `bears ${NOT_BEFORE_KEY}=${oddExtension}, which is not a time`;
  return extendedTo > now ? `is extended until ${isoSeconds(extendedTo)}` : undefined;
}

/** A cluster that a pattern picked is spared if it has been extended or come to life since, or if that could be hidden. */
export function whyUnpicked(
  ownership: Ownership,
  id: string,
  states: readonly ClusterState[],
  options: SummaryOptions,
): string | undefined {
  const extension = extensionOf(ownership, id, options.now);
  if (extension) return `${id} ${extension}`;
  const { state } = summariseCluster(ownership, id, options);
  if (states.includes(state) || state === 'remains') return undefined;
  if (state === 'unknown')
    return options.machinesHidden
      ? `not every machine and network of ${id} was seen, so it may be running or extended`
      : undefined;
  return states.includes('running') ? undefined : `${id} is now ${state}, which it was not when it was picked`;
}
