// What a sweep needs before it prunes: a second sighting, a count within bounds, and a cluster that was not restored.
import { groupBy, type Resource } from '../../plugin/index.ts';
import { standsAlone } from '../audit/summary.ts';
import type { PrunePlan } from '../prune/plan.ts';
import type { Proof } from '../prune/proof.ts';
import type { ResourceReport } from '../reports/fields.ts';

export interface PruneRules {
  select: readonly string[];
  olderThanMs: number;
  kinds?: readonly string[];
  kubeconfigs: readonly { kubeconfig: string; context?: string }[];
  hiveKubeconfigs: boolean;
  /** For each cluster. */
  limits: { resources: number; percent: number };
}

/** A cluster's API server, as of the latest pass that trusted it. */
export interface ApiServer {
  cluster: string;
  uid?: string;
  resourceVersion?: string;
}

/**
 * - `seen`: announced, and waiting for a later pass. `unannounced`: its notice failed.
 * - `refused`: its cluster is over a limit. `spared`: a fresh look showed it to be needed.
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
  /** The earliest that a pass may remove it. */
  pruneAfter?: string;
}

/** By cluster, what a prune would remove, without what merely goes along. */
export function groupOrphansByCluster({ removals, findings }: PrunePlan): Map<string, Resource[]> {
  const own = [...removals.keys()].filter(({ purpose, automatic }) => purpose && !automatic);
  return groupBy(own, (resource) => findings.get(resource)?.cluster ?? '');
}

/** After a restore of etcd, all that is newer than the backup looks like an orphan at once. */
export function checkPruneLimit(
  { ownership }: PrunePlan,
  cluster: string,
  count: number,
  { limits }: PruneRules,
): string | undefined {
  const total = ownership.listMembers(cluster).filter(standsAlone).length;
  if (count > limits.resources) return `${cluster} has ${count} orphans, and the limit is ${limits.resources}`;
  if (count * 100 <= total * limits.percent) return undefined;
  return `${count} of the ${total} resources of ${cluster} are orphans, and the limit is ${limits.percent}%`;
}

/** Notes each API server in `known`, and gives the clusters whose own has gone back in time or been replaced. */
export function findRestored(proofs: readonly Proof[], known: Map<string, ApiServer>): Map<string, string> {
  const restored = new Map<string, string>();
  for (const {
    cluster,
    roots: { uid, resourceVersion },
  } of proofs) {
    if (cluster === undefined) continue;
    const before = known.get(cluster);
    const isAnother = uid !== undefined && before?.uid !== undefined && uid !== before.uid;
    const isBehind = !isAnother && Number(resourceVersion) < Number(before?.resourceVersion);
    if (isAnother) restored.set(cluster, 'its API server is not the one that earlier passes read');
    if (isBehind)
      restored.set(
        cluster,
        `its resourceVersion has fallen from ${before?.resourceVersion} to ${resourceVersion}, as after a restore of etcd`,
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
