import { idsAt, type Item } from '../client/records.ts';
import { type Facts, NETWORK_API, type Spec } from './shared/kind.ts';

const shared = { service: 'network', apiVersion: NETWORK_API, needs: ['virtual-network', 'network-interface'] };

function describe(item: Item): Facts {
  const usedBy = idsAt(item, 'properties.networkInterfaces');
  const unused = item.properties && !usedBy.length && !idsAt(item, 'properties.subnets').length;
  return {
    traits: { idle: unused ? 'attached to nothing' : undefined },
    usedBy,
    uses: idsAt(item, 'properties.publicIpAddresses', 'properties.publicIpPrefixes'),
  };
}

export const securityGroup: Spec = {
  ...shared,
  kind: 'network-security-group',
  type: 'Microsoft.Network/networkSecurityGroups',
  listing: 'always',
  describe,
};
export const routeTable: Spec = {
  ...shared,
  kind: 'route-table',
  type: 'Microsoft.Network/routeTables',
  listing: 'if-offered',
  describe,
};
export const natGateway: Spec = {
  ...shared,
  kind: 'nat-gateway',
  type: 'Microsoft.Network/natGateways',
  listing: 'if-offered',
  describe,
};
