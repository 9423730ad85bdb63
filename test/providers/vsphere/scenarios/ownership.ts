import { join } from 'node:path';
import { expect, it } from 'vitest';
import { seedCluster } from '../../../../simulators/vsphere/seed.ts';
import { scratchDir } from '../../../support/cli.ts';
import { destroy, expectExit, ID, INDEX, leftSince, OTHER, run, type Start, writes } from '../site.ts';

export function ownershipScenarios(start: Start) {
  it('removes a cluster in every power state, spares its neighbours, and finds nothing the second time', async () => {
    const site = await start();
    const { seeder } = site;
    const other = await seedCluster(seeder, OTHER);
    await seeder.attachTag(other.tag, seeder.datastore);
    await seedCluster(seeder, `${ID}-2-bcdfg`, { vms: 1, volumes: 1 });
    for (const name of [`${ID}-master-0-backup`, `${ID}-worker-0-clone`, `my${ID}-master-0`]) await seeder.vm(name);
    const before = await site.snapshot();
    const { tag, folder } = await seedCluster(seeder, ID);
    await seeder.attachTag(tag, seeder.datastore);
    for (const power of ['suspended', 'poweredOff'] as const) {
      await seeder.attachTag(tag, await seeder.vm(`node-${power}`, { folder, power }));
    }

    const plan = await destroy(site, '--dry-run');
    expectExit(plan, 0);
    expect(writes(site)).toEqual([]);
    const result = await destroy(site);
    expectExit(result, 0);
    expect(await site.snapshot()).toEqual(before);
    const keys = (report, ...states) =>
      report.resources.flatMap(({ key, state }) => (states.includes(state) ? key : []));
    expect(keys(result.json(), 'deleted', 'detached').sort()).toEqual(keys(plan.json(), 'planned').sort());
    expect(result.entry('LocalDS_0')).toMatchObject({ verdict: 'borrowed', state: 'stays' });
    expect(result.entry(`${ID}-worker-0-clone`)).toMatchObject({ verdict: 'suspected', state: 'stays' });
    expect(writes(site).slice(-3)).toEqual(['POST', 'DELETE', 'DELETE']);
    expect((await destroy(site)).json()).toMatchObject({ outcome: 'nothing-found', exitCode: 0 });
    expect(site.sessions).toEqual(new Set());
  });

  it("keeps a user's folder and its foreign VM, and finds the machines there that were never tagged", async () => {
    const site = await start();
    const folder = await site.seeder.folder('team');
    await site.seeder.vm('database', { folder });
    const before = await site.snapshot();
    await seedCluster(site.seeder, ID, { folder });
    await site.seeder.vm(`${ID}-worker-0-m4xq8`, { folder });
    await site.seeder.vm(`${ID}-bootstrap`);
    await site.seeder.vm(`${ID}-rhcos-zone2`, { power: 'poweredOff' });
    const result = await destroy(site);
    expectExit(result, 0);
    expect(await site.snapshot()).toEqual(before);
    expect(result.entry('team').verdict).toBe('borrowed');
  });

  it('takes tagged and untagged subfolders and an untagged worker, in two datacenters', async () => {
    const site = await start();
    const { seeder } = site;
    const second = await seeder.datacenter('DC1');
    const before = await site.snapshot();
    const { tag, folder } = await seedCluster(seeder, ID);
    await seeder.attachTag(tag, await seeder.folder('tagged', folder));
    await seeder.folder('deeper', await seeder.folder('untagged', folder));
    await seeder.vm(`${ID}-worker-0-m4xq8`, { folder });
    const far = await seeder.folder(ID, second);
    for (const object of [far, await seeder.vm('far-node', { folder: far })]) await seeder.attachTag(tag, object);
    const result = await destroy(site);
    expectExit(result, 0);
    expect(await site.snapshot()).toEqual(before);
    expect(result.entry('deeper').verdict).toBe('inherited');
  });

  it('is blocked by a foreign VM in its folder, keeps the tag, and goes on with --include', async () => {
    const site = await start();
    const before = await site.snapshot();
    const { folder } = await seedCluster(site.seeder, ID);
    const stranger = await site.seeder.vm('stranger', { folder: await site.seeder.folder('sub', folder) });
    expectExit(await destroy(site, '--dry-run'), 3);
    const result = await destroy(site);
    expectExit(result, 3);
    expect(await leftSince(site, before)).toEqual([...INDEX, `folder ${ID}`, 'folder sub', 'vm stranger'].sort());
    expect((await site.snapshot()).get(stranger).detail).toContain('poweredOn');
    expect(result.entry(ID, 'folder')).toMatchObject({ state: 'blocked', reason: expect.stringContaining('stranger') });
    expectExit(await destroy(site, '--include', stranger), 0);
    expect(await site.snapshot()).toEqual(before);
  });

  it("detaches a foreign disk, another cluster's volume and its own volume before the VM goes", async () => {
    const site = await start();
    const { seeder } = site;
    const theirs = await seeder.volume('theirs', { clusters: [OTHER] });
    const before = await site.snapshot();
    const { vms, volumes } = await seedCluster(seeder, ID);
    await seeder.attachDisk(vms[0], '[LocalDS_0] finance/ledger.vmdk');
    await seeder.attachVolume(vms[0], theirs);
    await seeder.attachVolume(vms[1], volumes[0]);
    // Nothing else shows that the other cluster exists, so the name may be the one that this cluster's driver used.
    expectExit(await destroy(site), 3);
    expect(await leftSince(site, before)).toEqual(['file [LocalDS_0] finance/ledger.vmdk']);
    expect((await site.snapshot()).has(`[LocalDS_0] fcd/${theirs}.vmdk`)).toBe(true);
  });

  it('leaves a VM alone whose snapshots hold a foreign disk, or whose own disk a foreign VM has attached', async () => {
    const site = await start();
    const { seeder } = site;
    const { tag, vms } = await seedCluster(seeder, ID, { vms: 1 });
    const snapshotted = await seeder.vm('snapshotted', { hasSnapshot: true });
    await seeder.attachTag(tag, snapshotted);
    await seeder.attachDisk(snapshotted, '[LocalDS_0] finance/ledger.vmdk');
    const root = [...(await site.snapshot()).keys()].find((id) => id.endsWith(`${ID}-master-0.vmdk`));
    await seeder.attachDisk(await seeder.vm('rescue'), root);
    const before = await site.snapshot();
    const result = await destroy(site);
    expectExit(result, 3);
    const after = await site.snapshot();
    for (const id of [snapshotted, vms[0], root, `[LocalDS_0] finance/ledger.vmdk on ${snapshotted}`]) {
      expect(after.get(id)).toEqual(before.get(id) ?? 'there');
    }
    expect(result.entry('snapshotted').remedy).toContain('snapshots');
    expect(result.entry(`${ID}-master-0`).reason).toContain('rescue');
  });

  it('keeps a volume that two clusters claim or that a foreign VM has attached', async () => {
    const site = await start();
    const { seeder } = site;
    const foreign = await seeder.vm('foreign');
    const before = await site.snapshot();
    const { volumes } = await seedCluster(seeder, ID);
    await seeder.attachVolume(foreign, volumes[0]);
    await seeder.volume('shared', { clusters: [ID, OTHER] });
    expectExit(await destroy(site), 3);
    const left = [...INDEX, `policy openshift-storage-policy-${ID}`, `volume pvc-${ID}-0`, 'volume shared'];
    expect(await leftSince(site, before)).toEqual(left.sort());
  });

  it('detaches and spares volumes under --keep-data', async () => {
    const site = await start();
    const before = await site.snapshot();
    const { vms } = await seedCluster(site.seeder, ID, { volumes: 0 });
    const volume = await site.seeder.volume('data', { clusters: [ID] });
    await site.seeder.attachVolume(vms[0], volume);
    expectExit(await destroy(site, '--keep-data'), 0);
    expect(await leftSince(site, before)).toEqual(['volume data']);
    expect((await site.snapshot()).has(`[LocalDS_0] fcd/${volume}.vmdk`)).toBe(true);
  });

  it('honours keep tags as a tag, a category, a custom attribute and a volume label', async () => {
    const site = await start();
    const { seeder } = site;
    const byName = await seeder.tag('cloudreap-keep', await seeder.category('ops'));
    const category = await seeder.category('cloudreap-keep');
    const yes = await seeder.tag('legal', category);
    const no = await seeder.tag('false', category);
    const before = await site.snapshot();
    const { vms } = await seedCluster(seeder, ID);
    await seeder.attachTag(byName, vms[0]);
    await seeder.attachTag(yes, vms[1]);
    await seeder.setAttribute(vms[2], 'cloudreap-keep', 'yes');
    await seeder.attachTag(no, vms[3]);
    await seeder.attachDisk(vms[0], '[LocalDS_0] fcd/stays.vmdk');
    await seeder.volume('labelled', { clusters: [ID], labels: { 'cloudreap-keep': 'true' } });
    expectExit(await destroy(site), 3);
    const masters = [0, 1, 2].map((n) => `vm ${ID}-master-${n}`);
    expect(await leftSince(site, before)).toEqual([...INDEX, `folder ${ID}`, ...masters, 'volume labelled'].sort());
    expect(writes(site).filter((method) => /PowerOff|Reconfig/.test(method))).toEqual(['PowerOffVM_Task']);
  });

  it('ignores the same tag name in another category', async () => {
    const site = await start();
    const { seeder } = site;
    for (const category of ['billing', `openshift-${OTHER}`, `OpenShift-${ID}`]) {
      await seeder.attachTag(await seeder.tag(ID, await seeder.category(category)), await seeder.vm(`in-${category}`));
    }
    expect((await destroy(site)).json()).toMatchObject({ outcome: 'nothing-found', exitCode: 0 });
    expect(writes(site)).toEqual([]);
  });

  it("does not take somebody else's tag along with the category", async () => {
    const site = await start();
    const before = await site.snapshot();
    await site.seeder.tag('theirs', (await seedCluster(site.seeder, ID)).category);
    expectExit(await destroy(site), 3);
    expect(await leftSince(site, before)).toEqual([`category openshift-${ID}`, 'tag theirs']);
  });

  it('removes its VM groups and rules, but none with a similar name or a foreign member', async () => {
    const site = await start();
    const { seeder } = site;
    await seeder.rule(`my${ID}-zone1`, await seeder.vmGroup(`my${ID}-zone1`, []));
    await seeder.rule(`${ID}-mixed`, await seeder.vmGroup(`${ID}-mixed`, [await seeder.vm('foreign')]));
    await seeder.vmGroup(`${ID}-2-bcdfg-zone1`, []);
    await seeder.rule(`${ID}-theirs`, await seeder.vmGroup('theirs', []));
    const before = await site.snapshot();
    const { vms } = await seedCluster(seeder, ID);
    await seeder.rule(`${ID}-zone1`, await seeder.vmGroup(`${ID}-zone1`, vms));
    await seeder.rule(`${ID}-zone2`, await seeder.vmGroup(`${ID}-zone2`, []));
    const result = await destroy(site);
    expectExit(result, 0);
    expect(await site.snapshot()).toEqual(before);
    expect(result.entry(`${ID}-mixed`, 'vm-group').verdict).toBe('suspected');
  });

  it.each([
    ['--vm-tag', 'clusters/capi'],
    ['--vm-folder', '/DC0/vm/capi/'],
  ])('removes a plain Cluster API cluster that is named with %s', async (flag, value) => {
    const site = await start();
    const { seeder } = site;
    const folder = await seeder.folder('capi');
    const tag = await seeder.tag('capi', await seeder.category('clusters'));
    await seeder.vm('ubuntu-kube', { folder, template: true });
    await seeder.vm(`${OTHER}-master-0`, { folder });
    await seeder.vm('neighbour', { folder: await seeder.folder('capi-2') });
    const before = await site.snapshot();
    for (const name of ['capi-abcde', 'capi-md-0-fghij'])
      await seeder.attachTag(tag, await seeder.vm(name, { folder }));
    expect((await destroy(site)).json().outcome).toBe('nothing-found');
    expectExit(await destroy(site, flag, value), 0);
    expect(await site.snapshot()).toEqual(before);

    await seeder.attachTag(tag, await seeder.vm('capi-md-0-klmno', { folder }));
    const plan = join(scratchDir(), 'plan.json');
    expectExit(await destroy(site, flag, value, '--dry-run', '--save-plan', plan), 0);
    expectExit(await run(site, 'apply', plan, '--yes'), 0);
    expect(await site.snapshot()).toEqual(before);
  });

  it('refuses a named tag or folder that fits nothing or too much', async () => {
    const site = await start();
    for (const category of ['a', 'b']) await site.seeder.tag('twice', await site.seeder.category(category));
    for (const [flag, value, message] of [
      ['--vm-tag', 'typo', 'the tag does not exist'],
      ['--vm-tag', 'twice', 'Pass one of these names'],
      ['--vm-folder', '/DC0/vm/typo', 'the folder does not exist'],
      ['--vm-folder', '/DC0/vm', 'every VM'],
      ['--vm-folder', '/DC0', 'every VM'],
      ['--vm-folder', '/', 'every VM'],
    ]) {
      expect(await destroy(site, flag, value)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
    }
    expect([writes(site), site.sessions.size]).toEqual([[], 0]);
  });
}
