import { getValues } from '../client/records.ts';
import { type AzureKind, NETWORK_API } from './shared/kind.ts';

export const virtualNetwork: AzureKind = {
  ...NETWORK_API,
  name: 'virtual-network',
  type: 'Microsoft.Network/virtualNetworks',
  role: 'network',
  listing: 'always',
  servesManagedClusters: true,
  needs: [
    'network-interface',
    'load-balancer',
    'scale-set',
    'private-endpoint',
    'private-dns-zone',
    'private-dns-link',
  ],
  describe: (record) => ({
    unusedEvidence: 'nothing that is in use is connected to it',
    embedded: [...getValues(record, 'properties.subnets'), ...getValues(record, 'properties.virtualNetworkPeerings')],
  }),
};
