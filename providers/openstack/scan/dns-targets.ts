// This file finds the resources that a DNS record points at, and the one that Neutron published it for.
import { isIPv6, SocketAddress } from 'node:net';
import { resourceKey } from 'cloudreap/plugin';
import type { DnsNamed, FloatingIp, Port, RecordSet } from '../client/records.ts';
import { readClaims } from '../marks/claims.ts';
import { indexBy, type Listings } from './listings.ts';
import { findLoadBalancersWithVip } from './topology.ts';

const findFloatingIps = indexBy('floating-ip', (address) => [address.floating_ip_address]);
const findPorts = indexBy('port', ({ fixed_ips = [] }) => fixed_ips.map(({ ip_address }) => ip_address));

/** Designate keeps an IPv6 address as it was typed, and Neutron writes its shortest form. */
function listAddresses({ type, records }: RecordSet): string[] {
  if (type !== 'A' && type !== 'AAAA') return [];
  return (records ?? []).map((address) =>
    isIPv6(address) ? new SocketAddress({ address, family: 'ipv6' }).address : address,
  );
}

function findHolders(listings: Listings, address: string): { floatingIp?: FloatingIp; ports: readonly Port[] } {
  const [floatingIp] = findFloatingIps(listings, address);
  return { floatingIp, ports: floatingIp ? [] : findPorts(listings, address) };
}

/** Lists the keys of the floating IPs and ports that have the record's addresses. It is empty if one has no holder. */
export function listAddressHolders(listings: Listings, record: RecordSet): string[] {
  const holders = listAddresses(record).map((address) => {
    const { floatingIp, ports } = findHolders(listings, address);
    return floatingIp ? [resourceKey('floating-ip', floatingIp.id)] : ports.map(({ id }) => resourceKey('port', id));
  });
  return holders.every(({ length }) => length) ? [...new Set(holders.flat())] : [];
}

/** Lists the keys of the floating IPs that have one of the record's addresses, and of their associations. */
export function listFloatingIpKeys(listings: Listings, record: RecordSet): string[] {
  return listAddresses(record)
    .flatMap((address) => findFloatingIps(listings, address))
    .flatMap(({ id, port_id: port }) => [
      resourceKey('floating-ip', id),
      resourceKey('address-binding', `${id}:${port}`),
    ]);
}

/**
 * Lists the keys of the load balancers and ports that receive the record's traffic. A floating IP that leads to none of
 * them counts itself, unless it is idle and no cluster's.
 */
export function listReceivers(listings: Listings, record: RecordSet): string[] {
  const toKeys = (portId: string): string[] => {
    const loadBalancers = findLoadBalancersWithVip(listings, portId).map(({ id }) => resourceKey('load-balancer', id));
    return loadBalancers.length ? loadBalancers : [resourceKey('port', portId)];
  };
  return listAddresses(record).flatMap((address) => {
    const { floatingIp, ports } = findHolders(listings, address);
    if (!floatingIp) return ports.flatMap(({ id }) => toKeys(id));
    if (floatingIp.port_id) return toKeys(floatingIp.port_id);
    const isTaken = floatingIp.router_id || readClaims('floating-ip', floatingIp).length > 0;
    return isTaken ? [resourceKey('floating-ip', floatingIp.id)] : [];
  });
}

/**
 * Finds the key of the floating IP or port for which Neutron published the record. A floating IP without a DNS name of
 * its own is published under that of its port. See `_get_requested_state_for_external_dns_service_create` in
 * https://github.com/openstack/neutron/blob/master/neutron/db/dns_db.py
 */
export function findPublisher(listings: Listings, record: RecordSet): string | undefined {
  const hasName = ({ dns_name: name, dns_domain: domain }: DnsNamed): boolean =>
    Boolean(name && domain) && `${name}.${domain}`.toLowerCase() === record.name.toLowerCase();
  const matchPort = (port: Port | undefined, ownDomain?: string | null): string | undefined => {
    const domain = ownDomain || listings.get('network', port?.network_id)?.dns_domain;
    return port && hasName({ dns_name: port.dns_name, dns_domain: domain }) ? resourceKey('port', port.id) : undefined;
  };
  const publishers = listAddresses(record).map((address) => {
    const { floatingIp, ports } = findHolders(listings, address);
    if (!floatingIp) return ports.map((port) => matchPort(port, port.dns_domain)).find(Boolean);
    // The port's own domain applies only to its fixed addresses.
    if (!floatingIp.dns_name) return matchPort(listings.get('port', floatingIp.port_id));
    return hasName(floatingIp) ? resourceKey('floating-ip', floatingIp.id) : undefined;
  });
  return new Set(publishers).size === 1 ? publishers[0] : undefined;
}
