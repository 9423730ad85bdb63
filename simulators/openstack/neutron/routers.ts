import { refuse } from '../api.ts';
import type { Cloud } from '../cloud.ts';
import type { Input, Port, Route, Router } from '../model.ts';
import { addPort, isOnSubnet, ROUTER_INTERFACE } from './port-rows.ts';
import { createNeutronRow, isInCidr, requireExisting, revise } from './rows.ts';
import { checkNoVpnOnInterface, checkNoVpnOnRouter } from './vpn-checks.ts';

export type RouterInput = Omit<Input<Router>, 'external_gateway_info'> & {
  external_gateway_info?: { network_id?: string } | null;
};

export interface InterfaceInput {
  subnet_id?: string;
  port_id?: string;
}

const listInterfaces = (cloud: Cloud, router: Router): Port[] =>
  cloud.tables.port.by('device_id', router.id).filter((port) => ROUTER_INTERFACE.test(port.device_owner));

const reaches = (cloud: Cloud, port: Port, address: string): boolean =>
  port.fixed_ips.some(({ subnet_id: id }) =>
    isInCidr(requireExisting(cloud.tables.subnet.get(id), 'Subnet', id).cidr, address),
  );

function setGateway(cloud: Cloud, router: Router, external: string | undefined): void {
  if (external === router.external_gateway_info?.network_id) return;
  checkNoVpnOnRouter(cloud, router);
  if (cloud.tables.floatingIp.first('router_id', router.id)) {
    const message = `Gateway cannot be updated for router ${router.id}, since it is required by one or more floating IPs.`;
    refuse(409, message, 'RouterExternalGatewayInUseByFloatingIp');
  }
  for (const port of cloud.tables.port.by('device_id', router.id)) {
    if (port.device_owner === 'network:router_gateway') cloud.tables.port.delete(port);
  }
  router.external_gateway_info = null;
  if (!external) return;
  const port = addPort(cloud, '', {
    network_id: external,
    device_id: router.id,
    device_owner: 'network:router_gateway',
  });
  router.external_gateway_info = { network_id: external, external_fixed_ips: port.fixed_ips, enable_snat: true };
}

export function createRouter(cloud: Cloud, project: string, input: RouterInput): Router {
  const router: Router = { ...createNeutronRow(cloud, project, input), external_gateway_info: null, routes: [] };
  setGateway(cloud, router, input.external_gateway_info?.network_id);
  return cloud.tables.router.add(router);
}

export function updateRouter(cloud: Cloud, router: Router, input: RouterInput): Router {
  const routes = input.routes === undefined ? router.routes : (input.routes ?? []);
  const ports = cloud.tables.port.by('device_id', router.id);
  if (input.routes?.some(({ nexthop }) => !ports.some((port) => reaches(cloud, port, nexthop)))) {
    refuse(400, 'Invalid format for routes: the nexthop is not connected with router.', 'InvalidRoutes');
  }
  if (input.external_gateway_info !== undefined) setGateway(cloud, router, input.external_gateway_info?.network_id);
  return revise(cloud, cloud.tables.router, router, { routes });
}

export function excludeRoutes(router: Router, routes: readonly Route[]): Route[] {
  return router.routes.filter((a) => !routes.some((b) => a.destination === b.destination && a.nexthop === b.nexthop));
}

export function deleteRouter(cloud: Cloud, router: Router): void {
  // The gateway is lost even if the delete is then refused.
  if (cloud.settings.trunkRule === 'ovn' && cloud.settings.release !== 'zed') setGateway(cloud, router, undefined);
  const ports = listInterfaces(cloud, router).map(({ id }) => id);
  if (ports.length) refuse(409, `Router ${router.id} still has ports ${ports.join(', ')}`, 'RouterInUse');
  setGateway(cloud, router, undefined);
  cloud.tables.router.delete(router);
}

export function addInterface(cloud: Cloud, router: Router, input: InterfaceInput): Port {
  const device = { device_id: router.id, device_owner: 'network:router_interface' };
  revise(cloud, cloud.tables.router, router);
  if (input.port_id) {
    const port = requireExisting(cloud.tables.port.get(input.port_id), 'Port', input.port_id);
    if (port.device_id) refuse(409, `Port ${port.id} already has an attached device ${port.device_id}.`, 'PortInUse');
    return revise(cloud, cloud.tables.port, port, device);
  }
  const subnet = requireExisting(cloud.tables.subnet.get(input.subnet_id), 'Subnet', input.subnet_id);
  const hasGateway = (port: Port): boolean => port.fixed_ips.some((one) => one.ip_address === subnet.gateway_ip);
  if (cloud.tables.port.by('network_id', subnet.network_id).some(hasGateway)) {
    refuse(
      409,
      `IP address ${subnet.gateway_ip} already allocated in subnet ${subnet.id}`,
      'IpAddressAlreadyAllocated',
    );
  }
  const address = { subnet_id: subnet.id, ip_address: subnet.gateway_ip };
  return addPort(cloud, router.project_id, { network_id: subnet.network_id, fixed_ips: [address], ...device });
}

export function removeInterface(
  cloud: Cloud,
  router: Router,
  { port_id: portId, subnet_id: subnetId }: InterfaceInput,
): Port {
  const { floatingIp, portForwarding } = cloud.tables;
  if (!portId && !subnetId)
    refuse(400, 'Bad router request: Either subnet_id or port_id must be specified.', 'BadRequest');
  const port = listInterfaces(cloud, router).find((one) =>
    portId ? one.id === portId : isOnSubnet(one, subnetId ?? ''),
  );
  if (!port) {
    if (portId)
      refuse(404, `Router ${router.id} does not have an interface with id ${portId}`, 'RouterInterfaceNotFound');
    refuse(404, `Router ${router.id} has no interface on subnet ${subnetId}`, 'RouterInterfaceNotFoundForSubnet');
  }
  const inUse = `Router interface for subnet ${port.fixed_ips[0]?.subnet_id} on router ${router.id} cannot be deleted, as it is required by one or more`;
  const targets = floatingIp
    .by('router_id', router.id)
    .flatMap(
      (one) =>
        one.fixed_ip_address ?? portForwarding.by('floatingip_id', one.id).map((rule) => rule.internal_ip_address),
    );
  if (targets.some((address) => reaches(cloud, port, address))) {
    refuse(409, `${inUse} floating IPs.`, 'RouterInterfaceInUseByFloatingIP');
  }
  if (router.routes.some(({ nexthop }) => reaches(cloud, port, nexthop))) {
    refuse(409, `${inUse} routes.`, 'RouterInterfaceInUseByRoute');
  }
  checkNoVpnOnInterface(cloud, port);
  cloud.tables.port.delete(port);
  revise(cloud, cloud.tables.router, router);
  return port;
}
