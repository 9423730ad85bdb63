// Finds the resources that look like orphans, from the links in the cloud and the references in Kubernetes. plan.ts
// decides which of them are deleted.
import { append, findChangeBeforePrune, type Purpose, type Resource } from '../../plugin/index.ts';
import { standsAlone } from '../audit/summary.ts';
import { isMachine, formatName } from '../inventory.ts';
import { formatOwners } from '../names/user-marks.ts';
import type { Ownership } from '../ownership/ownership.ts';
import { findBorrowed } from '../ownership/verdict.ts';
import { option, passOption, phrase } from '../phrase.ts';
import type { Cause } from '../plan/blocks.ts';
import { findAmbiguity } from '../plan/refusal.ts';
import { ControllerNames } from './controller-names.ts';
import { isMadeForClaim, type Obstacle, type References, keptBecause } from './references.ts';

export interface Selection {
  /** The clusters to look at. The default is every cluster that has a machine. */
  clusters?: readonly string[];
  /** Look at the idle resources that no cluster claims, instead of at clusters. */
  unowned?: boolean;
  /** Whether data may be deleted. */
  data?: boolean;
}

/**
 * An orphan, or a resource that looks like one and is skipped, with the parts that are deleted or kept along with it.
 */
export interface Finding {
  resource: Resource;
  /** The owner's id. It is empty if no cluster claims the resource. */
  cluster: string;
  type: Purpose['type'];
  parts: Resource[];
  evidence: string;
  /** Why the resource is kept, if it is. */
  cause?: Obstacle;
  /** Nothing refers to the resource, so an audit lists it as an orphan although a prune keeps it. */
  isReported?: boolean;
}

export const BY_HAND = 'delete it by hand if it is not needed';
const MAY_BE_WAITING = 'its machine may not have been created yet, and only the management cluster can confirm that';

/** The evidence that a report gives for an orphan of each type. */
const ORPHAN_EVIDENCE: Readonly<Record<Purpose['type'], string>> = {
  machine: 'no Machine or Node refers to it',
  'machine-part': 'it is not attached, and its machine does not exist in the cloud or in Kubernetes',
  service: 'no Service or Ingress refers to it',
  address: 'it is not attached, and no Kubernetes object refers to it',
  data: 'no PersistentVolume, claim or pod refers to it',
  copy: 'no VolumeSnapshotContent refers to it',
};

export class Orphans {
  readonly #ownership: Ownership;
  readonly #machinesByName = new Map<string, Resource>();
  readonly #parts = new Map<string, Resource[]>();
  readonly #managedMachines = new Set<string>();
  readonly #controllerNames = new WeakMap<References, ControllerNames>();
  readonly #copies = new Map<string, Resource>();

