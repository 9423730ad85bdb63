import { getText } from '../client/records.ts';
import { RESOURCES_API } from '../client/versions.ts';
import type { AzureKind } from './shared/kind.ts';

export const resourceGroup: AzureKind = {
  name: 'resource-group',
  type: 'Microsoft.Resources/resourceGroups',
  service: 'resources',
  // People put their keep tags on the group. With this role, a keep tag on it protects the whole cluster from a sweep.
  role: 'network',
  reportsIdle: true,
  apiVersion: RESOURCES_API,
  deleteQuery: { forceDeletionTypes: 'Microsoft.Compute/virtualMachines,Microsoft.Compute/virtualMachineScaleSets' },
  describe: (record) => ({ manager: getText(record, 'managedBy'), unusedEvidence: 'it contains only idle resources' }),
};
