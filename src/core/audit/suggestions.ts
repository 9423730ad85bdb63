import type { GuardFacts } from '../guards/facts.ts';
import { checkGuards, isChoice, KNOWN_STATES } from '../guards/guards.ts';
import { DEFAULT_MIN_AGE_MS } from './summary.ts';
import type { AuditPart, Removal } from './types.ts';

export function isCommand({ command }: Removal, name: string): boolean {
  return command?.startsWith(`cloudreap ${name} `) ?? false;
}

function isDestroy(removal: Removal): boolean {
  return isCommand(removal, 'destroy');
}

/** Lists the clusters that the audit suggests destroying. */
export function listSuggested({ clusters, leaks }: AuditPart): string[] {
  return [
    ...new Set([
      ...clusters.filter(isDestroy).map(({ id }) => id),
      ...leaks.filter(isDestroy).map(({ cluster }) => cluster),
    ]),
  ];
}

/**
 * Removes the suggested destroy command of each cluster that the guards spare, because people paste what a report
 * suggests.
 */
export function guardSuggestions(part: AuditPart, facts: GuardFacts, minAgeMs = DEFAULT_MIN_AGE_MS): void {
  const cautions = new Map<string, string>();
  for (const cluster of listSuggested(part)) {
    const verdict = checkGuards(facts, cluster, { states: KNOWN_STATES, minAgeMs });
    if (!isChoice(verdict))
      cautions.set(cluster, `destroying cluster ${cluster} is not suggested, because ${verdict.reason}`);
  }
  const withdraw = (entry: Removal, cluster: string): void => {
    const caution = cautions.get(cluster);
    if (caution !== undefined && isDestroy(entry)) Object.assign(entry, { command: undefined, caution });
  };
  for (const entry of part.clusters) withdraw(entry, entry.id);
  for (const entry of part.leaks) withdraw(entry, entry.cluster);
  for (const action of part.actions) {
    const caution = cautions.get(action.cluster ?? '');
    if (caution !== undefined && isDestroy(action))
      Object.assign(action, { command: undefined, effect: undefined, cautions: [caution] });
  }
}
