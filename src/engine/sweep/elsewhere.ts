import { type InventoryIndex, nameOf } from '../../core/inventory.ts';
import { Ownership } from '../../core/ownership/ownership.ts';
import { machineAround } from '../../core/sweep/machines.ts';
import type { Elsewhere } from '../../core/sweep/types.ts';

/** What a look at another target of the config showed. */
export interface OtherTarget {
  name: string;
  provider: string;
  /** Absent if it was not reached. */
  inventory?: InventoryIndex;
  /** Why it may have machines that the look did not show. */
  doubt?: string;
}

/** For each of these clusters, why another target keeps "no server left" from holding, if one does. */
export function machinesElsewhere(
  clusters: readonly string[],
  provider: string,
  others: readonly OtherTarget[],
): Map<string, Elsewhere> {
  const unread = others.find((other) => other.doubt !== undefined && other.provider === provider);
  const found = new Map<string, Elsewhere>();
  for (const cluster of clusters) {
    const [seen] = others.flatMap(({ name, inventory }) => {
      const machine = inventory && machineAround(new Ownership(inventory, { cluster }), cluster);
      return machine ? [`${nameOf(machine)} is in the target ${name}`] : [];
    });
    if (seen) found.set(cluster, { reason: seen });
    else if (unread) {
      found.set(cluster, { reason: `the target ${unread.name} may have its servers: ${unread.doubt}`, unread: true });
    }
  }
  return found;
}

export function clustersIn(others: readonly OtherTarget[]): string[] {
  return others.flatMap(({ inventory }) => (inventory ? new Ownership(inventory).clusters() : []));
}
