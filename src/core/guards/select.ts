// Chooses the clusters for `destroy --select`, and explains why the others that match a pattern were skipped.
import type { ClusterState } from '../audit/summary.ts';
import { matchesGlob } from '../keep.ts';
import { readSuspectedTag } from '../names/suspected-tag.ts';
import type { Ownership } from '../ownership/ownership.ts';
import { option, passOption, phrase, type Phrase, type Wording } from '../phrase.ts';
import { describeClusterStatus } from '../plan/standing.ts';
import { findUndecidedData } from '../plan/suspected-data.ts';
import type { PassedOver } from '../reports/model.ts';
import type { GuardFacts } from './facts.ts';
import { checkGuards, type Choice, type Criteria, isChoice, type Objection } from './guards.ts';

/** A stopped cluster may be hibernating, so by default only leftovers are chosen. */
export const DEFAULT_STATES: readonly ClusterState[] = ['remains'];

export interface Selector extends Criteria {
  patterns: readonly string[];
}

/** Runs the guards on each cluster that matches a pattern. Returns the verdicts by cluster id. */
export function selectClusters(
  facts: GuardFacts,
  { patterns, ...criteria }: Selector,
): Map<string, Choice | Objection> {
  const fitting = facts.ownership.clusters().filter((id) => patterns.some((pattern) => matchesGlob(pattern, id)));
  return new Map(fitting.map((id) => [id, checkGuards(facts, id, criteria)]));
}

/**
 * Lists the matching clusters of which an earlier teardown left nothing but suspected data. A person still has to
 * decide whether to delete that data.
 */
export function listUndecided(ownership: Ownership, patterns: readonly string[]): string[] {
  const { inventory } = ownership;
  const named = new Set([...inventory.resources()].flatMap((resource) => readSuspectedTag(inventory, resource)));
  return [...named].filter(
    (id) =>
      patterns.some((pattern) => matchesGlob(pattern, id)) &&
      !ownership.listMembers(id).length &&
      findUndecidedData(ownership, id, new Set()).size > 0,
  );
}

export function listChosen(verdicts: ReadonlyMap<string, Choice | Objection>): string[] {
  return [...verdicts].flatMap(([id, verdict]) => (isChoice(verdict) ? id : []));
}

export function describePassedOver(facts: GuardFacts, id: string, objection: Objection, wording: Wording): PassedOver {
  return { ...describeClusterStatus(facts, id), reason: wording.say(explainObjection(objection)) };
}

/** Explains an objection, and names the option that overrides it, if there is one. */
function explainObjection(objection: Objection): Phrase {
  const { guard, reason } = objection;
  if (guard === 'state' && !objection.life.doubt)
    return phrase`${reason}. To select it, ${passOption('states', objection.life.state)}`;
  if (guard === 'undated')
    return phrase`${reason}. To select it, ${passOption('olderThanMs', '0')} or name it with ${option('cluster')}`;
  return guard === 'too-young'
    ? phrase`${reason}. To select a younger cluster, lower ${option('olderThanMs')}`
    : reason;
}
