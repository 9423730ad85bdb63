import { getNumber } from '../client/records.ts';
import { type AzureKind, DNS_API } from './shared/kind.ts';

export const dnsZone: AzureKind = {
  ...DNS_API,
  name: 'dns-zone',
  type: 'Microsoft.Network/dnsZones',
  listing: 'always',
  servesManagedClusters: true,
  describe: (record) => ({
    unusedEvidence:
      getNumber(record, 'properties.numberOfRecordSets') === 2 ? 'it has only its SOA and NS records' : undefined,
  }),
};
