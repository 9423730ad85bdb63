// Neutron's DNS integration, which publishes a floating IP under its own DNS name or under that of its port.
import type { Cloud } from '../cloud.ts';
import { createRecordSet } from '../designate.ts';
import type { DnsNamed, FloatingIp } from '../model.ts';

function findName({ tables }: Cloud, address: FloatingIp): DnsNamed {
  if (address.dns_name) return address;
  const port = tables.port.get(address.port_id);
  return { dns_name: port?.dns_name, dns_domain: port?.dns_domain || tables.network.get(port?.network_id)?.dns_domain };
}

export function publishAddress(cloud: Cloud, address: FloatingIp): FloatingIp {
  const { dns_name: name, dns_domain: domain } = findName(cloud, address);
  const zone = name ? cloud.tables.zone.all().find((one) => one.name === domain) : undefined;
  if (zone)
    createRecordSet(cloud, zone, { name: `${name}.${domain}`, type: 'A', records: [address.floating_ip_address] });
  return address;
}

/** Neutron only logs a failure, such as that of a record that is stuck or that somebody has changed. */
export function withdrawAddress(cloud: Cloud, address: FloatingIp): void {
  const { dns_name: name, dns_domain: domain } = findName(cloud, address);
  const all = name ? cloud.tables.recordSet.by('name', `${name}.${domain}`) : [];
  if (all.flatMap(({ records }) => records).join() !== address.floating_ip_address) return;
  for (const record of all) if (!cloud.stuck.has(record.id)) cloud.tables.recordSet.delete(record);
}
