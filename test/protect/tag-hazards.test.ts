// `keep` and `extend` write only where the producer neither objects to the tag nor erases it.
import { describe, expect, it } from 'vitest';
import { seedCluster } from '../../simulators/vsphere/seed.ts';
import { buildRestError } from '../../simulators/vsphere/tagging.ts';
import { before, calls, destroy, expectExit, ID, run, startInMemory } from '../providers/vsphere/site.ts';

const RANCHER = 'c-x7k2p';
const COMMANDS = [['keep'], ['extend', '--for', '2d']];

/** Its VMs have no tag, so only its volume shows it. */
async function startRancher(labels = {}) {
  const site = await startInMemory();
  site.seeder.vm('prod-pool1-x2v4z-7bq9d');
  return { site, volume: site.seeder.volume('pvc-1', { clusters: [RANCHER], labels }) };
}

function refuseNewCategories(site) {
  site.front.middleware.push(async ({ method, url }, next) =>
    method === 'POST' && url.pathname.endsWith('/category') ? buildRestError(403, 'unauthorized') : next(),
  );
}

const writtenKinds = ({ resources }) => resources.map(({ kind }) => kind).sort();

describe.each(COMMANDS)('%s', (command, ...flags) => {
  it('creates a category for the tag where the producer would erase it from every resource', async () => {
    const { site, volume } = await startRancher();
    const report = (await run(site, command, RANCHER, ...flags)).json();
    expect(report).toMatchObject({
      outcome: 'done',
      notes: [],
      resources: [{ name: `cloudreap-protects-${RANCHER}` }],
    });
    expect(site.seeder.volumes.get(volume).labels).toEqual({});

    const choice = ['destroy', '--select', RANCHER, '--state', 'unknown', '--older-than', '0', '--yes'];
    await run(site, ...choice);
    expect([site.seeder.volumes.size, site.seeder.categories.size]).toEqual([1, 1]);
    expectExit(await run(site, command, RANCHER, ...flags), 0);
    expect(site.seeder.categories.size).toBe(1);

    site.seeder.categories.clear();
    await run(site, ...choice);
    expect(site.seeder.volumes.size).toBe(0);
  });

  it.each([
    ['with its volumes', false],
    ['after its volumes', true],
  ])("leaves a category that the cluster's destroy deletes %s", async (_, isLastOfCluster) => {
    const { site } = await startRancher();
    expectExit(await run(site, command, RANCHER, ...flags), 0);
    if (command === 'keep') expectExit(await run(site, 'unkeep', RANCHER), 0);
    if (isLastOfCluster) site.seeder.volumes.clear();
    expectExit(await run(site, 'destroy', '--cluster-id', RANCHER, '--yes'), 0);
    expect([site.seeder.volumes.size, site.seeder.categories.size]).toEqual([0, 0]);
  });

  it('writes nothing and exits 3 if it may not create that category, and says what to do', async () => {
    const { site, volume } = await startRancher();
    refuseNewCategories(site);
    const result = await run(site, command, RANCHER, ...flags);
    expectExit(result, 3);
    expect(result.json()).toMatchObject({ outcome: 'blocked', resources: [] });
    expect(result.json().notes).toEqual([
      `nothing was written, because the tag is not safe on any resource of ${RANCHER}`,
      expect.stringMatching(/pvc-1: the vSphere CSI driver resets/),
      expect.stringContaining(`add the keep rule {"cluster":"${RANCHER}"}`),
      expect.stringContaining('Label a PersistentVolume'),
      expect.stringMatching(/could not be created: .*HTTP 403/),
    ]);
    expect(site.seeder.volumes.get(volume).labels).toEqual({});
  });

  it('does not count on a tag that the producer is going to erase', async () => {
    const { site } = await startRancher({ 'cloudreap-keep': 'whole-cluster', 'cloudreap-not-before': '2099-01-01' });
    refuseNewCategories(site);
    expectExit(await run(site, command, RANCHER, ...flags), 3);
  });

  it.each(['poweredOn', 'poweredOff'] as const)('leaves out the volumes of a cluster that is %s', async (power) => {
    const site = await startInMemory();
    await seedCluster(site.seeder, ID, { power });
    const report = (await run(site, command, ID, ...flags)).json();
    expect(report).toMatchObject({ outcome: 'done', notes: [] });
    expect(writtenKinds(report)).toEqual(['folder', 'tag-category', 'template', 'vm', 'vm']);
  });

  it('tags a volume once the controller that would erase the tag has gone', async () => {
    const site = await startInMemory();
    site.seeder.volume('pvc-1', { clusters: [RANCHER] });
    const report = (await run(site, command, RANCHER, ...flags)).json();
    expect([report.outcome, writtenKinds(report)]).toEqual(['done', ['volume']]);
  });

  it("protects OpenShift on the user's own VMs through its tag category", async () => {
    const site = await startInMemory();
    site.seeder.vm('control-plane-0');
    site.seeder.tag(ID, site.seeder.category(`openshift-${ID}`));
    site.seeder.volume('pvc-1', { clusters: [ID] });
    const report = (await run(site, command, ID, ...flags)).json();
    expect([report.outcome, writtenKinds(report)]).toEqual(['done', ['tag-category']]);
    expect(report.kept ?? report.notBefore).toBeDefined();
  });

  it('warns where only machines can take the tag, since a rollout replaces them', async () => {
    const site = await startInMemory();
    site.seeder.vm(`${ID}-master-0`);
    const report = (await run(site, command, ID, ...flags)).json();
    expect(report).toMatchObject({ outcome: 'done', notes: [expect.stringContaining('again after a rollout')] });
  });
});

it("a keep tag that is put on a cluster's category during its destroy saves the volumes", async () => {
  const site = await startInMemory();
  const { category, volumes } = await seedCluster(site.seeder, ID);
  before(site, calls('PowerOffVM_Task'), () => site.seeder.descriptions.set(category, 'cloudreap-keep=whole-cluster'));
  await destroy(site);
  expect([...site.seeder.volumes.keys()]).toEqual(volumes);
});

it('unkeep takes off a tag that an earlier release wrote where it is not safe, and adds none there', async () => {
  const { site, volume } = await startRancher({ app: 'shop', 'cloudreap-keep': 'whole-cluster' });
  expectExit(await run(site, 'unkeep', RANCHER), 0);
  expect(site.seeder.volumes.get(volume).labels).toEqual({ app: 'shop' });
});
