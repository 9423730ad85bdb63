import { getIds, getText, getTexts } from '../client/records.ts';
import { type AzureKind, NETWORK_API } from './shared/kind.ts';

export const publicIp: AzureKind = {
  name: 'public-ip',
  type: 'Microsoft.Network/publicIPAddresses',
  ...NETWORK_API,
  listing: 'always',
  servesManagedClusters: true,
  reportsIdle: true,
  needs: ['network-interface', 'load-balancer', 'nat-gateway'],
  describe(record) {
    const usedBy = getIds(record, 'properties.ipConfiguration', 'properties.natGateway');
    const diesWithUser = getText(record, 'properties.deleteOption')?.toLowerCase() === 'delete';
    return {
      traits: {
        idle: usedBy.length || !record.properties ? undefined : 'it is not attached to anything',
        usage: { floatingIps: 1 },
      },
      usedBy,
      unusedEvidence: 'it is attached only to an idle resource',
      diesWith: diesWithUser ? usedBy.find((id) => /\/networkInterfaces\//i.test(id)) : undefined,
      uses: getIds(record, 'properties.publicIPPrefix'),
      addresses: getTexts(record, 'properties.ipAddress', 'properties.dnsSettings.fqdn', 'id'),
    };
  },
};
