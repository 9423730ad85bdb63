// What a cluster's owner needs to know when it is due.
import { standsAlone } from '../audit/summary.ts';
import { listSome } from '../inventory.ts';
import { listLabelValues } from '../keep.ts';
import { isSingleId } from '../names/cluster-id.ts';
import { command, option, type Wording } from '../phrase.ts';
import { type DataAtStake, sumData, listUnread } from '../plan/data.ts';
import type { Plan } from '../plan/plan.ts';
import type { SweepPolicy } from './types.ts';

const DAY_MS = 86_400_000;
const MOST_OWNERS = 3;

export interface OwnersView {
  /** The values of the owner's tags. */
  owner?: string;
  data?: DataAtStake;
  /** The command line that postpones it. Absent if none can safely name it. */
  command?: string;
}

/** `flags` say where to connect, and `skipped` has the services that the sweep leaves unread. */
export function describeForOwner(
  { ownership, cluster, removals }: Plan,
  policy: SweepPolicy,
  flags: readonly string[],
  { skipped, wording }: { skipped: readonly string[]; wording: Wording },
): OwnersView {
  const own = ownership.listMembers(cluster).filter(standsAlone);
  const valuesOf = (key: string): string[] => own.flatMap(({ labels }) => listLabelValues(labels, key.toLowerCase()));
  const owners = [...new Set(policy.ownerTags?.flatMap(valuesOf))].filter(Boolean);
  // The owner has no config, so the command has to say which key makes this a cluster.
  const marks = policy.marks?.filter((key) => valuesOf(key).includes(cluster)) ?? [];
  const days = Math.ceil(policy.graceMs / DAY_MS) + 1;
  return {
    owner: owners.length ? listSome(owners, MOST_OWNERS) : undefined,
    data: {
      ...sumData([...removals.keys()].map(({ holdsData, usage }) => ({ holdsData, dataGb: usage?.diskGb }))),
      unlisted: listUnread(ownership.inventory.gaps, skipped),
    },
    command: isSingleId(cluster)
      ? wording.formatCommandLine(
          command('extend', cluster, option('forMs', `${days}d`), option('marks', marks), ...flags),
        )
      : undefined,
  };
}
