// The tag that records a suspicion after the attachment that caused it has gone. It never proves ownership.
import type { Resource } from '../../plugin/index.ts';
import type { InventoryIndex } from '../inventory.ts';
import { listLabelValues } from '../keep.ts';
import { namesNobody } from './cluster-id.ts';

export const SUSPECTED_KEY = 'cloudreap-suspected';

/** The clusters that the tag on this data names. It counts for nothing while a machine uses the data. */
export function readSuspectedTag(inventory: InventoryIndex, resource: Resource): string[] {
  if (!resource.holdsData) return [];
  const clusters = listLabelValues(resource.labels, SUSPECTED_KEY).filter((cluster) => !namesNobody(cluster));
  return clusters.length && inventory.listAttachedMachines(resource).length ? [] : clusters;
}
