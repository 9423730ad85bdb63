import { InventoryIndex } from '../../core/inventory.ts';
import { mayBeFreed, type Plan } from '../../core/plan/plan.ts';
import type { Resource } from '../../plugin/index.ts';
import { Teardown } from './teardown.ts';

/**
 * What only another of the run's clusters blocks is deleted too, once that cluster is gone. A dry run has to say so, and
 * a saved plan has to approve it. So this plans each such teardown again on a scan without what the others delete.
 */
export function forecastTeardowns(inventory: InventoryIndex, teardowns: readonly Teardown[]): void {
  const removers = new Map<string, Teardown>();
  const isRemovedByOther = ({ key }: Resource, teardown: Teardown): boolean =>
    (removers.get(key) ?? teardown) !== teardown;
  const isFreed = (teardown: Teardown): boolean =>
    mayBeFreed(teardown.forecast) && listBlockers(teardown.forecast).some((one) => isRemovedByOther(one, teardown));

  for (let changed = teardowns; changed.length; ) {
    const before = removers.size;
    for (const teardown of changed)
      for (const { key } of teardown.forecast.removals.keys()) removers.set(key, teardown);
    changed = removers.size > before ? teardowns.filter(isFreed) : [];
    for (const teardown of changed)
      teardown.predictFrom(
        inventory.with([...inventory.resources()].filter((one) => !isRemovedByOther(one, teardown))),
      );
  }
}

function listBlockers({ blocks }: Plan): Resource[] {
  return [...blocks.values()].flatMap(({ holders, cause }) => [
    ...holders,
    ...(cause.resource ? [cause.resource] : []),
  ]);
}
