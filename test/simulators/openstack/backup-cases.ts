import { pause } from '../../support/virtual-clock.ts';
import { type Cases, hasNext } from './probe.ts';

const at = (version: string) => ({ 'openstack-api-version': `volume ${version}` });
const HAS_INCREMENTS: [number, string] = [400, 'Incremental backups exist for this backup'];

export const backupCases: Cases = {
  async 'Backups: chains'({ make, cinder, answerer, backend, now, gone, check }) {
    const volume = await make.volume('data', { metadata: { key: 'value' } });
    await cinder('POST /backups', [400, 'No backups available'], {
      backup: { volume_id: volume.id, incremental: true },
    });
    const base = await make.backup('base', volume, { metadata: { mark: 'x' } });
    await pause(1100);
    const snapshot = await make.snapshot('snapshot', volume);
    await pause(1100);
    const later = await make.backup('later', volume);
    const top = await make.backup('top', volume, { incremental: true, snapshot_id: snapshot.id });
    check(base).toMatchObject({ metadata: { mark: 'x' }, is_incremental: false, data_timestamp: base.created_at });
    check(later.metadata, "the volume's is not copied").toEqual({});
    check(top).toMatchObject({ is_incremental: true, snapshot_id: snapshot.id, data_timestamp: snapshot.created_at });
    check(top).not.toHaveProperty('parent_id');
    check((await now('backup', base)).has_dependent_backups, 'it is older than the snapshot').toBe(true);
    check((await now('backup', later)).has_dependent_backups).toBe(false);

    const path = `/backups/${base.id}`;
    check((await cinder(`GET ${path}`, 200, undefined, at('3.42'))).backup).not.toHaveProperty('metadata');
    check((await cinder(`GET ${path}`, 200)).backup).not.toHaveProperty(['os-backup-project-attr:project_id']);
    await answerer('volume', await backend.admin())(`GET ${path}`, [200, 'os-backup-project-attr:project_id']);
    await answerer('volume', await backend.neighbour())(`GET ${path}`, 404);
    check(hasNext((await cinder('GET /backups/detail?limit=2', 200)).backups_links)).toBe(true);

    await make.discard('snapshot', snapshot);
    await make.discard('volume', volume);
    check(await now('backup', base)).toMatchObject({ status: 'available', volume_id: volume.id });
    await cinder(`DELETE ${path}`, HAS_INCREMENTS);
    await make.discard('backup', top);
    await cinder(`DELETE ${path}`, 202);
    await gone('backup', base);
    await cinder(`DELETE ${path}`, [404, 'itemNotFound']);
  },

  async 'Backups: what a restore copies'({ make, cinder, check }) {
    const volume = await make.volume('data', { description: 'words', metadata: { key: 'then' } });
    const backup = await make.backup('backup', volume, { metadata: { own: 'x' } });
    await cinder(`POST /volumes/${volume.id}/metadata`, 200, { metadata: { key: 'now' } });
    const metadata = { key: 'then', src_backup_id: backup.id };
    const shown = (one) => [one.name, one.description, one.metadata];
    check(shown(await make.restore(backup))).toEqual(['data', 'words', metadata]);
    const target = await make.volume('target', { metadata: { 'cloudreap-keep': 'true' } });
    check(shown(await make.restore(backup, target))).toEqual(['target', null, metadata]);
    check(shown(await make.restore(backup, volume)), 'in place').toEqual(['data', 'words', { key: 'then' }]);
  },
};
