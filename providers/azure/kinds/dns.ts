import { idsAt, type Item, numberAt, textsAt } from '../client/records.ts';
import { DNS_API, type Facts, PRIVATE_DNS_API, type Spec } from './shared/kind.ts';

const open = { service: 'dns', apiVersion: DNS_API };
const closed = { service: 'dns', apiVersion: PRIVATE_DNS_API };

function recordFacts(...targets: string[]): Spec['describe'] {
  return (item) => ({ traits: { endpoint: true }, addresses: textsAt(item.properties, ...targets) });
}

export const dnsZone: Spec = { ...open, kind: 'dns-zone', type: 'Microsoft.Network/dnsZones', listing: 'always' };

export const dnsRecord: Spec = {
  ...open,
  kind: 'dns-record',
  type: 'Microsoft.Network/dnsZones/*',
  listing: { under: dnsZone.kind, path: 'recordsets', otherPath: 'all' },
  nesting: 'cascades',
  describe: recordFacts('ARecords.ipv4Address', 'AAAARecords.ipv6Address', 'CNAMERecord.cname', 'targetResource.id'),
};

export const privateDnsZone: Spec = {
  ...closed,
  kind: 'private-dns-zone',
  type: 'Microsoft.Network/privateDnsZones',
  listing: 'always',
  describe: (item) => ({ linkCount: numberAt(item, 'properties.numberOfVirtualNetworkLinks') }),
};

export const privateDnsRecord: Spec = {
  ...closed,
  kind: 'private-dns-record',
  type: 'Microsoft.Network/privateDnsZones/*',
  listing: { under: privateDnsZone.kind, path: 'ALL', otherPath: 'recordsets' },
  nesting: 'cascades',
  describe: recordFacts('aRecords.ipv4Address', 'aaaaRecords.ipv6Address', 'cnameRecord.cname'),
};

export const privateDnsLink: Spec = {
  ...closed,
  kind: 'private-dns-link',
  type: 'Microsoft.Network/privateDnsZones/virtualNetworkLinks',
  listing: { under: privateDnsZone.kind, path: 'virtualNetworkLinks' },
  nesting: 'first',
  describe(item: Item): Facts {
    const uses = idsAt(item, 'properties.virtualNetwork');
    return { uses, remote: uses[0] };
  },
};

/** A zone's own SOA and NS records cannot be deleted, and say nothing about anybody. */
export function isZoneApex(id: string): boolean {
  return /dnszones\/[^/]+\/(soa|ns)\/@$/i.test(id);
}
