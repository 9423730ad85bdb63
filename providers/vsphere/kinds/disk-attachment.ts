import { append, CloudError, groupBy, type Link, type Resource } from 'cloudreap/plugin';
import { ignoreGone } from '../client/faults.ts';
import type { Disk, Entity } from '../client/inventory.ts';
import { TASK_SERVICE } from '../client/services.ts';
import { element, leaf } from '../client/xml.ts';
import { findMakerOfFile } from '../producers/registry.ts';
import type { Listings } from '../scan/listings.ts';
import { buildEntityData, type EntityData, toKey } from './shared/entity.ts';
import type { VsphereKind } from './shared/kind.ts';
import { inheritSuspicion, listMounts, type Mount, readBaseName } from './shared/mounts.ts';
import { isOwnDisk, listAttachedDisks, powerOff, toDiskKey } from './vm.ts';

interface Attachment {
  vm: EntityData;
  disk: Disk;
  /** Whether CNS does not list the disk, so that it is visible only through the VM. */
  isUnlisted: boolean;
}

function describe(listings: Listings, vm: Entity, disk: Disk): Resource<Attachment> {
  const { vcenter } = listings;
  const id = `${vm.ref.id}:${disk.key}`;
  const machine = toKey(vcenter, vm.ref);
  const host = toDiskKey(vcenter, disk);
  const key = vcenter.key('disk-attachment', id);
  return {
    key,
    kind: 'disk-attachment',
    id,
    name: `${listings.volumes.get(disk.volumeId ?? '')?.name ?? disk.file} on ${vm.name}`,
    host,
    claims: [],
    inherits: [{ from: [machine], evidence: 'attaches a disk to' }],
    links: [
      { relation: 'uses', to: machine },
      { relation: 'precedes', to: host },
      { relation: 'keeps', from: machine, to: key },
      { relation: 'keeps', from: machine, to: host },
    ],
    data: {
      vm: buildEntityData(listings, vm),
      disk,
      isUnlisted: !listings.volumes.has(disk.volumeId ?? ''),
    },
  };
}

/** Describes attached disks that are neither a VM's own nor first-class. Once detached, a later run cannot see them. */
export function describeLooseDisks(listings: Listings): Resource[] {
  const loose = listMounts(listings).filter(({ disk }) => !disk.volumeId);
  const byFile = groupBy(loose, ({ disk }) => disk.file);
  for (const { file, volumeId } of listings.detached) if (!volumeId && !byFile.has(file)) byFile.set(file, []);
  const suspect = (file: string, mounts: readonly Mount[]): Resource['inherits'] => {
    const maker = findMakerOfFile(file);
    return maker === undefined ? undefined : inheritSuspicion(mounts, `${maker} Kubernetes volume attached to`);
  };
  return [...byFile].map(([file, mounts]) => ({
    key: listings.vcenter.key('disk', file),
    kind: 'disk',
    id: file,
    name: readBaseName(file),
    claims: [],
    inherits: suspect(file, mounts),
    links: [],
    holdsData: true,
    protection: {
      reason: 'is a plain disk file, which cloudreap never deletes',
      remedy: 'delete the disk file manually',
    },
    data: undefined,
  }));
}

/** A VM depends on another VM if it has attached that VM's own disk, or is a linked clone of it. */
export function findSharedDiskLinks({ vcenter, entities }: Listings): Map<string, Link[]> {
  const uses = [...entities.values()].flatMap(({ ref, machine }) =>
    (machine?.disks ?? []).flatMap((disk) =>
      [disk.file, ...disk.parents].map((file) => ({
        vm: toKey(vcenter, ref),
        file,
        isOwn: machine !== undefined && isOwnDisk(machine, { file, volumeId: disk.volumeId }),
      })),
    ),
  );
  const owners = groupBy(
    uses.filter(({ isOwn }) => isOwn),
    ({ file }) => file,
  );
  const links = new Map<string, Link[]>();
  for (const { vm, file, isOwn } of uses) {
    for (const owner of owners.get(file) ?? []) {
      // Two VMs in one folder may both own a disk, and then neither has to be deleted first.
      if (owner.vm !== vm) append(links, vm, { relation: isOwn ? 'keeps' : 'uses', to: owner.vm });
    }
  }
  return links;
}

export const diskAttachment: VsphereKind<Attachment> = {
  name: 'disk-attachment',
  service: TASK_SERVICE,
  describe: (listings) =>
    [...listings.entities.values()].flatMap((vm) =>
      vm.machine ? listAttachedDisks(vm.machine).map((disk) => describe(listings, vm, disk)) : [],
    ),
  actions: {
    // An attachment needs no re-read: it has no tags of its own, and its VM is checked before it.
    isConditional: () => true,
    async remove({ host = '', data: { vm, disk, isUnlisted } }, context) {
      const { vcenter, ref } = vm;
      if (!context.goes(toKey(vcenter, ref)))
        throw new CloudError('fatal', `the VM ${vm.name} is kept, so its disks are not detached`);
      if (isUnlisted) vcenter.detached.set(disk.file, { ...disk, goes: context.goes(host) });
      return vcenter.runExclusively(ref.id, async () => {
        // Not every disk can be detached from a running VM, and the VM is about to be deleted anyway.
        const machine = await powerOff(vm, context, false);
        const fresh = machine?.disks?.find(({ key, file }) => key === disk.key && file === disk.file);
        if (!fresh) return 'gone';
        const { key, controllerKey, unitNumber, capacityKb: capacityInKB } = fresh;
        const fields = Object.entries({ key, controllerKey, unitNumber, capacityInKB });
        const device = element('device:VirtualDisk', ...fields.map(([name, value]) => leaf(name, value)));
        // Without a `fileOperation`, vCenter detaches the disk and keeps its file.
        const args = [element('spec', element('deviceChange', leaf('operation', 'remove'), device))];
        return ignoreGone(vcenter.tasks.run({ method: 'ReconfigVM_Task', on: ref, args, signal: context.signal }));
      });
    },
  },
};
