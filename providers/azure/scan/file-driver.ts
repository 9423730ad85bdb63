import { nameOf } from '../client/ids.ts';
import { privateDnsLink } from '../kinds/private-dns-link.ts';
import { privateDnsRecord } from '../kinds/private-dns-record.ts';
import { privateDnsZone } from '../kinds/private-dns-zone.ts';
import { privateEndpoint } from '../kinds/private-endpoint.ts';
import { kindOf } from '../kinds/shared/lookup.ts';
import { storageAccount } from '../kinds/storage-account.ts';
import { childrenByParent, type Draft, type Drafts, inherit, referenced } from './drafts.ts';

const ZONE = /^privatelink\.(file|blob)\.core\./i;

const accountNameOf = ({ facts }: Draft): string => nameOf(facts.source ?? '').toLowerCase();

/** For a private share, the file and blob CSI drivers make an endpoint, a zone and a link, and tag none of them. */
export function relateFileDriver(drafts: Drafts): void {
  const all = [...drafts.values()];
  const endpoints = all.filter(isDriversEndpoint);
  for (const endpoint of endpoints) inheritEndpoint(drafts, endpoint);
  const zones = all.filter(
    ({ kind, resource, owners }) => kind === privateDnsZone && !owners.length && ZONE.test(resource.name),
  );
  if (!zones.length) return;
  const [links, records] = [childrenByParent(drafts, privateDnsLink), childrenByParent(drafts, privateDnsRecord)];
  for (const zone of zones) {
    const { key } = zone.resource;
    // A record that no endpoint of the driver's accounts for is somebody else's, and the empty key is nobody's parent.
    const served = (records.get(key) ?? []).map(({ resource }) => {
      const account = resource.name.toLowerCase().split('.')[0];
      const endpoint = endpoints.find((one) => accountNameOf(one) === account)?.resource;
      // Without its endpoint, the record would look like somebody else's.
      if (endpoint) resource.links.push({ relation: 'precedes', to: endpoint.key });
      return endpoint?.key ?? '';
    });
    inheritZone(drafts, zone, links.get(key) ?? [], served);
    // Beside the user's network, other clusters may come to use it.
    for (const { resource, group } of endpoints) {
      if (group === zone.group)
        inherit(zone, { from: [resource.key], evidence: 'the CSI driver makes such a zone for', onlySuspects: true });
    }
  }
}

function isDriversEndpoint(draft: Draft): boolean {
  const { kind, facts, resource } = draft;
  if (kind !== privateEndpoint || kindOf(facts.source ?? '') !== storageAccount) return false;
  return resource.name.toLowerCase().replace(/-blob$/, '') === `${accountNameOf(draft)}-pvtendpoint`;
}

function inheritEndpoint(drafts: Drafts, endpoint: Draft): void {
  const [account, subnet] = [endpoint.facts.source, endpoint.facts.uses?.[0]].map((id) => referenced(drafts, id));
  if (account) inherit(endpoint, { from: [account.resource.key], evidence: "the CSI driver's endpoint for" });
  if (subnet && subnet !== account && (!account || account.facts.groupEvidence))
    inherit(endpoint, { from: [subnet.resource.key], evidence: "the CSI driver's endpoint on", unlessShared: true });
}

/** It is the cluster's if it lies in the cluster's group and serves nobody else. */
function inheritZone(drafts: Drafts, zone: Draft, links: Draft[], endpoints: string[]): void {
  if (!zone.group || !links.length || !links.every(({ resource }) => resource.name.endsWith('-vnetlink'))) return;
  // The links must not ask the zone whose they are, since the zone asks them.
  for (const link of links) {
    const network = referenced(drafts, link.facts.remote);
    if (network) inherit(link, { from: [network.resource.key], evidence: 'DNS link to' });
  }
  inherit(zone, {
    from: [zone.group, ...links.map(({ resource }) => resource.key), ...endpoints],
    evidence: "the CSI driver's zone for",
    unlessShared: true,
    outlives: true,
  });
}
