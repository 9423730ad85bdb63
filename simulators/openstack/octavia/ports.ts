// This file creates and deletes the Neutron resources that each Octavia provider needs for a load balancer.
import { refuse } from '../api.ts';
import { type Cloud, SERVICE_PROJECT } from '../cloud.ts';
import type { LoadBalancer, Member, Port } from '../model.ts';
import { addPort } from '../neutron/port-rows.ts';
import { createPort, deletePort, updatePort } from '../neutron/ports.ts';
import { createSecurityGroup, deleteSecurityGroup } from '../neutron/security-groups.ts';

type NewBalancer = Pick<LoadBalancer, 'id' | 'project_id' | 'provider' | 'vip_subnet_id'>;

const MONITOR_OWNER = 'ovn-lb-hm:distributed';

export function requireNetworkId(cloud: Cloud, subnetId: string): string {
  return (
    cloud.tables.subnet.get(subnetId)?.network_id ?? refuse(400, `Validation failure: Subnet ${subnetId} not found.`)
  );
}

const locateOnSubnet = (cloud: Cloud, subnet: string): { network_id: string; fixed_ips: { subnet_id: string }[] } => ({
  network_id: requireNetworkId(cloud, subnet),
  fixed_ips: [{ subnet_id: subnet }],
});

/** A port that the user reserved keeps its name and owner. An amphora's group replaces the groups that it had. */
export function prepareVipPort(cloud: Cloud, balancer: NewBalancer, reserved: Port | undefined): Port {
  const { id, project_id: project } = balancer;
  const location = locateOnSubnet(cloud, balancer.vip_subnet_id);
  if (balancer.provider === 'ovn')
    return reserved ?? createPort(cloud, project, { name: `ovn-lb-vip-${id}`, ...location });
  const security_groups = [createSecurityGroup(cloud, SERVICE_PROJECT, { name: `lb-${id}` }).id];
  if (reserved) return updatePort(cloud, reserved, { security_groups });
  const device = { device_id: `lb-${id}`, device_owner: 'Octavia', admin_state_up: false };
  return addPort(cloud, project, { name: `octavia-lb-${id}`, ...location, ...device, security_groups });
}

/** Gives the amphora a port on a subnet's network. The port belongs to Octavia's project. */
export function plug(cloud: Cloud, balancer: LoadBalancer, subnet: string, role: string, fields?: Partial<Port>): void {
  const amphora = balancer.amphora_id;
  const place = locateOnSubnet(cloud, subnet);
  if (balancer.provider === 'ovn') return;
  if (cloud.tables.port.by('device_id', amphora).some((port) => port.network_id === place.network_id)) return;
  const device = { device_id: amphora, device_owner: 'compute:nova' };
  addPort(cloud, SERVICE_PROJECT, { name: `octavia-lb-${role}-${amphora}`, ...place, ...device, ...fields });
}

function listMonitoredMembers({ tables }: Cloud): Member[] {
  return tables.pool
    .all()
    .filter((pool) => pool.healthmonitor_id && tables.loadBalancer.get(pool.loadbalancer_id)?.provider === 'ovn')
    .flatMap(({ id }) => tables.member.by('pool_id', id));
}

/**
 * OVN has one port on each subnet with monitored members. Only the subnets of `members` are checked, so a port that was
 * leaked on another subnet remains.
 */
export function syncMonitorPorts(cloud: Cloud, balancer: LoadBalancer, members: readonly Member[]): void {
  if (balancer.provider !== 'ovn' || cloud.settings.release === 'zed') return;
  const monitored = new Set(listMonitoredMembers(cloud).map((member) => member.subnet_id));
  for (const subnet of members.flatMap((member) => member.subnet_id ?? [])) {
    const name = `ovn-lb-hm-${subnet}`;
    const port = cloud.tables.port.first('device_id', name);
    if (port && !monitored.has(subnet)) deletePort(cloud, port);
    if (!port && monitored.has(subnet))
      addPort(cloud, balancer.project_id, {
        name,
        ...locateOnSubnet(cloud, subnet),
        device_id: name,
        device_owner: MONITOR_OWNER,
      });
  }
}

export function dropPorts(cloud: Cloud, balancer: LoadBalancer): void {
  const { port, securityGroup } = cloud.tables;
  const vip = port.get(balancer.vip_port_id);
  const ports = [...(vip ? [vip] : []), ...port.by('device_id', balancer.amphora_id)];
  const group = ports
    .flatMap((one) => one.security_groups.map((id) => securityGroup.get(id)))
    .find((one) => one?.name === `lb-${balancer.id}`);
  for (const one of ports) {
    const isOctavias = one !== vip || one.device_owner === 'Octavia' || one.name === `ovn-lb-vip-${balancer.id}`;
    if (isOctavias) deletePort(cloud, one);
    else updatePort(cloud, one, { security_groups: one.security_groups.filter((id) => id !== group?.id) });
  }
  if (group) deleteSecurityGroup(cloud, group);
}
