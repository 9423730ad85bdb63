// Whether a cluster is alive. Finding no machine proves it dead only if its machines would have been recognised.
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
  /** Why it may be alive although no machine of its own is seen. With the state `remains`, a neighbour uses it. */
  doubt?: {
    /**
     * - `hidden`: a failed listing or a skipped service could hide a machine.
     * - `active`: one of its resources has a current sign of life.
     * - `in-use`: a machine uses its resources, or is in another project.
     * - `unproved`: its machines could be among those that no cluster owns, or it has a sign of life that may be stale.
     */
    type: 'hidden' | 'active' | 'in-use' | 'unproved';
    reason: string;
  };
}

interface UnknownMachines {
  /** One that runs and belongs to no known cluster. */
  unowned?: Resource;
  /** One that runs, and that only the user's own tags give to a cluster. */
  userTagged?: Resource;
  /** Of every machine that no cluster owns. */
  fingerprints: ReadonlySet<string>;
}

const unknownMachines = new WeakMap<Owners, UnknownMachines>();

/** `startState` is given once a teardown has begun, which may have deleted the machines and the proof of death by now. */
export function assessLife(facts: GuardFacts, cluster: string, startState?: ClusterState): Life {
  const { ownership } = facts;
  const machines = listMachines(ownership, cluster);
  // A machine whose power state is not known counts as running.
  if (machines.some(({ running }) => running !== false)) return { state: 'running' };
  // The proof that a suspected machine is the cluster's may lie in what could not be read.
  const hidesOwner = ownership.inventory.gaps.length > 0 && ownership.listSuspects(cluster).some(isMachine);
  if (facts.machinesHidden || hidesOwner)
    return { state: 'unknown', doubt: { type: 'hidden', reason: 'not every machine was seen' } };

  const around = findMachinesAround(ownership, cluster);
  const unowned = around.filter((machine) => !ownership.getAttribution(machine));
  // Beside its own stopped machines, only one that runs makes a difference, also once the teardown has deleted them.
  const isStopped = machines.length > 0 || startState === 'stopped';
  const user = isStopped ? unowned.find(({ running }) => running !== false) : unowned[0];
  if (machines.length && !user) return { state: 'stopped' };
  const needsProof = !startState && !wouldRecogniseMachines(facts, cluster);
  const sign = needsProof ? findSignOfLife(ownership, cluster) : undefined;
  if (sign?.isCurrent) return { state: 'unknown', doubt: { type: 'active', reason: sign.reason } };
  const inUse = user ? describeUser(ownership, cluster, user) : findMachineElsewhere(facts, cluster);
  if (inUse !== undefined) return { state: 'unknown', doubt: { type: 'in-use', reason: inUse } };
  if (sign) return { state: 'unknown', doubt: { type: 'unproved', reason: sign.reason } };
  const stranger = needsProof ? findPossibleMachine(ownership, cluster) : undefined;
  if (stranger) {
    const reason = `cloudreap would not recognise its machines, and the running ${formatName(stranger)} could be one of them`;
    return { state: 'unknown', doubt: { type: 'unproved', reason } };
  }
  if (!startState && mayRunInAnotherRegion(facts, cluster)) {
    const reason = 'all its resources are in a service that other regions use too, and its machines could be there';
    return { state: 'unknown', doubt: { type: 'unproved', reason } };
  }
  const [neighbour] = around;
  return { state: 'remains', doubt: neighbour && { type: 'in-use', reason: `${formatName(neighbour)} still uses it` } };
}

function mayRunInAnotherRegion(facts: GuardFacts, cluster: string): boolean {
  const { multiRegionKinds } = facts.ownership.inventory;
  const members = facts.ownership.listMembers(cluster);
  if (!members.length || isTaggedId(cluster)) return false;
  return members.every(({ kind }) => multiRegionKinds.includes(kind)) && !wereMachinesSeenToGo(facts, cluster);
}

function describeUser(ownership: Ownership, cluster: string, machine: Resource): string {
  return `${formatName(machine)} ${ownership.findSuspicion(machine, cluster) ? 'may be its own' : 'still uses it'}`;
}

function findMachineElsewhere({ others }: GuardFacts, cluster: string): string | undefined {
  for (const place of others) {
    const view = findOwnershipIn(place, cluster);
    const [machine] = view ? findMachinesAround(view, cluster) : [];
    if (machine) return `${formatName(machine)} is in the target ${place.name}`;
  }
  return undefined;
}

/** Whether finding no machine proves it dead, whatever else runs beside it. */
function wouldRecogniseMachines(facts: GuardFacts, cluster: string): boolean {
  const { ownership } = facts;
  // Tags that a person selects by are no cluster, so there are no machines to look for.
  if (isTaggedId(cluster) || wereMachinesSeenToGo(facts, cluster)) return true;
  return ownership.listMembers(cluster).some((member) => isMadeByInstaller(ownership, member));
}

/** The strongest sign on any of its resources, with a reason that names the resource. */
function findSignOfLife(ownership: Ownership, cluster: string): SignOfLife | undefined {
  const members = ownership.listMembers(cluster).filter(({ signOfLife }) => signOfLife);
  const member = members.find(({ signOfLife }) => signOfLife?.isCurrent) ?? members[0];
  return member?.signOfLife && { ...member.signOfLife, reason: `${formatName(member)} ${member.signOfLife.reason}` };
}

/** A running machine that could be the cluster's without anything showing it. With none, the cluster is proved dead. */
function findPossibleMachine(ownership: Ownership, cluster: string): Resource | undefined {
  const members = ownership.listMembers(cluster);
  const { unowned, userTagged } = findUnknownMachines(ownership);
  // The user's tag on a machine says nothing about the name that the controllers on it use.
  return unowned ?? (members.some((member) => isOwnedByUserTags(ownership, member)) ? undefined : userTagged);
}

/** Whether an earlier pass recognised this very cluster's machines, and they have gone since and not just lost their tags. */
function wereMachinesSeenToGo({ ownership, memory }: GuardFacts, cluster: string): boolean {
  const seen = memory.clusters.get(cluster)?.machines;
  if (!seen) return false;
  const { fingerprints } = findUnknownMachines(ownership);
  if (seen.resources.some((fingerprint) => fingerprints.has(fingerprint))) return false;
  // Under an id that can be used again, what is newer than that pass may be another producer's cluster.
  return (
    looksGenerated(cluster) ||
    (listCreationTimes(ownership.listMembers(cluster)).at(-1) ?? 0) <= Date.parse(seen.seenAt)
  );
}

/** The installers that cloudreap knows tag or name every machine. A controller inside a cluster shows nothing of the kind. */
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
