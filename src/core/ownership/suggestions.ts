// Only this file decides when a report may suggest `--include` or `--alias`. People paste what a report suggests, so
// neither flag is offered for a resource that another live cluster may own, or for a cluster that does not exist.
import { looksGenerated, type Resource } from '../../plugin/index.ts';
import { listMachines } from '../audit/summary.ts';
import { readSuspectedTag } from '../names/suspected-tag.ts';
import { isTaggedId, formatOwners } from '../names/user-marks.ts';
import { option, type OptionUse, type Phrase } from '../phrase.ts';
import type { Owners } from './owners.ts';
import type { Ownership } from './ownership.ts';

/** Caches the answers of `mayBeAlive` for each scan. */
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

/**
 * Looks for a sign of life, which matters for installers whose machines cloudreap cannot recognise. A sign on a
 * resource that is attached to a known cluster's machine says something only about that cluster.
 */
function showsLife(ownership: Ownership, cluster: string): boolean {
  const isOnKnownMachine = (member: Resource): boolean =>
    ownership.inventory.listAttachedMachines(member).some((machine) => ownership.getAttribution(machine));
  return ownership.listMembers(cluster).some((member) => member.signOfLife?.isCurrent && !isOnKnownMachine(member));
}

/** Finds another cluster that may be alive, and that owns the resource, uses it or is suspected to own it. */
export function findLiveNeighbour(ownership: Ownership, cluster: string, resource: Resource): string | undefined {
  const { inventory } = ownership;
  const owners = [resource, ...inventory.listAttachedMachines(resource)].flatMap(
    (one) => ownership.getAttribution(one)?.owners ?? [],
  );
  // The `cloudreap-suspected` tag records an attachment to this cluster's machine, which outweighs a shared name.
  const tagged = readSuspectedTag(inventory, resource);
  const suspected = tagged.includes(cluster) ? tagged : ownership.listSuspicions(resource).map((one) => one.cluster);
  const claimants = new Set([...owners, ...suspected]);
  // If the command names no cluster and several may own the resource, this cluster counts as a neighbour too. The user
  // could paste the suggested flag into the destroy of any of them.
  if (ownership.policy.cluster === cluster || claimants.size === 1) claimants.delete(cluster);
  return [...claimants].find((claimant) => mayBeAlive(ownership, claimant));
}

/**
 * Whether anything shows that the cluster exists or existed. Having suspects is not enough: a mistyped id has them too,
 * if their names start with it or if it ends in their local name.
 */
export function isKnownCluster(ownership: Ownership, cluster: string, suspect: Resource): boolean {
  const { inventory, names } = ownership;
  if (ownership.listMembers(cluster).length || names.isId(cluster) || isTaggedId(cluster)) return true;
  if (readSuspectedTag(inventory, suspect).includes(cluster)) return true;
  // Only an installer generates such an id, so a name or tag that contains it shows that the cluster existed.
  const texts = [suspect.name, ...suspect.claims.map((claim) => claim.cluster)];
  return looksGenerated(cluster) && texts.some((text) => text.includes(cluster));
}

/** Returns why a report must not suggest adding the resource to the cluster, or undefined if it may. */
export function findObjection(ownership: Ownership, cluster: string, resource: Resource): string | undefined {
  const neighbour = findLiveNeighbour(ownership, cluster, resource);
  if (neighbour !== undefined) return `${formatOwners([neighbour])} may own it and may still be in use`;
  return isKnownCluster(ownership, cluster, resource)
    ? undefined
    : `there is no evidence that a cluster with the id "${cluster}" exists`;
}

/** An alias adds every resource with that name, so it is safe only if no other live cluster may use the name too. */
export function isSafeAlias(ownership: Ownership, cluster: string, alias: string): boolean {
  const users = [alias, ...ownership.names.listClustersNamed(alias)];
  return !users.some((other) => other !== cluster && mayBeAlive(ownership, other));
}

/**
 * Lists the options that would each add the resource to the cluster, broadest first. The list is empty if
 * `findObjection` objects.
 */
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

/** Builds a remedy by passing those options to `suggest`. If there are none, the remedy explains why. */
export function suggestTaking(
  ownership: Ownership,
  cluster: string,
  resource: Resource,
  suggest: (options: readonly OptionUse[]) => Phrase,
): Phrase {
  const options = listOptionsToTake(ownership, cluster, resource);
  return options.length
    ? suggest(options)
    : `check who owns it first, because ${findObjection(ownership, cluster, resource)}`;
}
