import type { Resource } from '../../plugin/index.ts';
import type { Edge, Estate } from '../inventory.ts';
import { bearsId } from '../names/claims.ts';
import type { Ownership } from '../ownership/ownership.ts';
import { linkApplies } from './holds.ts';

export interface Step {
  /** A removal's id is its resource's key. */
  id: string;
  action: 'remove' | 'stamp';
  resource: Resource;
  after: string[];
  /** What goes with it and has no step of its own. */
  carries: Resource[];
}

/** Orders the removal of the resources that go. Edges join single resources; there are no phases. */
export function buildSteps(ownership: Ownership, going: ReadonlySet<Resource>, quirks?: ReadonlySet<string>): Step[] {
  const { estate } = ownership;
  const steps = new Map<string, Step>();
  const stepOf = new Map<Resource, Step>();
  const stepFor = (action: Step['action'], resource: Resource): Step => {
    const id = action === 'stamp' ? `stamp:${resource.key}` : resource.key;
    const step = steps.get(id) ?? { id, action, resource, after: [], carries: [] };
    steps.set(id, step);
    return step;
  };
  const order = (first: Step | undefined, second: Step | undefined): void => {
    if (first && second && first !== second) second.after.push(first.id);
  };

  for (const resource of going) {
    const chain = new Set([resource]);
    for (const link of chain) {
      const carrier = estate.carriers(link).find((candidate) => going.has(candidate));
      if (carrier) chain.add(carrier);
    }
    const step = stepFor('remove', [...chain].at(-1) ?? resource);
    if (step.resource !== resource) step.carries.push(resource);
    stepOf.set(resource, step);
  }

  for (const [resource, step] of stepOf) {
    for (const edge of estate.outgoing(resource)) {
      if (
        edge.link.relation !== 'keeps' &&
        linkApplies(edge, quirks) &&
        !sharesCarriers(resource, edge.link.relation)
      ) {
        order(step, stepOf.get(edge.to));
      }
    }
    const { rule, witness, parents = [] } = ownership.titleOf(resource) ?? {};
    const evidence = witness ? [witness] : rule ? parents : [];
    const others = evidence.flatMap((parent) => stepOf.get(parent) ?? []).filter((other) => other !== step);
    if (!others.length) continue;
    // Evidence is never destroyed: the heir goes before its parents, or is stamped before they go.
    const outlives = witness ? !goesBefore(estate, resource, witness, quirks) : rule?.outlives;
    const proof = outlives ? stepFor('stamp', resource) : step;
    for (const other of [...others, step]) order(proof, other);
  }

  for (const step of steps.values()) step.after = [...new Set(step.after)];
  return [...steps.values()];
}

function goesBefore(estate: Estate, resource: Resource, other: Resource, quirks?: ReadonlySet<string>): boolean {
  const leadsTo = (edge: Edge): boolean =>
    edge.to === other && edge.link.relation !== 'keeps' && linkApplies(edge, quirks);
  return estate.outgoing(resource).some(leadsTo) || (resource.backends?.includes(other.key) ?? false);
}

/** Has one resource with the id on it wait for all that bear only a local name. Nothing waits for it, so no cycle forms. */
export function keepIdToTheEnd(ownership: Ownership, steps: readonly Step[]): void {
  const showsId = ({ resource }: Step): boolean => ownership.titleOf(resource)?.claims?.some(bearsId) ?? false;
  const removals = steps.filter(({ action, resource }) => action === 'remove' && !resource.last);
  const awaited = new Set(steps.flatMap(({ after }) => after));
  const final = removals.find((step) => showsId(step) && !awaited.has(step.id));
  if (final)
    final.after = [...new Set([...final.after, ...removals.flatMap((step) => (showsId(step) ? [] : step.id))])];
}

/** What the cloud made for several carriers says nothing about the order among them. */
function sharesCarriers(resource: Resource, relation: string): boolean {
  return relation === 'dies-with' && resource.automatic === true;
}
