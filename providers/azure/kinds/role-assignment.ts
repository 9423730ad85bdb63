import { getText } from '../client/records.ts';
import type { AzureKind } from './shared/kind.ts';

export const roleAssignment: AzureKind = {
  name: 'role-assignment',
  type: 'Microsoft.Authorization/roleAssignments',
  service: 'authorization',
  apiVersion: '2022-04-01',
  // A role assignment cannot pass to another principal, so it need not be read again before its deletion. It has no
  // tags.
  actions: (_cloud, defaults) => ({ ...defaults, isConditional: () => true, labeller: undefined }),
  describe: (record) => ({ principalId: getText(record, 'properties.principalId') }),
};
