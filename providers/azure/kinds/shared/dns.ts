import type { Actions } from 'cloudreap/plugin';
import { getTexts } from '../../client/records.ts';
import type { AzureKind, Cloud, Data } from './kind.ts';

export function describeRecord(...targets: string[]): NonNullable<AzureKind['describe']> {
  return (record) => ({ traits: { endpoint: true }, addresses: getTexts(record.properties, ...targets) });
}

/** A zone's own SOA and NS records cannot be deleted, and say nothing about ownership. */
export function isZoneApex(id: string): boolean {
  return /dnszones\/[^/]+\/(soa|ns)\/@$/i.test(id);
}

/**
 * The delete request carries the record's ETag, so Azure itself refuses it if the record has changed since the scan.
 */
export function createRecordActions(_cloud: Cloud, defaults: Actions<Data>): Actions<Data> {
  return { ...defaults, isConditional: ({ data }) => data.etag !== undefined };
}
