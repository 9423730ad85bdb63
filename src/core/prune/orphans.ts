// Finds what seems an orphan, by the cloud's links and Kubernetes' references. plan.ts decides what goes.
import { append, findChangeBeforePrune, type Purpose, type Resource } from '../../plugin/index.ts';
import { standsAlone } from '../audit/summary.ts';
import { isMachine, formatName } from '../inventory.ts';
import type { Ownership } from '../ownership/ownership.ts';
import { findBorrowed } from '../ownership/verdict.ts';
import { option, passOption, phrase } from '../phrase.ts';
import type { Cause } from '../plan/blocks.ts';
import { findAmbiguity } from '../plan/refusal.ts';
import { ControllerNames } from './controller-names.ts';
import { isMadeForClaim, type Obstacle, type References, keptBecause } from './references.ts';

export interface Selection {
  /** The clusters to look at. By default every one that has a machine. */
  clusters?: readonly string[];
  /** Looks at what is idle and no cluster claims, in their place. */
  unowned?: boolean;
  /** Whether data may go. */
  data?: boolean;
}

/** An orphan or a near miss, with the parts that share its fate. */
export interface Finding {
  resource: Resource;
  /** Empty if no cluster claims it. */
  cluster: string;
  type: Purpose['type'];
  parts: Resource[];
  evidence: string;
  /** Why it stays, if it does. */
  cause?: Obstacle;
  /** Nothing refers to it, so an audit lists it although it stays. */
  isReported?: boolean;
}

const BY_HAND = 'if it is not needed, remove it by hand';
const MAY_BE_WAITING = 'its machine may be waiting to be created, which only the management cluster can tell';

