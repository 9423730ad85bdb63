import { describe, expect, it } from 'vitest';
import { CINDER_CLUSTER, clusterTag } from '../../simulators/openstack/producers.ts';
import { expectExit } from '../prune/support.ts';
import { ID, NEIGHBOUR, onOpenStack } from './clouds.ts';
import { jobFor } from './support.ts';

async function scene() {
  const cloud = await onOpenStack();
  const exist = (...things: { id: string }[]) => things.map(({ id }) => cloud.ids().includes(id));
  return { ...cloud, job: await jobFor(cloud), exist };
}

describe('a shadow run', () => {
  it.each([
    ['its variable', { CLOUDREAP_SHADOW: 'true' }, { shadow: false }, []],
    ["the settings' variable", { CLOUDREAP_SETTINGS: 'shadow: true' }, { shadow: false }, []],
    ['the ConfigMap', { CLOUDREAP_SHADOW: 'false' }, { shadow: true }, []],
    ['the flag', {}, { shadow: false }, ['--dry-run']],
  ])('by %s deletes nothing and fails, whatever else is set', async (_how, env, stored, flags) => {
    const { job } = await scene();
    job.settings(stored, { shadow: false });
    expectExit(await job.run({ env }, [...job.args, ...flags]), 3);
    expect(job.writes()).toEqual([]);
    expect(job.record()).toMatchObject({
      outcome: 'shadow',
      exitCode: '3',
      report: expect.stringContaining(`${ID}-master-0`),
    });
  });

  it('fails even where nothing is left', async () => {
    const { job } = await scene();
    expectExit(await job.run(), 0);
    expectExit(await job.run({ env: { CLOUDREAP_SHADOW: 'TRUE' } }), 3);
  });
});

it.each([
  [{ CLOUDREAP_SHADOW: 'yes' }, {}, 'must be true or false'],
  [{ CLOUDREAP_SHADOW: '' }, {}, 'must be true or false'],
  [{ CLOUDREAP_DRY_RUN: 'true' }, {}, 'does not read the variable CLOUDREAP_DRY_RUN'],
  [{ CLOUDREAP_KEEP_DATA: 'true' }, {}, 'does not read the variable CLOUDREAP_KEEP_DATA'],
  [{ CLOUDREAP_SETTINGS: 'shadow:true' }, {}, 'must be a map'],
  [{}, { shadow: 'true' }, 'has the unknown key shadow'],
  [{}, { 'settings.yml': 'shadow: true' }, 'has the unknown key settings.yml'],
  [
    {},
    { 'settings.yaml': 'keepData: true\nshaddow: true' },
    'line 2: shaddow is an unknown key. Did you mean "shadow"',
  ],
  [{}, { 'settings.yaml': 'include: [db]' }, 'include is an unknown key'],
  [{}, { 'settings.yaml': 'azure: {resourceGroup: ours}' }, 'resourceGroup is an unknown key'],
  [{}, { 'settings.yaml': 'openstack: {skip: [graph]}' }, 'openstack has no service "graph"'],
])('%j with %j changes nothing', async (env, stored, words) => {
  const { job, front } = await scene();
  job.namespace.configMap('cloudreap-settings', stored);
  expectExit(await job.run({ env }), 2);
  expect(job.record().summary).toContain(words);
  expect(front.log).toEqual([]);
});

it('settings that cannot be read are not taken for none', async () => {
  const { job, front } = await scene();
  job.api.middleware.push(async ({ url }, next) => (url.pathname.endsWith('-settings') ? { status: 403 } : next()));
  expectExit(await job.run(), 1);
  expect(front.log).toEqual([]);
});

it("a gap fails the Job until its service is skipped, and another cloud's or cluster's settings do no harm", async () => {
  const { job, front } = await scene();
  front.middleware.push(async ({ service }, next) => (service === 'object-store' ? { status: 400 } : next()));
  expectExit(await job.run(), 1);
  expect(job.terminationLog()).toContain('--skip object-store');
  job.namespace.configMap('cloudreap-settings', {
    'settings.yaml': 'openstack:\n  skip: [object-store]\nazure:\n  skip: [graph]\n',
    [`cluster.${NEIGHBOUR}.yaml`]: 'shadow: true',
  });
  expectExit(await job.run(), 0);
});

