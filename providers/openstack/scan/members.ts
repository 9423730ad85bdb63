// A load balancer's members are addresses. This finds the ports that have them.
import type { Inspection, SignOfLife } from 'cloudreap/plugin';
import { type Api, path } from '../client/api.ts';
import { ignoreNotFound } from '../client/errors.ts';
import { listByMarker, PAGE_SIZE } from '../client/paging.ts';
import type { LoadBalancer, Member, Port } from '../client/records.ts';
import { readDescription, readTags } from '../marks/claims.ts';
import { parseTime } from '../marks/facts.ts';
import { isForAService, readServiceCluster } from '../marks/services.ts';
import type { Scan } from './context.ts';
import { indexBy, type Listings } from './listings.ts';
import { MONITOR_PORT } from './octavia-ports.ts';
import { findServerOfPort, isInCidr } from './topology.ts';

/** Octavia and Neutron each round their times to a second. */
const CLOCK_SLACK_MS = 2000;

export const findMembers = indexBy('member', (member) => [member.loadBalancerId]);
const findPortsByAddress = indexBy('port', (port) => (port.fixed_ips ?? []).map(({ ip_address }) => ip_address));
const findFloatingIpsByAddress = indexBy('floating-ip', (address) => [address.floating_ip_address]);

/** Each pool costs a request, so members are listed only where they could affect a decision. */
export async function listMembers({ api, signal, isPurge, awaitListing }: Scan): Promise<Member[] | undefined> {
  const [loadBalancers, ports] = await Promise.all([awaitListing('load-balancer'), awaitListing('port')]);
  if (!loadBalancers.length) return undefined;
  const tagged = new Set(ports.flatMap(({ tags }) => readTags(tags).map(({ cluster }) => cluster)));
  const hasMonitors = ports.some(({ name }) => MONITOR_PORT.test(name ?? ''));
  const needsMembers = (loadBalancer: LoadBalancer): boolean =>
    isPurge ||
    (hasMonitors && loadBalancer.provider === 'ovn') ||
    (isDescribedByInstaller(loadBalancer) && !readTags(loadBalancer.tags).length) ||
    (isForAService(loadBalancer) && !tagged.has(readServiceCluster(loadBalancer.name) ?? ''));
  const lists = loadBalancers
    .filter(needsMembers)
    .flatMap(({ id: loadBalancerId, pools = [] }) =>
      pools.map(async ({ id }) =>
        (await listPoolMembers(api, id, signal)).map((member) => ({ ...member, loadBalancerId })),
      ),
    );
  return lists.length ? (await Promise.all(lists)).flat() : undefined;
}

/** The members of a load balancer with an installer's description show which machines belong to the cluster. */
function isDescribedByInstaller(loadBalancer: LoadBalancer): boolean {
  return readDescription('load-balancer', loadBalancer).some(({ nameKind }) => nameKind !== 'controller');
}

export async function listPoolMembers(api: Api, poolId: string, signal: AbortSignal): Promise<Member[]> {
  const listing = { path: path`/lbaas/pools/${poolId}/members`, key: 'members', query: { limit: PAGE_SIZE } };
  return (await ignoreNotFound(listByMarker<Member>(api, listing, signal))) ?? [];
}

/**
 * A node port closes when its Service is deleted. So a healthy member means that the load balancer is still in use,
 * even if Kubernetes has lost track of the Service.
 */
export async function inspectPools(api: Api, poolIds: readonly string[], signal: AbortSignal): Promise<Inspection> {
  const members = (await Promise.all(poolIds.map((id) => listPoolMembers(api, id, signal)))).flat();
  return members.some((member) => member.operating_status === 'ONLINE') ? { inUse: 'has a healthy member' } : {};
}

export function readMemberSubnet(loadBalancer: LoadBalancer, member: Member): string | null | undefined {
  return member.subnet_id ?? loadBalancer.vip_subnet_id;
}

/**
 * Finds a member's port. The address alone is not enough, because many private networks use the same range, and a
 * deleted node's address is reused.
 */
export function findMemberPort(listings: Listings, loadBalancer: LoadBalancer, member: Member): Port | undefined {
  const { address = '' } = member;
  const subnetId = readMemberSubnet(loadBalancer, member);
  const ports = findPortsByAddress(listings, address);
  const onSubnet = ports.find(({ fixed_ips }) =>
    fixed_ips?.some(({ subnet_id, ip_address }) => subnet_id === subnetId && ip_address === address),
  );
  const isNamed = (port: Port): boolean => {
    const node = member.name?.split('.')[0]?.toLowerCase();
    return Boolean(node) && findServerOfPort(listings, port)?.name?.split('.')[0]?.toLowerCase() === node;
  };
  if (onSubnet) return isNewer(onSubnet, member) && !isNamed(onSubnet) ? undefined : onSubnet;
  // An address outside the member's subnet is reached through that subnet, and may be a node's floating IP.
  if (isInCidr(listings.get('subnet', subnetId)?.cidr, address)) return undefined;
  const floating = findFloatingIpsByAddress(listings, address).flatMap(
    ({ port_id }) => listings.get('port', port_id) ?? [],
  );
  const named = [...ports, ...floating].filter(isNamed);
  return named.length === 1 ? named[0] : undefined;
}

/** Nodes on bare metal or in another project have no port here, and only their health checks show them. */
export function findSignOfLife(listings: Listings, loadBalancer: LoadBalancer): SignOfLife | undefined {
  const healthy = findMembers(listings, loadBalancer.id).find(
    (member) => member.operating_status === 'ONLINE' && !findMemberPort(listings, loadBalancer, member),
  );
  return healthy && { reason: `has the healthy member ${healthy.address}`, isCurrent: true };
}

function isNewer(port: Port, member: Member): boolean {
  return Date.parse(parseTime(port.created_at) ?? '') > Date.parse(parseTime(member.created_at) ?? '') + CLOCK_SLACK_MS;
}
