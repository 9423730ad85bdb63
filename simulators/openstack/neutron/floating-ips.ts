import { pick, refuse } from '../api.ts';
import type { Cloud } from '../cloud.ts';
import type { FloatingIp, Input, PortForwarding } from '../model.ts';
import { publishAddress, withdrawAddress } from './dns.ts';
import { addPort, isOnSubnet, ROUTER_INTERFACE } from './port-rows.ts';
import { createNeutronRow, requireExisting, revise } from './rows.ts';

type Binding = Pick<FloatingIp, 'port_id' | 'fixed_ip_address' | 'router_id'>;

export type ForwardingInput = Input<PortForwarding, 'floatingip_id' | 'internal_port_id'>;

/** An address reaches a port only through a router that joins the port's subnet to the external network. */
function resolveBinding(cloud: Cloud, external: string, portId: string | null | undefined): Binding {
  if (!portId) return { port_id: null, fixed_ip_address: null, router_id: null };
  const port = requireExisting(cloud.tables.port.get(portId), 'Port', portId);
  for (const { subnet_id: subnet, ip_address: address } of port.fixed_ips) {
    for (const link of cloud.tables.port.by('network_id', port.network_id)) {
      if (!ROUTER_INTERFACE.test(link.device_owner) || !isOnSubnet(link, subnet)) continue;
      if (cloud.tables.router.get(link.device_id)?.external_gateway_info?.network_id !== external) continue;
      return { port_id: port.id, fixed_ip_address: address, router_id: link.device_id };
    }
  }
  const message = `External network ${external} is not reachable from the subnet of port ${port.id}.`;
  return refuse(404, message, 'ExternalGatewayForFloatingIPNotFound');
}

function checkNoForwarding(cloud: Cloud, { id }: FloatingIp): void {
  if (cloud.tables.portForwarding.first('floatingip_id', id)) {
    refuse(409, `Floating IP ${id} in use by Port Forwarding resources.`, 'FipInUseByPortForwarding');
  }
}

function checkUnbound(cloud: Cloud, portId: string | null | undefined, address?: FloatingIp): void {
  const holder = cloud.tables.floatingIp.first('port_id', portId ?? '');
  if (holder && holder !== address) {
    refuse(
      409,
      `Port ${portId} already has a floating IP on that external network.`,
      'FloatingIPPortAlreadyAssociated',
    );
  }
}

export function createFloatingIp(
  cloud: Cloud,
  project: string,
  input: Input<FloatingIp, 'floating_network_id'>,
): FloatingIp {
  const external = input.floating_network_id;
  if (!requireExisting(cloud.tables.network.get(external), 'Network', external)['router:external']) {
    refuse(400, `Bad floatingip request: Network ${external} is not a valid external network.`, 'BadRequest');
  }
  checkUnbound(cloud, input.port_id);
  const row = { ...createNeutronRow(cloud, project, input), ...resolveBinding(cloud, external, input.port_id) };
  const port = addPort(cloud, '', { network_id: external, device_owner: 'network:floatingip', device_id: row.id });
  const address = port.fixed_ips[0]?.ip_address ?? '';
  const named = { ...row, ...pick(input, 'dns_name', 'dns_domain') };
  return publishAddress(
    cloud,
    cloud.tables.floatingIp.add({ ...named, floating_network_id: external, floating_ip_address: address }),
  );
}

export function updateFloatingIp(cloud: Cloud, address: FloatingIp, input: Input<FloatingIp>): FloatingIp {
  // An empty body unbinds too.
  if (input.port_id === undefined && Object.keys(input).length) return address;
  if (input.port_id) checkNoForwarding(cloud, address);
  else if (cloud.tables.portForwarding.first('floatingip_id', address.id)) return address;
  checkUnbound(cloud, input.port_id, address);
  const binding = resolveBinding(cloud, address.floating_network_id, input.port_id);
  if (address.dns_name) return revise(cloud, cloud.tables.floatingIp, address, binding);
  withdrawAddress(cloud, address);
  return publishAddress(cloud, revise(cloud, cloud.tables.floatingIp, address, binding));
}

export function deleteFloatingIp(cloud: Cloud, address: FloatingIp): void {
  checkNoForwarding(cloud, address);
  withdrawAddress(cloud, address);
  for (const port of cloud.tables.port.by('device_id', address.id)) cloud.tables.port.delete(port);
  cloud.tables.floatingIp.delete(address);
}

export function createPortForwarding(cloud: Cloud, input: ForwardingInput): PortForwarding {
  const address = requireExisting(cloud.tables.floatingIp.get(input.floatingip_id), 'FloatingIP', input.floatingip_id);
  if (address.port_id)
    refuse(409, `Floating IP ${address.id} is already bound to a port.`, 'FloatingIPPortAlreadyAssociated');
  const target = resolveBinding(cloud, address.floating_network_id, input.internal_port_id);
  revise(cloud, cloud.tables.floatingIp, address, { router_id: target.router_id });
  return cloud.tables.portForwarding.add({
    ...cloud.row(address.project_id, input),
    floatingip_id: address.id,
    internal_port_id: input.internal_port_id,
    internal_ip_address: target.fixed_ip_address ?? '',
    internal_port: input.internal_port ?? 22,
    external_port: input.external_port ?? 2200 + cloud.count(address.id),
    protocol: input.protocol ?? 'tcp',
  });
}

export function deletePortForwarding(cloud: Cloud, forwarding: PortForwarding): void {
  const { floatingIp, portForwarding } = cloud.tables;
  portForwarding.delete(forwarding);
  const address = requireExisting(floatingIp.get(forwarding.floatingip_id), 'FloatingIP', forwarding.floatingip_id);
  revise(cloud, floatingIp, address, portForwarding.first('floatingip_id', address.id) ? {} : { router_id: null });
}
