// A cluster tags a network or VIP port that the user provided. Such a tag shows use, and does not prove ownership.
import { readDeletingTags } from 'cloudreap/plugin';
import type { BaseRecord } from '../client/records.ts';
import { producers } from '../producers/index.ts';
import { readOwnershipTags } from './claims.ts';

export interface BorrowingTag {
  tag: string;
  cluster: string;
  /** The name of the producer that wrote the tag. */
  producer: string;
}

const BORROWERS = producers.filter(({ borrowingTagSuffixes }) => borrowingTagSuffixes);

/**
 * Lists these tags on a resource. Those of a cluster that owns the resource are omitted, because it is deleted whole.
 */
export function listBorrowingTags(kind: 'network' | 'port', record: BaseRecord): BorrowingTag[] {
  const tags = record.tags ?? [];
  // A teardown removes its own tag after the producer's, and may have been interrupted between the two.
  const clustersBeingDeleted = readDeletingTags(tags).map(({ cluster }) => cluster);
  const found: BorrowingTag[] = [];
  for (const { name: producer, borrowingTagSuffixes: suffixes } of BORROWERS) {
    const suffix = suffixes?.[kind];
    if (!suffix) continue;
    const lent = tags.flatMap((tag) => (tag.endsWith(suffix) ? tag.slice(0, -suffix.length) : []));
    for (const cluster of new Set([...lent, ...clustersBeingDeleted]))
      found.push({ tag: cluster + suffix, cluster, producer });
  }
  const owners = found.length ? readOwnershipTags(kind, record).map(({ cluster }) => cluster) : [];
  return found.filter(({ cluster }) => !owners.includes(cluster));
}
