// Ports that the cloud makes for something else. They are not deleted directly while that is there.
import { resourceKey } from 'cloudreap/plugin';
import { type LoadBalancer, type Port, projectOf } from '../client/records.ts';
import { readMarks } from '../marks/claims.ts';
import { findReservingServer, hasSubportOwner } from '../marks/producers.ts';
import { type Derivation, indexBy, type Listings } from './listings.ts';
import { membersOf, subnetOfMember } from './members.ts';
import { loadBalancerOfVip, MONITOR_PORT } from './octavia-ports.ts';
import {
  balancersWithVip,
  isServerPort,
  parentsOfSubport,
  portsOfDevice,
  trunksOnParent,
  trunksWithSubport,
} from './topology.ts';

type Carrier = 'server' | 'load-balancer' | 'trunk';

const AMPHORA_PORT = /^octavia-lb-(vrrp|member)-/;
const DEVICE_KINDS: Readonly<Record<string, string>> = {
  'network:floatingip': 'floating-ip',
  'network:router_gateway': 'router',
};

const balancersOnNetwork = indexBy('load-balancer', (loadBalancer) => [loadBalancer.vip_network_id]);

/** For each subnet, the ids of the load balancers with a VIP or a member on it. */
const balancersBySubnet: Derivation<Map<string, Set<string>>> = (listings) => {
  const index = new Map<string, Set<string>>();
  for (const loadBalancer of listings.all('load-balancer')) {
    const ofMembers = membersOf(listings, loadBalancer.id).map((member) => subnetOfMember(loadBalancer, member));
    for (const subnet of [loadBalancer.vip_subnet_id, ...ofMembers]) {
      if (subnet) index.set(subnet, (index.get(subnet) ?? new Set()).add(loadBalancer.id));
    }
  }
  return index;
};

/** Octavia runs its amphorae in a project of its own, which their VRRP ports give away. */
const octaviaProjects: Derivation<Set<string | undefined>> = (listings) => {
  const owners = listings.all('port').flatMap((port) => (AMPHORA_PORT.test(port.name ?? '') ? [projectOf(port)] : []));
  return new Set(owners.filter((owner) => owner !== listings.projectId));
};

/** DHCP, metadata and similar ports, which Neutron removes with their network and which hold nothing. */
export function isPlumbing({ device_owner: owner }: Port): boolean {
  return /^network:(dhcp|distributed|router_centralized_snat|router_ha_interface|floatingip_agent_gateway)$/.test(
    owner ?? '',
  );
}

/**
 * If what a port of this project was made for is seen not to exist: the scope that shows it. The listings of servers
 * and load balancers ask about each one that a port names and they lack.
 */
export function vanishedCarrier(listings: Listings, port: Port): Carrier | undefined {
  if (projectOf(port) !== listings.projectId) return undefined;
  const lacks = (scope: Carrier, ids: readonly (string | null | undefined)[]): Carrier | undefined =>
    listings.has(scope) && !ids.some((id) => listings.get(scope, id)) ? scope : undefined;
  const loadBalancers = balancersOf(listings, port);
  if (loadBalancers) return lacks('load-balancer', loadBalancers);
  if (parentsOfSubport(listings, port.id).length || trunksWithSubport(listings, port.id).length) return undefined;
  if (hasSubportOwner(port) && !listings.get('server', port.device_id)) return lacks('trunk', [port.device_id]);
  const server = isServerPort(port) ? port.device_id : findReservingServer(port);
  return server ? lacks('server', [server]) : undefined;
}

/** The keys of what the cloud made a port for. Undefined for an ordinary port, and for one that has outlived it. */
export function carriersOf(listings: Listings, port: Port): string[] | undefined {
  const deviceKind = DEVICE_KINDS[port.device_owner ?? ''];
  if (deviceKind) return [resourceKey(deviceKind, port.device_id ?? '')];
  if (vanishedCarrier(listings, port)) return undefined;
  const loadBalancers = balancersOf(listings, port);
  if (loadBalancers) return loadBalancers.map((id) => resourceKey('load-balancer', id));
  return isNovaMade(listings, port) ? [resourceKey('server', port.device_id ?? '')] : undefined;
}

/** Nova leaves no sign on its own ports but that they are bare. If a bare one outlives its server, the next scan sees it. */
function isNovaMade(listings: Listings, port: Port): boolean {
  const isBare = !port.name && !port.description && !readMarks('port', port).length;
  return (
    isServerPort(port) && isBare && projectOf(port) === listings.projectId && !trunksOnParent(listings, port.id).length
  );
}

function balancersOf(listings: Listings, port: Port): string[] | undefined {
  const hasOctaviasOwner = port.device_owner === 'Octavia';
  const vipOf = loadBalancerOfVip(port);
  if (vipOf !== undefined) return [balancersWithVip(listings, port.id)[0]?.id ?? vipOf];
  const monitored = MONITOR_PORT.exec(port.name ?? '')?.[1];
  if (monitored !== undefined) {
    // A cloud can give the OVN provider another name, so the others count only where none has this one.
    const onSubnet = [...(listings.derive(balancersBySubnet).get(monitored) ?? [])];
    const ofOvn = onSubnet.filter((id) => listings.get('load-balancer', id)?.provider === 'ovn');
    return ofOvn.length ? ofOvn : onSubnet;
  }
  const isAmphoras = isServerPort(port) && listings.derive(octaviaProjects).has(projectOf(port));
  const isOctavias = hasOctaviasOwner || isAmphoras || AMPHORA_PORT.test(port.name ?? '');
  return isOctavias ? amphoraLoadBalancers(listings, port).map(({ id }) => id) : undefined;
}

/** A member cannot list amphorae, so this goes from the surest sign to the weakest. */
function amphoraLoadBalancers(listings: Listings, port: Port): readonly LoadBalancer[] {
  const siblings = port.device_id ? portsOfDevice(listings, port.device_id) : [port];
  const byVip = siblings.flatMap(({ network_id, allowed_address_pairs: pairs }) =>
    balancersOnNetwork(listings, network_id).filter(({ vip_address }) =>
      pairs?.some(({ ip_address }) => ip_address === vip_address),
    ),
  );
  if (byVip.length) return byVip;
  const vrrp = siblings.find(({ name }) => name?.startsWith('octavia-lb-vrrp-'));
  if (vrrp) return balancersOnNetwork(listings, vrrp.network_id);
  // An amphora needs no second port on the network of its own VIP.
  return listings
    .all('load-balancer')
    .filter(({ vip_network_id: network }) => !port.device_id || network !== port.network_id);
}
