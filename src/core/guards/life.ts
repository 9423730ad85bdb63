// Decides whether a cluster is alive. Finding no machine proves that a cluster is dead only if cloudreap would have
// recognised its machines.
import { looksGenerated, type Resource, type SignOfLife } from '../../plugin/index.ts';
import { type ClusterState, listMachines } from '../audit/summary.ts';
import { isMachine, formatName } from '../inventory.ts';
import { namesClusterId, isSureOfCluster } from '../names/claims.ts';
import { isTaggedId } from '../names/user-marks.ts';
import type { Owners } from '../ownership/owners.ts';
import type { Ownership } from '../ownership/ownership.ts';
import { listCreationTimes } from '../sweep/facts.ts';
import { fingerprint } from '../sweep/notices.ts';
import type { GuardFacts } from './facts.ts';
import { findMachinesAround } from './machines.ts';
import { findOwnershipIn } from './other-places.ts';

export interface Life {
  state: ClusterState;
  /**
   * Why the cluster may be alive, although none of its machines was seen running. Together with the state `remains`, it
   * means that another cluster's machine uses its resources.
   */
  doubt?: {
    /**
     * - `hidden`: a failed listing or a skipped service could hide a machine.
     * - `active`: one of the cluster's resources has a current sign of life.
     * - `in-use`: a machine uses the cluster's resources, or the cluster has a machine in another project.
     * - `unproved`: its machines could be among those that no cluster owns or in another region, or it has a sign of
     *   life that may be stale.
     */
    type: 'hidden' | 'active' | 'in-use' | 'unproved';
    reason: string;
  };
}

interface UnknownMachines {
  /** A running machine that belongs to no known cluster. */
  unowned?: Resource;
  /** A running machine that belongs to a cluster only because of the user's own tags. */
  userTagged?: Resource;
  /** The fingerprints of all the machines that no cluster owns. */
  fingerprints: ReadonlySet<string>;
}

const unknownMachines = new WeakMap<Owners, UnknownMachines>();

/**
 * Works out the cluster's state. If a teardown has begun, pass the state that it began in as `startState`. No proof of
 * death is then required, because the teardown may have deleted that proof along with the machines.
 */
export function assessLife(facts: GuardFacts, cluster: string, startState?: ClusterState): Life {
  const { ownership } = facts;
  const machines = listMachines(ownership, cluster);
  // A machine whose power state is not known counts as running.
  if (machines.some(({ running }) => running !== false)) return { state: 'running' };
  // A failed listing may hide the proof that a suspected machine belongs to the cluster.
  const hidesOwner = ownership.inventory.gaps.length > 0 && ownership.listSuspects(cluster).some(isMachine);
  if (facts.machinesHidden || hidesOwner)
    return {
      state: 'unknown',
      doubt: { type: 'hidden', reason: 'a failed listing or a skipped service may hide its machines' },
    };

  const around = findMachinesAround(ownership, cluster);
  const unowned = around.filter((machine) => !ownership.getAttribution(machine));
  // For a stopped cluster, an unowned machine matters only if it is running. That still holds after the teardown has
  // deleted the cluster's own machines.
  const isStopped = machines.length > 0 || startState === 'stopped';
  const user = isStopped ? unowned.find(({ running }) => running !== false) : unowned[0];
  if (machines.length && !user) return { state: 'stopped' };
  const needsProof = !startState && !wouldRecogniseMachines(facts, cluster);
  const sign = needsProof ? findSignOfLife(ownership, cluster) : undefined;
  if (sign?.isCurrent) return { state: 'unknown', doubt: { type: 'active', reason: sign.reason } };
  const inUse = user ? describeUser(ownership, cluster, user) : findMachineElsewhere(facts, cluster);
  if (inUse !== undefined) return { state: 'unknown', doubt: { type: 'in-use', reason: inUse } };
  if (sign) return { state: 'unknown', doubt: { type: 'unproved', reason: sign.reason } };
  const possibleMachine = needsProof ? findPossibleMachine(ownership, cluster) : undefined;
  if (possibleMachine) {
    const reason = `cloudreap cannot recognise this cluster's machines, and ${formatName(possibleMachine)} is running and could be one of them`;
    return { state: 'unknown', doubt: { type: 'unproved', reason } };
  }
  if (!startState && mayRunInAnotherRegion(facts, cluster)) {
    const reason =
      'all of its resources are in a service that several regions share, so its machines could be in another region';
    return { state: 'unknown', doubt: { type: 'unproved', reason } };
  }
  const [neighbour] = around;
  return {
    state: 'remains',
    doubt: neighbour && { type: 'in-use', reason: `${formatName(neighbour)} still uses the cluster's resources` },
  };
}

