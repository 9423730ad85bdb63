import { getText } from '../client/records.ts';
import type { AzureKind } from './shared/kind.ts';

export const roleAssignment: AzureKind = {
  name: 'role-assignment',
  type: 'Microsoft.Authorization/roleAssignments',
  service: 'authorization',
  apiVersion: '2022-04-01',
  // It cannot change hands, and has no tags.
  actions: (_cloud, defaults) => ({ ...defaults, isConditional: () => true, labeller: undefined }),
  describe: (record) => ({ principalId: getText(record, 'properties.principalId') }),
};
