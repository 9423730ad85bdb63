import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { seedCluster } from '../../../simulators/vsphere/seed.ts';
import { buildVcsim, startVcsim } from '../../lab/vsphere/vcsim.ts';
import { cli, MAIN, scratchDir } from '../../support/cli.ts';
import { faultScenarios } from './scenarios/faults.ts';
import { habitScenarios } from './scenarios/habits.ts';
import { loginScenarios } from './scenarios/login.ts';
import { ownershipScenarios } from './scenarios/ownership.ts';
import { producerScenarios } from './scenarios/producers.ts';
import { sweepScenarios } from './scenarios/sweeps.ts';
import { destroy, expectExit, ID, intercept, leftSince, OTHER, type Start } from './site.ts';

const start: Start = async (options) => {
  const lab = await startVcsim(options);
  onTestFinished(async () => {
    await lab.close();
    expect(lab.proxy.fullFolders).toEqual([]);
  });
  return { ...lab, sessions: lab.proxy.sessions };
};

beforeAll(async () => {
  await buildVcsim();
});

describe('whose it is', () => {
  ownershipScenarios(start);
});
describe('other producers', () => {
  producerScenarios(start);
});
describe("a real vCenter's habits", () => {
  habitScenarios(start);
});
describe('sweeps', () => {
  sweepScenarios(start);
});
describe('faults and races', () => {
  faultScenarios(start);
});
describe('logins and commands', () => {
  loginScenarios(start);
});

it('removes 100 running VMs with no proxy in between, given only the URL that the simulator prints', async () => {
  const lab = await startVcsim();
  onTestFinished(() => lab.close());
  await seedCluster(lab.seeder, OTHER);
  const before = await lab.snapshot();
  const { vms } = await seedCluster(lab.seeder, ID, { vms: 100 });
  await lab.seeder.rule(`${ID}-zone1`, await lab.seeder.vmGroup(`${ID}-zone1`, vms));
  expectExit(await destroy({ env: { GOVC_URL: lab.plainUrl, GOVC_INSECURE: '1' } }), 0);
  expect(await lab.snapshot()).toEqual(before);
});

it('finishes the job after a kill at each write', async () => {
  const site = await start();
  const { seeder } = site;
  await seedCluster(seeder, OTHER, { vms: 1, volumes: 1 });
  let killAt = 1;
  for (let killed = true; killed; killAt++) {
    const before = await site.snapshot();
    const { tag, folder, vms, volumes } = await seedCluster(seeder, ID, { vms: 1, volumes: 1 });
    const disk = `[LocalDS_0] finance/ledger-${killAt}.vmdk`;
    await seeder.attachDisk(vms[0], disk);
    await seeder.attachVolume(vms[0], volumes[0]);
    await seeder.vm(`${ID}-worker-0-m4xq8`, { folder: await seeder.folder('sub', folder) });
    await seeder.rule(`${ID}-zone1`, await seeder.vmGroup(`${ID}-zone1`, vms));
    await seeder.attachTag(tag, seeder.datastore);

    const child = spawn(process.execPath, [MAIN, 'destroy', '--cluster-id', ID, '--yes'], {
      env: { ...site.env, HOME: scratchDir() },
    });
    const output = Promise.all([text(child.stderr), text(child.stdout)]);
    let seen = 0;
    const underWay: Promise<unknown>[] = [];
    const restore = intercept(site, async ({ write }, next) => {
      const nth = write ? ++seen : 0;
      if (nth > killAt) return 'cut';
      const reply = next();
      underWay.push(reply);
      if (nth < killAt) return reply;
      await reply;
      child.kill('SIGKILL');
      return 'cut';
    });
    const [code, signal] = await once(child, 'exit');
    await Promise.allSettled(underWay);
    restore();
    killed = signal === 'SIGKILL';
    if (killed) expectExit(await destroy(site), 0);
    else expect(code, (await output).join('')).toBe(0);
    expect(await leftSince(site, before), `killed at write ${killAt}`).toEqual([`file ${disk}`]);
  }
  expect(killAt).toBeGreaterThan(16);
});

it("dates an unowned VM by vCenter's power-off event", async () => {
  const site = await start();
  const vm = await site.seeder.vm('finance-db');
  await site.seeder.powerOff(vm);
  const argv = ['prune', '--unowned', '--kind', 'vm', '--data', '--dry-run', '--older-than', '0', '--format', 'json'];
  const { resources } = (await cli(argv, { env: site.env })).json();
  expect(resources.find(({ name }) => name === 'finance-db')).toMatchObject({ state: 'planned', holdsData: true });
});
