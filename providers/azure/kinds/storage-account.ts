import { type ArmRecord, tagOf } from '../client/records.ts';
import type { AzureKind } from './shared/kind.ts';

/** The older tag could be anybody's, so the name has to be one that the driver generates too. */
function isFromDriver(record: ArmRecord): boolean {
  if (tagOf(record, 'k8s-azure-created-by') === 'azure') return true;
  return tagOf(record, 'created-by') === 'azure' && /^(f|fuse|nfs|ds)[0-9a-f]{5,}$/.test(record.name);
}

export const storageAccount: AzureKind = {
  name: 'storage-account',
  type: 'Microsoft.Storage/storageAccounts',
  service: 'storage',
  apiVersion: '2023-05-01',
  listing: 'always',
  needs: ['private-endpoint', 'event-topic'],
  describe(record) {
    const handles = [record.name];
    if (isFromDriver(record)) {
      return { traits: { holdsData: true, handles, producer: 'file-csi' }, groupEvidence: 'CSI file account in' };
    }
    return {
      traits: {
        holdsData: true,
        handles,
        producer: record.name.startsWith('imageregistry') ? 'image-registry' : undefined,
      },
    };
  },
};
