import { pick, refuse } from '../api.ts';
import type { Cloud } from '../cloud.ts';
import type { Input, Network, Port, Subnet, SubnetPool } from '../model.ts';
import { addPort, isOnSubnet } from './port-rows.ts';
import { createNeutronRow, offsetAddress, requireExisting, revise } from './rows.ts';
import { ensureDefaultGroup } from './security-groups.ts';
import { checkNoVpnOnSubnet } from './vpn-checks.ts';

const METADATA_OWNER = 'network:distributed';

const isDeletedWithNetwork = (port: Port): boolean => ['network:dhcp', METADATA_OWNER].includes(port.device_owner);

export function createNetwork(cloud: Cloud, project: string, input: Input<Network>): Network {
  ensureDefaultGroup(cloud, project);
  const network = cloud.tables.network.add({
    ...createNeutronRow(cloud, project, input),
    shared: input.shared ?? false,
    'router:external': input['router:external'] ?? false,
    ...pick(input, 'dns_domain'),
  });
  if (cloud.settings.trunkRule === 'ovn' && cloud.settings.dhcpPorts)
    addPort(cloud, project, {
      network_id: network.id,
      device_owner: METADATA_OWNER,
      device_id: `ovnmeta-${network.id}`,
    });
  return network;
}

export function deleteNetwork(cloud: Cloud, network: Network): void {
  const { port, subnet } = cloud.tables;
  const ports = port.by('network_id', network.id);
  const users = ports.filter((one) => !isDeletedWithNetwork(one)).map(({ id }) => id);
  if (users.length) {
    const reason = `There are one or more ports still in use on the network, id for these ports is: ${users.join(',')}`;
    refuse(409, `Unable to complete operation on network ${network.id}. ${reason}.`, 'NetworkInUse');
  }
  for (const one of subnet.by('network_id', network.id)) checkNoVpnOnSubnet(cloud, one);
  for (const one of ports) port.delete(one);
  for (const one of subnet.by('network_id', network.id)) subnet.delete(one);
  cloud.tables.network.delete(network);
}

export function createSubnet(cloud: Cloud, project: string, input: Input<Subnet, 'network_id'>): Subnet {
  const network = requireExisting(cloud.tables.network.get(input.network_id), 'Network', input.network_id);
  if (input.subnetpool_id)
    requireExisting(cloud.tables.subnetPool.get(input.subnetpool_id), 'SubnetPool', input.subnetpool_id);
  const cidr = input.cidr ?? `${offsetAddress('10.0.0.0', cloud.count('cidr') * 4096)}/20`;
  const subnet = cloud.tables.subnet.add({
    ...createNeutronRow(cloud, project, input),
    network_id: network.id,
    cidr,
    ip_version: cidr.includes(':') ? 6 : 4,
    gateway_ip: input.gateway_ip ?? offsetAddress(cidr, 1),
    enable_dhcp: input.enable_dhcp ?? true,
    subnetpool_id: input.subnetpool_id ?? null,
    ...pick(input, 'dns_publish_fixed_ip'),
  });
  revise(cloud, cloud.tables.network, network);
  if (subnet.enable_dhcp && cloud.settings.dhcpPorts) serveDhcp(cloud, network, subnet);
  return subnet;
}

/** A DHCP agent gets a new port on the subnet. With OVN, the network's one metadata port gets another address. */
function serveDhcp(cloud: Cloud, { id, project_id: project }: Network, subnet: Subnet): void {
  const fixed_ips = [{ subnet_id: subnet.id, ip_address: offsetAddress(subnet.cidr, 2) }];
  const port = cloud.tables.port.first('device_id', `ovnmeta-${id}`);
  if (port) revise(cloud, cloud.tables.port, port, { fixed_ips: [...port.fixed_ips, ...fixed_ips] });
  else addPort(cloud, project, { network_id: id, device_owner: 'network:dhcp', device_id: `dhcp-${id}`, fixed_ips });
}

export function deleteSubnet(cloud: Cloud, subnet: Subnet): void {
  checkNoVpnOnSubnet(cloud, subnet);
  const { port, network } = cloud.tables;
  const ports = port.by('network_id', subnet.network_id).filter((one) => isOnSubnet(one, subnet.id));
  if (!ports.every(isDeletedWithNetwork)) {
    const reason = 'One or more ports have an IP allocation from this subnet';
    refuse(409, `Unable to complete operation on subnet ${subnet.id}: ${reason}.`, 'SubnetInUse');
  }
  for (const one of ports) {
    const fixed_ips = one.fixed_ips.filter(({ subnet_id }) => subnet_id !== subnet.id);
    if (fixed_ips.length || one.device_owner === METADATA_OWNER) revise(cloud, port, one, { fixed_ips });
    else port.delete(one);
  }
  cloud.tables.subnet.delete(subnet);
  revise(cloud, network, requireExisting(network.get(subnet.network_id), 'Network', subnet.network_id));
}

export function createSubnetPool(cloud: Cloud, project: string, input: Input<SubnetPool>): SubnetPool {
  return cloud.tables.subnetPool.add({
    ...createNeutronRow(cloud, project, input),
    prefixes: input.prefixes ?? ['10.0.0.0/8'],
  });
}

export function deleteSubnetPool(cloud: Cloud, pool: SubnetPool): void {
  if (cloud.tables.subnet.first('subnetpool_id', pool.id)) {
    refuse(400, 'Unable to delete subnet pool: Subnet pool has existing allocations.', 'SubnetPoolDeleteError');
  }
  cloud.tables.subnetPool.delete(pool);
}
