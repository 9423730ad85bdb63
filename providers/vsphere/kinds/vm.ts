import {
  type Claim,
  CloudError,
  copyWith,
  type FreshFacts,
  hasCode,
  type Link,
  type Protection,
  type Purpose,
  type Resource,
  type StepContext,
} from 'cloudreap/plugin';
import { readPowerOffTime } from '../client/events.ts';
import { ANSWER_THE_QUESTION } from '../client/faults.ts';
import type { Disk, Entity, Machine } from '../client/inventory.ts';
import { TASK_SERVICE } from '../client/services.ts';
import type { VCenter } from '../client/vcenter.ts';
import { findUntaggedNodes, readVmTraits } from '../producers/registry.ts';
import { CLONE_PATIENCE_MS } from '../scan/clones.ts';
import { type Listings, readVmClaims } from '../scan/listings.ts';
import { buildView } from '../scan/view.ts';
import { CLUSTER_TAG, destroy, type EntityData, readEntityFacts, rereadEntity } from './shared/entity.ts';
import type { VsphereKind } from './shared/kind.ts';
import { ATTRIBUTES } from './shared/labellers.ts';

function splitPath(path: string): { folder: string; file: string } {
  const inner = path.slice(path.indexOf(']') + 1).trim();
  const slash = inner.lastIndexOf('/');
  return { folder: inner.slice(0, Math.max(0, slash)), file: inner.slice(slash + 1) };
}

/**
 * Whether a disk was created with the VM. Such a disk is in the VM's own folder or, on another datastore, in a folder
 * and file that vSphere named after the VM. Any other disk is detached first, or it would be deleted with the VM.
 */
export function isOwnDisk({ vmx }: Machine, { file, volumeId }: Pick<Disk, 'file' | 'volumeId'>): boolean {
  const home = splitPath(vmx);
  const disk = splitPath(file);
  if (volumeId || !home.folder || disk.folder !== home.folder) return false;
  const readDatastore = (path: string): string => path.slice(0, path.indexOf(']'));
  const stem = disk.file.replace(/(_\d+)?(-\d{6})?\.vmdk$/, '');
  return readDatastore(file) === readDatastore(vmx) || stem === home.file.replace(/\.vmt?x$/, '');
}

export function listAttachedDisks(machine: Machine): Disk[] {
  return machine.disks?.filter((disk) => !isOwnDisk(machine, disk)) ?? [];
}

function findProtection(machine: Machine): Protection | undefined {
  if (machine.connectionState !== 'connected') {
    const reason = `is ${machine.connectionState}, so its disks cannot be checked`;
    return { reason, remedy: 'reconnect its host or datastore, or remove it from the inventory' };
  }
  if (machine.question !== undefined)
    return { reason: `is waiting for an answer to a question: ${machine.question}`, remedy: ANSWER_THE_QUESTION };
  const [disk] = listAttachedDisks(machine);
  if (!disk || !(machine.isTemplate || machine.hasSnapshots)) return undefined;
  return machine.isTemplate
    ? { reason: `is a template, from which ${disk.file} cannot be detached`, remedy: 'convert the template to a VM' }
    : {
        reason: `has snapshots, so deleting it would also delete ${disk.file}`,
        remedy: "delete the VM's snapshots first",
      };
}

function describePurpose({ name }: Entity, { uuids, managedBy, vmx }: Machine): Purpose {
  // Renaming a VM leaves its files under the old name.
  const renamed = vmx !== '' && splitPath(vmx).file !== `${name}.vmx`;
  return { type: 'machine', names: uuids, inUse: managedBy && `is managed by ${managedBy}`, renamed };
}

/** Returns what a purge has to know about a VM or template that no cluster claims. */
function describeForPurge(machine: Machine): Pick<Resource, 'holdsData' | 'exemption'> {
  const { isTemplate, managedBy, disks = [] } = machine;
  // A template may be the only copy of its disks. A VM's further disks are deleted with it, and only one is its root.
  const holdsData = isTemplate || disks.filter((disk) => isOwnDisk(machine, disk)).length > 1;
  return {
    holdsData: holdsData || undefined,
    exemption: managedBy ? { reason: `is managed by ${managedBy}`, remedy: 'delete it with that product' } : undefined,
  };
}

