import type { Quota } from '../../plugin/index.ts';
import type { InventoryIndex } from '../inventory.ts';
import type { AuditPart, QuotaUse } from './types.ts';

/** Sets each quota against what the audit has found. */
export function describeQuotas(
  { target, clusters, leaks, orphans }: AuditPart,
  inventory: InventoryIndex,
  quotas: readonly (Quota & { service: string })[],
): QuotaUse[] {
  // A running cluster's port that lacks its tag is a leak, but it is in use.
  const freeable = [
    ...clusters.flatMap(({ state, resources }) =>
      state === 'remains' ? resources.filter((one) => one.state === 'planned') : [],
    ),
    ...orphans.filter(({ command }) => command !== undefined),
  ];
  const [leaked, orphaned, freed] = [leaks, orphans, freeable].map((entries) =>
    [...new Set(entries.map(({ key }) => key))].flatMap((key) => inventory.get(key) ?? []),
  );
  return quotas.map(({ service, name, region, used, limit, heldBy }) => {
    // The cloud's own count may be newer than the scan.
    const held = (resources: typeof freed = []): number =>
      Math.min(
        used,
        resources.reduce((sum, one) => sum + heldBy(one), 0),
      );
    return {
      target: target.key,
      service,
      name,
      region,
      used,
      limit,
      leaks: held(leaked),
      orphans: held(orphaned),
      freeable: held(freed),
    };
  });
}
