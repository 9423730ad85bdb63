import { getText } from '../client/records.ts';
import { RESOURCES_API } from '../client/versions.ts';
import type { AzureKind } from './shared/kind.ts';

export const resourceGroup: AzureKind = {
  name: 'resource-group',
  type: 'Microsoft.Resources/resourceGroups',
  service: 'resources',
  // The group is where people put a keep mark, so it spares its cluster in a sweep as a network does.
  role: 'network',
  reportsIdle: true,
  apiVersion: RESOURCES_API,
  deleteQuery: { forceDeletionTypes: 'Microsoft.Compute/virtualMachines,Microsoft.Compute/virtualMachineScaleSets' },
  describe: (record) => ({ manager: getText(record, 'managedBy') }),
};
