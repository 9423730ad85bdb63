import { expect, it } from 'vitest';
import { seedCluster } from '../../../../simulators/vsphere/seed.ts';
import { destroy, expectExit, ID, leftSince, run, type Site, type Start, writes } from '../site.ts';

const GENERATED = '5d1f3c1e-8a52-4c7e-9f0b-2b6f4e7a9c10';

export function destroyNamed(site: Site, cluster: string, ...flags: string[]) {
  return run(site, 'destroy', '--cluster-id', cluster, '--vm-folder', '/DC0/vm/k8s', '--yes', ...flags);
}

export function producerScenarios(start: Start) {
  it.each(['prod', ID])('matches no name outside the folder that is named for %s', async (cluster) => {
    const site = await start();
    const { seeder } = site;
    const folder = await seeder.folder('k8s');
    const namesake = await seeder.vm(`${cluster}-worker-1`, { folder: await seeder.folder('team2') });
    await seeder.vm(`${cluster}-rhcos`, { template: true });
    const before = await site.snapshot();
    for (const name of [`${cluster}-worker-0`, `${cluster}-md-0-b2c4d`]) await seeder.vm(name, { folder });
    const result = await destroyNamed(site, cluster);
    expectExit(result, 0);
    expect(await site.snapshot()).toEqual(before);
    expect(result.entry(`${cluster}-worker-1`)).toMatchObject({
      verdict: 'suspected',
      remedy: expect.stringContaining(`--include ${namesake}`),
    });
  });

  it('spares the untagged machine of a tagged cluster in a named folder', async () => {
    const site = await start();
    const folder = await site.seeder.folder('k8s');
    await seedCluster(site.seeder, 'prod', { vms: 0, volumes: 0 });
    await site.seeder.vm('prod-worker-0', { folder });
    const before = await site.snapshot();
    await site.seeder.vm('capi-md-0-b2c4d', { folder });
    expectExit(await destroyNamed(site, 'capi'), 0);
    expect(await site.snapshot()).toEqual(before);
  });

  it.each(['prod', ID])(
    "leaves the administrator's groups and rules to the Cluster API cluster %s",
    async (cluster) => {
      const site = await start();
      const { seeder } = site;
      const folder = await seeder.folder('k8s');
      const before = await site.snapshot();
      const vm = await seeder.vm(`${cluster}-md-0-b2c4d`, { folder });
      await seeder.rule(`${cluster}-a`, await seeder.vmGroup(`${cluster}-a`, [vm]));
      await seeder.rule(`${cluster}-licensed`, await seeder.vmGroup(`${cluster}-db`, []));
      expectExit(await destroyNamed(site, cluster), 0);
      const left = [`group ${cluster}-a`, `group ${cluster}-db`, `rule ${cluster}-a`, `rule ${cluster}-licensed`];
      expect(await leftSince(site, before)).toEqual(left);
    },
  );

  it("takes a chosen id's group and rule only with the installer's tag, and in the installer's shape", async () => {
    const site = await start();
    const { seeder } = site;
    await seeder.rule('prod-licensed', await seeder.vmGroup('prod-db', []));
    const before = await site.snapshot();
    await seeder.rule('prod-zone1', await seeder.vmGroup('prod-zone1', []));
    expectExit(await run(site, 'destroy', '--cluster-id', 'prod', '--yes'), 0);
    expect(writes(site)).toEqual([]);
    await seedCluster(seeder, 'prod', { vms: 1, volumes: 0 });
    expectExit(await run(site, 'destroy', '--cluster-id', 'prod', '--yes'), 0);
    expect(await site.snapshot()).toEqual(before);
  });

  it.each([GENERATED, 'team1/capi'])(
    'names a volume that CNS lists under %s, and takes it by that alias',
    async (name) => {
      const site = await start();
      const { seeder } = site;
      const folder = await seeder.folder('k8s');
      const before = await site.snapshot();
      const volume = await seeder.volume('pvc-data', { clusters: [name] });
      await seeder.attachVolume(await seeder.vm('capi-md-0-b2c4d', { folder }), volume);
      const result = await destroyNamed(site, 'capi');
      expectExit(result, 3);
      expectExit(await destroyNamed(site, 'capi'), 3);
      expect(await leftSince(site, before)).toEqual(['volume pvc-data']);
      expect(result.entry('pvc-data')).toMatchObject({
        verdict: 'suspected',
        remedy: expect.stringContaining(`--alias ${name}`),
      });
      expectExit(await destroyNamed(site, 'capi', '--alias', name), 0);
      expect(await leftSince(site, before)).toEqual([]);
    },
  );

  it("mentions the detached volumes of a namespace's cluster of that name, and takes none", async () => {
    const site = await start();
    await site.seeder.folder('k8s');
    for (const name of ['team1/capi', 'team1/old-capi']) await site.seeder.volume('pvc', { clusters: [name] });
    const result = await destroyNamed(site, 'capi');
    expect([writes(site), result.json().notes]).toEqual([
      [],
      [expect.stringContaining('audit --cluster-id team1/capi')],
    ]);
  });

  it('takes no volume from a running cluster of a producer that it does not know', async () => {
    const site = await start();
    const { seeder } = site;
    await seeder.volume('idle', { clusters: ['rke'] });
    await seeder.attachVolume(await seeder.vm('node1'), await seeder.volume('busy', { clusters: ['rke'] }));
    const result = await run(site, 'destroy', '--cluster-id', 'rke', '--yes');
    expectExit(result, 3);
    expect([writes(site), result.entry('node1').verdict]).toEqual([[], 'suspected']);
  });

  it.each([ID, 'kubernetes'])('names the in-tree volume of %s that stays', async (prefix) => {
    const site = await start();
    const before = await site.snapshot();
    const { vms } = await seedCluster(site.seeder, ID, { vms: 1 });
    const name = `${prefix}-dynamic-pvc-1f0c.vmdk`;
    await site.seeder.attachDisk(vms[0], `[LocalDS_0] kubevols/${name}`);
    const result = await destroy(site);
    expectExit(result, 3);
    expect(result.entry(name).reason).toContain('could not be tagged');
    expect(await leftSince(site, before)).toEqual([`file [LocalDS_0] kubevols/${name}`]);
    expect(result.entry(name)).toMatchObject({
      verdict: 'suspected',
      remedy: expect.stringContaining('delete the disk file manually'),
    });
  });

  it('warns in an audit that a tag alone may be that of a cluster in a linked vCenter', async () => {
    const site = await start();
    const caution = async () => (await run(site, 'audit')).json().clusters[0].caution ?? '';
    await site.seeder.tag(ID, await site.seeder.category(`openshift-${ID}`));
    expect(await caution()).toContain('Linked vCenters');
    await site.seeder.volume('pvc-left', { clusters: [ID] });
    expect(await caution()).not.toContain('Linked vCenters');
  });
}
