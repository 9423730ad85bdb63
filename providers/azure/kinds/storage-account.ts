import type { AzureKind } from './shared/kind.ts';

export const storageAccount: AzureKind = {
  name: 'storage-account',
  type: 'Microsoft.Storage/storageAccounts',
  service: 'storage',
  apiVersion: '2023-05-01',
  listing: 'always',
  needs: ['private-endpoint', 'event-topic'],
  describe: (record) => ({ traits: { holdsData: true, handles: [record.name] } }),
};
