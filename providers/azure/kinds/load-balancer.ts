import { idsAt, listAt, tagOf } from '../client/records.ts';
import { CAPZ_ROLE } from '../marks/claims.ts';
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
  // The cloud provider names its load balancers after the cluster, and does not tag them.
  isNamedFor: (name, cluster) => name === cluster || name === `${cluster}-internal`,
  describe(record) {
    const usedBy = idsAt(record, `${POOLS}.backendIPConfigurations`);
    const serves =
      usedBy.length || listAt(record, `${POOLS}.loadBalancerBackendAddresses`).length || !record.properties;
    return {
      traits: { endpoint: true, idle: serves ? undefined : 'has no back end', usage: { loadBalancers: 1 } },
      uses: idsAt(record, `${FRONTENDS}.publicIPAddress`, `${FRONTENDS}.publicIPPrefix`, `${FRONTENDS}.subnet`),
      usedBy,
      frontends: frontendsOf(record),
      servesApi: tagOf(record, CAPZ_ROLE) === 'apiserver',
      groupEvidence: /^kubernetes(-internal)?$/.test(record.name)
        ? 'Service balancer under the name kubernetes in'
        : undefined,
    };
  },
};
