import type { AuditedCluster, AuditedTarget, AuditGap, AuditPart } from './types.ts';

export type ListedCluster = Pick<
  AuditedCluster,
  'target' | 'id' | 'state' | 'createdAt' | 'ageSeconds' | 'machines' | 'total' | 'owner' | 'protection'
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
}

export function assembleList(parts: readonly AuditPart[]): ListReport {
  const gaps = parts.flatMap((part) => part.gaps);
  const clusters = parts
    .flatMap((part) => part.clusters)
    .map(({ target, id, state, createdAt, ageSeconds, machines, total, owner, protection }) => ({
      target,
      id,
      state,
      createdAt,
      ageSeconds,
      machines,
      total,
      owner,
      protection,
    }));
  const outcomeIfComplete = clusters.length ? 'found' : 'nothing-found';
  return {
    schemaVersion: 1,
    type: 'list',
    outcome: gaps.length ? 'incomplete' : outcomeIfComplete,
    exitCode: gaps.length ? 1 : 0,
    targets: parts.map(({ target }) => target),
    gaps,
    notes: [...new Set(parts.flatMap(({ notes }) => notes))],
    clusters,
  };
}
