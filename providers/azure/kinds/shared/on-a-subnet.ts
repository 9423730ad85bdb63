import { type ArmRecord, getIds } from '../../client/records.ts';
import type { Facts } from '../../facts.ts';
import { NETWORK_API } from './kind.ts';

/** The members that security groups, route tables and NAT gateways have in common. */
export const ON_A_SUBNET = {
  ...NETWORK_API,
  needs: ['virtual-network', 'network-interface'],
  reportsIdle: true,
  describe,
};

function describe(record: ArmRecord): Facts {
  const usedBy = getIds(record, 'properties.networkInterfaces');
  const unused = record.properties && !usedBy.length && !getIds(record, 'properties.subnets').length;
  return {
    traits: { idle: unused ? 'it is not attached to a subnet or network interface' : undefined },
    usedBy,
    unusedEvidence: 'it is attached only to idle networks or network interfaces',
    serves: getIds(record, 'properties.subnets'),
    uses: getIds(record, 'properties.publicIpAddresses', 'properties.publicIpPrefixes'),
  };
}
