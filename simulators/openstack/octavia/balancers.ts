import { refuse } from '../api.ts';
import { findSecretByRef } from '../barbican.ts';
import type { Cloud } from '../cloud.ts';
import type { Input, Listener, LoadBalancer, Member, Pool, Tagged } from '../model.ts';
import { deletePort, requireFirstAddress } from '../neutron/ports.ts';
import { dropPorts, plug, prepareVipPort, requireNetworkId, syncMonitorPorts } from './ports.ts';

type MemberInput = Input<Member, 'address'>;
type ListenerInput = Input<Listener> & { default_pool?: Input<Pool> & { members?: MemberInput[] } };
export type BalancerInput = Input<LoadBalancer, 'vip_subnet_id'> & { listeners?: ListenerInput[] };
export type PoolInput = Input<Pool> & { listener_id?: string };

const createTaggedRow = (cloud: Cloud, project: string, input: Input<Tagged>): Tagged => ({
  ...cloud.row(project, input),
  tags: [...(input.tags ?? [])],
});

function setPending(cloud: Cloud, balancer: LoadBalancer, status: string): void {
  balancer.provisioning_status = status;
  balancer.updated_at = cloud.timestamp();
  cloud.later(cloud.settings.buildMs, () => {
    if (balancer.provisioning_status === status) balancer.provisioning_status = 'ACTIVE';
  });
}

/** A balancer takes one change at a time, to itself or to a child. */
export function change<T>(cloud: Cloud, balancerId: string | undefined, work: (balancer: LoadBalancer) => T): T {
  const balancer = cloud.tables.loadBalancer.get(balancerId) ?? refuse(404, `Load Balancer ${balancerId} not found.`);
  if (balancer.provisioning_status !== 'ACTIVE')
    refuse(409, `Load Balancer ${balancer.id} is immutable and cannot be updated.`);
  const result = work(balancer);
  setPending(cloud, balancer, 'PENDING_UPDATE');
  return result;
}

export function createLoadBalancer(cloud: Cloud, project: string, input: BalancerInput): LoadBalancer {
  const { vip_subnet_id: subnet, vip_port_id: given, provider = 'amphora' } = input;
  const reserved = given
    ? (cloud.tables.port.get(given) ?? refuse(400, `Validation failure: Port ${given} not found.`))
    : undefined;
  const row = { ...createTaggedRow(cloud, project, input), provider, vip_subnet_id: subnet };
  const vip = prepareVipPort(cloud, row, reserved);
  const balancer = cloud.tables.loadBalancer.add({
    ...row,
    provisioning_status: 'PENDING_CREATE',
    vip_port_id: vip.id,
    vip_network_id: requireNetworkId(cloud, subnet),
    vip_address: requireFirstAddress(vip).ip_address,
    amphora_id: cloud.uuid(),
  });
  const pairs = cloud.settings.vrrpAddressPairs ? [{ ip_address: balancer.vip_address }] : [];
  plug(cloud, balancer, subnet, 'vrrp', { security_groups: vip.security_groups, allowed_address_pairs: pairs });
  for (const { default_pool: wanted, ...fields } of input.listeners ?? []) {
    const listener = addListener(cloud, balancer, fields);
    if (!wanted) continue;
    const pool = addPool(cloud, balancer, wanted, listener);
    for (const member of wanted.members ?? []) addMember(cloud, balancer, pool.id, member);
  }
  setPending(cloud, balancer, 'PENDING_CREATE');
  return balancer;
}

function findMissingSecret(cloud: Cloud, refs: readonly (string | null)[]): string | null | undefined {
  return refs.find((ref) => ref && !findSecretByRef(cloud, ref));
}

function checkSecrets(cloud: Cloud, refs: readonly (string | null)[]): void {
  const missing = findMissingSecret(cloud, refs);
  if (missing) refuse(400, `Could not retrieve certificate: ['${missing}']`);
}

function refuseUnsupported(what: string): never {
  return refuse(501, `Provider 'ovn' does not support a requested option: OVN provider does not support ${what}`);
}

function addListener(cloud: Cloud, balancer: LoadBalancer, input: Input<Listener>): Listener {
  const { protocol = 'TCP', default_tls_container_ref = null, sni_container_refs = [] } = input;
  checkSecrets(cloud, [default_tls_container_ref, ...sni_container_refs]);
  if (balancer.provider === 'ovn' && !['TCP', 'UDP', 'SCTP'].includes(protocol))
    refuseUnsupported(`${protocol} protocol`);
  const taken = cloud.tables.listener.by('loadbalancer_id', balancer.id).map((listener) => listener.protocol_port);
  const port = input.protocol_port ?? Math.max(442, ...taken) + 1;
  if (taken.includes(port))
    refuse(409, `Another Listener on this Load Balancer is already using protocol_port ${port}`);
  return cloud.tables.listener.add({
    ...createTaggedRow(cloud, balancer.project_id, input),
    loadbalancer_id: balancer.id,
    protocol,
    protocol_port: port,
    default_tls_container_ref,
    sni_container_refs,
    default_pool_id: input.default_pool_id ?? null,
  });
}

export function createListener(cloud: Cloud, input: Input<Listener, 'loadbalancer_id'>): Listener {
  return change(cloud, input.loadbalancer_id, (balancer) => addListener(cloud, balancer, input));
}

