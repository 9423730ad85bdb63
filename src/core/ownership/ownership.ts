import type { Resource } from '../../plugin/index.ts';
import type { InventoryIndex } from '../inventory.ts';
import type { Keep, KeepPolicy } from '../keep.ts';
import type { Names, Suspicion } from '../names/names.ts';
import type { Attribution } from './attribution.ts';
import { findContainer, Keeps } from './keeps.ts';
import { findOwners, type OwnerHints, type Owners } from './owners.ts';
import type { StrayMachine } from './stray-machines.ts';

export interface OwnershipPolicy extends OwnerHints, KeepPolicy {
  /** For a plan that deletes only a part of `cluster`: the keys of that part. The rest counts as somebody else's. */
  only?: ReadonlySet<string>;
}

/**
 * One scan as a command sees it: who owns each resource, and what is kept. It is cheap to make one for each cluster,
 * because they share the scan's `Owners`.
 */
export class Ownership {
  readonly inventory: InventoryIndex;
  readonly policy: OwnershipPolicy;
  readonly owners: Owners;
  readonly names: Names;
  readonly #keeps: Keeps;

  constructor(inventory: InventoryIndex, policy: OwnershipPolicy = {}) {
    this.inventory = inventory;
    this.policy = policy;
    this.owners = findOwners(inventory, policy);
    this.names = this.owners.names;
    this.#keeps = new Keeps(this.owners, policy);
  }

  /** Returns this ownership without `policy.only`. */
  widen(): Ownership {
    return new Ownership(this.inventory, { ...this.policy, only: undefined });
  }

  /** Every cluster that owns something. */
  clusters(): string[] {
    return this.owners.clusters();
  }

  listMembers(cluster: string): readonly Resource[] {
    const members = this.owners.listMembers(cluster);
    return this.policy.only ? members.filter((member) => this.owns(cluster, member)) : members;
  }

  listSuspects(cluster: string): readonly Resource[] {
    return this.owners.listSuspects(cluster);
  }

  owns(cluster: string, resource: Resource): boolean {
    if (cluster === this.policy.cluster && this.policy.only?.has(resource.key) === false) return false;
    return this.getAttribution(resource)?.owners.includes(cluster) ?? false;
  }

  getAttribution(resource: Resource): Attribution | undefined {
    return this.owners.getAttribution(resource);
  }

  listEvidence(resource: Resource): string[] {
    return this.owners.listEvidence(resource);
  }

  listSuspicions(resource: Resource): Suspicion[] {
    return this.owners.listSuspicions(resource);
  }

  findSuspicion(resource: Resource, cluster: string): Suspicion | undefined {
    return this.listSuspicions(resource).find((suspicion) => suspicion.cluster === cluster);
  }

  listStrayMachines(cluster: string): readonly StrayMachine[] {
    return this.owners.listStrayMachines(cluster);
  }

  listProbableMachines(cluster: string): StrayMachine[] {
    return this.owners.listProbableMachines(cluster);
  }

  hasOnlyControllerTags(cluster: string): boolean {
    return this.owners.hasOnlyControllerTags(cluster);
  }

  findContainer(resource: Resource): Resource | undefined {
    return findContainer(this.owners, resource);
  }

  findKeep(resource: Resource): Keep | undefined {
    return this.#keeps.find(resource);
  }

  findKeepForUnowned(resource: Resource): Keep | undefined {
    return this.#keeps.findForUnowned(resource);
  }
}
