import { type AzureKind, DNS_API } from './shared/kind.ts';

export const dnsZone: AzureKind = {
  ...DNS_API,
  name: 'dns-zone',
  type: 'Microsoft.Network/dnsZones',
  listing: 'always',
  servesManagedClusters: true,
};
