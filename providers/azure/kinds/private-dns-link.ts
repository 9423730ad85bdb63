import { type ArmRecord, idsAt } from '../client/records.ts';
import { privateDnsZone } from './private-dns-zone.ts';
import { type AzureKind, type Facts, PRIVATE_DNS_API } from './shared/kind.ts';

export const privateDnsLink: AzureKind = {
  service: 'dns',
  apiVersion: PRIVATE_DNS_API,
  name: 'private-dns-link',
  type: 'Microsoft.Network/privateDnsZones/virtualNetworkLinks',
  listing: { under: privateDnsZone.name, path: 'virtualNetworkLinks' },
  nesting: 'first',
  describe(record: ArmRecord): Facts {
    const uses = idsAt(record, 'properties.virtualNetwork');
    return { uses, remote: uses[0] };
  },
};
