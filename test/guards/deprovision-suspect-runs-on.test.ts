import { describe, expect, it } from 'vitest';
import { Group } from '../../simulators/azure/parts.ts';
import { ID, onAzure, onOpenStack, onVsphere } from '../deprovision/clouds.ts';
import { jobFor } from '../deprovision/support.ts';
import { expectExit } from '../prune/support.ts';

const NAME = `${ID}-gpu-0-b7x2k`;

/** Each has a machine that is named like one of the cluster's, and has no tag. */
const CLOUDS = {
  async openstack() {
    const cloud = await onOpenStack();
    cloud.seed.server({ name: NAME, ports: [] });
    return cloud;
  },
  async azure() {
    const cloud = await onAzure();
    new Group(cloud.state, 'shared').machine(NAME, { deleteOption: 'Delete' });
    return cloud;
  },
  async vsphere() {
    const cloud = await onVsphere();
    cloud.state.vm(NAME, { folder: cloud.state.folder('shared') });
    return cloud;
  },
};

describe.each(Object.entries(CLOUDS))('a suspected machine on %s', (_name, start) => {
  it.each(['include', 'keep'])('fails every try, until %s names it', async (setting) => {
    const job = await jobFor(await start());
    expectExit(await job.run(), 3);
    expectExit(await job.run(), 3);
    const { outcome, summary } = job.record();
    expect([outcome, summary]).toEqual(['blocked', expect.stringContaining(NAME)]);

    job.settings({ keepData: true, keep: [{ name: NAME }] });
    expectExit(await job.run(), 3);

    const [, advice] = new RegExp(`"(${setting}: .*?)"`).exec(summary);
    job.namespace.configMap('cloudreap-settings', { [`cluster.${ID}.yaml`]: advice });
    expectExit(await job.run(), 0);
    expect(job.record().outcome).toBe(setting === 'include' ? 'destroyed' : 'nothing-found');
  });
});

it('a machine that an earlier try suspected still fails the Job when nothing shows it any more', async () => {
  const cloud = await onOpenStack();
  const server = cloud.seed.server({ name: NAME, ports: [] });
  const job = await jobFor(cloud);
  expectExit(await job.run(), 3);
  server.name = 'gpu';
  expectExit(await job.run(), 3);
  expect(job.record().summary).toContain('an earlier attempt found that it may belong to the cluster');
});

it('a suspected machine that appears during the run fails the Job', async () => {
  const cloud = await onOpenStack();
  let late: unknown;
  cloud.front.middleware.push(({ method }, next) => {
    if (method === 'DELETE') late ??= cloud.seed.server({ name: NAME, ports: [] });
    return next();
  });
  const job = await jobFor(cloud);
  expectExit(await job.run(), 3);
  expect(job.record().summary).toContain(NAME);
});

it('takeSuspected deletes it', async () => {
  const cloud = await CLOUDS.openstack();
  const job = await jobFor(cloud);
  job.settings({ takeSuspected: true });
  expectExit(await job.run(), 0);
  expect(cloud.ids()).toEqual(cloud.others);
});

it.each([{}, { takeSuspected: true }])('with %j, nothing is deleted if it cannot be recorded', async (settings) => {
  const job = await jobFor(await CLOUDS.openstack());
  job.settings(settings);
  job.api.middleware.push(async ({ write }, next) => (write ? { status: 403 } : next()));
  expectExit(await job.run(), 1);
  expect(job.terminationLog()).toContain('cannot record the suspected resources');
  expect(job.writes()).toEqual([]);
});
