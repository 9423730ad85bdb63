// Share networks, volume groups, transfers and VPNs, which prevent the deletion of a cluster's resources.
import { expect } from 'vitest';
import { clusterTag, MANILA_CLUSTER } from '../../../../simulators/openstack/producers.ts';
import { type ClusterBuilder, installerFields } from '../support/cluster-builder.ts';
import type { Item } from '../support/inventory.ts';
import { A, B, type Scenario } from '../support/scenario.ts';

const SLOWER = 'the lab would only be slower';

const buildNetwork = (builder: ClusterBuilder, id: string, name = 'openshift') =>
  builder.network(`${id}-${name}`, installerFields(id));
const ofCluster = (id: string) => ({ metadata: { [MANILA_CLUSTER]: id } });

async function buildVpn(builder: ClusterBuilder, network: Item, peer: object) {
  const vpn = await builder.vpnService('vpn', network.router);
  const local = await builder.vpnEndpointGroup('local', 'subnet', [network.subnet.id]);
  return { vpn, local, connection: await builder.vpnConnection('office', vpn, local, peer) };
}

export const holders: Scenario[] = [
  {
    name: "share networks: those on the cluster's subnets go after their shares, and a neighbour's stays",
    async build({ gone, kept }) {
      const network = await buildNetwork(gone, A);
      const ours = await gone.shareNetwork('nfs', [network]);
      const share = await gone.servedShare('pvc-1', ours, ofCluster(A));
      const wide = await gone.shareNetwork('two-zones', [await buildNetwork(gone, A, 'storage'), network]);
      await kept.servedShare('pvc-2', await kept.shareNetwork('nfs', [await buildNetwork(kept, B)]), ofCluster(B));
      const borrowed = await kept.shareNetwork('users', [await kept.network('shared')]);
      await gone.servedShare('pvc-3', borrowed, ofCluster(A));
      return {
        order: [
          [share, ours],
          [ours, network],
        ],
        verdicts: { inherited: [ours, wide], borrowed: [borrowed] },
      };
    },
  },
  {
    name: "share networks: the user's share blocks one, and with it the cluster's network",
    simulatorOnly: SLOWER,
    exit: 3,
    async build({ kept }) {
      await kept.servedShare('home-directories', await kept.shareNetwork('nfs', [await buildNetwork(kept, A)]));
      return { says: ['Share home-directories', 'nfs'] };
    },
  },
  {
    name: "share networks: one that also has the user's subnet is named as the blocker",
    simulatorOnly: SLOWER,
    exit: 3,
    async build({ kept }) {
      await kept.shareNetwork('both', [await buildNetwork(kept, A), await kept.network('shared')]);
      return { says: ['Share network both'] };
    },
  },
  {
    name: "volume groups: one with only the cluster's volumes goes with them, and a neighbour's stays",
    async build({ gone, kept }) {
      const group = await gone.volumeGroup('etcd');
      const volumes = [await gone.persistentVolume(A, group.member), await gone.persistentVolume(A, group.member)];
      const server = await gone.server(`${A}-master-0`, [], { tags: [clusterTag(A)] });
      await gone.attach(volumes[0], server);
      const empty = await gone.volumeGroup('spare', { description: `cloudreap-cluster=${A}` });
      await kept.persistentVolume(B, (await kept.volumeGroup('etcd')).member);
      await kept.volumeGroup('users');
      return { verdicts: { inherited: [group], marked: [empty] }, untouched: volumes };
    },
  },
  {
    name: "volume groups: one that also has the user's volume is named as the blocker",
    exit: 3,
    async build({ kept }) {
      const group = await kept.volumeGroup('nightly');
      await kept.persistentVolume(A, group.member);
      await kept.volume('database', group.member);
      return { says: ['Volume group nightly'] };
    },
  },
  {
    name: 'volume groups: --keep-data keeps one with its volumes, and blocks nothing',
    simulatorOnly: SLOWER,
    flags: ['--keep-data'],
    async build({ kept }) {
      const group = await kept.volumeGroup('etcd');
      return { verdicts: { kept: [group, await kept.persistentVolume(A, group.member)] } };
    },
  },
  {
    name: "transfers: the cluster's own is cancelled, any other blocks its volume, and a neighbour's stays",
    exit: 3,
    async build({ gone, kept }) {
      const volume = await gone.persistentVolume(A);
      const ours = await gone.transfer(`cloudreap-cluster=${A}`, volume);
      await kept.transfer('to-the-archive', await kept.persistentVolume(A));
      await kept.transfer(`cloudreap-cluster=${B}`, await kept.persistentVolume(B));
      return { order: [[ours, volume]], says: ['Volume transfer to-the-archive'] };
    },
  },
  {
    name: "VPNs: the one on the cluster's router goes first, and a neighbour's, the policies and the peer stay",
    async build({ gone, kept }) {
      const peer = await kept.vpnPeer();
      const network = await gone.clusterNetwork(A);
      const { vpn, local, connection } = await buildVpn(gone, network, peer);
      const other = await gone.routedNetwork(`${A}-storage`, installerFields(A));
      const withSubnet = await gone.vpnService('older', other.router, { subnet_id: other.subnet.id });
      await buildVpn(kept, await kept.clusterNetwork(B), peer);
      return {
        order: [
          [connection, vpn],
          [vpn, network.router],
          [local, network],
        ],
        verdicts: { inherited: [vpn, local, connection, withSubnet] },
        untouched: vpn.transit,
        verify({ log }) {
          const changes = log.filter(({ write, url }) => write && /routers\/.+\//.test(url.pathname));
          expect(changes, "only the cluster's two subnets are detached, and no route is removed").toHaveLength(2);
        },
      };
    },
  },
  {
    name: "VPNs: a connection on the user's router is named as the blocker of the cluster's subnet",
    exit: 3,
    async build({ gone, kept }) {
      await gone.securityGroup(`${A}-master`, installerFields(A));
      const network = await buildNetwork(kept, A);
      network.router = await kept.router('shared');
      await kept.routerInterface(network.router, network);
      await buildVpn(kept, network, await kept.vpnPeer());
      return { says: ['VPN connection office'] };
    },
  },
  {
    name: "VPNs: one stays for as long as the user's server is behind its router",
    simulatorOnly: SLOWER,
    exit: 3,
    async build({ kept }) {
      const network = await kept.clusterNetwork(A);
      await kept.server('database', [await kept.port('database', network)]);
      await buildVpn(kept, network, await kept.vpnPeer());
    },
  },
];
