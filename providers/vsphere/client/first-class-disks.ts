// This file reads and deletes first-class disks by id, without using CNS.
import { CloudError, hasCode } from 'cloudreap/plugin';
import type { Disk } from './inventory.ts';
import type { Call, Soap } from './soap.ts';
import type { Tasks } from './tasks.ts';
import { buildIdElement } from './volumes.ts';
import { reference } from './xml.ts';

async function buildDiskCall(soap: Soap, method: string, disk: Disk, signal: AbortSignal): Promise<Call> {
  const { volumeId, datastore, file } = disk;
  if (!volumeId || !datastore)
    throw new CloudError('fatal', `the vCenter did not report which datastore contains ${file}`);
  const on = (await soap.session.get(signal)).content.need('vStorageObjectManager').ref;
  return { method, on, args: [buildIdElement('id', volumeId), reference('datastore', datastore)], signal };
}

async function exists(soap: Soap, disk: Disk, signal: AbortSignal): Promise<boolean> {
  try {
    await soap.call(await buildDiskCall(soap, 'RetrieveVStorageObject', disk, signal));
    return true;
  } catch (error) {
    if (hasCode(error, 'NotFound')) return false;
    throw error;
  }
}

export async function filterExistingDisks(soap: Soap, disks: readonly Disk[], signal: AbortSignal): Promise<Disk[]> {
  const found = await Promise.all(disks.map((disk) => exists(soap, disk, signal)));
  return disks.filter((_disk, index) => found[index]);
}

export async function deleteDisk(
  { soap, tasks }: { soap: Soap; tasks: Tasks },
  disk: Disk,
  signal: AbortSignal,
): Promise<void> {
  // The delete has no single fault that means "not found", so existence is checked first.
  if (await exists(soap, disk, signal))
    await tasks.run(await buildDiskCall(soap, 'DeleteVStorageObject_Task', disk, signal));
}
