import { append, groupBy } from 'cloudreap/plugin';
import { isSameId, parseGroupId, parseName } from '../client/ids.ts';
import { dnsRecord } from '../kinds/dns-record.ts';
import { dnsZone } from '../kinds/dns-zone.ts';
import { privateDnsRecord } from '../kinds/private-dns-record.ts';
import { privateDnsZone } from '../kinds/private-dns-zone.ts';
import { publicIp } from '../kinds/public-ip.ts';
import { toListingScope } from '../kinds/shared/lookup.ts';
import { inherit, link } from '../links.ts';
import { isApiHostOf, listDomains } from '../marks/names.ts';
import { INSTALLER_PREFIX } from '../producers/openshift-installer.ts';
import type { ScanOptions } from '../settings.ts';
import { type Draft, type Drafts, findParent, isInManagedGroup } from './drafts.ts';
import { toChildScope } from './scopes.ts';

/**
 * Matches the host name of a public IP, `<label>.<region>.cloudapp...`. The installer uses the infra id as the label of
 * the API's address.
 */
const AZURE_HOST = /^([a-z0-9-]+)\.[a-z0-9]+\.cloudapp\.(azure\.com|usgovcloudapi\.net|chinacloudapi\.cn)$/;
const MISSING_TAG = `the metadata ${INSTALLER_PREFIX}<id>`;

const getName = ({ resource }: Draft): string => resource.name.toLowerCase();
const getRecordType = ({ resource }: Draft): string => resource.id.split('/').at(-2)?.toLowerCase() ?? '';
const isAddress = (recordSet: Draft): boolean => ['a', 'aaaa', 'cname'].includes(getRecordType(recordSet));
const getAddresses = ({ facts }: Draft): string[] =>
  (facts.addresses ?? []).map((address) => address.toLowerCase().replace(/\.$/, ''));
const listKeys = (drafts: Draft[]): string[] => [...new Set(drafts.map(({ resource }) => resource.key))];

function addNeeds({ resource }: Draft, scopes: readonly string[]): void {
  resource.needs = [...(resource.needs ?? []), ...scopes];
}

/** The resources that can show which cluster a public DNS record belongs to. */
interface Surroundings {
  /** The public IPs in this subscription that the record points at. */
  targets: Draft[];
  /** The private records with the same name. `zones` has every private zone that could contain such a record. */
  counterparts: Draft[];
  zones: Draft[];
}

/**
 * Some installers do not tag their public DNS records. An untagged record belongs to a cluster only while it points at
 * that cluster.
 */
export function relateRecords(drafts: Drafts, { baseDomainResourceGroup }: ScanOptions): void {
  const byKind = groupBy(drafts.values(), ({ kind }) => kind);
  const publicZones = groupBy(byKind.get(dnsZone) ?? [], getName);
  const privateZones = groupBy(byKind.get(privateDnsZone) ?? [], getName);
  const privateRecords = byKind.get(privateDnsRecord) ?? [];
  const counterpartsByName = groupBy(privateRecords.filter(isAddress), getName);
  const addresses = new Map<string, Draft[]>();
  for (const draft of byKind.get(publicIp) ?? [])
    for (const value of getAddresses(draft)) append(addresses, value, draft);

  // The private zone and the cluster's public IPs are the only evidence for untagged public records. They must
  // therefore be kept while the public records cannot be listed.
  const listPublicZoneScopes = (draft: Draft): string[] => {
    const zones = listDomains(getName(draft)).flatMap((domain) => publicZones.get(domain) ?? []);
    return [
      toListingScope(dnsZone.name),
      toListingScope(publicIp.name),
      ...zones.map(({ resource }) => toChildScope(dnsRecord, resource.id)),
    ];
  };
  const addressesByOwner = groupBy(byKind.get(publicIp) ?? [], ({ owners }) => owners[0] ?? '');
  for (const recordSet of privateRecords) addNeeds(recordSet, listPublicZoneScopes(recordSet));
  for (const zone of byKind.get(privateDnsZone) ?? []) {
    const listings = listPublicZoneScopes(zone);
    addNeeds(zone, listings);
    for (const address of zone.owners.flatMap((owner) => addressesByOwner.get(owner) ?? []))
      addNeeds(address, [
        ...listings,
        toListingScope(privateDnsZone.name),
        toChildScope(privateDnsRecord, zone.resource.id),
      ]);
  }

  for (const recordSet of (byKind.get(dnsRecord) ?? []).filter(isAddress)) {
    const { resource } = recordSet;
    const targets = getAddresses(recordSet).flatMap((value) => addresses.get(value) ?? []);
    // The record is deleted first. Otherwise its name would point at whoever gets the address next.
    for (const target of targets) link(resource, 'precedes', target.resource);
    if (recordSet.owners.length) {
      // Somebody may have pointed the record at another cluster, which does not change the tag in its metadata.
      for (const { owners, resource: address } of targets)
        if (owners.some((owner) => !recordSet.owners.includes(owner))) link(address, 'keeps', resource);
      continue;
    }
    const counterparts = counterpartsByName.get(getName(recordSet)) ?? [];
    const zones = counterparts.flatMap(
      (counterpart) => privateZones.get(getName(findParent(drafts, counterpart) ?? counterpart)) ?? [],
    );
    const around = { targets, counterparts, zones };
    addHints(drafts, recordSet, around);
    const isInBaseDomain =
      !baseDomainResourceGroup || isSameId(parseName(parseGroupId(resource.id) ?? ''), baseDomainResourceGroup);
    if (!isInBaseDomain || recordSet.shared) continue;
    addNeeds(recordSet, [toListingScope(publicIp.name)]);
    if (!claimByLabel(recordSet, around)) inheritFromCounterparts(recordSet, around, addresses);
  }
}

