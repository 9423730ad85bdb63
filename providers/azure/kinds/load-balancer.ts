import { type ArmRecord, getIds, getText, getValues } from '../client/records.ts';
import type { PoolAddress } from '../facts.ts';
import { hasOnlyServiceFrontends, readFrontends } from './frontend.ts';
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
    const usedBy = getIds(record, `${POOLS}.backendIPConfigurations`);
    const serves =
      usedBy.length || getValues(record, `${POOLS}.loadBalancerBackendAddresses`).length || !record.properties;
    const poolAddresses = readPoolAddresses(record);
    return {
      traits: { endpoint: true, idle: serves ? undefined : 'it has no back ends', usage: { loadBalancers: 1 } },
      uses: getIds(record, `${FRONTENDS}.publicIPAddress`, `${FRONTENDS}.publicIPPrefix`, `${FRONTENDS}.subnet`),
      usedBy,
      // A member that is listed by its address need not be a resource of this subscription.
      unusedEvidence: poolAddresses.length ? undefined : 'none of its back ends is running',
      poolAddresses,
      frontends: readFrontends(record),
      hasOnlyServiceFrontends: hasOnlyServiceFrontends(record),
    };
  },
};

/**
 * Reads the members that pools list by IP address. A pool of network interfaces has entries here too, but without an
 * address.
 */
function readPoolAddresses(record: ArmRecord): PoolAddress[] {
  return getValues(record, POOLS).flatMap((pool) =>
    getValues(pool, 'loadBalancerBackendAddresses').flatMap((entry) => {
      const address = getText(entry, 'properties.ipAddress')?.toLowerCase();
      const name = getText(entry, 'name')?.toLowerCase() ?? '';
      const network =
        getIds(entry, 'properties.subnet', 'properties.virtualNetwork')[0] ?? getIds(pool, 'virtualNetwork')[0];
      return address === undefined ? [] : { address, name, network: network?.toLowerCase() };
    }),
  );
}