describe('keeping', () => {
  it('adds up from every source, and kept data does not fail the Job', async () => {
    const { job, seed, exist } = await scene();
    const volumes = ['a', 'b', 'c'].map((name) => seed.volume({ name, metadata: { [CINDER_CLUSTER]: ID } }));
    job.settings({ keep: [{ name: 'a' }] });
    expectExit(await job.run({ env: { CLOUDREAP_SETTINGS: 'keep: [{name: b}]' } }), 0);
    expect(exist(...volumes)).toEqual([true, true, false]);
  });

  it('by a rule for the whole cluster fails the Job', async () => {
    const { job } = await scene();
    job.settings({ keep: [{ cluster: ID }] });
    expectExit(await job.run(), 3);
    expect(job.record().summary).toContain('cannot be deprovisioned, because a keep tag or rule protects');
    expect(job.writes()).toEqual([]);
  });

  it("by an owner's mark fails the Job, even with no machine left", async () => {
    const { job, seed } = await scene();
    expectExit(await job.run(), 0);
    seed.network({ name: `${ID}-openshift`, tags: [clusterTag(ID), 'cloudreap-keep=whole-cluster'] });
    expectExit(await job.run(), 3);
  });
});

describe('what is only suspected', () => {
  const csi = { description: 'Created by OpenStack Cinder CSI driver', metadata: { [CINDER_CLUSTER]: 'kubernetes' } };
  async function withSuspects() {
    const site = await scene();
    const { seed, cluster } = site;
    const [named, carried] = [seed.volume({ name: `${ID}-etcd` }), seed.volume({ name: 'pvc-1', ...csi })];
    seed.attach(carried, cluster.workers[0].server);
    const spared = [
      seed.volume({ name: `${NEIGHBOUR}-etcd` }),
      seed.volume({ name: `${ID}-logs`, metadata: { [CINDER_CLUSTER]: NEIGHBOUR } }),
      seed.volume({ name: `${ID}-audit`, metadata: { 'cloudreap-keep': 'true' } }),
      seed.volume({ name: 'pvc-2', ...csi }),
    ];
    return { ...site, named, carried, spared };
  }

  it.each(['include', 'keepData', 'takeSuspected'])(
    "stays by default, and data from the cluster's machine fails every try until %s settles it",
    async (setting) => {
      const { job, exist, named, carried } = await withSuspects();
      for (let tries = 0; tries < 2; tries++) {
        expectExit(await job.run(), 3);
        const { summary } = job.record();
        expect(summary).toContain('Volume pvc-1 holds data and may belong to the cluster, but nothing proves it');
        expect(summary).toContain(`"include: [${carried.id}]" to delete it. To keep it, set "keepData: true"`);
        expect(summary).toContain(`cloudreap-settings, key cluster.${ID}.yaml`);
        expect(exist(named, carried)).toEqual([true, true]);
      }
      job.settings(undefined, { [setting]: setting === 'include' ? [carried.id] : true });
      expectExit(await job.run(), 0);
      expect(exist(carried)).toEqual([setting === 'keepData']);
    },
  );

  it('is named, and does not fail the Job, if only its name points to the cluster', async () => {
    const { job, seed, exist } = await scene();
    const named = seed.volume({ name: `${ID}-etcd` });
    expectExit(await job.run(), 0);
    expect(exist(named)).toEqual([true]);
    expect(job.record().summary).toContain(`Volume ${ID}-etcd may belong to the cluster`);
  });

  it("goes with takeSuspected, but not if it is kept or may be a neighbour's", async () => {
    const { job, exist, named, carried, spared } = await withSuspects();
    job.settings({ takeSuspected: true });
    expectExit(await job.run(), 0);
    expect(exist(named, carried, ...spared)).toEqual([false, false, true, true, true, true]);
  });

  it('waits out a gap, and still goes once the machine that carried it has gone', async () => {
    const { job, front, exist, carried, cluster } = await withSuspects();
    job.settings({ takeSuspected: true });
    front.middleware.push(async ({ service }, next) => (service === 'object-store' ? { status: 400 } : next()));
    expectExit(await job.run(), 1);
    expect(exist(carried, cluster.workers[0].server)).toEqual([true, false]);
    front.middleware.pop();
    expectExit(await job.run(), 0);
    expect(exist(carried)).toEqual([false]);
  });

  it('is not forgotten by a try that cannot see it', async () => {
    const { job, front, seed, exist, spared } = await withSuspects();
    job.settings({ takeSuspected: true });
    job.namespace.configMap('cloudreap-deprovision-pool-a', { cluster: ID, taken: `volume/${spared[3].id}` });
    const group = seed.securityGroup({ name: `${ID}-extra` });
    front.middleware.push(async ({ service }, next) => (service === 'block-storage' ? { status: 400 } : next()));
    expectExit(await job.run(), 1);
    front.middleware.pop();
    expectExit(await job.run(), 0);
    expect(exist(spared[3], group)).toEqual([false, false]);
  });

  it("is not remembered for the next cluster of a ClusterDeployment's name", async () => {
    const { job, exist, spared } = await withSuspects();
    job.settings({ takeSuspected: true });
    job.namespace.configMap('cloudreap-deprovision-pool-a', {
      cluster: 'pool-a-9fz4w',
      taken: `volume/${spared[3].id}`,
    });
    expectExit(await job.run(), 0);
    expect(exist(spared[3])).toEqual([true]);
  });
});
