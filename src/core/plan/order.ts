// Turns the resources to delete into steps, and works out which steps must wait for which.
import type { History, Resource } from '../../plugin/index.ts';
import { type Edge, type InventoryIndex, isMachine } from '../inventory.ts';
import { namesClusterId } from '../names/claims.ts';
import type { Ownership } from '../ownership/ownership.ts';
import { putDataLast } from './data-last.ts';
import { linkApplies } from './blocks.ts';
import type { Step } from './step.ts';

export interface StepOptions {
  quirks?: ReadonlySet<string>;
  failed?: History['failed'];
  /** The resources that get a step of their own, although deleting their container would delete them too. */
  separate?: ReadonlySet<Resource>;
}

/**
 * Builds and orders the steps for these removals. Edges join single resources. Only data waits for all the machines.
 */
export function buildSteps(
  ownership: Ownership,
  removals: ReadonlySet<Resource>,
  { quirks, failed, separate }: StepOptions,
): Step[] {
  const { inventory } = ownership;
  const steps = new Map<string, Step>();
  const stepsByResource = new Map<Resource, Step>();
  const getStep = (action: Step['action'], resource: Resource): Step => {
    const id = action === 'stamp' ? `stamp:${resource.key}` : resource.key;
    const step = steps.get(id) ?? { id, action, resource, after: [], carries: [] };
    steps.set(id, step);
    return step;
  };
  const addEdge = (first: Step | undefined, second: Step | undefined): void => {
    if (first && second && first !== second) second.after.push(first.id);
  };

  const deletesData = [...removals].some(({ holdsData }) => holdsData);
  // A container deletes its contents in any order, so if the plan deletes data, the machines are deleted before their
  // container. The exception is a container that the cloud deletes along with a parent, such as a managed cluster's
  // node resource group.
  const leavesContainer = ({ from, to }: Edge): boolean =>
    separate?.has(from) ||
    (deletesData && isMachine(from) && !inventory.listParents(to).some((one) => removals.has(one)));
  const cascades = (edge: Edge): boolean =>
    edge.link.relation === 'dies-with' && removals.has(edge.to) && !(edge.link.optional && leavesContainer(edge));
  const setsOrder = (edge: Edge): boolean => {
    const { relation, optional } = edge.link;
    // A resource that the cloud created for several parents implies no order among those parents.
    if (relation === 'keeps' || (relation === 'dies-with' && edge.from.automatic)) return false;
    return linkApplies(edge, quirks) && !(relation === 'precedes' && optional && failed?.has(edge.from.key));
  };

  // A resource that the cloud deletes along with a parent joins the step of its topmost such parent.
  for (const resource of removals) {
    const chain = new Set([resource]);
    for (const child of chain) {
      const parentEdge = inventory.outgoing(child).find(cascades);
      if (parentEdge) chain.add(parentEdge.to);
    }
    const step = getStep('remove', [...chain].at(-1) ?? resource);
    if (step.resource !== resource) step.carries.push(resource);
    stepsByResource.set(resource, step);
  }

  for (const [resource, step] of stepsByResource) {
    for (const edge of inventory.outgoing(resource)) {
      if (setsOrder(edge)) addEdge(step, stepsByResource.get(edge.to));
    }
    const { rule, shownBy, parents = [] } = ownership.getAttribution(resource) ?? {};
    const inheritedFrom = rule ? parents : [];
    const evidence = shownBy ? [shownBy] : inheritedFrom;
    const others = evidence.flatMap((parent) => stepsByResource.get(parent) ?? []).filter((other) => other !== step);
    if (!others.length) continue;
    // A resource that is known only through its parent is deleted first. If the cloud requires the opposite order,
    // cloudreap tags it first, so that a rerun still finds it.
    const outlives = shownBy ? !isDeletedBefore(inventory, resource, shownBy, quirks) : rule?.outlives;
    const proof = outlives ? getStep('stamp', resource) : step;
    for (const other of [...others, step]) addEdge(proof, other);
  }

  for (const step of steps.values()) step.after = [...new Set(step.after)];
  const all = [...steps.values()];
  return [...all, ...putDataLast(inventory, all)];
}

/** Makes each parent wait for those of its parts that could not be recognised without it. See `Purpose.goesFirst`. */
export function putPartsFirst(steps: readonly Step[]): void {
  const byId = new Map(steps.map((step): [string, Step] => [step.id, step]));
  for (const { id, action, resource } of steps) {
    const parent = action === 'remove' && resource.purpose?.goesFirst && byId.get(resource.purpose.partOf ?? '');
    if (parent && !parent.after.includes(id)) parent.after.push(id);
  }
}

function isDeletedBefore(
  inventory: InventoryIndex,
  resource: Resource,
  other: Resource,
  quirks?: ReadonlySet<string>,
): boolean {
  const leadsTo = (edge: Edge): boolean =>
    edge.to === other && edge.link.relation !== 'keeps' && linkApplies(edge, quirks);
  return inventory.outgoing(resource).some(leadsTo) || (resource.backends?.includes(other.key) ?? false);
}

/**
 * Makes one resource that has the cluster's id wait for all the resources that do not have it, and returns its step. A
 * rerun can then still tell that the name is an id. No other step waits for the chosen one, so no cycle forms.
 */
export function deleteIdLast(ownership: Ownership, steps: readonly Step[]): Step | undefined {
  const showsId = ({ resource }: Step): boolean =>
    ownership.getAttribution(resource)?.claims?.some(namesClusterId) ?? false;
  const removals = steps.filter(({ action, resource }) => action === 'remove' && !resource.last);
  const awaited = new Set(steps.flatMap(({ after }) => after));
  const final = removals.find((step) => showsId(step) && !awaited.has(step.id));
  if (!final) return undefined;
  const withoutId = removals.filter((step) => !showsId(step)).map(({ id }) => id);
  final.after = [...new Set([...final.after, ...withoutId])];
  return final;
}
