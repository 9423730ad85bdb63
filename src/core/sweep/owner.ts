// Collects what a cluster's owner needs to know when the cluster is due for deletion.
import { formatDuration } from '../../plugin/index.ts';
import { standsAlone } from '../audit/summary.ts';
import type { Prices } from '../cost/prices.ts';
import { priceResources } from '../cost/total.ts';
import { listLabelValues } from '../keep.ts';
import { isSingleId } from '../names/cluster-id.ts';
import { findOwnerNames } from '../owner-tags.ts';
import { command, option, type Wording } from '../phrase.ts';
import { type DataTotal, sumData, listUnread } from '../plan/data.ts';
import type { Cost } from '../reports/fields.ts';
import type { Due } from './policy.ts';
import type { SweepPolicy } from './types.ts';

const DAY_MS = 86_400_000;

export interface OwnersView {
  /** The values of the tags that the config lists in `ownerTags`. */
  owner?: string;
  data?: DataTotal;
  /** With a price list: what the resources that its teardown deletes cost. */
  cost?: Cost;
  /** The command line that postpones the deletion. It is absent if the id cannot be passed safely on a command line. */
  command?: string;
}

/** `flags` are the flags that connect to the target, and `skipped` lists the services that the sweep does not read. */
export function describeForOwner(
  { plan: { ownership, cluster, removals }, hasLimitedExtension }: Due,
  policy: SweepPolicy,
  flags: readonly string[],
  { skipped, wording, prices }: { skipped: readonly string[]; wording: Wording; prices?: Prices },
): OwnersView {
  const own = ownership.listMembers(cluster).filter(standsAlone);
  const listValues = (key: string): string[] => own.flatMap(({ labels }) => listLabelValues(labels, key.toLowerCase()));
  // The owner does not have the sweep's config, so the command must name the tag keys that identify the cluster.
  const marks = policy.marks?.filter((key) => listValues(key).includes(cluster)) ?? [];
  const days = Math.ceil(policy.graceMs / DAY_MS) + 1;
  const duration = formatDuration(Math.min(days * DAY_MS, policy.maxExtensionMs ?? Infinity));
  // A plain `extend` would find the longer tag, which the sweep no longer honours, and change nothing.
  const extension = [option('forMs', duration), ...(hasLimitedExtension ? [option('shorten')] : [])];
  return {
    owner: findOwnerNames(ownership, cluster, policy.ownerTags ?? []),
    data: {
      ...sumData([...removals.keys()].map(({ holdsData, usage }) => ({ holdsData, dataGb: usage?.diskGb }))),
      unlisted: listUnread(ownership.inventory.gaps, skipped),
    },
    cost: priceResources(prices, [...removals.keys()]),
    command: isSingleId(cluster)
      ? wording.formatCommandLine(command('extend', cluster, ...extension, option('marks', marks), ...flags))
      : undefined,
  };
}
