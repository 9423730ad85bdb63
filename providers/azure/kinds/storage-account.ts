import { type Item, tagOf } from '../client/records.ts';
import type { Facts, Spec } from './shared/kind.ts';

/** The older tag could be anybody's, so the name has to be one that the driver generates too. */
function isFromDriver(item: Item): boolean {
  if (tagOf(item, 'k8s-azure-created-by') === 'azure') return true;
  return tagOf(item, 'created-by') === 'azure' && /^(f|fuse|nfs|ds)[0-9a-f]{5,}$/.test(item.name);
}

export const storageAccount: Spec = {
  kind: 'storage-account',
  type: 'Microsoft.Storage/storageAccounts',
  service: 'storage',
  apiVersion: '2023-05-01',
  listing: 'always',
  needs: ['private-endpoint', 'event-topic'],
  describe(item: Item): Facts {
    if (isFromDriver(item)) {
      return { traits: { holdsData: true, producer: 'file-csi' }, groupEvidence: 'CSI file account in' };
    }
    return {
      traits: { holdsData: true, producer: item.name.startsWith('imageregistry') ? 'image-registry' : undefined },
    };
  },
};
