// Handles the resources that a person includes in a teardown by hand. An inclusion applies to the resource as it was at
// that moment, and no longer counts once the resource has another owner.
import { InventoryIndex, formatName } from '../../core/inventory.ts';
import type { Naming } from '../../core/names/names.ts';
import { Ownership } from '../../core/ownership/ownership.ts';
import { option, phrase, type Wording } from '../../core/phrase.ts';
import { findNewTag } from '../../core/plan/fresh.ts';
import type { Plan } from '../../core/plan/plan.ts';
import { quoteArgument, type Resource } from '../../plugin/index.ts';
import { refuse } from '../input.ts';
import type { Inclusion, RequestedCluster } from './request.ts';

/**
 * Records which other clusters own these resources when they are not included. Keys that the scan lacks are left out.
 */
export function describeInclusions(inventory: InventoryIndex, naming: Naming, keys: Iterable<string>): Inclusion[] {
  const resources = [...keys].flatMap((key) => inventory.get(key) ?? []);
  if (!resources.length) return [];
  const ownership = new Ownership(inventory, naming);
  return resources.map((resource) => ({
    key: resource.key,
    owners: (ownership.getAttribution(resource)?.owners ?? []).filter((owner) => owner !== naming.cluster).sort(),
  }));
}

/** Lists the keys that a saved plan includes, and that still have the owners that they had then. */
export function listUnchangedInclusions(
  inventory: InventoryIndex,
  { id, aliases, included = [] }: RequestedCluster,
): string[] {
  const ownersThen = new Map(included.map(({ key, owners }) => [key, owners.toSorted().join('\n')]));
  return describeInclusions(inventory, { cluster: id, aliases }, ownersThen.keys()).flatMap(({ key, owners }) =>
    ownersThen.get(key) === owners.join('\n') ? key : [],
  );
}

/**
 * Lists the included keys for a later scan, without those that another cluster has tagged since. Keys are used because
 * a name means the resource that had it in the first scan.
 */
export function listStillIncluded({ cluster, ownership }: Plan, later: InventoryIndex): string[] {
  return [...(ownership.policy.include ?? [])].filter((key) => {
    const now = later.get(key);
    return !now || !findNewTag(ownership.inventory.get(key) as Resource, now.claims, cluster);
  });
}

/** Returns the key of the resource that a person means, or an empty list. It throws if several resources match. */
export function findIncluded(inventory: InventoryIndex, reference: string, wording: Wording): string[] {
  const found = inventory.find(reference);
  if (found.length < 2) return found.map(({ key }) => key);
  const choices = found.map((resource) => `${formatName(resource)} (${quoteArgument(resource.key)})`).join(', ');
  refuse(
    wording,
    phrase`${option('include', reference)} matches ${String(found.length)} resources. Pass one of the keys in parentheses instead: ${choices}`,
  );
}
