// What a teardown decides differently when Hive, and no person, reads its exit code.
import type { Resource } from '../plugin/index.ts';
import { isMachine, listNames } from './inventory.ts';
import { keepsWholeCluster, matchesRule } from './keep.ts';
import type { Ownership } from './ownership/ownership.ts';
import { findLiveNeighbour } from './ownership/suggestions.ts';
import type { Wording } from './phrase.ts';
import type { Plan } from './plan/plan.ts';
import { describeResource } from './reports/describe.ts';
import type { ResourceReport } from './reports/fields.ts';
import type { Report } from './reports/model.ts';
import { concludeWith } from './reports/outcome.ts';

/**
 * The keys of what only this cluster suspects. `earlier` holds those of an earlier try, since what made them suspected
 * may have gone by now. The ownership must have no `include`, or whatever sits on a suspect would be one too.
 */
export function listSuspectsToTake(ownership: Ownership, cluster: string, earlier: readonly string[]): string[] {
  const isUnclaimedByOthers = (resource: Resource): boolean =>
    !ownership.getAttribution(resource) &&
    !ownership.findKeep(resource) &&
    ownership.listSuspicions(resource).every((suspicion) => suspicion.cluster === cluster);
  const suspects = [
    ...ownership.listSuspects(cluster),
    ...earlier.flatMap((key) => ownership.inventory.get(key) ?? []),
  ];
  return [...new Set(suspects)].filter(isUnclaimedByOthers).map(({ key }) => key);
}

/**
 * The machines that may be the cluster's, and that no rule gives to it or to another. `earlier` holds the keys from earlier tries.
 * Only a keep rule with a machine's id says that a person has looked at it and found it not to be the cluster's.
 */
export function findSuspectedMachines({ ownership, cluster }: Plan, earlier: readonly string[]): Resource[] {
  const { inventory, policy } = ownership;
  const rulesById = (policy.keep ?? []).filter(({ id }) => id !== undefined);
  const suspects = [...ownership.listSuspects(cluster), ...earlier.flatMap((key) => inventory.get(key) ?? [])];
  return [...new Set(suspects)].filter(
    (resource) =>
      isMachine(resource) &&
      !ownership.getAttribution(resource) &&
      !rulesById.some((rule) => matchesRule(rule, resource, [])),
  );
}

/**
 * On exit 0 Hive gives the cluster's name and addresses to the next one, so the cluster is not gone while it is kept, or while a
 * machine that may be its own exists. `plan` is from a scan that is at least as new as the report.
 */
export function blockUnlessGone(report: Report, plan: Plan, machines: readonly Resource[], wording: Wording): Report {
  const { inventory } = plan.ownership;
  const kept = report.resources
    .flatMap(({ key, verdict }) => (verdict === 'kept' && inventory.get(key)) || [])
    .filter((resource) => isMachine(resource) || keepsWholeCluster(resource));
  const isKept = report.exitCode === 0 && kept.length > 0;
  if (!isKept && !machines.length) return report;
  const entries = new Map(report.resources.map((entry) => [entry.key, entry]));
  for (const machine of machines) entries.set(machine.key, describeSuspectedMachine(plan, machine, wording));
  const note = `the cluster is not gone while it is kept, as ${listNames(kept)} shows; remove that keep tag or rule`;
  return {
    ...report,
    ...(report.exitCode === 0 && concludeWith('blocked')),
    notes: [...report.notes, ...(isKept ? [note] : [])],
    resources: [...entries.values()],
  };
}

function describeSuspectedMachine(plan: Plan, machine: Resource, wording: Wording): ResourceReport {
  const entry = describeResource(plan, machine, wording);
  const evidence = entry.verdict === 'suspected' ? entry.evidence : ['an earlier try suspected it'];
  const neighbour = findLiveNeighbour(plan.ownership, plan.cluster, machine);
  const toDelete =
    neighbour === undefined ? `set "include: [${machine.id}]" to delete it, or` : `${neighbour} may own it; set`;
  return {
    ...entry,
    verdict: 'suspected',
    evidence,
    state: 'blocked',
    reason: `the cluster is not gone while a machine that may be its own exists (${evidence[0]})`,
    remedy: `${toDelete} "keep: [{id: ${machine.id}}]" if it is not the cluster's`,
  };
}
