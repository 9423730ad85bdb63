import { idsAt, type Item, listAt, textAt } from '../client/records.ts';
import { isMachinePart } from '../marks/names.ts';
import { type Facts, NETWORK_API, type Spec } from './shared/kind.ts';

const ADDRESSES = 'properties.ipConfigurations.properties';

export const networkInterface: Spec = {
  kind: 'network-interface',
  type: 'Microsoft.Network/networkInterfaces',
  service: 'network',
  apiVersion: NETWORK_API,
  listing: 'always',
  needs: ['virtual-machine', 'public-ip'],
  isNamedFor: (name, cluster) => isMachinePart(name, cluster, '-nic'),
  describe(item: Item): Facts {
    const usedBy = idsAt(item, 'properties.virtualMachine');
    const [madeFor] = idsAt(item, 'properties.privateEndpoint', 'properties.privateLinkService');
    const takes = listAt(item, `${ADDRESSES}.publicIPAddress`)
      .filter((address) => textAt(address, 'properties.deleteOption')?.toLowerCase() === 'delete')
      .flatMap((address) => textAt(address, 'id') ?? []);
    const used = [
      'subnet',
      'publicIPAddress',
      'loadBalancerBackendAddressPools',
      'loadBalancerInboundNatRules',
      'applicationSecurityGroups',
    ];
    return {
      traits: { idle: usedBy.length || madeFor || !item.properties ? undefined : 'attached to no machine' },
      uses: idsAt(item, 'properties.networkSecurityGroup', ...used.map((name) => `${ADDRESSES}.${name}`)),
      usedBy,
      takes,
      madeFor,
    };
  },
};
