import type { ClusterState } from '../audit/summary.ts';
import type { GuardFacts } from './facts.ts';
import { type Choice, type Criteria, checkGuards, isChoice, type Objection } from './guards.ts';
import { matchesGlob } from '../keep.ts';
import { readSuspectedTag } from '../names/suspected-tag.ts';
import type { Ownership } from '../ownership/ownership.ts';
import { type Standing, standingOf } from '../plan/standing.ts';
import { findUndecidedData } from '../plan/suspected-data.ts';

/** A stopped cluster may be hibernating, so by default only leftovers are chosen. */
export const DEFAULT_STATES: readonly ClusterState[] = ['remains'];

export interface Selector extends Criteria {
  patterns: readonly string[];
}

export interface PassedOver extends Standing {
  reason: string;
}

/** The guards' verdict on each cluster that a pattern fits, by its id. */
export function selectClusters(
  facts: GuardFacts,
  { patterns, ...criteria }: Selector,
): Map<string, Choice | Objection> {
  const fitting = facts.ownership.clusters().filter((id) => patterns.some((pattern) => matchesGlob(pattern, id)));
  return new Map(fitting.map((id) => [id, checkGuards(facts, id, criteria)]));
}

/** The clusters that a pattern fits, of which an earlier teardown has left only suspected data for a person to decide. */
export function listUndecided(ownership: Ownership, patterns: readonly string[]): string[] {
  const { inventory } = ownership;
  const named = new Set([...inventory.resources()].flatMap((resource) => readSuspectedTag(inventory, resource)));
  return [...named].filter(
    (id) =>
      patterns.some((pattern) => matchesGlob(pattern, id)) &&
      !ownership.membersOf(id).length &&
      findUndecidedData(ownership, id, new Set()).size > 0,
  );
}

export function listChosen(verdicts: ReadonlyMap<string, Choice | Objection>): string[] {
  return [...verdicts].flatMap(([id, verdict]) => (isChoice(verdict) ? id : []));
}

export function describePassedOver(facts: GuardFacts, id: string, objection: Objection): PassedOver {
  return { ...standingOf(facts, id), reason: explainObjection(objection) };
}

/** Adds the flag that would choose the cluster, where one would. */
function explainObjection(objection: Objection): string {
  const { guard, reason } = objection;
  if (guard === 'state' && !objection.life.doubt) return `only --state ${objection.life.state} picks it`;
  if (guard === 'undated') return `${reason}; only --older-than 0 or --cluster-id picks it`;
  return guard === 'too-young' ? `${reason} (--older-than)` : reason;
}
