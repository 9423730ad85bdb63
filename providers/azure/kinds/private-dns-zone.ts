import { getNumber } from '../client/records.ts';
import { type AzureKind, PRIVATE_DNS_API } from './shared/kind.ts';

export const privateDnsZone: AzureKind = {
  ...PRIVATE_DNS_API,
  name: 'private-dns-zone',
  type: 'Microsoft.Network/privateDnsZones',
  listing: 'always',
  servesManagedClusters: true,
  describe(record) {
    const linkCount = getNumber(record, 'properties.numberOfVirtualNetworkLinks');
    return { linkCount, unusedEvidence: linkCount === 0 ? 'it is not linked to any network' : undefined };
  },
};
