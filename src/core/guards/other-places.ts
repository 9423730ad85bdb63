// Looks a cluster up in the scan of another project, region or subscription.
import { type InventoryIndex, isMachine } from '../inventory.ts';
import { Ownership } from '../ownership/ownership.ts';
import type { OtherTarget } from './facts.ts';

const mentionedIds = new WeakMap<InventoryIndex, Set<string>>();

/**
 * Returns who owns what in the other scan, given that `cluster` is a cluster id. Returns undefined if that project was
 * not reached, or if nothing in it can belong to the cluster.
 */
export function findOwnershipIn({ ownership }: OtherTarget, cluster: string): Ownership | undefined {
  if (!ownership || ownership.names.isId(cluster)) return ownership;
  // A name pattern counts only for a known id. The other scan does not know this one, so its ownership is worked out
  // again with the id supplied.
  const isMentioned = listMentionedIds(ownership).has(cluster);
  return isMentioned ? new Ownership(ownership.inventory, { ...ownership.policy, cluster }) : undefined;
}

/** Lists every id that a claim names or that a machine's name starts with. The result is cached for each scan. */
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
