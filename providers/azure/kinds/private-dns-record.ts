import { privateDnsZone } from './private-dns-zone.ts';
import { describeRecord, recordActions } from './shared/dns.ts';
import { type AzureKind, PRIVATE_DNS_API } from './shared/kind.ts';

export const privateDnsRecord: AzureKind = {
  ...PRIVATE_DNS_API,
  name: 'private-dns-record',
  type: 'Microsoft.Network/privateDnsZones/*',
  listing: { under: privateDnsZone.name, path: 'ALL', otherPath: 'recordsets' },
  nesting: 'cascades',
  actions: recordActions,
  describe: describeRecord('aRecords.ipv4Address', 'aaaaRecords.ipv6Address', 'cnameRecord.cname'),
};
