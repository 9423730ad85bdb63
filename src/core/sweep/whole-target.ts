import { NO_MEMORY } from '../guards/facts.ts';
import { type Due, decideCluster, type Situation } from './policy.ts';

/**
 * Finds the clusters in the target's other projects and regions that have a deletion notice and are still due. Every
 * cluster gets its notice at least one pass before it is destroyed, so each project can check the limits of the whole
 * target before any teardown starts.
 */
export function findMarkedElsewhere(situation: Situation): Due[] {
  return situation.guards.others.flatMap(({ isSameTarget, ownership, memory = NO_MEMORY }) => {
    if (!isSameTarget || !ownership) return [];
    const there = {
      ...situation,
      guards: { ...situation.guards, ownership, memory, others: [] },
      dataInUse: undefined,
    };
    const marked = [...memory.marks.keys()].filter((cluster) => ownership.listMembers(cluster).length);
    return marked.map((cluster) => decideCluster(there, cluster)).filter((decision) => decision.step !== 'spare');
  });
}
