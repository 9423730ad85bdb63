// For each share network, Manila may run a share server that has ports on the network's subnets.
import { type BaseRecord, type Port, readProjectId } from '../client/records.ts';
import { indexBy, type Listings } from './listings.ts';
import { listSubnetIds } from './topology.ts';

export interface ShareNetworkSubnet {
  id: string;
  neutron_net_id?: string | null;
  neutron_subnet_id?: string | null;
}

/** Before microversion 2.51, a share network has one subnet, whose fields are its own. */
export interface ShareNetwork extends BaseRecord, ShareNetworkSubnet {
  share_network_subnets?: ShareNetworkSubnet[];
}

declare module '../client/records.ts' {
  interface Records {
    'share-network': ShareNetwork;
  }
}

/** See `_get_port_create_args` in https://github.com/openstack/manila/tree/master/manila/network/neutron */
export const SHARE_SERVER_OWNER = 'manila:share';

export function listNeutronSubnets(record: ShareNetwork): ShareNetworkSubnet[] {
  return (record.share_network_subnets ?? [record]).filter(({ neutron_subnet_id: subnet }) => subnet);
}

const findShareNetworksOnSubnet = indexBy('share-network', (record) =>
  listNeutronSubnets(record).map(({ neutron_subnet_id: subnet }) => subnet),
);

/**
 * Only an admin can see which share network a share server belongs to, so all those on the port's subnet count. It
 * returns undefined for any other port.
 */
export function findShareNetworksOfPort(listings: Listings, port: Port): ShareNetwork[] | undefined {
  if (port.device_owner !== SHARE_SERVER_OWNER || readProjectId(port) !== listings.projectId) return undefined;
  if (!listings.has('share-network')) return undefined;
  return listSubnetIds(port).flatMap((subnet) => findShareNetworksOnSubnet(listings, subnet));
}
