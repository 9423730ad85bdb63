// The VPNaaS extension.
import { type Handler, refuse } from '../api.ts';
import type { Cloud } from '../cloud.ts';
import type * as M from '../model.ts';
import { createCollectionRoutes } from './collection.ts';
import { createSubnet, deleteNetwork } from './networks.ts';
import { addInterface, updateRouter } from './routers.ts';
import { createNeutronRow, requireExisting } from './rows.ts';
import { listServices } from './vpn-checks.ts';

/** These resources have no tags, revision or times. */
const view = (): object => ({
  tags: undefined,
  revision_number: undefined,
  created_at: undefined,
  updated_at: undefined,
});
const common = { extension: 'vpnaas', filters: [], view };

function checkUnused(cloud: Cloud, { id }: M.Row, title: string): void {
  if (cloud.tables.vpnConnection.all().some((connection) => Object.values(connection).includes(id)))
    refuse(409, `${title} ${id} is still in use`, `${title}InUse`);
}

/** OVN's driver gives the router a transit subnet, which is in the user's project although its network is in none. */
function createService(cloud: Cloud, project: string, input: M.Input<M.VpnService, 'router_id'>): M.VpnService {
  const { router_id, subnet_id = null } = input;
  const router = requireExisting(cloud.tables.router.get(router_id), 'Router', router_id);
  if (cloud.settings.trunkRule === 'ovn' && !listServices(cloud, router_id).length) {
    const network = cloud.tables.network.add({
      ...createNeutronRow(cloud, '', {}),
      shared: false,
      'router:external': false,
    });
    const transit = { name: `vpn-transit-subnet-${router_id}`, cidr: '169.254.0.0/28', enable_dhcp: false };
    addInterface(cloud, router, { subnet_id: createSubnet(cloud, project, { ...transit, network_id: network.id }).id });
  }
  return cloud.tables.vpnService.add({ ...createNeutronRow(cloud, project, input), router_id, subnet_id });
}

function deleteService(cloud: Cloud, row: M.VpnService): void {
  const { vpnService, subnet, network, port } = cloud.tables;
  checkUnused(cloud, row, 'VPNService');
  vpnService.delete(row);
  const transit = subnet.all().find(({ name }) => name === `vpn-transit-subnet-${row.router_id}`);
  if (!transit || listServices(cloud, row.router_id).length) return;
  for (const one of port.by('network_id', transit.network_id)) port.delete(one);
  deleteNetwork(cloud, requireExisting(network.get(transit.network_id), 'Network', transit.network_id));
}

function createConnection(
  cloud: Cloud,
  project: string,
  input: M.Input<M.VpnConnection, 'vpnservice_id'>,
): M.VpnConnection {
  const { vpnservice_id, local_ep_group_id = null, peer_ep_group_id = null } = input;
  const row = { ...createNeutronRow(cloud, project, input), vpnservice_id, local_ep_group_id, peer_ep_group_id };
  updatePeerRoutes(cloud, cloud.tables.vpnConnection.add(row));
  return row;
}

/** OVN's driver routes the peers of a service's connections through the transit subnet. */
function updatePeerRoutes(cloud: Cloud, { vpnservice_id: service }: M.VpnConnection): void {
  const { vpnConnection, vpnEndpointGroup, vpnService, router: routers } = cloud.tables;
  const router = routers.get(vpnService.get(service)?.router_id);
  if (!router || cloud.settings.trunkRule !== 'ovn') return;
  const nexthop = '169.254.0.2';
  const peers = vpnConnection
    .all()
    .flatMap((one) => (one.vpnservice_id === service && vpnEndpointGroup.get(one.peer_ep_group_id)?.endpoints) || []);
  const others = router.routes.filter((route) => route.nexthop !== nexthop);
  updateRouter(cloud, router, { routes: [...others, ...peers.map((destination) => ({ destination, nexthop }))] });
}

function createPolicyRoutes(key: string): Record<string, Handler> {
  return createCollectionRoutes({
    ...common,
    path: `/v2.0/vpn/${key.replace(/y$/, 'ies')}`,
    key,
    title: 'Policy',
    table: (cloud) => cloud.tables.vpnPolicy,
    create: (cloud, project, input: M.Input<M.NeutronRow>) =>
      cloud.tables.vpnPolicy.add(createNeutronRow(cloud, project, input)),
    remove: (cloud, row) => cloud.tables.vpnPolicy.delete(row),
  });
}

export const vpnRoutes: Record<string, Handler> = {
  ...createCollectionRoutes({
    ...common,
    path: '/v2.0/vpn/vpnservices',
    key: 'vpnservice',
    title: 'VPNService',
    table: (cloud) => cloud.tables.vpnService,
    create: createService,
    remove: deleteService,
  }),
  ...createCollectionRoutes({
    ...common,
    path: '/v2.0/vpn/ipsec-site-connections',
    key: 'ipsec_site_connection',
    title: 'IPsecSiteConnection',
    table: (cloud) => cloud.tables.vpnConnection,
    create: createConnection,
    remove(cloud, row) {
      cloud.tables.vpnConnection.delete(row);
      updatePeerRoutes(cloud, row);
    },
  }),
  ...createCollectionRoutes({
    ...common,
    path: '/v2.0/vpn/endpoint-groups',
    key: 'endpoint_group',
    title: 'VPNEndpointGroup',
    table: (cloud) => cloud.tables.vpnEndpointGroup,
    create: (cloud, project, { type, endpoints, ...input }: M.Input<M.VpnEndpointGroup, 'type' | 'endpoints'>) =>
      cloud.tables.vpnEndpointGroup.add({ ...createNeutronRow(cloud, project, input), type, endpoints }),
    remove(cloud, row) {
      checkUnused(cloud, row, 'EndpointGroup');
      cloud.tables.vpnEndpointGroup.delete(row);
    },
  }),
  ...createPolicyRoutes('ikepolicy'),
  ...createPolicyRoutes('ipsecpolicy'),
};