function findHostLabel(recordSet: Draft): string | undefined {
  return getRecordType(recordSet) === 'cname' ? AZURE_HOST.exec(getAddresses(recordSet)[0] ?? '')?.[1] : undefined;
}

/** Flags a record that a teardown would leave dangling as suspected, even if its public IP is already deleted. */
function addHints(drafts: Drafts, recordSet: Draft, { targets, zones }: Surroundings): void {
  const { claims } = recordSet.resource;
  const isTaken = targets.some(({ owners }) => owners.length);
  for (const target of isTaken ? targets : zones) {
    const { owners, resource } = target;
    const evidence = `it has no ownership tag, but ${isTaken ? 'points to' : 'has a matching record in'} ${resource.kind} ${resource.name}`;
    // The user creates the DNS records of a managed cluster, so no tag is missing from them. A local name keeps an
    // audit from reporting them as leaks while the cluster runs.
    const naming = isInManagedGroup(drafts, target) ? ({ nameKind: 'local' } as const) : undefined;
    for (const cluster of owners) claims.push({ cluster, strength: 'hint', evidence, ...naming });
  }
  const cluster = findHostLabel(recordSet);
  if (cluster === undefined || isTaken) return;
  const evidence =
    `it has no ownership tag, but points to ${getAddresses(recordSet)[0]}, ` +
    'which anyone can register after it is released';
  claims.push({ cluster, strength: 'hint', evidence, onlyIfKnown: true });
}

/**
 * Claims a record `api.<name>.<base domain>` that points at `<id>.<region>.cloudapp...`. Such a record needs no other
 * evidence, so it is still found after the cluster's resource group has been deleted.
 */
function claimByLabel(recordSet: Draft, { targets }: Surroundings): boolean {
  const cluster = findHostLabel(recordSet);
  if (cluster === undefined || !isApiHostOf(getName(recordSet), cluster)) return false;
  if (!targets.every(({ owners }) => owners.includes(cluster))) return false;
  const evidence = `it has the name of the cluster's API, and points to ${getAddresses(recordSet)[0]}`;
  recordSet.resource.claims.push({ cluster, strength: 'name', nameKind: 'id', evidence, onlyIfKnown: true });
  recordSet.resource.missingMark = MISSING_TAG;
  return true;
}

function inheritFromCounterparts(
  recordSet: Draft,
  { targets, counterparts, zones }: Surroundings,
  addresses: Map<string, Draft[]>,
): void {
  const values = getAddresses(recordSet);
  // The installer writes a public CNAME beside a private A record.
  const fitsType =
    getRecordType(recordSet) === 'cname' ||
    counterparts.some((counterpart) => getRecordType(counterpart) === getRecordType(recordSet));
  const isKnown = (value: string): boolean =>
    addresses.has(value) || counterparts.some((counterpart) => getAddresses(counterpart).includes(value));
  if (!zones.length || !fitsType || !values.length || !values.every(isKnown)) return;
  inherit(recordSet, {
    from: listKeys([...counterparts, ...zones, ...targets]),
    evidence: 'public DNS record that matches',
  });
  for (const counterpart of counterparts)
    link(recordSet.resource, 'keeps', counterpart.resource, { sameCluster: true });
  addNeeds(recordSet, [toListingScope(privateDnsZone.name)]);
  recordSet.resource.missingMark = MISSING_TAG;
}