const SILENCE: Readonly<Record<Purpose['type'], string>> = {
  machine: 'no Machine or Node refers to it',
  'machine-part': 'it is unbound, and its machine is neither in the cloud nor in Kubernetes',
  service: 'no Service or Ingress refers to it',
  address: 'it is bound to nothing, and no object in Kubernetes refers to it',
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

  /** What has no machine left is for a destroy, and may be an install that has only begun. */
  liveClusters(): string[] {
    const ownership = this.#ownership;
    return ownership
      .clusters()
      .filter((id) => ownership.listMembers(id).some(isMachine) && !findAmbiguity(ownership, id));
  }

  find(references: References, selection: Selection): Finding[] {
    const live = this.liveClusters();
    const judged = (resources: readonly Resource[], cluster: string): Finding[] =>
      resources.flatMap((resource) => this.judge(resource, cluster, references, selection) ?? []);
    if (selection.unowned) return judged(this.#idleUnowned(), '');
    const wanted = new Set(selection.clusters ?? live);
    const isHead = (resource: Resource): boolean =>
      !resource.automatic && (resource.purpose ? !resource.purpose.partOf : isLeftByPrune(resource));
    return live.flatMap((id) => (wanted.has(id) ? judged(this.#ownership.listMembers(id).filter(isHead), id) : []));
  }

  /** Undefined for what is plainly in use. */
  judge(resource: Resource, cluster: string, references: References, { data }: Selection): Finding | undefined {
    const { purpose, idle, running } = resource;
    const type = cluster ? (purpose?.type ?? 'machine-part') : typeOfUnowned(resource);
    const looksIdle = type === 'machine' ? !running : type === 'machine-part' || idle !== undefined;
    if (!looksIdle && !references.proofs.length) return undefined;
    const parts = this.#partsOf(resource, cluster);
    const nearMiss = (cause: Obstacle, isListed = looksIdle): Finding | undefined =>
      isListed ? { resource, cluster, type, parts, evidence: looksOf(resource), cause } : undefined;

    const user = this.#userOf(resource, parts, cluster, references);
    if (user !== undefined) return nearMiss(keptBecause(user));
    const renamed = looksIdle ? [resource, ...parts].find((one) => one.purpose?.renamed) : undefined;
    if (renamed) {
      const subject = renamed === resource ? 'it' : formatName(renamed);
      return nearMiss(
        keptBecause(`${subject} does not have the name that its producer gives, so someone may want it`, BY_HAND),
      );
    }
    const mayGo = type !== 'copy' && !(type === 'machine' && running) && purpose?.inUse === undefined;
    const obstacle = references.findObstacle(type, cluster);
    if (obstacle) return nearMiss(obstacle, mayGo && (looksIdle || obstacle.state === 'held'));
    if (cluster && this.#needsManager(resource) && !references.isManaged(cluster))
      return nearMiss(keptBecause(MAY_BE_WAITING, phrase`pass its management cluster's ${option('kubeconfigs')}`));
    if (isData({ type, cluster }) && !data) return nearMiss(keptBecause('it holds data', passOption('data')));
    const used = [resource, ...parts].find((one) => one.purpose?.inUse !== undefined);
    if (used)
      return nearMiss(keptBecause(`${used === resource ? 'it' : formatName(used)} ${used.purpose?.inUse}`), true);
    const nameDoubt = this.#doubtAboutName(resource, cluster, references);
    if (nameDoubt) return nearMiss(nameDoubt, true);

    const isCloudOnly = type === 'machine-part' && !references.isAsked(cluster) && !references.isManaged(cluster);
    const silence = isCloudOnly ? 'it is unbound, and its machine is not in the cloud' : SILENCE[type];
    const cause =
      this.#whyOnlyReported(resource, type, parts, references) ??
      (type === 'address' ? references.checkAddress(cluster) : undefined) ??
      (!cluster && isMadeForClaim(resource) ? references.checkUnownedClaims() : undefined);
    const isUnasked = type === 'address' && !references.isAsked(cluster);
    const evidence = cluster && !isUnasked ? silence : looksOf(resource);
    return { resource, cluster, type, parts, evidence, cause, isReported: cause !== undefined };
  }

  /** A part that is not the cluster's is no part of this, and may hold it. */
  #partsOf(whole: Resource, cluster: string): Resource[] {
    const found = new Set([whole]);
    for (const { key } of cluster ? found : [])
      for (const part of this.#parts.get(key) ?? []) if (this.#ownership.owns(cluster, part)) found.add(part);
    return [...found].slice(1);
  }

  #userOf(whole: Resource, parts: readonly Resource[], cluster: string, references: References): string | undefined {
    const machines = (whole.purpose?.machines ?? []).flatMap(
      (name) => this.#machinesByName.get(name.toLowerCase()) ?? [],
    );
    const machine = machines.find((one) => !this.#isOrphanWaitingFor(one, whole, cluster, references));
    const isReplaced = machines.some(
      (one) => this.#hasReplacement(one, whole) && references.findReferrer(one, cluster) !== undefined,
    );
    if (machine && !isReplaced) return `it may be for ${formatName(machine)}, which exists`;
    const rivals = references.proofs.length > 1 ? this.#getControllerNames(references).listRivals(whole, cluster) : [];
    for (const resource of [whole, ...parts]) {
      const referrer = references.findReferrer(resource, cluster, { isReplaced, rivals });
      if (referrer !== undefined) return `${referrer} refers to ${resource === whole ? 'it' : formatName(resource)}`;
    }
    return undefined;
  }

  /** A server that failed to boot never bound its ports. If it stays after all, the plan keeps them for it. */
  #isOrphanWaitingFor(machine: Resource, part: Resource, cluster: string, references: References): boolean {
    const ownership = this.#ownership;
    if (!ownership.owns(cluster, machine) || !ownership.inventory.listKeptWith(machine).includes(part)) return false;
    const finding = this.judge(machine, cluster, references, {});
    return finding !== undefined && !finding.cause;
  }

  /** A controller that retries can make a port twice. A second disk may instead be the original, set aside for a rescue. */
  #hasReplacement(machine: Resource, part: Resource): boolean {
    if (part.holdsData || part.usage?.diskGb) return false;
    return this.#parts.get(machine.key)?.some(({ kind, name }) => kind === part.kind && name === part.name) ?? false;
  }

  /** A root disk does not show its producer, so the other parts of its machine speak for it. */
  #needsManager({ purpose }: Resource): boolean {
    return !!purpose?.needsManager || this.#managedMachines.has(purpose?.machines?.[0] ?? '');
  }

  #doubtAboutName(resource: Resource, cluster: string, references: References): Obstacle | undefined {
    const owners = this.#ownership.getAttribution(resource)?.owners ?? [];
    if (owners.length > 1) return keptBecause(`it is claimed by ${owners.join(' and ')}`);
    return this.#getControllerNames(references).findDoubt(resource, cluster);
  }

  #getControllerNames(references: References): ControllerNames {
    const names = this.#controllerNames.get(references) ?? new ControllerNames(this.#ownership, references);
    this.#controllerNames.set(references, names);
    return names;
  }

  #whyOnlyReported(
    whole: Resource,
    type: Purpose['type'],
    parts: Resource[],
    references: References,
  ): Cause | undefined {
    if (type === 'copy') return keptBecause('a backup tool may need it, so snapshots and backups are only reported');
    if (type === 'machine' && whole.running) return keptBecause('it is running, and such a machine is only reported');
    for (const resource of [whole, ...parts]) {
      const [doubt, copy] = [resource.purpose?.doubt, this.#copies.get(resource.key)];
      if (doubt !== undefined) return keptBecause(doubt, BY_HAND);
      if (copy)
        return keptBecause(`${formatName(copy)} was made from ${resource === whole ? 'it' : formatName(resource)}`);
    }
    return references.checkRestore(whole) ?? (type === 'data' ? references.checkData() : undefined);
  }

  #idleUnowned(): Resource[] {
    const ownership = this.#ownership;
    const borrowed = new Set(ownership.clusters().flatMap((id) => [...findBorrowed(ownership, id).keys()]));
    // An occupant that is no machine stands for one that we cannot see.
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

/** A machine that no cluster owns is someone's data, with its disks. */
export function isData({ type, cluster }: Pick<Finding, 'type' | 'cluster'>): boolean {
  return type === 'data' || (type === 'machine' && !cluster);
}

/** A part that is only an entry in another resource, such as a security group's place on a port. */
export function isAttachment({ host, purpose }: Resource): boolean {
  return host !== undefined && purpose?.partOf !== undefined;
}

/** A part whose name does not tell its machine, which an interrupted prune has deleted. */
function isLeftByPrune(resource: Resource): boolean {
  return resource.idle !== undefined && !resource.holdsData && findChangeBeforePrune(resource) !== undefined;
}

/** Whatever is on a disk that no cluster claims is somebody's data, even on a root disk. */
function typeOfUnowned(resource: Resource): Purpose['type'] {
  // A stopped VM with an image's name has no role, but it has a power state.
  if (isMachine(resource) || resource.running !== undefined) return 'machine';
  return resource.holdsData || resource.usage?.diskGb ? 'data' : 'service';
}

function looksOf({ idle, purpose, role }: Resource): string {
  if (role === 'machine') return 'it is off or has failed';
  if (idle !== undefined) return `idle: ${idle}`;
  return purpose?.type === 'machine-part' ? 'it is unbound' : "a cluster's controller made it";
}
