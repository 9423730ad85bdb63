// The conditions under which a sweep prunes. It must see an orphan in a second pass, the number of orphans must be
// within the limits, and the cluster must not have been restored from a backup.
import { groupBy, type Resource } from '../../plugin/index.ts';
import { standsAlone } from '../audit/summary.ts';
import { isMachine } from '../inventory.ts';
import { matchesGlob } from '../keep.ts';
import type { Ownership } from '../ownership/ownership.ts';
import type { PrunePlan } from '../prune/plan.ts';
import type { Proof } from '../prune/proof.ts';
import type { Cost, ResourceReport } from '../reports/fields.ts';
import { pluralize } from '../words.ts';

export interface PruneRules {
  select: readonly string[];
  olderThanMs: number;
  kinds?: readonly string[];
  kubeconfigs: readonly { kubeconfig: string; context?: string }[];
  hiveKubeconfigs: boolean;
  /** The limits apply to each cluster separately. */
  limits: { resources: number; percent: number };
}

/** Lists the running clusters that the rules select. */
export function listPrunableClusters(ownership: Ownership, { select }: PruneRules): string[] {
  const isRunning = (cluster: string): boolean =>
    ownership.listMembers(cluster).some((one) => isMachine(one) && one.running !== false);
  return ownership.clusters().filter((id) => select.some((pattern) => matchesGlob(pattern, id)) && isRunning(id));
}

/** A cluster's API server, as of the latest pass that trusted it. */
export interface ApiServer {
  cluster: string;
  uid?: string;
  resourceVersion?: string;
}

/**
 * - `seen`: the orphan was announced, and waits for a later pass.
 * - `unannounced`: its notice could not be sent.
 * - `refused`: its cluster is over a limit.
 * - `spared`: the check just before the deletion showed that it is needed.
 */
export const ORPHAN_STATES = [
  'would-mark',
  'unannounced',
  'seen',
  'would-prune',
  'refused',
  'pruned',
  'spared',
  'failed',
] as const;

export interface SweptOrphan extends Pick<ResourceReport, 'key' | 'kind' | 'id' | 'name' | 'evidence' | 'reason'> {
  target: string;
  cluster: string;
  state: (typeof ORPHAN_STATES)[number];
  /** The earliest time at which a pass may delete it. */
  pruneAfter?: string;
  /** It is absent without a price list. */
  cost?: Cost;
}

/**
 * Groups the orphans that a prune would delete by cluster. Children that are only deleted along with them are left out.
 */
export function groupOrphansByCluster({ removals, findings }: PrunePlan): Map<string, Resource[]> {
  const own = [...removals.keys()].filter(({ purpose, automatic }) => purpose && !automatic);
  return groupBy(own, (resource) => findings.get(resource)?.cluster ?? '');
}

/**
 * Returns a refusal if the cluster has too many orphans. After a restore of etcd, every resource that is newer than the
 * backup suddenly looks like an orphan.
 */
export function checkPruneLimit(
  { ownership }: PrunePlan,
  cluster: string,
  count: number,
  { limits }: PruneRules,
): string | undefined {
  const total = ownership.listMembers(cluster).filter(standsAlone).length;
  if (count > limits.resources)
    return `cluster ${cluster} has ${pluralize(count, 'orphan')}, and the limit is ${limits.resources}`;
  if (count * 100 <= total * limits.percent) return undefined;
  return `${count} of the ${total} resources of cluster ${cluster} are orphans, and the limit is ${limits.percent}%`;
}

/**
 * Finds the clusters whose API server has been replaced or has gone back in time, and returns the reason for each. It
 * also updates `known`, except for a server that has gone back in time.
 */
export function findRestored(proofs: readonly Proof[], known: Map<string, ApiServer>): Map<string, string> {
  const restored = new Map<string, string>();
  for (const { cluster, roots } of proofs) {
    if (cluster === undefined) continue;
    const { uid, resourceVersion } = roots;
    const before = known.get(cluster);
    const isAnother = uid !== undefined && before?.uid !== undefined && uid !== before.uid;
    const isBehind = !isAnother && Number(resourceVersion) < Number(before?.resourceVersion);
    if (isAnother) restored.set(cluster, 'its API server is not the one that earlier passes read');
    if (isBehind)
      restored.set(
        cluster,
        `its resourceVersion has fallen from ${before?.resourceVersion} to ${resourceVersion}, which happens when etcd is restored from a backup`,
      );
    else
      known.set(cluster, {
        cluster,
        uid: uid ?? before?.uid,
        resourceVersion: resourceVersion ?? before?.resourceVersion,
      });
  }
  return restored;
}