function mayRunInAnotherRegion(facts: GuardFacts, cluster: string): boolean {
  const { multiRegionKinds } = facts.ownership.inventory;
  const members = facts.ownership.listMembers(cluster);
  if (!members.length || isTaggedId(cluster)) return false;
  return members.every(({ kind }) => multiRegionKinds.includes(kind)) && !wereMachinesSeenAndDeleted(facts, cluster);
}

function describeUser(ownership: Ownership, cluster: string, machine: Resource): string {
  return `${formatName(machine)} ${ownership.findSuspicion(machine, cluster) ? 'may belong to the cluster' : "still uses the cluster's resources"}`;
}

function findMachineElsewhere({ others }: GuardFacts, cluster: string): string | undefined {
  for (const other of others) {
    const view = findOwnershipIn(other, cluster);
    const [machine] = view ? findMachinesAround(view, cluster) : [];
    if (machine)
      return `${formatName(machine)} in the target ${other.name} may belong to the cluster or use its resources`;
  }
  return undefined;
}

/** Whether finding none of the cluster's machines proves it dead, even if unrecognised machines run beside it. */
function wouldRecogniseMachines(facts: GuardFacts, cluster: string): boolean {
  const { ownership } = facts;
  // A selection by the user's own tags is not a cluster, so there are no machines to look for.
  if (isTaggedId(cluster) || wereMachinesSeenAndDeleted(facts, cluster)) return true;
  return ownership.listMembers(cluster).some((member) => isMadeByInstaller(ownership, member));
}

/** Finds a sign of life on the cluster's resources, preferring a current one. Its reason names the resource. */
function findSignOfLife(ownership: Ownership, cluster: string): SignOfLife | undefined {
  const members = ownership.listMembers(cluster).filter(({ signOfLife }) => signOfLife);
  const member = members.find(({ signOfLife }) => signOfLife?.isCurrent) ?? members[0];
  return member?.signOfLife && { ...member.signOfLife, reason: `${formatName(member)} ${member.signOfLife.reason}` };
}

/**
 * Finds a running machine that could belong to the cluster although nothing links the two. If there is none, the
 * cluster is proved dead.
 */
function findPossibleMachine(ownership: Ownership, cluster: string): Resource | undefined {
  const members = ownership.listMembers(cluster);
  const { unowned, userTagged } = findUnknownMachines(ownership);
  // A user's tag on a machine does not show which cluster name its controllers use. So such a machine could belong to
  // any cluster that is not itself known by the user's tags.
  return unowned ?? (members.some((member) => isOwnedByUserTags(ownership, member)) ? undefined : userTagged);
}

/**
 * Whether an earlier pass recognised this cluster's machines, and they have since been deleted. A machine that has only
 * lost its tags does not count as deleted.
 */
function wereMachinesSeenAndDeleted({ ownership, memory }: GuardFacts, cluster: string): boolean {
  const seen = memory.clusters.get(cluster)?.machines;
  if (!seen) return false;
  const { fingerprints } = findUnknownMachines(ownership);
  if (seen.resources.some((fingerprint) => fingerprints.has(fingerprint))) return false;
  // If the id can be reused, a resource that is newer than that pass may belong to a cluster from another installer.
  return (
    looksGenerated(cluster) ||
    (listCreationTimes(ownership.listMembers(cluster)).at(-1) ?? 0) <= Date.parse(seen.seenAt)
  );
}

/**
 * Whether an installer that cloudreap knows created the resource. Those installers tag or name every machine, so the
 * cluster's machines would be recognised. A resource that a controller inside the cluster created proves no such thing.
 */
function isMadeByInstaller(ownership: Ownership, resource: Resource): boolean {
  const isInstallersKind = resource.role === 'network' || ownership.inventory.installerKinds.includes(resource.kind);
  const claims = ownership.getAttribution(resource)?.claims ?? [];
  return isInstallersKind && !resource.holdsData && claims.some((claim) => namesClusterId(claim) && !claim.byUser);
}

function isOwnedByUserTags(ownership: Ownership, resource: Resource): boolean {
  return ownership.getAttribution(resource)?.claims?.every(({ byUser }) => byUser) ?? false;
}

function findUnknownMachines(ownership: Ownership): UnknownMachines {
  const known = unknownMachines.get(ownership.owners);
  if (known) return known;
  const machines = [...ownership.inventory.resources()].filter(isMachine);
  const running = machines.filter((one) => one.running !== false);
  const found = {
    unowned: running.find((one) => !ownership.getAttribution(one) && !one.claims.some(isSureOfCluster)),
    userTagged: running.find((one) => isOwnedByUserTags(ownership, one)),
    fingerprints: new Set(machines.filter((one) => !ownership.getAttribution(one)).map(fingerprint)),
  };
  unknownMachines.set(ownership.owners, found);
  return found;
}
