import { append, groupBy } from '../../../src/plugin/index.ts';
import { groupIdOf, nameOf, sameId } from '../client/ids.ts';
import { dnsRecord, dnsZone, privateDnsRecord, privateDnsZone } from '../kinds/dns.ts';
import { scopeOf } from '../kinds/index.ts';
import { publicIp } from '../kinds/public-ip.ts';
import { domainsOf, isDomainOf } from '../marks/names.ts';
import type { ScanOptions } from '../settings.ts';
import { type Entries, type Entry, inherit, link, parentOf } from './drafts.ts';
import { childScope } from './listings.ts';

/** `<label>.<region>.cloudapp...`. The installer gives the API's address the infra id as its label. */
const AZURE_HOST = /^([a-z0-9-]+)\.[a-z0-9]+\.cloudapp\.(azure\.com|usgovcloudapi\.net|chinacloudapi\.cn)$/;
const MISSING_MARK = 'the metadata kubernetes.io_cluster.<id>';

const nameIn = ({ resource }: Entry): string => resource.name.toLowerCase();
const typeIn = ({ resource }: Entry): string => resource.id.split('/').at(-2)?.toLowerCase() ?? '';
const isAddress = (record: Entry): boolean => ['a', 'aaaa', 'cname'].includes(typeIn(record));
const valuesOf = ({ facts }: Entry): string[] =>
  (facts.addresses ?? []).map((address) => address.toLowerCase().replace(/\.$/, ''));
const keysOf = (entries: Entry[]): string[] => [...new Set(entries.map(({ resource }) => resource.key))];

function addNeeds({ resource }: Entry, scopes: readonly string[]): void {
  resource.needs = [...(resource.needs ?? []), ...scopes];
}

/** What surrounds one public record. */
interface Surroundings {
  /** The public addresses here that it points at. */
  targets: Entry[];
  /** Private records of the same name, and every private zone that could hold one. */
  twins: Entry[];
  zones: Entry[];
}

/** Some installers mark no public record. Such a record is the cluster's only while it points at the cluster. */
export function relateRecords(entries: Entries, { baseDomainResourceGroup }: ScanOptions): void {
  const bySpec = groupBy(entries.values(), ({ spec }) => spec);
  const publicZones = groupBy(bySpec.get(dnsZone) ?? [], nameIn);
  const privateZones = groupBy(bySpec.get(privateDnsZone) ?? [], nameIn);
  const privateRecords = bySpec.get(privateDnsRecord) ?? [];
  const twinsByName = groupBy(privateRecords.filter(isAddress), nameIn);
  const addresses = new Map<string, Entry[]>();
  for (const entry of bySpec.get(publicIp) ?? []) for (const value of valuesOf(entry)) append(addresses, value, entry);

  // A private zone and the cluster's addresses are the evidence for those records, so they stay while that is unread.
  const listingsAbove = (entry: Entry): string[] => {
    const zones = domainsOf(nameIn(entry)).flatMap((domain) => publicZones.get(domain) ?? []);
    return [
      scopeOf(dnsZone.kind),
      scopeOf(publicIp.kind),
      ...zones.map(({ resource }) => childScope(dnsRecord, resource.id)),
    ];
  };
  const addressesByOwner = groupBy(bySpec.get(publicIp) ?? [], ({ owners }) => owners[0] ?? '');
  for (const record of privateRecords) addNeeds(record, listingsAbove(record));
  for (const zone of bySpec.get(privateDnsZone) ?? []) {
    const listings = listingsAbove(zone);
    addNeeds(zone, listings);
    for (const address of zone.owners.flatMap((owner) => addressesByOwner.get(owner) ?? []))
      addNeeds(address, [...listings, scopeOf(privateDnsZone.kind), childScope(privateDnsRecord, zone.resource.id)]);
  }

  for (const record of (bySpec.get(dnsRecord) ?? []).filter(isAddress)) {
    const { resource } = record;
    const targets = valuesOf(record).flatMap((value) => addresses.get(value) ?? []);
    // A record that outlives its address hands the name to whoever gets the address next.
    for (const target of targets) link(resource, 'precedes', target.resource);
    if (record.owners.length) {
      // Pointing a record at another cluster leaves its metadata as it was.
      for (const { owners, resource: address } of targets)
        if (owners.some((owner) => !record.owners.includes(owner))) link(address, 'keeps', resource);
      continue;
    }
    const twins = twinsByName.get(nameIn(record)) ?? [];
    const zones = twins.flatMap((twin) => privateZones.get(nameIn(parentOf(entries, twin) ?? twin)) ?? []);
    const around = { targets, twins, zones };
    suspect(record, around);
    const isInBaseDomain =
      !baseDomainResourceGroup || sameId(nameOf(groupIdOf(resource.id) ?? ''), baseDomainResourceGroup);
    if (!isInBaseDomain || record.shared) continue;
    addNeeds(record, [scopeOf(publicIp.kind)]);
    if (!claimByLabel(record, around)) inheritFromTwins(record, around, addresses);
  }
}

