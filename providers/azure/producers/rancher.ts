import { parseName } from '../client/ids.ts';
import { getIds } from '../client/records.ts';
import type { Producer, Subject } from './producer.ts';

/**
 * Rancher's node driver, which makes the machines of RKE2 and K3s clusters. It names no cluster, so cloudreap deletes
 * none of them. Knowing that they are Kubernetes nodes protects the volumes that they may use.
 */
export const rancher: Producer = {
  name: 'rancher',
  source: 'https://github.com/rancher/machine/tree/master/drivers/azure/azureutil',
  hasMade: (subject) => subject.tags.has('rancher-managed') || isNode(subject),
};

function isNode({ kind, record }: Subject): boolean {
  if (kind !== 'virtual-machine') return false;
  const [disk = ''] = getIds(record, 'properties.storageProfile.osDisk.managedDisk');
  return parseName(disk).toLowerCase() === `${record.name.toLowerCase()}-os-disk`;
}
