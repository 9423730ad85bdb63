import { pick, refuse, requireVisible } from '../api.ts';
import type { Cloud } from '../cloud.ts';
import { requireActiveImage } from '../glance.ts';
import type { Input, Snapshot, Volume } from '../model.ts';
import { createStoredRow, deleteStored } from '../storage.ts';

const DELETABLE = ['available', 'error', 'error_restoring', 'error_extending', 'error_managing'];

export function requireVolume(cloud: Cloud, project: string, id: string): Volume {
  return requireVisible({ project, admin: false }, cloud.tables.volume.get(id), 'Volume', id);
}

export type VolumeInput = Input<Volume> & { imageRef?: string };

export function createVolume(cloud: Cloud, project: string, input: VolumeInput): Volume {
  const source = input.snapshot_id ?? null;
  if (source) requireVisible({ project, admin: false }, cloud.tables.snapshot.get(source), 'Snapshot', source);
  const original = input.source_volid ? requireVolume(cloud, project, input.source_volid) : undefined;
  const image = input.imageRef ? requireActiveImage(cloud, input.imageRef) : undefined;
  const volume = {
    ...createStoredRow(cloud, project, input),
    bootable: input.bootable ?? Boolean(image),
    snapshot_id: source,
    source_volid: original?.id ?? null,
    image: image ? { ...image.properties, image_id: image.id, image_name: image.name } : (original?.image ?? null),
    server_id: null,
    attachment_id: null,
    ...pick(input, 'group_id'),
  };
  return cloud.build(cloud.tables.volume.add(volume), 'available');
}

export function deleteVolume(cloud: Cloud, volume: Volume, { cascade = false, force = false } = {}): void {
  const snapshots = cloud.tables.snapshot.by('volume_id', volume.id);
  const isBlockedBySnapshots = cascade
    ? snapshots.some(({ status }) => !['available', 'error', 'deleting'].includes(status))
    : snapshots.length > 0;
  if (isBlockedBySnapshots || volume.server_id || volume.group_id || !(force || DELETABLE.includes(volume.status))) {
    // Cinder gives one message for every cause.
    const rest =
      'must not be migrating, attached, belong to a group, have snapshots, awaiting a transfer, or be disassociated from snapshots after volume transfer';
    refuse(400, `Invalid volume: Volume status must be ${DELETABLE.join(' or ')} and ${rest}.`);
  }
  deleteStored(cloud, 'volume', volume, () => {
    for (const snapshot of snapshots) cloud.tables.snapshot.delete(snapshot);
    cloud.tables.volume.delete(volume);
  });
}

export function requireSourceVolume(
  cloud: Cloud,
  project: string,
  input: { volume_id: string; force?: boolean },
): Volume {
  const volume = requireVolume(cloud, project, input.volume_id);
  if (volume.status === 'available' || (volume.status === 'in-use' && input.force)) return volume;
  return refuse(
    400,
    `Invalid volume: Volume ${volume.id} status must be available, but current status is: ${volume.status}.`,
  );
}

export type SnapshotInput = Input<Snapshot, 'volume_id'> & { force?: boolean };

export function createSnapshot(cloud: Cloud, project: string, input: SnapshotInput): Snapshot {
  const { id, size } = requireSourceVolume(cloud, project, input);
  return cloud.build(
    cloud.tables.snapshot.add({ ...createStoredRow(cloud, project, input), size, volume_id: id }),
    'available',
  );
}

export function deleteSnapshot(cloud: Cloud, snapshot: Snapshot): void {
  if (!['available', 'error'].includes(snapshot.status)) {
    refuse(400, 'Invalid snapshot: Snapshot status must be available or error and must not be part of a group.');
  }
  deleteStored(cloud, 'snapshot', snapshot, () => {
    const busy = cloud.settings.clonesHoldSnapshots && cloud.tables.volume.first('snapshot_id', snapshot.id);
    if (busy) snapshot.status = 'available';
    else cloud.tables.snapshot.delete(snapshot);
  });
}
