import { getText } from '../client/records.ts';
import type { AzureKind } from './shared/kind.ts';

export const managedIdentity: AzureKind = {
  name: 'managed-identity',
  type: 'Microsoft.ManagedIdentity/userAssignedIdentities',
  service: 'identity',
  apiVersion: '2023-01-31',
  listing: 'if-offered',
  needs: ['virtual-machine', 'scale-set'],
  hidesUsers: true,
  servesManagedClusters: true,
  describe: (record) => ({ principalId: getText(record, 'properties.principalId') }),
};