/** `nodeHint` is set if the VM is probably a node whose producer does not tag its VMs. */
function describe(listings: Listings, entity: Entity, machine: Machine, nodeHint?: Claim): Resource<EntityData> {
  const claims = readVmClaims(listings, entity);
  const { isTemplate, powerState, cores, ramMb, disks = [] } = machine;
  const { producer, isImage, isControlPlane, isSystem } = readVmTraits(entity.name, machine, claims);
  const isNoNode = (isImage && powerState === 'poweredOff') || (isSystem && !claims.length);
  const onlyByName =
    claims.some(({ strength }) => strength === 'name') && !claims.some(({ strength }) => strength === 'mark');
  const diskKb = disks.reduce((sum, disk) => sum + (isOwnDisk(machine, disk) ? disk.capacityKb : 0), 0);
  const diskGb = Math.round(diskKb / 2 ** 20);
  return copyWith(readEntityFacts(listings, entity), {
    ...(listings.isPurge && !claims.length && describeForPurge(machine)),
    kind: isTemplate ? 'template' : 'vm',
    claims: nodeHint ? [...claims, nodeHint] : claims,
    needs: [listings.vcenter.scope('tags')],
    protection: findProtection(machine),
    createdAt: machine.createdAt,
    // A clone can report its template's date.
    dating: 'doubtful',
    status: isTemplate ? undefined : powerState,
    role: isNoNode ? undefined : 'machine',
    running: powerState === 'poweredOn',
    urgent: isControlPlane,
    idle: !isTemplate && powerState === 'poweredOff' && !machine.managedBy ? 'it is powered off' : undefined,
    idleUnlessUsed: powerState === 'suspended' && !machine.managedBy ? { evidence: 'it is suspended' } : undefined,
    userTags: isSystem && !claims.length ? 'ignored' : undefined,
    missingMark: onlyByName && !nodeHint && listings.tagging ? "the cluster's tag" : undefined,
    producer,
    purpose: isImage ? undefined : describePurpose(entity, machine),
    usage: isTemplate ? { diskGb } : { cores, ramMb, diskGb },
  });
}

export function toDiskKey(vcenter: VCenter, { volumeId, file }: Disk): string {
  return volumeId ? vcenter.key('volume', volumeId) : vcenter.key('disk', file);
}

/** Destroying a VM deletes every attached disk, whoever owns it, so by then only its own disks may be attached. */
async function reread(seen: EntityData, cascade: boolean): Promise<FreshFacts<EntityData>[]> {
  const { entity: { machine } = {}, facts } = (await rereadEntity(seen)) ?? {};
  if (!machine || !facts) return [];
  const disks = listAttachedDisks(machine).map(
    (disk): Link =>
      cascade
        ? { relation: 'dies-with', from: seen.vcenter.key('disk', disk.file), to: facts.key }
        : { relation: 'keeps', to: toDiskKey(seen.vcenter, disk) },
  );
  const links = [...facts.links, ...disks];
  const running = machine.powerState === 'poweredOn';
  const kind = machine.isTemplate ? 'template' : 'vm';
  return [{ ...facts, kind, links, running, protection: findProtection(machine), data: { ...seen, machine } }];
}

/** Powers the VM off, then re-reads and checks it. It returns undefined if the VM has been deleted. */
export async function powerOff(seen: EntityData, context: StepContext, cascade: boolean): Promise<Machine | undefined> {
  const rereadAndJudge = async (): Promise<Machine | undefined> => {
    const read = await reread(seen, cascade);
    context.judge(read);
    return read[0]?.data?.machine;
  };
  for (let stopped = false; ; stopped = true) {
    const machine = (stopped ? undefined : seen.machine) ?? (await rereadAndJudge());
    if (!machine) return undefined;
    if (!machine.disks) {
      const message = `the disks of the VM ${seen.name} cannot be read yet. Cloning may still be in progress`;
      throw new CloudError('conflict', message, { patienceMs: CLONE_PATIENCE_MS });
    }
    if (machine.powerState === 'poweredOff') return machine;
    if (stopped && machine.powerState === 'suspended') return machine;
    if (stopped)
      throw new CloudError('conflict', `the VM ${seen.name} was powered on again after cloudreap powered it off`);
    try {
      await seen.vcenter.tasks.run({ method: 'PowerOffVM_Task', on: seen.ref, signal: context.signal });
    } catch (error) {
      // Somebody else has already powered it off or deleted it, which the next read shows.
      if (!hasCode(error, 'InvalidPowerState', 'ManagedObjectNotFound')) throw error;
    }
  }
}

export const vm: VsphereKind<EntityData> = {
  name: 'vm',
  service: TASK_SERVICE,
  describe(listings) {
    const nodeHints = findUntaggedNodes(buildView(listings));
    return [...listings.entities.values()].flatMap((entity) =>
      entity.machine ? describe(listings, entity, entity.machine, nodeHints.get(entity.ref.id)) : [],
    );
  },
  actions: {
    role: 'machine',
    reread: ({ data }, { cascade }) => reread(data, cascade),
    reportsIdle: true,
    inspect: async ({ data }, signal) => ({
      poweredOffAt: await readPowerOffTime(data.vcenter.soap, data.ref, signal),
    }),
    inspectIdleness: async ({ data }, signal) => ({
      idleSince: await readPowerOffTime(data.vcenter.soap, data.ref, signal),
    }),
    mark: CLUSTER_TAG,
    labeller: ATTRIBUTES,
    remove: ({ data }, context) =>
      data.vcenter.runExclusively(data.ref.id, async () =>
        (await powerOff(data, context, true)) ? destroy(data, context.signal) : 'gone',
      ),
  },
};
