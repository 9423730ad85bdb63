// The one place that suggests `--include` and `--alias`. People paste what a report suggests, so no flag is offered for
// what a live neighbour may own, or for a cluster that does not exist.
import { looksGenerated, type Resource } from '../../plugin/index.ts';
import { listMachines } from '../audit/summary.ts';
import { readSuspectedTag } from '../names/suspected-tag.ts';
import { isTaggedId, formatOwners } from '../names/user-marks.ts';
import { option, type OptionUse, type Phrase } from '../phrase.ts';
import type { Owners } from './owners.ts';
import type { Ownership } from './ownership.ts';

/** For each scan, whether each cluster that was asked about may be alive. */
const livenessByScan = new WeakMap<Owners, Map<string, boolean>>();

/** A stopped cluster may be hibernating, so any machine counts, and so does a failed listing that could hide one. */
export function mayBeAlive(ownership: Ownership, cluster: string): boolean {
  const liveness = livenessByScan.get(ownership.owners) ?? new Map<string, boolean>();
  livenessByScan.set(ownership.owners, liveness);
  if (!liveness.has(cluster)) {
    const { gaps, machineScopes } = ownership.inventory;
    const isHidden = ownership.names.isId(cluster) && gaps.some(({ scope }) => machineScopes.includes(scope));
    liveness.set(cluster, isHidden || listMachines(ownership, cluster).length > 0 || showsLife(ownership, cluster));
  }
  return liveness.get(cluster) === true;
}

/** For a producer whose machines are not recognised. A sign on what a known cluster's machine uses is that cluster's. */
function showsLife(ownership: Ownership, cluster: string): boolean {
  const isOnKnownMachine = (member: Resource): boolean =>
    ownership.inventory.listAttachedMachines(member).some((machine) => ownership.getAttribution(machine));
  return ownership.listMembers(cluster).some((member) => member.signOfLife?.isCurrent && !isOnKnownMachine(member));
}

/** A cluster that may be alive, and that owns the resource, uses it or is suspected to own it. */
export function findLiveNeighbour(ownership: Ownership, cluster: string, resource: Resource): string | undefined {
  const { inventory } = ownership;
  const owners = [resource, ...inventory.listAttachedMachines(resource)].flatMap(
    (one) => ownership.getAttribution(one)?.owners ?? [],
  );
  // Our tag stands in for an attachment to this cluster's machine, which outweighs a name that others use too.
  const tagged = readSuspectedTag(inventory, resource);
  const suspected = tagged.includes(cluster) ? tagged : ownership.listSuspicions(resource).map((one) => one.cluster);
  const claimants = new Set([...owners, ...suspected]);
  // In a report that names no cluster, a flag for what several may own could be pasted into the destroy of any of them.
  if (ownership.policy.cluster === cluster || claimants.size === 1) claimants.delete(cluster);
  return [...claimants].find((claimant) => mayBeAlive(ownership, claimant));
}

/** A mistyped id also attracts suspects, by the start of their names or by the end of its own. They prove nothing. */
export function isKnownCluster(ownership: Ownership, cluster: string, suspect: Resource): boolean {
  const { inventory, names } = ownership;
  if (ownership.listMembers(cluster).length || names.isId(cluster) || isTaggedId(cluster)) return true;
  if (readSuspectedTag(inventory, suspect).includes(cluster)) return true;
  // Only an installer makes up such an id, so a name or tag that holds it shows that the cluster existed.
  const texts = [suspect.name, ...suspect.claims.map((claim) => claim.cluster)];
  return looksGenerated(cluster) && texts.some((text) => text.includes(cluster));
}

/** Why no flag is suggested that would make the resource the cluster's, or undefined if one may be. */
export function findObjection(ownership: Ownership, cluster: string, resource: Resource): string | undefined {
  const neighbour = findLiveNeighbour(ownership, cluster, resource);
  if (neighbour !== undefined) return `${formatOwners([neighbour])} may be alive and may own it`;
  return isKnownCluster(ownership, cluster, resource) ? undefined : `nothing shows that a cluster ${cluster} exists`;
}

/** An alias takes everything under that name, so it is offered only if no live neighbour may use the name too. */
export function isSafeAlias(ownership: Ownership, cluster: string, alias: string): boolean {
  const users = [alias, ...ownership.names.listClustersNamed(alias)];
  return !users.some((other) => other !== cluster && mayBeAlive(ownership, other));
}

/** The options that would each make the resource the cluster's, the widest first. There are none if there is an objection. */
export function listOptionsToTake(
  ownership: Ownership,
  cluster: string,
  resource: Resource,
  alias = ownership.findSuspicion(resource, cluster)?.alias,
): OptionUse[] {
  if (findObjection(ownership, cluster, resource) !== undefined) return [];
  const include = option('include', resource.id);
  return alias !== undefined && isSafeAlias(ownership, cluster, alias)
    ? [option('aliases', alias), include]
    : [include];
}

/** The remedy that `suggest` builds around those options or, if there are none, one that says why. */
export function suggestTaking(
  ownership: Ownership,
  cluster: string,
  resource: Resource,
  suggest: (options: readonly OptionUse[]) => Phrase,
): Phrase {
  const options = listOptionsToTake(ownership, cluster, resource);
  return options.length ? suggest(options) : `check whose it is, since ${findObjection(ownership, cluster, resource)}`;
}
