import { getIds } from '../client/records.ts';
import { privateDnsZone } from './private-dns-zone.ts';
import { type AzureKind, PRIVATE_DNS_API } from './shared/kind.ts';

export const privateDnsLink: AzureKind = {
  ...PRIVATE_DNS_API,
  name: 'private-dns-link',
  type: 'Microsoft.Network/privateDnsZones/virtualNetworkLinks',
  listing: { under: privateDnsZone.name, path: 'virtualNetworkLinks' },
  nesting: 'first',
  describe(record) {
    const uses = getIds(record, 'properties.virtualNetwork');
    return { uses, remote: uses[0], serves: uses, unusedEvidence: 'its network is idle' };
  },
};
