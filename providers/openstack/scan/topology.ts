// This file answers how ports connect a project's resources, which several kinds need to know.
import { BlockList, isIPv6 } from 'node:net';
import { type LoadBalancer, type Network, type Port, readProjectId, type Server } from '../client/records.ts';
import { indexBy, type Listings } from './listings.ts';
import { readVipLoadBalancerId } from './octavia-ports.ts';

/** Neutron's Open vSwitch driver will not delete a trunk while its parent port is bound. */
export const TRUNK_IN_USE = 'trunk-in-use';

const ROUTER_INTERFACE = /^network:(router_interface(_distributed)?|ha_router_replicated_interface)$/;

export const findPortsOfDevice = indexBy('port', (port) => [port.device_id]);
export const findFloatingIpsOnPort = indexBy('floating-ip', (address) => [address.port_id]);
export const findPortsInGroup = indexBy('port', (port) => port.security_groups ?? []);
export const findTrunksOnParent = indexBy('trunk', (trunk) => [trunk.port_id]);
export const findTrunksWithSubport = indexBy('trunk', (trunk) => (trunk.sub_ports ?? []).map(({ port_id }) => port_id));
/** A subport is not recognisable until it is bound, but its parent port names it even if trunks cannot be listed. */
export const findParentsOfSubport = indexBy(
  'port',
  (record) => record.trunk_details?.sub_ports?.map(({ port_id }) => port_id) ?? [],
);
export const findLoadBalancersWithVip = indexBy('load-balancer', (loadBalancer) => [loadBalancer.vip_port_id]);
const findInterfacesOnSubnet = indexBy('port', (port) => (isRouterInterface(port) ? listSubnetIds(port) : []));

export function listSubnetIds({ fixed_ips: addresses = [] }: Port): string[] {
  return [...new Set(addresses.map(({ subnet_id }) => subnet_id))];
}

export function isRouterInterface({ device_owner: owner }: Port): boolean {
  return ROUTER_INTERFACE.test(owner ?? '');
}

/**
 * Whether this project can remove the interface from its router. Any other interface is treated as an ordinary port.
 */
export function isOwnInterface(listings: Listings, port: Port): boolean {
  const router = listings.get('router', port.device_id);
  return (
    isRouterInterface(port) &&
    (router !== undefined || (!listings.has('router') && readProjectId(port) === listings.projectId))
  );
}

/** A shared or external network is there for other projects to use, whether or not one does at the moment. */
export function isOfferedToOthers(network: Network | undefined): boolean {
  return Boolean(network?.shared || network?.['router:external']);
}

export function isServerPort({ device_owner: owner, device_id: device }: Port): boolean {
  return Boolean(device) && (owner ?? '').startsWith('compute:');
}

/** If a user created this port and provided it as a VIP port, this returns the load balancers that use it. */
export function findBorrowersOfPort(listings: Listings, port: Port | undefined): readonly LoadBalancer[] {
  return port && readVipLoadBalancerId(port) === undefined ? findLoadBalancersWithVip(listings, port.id) : [];
}

export function findServerOfPort(listings: Listings, port: Port | undefined): Server | undefined {
  return port && listings.get('server', port.device_id);
}

/** The interfaces through which a router reaches one of a port's addresses. */
export function findInterfacesBetween(
  listings: Listings,
  routerId: string | null | undefined,
  port: Port | undefined,
  address?: string | null,
): string[] {
  const addresses = (port?.fixed_ips ?? []).filter(({ ip_address }) => !address || ip_address === address);
  const interfaces = addresses.flatMap(({ subnet_id }) => findInterfacesOnSubnet(listings, subnet_id));
  return interfaces.filter(({ device_id }) => device_id === routerId).map(({ id }) => id);
}

/** Finds the router interfaces that act as a port's gateways. */
export function findPortGateways(listings: Listings, port: Port): string[] {
  return listSubnetIds(port).flatMap((subnetId) => findSubnetGateways(listings, subnetId));
}

export function findSubnetGateways(listings: Listings, subnetId: string): string[] {
  const interfaces = findInterfacesOnSubnet(listings, subnetId);
  const address = listings.get('subnet', subnetId)?.gateway_ip;
  const gateways = interfaces.filter(({ fixed_ips }) => fixed_ips?.some(({ ip_address }) => ip_address === address));
  return (gateways.length ? gateways : interfaces).map(({ id }) => id);
}

export function isInCidr(cidr: string | undefined, address: string): boolean {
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
