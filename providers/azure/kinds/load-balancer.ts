import { type ArmRecord, idsAt, listAt, textAt } from '../client/records.ts';
import type { PoolAddress } from '../facts.ts';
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
      poolAddresses: readPoolAddresses(record),
      frontends: frontendsOf(record),
    };
  },
};

/** A pool of interfaces repeats them in this list, with no address. */
function readPoolAddresses(record: ArmRecord): PoolAddress[] {
  return listAt(record, POOLS).flatMap((pool) =>
    listAt(pool, 'loadBalancerBackendAddresses').flatMap((entry) => {
      const address = textAt(entry, 'properties.ipAddress')?.toLowerCase();
      const name = textAt(entry, 'name')?.toLowerCase() ?? '';
      const [network] = [
        ...idsAt(entry, 'properties.subnet', 'properties.virtualNetwork'),
        ...idsAt(pool, 'virtualNetwork'),
      ];
      return address === undefined ? [] : { address, name, network: network?.toLowerCase() };
    }),
  );
}
