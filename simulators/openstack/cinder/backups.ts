import { refuse, requireVisible } from '../api.ts';
import type { Cloud } from '../cloud.ts';
import type { Backup, Snapshot, Stored, Volume } from '../model.ts';
import { createStoredRow, deleteStored } from '../storage.ts';
import { createVolume, requireSourceVolume, requireVolume, type SnapshotInput, type VolumeInput } from './volumes.ts';

export type BackupInput = SnapshotInput & { incremental?: boolean; snapshot_id?: string };

export function readDataTime(backup: Backup): string {
  return (backup.snapshot ?? backup).created_at;
}

/** Gives a row this status for as long as a backup or a restore takes. */
function occupy(cloud: Cloud, row: Stored, status: string, after = row.status): void {
  row.status = status;
  cloud.build(row, after);
}

/**
 * Chooses as Cinder does from 2023.1: the available backup with the newest data. For a backup of a snapshot, that data
 * has to be older than the snapshot.
 */
function chooseParent(cloud: Cloud, volume: Volume, snapshot: Snapshot | undefined): Backup {
  const rank = (one: Backup): string => (snapshot && readDataTime(one) >= snapshot.created_at ? '' : readDataTime(one));
  const [first, ...rest] = cloud.tables.backup
    .by('volume_id', volume.id)
    .filter(({ status }) => status === 'available');
  if (!first) refuse(400, 'Invalid backup: No backups available to do an incremental backup.');
  return rest.reduce((best, one) => (rank(one) >= rank(best) ? one : best), first);
}

export function createBackup(cloud: Cloud, project: string, input: BackupInput): Backup {
  if (!cloud.settings.backups) refuse(503, 'Service cinder-backup could not be found.');
  const { snapshot_id: id } = input;
  const snapshot = id
    ? requireVisible({ project, admin: false }, cloud.tables.snapshot.get(id), 'Snapshot', id)
    : undefined;
  const volume = snapshot
    ? requireVolume(cloud, project, snapshot.volume_id)
    : requireSourceVolume(cloud, project, input);
  const backup = cloud.tables.backup.add({
    ...createStoredRow(cloud, project, input),
    size: volume.size,
    volume_id: volume.id,
    parent_id: input.incremental ? chooseParent(cloud, volume, snapshot).id : null,
    snapshot: snapshot ? { id: snapshot.id, created_at: snapshot.created_at } : null,
    saved: { name: volume.name, description: volume.description, metadata: { ...volume.metadata } },
  });
  occupy(cloud, snapshot ?? volume, 'backing-up');
  return cloud.build(backup, 'available');
}

/** A restore replaces the volume's metadata. It adds the backup's id only on a volume other than the original. */
export function restoreBackup(cloud: Cloud, backup: Backup, volume: Volume): Volume {
  const { metadata, ...texts } = backup.saved;
  if (!volume.name || volume.name.startsWith('restore_backup_')) Object.assign(volume, texts);
  const recordsBackupId = volume.id !== backup.volume_id || 'src_backup_id' in metadata;
  volume.metadata = { ...metadata, ...(recordsBackupId && { src_backup_id: backup.id }) };
  occupy(cloud, backup, 'restoring');
  occupy(cloud, volume, 'restoring-backup', 'available');
  return volume;
}

function requireRestorable(cloud: Cloud, project: string, id: string): Backup {
  const backup = requireVisible({ project, admin: false }, cloud.tables.backup.get(id), 'Backup', id);
  return backup.status === 'available' ? backup : refuse(400, 'Invalid backup: Backup status must be available');
}

export function restoreToNew(cloud: Cloud, project: string, id: string, input: VolumeInput): Volume {
  const backup = requireRestorable(cloud, project, id);
  return restoreBackup(cloud, backup, createVolume(cloud, project, { size: backup.size, ...input }));
}

export function restoreOver(cloud: Cloud, project: string, id: string, volumeId: string): Volume {
  const backup = requireRestorable(cloud, project, id);
  const volume = requireVolume(cloud, project, volumeId);
  if (volume.status !== 'available') refuse(400, 'Invalid volume: Volume to be restored to must be available');
  return restoreBackup(cloud, backup, volume);
}

export function deleteBackup(cloud: Cloud, backup: Backup): void {
  if (!['available', 'error'].includes(backup.status))
    refuse(400, 'Invalid backup: Backup status must be available or error');
  if (cloud.tables.backup.first('parent_id', backup.id))
    refuse(400, 'Invalid backup: Incremental backups exist for this backup.');
  deleteStored(cloud, 'backup', backup, () => cloud.tables.backup.delete(backup));
}