  constructor(ownership: Ownership) {
    this.#ownership = ownership;
    for (const resource of ownership.inventory.resources()) {
      const { partOf, copyOf, needsManager, machines = [] } = resource.purpose ?? {};
      if (needsManager) for (const name of machines) this.#managedMachines.add(name);
      if (isMachine(resource)) this.#machinesByName.set(resource.name.toLowerCase(), resource);
      if (partOf !== undefined) append(this.#parts, partOf, resource);
      if (copyOf !== undefined) this.#copies.set(copyOf, resource);
    }
  }

  /**
   * Lists the clusters that can be pruned. A cluster without machines is left out: it either needs a destroy, or its
   * install has only just begun.
   */
  listLiveClusters(): string[] {
    const ownership = this.#ownership;
    return ownership
      .clusters()
      .filter((id) => ownership.listMembers(id).some(isMachine) && !findAmbiguity(ownership, id));
  }

  find(references: References, selection: Selection): Finding[] {
    const live = this.listLiveClusters();
    const judgeAll = (resources: readonly Resource[], cluster: string): Finding[] =>
      resources.flatMap((resource) => this.judge(resource, cluster, references, selection) ?? []);
    if (selection.unowned) return judgeAll(this.#listIdleUnowned(), '');
    const wanted = new Set(selection.clusters ?? live);
    const isTopLevel = (resource: Resource): boolean =>
      !resource.automatic && (resource.purpose ? !resource.purpose.partOf : isLeftByPrune(resource));
    return live.flatMap((id) =>
      wanted.has(id) ? judgeAll(this.#ownership.listMembers(id).filter(isTopLevel), id) : [],
    );
  }

  /** Judges one resource. Returns undefined if it is so clearly in use that the plan need not mention it. */
  judge(resource: Resource, cluster: string, references: References, { data }: Selection): Finding | undefined {
    const { purpose, idle, running } = resource;
    const type = cluster ? (purpose?.type ?? 'machine-part') : classifyUnowned(resource);
    const looksIdle = type === 'machine' ? !running : type === 'machine-part' || idle !== undefined;
    if (!looksIdle && !references.proofs.length) return undefined;
    const parts = this.#listParts(resource, cluster);
    const skip = (cause: Obstacle, isListed = looksIdle): Finding | undefined =>
      isListed ? { resource, cluster, type, parts, evidence: describeSymptom(resource), cause } : undefined;

    const user = this.#describeUser(resource, parts, cluster, references);
    if (user !== undefined) return skip(keptBecause(user));
    const renamed = looksIdle ? [resource, ...parts].find((one) => one.purpose?.renamed) : undefined;
    if (renamed) {
      const subject = renamed === resource ? 'it' : formatName(renamed);
      return skip(
        keptBecause(
          `${subject} does not have the name that its controller would give it, so someone may have renamed it to keep it`,
          BY_HAND,
        ),
      );
    }
    const isDeletable = type !== 'copy' && !(type === 'machine' && running) && purpose?.inUse === undefined;
    const obstacle = references.findObstacle(type, cluster);
    if (obstacle) return skip(obstacle, isDeletable && (looksIdle || obstacle.state === 'held'));
    if (cluster && this.#needsManager(resource) && !references.isManaged(cluster))
      return skip(keptBecause(MAY_BE_WAITING, phrase`add a ${option('kubeconfigs')} for the management cluster`));
    if (isData({ type, cluster }) && !data)
      return skip(keptBecause('it holds data', phrase`${passOption('data')} to delete it`));
    const used = [resource, ...parts].find((one) => one.purpose?.inUse !== undefined);
    if (used) return skip(keptBecause(`${used === resource ? 'it' : formatName(used)} ${used.purpose?.inUse}`), true);
    const nameDoubt = this.#findDoubtAboutOwner(resource, cluster, references);
    if (nameDoubt) return skip(nameDoubt, true);

    const isCloudOnly = type === 'machine-part' && !references.isAsked(cluster) && !references.isManaged(cluster);
    const orphanEvidence = isCloudOnly
      ? 'it is not attached, and its machine does not exist in the cloud'
      : ORPHAN_EVIDENCE[type];
    const cause =
      this.#findReasonToOnlyReport(resource, type, parts, references) ??
      (type === 'address' ? references.checkAddress(cluster) : undefined) ??
      (!cluster && isMadeForClaim(resource) ? references.checkUnownedClaims() : undefined);
    const isUnasked = type === 'address' && !references.isAsked(cluster);
    const evidence = cluster && !isUnasked ? orphanEvidence : describeSymptom(resource);
    return { resource, cluster, type, parts, evidence, cause, isReported: cause !== undefined };
  }

  /**
   * Lists the resource's parts, and their parts in turn. A part that the cluster does not own is left out, and may then
   * block the deletion.
   */
  #listParts(parent: Resource, cluster: string): Resource[] {
    if (!cluster) return [];
    const found = new Set([parent]);
    for (const { key } of found)
      for (const part of this.#parts.get(key) ?? []) if (this.#ownership.owns(cluster, part)) found.add(part);
    return [...found].slice(1);
  }

  /** Describes the machine or Kubernetes object that still uses the resource or one of its parts, if there is one. */
  #describeUser(
    parent: Resource,
    parts: readonly Resource[],
    cluster: string,
    references: References,
  ): string | undefined {
    const machines = (parent.purpose?.machines ?? []).flatMap(
      (name) => this.#machinesByName.get(name.toLowerCase()) ?? [],
    );
    const machine = machines.find((one) => !this.#isOrphanWaitingFor(one, parent, cluster, references));
    const isReplaced = machines.some(
      (one) => this.#hasReplacement(one, parent) && references.findReferrer(one, cluster) !== undefined,
    );
    if (machine && !isReplaced) return `it may be meant for ${formatName(machine)}, which still exists`;
    const rivals = references.proofs.length > 1 ? this.#getControllerNames(references).listRivals(parent, cluster) : [];
    for (const resource of [parent, ...parts]) {
      const referrer = references.findReferrer(resource, cluster, { isReplaced, rivals });
      if (referrer !== undefined) return `${referrer} refers to ${resource === parent ? 'it' : formatName(resource)}`;
    }
    return undefined;
  }

  /**
   * Whether the machine is itself an orphan and the part was created for it. A server that failed to boot never bound
   * its ports. If the server is kept after all, the plan keeps its ports too.
   */
  #isOrphanWaitingFor(machine: Resource, part: Resource, cluster: string, references: References): boolean {
    const ownership = this.#ownership;
    if (!ownership.owns(cluster, machine) || !ownership.inventory.listKeptWith(machine).includes(part)) return false;
    const finding = this.judge(machine, cluster, references, {});
    return finding !== undefined && !finding.cause;
  }

  /**
   * Whether the machine uses another part with the same name, as when a controller retries and creates a port twice.
   * Disks never count, because the unattached one may be the original, set aside during a rescue.
   */
  #hasReplacement(machine: Resource, part: Resource): boolean {
    if (part.holdsData || part.usage?.diskGb) return false;
    return this.#parts.get(machine.key)?.some(({ kind, name }) => kind === part.kind && name === part.name) ?? false;
  }

  /**
   * Whether only the management cluster can tell if the part is needed. A root disk does not show which tool created
   * it, so the other parts of its machine decide.
   */
  #needsManager({ purpose }: Resource): boolean {
    return !!purpose?.needsManager || this.#managedMachines.has(purpose?.machines?.[0] ?? '');
  }

  #findDoubtAboutOwner(resource: Resource, cluster: string, references: References): Obstacle | undefined {
    const owners = this.#ownership.getAttribution(resource)?.owners ?? [];
    if (owners.length > 1) return keptBecause(`it is claimed by ${formatOwners(owners)}`);
    return this.#getControllerNames(references).findDoubt(resource, cluster);
  }

