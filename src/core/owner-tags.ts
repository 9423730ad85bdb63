import type { Resource } from '../plugin/index.ts';
import { standsAlone } from './audit/summary.ts';
import { listSome } from './inventory.ts';
import { listLabelValues } from './keep.ts';
import type { Ownership } from './ownership/ownership.ts';

const MAX_OWNERS = 3;
/** Without a config that names others, this tag says whose a resource is. */
const DEFAULT_OWNER_TAGS = ['owner'];

/** Names the people or teams that a cluster's resources give under these tag keys. */
export function findOwnerNames(ownership: Ownership, cluster: string, keys?: readonly string[]): string | undefined {
  return readOwnerNames(ownership.listMembers(cluster).filter(standsAlone), keys);
}

export function readOwnerNames(
  own: readonly Resource[],
  keys: readonly string[] = DEFAULT_OWNER_TAGS,
): string | undefined {
  const values = keys.flatMap((key) => own.flatMap(({ labels }) => listLabelValues(labels, key.toLowerCase())));
  return listSome([...new Set(values)].filter(Boolean), MAX_OWNERS) || undefined;
}
