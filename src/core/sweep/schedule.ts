// Lists the clusters that a sweep is about to destroy. A deletion notice outlasts an outage, so the list has to as well.
import { formatIsoTime } from '../time.ts';
import type { OwnersView } from './owner.ts';
import type { SweptCluster } from './result.ts';
import type { SweptState } from './states.ts';
import type { PendingDeletion, SweepMark } from './types.ts';

const SCHEDULED_STATES: ReadonlySet<SweptState> = new Set([
  'would-mark',
  'marked',
  'waiting',
  'would-destroy',
  'refused',
  'blocked',
  'failed',
]);

export interface ScheduledDeletion
  extends OwnersView,
    Pick<SweptCluster, 'target' | 'id' | 'markedAt' | 'destroyAfter'> {
  state: SweptState | 'pending';
}

/** Lists the stored notices of the clusters that a pass did not find to be due. */
export function listPending(
  target: string,
  marks: Iterable<SweepMark>,
  clusters: readonly SweptCluster[],
  graceMs: number,
): PendingDeletion[] {
  const due = new Set(clusters.flatMap(({ id, rule }) => (rule ? id : [])));
  return [...marks]
    .filter(({ cluster }) => !due.has(cluster))
    .map(({ cluster: id, markedAt }) => ({
      target,
      id,
      markedAt,
      destroyAfter: formatIsoTime(Date.parse(markedAt) + graceMs),
    }));
}

interface Swept {
  clusters: readonly SweptCluster[];
  /** This is absent if the stored notices could not be read. */
  pending?: readonly PendingDeletion[];
}

/**
 * Lists the scheduled deletions after a pass. `earlier` is that list after the pass before it, which supplies whatever
 * this pass could not read.
 */
export function listScheduled(
  { clusters, pending }: Swept,
  earlier: readonly ScheduledDeletion[] = [],
): ScheduledDeletion[] {
  const identify = ({ target, id, markedAt }: Omit<ScheduledDeletion, 'state'>): string =>
    `${target} ${id} ${markedAt}`;
  const known = new Map(earlier.map((one) => [identify(one), one]));
  const unchecked = pending ?? earlier.filter(({ markedAt }) => markedAt !== undefined);
  return [
    ...clusters.filter(({ state }) => SCHEDULED_STATES.has(state)),
    ...unchecked.map((one): ScheduledDeletion => ({ ...known.get(identify(one)), ...one, state: 'pending' })),
  ];
}
