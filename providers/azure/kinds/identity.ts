import { textAt } from '../client/records.ts';
import type { Spec } from './shared/kind.ts';

export const managedIdentity: Spec = {
  kind: 'managed-identity',
  type: 'Microsoft.ManagedIdentity/userAssignedIdentities',
  service: 'identity',
  apiVersion: '2023-01-31',
  listing: 'if-offered',
  needs: ['virtual-machine', 'scale-set'],
  hidesUsers: true,
  describe: (item) => ({ principalId: textAt(item, 'properties.principalId') }),
};

export const roleAssignment: Spec = {
  kind: 'role-assignment',
  type: 'Microsoft.Authorization/roleAssignments',
  service: 'authorization',
  apiVersion: '2022-04-01',
  describe: (item) => ({ principalId: textAt(item, 'properties.principalId') }),
};
