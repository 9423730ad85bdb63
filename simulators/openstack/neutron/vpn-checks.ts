// What Neutron refuses to do to a router or subnet that a VPN uses.
import { refuse } from '../api.ts';
import type { Cloud } from '../cloud.ts';
import type * as M from '../model.ts';
import { isOnSubnet } from './port-rows.ts';

export const listServices = (cloud: Cloud, router: string): M.VpnService[] =>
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
