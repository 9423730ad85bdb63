// How ports tie the project together. Several kinds need the same answers.
import { BlockList, isIPv6 } from 'node:net';
import { type LoadBalancer, type Port, projectOf, type Server } from '../client/records.ts';
import { indexBy, type Listings } from './listings.ts';
import { loadBalancerOfVip } from './octavia-ports.ts';

/** Neutron's Open vSwitch driver will not delete a trunk while its parent port is bound. */
export const TRUNK_IN_USE = 'trunk-in-use';

const ROUTER_INTERFACE = /^network:(router_interface(_distributed)?|ha_router_replicated_interface)$/;

export const portsOfDevice = indexBy('port', (port) => [port.device_id]);
export const addressesOnPort = indexBy('floating-ip', (address) => [address.port_id]);
export const portsInGroup = indexBy('port', (port) => port.security_groups ?? []);
export const trunksOnParent = indexBy('trunk', (trunk) => [trunk.port_id]);
export const trunksWithSubport = indexBy('trunk', (trunk) => (trunk.sub_ports ?? []).map(({ port_id }) => port_id));
/** A subport bears no sign of its own until it is bound, but its parent names it even when trunks cannot be listed. */
export const parentsOfSubport = indexBy(
  'port',
  (record) => record.trunk_details?.sub_ports?.map(({ port_id }) => port_id) ?? [],
);
export const balancersWithVip = indexBy('load-balancer', (loadBalancer) => [loadBalancer.vip_port_id]);
const interfacesOnSubnet = indexBy('port', (port) => (isRouterInterface(port) ? subnetsOf(port) : []));

export function subnetsOf({ fixed_ips: addresses = [] }: Port): string[] {
  return [...new Set(addresses.map(({ subnet_id }) => subnet_id))];
}

export function isRouterInterface({ device_owner: owner }: Port): boolean {
  return ROUTER_INTERFACE.test(owner ?? '');
}

/** An interface that this project can take off its router. Any other is just somebody's port. */
export function isOwnInterface(listings: Listings, port: Port): boolean {
  const router = listings.get('router', port.device_id);
  return (
    isRouterInterface(port) &&
    (router !== undefined || (!listings.has('router') && projectOf(port) === listings.projectId))
  );
}

export function isServerPort({ device_owner: owner, device_id: device }: Port): boolean {
  return Boolean(device) && (owner ?? '').startsWith('compute:');
}

/** A VIP port that somebody made beforehand and lent to these load balancers. */
export function borrowersOfPort(listings: Listings, port: Port | undefined): readonly LoadBalancer[] {
  return port && loadBalancerOfVip(port) === undefined ? balancersWithVip(listings, port.id) : [];
}

export function serverOf(listings: Listings, port: Port | undefined): Server | undefined {
  return port && listings.get('server', port.device_id);
}

/** The interfaces through which a router reaches one of a port's addresses. */
export function interfacesBetween(
  listings: Listings,
  routerId: string | null | undefined,
  port: Port | undefined,
  address?: string | null,
): string[] {
  const addresses = (port?.fixed_ips ?? []).filter(({ ip_address }) => !address || ip_address === address);
  const interfaces = addresses.flatMap(({ subnet_id }) => interfacesOnSubnet(listings, subnet_id));
  return interfaces.filter(({ device_id }) => device_id === routerId).map(({ id }) => id);
}

/** The interfaces that a port's traffic leaves by. */
export function gatewaysOf(listings: Listings, port: Port): string[] {
  return subnetsOf(port).flatMap((subnetId) => gatewaysOn(listings, subnetId));
}

export function gatewaysOn(listings: Listings, subnetId: string): string[] {
  const interfaces = interfacesOnSubnet(listings, subnetId);
  const address = listings.get('subnet', subnetId)?.gateway_ip;
  const gateways = interfaces.filter(({ fixed_ips }) => fixed_ips?.some(({ ip_address }) => ip_address === address));
  return (gateways.length ? gateways : interfaces).map(({ id }) => id);
}

export function contains(cidr: string | undefined, address: string): boolean {
  const [base = '', bits] = (cidr ?? '').split('/');
  const family = isIPv6(base) ? 'ipv6' : 'ipv4';
  try {
    const range = new BlockList();
    range.addSubnet(base, Number(bits), family);
    return range.check(address, family);
  } catch {
    return false;
  }
}
