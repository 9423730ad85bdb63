import { InventoryIndex } from '../../core/inventory.ts';
import { mayBeFreed, type Plan } from '../../core/plan/plan.ts';
import type { Resource } from '../../plugin/index.ts';
import { Teardown } from './teardown.ts';

/**
 * Predicts what the teardowns of one run unblock for each other. If only cluster A blocks a resource of cluster B, that
 * resource is deleted once A is gone. A dry run has to say so, and a saved plan has to approve it. So this plans B
 * again on a scan without the resources that A deletes.
 */
export function forecastTeardowns(inventory: InventoryIndex, teardowns: readonly Teardown[]): void {
  const removers = new Map<string, Teardown>();
  const isRemovedByOther = ({ key }: Resource, teardown: Teardown): boolean =>
    (removers.get(key) ?? teardown) !== teardown;
  const isFreed = (teardown: Teardown): boolean =>
    mayBeFreed(teardown.forecast) && listBlockers(teardown.forecast).some((one) => isRemovedByOther(one, teardown));

  let changed = teardowns;
  while (changed.length) {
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
  return [...blocks.values()].flatMap(({ blockers, cause }) => [
    ...blockers,
    ...(cause.resource ? [cause.resource] : []),
  ]);
}
