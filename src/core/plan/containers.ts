// One delete of a container, such as a resource group, is quickest. This finds what has to go by itself all the same.
import type { History, Resource } from '../../plugin/index.ts';
import type { Edge, InventoryIndex } from '../inventory.ts';
import { indexDependents, sortTopologically, addDependents } from './graph.ts';
import { type Step, indexStepsByResource } from './step.ts';

/** `steps` are those in which every container takes all that it can. */
export function findSeparate(
  inventory: InventoryIndex,
  steps: readonly Step[],
  failed?: History['failed'],
): Set<Resource> {
  const hasFailed = ({ resource, carries }: Step): boolean =>
    [resource, ...carries].some(({ key }) => failed?.has(key));
  const stuck = failed?.size ? [...addDependents(steps.filter(hasFailed), indexDependents(steps))] : [];
  const sorted = new Set(sortTopologically(steps));
  const unsorted = steps.filter((step) => !sorted.has(step));
  return new Set([...stuck.flatMap(({ carries }) => carries), ...closingCycles(inventory, unsorted)]);
}

/** An interface may use a network elsewhere that uses the security group beside it. No one step can go both before and after. */
function closingCycles(inventory: InventoryIndex, steps: readonly Step[]): Set<Resource> {
  const dependents = indexDependents(steps);
  const stepOf = indexStepsByResource(steps);
  const leadsBack = ({ from, to, link }: Edge): boolean => {
    const [home, next] = [stepOf.get(from), stepOf.get(to)];
    return (
      link.relation !== 'keeps' && !!home && !!next && next !== home && addDependents([next], dependents).has(home)
    );
  };
  const leavers = new Set(
    steps.flatMap(({ carries }) => carries).filter((one) => inventory.outgoing(one).some(leadsBack)),
  );
  // Whatever in the same container has to go before them, or carries them, leaves too.
  for (const leaver of leavers) {
    const earlier = inventory.incoming(leaver).flatMap(({ from, link }) => (link.relation === 'keeps' ? [] : from));
    const step = stepOf.get(leaver);
    for (const other of [...earlier, ...inventory.listParents(leaver)])
      if (stepOf.get(other) === step && other !== step?.resource) leavers.add(other);
  }
  return leavers;
}
