import type { Gap } from '../../plugin/index.ts';

/** The total of the data that a plan deletes: volumes, shares, containers and the like. */
export interface DataTotal {
  count: number;
  gb: number;
  /** How many of them the cloud gives no size for. */
  unsized: number;
  /** The listings that failed and the services that were skipped, if any. There may be more data than was counted. */
  unlisted?: string[];
}

/** Lists every failed listing and skipped service, since any of them can hide data or the evidence of its owner. */
export function listUnread(gaps: readonly Gap[], skipped: readonly string[]): string[] | undefined {
  const unread = [...new Set([...gaps.map(({ scope }) => scope), ...skipped])];
  return unread.length ? unread : undefined;
}

export function sumData(entries: readonly { holdsData?: boolean; dataGb?: number }[]): DataTotal {
  const sizes = entries.flatMap(({ holdsData, dataGb }) => (holdsData ? [dataGb] : []));
  const gb = sizes.reduce<number>((sum, size = 0) => sum + size, 0);
  return { count: sizes.length, gb, unsized: sizes.filter((size) => size === undefined).length };
}
