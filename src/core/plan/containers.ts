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
  return new Set([...stuck.flatMap(({ carries }) => carries), ...findCycleCausers(inventory, unsorted)]);
}

/** An interface may use a network elsewhere that uses the security group beside it. No one step can go both before and after. */
function findCycleCausers(inventory: InventoryIndex, steps: readonly Step[]): Set<Resource> {
  const dependents = indexDependents(steps);
  const stepsByResource = indexStepsByResource(steps);
  const leadsBack = ({ from, to, link }: Edge): boolean => {
    const [ownStep, otherStep] = [stepsByResource.get(from), stepsByResource.get(to)];
    return (
      link.relation !== 'keeps' &&
      !!ownStep &&
      !!otherStep &&
      otherStep !== ownStep &&
      addDependents([otherStep], dependents).has(ownStep)
    );
  };
  const separate = new Set(
    steps.flatMap(({ carries }) => carries).filter((one) => inventory.outgoing(one).some(leadsBack)),
  );
  // Whatever in the same container has to go before them, or carries them, leaves too.
  for (const resource of separate) {
    const earlier = inventory.incoming(resource).flatMap(({ from, link }) => (link.relation === 'keeps' ? [] : from));
    const step = stepsByResource.get(resource);
    for (const other of [...earlier, ...inventory.listParents(resource)])
      if (stepsByResource.get(other) === step && other !== step?.resource) separate.add(other);
  }
  return separate;
}
