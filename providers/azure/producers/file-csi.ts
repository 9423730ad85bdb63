import { parseName, parseType } from '../client/ids.ts';
import { inherit } from '../links.ts';
import type { Producer, ScannedResource, ScanView, Subject } from './producer.ts';

const ZONE = /^privatelink\.(file|blob)\.core\./i;

/** The Azure File and Azure Blob CSI drivers, which make storage accounts. Neither names a cluster. */
export const fileCsi: Producer = {
  name: 'file-csi',
  source: 'https://github.com/kubernetes-sigs/azurefile-csi-driver/tree/master/pkg/azurefile',
  hasMade: isDriversAccount,
  describe: {
    'storage-account': (subject) =>
      isDriversAccount(subject) ? { groupEvidence: 'storage account of the Azure File CSI driver in' } : undefined,
  },
  relate: relatePrivateShares,
};

/** The older tag could be anybody's, so the name has to be one that the driver generates too. */
function isDriversAccount({ kind, tags, record }: Subject): boolean {
  if (kind !== 'storage-account') return false;
  if (tags.get('k8s-azure-created-by') === 'azure') return true;
  return tags.get('created-by') === 'azure' && /^(f|fuse|nfs|ds)[0-9a-f]{5,}$/.test(record.name);
}

const getAccountName = ({ facts }: ScannedResource): string => parseName(facts.source ?? '').toLowerCase();

/** For a private share, the drivers make an endpoint, a zone and a link, and tag none of them. */
function relatePrivateShares(scan: ScanView): void {
  const all = [...scan.drafts.values()];
  const endpoints = all.filter(isDriversEndpoint);
  for (const endpoint of endpoints) inheritEndpoint(scan, endpoint);
  const zones = all.filter(
    ({ resource, owners }) => resource.kind === 'private-dns-zone' && !owners.length && ZONE.test(resource.name),
  );
  if (!zones.length) return;
  const links = scan.groupByParent('private-dns-link');
  const records = scan.groupByParent('private-dns-record');
  for (const zone of zones) {
    const { key } = zone.resource;
    // A record without an endpoint of the driver's is somebody else's. It gets the empty key, which no cluster owns, so
    // the zone inherits nothing.
    const served = (records.get(key) ?? []).map(({ resource }) => {
      const account = resource.name.toLowerCase().split('.')[0];
      const endpoint = endpoints.find((one) => getAccountName(one) === account)?.resource;
      // Without its endpoint, the record would look like somebody else's.
      if (endpoint) resource.links.push({ relation: 'precedes', to: endpoint.key });
      return endpoint?.key ?? '';
    });
    inheritZone(scan, zone, links.get(key) ?? [], served);
    // The zone may be beside the user's network, where other clusters can start to use it, so this only makes it
    // suspected.
    for (const { resource, group } of endpoints) {
      if (group === zone.group)
        inherit(zone, {
          from: [resource.key],
          evidence: 'the CSI driver creates a zone with this name for',
          onlySuspects: true,
        });
    }
  }
}

function isDriversEndpoint(candidate: ScannedResource): boolean {
  const { facts, resource } = candidate;
  if (resource.kind !== 'private-endpoint' || parseType(facts.source ?? '') !== 'microsoft.storage/storageaccounts')
    return false;
  return resource.name.toLowerCase().replace(/-blob$/, '') === `${getAccountName(candidate)}-pvtendpoint`;
}

function inheritEndpoint(scan: ScanView, endpoint: ScannedResource): void {
  const account = scan.find(endpoint.facts.source);
  const subnet = scan.find(endpoint.facts.uses?.[0]);
  if (account)
    inherit(endpoint, { from: [account.resource.key], evidence: 'private endpoint that the CSI driver created for' });
  if (subnet && subnet !== account && (!account || account.facts.groupEvidence))
    inherit(endpoint, {
      from: [subnet.resource.key],
      evidence: 'private endpoint that the CSI driver created on',
      unlessShared: true,
    });
}

/** A zone belongs to the cluster if it is in the cluster's group and serves nobody else. */
function inheritZone(scan: ScanView, zone: ScannedResource, links: ScannedResource[], endpoints: string[]): void {
  if (!zone.group || !links.length || !links.every(({ resource }) => resource.name.endsWith('-vnetlink'))) return;
  // The zone inherits from its links, so the links must inherit from their networks and not from the zone.
  for (const link of links) {
    const network = scan.find(link.facts.remote);
    if (network) inherit(link, { from: [network.resource.key], evidence: 'DNS link to' });
  }
  inherit(zone, {
    from: [zone.group, ...links.map(({ resource }) => resource.key), ...endpoints],
    evidence: 'DNS zone that the CSI driver created for',
    unlessShared: true,
    outlives: true,
  });
}
