import { describe, expect, it } from 'vitest';
import { seedCluster } from '../../../simulators/vsphere/seed.ts';
import { cli } from '../../support/cli.ts';
import { latency } from '../../support/in-process.ts';
import { faultScenarios } from './scenarios/faults.ts';
import { habitScenarios } from './scenarios/habits.ts';
import { loginScenarios } from './scenarios/login.ts';
import { ownershipScenarios } from './scenarios/ownership.ts';
import { producerScenarios } from './scenarios/producers.ts';
import { sweepScenarios } from './scenarios/sweeps.ts';
import {
  destroy,
  expectExit,
  ID,
  INDEX,
  STORAGE,
  installDir,
  intercept,
  leftSince,
  run,
  startInMemory,
  startSimulated,
} from './site.ts';

describe('whose it is', () => {
  ownershipScenarios(startInMemory);
});
describe('other producers', () => {
  producerScenarios(startInMemory);
});
describe("a real vCenter's habits", () => {
  habitScenarios(startInMemory);
});
describe('sweeps', () => {
  sweepScenarios(startSimulated);
});
describe('faults and races', () => {
  faultScenarios(startInMemory);
});
describe('logins and commands', () => {
  loginScenarios(startSimulated);
});

describe("what VMware's simulator lacks", () => {
  it('deletes snapshots before their volume, and keeps those of a volume that stays', async () => {
    const site = await startInMemory({ pageSize: 2, taskMs: { deleteSnapshot: 20 } });
    const { seeder } = site;
    const { volumes } = await seedCluster(seeder, ID);
    const snapshots = [0, 0, 1, 2].map((n) => seeder.volumeSnapshot('nightly', volumes[n]));
    seeder.attachVolume(seeder.vm('foreign'), volumes[2]);
    expectExit(await destroy(site), 3);
    expect([[...seeder.volumes.keys()], [...seeder.snapshots.keys()]]).toEqual([[volumes[2]], [snapshots[3]]]);
  });

  it('lets two destroys of one cluster both end well while tasks take time', async () => {
    const site = await startSimulated({ taskMs: { powerOff: 50, destroyVm: 80, deleteVolume: 50 } });
    const before = await site.snapshot();
    await seedCluster(site.seeder, ID);
    for (const result of await Promise.all([destroy(site), destroy(site)])) expectExit(result, 0);
    expect(await site.snapshot()).toEqual(before);
  });

  it('deletes one vCenter’s machines within a minute while the other never answers', async () => {
    const hung = await startInMemory();
    const up = await startInMemory();
    const before = await up.snapshot();
    await seedCluster(up.seeder, ID);
    intercept(hung, () => new Promise(() => {}));
    const { dir, env } = installDir([hung, up]);
    const result = await run({ env }, 'destroy', '--dir', dir, '--yes', '--timeout', '1m');
    expectExit(result, 1);
    expect(result.json().gaps[0].message).toContain('did not send a complete response');
    expect(await leftSince(up, before)).toEqual([...INDEX, ...STORAGE].sort());
  });

  it.each([0, 50, 300])('removes 100 running VMs with at most 320 requests of about %i ms', async (ms) => {
    const site = await startInMemory();
    const before = await site.snapshot();
    await seedCluster(site.seeder, ID, { vms: 100 });
    intercept(
      site,
      latency(() => ms * (0.5 + Math.random())),
    );
    expectExit(await destroy(site), 0);
    expect(await site.snapshot()).toEqual(before);
    expect(site.front.log.length).toBeLessThanOrEqual(320);
  });

  it('runs the demo', async () => {
    const result = await cli(['demo', '--provider', 'vsphere']);
    expectExit(result, 0);
    expect(result.stdout).toContain('ledger.vmdk');
  });
});
