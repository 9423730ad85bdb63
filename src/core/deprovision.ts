// The decisions that differ when a teardown runs as Hive's deprovision Job, where no person reads the result.
import type { Resource } from '../plugin/index.ts';
import { formatName, isMachine, listNames } from './inventory.ts';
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
 * Lists the keys of the resources that are suspected to belong to this cluster and to no other. `earlier` holds the
 * keys from earlier attempts, because the evidence for a suspicion may have been deleted since. Build `ownership`
 * without `include`, or everything that depends on an included suspect would become a suspect too.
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
 * Finds the machines that may belong to the cluster, but that no rule attributes to any cluster. `earlier` holds the
 * keys from earlier attempts. Only a keep rule with a machine's id clears that machine, because only such a rule shows
 * that a person has checked it.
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
 * Marks the report as blocked while the cluster is kept, or while a machine that may belong to it exists. After exit
 * code 0, Hive would give the cluster's name and addresses to the next cluster. `plan` must come from a scan that is at
 * least as new as the report.
 */
export function blockUnlessGone(report: Report, plan: Plan, machines: readonly Resource[], wording: Wording): Report {
  const { inventory } = plan.ownership;
  const kept = report.resources
    .filter(({ verdict }) => verdict === 'kept')
    .flatMap(({ key }) => inventory.get(key) ?? [])
    .filter((resource) => isMachine(resource) || keepsWholeCluster(resource));
  const isKept = report.exitCode === 0 && kept.length > 0;
  if (!isKept && !machines.length) return report;
  const entries = new Map(report.resources.map((entry) => [entry.key, entry]));
  for (const machine of machines) entries.set(machine.key, describeSuspectedMachine(plan, machine, wording));
  const note = `the cluster cannot be deprovisioned, because a keep tag or rule protects ${listNames(kept)}. Remove that tag or rule`;
  return {
    ...report,
    ...(report.exitCode === 0 && concludeWith('blocked')),
    notes: [...report.notes, ...(isKept ? [note] : [])],
    resources: [...entries.values()],
  };
}

function describeSuspectedMachine(plan: Plan, machine: Resource, wording: Wording): ResourceReport {
  const entry = describeResource(plan, machine, wording);
  const evidence =
    entry.verdict === 'suspected' ? entry.evidence : ['an earlier attempt found that it may belong to the cluster'];
  const neighbour = findLiveNeighbour(plan.ownership, plan.cluster, machine);
  const toDelete =
    neighbour === undefined
      ? `set "include: [${machine.id}]" to delete it`
      : `check whether cluster ${neighbour} owns it`;
  return {
    ...entry,
    verdict: 'suspected',
    evidence,
    state: 'blocked',
    reason: `${formatName(machine)} still exists and may belong to the cluster (${evidence[0]})`,
    remedy: `${toDelete}. If it does not belong to this cluster, set "keep: [{id: ${machine.id}}]"`,
  };
}
