// This tag records a suspicion, so that it outlasts the attachment that caused it. It never proves ownership.
import type { Resource } from '../../plugin/index.ts';
import type { InventoryIndex } from '../inventory.ts';
import { listLabelValues } from '../keep.ts';
import { isDefaultName } from './cluster-id.ts';

export const SUSPECTED_KEY = 'cloudreap-suspected';

/** Lists the clusters that the tag on this data names. The tag is ignored while the data is attached to a machine. */
export function readSuspectedTag(inventory: InventoryIndex, resource: Resource): string[] {
  if (!resource.holdsData) return [];
  const clusters = listLabelValues(resource.labels, SUSPECTED_KEY).filter((cluster) => !isDefaultName(cluster));
  return clusters.length && inventory.listAttachedMachines(resource).length ? [] : clusters;
}
