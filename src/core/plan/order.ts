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
  /** What goes by itself, although a container could take it along. */
  separate?: ReadonlySet<Resource>;
}

/** Orders the removal of the resources that go. Edges join single resources, and only data waits for all the machines. */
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
  // A container deletes its contents in any order, so its machines go before it. One that the cloud removes with
  // something else, such as a managed cluster's node group, is left whole.
  const leavesContainer = ({ from, to }: Edge): boolean =>
    separate?.has(from) ||
    (deletesData && isMachine(from) && !inventory.listParents(to).some((one) => removals.has(one)));
  const cascades = (edge: Edge): boolean =>
    edge.link.relation === 'dies-with' && removals.has(edge.to) && !(edge.link.optional && leavesContainer(edge));
  const setsOrder = (edge: Edge): boolean => {
    const { relation, optional } = edge.link;
    // What the cloud made for several carriers says nothing about the order among them.
    if (relation === 'keeps' || (relation === 'dies-with' && edge.from.automatic)) return false;
    return linkApplies(edge, quirks) && !(relation === 'precedes' && optional && failed?.has(edge.from.key));
  };

  for (const resource of removals) {
    const chain = new Set([resource]);
    for (const link of chain) {
      const parentEdge = inventory.outgoing(link).find(cascades);
      if (parentEdge) chain.add(parentEdge.to);
    }
    const step = getStep('remove', [...chain].at(-1) ?? resource);
    if (step.resource !== resource) step.carries.push(resource);
    stepsByResource.set(resource, step);
  }

  for (const [resource, step] of stepsByResource) {
    for (const edge of inventory.outgoing(resource)) if (setsOrder(edge)) addEdge(step, stepsByResource.get(edge.to));
    const { rule, shownBy, parents = [] } = ownership.getAttribution(resource) ?? {};
    const evidence = shownBy ? [shownBy] : rule ? parents : [];
    const others = evidence.flatMap((parent) => stepsByResource.get(parent) ?? []).filter((other) => other !== step);
    if (!others.length) continue;
    // Evidence is never destroyed: the heir goes before its parents, or is stamped before they go.
    const outlives = shownBy ? !isDeletedBefore(inventory, resource, shownBy, quirks) : rule?.outlives;
    const proof = outlives ? getStep('stamp', resource) : step;
    for (const other of [...others, step]) addEdge(proof, other);
  }

  for (const step of steps.values()) step.after = [...new Set(step.after)];
  const all = [...steps.values()];
  return [...all, ...putDataLast(inventory, all)];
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
 * Has one resource with the id on it wait for all that have only a local name, and gives its step. Nothing waits for it,
 * so no cycle forms.
 */
export function deleteIdLast(ownership: Ownership, steps: readonly Step[]): Step | undefined {
  const showsId = ({ resource }: Step): boolean =>
    ownership.getAttribution(resource)?.claims?.some(namesClusterId) ?? false;
  const removals = steps.filter(({ action, resource }) => action === 'remove' && !resource.last);
  const awaited = new Set(steps.flatMap(({ after }) => after));
  const final = removals.find((step) => showsId(step) && !awaited.has(step.id));
  if (final)
    final.after = [...new Set([...final.after, ...removals.flatMap((step) => (showsId(step) ? [] : step.id))])];
  return final;
}
