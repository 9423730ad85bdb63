import type { Quota, Resource } from '../../plugin/index.ts';
import type { InventoryIndex } from '../inventory.ts';
import type { AuditPart, QuotaUse } from './types.ts';

/** Works out how much of each quota the audit's leaks, orphans and idle resources use, and how much of it could be freed. */
export function describeQuotas(
  { target, clusters, leaks, orphans, unowned }: AuditPart,
  inventory: InventoryIndex,
  quotas: readonly (Quota & { service: string })[],
): QuotaUse[] {
  // Not every leak can be freed. A running cluster's untagged port is listed as a leak, but it is in use.
  const freeable = [
    ...clusters.flatMap(({ state, resources }) =>
      state === 'remains' ? resources.filter((one) => one.state === 'planned') : [],
    ),
    ...orphans.filter(({ command }) => command !== undefined),
    ...unowned.filter(({ kept }) => !kept),
  ];
  const findResources = (entries: readonly { key: string }[]): Resource[] =>
    [...new Set(entries.map(({ key }) => key))].flatMap((key) => inventory.get(key) ?? []);
  const leaked = findResources(leaks);
  const orphaned = findResources(orphans);
  const idle = findResources(unowned);
  const freed = findResources(freeable);
  return quotas.map(({ service, name, region, used, limit, heldBy }) => {
    const sumUse = (resources: readonly Resource[]): number => {
      const amount = resources.reduce((sum, one) => sum + heldBy(one), 0);
      // The cloud's own count may be newer than the scan, so never report more than it.
      return Math.min(used, amount);
    };
    return {
      target: target.key,
      service,
      name,
      region,
      used,
      limit,
      leaks: sumUse(leaked),
      orphans: sumUse(orphaned),
      unowned: sumUse(idle),
      freeable: sumUse(freed),
    };
  });
}