function labelOf(record: Entry): string | undefined {
  return typeIn(record) === 'cname' ? AZURE_HOST.exec(valuesOf(record)[0] ?? '')?.[1] : undefined;
}

/** Whatever would be left dangling is named, even when the address has gone. */
function suspect(record: Entry, { targets, zones }: Surroundings): void {
  const { claims } = record.resource;
  const isTaken = targets.some(({ owners }) => owners.length);
  for (const { owners, resource } of isTaken ? targets : zones) {
    const evidence = `it bears no mark, but ${isTaken ? 'points at' : 'has a twin in'} ${resource.kind} ${resource.name}`;
    for (const cluster of owners) claims.push({ cluster, strength: 'hint', evidence });
  }
  const cluster = labelOf(record);
  if (cluster === undefined || isTaken) return;
  const evidence = `it bears no mark, but points at ${valuesOf(record)[0]}, a name that anybody can take once it is free`;
  claims.push({ cluster, strength: 'hint', evidence, onlyIfKnown: true });
}

/** `api.<name>.<base domain>` that leads to `<id>.<region>.cloudapp...` needs no other evidence, so it survives the group's end. */
function claimByLabel(record: Entry, { targets }: Surroundings): boolean {
  const cluster = labelOf(record);
  const domain = /^(?:v6-)?api\.(.+)/.exec(nameIn(record))?.[1];
  if (cluster === undefined || domain === undefined || !isDomainOf(domain, cluster)) return false;
  if (!targets.every(({ owners }) => owners.includes(cluster))) return false;
  const evidence = `it has the name of the cluster's API, and points at ${valuesOf(record)[0]}`;
  record.resource.claims.push({ cluster, strength: 'name', nameKind: 'id', evidence, onlyIfKnown: true });
  record.resource.missingMark = MISSING_MARK;
  return true;
}

function inheritFromTwins(
  record: Entry,
  { targets, twins, zones }: Surroundings,
  addresses: Map<string, Entry[]>,
): void {
  const values = valuesOf(record);
  // The installer writes a public CNAME beside a private A record.
  const fitsType = typeIn(record) === 'cname' || twins.some((twin) => typeIn(twin) === typeIn(record));
  const isKnown = (value: string): boolean =>
    addresses.has(value) || twins.some((twin) => valuesOf(twin).includes(value));
  if (!zones.length || !fitsType || !values.length || !values.every(isKnown)) return;
  inherit(record, { from: keysOf([...twins, ...zones, ...targets]), evidence: 'public twin of' });
  for (const twin of twins) link(record.resource, 'keeps', twin.resource, true);
  addNeeds(record, [scopeOf(privateDnsZone.kind)]);
  record.resource.missingMark = MISSING_MARK;
}
