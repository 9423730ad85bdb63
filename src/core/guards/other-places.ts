// Looking a cluster up in the scan of another project, region or subscription.
import { type InventoryIndex, isMachine } from '../inventory.ts';
import { Ownership } from '../ownership/ownership.ts';
import type { OtherPlace } from './facts.ts';

const mentionedIds = new WeakMap<InventoryIndex, Set<string>>();

/** The scan of that place as it is judged for this cluster. It is undefined if nothing there can be the cluster's. */
export function findOwnershipIn({ ownership }: OtherPlace, cluster: string): Ownership | undefined {
  if (!ownership || ownership.names.isId(cluster)) return ownership;
  // A name pattern counts only for an id that is known, so an id from elsewhere has to be asked for by name.
  const isMentioned = listMentionedIds(ownership).has(cluster);
  return isMentioned ? new Ownership(ownership.inventory, { ...ownership.policy, cluster }) : undefined;
}

/** Every id that a claim names or that a machine's name starts with. */
function listMentionedIds(ownership: Ownership): Set<string> {
  const { inventory } = ownership;
  const known = mentionedIds.get(inventory);
  if (known) return known;
  const ids = new Set(ownership.clusters());
  for (const resource of inventory.resources()) {
    for (const { cluster } of resource.claims) ids.add(ownership.names.resolve(cluster));
    if (!isMachine(resource)) continue;
    for (const { index } of resource.name.matchAll(/-|$/g)) ids.add(resource.name.slice(0, index));
  }
  mentionedIds.set(inventory, ids);
  return ids;
}