function addPool(cloud: Cloud, balancer: LoadBalancer, input: Input<Pool>, listener: Listener | undefined): Pool {
  const isOvn = balancer.provider === 'ovn';
  const { lb_algorithm = isOvn ? 'SOURCE_IP_PORT' : 'ROUND_ROBIN', tls_container_ref = null } = input;
  checkSecrets(cloud, [tls_container_ref]);
  if (isOvn && lb_algorithm !== 'SOURCE_IP_PORT') refuseUnsupported(`${lb_algorithm} algorithm`);
  const pool = cloud.tables.pool.add({
    ...createTaggedRow(cloud, balancer.project_id, input),
    loadbalancer_id: balancer.id,
    protocol: input.protocol ?? 'TCP',
    lb_algorithm,
    tls_container_ref,
    healthmonitor_id: null,
  });
  if (listener) listener.default_pool_id = pool.id;
  return pool;
}

export function createPool(cloud: Cloud, input: PoolInput): Pool {
  const listener = cloud.tables.listener.get(input.listener_id);
  return change(cloud, listener?.loadbalancer_id ?? input.loadbalancer_id, (balancer) =>
    addPool(cloud, balancer, input, listener),
  );
}

function addMember(cloud: Cloud, balancer: LoadBalancer, pool: string, input: MemberInput): Member {
  if (input.subnet_id) plug(cloud, balancer, input.subnet_id, 'member');
  const member = cloud.tables.member.add({
    ...createTaggedRow(cloud, balancer.project_id, input),
    pool_id: pool,
    address: input.address,
    protocol_port: input.protocol_port ?? 30_443,
    subnet_id: input.subnet_id ?? null,
  });
  syncMonitorPorts(cloud, balancer, [member]);
  return member;
}

export function createMember(cloud: Cloud, input: Input<Member, 'pool_id' | 'address'>): Member {
  return change(cloud, cloud.tables.pool.get(input.pool_id)?.loadbalancer_id, (balancer) =>
    addMember(cloud, balancer, input.pool_id, input),
  );
}

/** The simulator stores a health monitor only as an id in its pool. */
export function createMonitor(cloud: Cloud, poolId: string): string {
  const pool = cloud.tables.pool.get(poolId) ?? refuse(404, `Pool ${poolId} not found.`);
  if (pool.healthmonitor_id) refuse(409, 'This pool already has a health monitor');
  return change(cloud, pool.loadbalancer_id, (balancer) => {
    pool.healthmonitor_id = cloud.uuid();
    syncMonitorPorts(cloud, balancer, cloud.tables.member.by('pool_id', pool.id));
    return pool.healthmonitor_id;
  });
}

/** Deletes a pool, and unplugs the amphora from networks on which no member is left. */
export function dropPool(cloud: Cloud, balancer: LoadBalancer, pool: Pool): void {
  const { listener, member, port } = cloud.tables;
  const dropped = member.by('pool_id', pool.id);
  for (const one of dropped) member.delete(one);
  for (const one of listener.by('loadbalancer_id', balancer.id))
    if (one.default_pool_id === pool.id) one.default_pool_id = null;
  cloud.tables.pool.delete(pool);
  syncMonitorPorts(cloud, balancer, dropped);
  const members = cloud.tables.pool.by('loadbalancer_id', balancer.id).flatMap(({ id }) => member.by('pool_id', id));
  const needed = [balancer.vip_network_id, ...members.map((one) => cloud.tables.subnet.get(one.subnet_id)?.network_id)];
  for (const one of port.by('device_id', balancer.amphora_id))
    if (!needed.includes(one.network_id)) deletePort(cloud, one);
}

function reap(cloud: Cloud, balancer: LoadBalancer): void {
  const { listener, pool } = cloud.tables;
  for (const one of pool.by('loadbalancer_id', balancer.id)) dropPool(cloud, balancer, one);
  for (const one of listener.by('loadbalancer_id', balancer.id)) listener.delete(one);
  dropPorts(cloud, balancer);
  cloud.tables.loadBalancer.delete(balancer);
}

export function deleteLoadBalancer(cloud: Cloud, balancer: LoadBalancer, cascade: boolean): void {
  const { id, provisioning_status: status } = balancer;
  const hasChildren =
    cloud.tables.listener.first('loadbalancer_id', id) ?? cloud.tables.pool.first('loadbalancer_id', id);
  if (hasChildren && !cascade) refuse(400, `Validation failure: Cannot delete Load Balancer ${id} with children`);
  if (status !== 'ACTIVE' && status !== 'ERROR') refuse(409, `Invalid state ${status} of loadbalancer resource ${id}`);
  balancer.provisioning_status = 'PENDING_DELETE';
  // Octavia's worker first reads the listeners' certificates. If one is missing, it fails and the delete never ends.
  const listeners = cloud.tables.listener.by('loadbalancer_id', id);
  if (
    findMissingSecret(
      cloud,
      listeners.flatMap((one) => [one.default_tls_container_ref, ...one.sni_container_refs]),
    )
  )
    return;
  cloud.finishDelete('loadBalancer', id, {
    done: () => reap(cloud, balancer),
    fails: () => (balancer.provisioning_status = 'ERROR'),
    returns: () => (balancer.provisioning_status = 'ACTIVE'),
  });
}
