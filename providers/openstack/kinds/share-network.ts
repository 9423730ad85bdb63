import { type Operation, type Resource, resourceKey } from 'cloudreap/plugin';
import { type Api, path } from '../client/api.ts';
import type { Port } from '../client/records.ts';
import type { Cloud } from '../scan/context.ts';
import { listNeutronSubnets, SHARE_SERVER_OWNER, type ShareNetwork } from '../scan/share-servers.ts';
import { listSubnetIds } from '../scan/topology.ts';
import { idleIf, linkFrom, linkTo, type OpenStackKind, requireListings } from './shared/kind.ts';
import { listAll, PORTS } from './shared/neutron.ts';
import { describeUntagged } from './shared/untagged.ts';

const SHARE_NETWORKS = { path: '/share-networks/detail', key: 'share_networks', byOffset: true };

export const shareNetwork: OpenStackKind<ShareNetwork> = {
  name: 'share-network',
  service: 'shared-file-system',
  lists: { 'share-network': ({ api, cloud, signal }) => cloud.lister.listOwn(api, SHARE_NETWORKS, signal) },
  ifRefused: "a share network on a cluster's subnet may be left behind",
  reusesListing: 'if-empty',
  describe: (listings) =>
    listings.all('share-network').map((record) => ({
      ...describe(record),
      idleUnlessUsed: idleIf(listings.has('share'), 'no share that is in use is on it'),
    })),
  actions: (api, cloud) => ({
    pollMs: 1000,
    async reread({ id }, { signal }) {
      const fresh = await api.show<ShareNetwork>(path`/share-networks/${id}`, 'share_network', signal);
      return fresh ? [describe(fresh)] : [];
    },
    async remove({ id, data }, { signal }): Promise<Operation> {
      // Manila refuses to delete a share network that has more than one subnet.
      for (const subnet of data.share_network_subnets?.slice(1) ?? [])
        await api.delete({ path: path`/share-networks/${id}/subnets/${subnet.id}` }, signal);
      await api.delete({ path: path`/share-networks/${id}` }, signal);
      return { poll: async (later) => ((await hasPortsLeft(api, cloud, data, later)) ? 'pending' : 'gone') };
    },
  }),
};

/**
 * Manila removes the share server afterwards, and until then its ports prevent the subnet's deletion. If another share
 * network is on the same subnet, the ports there may be that one's.
 */
async function hasPortsLeft(api: Api, cloud: Cloud, record: ShareNetwork, signal: AbortSignal): Promise<boolean> {
  const subnets = listNeutronSubnets(record);
  if (!subnets.length) return false;
  const query = { device_owner: SHARE_SERVER_OWNER, project_id: cloud.projectId };
  const ports = await listAll<Port>({ api: cloud.api('network'), signal }, PORTS, query);
  const occupied = new Set<unknown>(ports.flatMap(listSubnetIds));
  const waiting = subnets.filter(({ neutron_subnet_id: subnet }) => occupied.has(subnet));
  if (!waiting.length) return false;
  const others = await cloud.lister.listOwn<ShareNetwork>(api, SHARE_NETWORKS, signal);
  const shared = new Set(others.flatMap(listNeutronSubnets).map(({ neutron_subnet_id: subnet }) => subnet));
  return waiting.some(({ neutron_subnet_id: subnet }) => !shared.has(subnet));
}

/** A share network is of no use without its subnets, so it belongs to their cluster. Any share on it blocks it. */
function describe(record: ShareNetwork): Resource<ShareNetwork> {
  const resource = describeUntagged('share-network', record);
  const subnets = listNeutronSubnets(record).map(({ neutron_subnet_id: id }) => id ?? '');
  const networks = listNeutronSubnets(record).map(({ neutron_net_id: id }) => id);
  return {
    ...resource,
    inherits: [{ from: subnets.map((id) => resourceKey('subnet', id)), evidence: 'share network on' }],
    links: [
      ...linkTo('uses', 'subnet', subnets),
      ...linkTo('uses', 'network', networks),
      ...linkFrom('subnet', subnets, 'keeps', resource.key, { sameCluster: true }),
    ],
    needs: requireListings({ share: true, port: true }),
    data: record,
  };
}
