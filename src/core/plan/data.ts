import type { ResourceReport } from './result.ts';

/** The volumes, shares, containers and the like that a removal takes. */
export interface DataAtStake {
  count: number;
  gb: number;
  /** How many of them the cloud gives no size for. */
  unsized: number;
}

export function dataIn(entries: readonly Pick<ResourceReport, 'holdsData' | 'dataGb'>[]): DataAtStake {
  const sizes = entries.flatMap(({ holdsData, dataGb }) => (holdsData ? [dataGb] : []));
  const gb = sizes.reduce<number>((sum, size = 0) => sum + size, 0);
  return { count: sizes.length, gb, unsized: sizes.filter((size) => size === undefined).length };
}
