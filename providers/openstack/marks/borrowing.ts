// The tags by which a cluster borrows the user's network or VIP port. They prove no ownership of it.
import { readDeletingTags } from 'cloudreap/plugin';
import type { BaseRecord } from '../client/records.ts';
import { producers } from '../producers/index.ts';
import { readOwnershipTags } from './claims.ts';

export interface BorrowingTag {
  tag: string;
  cluster: string;
  /** The name of the producer that wrote it. */
  producer: string;
}

const BORROWERS = producers.filter(({ borrowingTagSuffixes }) => borrowingTagSuffixes);

/** A cluster that owns the resource deletes it, tags and all, so its own tags are left out. */
export function listBorrowingTags(kind: 'network' | 'port', record: BaseRecord): BorrowingTag[] {
  const tags = record.tags ?? [];
  // A teardown takes its own tag off after the producer's, and may have been interrupted in between.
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
