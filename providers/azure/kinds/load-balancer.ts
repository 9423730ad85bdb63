import { idsAt, listAt } from '../client/records.ts';
import { frontendsOf } from './frontend.ts';
import { type AzureKind, NETWORK_API } from './shared/kind.ts';

const FRONTENDS = 'properties.frontendIPConfigurations.properties';
const POOLS = 'properties.backendAddressPools.properties';

export const loadBalancer: AzureKind = {
  name: 'load-balancer',
  type: 'Microsoft.Network/loadBalancers',
  ...NETWORK_API,
  listing: 'always',
  reportsIdle: true,
  needs: ['network-interface', 'scale-set'],
  describe(record) {
    const usedBy = idsAt(record, `${POOLS}.backendIPConfigurations`);
    const serves =
      usedBy.length || listAt(record, `${POOLS}.loadBalancerBackendAddresses`).length || !record.properties;
    return {
      traits: { endpoint: true, idle: serves ? undefined : 'has no back end', usage: { loadBalancers: 1 } },
      uses: idsAt(record, `${FRONTENDS}.publicIPAddress`, `${FRONTENDS}.publicIPPrefix`, `${FRONTENDS}.subnet`),
      usedBy,
      frontends: frontendsOf(record),
    };
  },
};
