import { parseParentId } from '../client/ids.ts';
import { privateDnsZone } from './private-dns-zone.ts';
import { createRecordActions, describeRecord } from './shared/dns.ts';
import { type AzureKind, PRIVATE_DNS_API } from './shared/kind.ts';

const readAddresses = describeRecord('aRecords.ipv4Address', 'aaaaRecords.ipv6Address', 'cnameRecord.cname');

export const privateDnsRecord: AzureKind = {
  ...PRIVATE_DNS_API,
  name: 'private-dns-record',
  type: 'Microsoft.Network/privateDnsZones/*',
  listing: { under: privateDnsZone.name, path: 'ALL', otherPath: 'recordsets' },
  nesting: 'cascades',
  actions: createRecordActions,
  describe: (record) => ({
    ...readAddresses(record),
    serves: [parseParentId(record.id) ?? ''],
    unusedEvidence: 'its zone is not linked to any network',
  }),
};
