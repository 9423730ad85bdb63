// The fastest way to delete the contents of a container, such as a resource group, is to delete the container. This
// file finds the contents that have to be deleted separately all the same.
import type { History, Resource } from '../../plugin/index.ts';
import type { Edge, InventoryIndex } from '../inventory.ts';
import { indexDependents, sortTopologically, addDependents } from './graph.ts';
import { type Step, indexStepsByResource } from './step.ts';

/**
 * Finds the resources whose container's step has failed, waits for a failed step, or would form a cycle. In `steps`,
 * every container must include all the contents that it can.
 */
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

/**
 * Finds the contents that put their container's step in a cycle. For example, a network interface uses a network
 * outside its resource group, and that network uses a security group inside it. A single step for the resource group
 * would have to come both before and after the network.
 */
function findCycleCausers(inventory: InventoryIndex, steps: readonly Step[]): Set<Resource> {
  const dependents = indexDependents(steps);
  const stepsByResource = indexStepsByResource(steps);
  const leadsBack = ({ from, to, link }: Edge): boolean => {
    const ownStep = stepsByResource.get(from);
    const otherStep = stepsByResource.get(to);
    if (link.relation === 'keeps' || !ownStep || !otherStep || otherStep === ownStep) return false;
    return addDependents([otherStep], dependents).has(ownStep);
  };
  const separate = new Set(
    steps.flatMap(({ carries }) => carries).filter((one) => inventory.outgoing(one).some(leadsBack)),
  );
  // Their parents in the same container, and whatever must be deleted before them there, are deleted separately too.
  for (const resource of separate) {
    const earlier = inventory.incoming(resource).flatMap(({ from, link }) => (link.relation === 'keeps' ? [] : from));
    const step = stepsByResource.get(resource);
    for (const other of [...earlier, ...inventory.listParents(resource)]) {
      if (stepsByResource.get(other) === step && other !== step?.resource) separate.add(other);
    }
  }
  return separate;
}
