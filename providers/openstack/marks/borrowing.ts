// The tags by which a cluster borrows the user's network or VIP port. They prove no ownership of it.
import type { BaseRecord } from '../client/records.ts';
import { producers } from '../producers/index.ts';
import { readMarks } from './claims.ts';

export interface BorrowingTag {
  tag: string;
  cluster: string;
  /** The name of the producer that wrote it. */
  producer: string;
}

const BORROWERS = producers.filter(({ borrowingTagSuffixes }) => borrowingTagSuffixes);

/** A cluster that owns the resource deletes it, tags and all, so its own tags are left out. */
export function listBorrowingTags(kind: 'network' | 'port', record: BaseRecord): BorrowingTag[] {
  const found: BorrowingTag[] = [];
  for (const { name: producer, borrowingTagSuffixes: suffixes } of BORROWERS) {
    const suffix = suffixes?.[kind];
    for (const tag of record.tags ?? []) {
      if (suffix && tag.endsWith(suffix)) found.push({ tag, cluster: tag.slice(0, -suffix.length), producer });
    }
  }
  const owners = found.length ? readMarks(kind, record).map(({ cluster }) => cluster) : [];
  return found.filter(({ cluster }) => !owners.includes(cluster));
}
