// The VPNaaS extension, and what Neutron refuses because of it.
import { type Handler, refuse } from '../api.ts';
import type { Cloud } from '../cloud.ts';
import type * as M from '../model.ts';
import { createCollectionRoutes } from './collection.ts';
import { isOnSubnet } from './port-rows.ts';
import { createNeutronRow } from './rows.ts';

/** These resources have no tags, revision or times. */
const view = (): object => ({
  tags: undefined,
  revision_number: undefined,
  created_at: undefined,
  updated_at: undefined,
});
const common = { extension: 'vpnaas', filters: [], view };

const listServices = (cloud: Cloud, router: string): M.VpnService[] =>
  cloud.tables.vpnService.all().filter(({ router_id }) => router_id === router);

export function checkNoVpnOnRouter(cloud: Cloud, { id }: M.Router): void {
  const [service] = listServices(cloud, id);
  if (service) refuse(409, `Router ${id} is currently used by VPN service (${service.id})`, 'RouterInUse');
}

export function checkNoVpnOnInterface(cloud: Cloud, port: M.Port): void {
  const { vpnConnection, vpnEndpointGroup } = cloud.tables;
  for (const service of listServices(cloud, port.device_id)) {
    if (isOnSubnet(port, service.subnet_id ?? ''))
      refuse(409, `Subnet ${service.subnet_id} is used by VPNService ${service.id}`, 'SubnetInUseByVPNService');
    for (const { id, vpnservice_id, local_ep_group_id: local } of vpnConnection.all()) {
      if (vpnservice_id === service.id && vpnEndpointGroup.get(local)?.endpoints.some((one) => isOnSubnet(port, one)))
        refuse(409, `Subnet is used by ipsec site connection ${id}`, 'SubnetInUseByIPsecSiteConnection');
    }
  }
}

export function checkNoVpnOnSubnet(cloud: Cloud, { id }: M.Subnet): void {
  const group = cloud.tables.vpnEndpointGroup.all().find(({ endpoints }) => endpoints.includes(id));
  if (group) refuse(409, `Subnet ${id} is used by endpoint group ${group.id}`, 'SubnetInUseByEndpointGroup');
}

function checkUnused(cloud: Cloud, { id }: M.Row, title: string): void {
  if (cloud.tables.vpnConnection.all().some((connection) => Object.values(connection).includes(id)))
    refuse(409, `${title} ${id} is still in use`, `${title}InUse`);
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
    create: (cloud, project, { router_id, subnet_id = null, ...input }: M.Input<M.VpnService, 'router_id'>) =>
      cloud.tables.vpnService.add({ ...createNeutronRow(cloud, project, input), router_id, subnet_id }),
    remove(cloud, row) {
      checkUnused(cloud, row, 'VPNService');
      cloud.tables.vpnService.delete(row);
    },
  }),
  ...createCollectionRoutes({
    ...common,
    path: '/v2.0/vpn/ipsec-site-connections',
    key: 'ipsec_site_connection',
    title: 'IPsecSiteConnection',
    table: (cloud) => cloud.tables.vpnConnection,
    create: (cloud, project, input: M.Input<M.VpnConnection, 'vpnservice_id'>) =>
      cloud.tables.vpnConnection.add({
        ...createNeutronRow(cloud, project, input),
        vpnservice_id: input.vpnservice_id,
        local_ep_group_id: input.local_ep_group_id ?? null,
        peer_ep_group_id: input.peer_ep_group_id ?? null,
      }),
    remove: (cloud, row) => cloud.tables.vpnConnection.delete(row),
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
