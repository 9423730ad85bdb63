import { idsAt, type Item, tagOf, textAt, textsAt } from '../client/records.ts';
import { servicesOf } from '../marks/claims.ts';
import { type Facts, NETWORK_API, type Spec } from './shared/kind.ts';

export const publicIp: Spec = {
  kind: 'public-ip',
  type: 'Microsoft.Network/publicIPAddresses',
  service: 'network',
  apiVersion: NETWORK_API,
  listing: 'always',
  needs: ['network-interface', 'load-balancer', 'nat-gateway'],
  describe(item: Item): Facts {
    const usedBy = idsAt(item, 'properties.ipConfiguration', 'properties.natGateway');
    const diesWithUser = textAt(item, 'properties.deleteOption')?.toLowerCase() === 'delete';
    const unnamed = tagOf(item, 'k8s-azure-cluster-name') === 'kubernetes' && servicesOf(item);
    return {
      traits: { idle: usedBy.length || !item.properties ? undefined : 'bound to nothing', usage: { floatingIps: 1 } },
      usedBy,
      diesWith: diesWithUser ? usedBy.find((id) => /\/networkInterfaces\//i.test(id)) : undefined,
      uses: idsAt(item, 'properties.publicIPPrefix'),
      addresses: textsAt(item, 'properties.ipAddress', 'properties.dnsSettings.fqdn', 'id'),
      groupEvidence: unnamed ? 'Service address under the name kubernetes in' : undefined,
    };
  },
};
