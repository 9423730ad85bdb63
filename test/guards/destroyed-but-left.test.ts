import { describe, expect, it } from 'vitest';
import { seedCluster, seedPersistentVolume } from '../../simulators/openstack/producers.ts';
import { json } from '../../simulators/shared/server.ts';
import { expectExit } from '../prune/support.ts';
import { ID, openProject, SMALL } from './openstack-project.ts';

const UUID = '5d1f3c1e-8a52-4c7e-9f0b-2b6f4e7a9c10';
const DESTROY = ['destroy', '--cluster-id', ID, '--yes'];

/** A cluster with a CSI volume on its worker, under another name than its id. */
function withVolumeNamed(name: string) {
  const project = openProject();
  const volume = seedPersistentVolume(project.seed, name, 'pvc-orders', 100);
  project.seed.attach(volume, seedCluster(project.seed, ID, SMALL).workers[0].server);
  const run = (...argv: string[]) => project.runJson(argv);
  return { ...project, volume, run };
}

describe.each(['kubernetes', UUID, 'ci-old-m4n5q'])('a volume on a node, under the name %s', (name) => {
  it('is kept and tagged, and every run exits 3 until --include takes it', async () => {
    const { run, volume, cloud, front, exists } = withVolumeNamed(name);
    const blocked = { verdict: 'suspected', state: 'blocked' };
    const dry = await run(...DESTROY, '--dry-run');
    expect([dry.code, dry.entry(volume)]).toMatchObject([3, blocked]);

    const first = await run(...DESTROY);
    expect([first.code, first.entry(volume), cloud.tables.server.all()]).toMatchObject([3, blocked, []]);
    expect(volume.metadata['cloudreap-suspected']).toBe(ID);
    const writes = front.log.filter(({ write }) => write).map(({ url }) => url.pathname);
    expect(writes.findIndex((path) => path.includes(volume.id))).toBeLessThan(
      writes.findLastIndex((path) => path.includes('/servers/')),
    );

    const second = await run(...DESTROY);
    expect([second.code, second.entry(volume)]).toMatchObject([3, blocked]);
    expectExit(await run(...DESTROY, '--cluster-id', 'ci-b-b2c4d'), 3);
    expect((await run('audit')).report.leaks).toMatchObject([{ id: volume.id, type: 'suspected', cluster: ID }]);
    expectExit(await run(...DESTROY, '--keep-data'), 0);
    expect(exists(volume)).toBe(true);

    expectExit(await run(...DESTROY, '--include', volume.id), 0);
    expect(exists(volume)).toBe(false);
  });

  it('blocks one sweep, and is then neither deleted nor retried', async () => {
    const { runJson, volume, cloud, exists, withConfig } = withVolumeNamed(name);
    const config = withConfig({}, { sweep: { select: ['*'], ttl: '8h', grace: '0' } });
    const codes = [];
    for (let pass = 0; pass < 5; pass++) codes.push((await runJson(['sweep', ...config])).code);
    expect([codes, exists(volume), cloud.tables.server.all()]).toEqual([[0, 3, 0, 0, 0], true, []]);
  });
});

describe('suspected data', () => {
  it('is named and tagged if it could not be listed until its machine was gone', async () => {
    const { run, volume, front, cloud } = withVolumeNamed(UUID);
    front.middleware.push(async ({ url }, next) =>
      url.pathname.endsWith('/volumes/detail') && cloud.tables.server.all().length ? json(403, {}) : next(),
    );
    const result = await run(...DESTROY);
    expect([result.code, result.entry(volume)]).toMatchObject([3, { verdict: 'suspected', state: 'blocked' }]);
    expect(volume.metadata['cloudreap-suspected']).toBe(ID);
  });

  it('is named by a rerun of --select, although nothing else of the cluster is left', async () => {
    const { run, volume, exists } = withVolumeNamed(UUID);
    const select = ['destroy', '--select', 'ci-*', '--state', 'running', '--yes'];
    expectExit(await run(...select), 3);
    const rerun = await run(...select);
    expect([rerun.code, rerun.entry(volume).state, rerun.report.notes]).toEqual([3, 'blocked', []]);
    expectExit(await run(...select, '--keep-data'), 0);
    expect(exists(volume)).toBe(true);
  });

  it('is deleted by a rerun with --alias', async () => {
    const { run, volume, exists } = withVolumeNamed(UUID);
    await run(...DESTROY);
    expect((await run(...DESTROY)).entry(volume).remedy).toContain(`--alias ${UUID}`);
    expectExit(await run(...DESTROY, '--alias', UUID), 0);
    expect(exists(volume)).toBe(false);
  });

  it('gives exit 0 and is not written to if it has a keep tag', async () => {
    const { run, volume } = withVolumeNamed('kubernetes');
    volume.metadata['cloudreap-keep'] = 'true';
    expectExit(await run(...DESTROY), 0);
    expect(volume.metadata).not.toHaveProperty('cloudreap-suspected');
  });

  it('stops mattering once another machine uses it', async () => {
    const { run, volume, seed } = withVolumeNamed('kubernetes');
    await run(...DESTROY);
    seed.attach(volume, seed.server({ name: 'rescue' }));
    expect((await run(...DESTROY)).report.outcome).toBe('nothing-found');
  });

  it('does not hold up the teardown if it cannot be tagged', async () => {
    const { run, volume, cloud, front } = withVolumeNamed('kubernetes');
    front.middleware.push(async (exchange, next) =>
      exchange.write && exchange.url.pathname.includes(volume.id) ? json(403, {}) : next(),
    );
    const { code, entry } = await run(...DESTROY);
    expect([code, cloud.tables.server.all(), cloud.tables.volume.all().length]).toEqual([3, [], 1]);
    expect(entry(volume).reason).toContain('could not be tagged');
  });

  it("is not a user's own volume, which the cluster only borrowed", async () => {
    const { seed, runJson } = openProject();
    const volume = seed.volume({ name: 'ledger' });
    seed.attach(volume, seedCluster(seed, ID, SMALL).workers[0].server);
    const { code, entry } = await runJson(DESTROY);
    expect([code, entry(volume).verdict, volume.metadata]).toEqual([0, 'borrowed', {}]);
  });
});