  #getControllerNames(references: References): ControllerNames {
    const names = this.#controllerNames.get(references) ?? new ControllerNames(this.#ownership, references);
    this.#controllerNames.set(references, names);
    return names;
  }

  #findReasonToOnlyReport(
    parent: Resource,
    type: Purpose['type'],
    parts: Resource[],
    references: References,
  ): Cause | undefined {
    if (type === 'copy') return keptBecause('a backup tool may need it, and prune never deletes snapshots or backups');
    if (type === 'machine' && parent.running)
      return keptBecause('it is running, and prune never deletes a running machine');
    for (const resource of [parent, ...parts]) {
      const doubt = resource.purpose?.doubt;
      const copy = this.#copies.get(resource.key);
      if (doubt !== undefined) return keptBecause(doubt, BY_HAND);
      if (copy)
        return keptBecause(`${formatName(copy)} was created from ${resource === parent ? 'it' : formatName(resource)}`);
    }
    return references.checkRestore(parent) ?? (type === 'data' ? references.checkData() : undefined);
  }

  #listIdleUnowned(): Resource[] {
    const ownership = this.#ownership;
    const borrowed = new Set(ownership.clusters().flatMap((id) => [...findBorrowed(ownership, id).keys()]));
    // An `occupant` that is not a machine stands for a machine that the login cannot see, so it is not idle.
    return [...ownership.inventory.resources()].filter(
      (resource) =>
        isIdleUnowned(ownership, resource) && !borrowed.has(resource) && (isMachine(resource) || !resource.occupant),
    );
  }
}

export function isIdleUnowned(ownership: Ownership, resource: Resource): boolean {
  if (resource.idle === undefined || !standsAlone(resource)) return false;
  return !ownership.getAttribution(resource) && !ownership.listSuspicions(resource).length;
}

/** Whether deleting the finding loses data. A machine that no cluster owns counts as data, together with its disks. */
export function isData({ type, cluster }: Pick<Finding, 'type' | 'cluster'>): boolean {
  return type === 'data' || (type === 'machine' && !cluster);
}

/** Whether the part is only an entry in another resource, such as a security group's attachment to a port. */
export function isAttachment({ host, purpose }: Resource): boolean {
  return host !== undefined && purpose?.partOf !== undefined;
}

/**
 * Whether an interrupted prune left this part behind. Its machine is already deleted, and its name does not show which
 * machine that was, so only the prune tag identifies it.
 */
function isLeftByPrune(resource: Resource): boolean {
  return resource.idle !== undefined && !resource.holdsData && findChangeBeforePrune(resource) !== undefined;
}

/** Classifies a resource that no cluster claims. Every such disk counts as data, even a root disk. */
function classifyUnowned(resource: Resource): Purpose['type'] {
  // A stopped VM that is named like an image has no `role`, but it does have a power state.
  if (isMachine(resource) || resource.running !== undefined) return 'machine';
  return resource.holdsData || resource.usage?.diskGb ? 'data' : 'service';
}

function describeSymptom({ idle, purpose, role }: Resource): string {
  if (role === 'machine') return 'it is powered off or has failed';
  if (idle !== undefined) return idle;
  return purpose?.type === 'machine-part' ? 'it is not attached' : "a cluster's controller created it";
}
