// What a real vCenter does, as far as the proxy can add it to VMware's simulator.
import { expect, it } from 'vitest';
import { seedCluster } from '../../../../simulators/vsphere/seed.ts';
import { before, calls, destroy, expectExit, ID, INDEX, leftSince, run, type Start, writes } from '../site.ts';

export function habitScenarios(start: Start) {
  it("reads CNS's results where vCenter shows them, and so deletes a snapshot before its volume", async () => {
    const site = await start();
    const empty = await site.snapshot();
    const { volumes } = await seedCluster(site.seeder, ID, { vms: 1, volumes: 2 });
    await site.seeder.volumeSnapshot('nightly', volumes[0]);
    const result = await destroy(site);
    expectExit(result, 0);
    expect(await site.snapshot()).toEqual(empty);
    expect(result.entry('nightly')).toMatchObject({ verdict: 'inherited', state: 'deleted' });
    expect(writes(site).filter((method) => method === 'CnsDeleteVolume')).toHaveLength(2);
  });

  it('holds back only the tag for a host cluster that cannot be read, and nothing once that is skipped', async () => {
    const site = await start();
    const { seeder } = site;
    await seeder.viewOnlyHostCluster('finance');
    const empty = await site.snapshot();
    const { vms } = await seedCluster(seeder, ID);
    await seeder.rule(`${ID}-zone1`, await seeder.vmGroup(`${ID}-zone1`, vms));
    const result = await destroy(site);
    expectExit(result, 1);
    expect(result.json().gaps).toMatchObject([{ service: 'groups', message: expect.stringContaining('finance') }]);
    expect(result.entry(ID, 'tag').remedy).toContain('--skip groups');
    expect(await leftSince(site, empty)).toEqual(INDEX);
    expectExit(await destroy(site, '--skip', 'groups'), 0);
    expect(await site.snapshot()).toEqual(empty);
  });

  it.each([
    ['100% test', '100% test'],
    ['100% test', '100%25 test'],
    ['a\\b', 'a\\b'],
    ['a/b', 'a%2Fb'],
    ['%2f', '%252f'],
  ])('finds the folder %s as %s, and no other', async (name, spelling) => {
    const site = await start();
    const { seeder } = site;
    const folder = await seeder.folder(name);
    await seeder.vm('bystander', { folder: await seeder.folder('b', await seeder.folder('a')) });
    const empty = await site.snapshot();
    await seeder.vm('node 1/2', { folder });
    const result = await run(site, 'destroy', '--cluster-id', 'capi', '--vm-folder', `/DC0/vm/${spelling}`, '--yes');
    expectExit(result, 0);
    expect(result.entry('node 1/2').state).toBe('deleted');
    expect(await site.snapshot()).toEqual(empty);
  });

  it("waits for a clone that so far only the user's folder shows", async () => {
    const site = await start();
    const folder = await site.seeder.folder('team');
    const empty = await site.snapshot();
    await seedCluster(site.seeder, ID, { vms: 1, volumes: 0, folder });
    const name = `${ID}-worker-0-b2c4d`;
    const clone = await site.seeder.vm(name, { folder });
    // The command's clock may be a virtual one, so the clone starts with its first request.
    before(site, calls('Login'), () => site.seeder.startCloning(clone, 8000));
    const result = await destroy(site);
    expectExit(result, 0);
    expect(result.stderr).toContain('waiting for VMs that are being created');
    expect(result.entry(name).state).toBe('deleted');
    expect(await site.snapshot()).toEqual(empty);
  });
}
