import { NO_MEMORY } from '../guards/facts.ts';
import { type Due, decideCluster, type Situation } from './policy.ts';

/**
 * The marked clusters that are still due in the target's other projects and regions. Every cluster is marked a pass
 * before it is destroyed, so each project can work out the whole target's total before any of them starts.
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
