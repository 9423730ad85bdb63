// Neutron's DNS integration, which publishes a floating IP under its own DNS name or under that of its port in
// the domain of the port's network.
import type { Cloud } from '../cloud.ts';
import { createRecordSet } from '../designate.ts';
import type { DnsNamed, FloatingIp, Port } from '../model.ts';

function findName({ tables }: Cloud, address: FloatingIp): DnsNamed {
  if (address.dns_name) return address;
  const port = tables.port.get(address.port_id);
  return { dns_name: port?.dns_name, dns_domain: tables.network.get(port?.network_id)?.dns_domain };
}

function publish(cloud: Cloud, { dns_name: name, dns_domain: domain }: DnsNamed, records: string[]): void {
  const zone = name && records.length ? cloud.tables.zone.all().find((one) => one.name === domain) : undefined;
  if (zone) createRecordSet(cloud, zone, { name: `${name}.${domain}`, type: 'A', records });
}

/** Neutron only logs a failure, such as that of a record that is stuck or that somebody has changed. */
function withdraw(cloud: Cloud, { dns_name: name, dns_domain: domain }: DnsNamed, addresses: string[]): void {
  const all = name ? cloud.tables.recordSet.by('name', `${name}.${domain}`) : [];
  if (all.flatMap(({ records }) => records).join() !== addresses.join()) return;
  for (const record of all) if (!cloud.stuck.has(record.id)) cloud.tables.recordSet.delete(record);
}

export function publishAddress(cloud: Cloud, address: FloatingIp): FloatingIp {
  publish(cloud, findName(cloud, address), [address.floating_ip_address]);
  return address;
}

export function withdrawAddress(cloud: Cloud, address: FloatingIp): void {
  withdraw(cloud, findName(cloud, address), [address.floating_ip_address]);
}

function listPublishedAddresses({ tables }: Cloud, port: Port): string[] {
  return port.fixed_ips.flatMap((one) =>
    tables.subnet.get(one.subnet_id)?.dns_publish_fixed_ip ? one.ip_address : [],
  );
}

export function publishPort(cloud: Cloud, port: Port): Port {
  publish(cloud, port, listPublishedAddresses(cloud, port));
  return port;
}

export function withdrawPort(cloud: Cloud, port: Port): void {
  withdraw(cloud, port, listPublishedAddresses(cloud, port));
}
