import { dnsZone } from './dns-zone.ts';
import { createRecordActions, describeRecord } from './shared/dns.ts';
import { type AzureKind, DNS_API } from './shared/kind.ts';

export const dnsRecord: AzureKind = {
  ...DNS_API,
  name: 'dns-record',
  type: 'Microsoft.Network/dnsZones/*',
  listing: { under: dnsZone.name, path: 'recordsets', otherPath: 'all' },
  nesting: 'cascades',
  actions: createRecordActions,
  describe: describeRecord('ARecords.ipv4Address', 'AAAARecords.ipv6Address', 'CNAMERecord.cname', 'targetResource.id'),
};
