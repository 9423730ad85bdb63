// Data is deleted after the machines, so that a run which is interrupted or fails has lost as little as possible.
import type { Resource } from '../../plugin/index.ts';
import { type InventoryIndex, isMachine } from '../inventory.ts';
import { indexDependents, findReachable } from './graph.ts';
import type { Step } from './step.ts';

/** The ids of two `wait` steps. Each stands for many machines, which saves an edge from each machine to each volume. */
const AFTER_ALL_MACHINES = 'wait:machines';
const AFTER_FREE_MACHINES = 'wait:free-machines';

export function waitsForMachines({ after }: Step): boolean {
  return after.includes(AFTER_ALL_MACHINES) || after.includes(AFTER_FREE_MACHINES);
}

/**
 * Makes each step that deletes data wait for the machines, and returns the `wait` steps that this adds.
 *
 * The cloud deletes some data with a machine, or needs it deleted before one. Such a step cannot wait for that machine.
 * It waits for the free machines, which are those that no deletion of data precedes, so no cycle can form.
 */
export function putDataLast(inventory: InventoryIndex, steps: readonly Step[]): Step[] {
  const removals = steps.filter(({ action }) => action === 'remove');
  const machineSteps = removals.filter((step) => findMachineIn(step));
  const dataSteps = machineSteps.length ? removals.filter((step) => deletesData(inventory, step)) : [];
  if (!dataSteps.length) return [];

  const dependents = indexDependents(steps);
  const stepsById = new Map(steps.map((step) => [step.id, step]));
  const afterData = findReachable(dataSteps, ({ id }) => dependents.get(id) ?? []);
  const beforeMachines = findReachable(machineSteps, ({ after }) => after.flatMap((id) => stepsById.get(id) ?? []));
  const earlyData = dataSteps.filter((step) => beforeMachines.has(step));
  const lateData = dataSteps.filter((step) => !beforeMachines.has(step));
  const freeMachines = machineSteps.filter((step) => !afterData.has(step));
  return [
    ...addWaitStep(AFTER_FREE_MACHINES, freeMachines, earlyData),
    ...addWaitStep(AFTER_ALL_MACHINES, machineSteps, lateData),
  ];
}

function findMachineIn({ resource, carries }: Step): Resource | undefined {
  return isMachine(resource) ? resource : carries.find(isMachine);
}

function deletesData(inventory: InventoryIndex, { resource, carries }: Step): boolean {
  if (resource.holdsData) return true;
  // If the control plane outlived its workers, it would replace them. So it is deleted first, with its own disks.
  if (resource.urgent) return false;
  if (carries.some(({ holdsData }) => holdsData)) return true;
  // A `keeps` link from a disk to its machine means that the cloud would delete the disk along with the machine.
  return (
    isMachine(resource) &&
    inventory.incoming(resource).some(({ from, link }) => link.relation === 'keeps' && from.holdsData)
  );
}

function addWaitStep(id: string, machineSteps: readonly Step[], waiting: readonly Step[]): Step[] {
  const machine = machineSteps[0] && findMachineIn(machineSteps[0]);
  if (!machine || !waiting.length) return [];
  for (const step of waiting) step.after.push(id);
  return [{ id, action: 'wait', resource: machine, after: machineSteps.map((step) => step.id), carries: [] }];
}
