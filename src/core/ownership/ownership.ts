import type { Resource } from '../../plugin/index.ts';
import type { InventoryIndex } from '../inventory.ts';
import type { Keep, KeepPolicy } from '../keep.ts';
import type { Names, Suspicion } from '../names/names.ts';
import type { Attribution } from './attribution.ts';
import { findContainer, Keeps } from './keeps.ts';
import { findOwners, type OwnerHints, type Owners } from './owners.ts';
import type { StrayMachine } from './stray-machines.ts';

export type OwnershipPolicy = OwnerHints & KeepPolicy;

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

  /** Every cluster that owns something. */
  clusters(): string[] {
    return this.owners.clusters();
  }

  membersOf(cluster: string): readonly Resource[] {
    return this.owners.membersOf(cluster);
  }

  suspectsOf(cluster: string): readonly Resource[] {
    return this.owners.suspectsOf(cluster);
  }

  owns(cluster: string, resource: Resource): boolean {
    return this.attributionOf(resource)?.owners.includes(cluster) ?? false;
  }

  attributionOf(resource: Resource): Attribution | undefined {
    return this.owners.attributionOf(resource);
  }

  evidenceOf(resource: Resource): string[] {
    return this.owners.evidenceOf(resource);
  }

  suspicionsOf(resource: Resource): Suspicion[] {
    return this.owners.suspicionsOf(resource);
  }

  suspicionOf(resource: Resource, cluster: string): Suspicion | undefined {
    return this.suspicionsOf(resource).find((suspicion) => suspicion.cluster === cluster);
  }

  strayMachinesOf(cluster: string): readonly StrayMachine[] {
    return this.owners.strayMachinesOf(cluster);
  }

  probableMachinesOf(cluster: string): StrayMachine[] {
    return this.owners.probableMachinesOf(cluster);
  }

  hasOnlyControllersMarks(cluster: string): boolean {
    return this.owners.hasOnlyControllersMarks(cluster);
  }

  containerOf(resource: Resource): Resource | undefined {
    return findContainer(this.owners, resource);
  }

  keepOf(resource: Resource): Keep | undefined {
    return this.#keeps.find(resource);
  }
}
