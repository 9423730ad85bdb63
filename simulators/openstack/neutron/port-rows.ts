import { pick, refuse } from '../api.ts';
import type { Cloud } from '../cloud.ts';
import type { FixedIp, Input, Port } from '../model.ts';
import { createNeutronRow, isInCidr, offsetAddress, requireExisting } from './rows.ts';

export type PortInput = Omit<Input<Port, 'network_id'>, 'fixed_ips'> & { fixed_ips?: Partial<FixedIp>[] };

export const ROUTER_INTERFACE = /^network:(router_interface|ha_router_replicated_interface)/;

/** Addresses below this are left for gateways and for those that a request names. */
const FIRST_FREE = 100;

/** Stores a port, with an address of each family unless the input names its own. */
export function addPort(cloud: Cloud, project: string, input: PortInput): Port {
  const network = requireExisting(cloud.tables.network.get(input.network_id), 'Network', input.network_id);
  const subnets = cloud.tables.subnet.by('network_id', network.id);
  const wanted: Partial<FixedIp>[] =
    input.fixed_ips ??
    [4, 6]
      .flatMap((family) => subnets.find((one) => one.ip_version === family) ?? [])
      .map(({ id }) => ({ subnet_id: id }));
  const allocate = ({ subnet_id: id, ip_address: address }: Partial<FixedIp>): FixedIp => {
    const subnet =
      subnets.find((one) => (id ? one.id === id : isInCidr(one.cidr, address ?? ''))) ??
      refuse(400, `Invalid input for operation: no such subnet on network ${network.id}.`, 'InvalidInput');
    return {
      subnet_id: subnet.id,
      ip_address: address ?? offsetAddress(subnet.cidr, FIRST_FREE + cloud.count(subnet.id)),
    };
  };
  return cloud.tables.port.add({
    ...createNeutronRow(cloud, project, input),
    network_id: network.id,
    device_id: input.device_id ?? '',
    device_owner: input.device_owner ?? '',
    fixed_ips: wanted.map(allocate),
    security_groups: [...(input.security_groups ?? [])],
    allowed_address_pairs: input.allowed_address_pairs ?? [],
    admin_state_up: input.admin_state_up ?? true,
    status: 'DOWN',
    'binding:host_id': '',
    ...pick(input, 'dns_name', 'dns_domain'),
  });
}

export function isOnSubnet(port: Port, subnetId: string): boolean {
  return port.fixed_ips.some((address) => address.subnet_id === subnetId);
}
