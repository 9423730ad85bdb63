import type { Inheritance } from 'cloudreap/plugin';
import type { Disk } from '../../client/inventory.ts';
import type { Listings } from '../../scan/listings.ts';
import { listAttachedDisks } from '../vm.ts';
import { toKey } from './entity.ts';

/** A disk that is attached to a VM, but was not created with it. */
export interface Mount {
  /** The VM's key. */
  vm: string;
  disk: Disk;
}

export function listMounts({ vcenter, entities }: Listings): Mount[] {
  return [...entities.values()].flatMap(({ ref, machine }) =>
    machine ? listAttachedDisks(machine).map((disk) => ({ vm: toKey(vcenter, ref), disk })) : [],
  );
}

/** A Kubernetes volume on a cluster's node is probably that cluster's, but anybody can attach one. */
export function inheritSuspicion(mounts: readonly Mount[], evidence: string): Inheritance[] | undefined {
  return mounts.length ? mounts.map(({ vm }) => ({ from: [vm], evidence, onlySuspects: true })) : undefined;
}

export function readBaseName(file: string): string {
  return file.replace(/^.*[\]/] ?/, '');
}
