import { getIds } from '../client/records.ts';
import { type AzureKind, COMPUTE_API } from './shared/kind.ts';

export const availabilitySet: AzureKind = {
  name: 'availability-set',
  type: 'Microsoft.Compute/availabilitySets',
  ...COMPUTE_API,
  listing: 'if-offered',
  needs: ['virtual-machine'],
  describe: (record) => ({
    usedBy: getIds(record, 'properties.virtualMachines'),
    unusedEvidence: 'it has no running virtual machine',
  }),
};
