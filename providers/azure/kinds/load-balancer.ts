import { idsAt, type Item, listAt, tagOf } from '../client/records.ts';
import { CAPZ_ROLE } from '../marks/claims.ts';
import { type Facts, NETWORK_API, type Spec } from './shared/kind.ts';

const FRONTENDS = 'properties.frontendIPConfigurations.properties';
const POOLS = 'properties.backendAddressPools.properties';

export const loadBalancer: Spec = {
  kind: 'load-balancer',
  type: 'Microsoft.Network/loadBalancers',
  service: 'network',
  apiVersion: NETWORK_API,
  listing: 'always',
  needs: ['network-interface', 'scale-set'],
  // The cloud provider names its balancers after the cluster, and does not tag them.
  isNamedFor: (name, cluster) => name === cluster || name === `${cluster}-internal`,
  describe(item: Item): Facts {
    const usedBy = idsAt(item, `${POOLS}.backendIPConfigurations`);
    const serves = usedBy.length || listAt(item, `${POOLS}.loadBalancerBackendAddresses`).length || !item.properties;
    return {
      traits: { endpoint: true, idle: serves ? undefined : 'has no back end', usage: { loadBalancers: 1 } },
      uses: idsAt(item, `${FRONTENDS}.publicIPAddress`, `${FRONTENDS}.publicIPPrefix`, `${FRONTENDS}.subnet`),
      usedBy,
      servesApi: tagOf(item, CAPZ_ROLE) === 'apiserver',
      groupEvidence: /^kubernetes(-internal)?$/.test(item.name)
        ? 'Service balancer under the name kubernetes in'
        : undefined,
    };
  },
};
