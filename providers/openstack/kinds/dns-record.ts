import {
  type Claim,
  type FreshFacts,
  type Inheritance,
  type Link,
  looksGenerated,
  type Resource,
  resourceKey,
  STAMP_KEY,
} from 'cloudreap/plugin';
import { path } from '../client/api.ts';
import { ignoreNotFound } from '../client/errors.ts';
import { readProjectId, type RecordSet } from '../client/records.ts';
import type { Scan } from '../scan/context.ts';
import { findOwnerRecord, type OwnerRecord } from '../scan/dns-owners.ts';
import { findPublisher, listAddressHolders, listFloatingIpKeys, listReceivers } from '../scan/dns-targets.ts';
import type { Listings } from '../scan/listings.ts';
import { buildCall, IF_DNS_REFUSED, listDns, showDns } from './shared/designate.ts';
import { linkTo, type OpenStackKind, requireListings } from './shared/kind.ts';
import { describeUntagged } from './shared/untagged.ts';

interface Data {
  path: string;
  values: string;
}

type Evidence = Pick<Resource, 'claims' | 'producer'> & { inherits: Inheritance[] };

/** One record set in Designate: all the values of one name and type. */
export const dnsRecord: OpenStackKind<Data> = {
  name: 'dns-record',
  service: 'dns',
  lists: { 'dns-record': list },
  ifRefused: IF_DNS_REFUSED,
  describe: (listings) => listings.all('dns-record').map((record) => describe(listings, record)),
  actions: (api, cloud) => ({
    unguarded: true,
    async reread({ claims, data }, { signal }): Promise<FreshFacts<Data>[]> {
      const fresh = await showDns<RecordSet>(cloud, data.path, signal);
      if (!fresh) return [];
      const facts = describeUntagged('dns-record', fresh);
      // Both the owner id and the addresses are values, so any change to them ends what the scan proved.
      if (joinValues(fresh) !== data.values) return [{ ...facts, inherits: [], data }];
      return [{ ...facts, claims: [...facts.claims, ...claims.filter(({ strength }) => strength !== 'mark')], data }];
    },
    async remove({ data }, { signal }): Promise<'gone'> {
      await api.delete(buildCall(cloud, data.path), signal);
      return 'gone';
    },
    async stamp({ data }, { cluster, signal }): Promise<void> {
      const body = { description: `${STAMP_KEY}=${cluster}` };
      await ignoreNotFound(api.call({ ...buildCall(cloud, data.path), method: 'PUT', body }, signal));
    },
  }),
};

/** Designate itself manages a zone's SOA record and its own NS records, and deletes them with the zone. */
async function list(scan: Scan): Promise<RecordSet[] | undefined> {
  if (!(await scan.awaitListing('dns-zone')).length) return undefined;
  const isZonesOwn = ({ type, name, zone_name }: RecordSet): boolean =>
    type === 'SOA' || (type === 'NS' && name === zone_name);
  const all = await listDns<RecordSet>(scan, 'recordsets');
  return all.filter((record) => readProjectId(record) === scan.cloud.projectId && !isZonesOwn(record));
}

function joinValues({ records }: RecordSet): string {
  return (records ?? []).toSorted().join('\n');
}

function describe(listings: Listings, record: RecordSet): Resource<Data> {
  const resource = describeUntagged('dns-record', record);
  const ownerRecord = findOwnerRecord(listings, record);
  const { claims = [], inherits = [], producer } = ownerRecord ? weigh(listings, record, ownerRecord) : {};
  const publisher = ownerRecord ? undefined : findPublisher(listings, record);
  const holders = listAddressHolders(listings, record);
  if (publisher) inherits.push({ from: [publisher], evidence: 'published by Neutron for', outlives: true });
  if (holders.length) inherits.push({ from: holders, evidence: 'it points only at', onlySuspects: true });
  return {
    ...resource,
    producer: producer ?? (publisher && 'neutron'),
    claims: [...resource.claims, ...claims],
    inherits,
    links: [
      ...linkTo('dies-with', 'dns-zone', [record.zone_id]),
      // A floating IP is what shows where the record leads, and somebody else may get it once it is released.
      ...(ownerRecord?.subjects ?? [])
        .flatMap((subject) => listFloatingIpKeys(listings, subject))
        .map((to): Link => ({ relation: 'precedes', to })),
      // Neutron removes the record with its port or floating IP. Older releases give up if it is already gone, and
      // leave the PTR record behind. So the record comes second, and is deleted here only if Neutron has failed to.
      ...(publisher
        ? [
            { relation: 'uses' as const, from: publisher, to: resource.key },
            { relation: 'keeps' as const, to: publisher, sameCluster: true },
          ]
        : []),
    ],
    // These listings show whether the record now points at something that is not the cluster's.
    needs: requireListings({ 'floating-ip': true, port: true, 'load-balancer': true }),
    endpoint: true,
    mirrored: 'a DNS zone can serve clusters anywhere, so the cluster may be running in another project or region',
    data: { path: path`/zones/${record.zone_id}/recordsets/${record.id}`, values: joinValues(record) },
  };
}

/**
 * Works out what an owner record proves about itself, or about one of its subjects. A cluster that replaces another is
 * often given the same owner id. So if the subjects lead to anything in this project, the cluster must own that too.
 */
function weigh(listings: Listings, record: RecordSet, ownerRecord: OwnerRecord): Evidence {
  const { txt, producer, owner, subjects, reading, isShared } = ownerRecord;
  const evidence = `${producer} recorded the owner id ${owner}`;
  const claims = claimOwner(ownerRecord, evidence);
  const hints = claims.map((claim): Claim => ({ ...claim, strength: 'hint' }));
  const txtKey = resourceKey('dns-record', txt.id);
  if (record !== txt) return { producer, claims: hints, inherits: [{ from: [txtKey], evidence: `${evidence} in` }] };
  if (isShared) return { producer, claims: hints, inherits: [] };
  const from = [...new Set(subjects.flatMap((subject) => listReceivers(listings, subject)))];
  if (!from.length) return { producer, claims: reading === 'prefixed' ? hints : claims, inherits: [] };
  const rule = { from, evidence: `${evidence} for a name that leads to` };
  return {
    producer,
    claims: hints,
    inherits: [
      { ...rule, only: owner },
      { ...rule, onlySuspects: true },
    ],
  };
}

/**
 * A zone may serve clusters that this scan cannot see. So an owner id never makes a cluster appear, and one that is not
 * a cluster's id counts only as an alias.
 */
function claimOwner({ owner: cluster, isDefaultOwner }: OwnerRecord, evidence: string): Claim[] {
  const claim: Claim = { cluster, strength: 'name', evidence, nameKind: 'controller', onlyIfKnown: true };
  if (looksGenerated(cluster)) return [claim];
  const asAlias = { ...claim, onlyAsAlias: true };
  return isDefaultOwner ? [asAlias] : [{ ...claim, nameKind: 'id' }, asAlias];
}
