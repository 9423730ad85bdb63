// Algorithms on a dependency graph. They know nothing about clouds or resources.
import { append } from '../../plugin/index.ts';

export interface Node {
  id: string;
  /** Ids of the nodes that must finish first. */
  after: readonly string[];
}

export function indexDependents<Item extends Node>(nodes: Iterable<Item>): Map<string, Item[]> {
  const dependents = new Map<string, Item[]>();
  for (const node of nodes) {
    for (const id of node.after) append(dependents, id, node);
  }
  return dependents;
}

/** Returns the start nodes and every node that can be reached from them through `next`. */
export function findReachable<Item>(start: Iterable<Item>, next: (node: Item) => Iterable<Item>): Set<Item> {
  const reached = new Set(start);
  for (const node of reached) {
    for (const other of next(node)) reached.add(other);
  }
  return reached;
}

/** Returns these nodes and every node that waits for them, directly or indirectly. */
export function addDependents<Item extends Node>(
  nodes: readonly Item[],
  dependents: ReadonlyMap<string, Item[]>,
): Set<Item> {
  return findReachable(nodes, ({ id }) => dependents.get(id) ?? []);
}

/**
 * Sorts the nodes so that each comes after those that it waits for. A node is left out if it is in a cycle, waits for a
 * cycle, or waits for a node that does not exist.
 */
export function sortTopologically<Item extends Node>(nodes: readonly Item[]): Item[] {
  const dependents = indexDependents(nodes);
  const waiting = new Map(nodes.map((node) => [node, node.after.length]));
  const sorted = nodes.filter((node) => !node.after.length);
  for (const { id } of sorted) {
    for (const dependent of dependents.get(id) ?? []) {
      const left = (waiting.get(dependent) ?? 0) - 1;
      waiting.set(dependent, left);
      if (left === 0) sorted.push(dependent);
    }
  }
  return sorted;
}

/**
 * Maps each node that could not be sorted to the cycle that it is in or waits for. Each such node waits for another, so
 * following `after` must return to a node that was already visited. This uses no recursion, because a chain may be very
 * long.
 */
export function findCycles<Item extends Node>(unsorted: readonly Item[]): Map<Item, Item[]> {
  const byId = new Map(unsorted.map((node) => [node.id, node]));
  const cycles = new Map<Item, Item[]>();
  for (const start of unsorted) {
    const path = new Set<Item>();
    let node: Item | undefined = start;
    while (node && !path.has(node) && !cycles.has(node)) {
      path.add(node);
      node = byId.get(node.after.find((id) => byId.has(id)) ?? '');
    }
    const walked = [...path];
    const cycle = node ? (cycles.get(node) ?? walked.slice(walked.indexOf(node))) : [];
    for (const member of walked) cycles.set(member, cycle);
  }
  return cycles;
}
