import type { AuditedCluster, AuditedTarget, AuditGap, AuditPart, ListedResource } from './types.ts';

export type ListedCluster = Pick<
  AuditedCluster,
  'target' | 'id' | 'state' | 'createdAt' | 'ageSeconds' | 'machines' | 'total' | 'owner' | 'protection' | 'cost'
>;

/** The report of `cloudreap list`, exactly as `--format json` prints it. */
export interface ListReport {
  schemaVersion: 1;
  type: 'list';
  outcome: 'found' | 'nothing-found' | 'incomplete';
  exitCode: 0 | 1;
  targets: AuditedTarget[];
  gaps: AuditGap[];
  notes: string[];
  clusters: ListedCluster[];
  /** It is absent without a price list. */
  currency?: string;
  /** It is present only if every resource was asked for. */
  resources?: ListedResource[];
}

/** Keeps the resources of one cluster or group together. Plain comparison is used because a list can be very long. */
function compareResources(a: ListedResource, b: ListedResource): number {
  for (const field of ['cluster', 'category', 'group', 'kind', 'name'] as const) {
    const [first, second] = [a[field], b[field]];
    if (first !== second) return second === undefined || (first !== undefined && first < second) ? -1 : 1;
  }
  return 0;
}

export function assembleList(parts: readonly AuditPart[], listsResources = false): ListReport {
  const gaps = parts.flatMap((part) => part.gaps);
  const clusters = parts
    .flatMap((part) => part.clusters)
    .map(({ target, id, state, createdAt, ageSeconds, machines, total, owner, protection, cost }) => ({
      target,
      id,
      state,
      createdAt,
      ageSeconds,
      machines,
      total,
      owner,
      protection,
      cost,
    }));
  const resources = listsResources
    ? parts.flatMap(({ inventory = [] }) => inventory.toSorted(compareResources))
    : undefined;
  const outcomeIfComplete = (resources ?? clusters).length ? 'found' : 'nothing-found';
  return {
    schemaVersion: 1,
    type: 'list',
    outcome: gaps.length ? 'incomplete' : outcomeIfComplete,
    exitCode: gaps.length ? 1 : 0,
    targets: parts.map(({ target }) => target),
    gaps,
    notes: [...new Set(parts.flatMap(({ notes }) => notes))],
    clusters,
    currency: parts.find(({ cost }) => cost)?.cost?.currency,
    resources,
  };
}
