import type { Gap } from '../../plugin/index.ts';

/** The volumes, shares, containers and the like that a removal takes. */
export interface DataAtStake {
  count: number;
  gb: number;
  /** How many of them the cloud gives no size for. */
  unsized: number;
  /** The listings that failed and the services that were skipped, if any. There may be more data than was counted. */
  unlisted?: string[];
}

/** Each one counts, since a listing of any kind can hide data or what shows whose it is. */
export function listUnread(gaps: readonly Gap[], skipped: readonly string[]): string[] | undefined {
  const unread = [...new Set([...gaps.map(({ scope }) => scope), ...skipped])];
  return unread.length ? unread : undefined;
}

export function sumData(entries: readonly { holdsData?: boolean; dataGb?: number }[]): DataAtStake {
  const sizes = entries.flatMap(({ holdsData, dataGb }) => (holdsData ? [dataGb] : []));
  const gb = sizes.reduce<number>((sum, size = 0) => sum + size, 0);
  return { count: sizes.length, gb, unsized: sizes.filter((size) => size === undefined).length };
}
