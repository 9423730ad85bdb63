import { standsAlone } from './audit/summary.ts';
import { listSome } from './inventory.ts';
import { listLabelValues } from './keep.ts';
import type { Ownership } from './ownership/ownership.ts';

const MAX_OWNERS = 3;

/** Names the people or teams that a cluster's resources give under these tag keys. */
export function findOwnerNames(ownership: Ownership, cluster: string, keys: readonly string[]): string | undefined {
  const own = ownership.listMembers(cluster).filter(standsAlone);
  const values = keys.flatMap((key) => own.flatMap(({ labels }) => listLabelValues(labels, key.toLowerCase())));
  return listSome([...new Set(values)].filter(Boolean), MAX_OWNERS) || undefined;
}
