import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { seedCluster } from '../../../../simulators/vsphere/seed.ts';
import { expectExtensionSpares, expectKeepHolds, MINE, NEIGHBOUR } from '../../../protect/scenes.ts';
import { scratchDir } from '../../../support/cli.ts';
import { expectExit, ID, run, type Site, type Start, writes } from '../site.ts';

const NINETY_DAYS = 90 * 24 * 3_600_000;

/**
 * Returns the cluster's state after each of three passes with no grace period, which is enough to see it, announce its
 * deletion and destroy it.
 */
async function threePasses(site: Site, rules: object) {
  const dir = scratchDir();
  const target = { name: 'lab', provider: 'vsphere', sweep: { select: ['demo-*'], grace: '0s', ...rules } };
  writeFileSync(join(dir, 'config.yaml'), JSON.stringify({ targets: [target], state: { dir } }));
  const states: (string | undefined)[] = [];
  while (states.length < 3) {
    const pass = await run(site, 'sweep', '--config', join(dir, 'config.yaml'));
    expectExit(pass, 0);
    states.push(pass.json().clusters.find(({ id }) => id === ID)?.state);
  }
  return states;
}

export function sweepScenarios(start: Start) {
  describe.each(['a whole cluster', 'only a volume'])("an owner's protection, for %s", (what) => {
    async function vcenter(...ids: string[]) {
      const site = await start();
      for (const id of ids) {
        if (what === 'only a volume')
          await site.seeder.volume(`pvc-${id}`, { clusters: [id], labels: { app: 'shop' } });
        else await seedCluster(site.seeder, id, { vms: 3, volumes: 1 });
      }
      return { site, io: { env: site.env }, target: { provider: 'vsphere' }, flags: [] };
    }

    it('extend it, and change no other label', async () => {
      const cloud = await vcenter(MINE, NEIGHBOUR);
      await expectExtensionSpares(cloud);
      const tagged = await run(cloud.site, 'destroy', '--tag', 'app=shop', '--dry-run');
      expect(tagged.json().resources).toHaveLength(what === 'only a volume' ? 1 : 0);
    });

    it('keep it until unkeep', async () => expectKeepHolds(await vcenter(MINE)));

    it.each(['inventory', 'tags', 'volumes'])('keep it from a destroy that skips %s', async (service) => {
      const { site } = await vcenter(MINE);
      expectExit(await run(site, 'keep', MINE), 0);
      const { resources } = (await run(site, 'destroy', '--cluster-id', MINE, '--skip', service, '--dry-run')).json();
      expect(resources.filter(({ state }) => state === 'planned')).toEqual([]);
    });
  });

  it('unkeep removes a tag that was put on a VM by hand', async () => {
    const site = await start();
    const { vms } = await seedCluster(site.seeder, ID);
    await site.seeder.attachTag(await site.seeder.tag('cloudreap-keep', await site.seeder.category('ops')), vms[0]);
    expect((await run(site, 'unkeep', ID)).json()).toMatchObject({ outcome: 'done', resources: [{ id: vms[0] }] });
    expect(await threePasses(site, { ttl: '1ms' })).toContain('destroyed');
  });

  it("spares a new cluster whose machines report their template's date", async () => {
    const site = await start();
    const { tag, folder } = await seedCluster(site.seeder, ID, { vms: 0, volumes: 1 });
    const createdAt = new Date(Date.now() - NINETY_DAYS).toISOString();
    await site.seeder.attachTag(tag, await site.seeder.vm(`${ID}-master-0`, { folder, createdAt }));
    expect(await threePasses(site, { ttl: '8h', minAge: '1h' })).toEqual(['not-due', 'not-due', 'not-due']);
    expect(writes(site)).toEqual([]);
  });

  it("takes an installer's volumes that are all that is left, though CNS gives them no date", async () => {
    const site = await start();
    const empty = await site.snapshot();
    await site.seeder.volume('pvc-left', { clusters: [ID] });
    expect(await threePasses(site, { minAge: '0s' })).toContain('destroyed');
    expect(await site.snapshot()).toEqual(empty);
  });

  it('never takes a tag alone, which may be that of a cluster in a linked vCenter', async () => {
    const site = await start();
    await site.seeder.tag(ID, await site.seeder.category(`openshift-${ID}`));
    expect(await threePasses(site, { minAge: '0s' })).toEqual(['unknown', 'unknown', 'unknown']);
    expect(writes(site)).toEqual([]);
  });
}
