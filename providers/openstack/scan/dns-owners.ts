// This file pairs the TXT records in which a DNS controller records an owner with the records that they are about.
import { append } from 'cloudreap/plugin';
import type { RecordSet } from '../client/records.ts';
import { producers } from '../producers/index.ts';
import type { DnsSubject } from '../producers/producer.ts';
import { type Derivation, indexBy, type Listings } from './listings.ts';

export interface OwnerRecord {
  txt: RecordSet;
  producer: string;
  owner: string;
  isDefaultOwner: boolean;
  /** The records that it is about. They may have been deleted already. */
  subjects: readonly RecordSet[];
  reading?: DnsSubject['reading'];
  /** The TXT record has other values too, which would be deleted with it. */
  isShared: boolean;
}

const CONTROLLERS = producers.flatMap(({ name, dns }) => (dns ? { ...dns, producer: name } : []));

const findRecords = indexBy('dns-record', ({ zone_id, name, type }) => [`${zone_id} ${name.toLowerCase()} ${type}`]);

function readOwnerRecord(listings: Listings, txt: RecordSet): OwnerRecord | undefined {
  const values = txt.type === 'TXT' ? (txt.records ?? []) : [];
  for (const { producer, readOwner, defaultOwner, listSubjects } of CONTROLLERS) {
    const owner = values.map(readOwner).find(Boolean);
    if (owner === undefined) continue;
    const readings = listSubjects(txt.name.toLowerCase()).map(({ name, types, reading }) => ({
      reading,
      subjects: types.flatMap((type) => findRecords(listings, `${txt.zone_id} ${name} ${type}`)),
    }));
    const [first = { subjects: [] }, second] = readings.filter(({ subjects }) => subjects.length);
    // If the name fits two records, it proves as little as a name with a prefix does.
    const found = second ? { ...first, reading: 'prefixed' as const } : first;
    return { txt, producer, owner, isDefaultOwner: owner === defaultOwner, isShared: values.length > 1, ...found };
  }
  return undefined;
}

/** Indexes each owner record by its own id and by the ids of its subjects. */
const indexOwnerRecords: Derivation<Map<string, OwnerRecord[]>> = (listings) => {
  const index = new Map<string, OwnerRecord[]>();
  for (const txt of listings.all('dns-record')) {
    const found = readOwnerRecord(listings, txt);
    if (found) for (const { id } of [txt, ...found.subjects]) append(index, id, found);
  }
  return index;
};

/** Finds the owner record that this record is, or else the one that its controller would believe about it. */
export function findOwnerRecord(listings: Listings, { id }: RecordSet): OwnerRecord | undefined {
  const all = listings.derive(indexOwnerRecords).get(id) ?? [];
  return (
    all.find(({ txt }) => txt.id === id) ??
    all.find(({ reading }) => reading === 'typed') ??
    all.find(({ reading }) => reading === 'plain') ??
    all[0]
  );
}
