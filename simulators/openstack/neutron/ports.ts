import { pick, refuse } from '../api.ts';
import type { Cloud } from '../cloud.ts';
import type { FixedIp, Input, Port } from '../model.ts';
import { publishPort, withdrawAddress, withdrawPort } from './dns.ts';
import { deletePortForwarding, updateFloatingIp } from './floating-ips.ts';
import { addPort, type PortInput } from './port-rows.ts';
import { requireExisting, revise } from './rows.ts';
import { ensureDefaultGroup } from './security-groups.ts';

const SERVICE_OWNER = /^network:(router_|ha_router_|floatingip)/;

function checkGroups(cloud: Cloud, ids: readonly string[] = []): void {
  for (const id of ids) requireExisting(cloud.tables.securityGroup.get(id), 'SecurityGroup', id);
}

export function createPort(cloud: Cloud, project: string, input: PortInput): Port {
  checkGroups(cloud, input.security_groups);
  const trusted = input.device_owner?.startsWith('network:');
  const groups = input.security_groups ?? (trusted ? [] : [ensureDefaultGroup(cloud, project).id]);
  return publishPort(cloud, addPort(cloud, project, { ...input, security_groups: groups }));
}

export function updatePort(cloud: Cloud, port: Port, input: Input<Port>): Port {
  checkGroups(cloud, input.security_groups);
  const changes = pick(
    input,
    'security_groups',
    'device_id',
    'device_owner',
    'admin_state_up',
    'allowed_address_pairs',
  );
  return revise(cloud, cloud.tables.port, port, changes);
}

/** Neutron deletes a port even if a server or a load balancer is using it. */
export function deletePort(cloud: Cloud, port: Port): void {
  const { trunk, router, floatingIp, portForwarding } = cloud.tables;
  const asParent = trunk.first('port_id', port.id);
  const asSubport = trunk.first('subport', port.id);
  if (asParent) {
    refuse(409, `Port ${port.id} is currently a parent port for trunk ${asParent.id}.`, 'PortInUseAsTrunkParent');
  }
  if (asSubport) refuse(409, `Port ${port.id} is currently a subport for trunk ${asSubport.id}.`, 'PortInUseAsSubPort');
  if (SERVICE_OWNER.test(port.device_owner) && (router.get(port.device_id) ?? floatingIp.get(port.device_id))) {
    const reason = `has device owner ${port.device_owner}`;
    refuse(409, `Port ${port.id} cannot be deleted directly via the port API: ${reason}.`, 'ServicePortInUse');
  }
  for (const address of floatingIp.by('port_id', port.id)) {
    // Unlike an update of the floating IP, this also withdraws a record that is under the floating IP's own name.
    withdrawAddress(cloud, address);
    updateFloatingIp(cloud, address, { port_id: null });
  }
  for (const forwarding of portForwarding.by('internal_port_id', port.id)) deletePortForwarding(cloud, forwarding);
  withdrawPort(cloud, port);
  cloud.tables.port.delete(port);
}

export function bindPort(cloud: Cloud, port: Port, server: { id: string; zone: string } | undefined): void {
  revise(cloud, cloud.tables.port, port, {
    device_id: server?.id ?? '',
    device_owner: server ? `compute:${server.zone}` : '',
    status: server ? 'ACTIVE' : 'DOWN',
    'binding:host_id': server ? 'compute-0' : '',
  });
}

export function requireFirstAddress(port: Port): FixedIp {
  return port.fixed_ips[0] ?? refuse(400, `Port ${port.id} requires a FixedIP in order to be used.`, 'BadRequest');
}
