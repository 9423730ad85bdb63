// A person includes a resource for what it is at that moment. Once it has another owner, the inclusion no longer counts.
import { InventoryIndex, formatName } from '../../core/inventory.ts';
import type { Naming } from '../../core/names/names.ts';
import { Ownership } from '../../core/ownership/ownership.ts';
import { option, phrase, type Wording } from '../../core/phrase.ts';
import { findNewTag } from '../../core/plan/fresh.ts';
import type { Plan } from '../../core/plan/plan.ts';
import { quoteArgument, type Resource } from '../../plugin/index.ts';
import { refuse } from '../input.ts';
import type { Inclusion, RequestedCluster } from './request.ts';

/** Records whose these resources are when nobody includes them. What the scan lacks is left out. */
export function describeInclusions(inventory: InventoryIndex, naming: Naming, keys: Iterable<string>): Inclusion[] {
  const resources = [...keys].flatMap((key) => inventory.get(key) ?? []);
  if (!resources.length) return [];
  const ownership = new Ownership(inventory, naming);
  return resources.map((resource) => ({
    key: resource.key,
    owners: (ownership.getAttribution(resource)?.owners ?? []).filter((owner) => owner !== naming.cluster).sort(),
  }));
}

/** The keys that a saved plan includes, and that still have the owners that they had then. */
export function listUnchangedInclusions(
  inventory: InventoryIndex,
  { id, aliases, included = [] }: RequestedCluster,
): string[] {
  const ownersThen = new Map(included.map(({ key, owners }) => [key, owners.toSorted().join('\n')]));
  return describeInclusions(inventory, { cluster: id, aliases }, ownersThen.keys()).flatMap(({ key, owners }) =>
    ownersThen.get(key) === owners.join('\n') ? key : [],
  );
}

/** A name stands for the resource that had it in the first scan, so later scans get that resource's key. */
export function listStillIncluded({ cluster, ownership }: Plan, later: InventoryIndex): string[] {
  return [...(ownership.policy.include ?? [])].filter((key) => {
    const now = later.get(key);
    return !now || !findNewTag(ownership.inventory.get(key) as Resource, now.claims, cluster);
  });
}

/** Gives the key of the resource that a person means, or none. */
export function findIncluded(inventory: InventoryIndex, reference: string, wording: Wording): string[] {
  const found = inventory.find(reference);
  if (found.length < 2) return found.map(({ key }) => key);
  const choices = found.map((resource) => `${formatName(resource)} (${quoteArgument(resource.key)})`).join(', ');
  refuse(
    wording,
    phrase`${option('include')} ${reference} fits ${String(found.length)} resources; name one by its key: ${choices}`,
  );
}
