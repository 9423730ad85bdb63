// The cloud creates some ports for a parent, such as a router or a load balancer. cloudreap does not delete such a port
// directly while its parent exists.
import { resourceKey } from 'cloudreap/plugin';
import { type LoadBalancer, type Port, readProjectId } from '../client/records.ts';
import { readOwnershipTags } from '../marks/claims.ts';
import { findReservingServer, hasSubportOwner } from '../marks/producers.ts';
import { type Derivation, indexBy, type Listings } from './listings.ts';
import { findMembers, readMemberSubnet } from './members.ts';
import { MONITOR_PORT, readVipLoadBalancerId } from './octavia-ports.ts';
import { findShareNetworksOfPort } from './share-servers.ts';
import {
  findLoadBalancersWithVip,
  findParentsOfSubport,
  findPortsOfDevice,
  findTrunksOnParent,
  findTrunksWithSubport,
  isServerPort,
} from './topology.ts';

type ParentKind = 'server' | 'load-balancer' | 'trunk';

const AMPHORA_PORT = /^octavia-lb-(vrrp|member)-/;
const DEVICE_KINDS: Readonly<Record<string, string>> = {
  'network:floatingip': 'floating-ip',
  'network:router_gateway': 'router',
};

const findLoadBalancersOnNetwork = indexBy('load-balancer', (loadBalancer) => [loadBalancer.vip_network_id]);

/** For each subnet, the ids of the load balancers with a VIP or a member on it. */
const indexLoadBalancersBySubnet: Derivation<Map<string, Set<string>>> = (listings) => {
  const index = new Map<string, Set<string>>();
  for (const loadBalancer of listings.all('load-balancer')) {
    const ofMembers = findMembers(listings, loadBalancer.id).map((member) => readMemberSubnet(loadBalancer, member));
    for (const subnet of [loadBalancer.vip_subnet_id, ...ofMembers]) {
      if (subnet) index.set(subnet, (index.get(subnet) ?? new Set()).add(loadBalancer.id));
    }
  }
  return index;
};

/** Octavia runs its amphorae in a project of its own. The project of their VRRP ports shows which one that is. */
const findOctaviaProjects: Derivation<Set<string | undefined>> = (listings) => {
  const owners = listings
    .all('port')
    .flatMap((port) => (AMPHORA_PORT.test(port.name ?? '') ? [readProjectId(port)] : []));
  return new Set(owners.filter((owner) => owner !== listings.projectId));
};

/**
 * Whether this is a DHCP, metadata or similar port. Neutron deletes those with their network, and they block nothing.
 */
export function isInternalPort({ device_owner: owner }: Port): boolean {
  return /^network:(dhcp|distributed|router_centralized_snat|router_ha_interface|floatingip_agent_gateway)$/.test(
    owner ?? '',
  );
}

/**
 * If a port of this project was created for a parent that no longer exists, this returns the parent's kind. The
 * listings can be trusted for this, because servers and load balancers that a port names are also read by id.
 */
export function findDeletedParent(listings: Listings, port: Port): ParentKind | undefined {
  if (readProjectId(port) !== listings.projectId) return undefined;
  const lacks = (scope: ParentKind, ids: readonly (string | null | undefined)[]): ParentKind | undefined =>
    listings.has(scope) && !ids.some((id) => listings.get(scope, id)) ? scope : undefined;
  const loadBalancers = findLoadBalancerIds(listings, port);
  if (loadBalancers) return lacks('load-balancer', loadBalancers);
  if (findParentsOfSubport(listings, port.id).length || findTrunksWithSubport(listings, port.id).length)
    return undefined;
  if (hasSubportOwner(port) && !listings.get('server', port.device_id)) return lacks('trunk', [port.device_id]);
  const server = isServerPort(port) ? port.device_id : findReservingServer(port);
  return server ? lacks('server', [server]) : undefined;
}

/**
 * Returns the keys of the resources that the cloud created a port for. It returns undefined for an ordinary port, and
 * for a port whose parent has been deleted.
 */
export function findParents(listings: Listings, port: Port): string[] | undefined {
  const deviceKind = DEVICE_KINDS[port.device_owner ?? ''];
  if (deviceKind) return [resourceKey(deviceKind, port.device_id ?? '')];
  const shareNetworks = findShareNetworksOfPort(listings, port);
  if (shareNetworks) return shareNetworks.map(({ id }) => resourceKey('share-network', id));
  if (findDeletedParent(listings, port)) return undefined;
  const loadBalancers = findLoadBalancerIds(listings, port);
  if (loadBalancers) return loadBalancers.map((id) => resourceKey('load-balancer', id));
  return isNovaMade(listings, port) ? [resourceKey('server', port.device_id ?? '')] : undefined;
}

/**
 * A port that Nova created is recognised only by having no name, description or ownership tag. If such a port outlives
 * its server after all, the next scan finds it.
 */
function isNovaMade(listings: Listings, port: Port): boolean {
  const isBare = !port.name && !port.description && !readOwnershipTags('port', port).length;
  return (
    isServerPort(port) &&
    isBare &&
    readProjectId(port) === listings.projectId &&
    !findTrunksOnParent(listings, port.id).length
  );
}

function findLoadBalancerIds(listings: Listings, port: Port): string[] | undefined {
  const hasOctaviasOwner = port.device_owner === 'Octavia';
  const vipOf = readVipLoadBalancerId(port);
  if (vipOf !== undefined) return [findLoadBalancersWithVip(listings, port.id)[0]?.id ?? vipOf];
  const monitored = MONITOR_PORT.exec(port.name ?? '')?.[1];
  if (monitored !== undefined) {
    // A cloud can rename the OVN provider, so all load balancers on the subnet count if none has the provider `ovn`.
    const onSubnet = [...(listings.derive(indexLoadBalancersBySubnet).get(monitored) ?? [])];
    const ofOvn = onSubnet.filter((id) => listings.get('load-balancer', id)?.provider === 'ovn');
    return ofOvn.length ? ofOvn : onSubnet;
  }
  const isAmphoras = isServerPort(port) && listings.derive(findOctaviaProjects).has(readProjectId(port));
  const isOctavias = hasOctaviasOwner || isAmphoras || AMPHORA_PORT.test(port.name ?? '');
  return isOctavias ? findAmphoraLoadBalancers(listings, port).map(({ id }) => id) : undefined;
}

/** A member cannot list amphorae, so this infers an amphora's load balancers, trying the strongest evidence first. */
function findAmphoraLoadBalancers(listings: Listings, port: Port): readonly LoadBalancer[] {
  const siblings = port.device_id ? findPortsOfDevice(listings, port.device_id) : [port];
  const byVip = siblings.flatMap(({ network_id, allowed_address_pairs: pairs }) =>
    findLoadBalancersOnNetwork(listings, network_id).filter(({ vip_address }) =>
      pairs?.some(({ ip_address }) => ip_address === vip_address),
    ),
  );
  if (byVip.length) return byVip;
  const vrrp = siblings.find(({ name }) => name?.startsWith('octavia-lb-vrrp-'));
  if (vrrp) return findLoadBalancersOnNetwork(listings, vrrp.network_id);
  // This is a member port. An amphora has none on its VIP's network, which rules those load balancers out.
  return listings
    .all('load-balancer')
    .filter(({ vip_network_id: network }) => !port.device_id || network !== port.network_id);
}
