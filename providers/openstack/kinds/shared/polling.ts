import type { Progress, Resource } from 'cloudreap/plugin';
import type { BaseRecord } from '../../client/records.ts';

/** A listing costs the cloud about as much as one read for this many of its items. */
const ITEMS_PER_READ = 50;
/** How long to wait for a deletion that somebody started before this run, and that may have hung long ago. */
export const FOUND_DELETING_MS = 120_000;
export const OWN_DELETION_MS = 600_000;
/** How long to wait for a resource to leave a transitional state in which it cannot be deleted. */
export const BUSY_PATIENCE_MS = 90_000;

export interface Source<Item> {
  /** The number of items that a listing would return. */
  size: number;
  list(): Promise<Item[]>;
  show(id: string): Promise<Item | undefined>;
  readProgress(item: Item): Progress;
}

/** Polls many resources with one listing. A few resources in a large project are read one by one instead. */
export async function pollMany<Item extends BaseRecord>(
  resources: readonly Resource[],
  source: Source<Item>,
): Promise<Map<string, Progress>> {
  const isListingCheaper = resources.length > 1 && source.size <= resources.length * ITEMS_PER_READ;
  const items = isListingCheaper ? await source.list() : await Promise.all(resources.map(({ id }) => source.show(id)));
  const byId = new Map(items.map((item) => [item?.id, item]));
  return new Map(
    resources.map(({ key, id }) => {
      const item = byId.get(id);
      return [key, item ? source.readProgress(item) : 'gone'];
    }),
  );
}
