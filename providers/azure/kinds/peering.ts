import { getIds } from '../client/records.ts';
import { type AzureKind, NETWORK_API } from './shared/kind.ts';

export const peering: AzureKind = {
  ...NETWORK_API,
  name: 'peering',
  type: 'Microsoft.Network/virtualNetworks/virtualNetworkPeerings',
  nesting: 'automatic',
  describe: (record) => ({ remote: getIds(record, 'properties.remoteVirtualNetwork')[0] }),
};
