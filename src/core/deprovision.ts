// What a teardown decides differently when Hive, and no person, reads its exit code.
import type { Resource } from '../plugin/index.ts';
import { isMachine, listNames } from './inventory.ts';
import { keepsWholeCluster } from './keep.ts';
import type { Ownership } from './ownership/ownership.ts';
import type { ClusterReport } from './plan/result.ts';

/**
 * The keys of what only this cluster suspects. `earlier` holds those of an earlier try, since what made them suspected
 * may have gone by now. The ownership must have no `include`, or whatever sits on a suspect would be one too.
 */
export function suspectsToTake(ownership: Ownership, cluster: string, earlier: readonly string[]): string[] {
  const isNobodyElses = (resource: Resource): boolean =>
    !ownership.attributionOf(resource) &&
    !ownership.keepOf(resource) &&
    ownership.suspicionsOf(resource).every((suspicion) => suspicion.cluster === cluster);
  const suspects = [...ownership.suspectsOf(cluster), ...earlier.flatMap((key) => ownership.inventory.get(key) ?? [])];
  return [...new Set(suspects)].filter(isNobodyElses).map(({ key }) => key);
}

/** On exit 0 Hive gives the cluster's name and addresses to the next one, so a wish to keep the cluster itself blocks. */
export function blockedIfKept(report: ClusterReport, { inventory }: Ownership): ClusterReport {
  const kept = report.resources
    .flatMap(({ key, verdict }) => (verdict === 'kept' && inventory.get(key)) || [])
    .filter((resource) => isMachine(resource) || keepsWholeCluster(resource));
  if (report.exitCode !== 0 || !kept.length) return report;
  const note = `the cluster is not gone while it is kept, as ${listNames(kept)} shows; lift that keep mark or rule`;
  return { ...report, outcome: 'blocked', exitCode: 3, notes: [...report.notes, note] };
}
