// States of a VM that only a person can clear.
import { describe, expect, it } from 'vitest';
import { Fault } from '../../../simulators/vsphere/faults.ts';
import { seedCluster } from '../../../simulators/vsphere/seed.ts';
import { before, calls, destroy, expectExit, ID, intercept, startInMemory, writes } from './site.ts';

const QUESTION = 'There is no more space for the virtual disk.';
const STUCK = `${ID}-master-0`;

async function startCluster(options = {}) {
  const site = await startInMemory(options);
  const { vms } = await seedCluster(site.seeder, ID, { vms: 2 });
  const countCalls = (method: string) =>
    site.front.log.filter((one) => calls(method)(one) && one.body.includes(`>${vms[0]}<`)).length;
  return { site, vms, stuck: site.seeder.entity(vms[0]).vm, countCalls };
}

describe('a VM with a pending question', () => {
  it('is blocked, also in a dry run, and the other VMs go', async () => {
    const { site, vms, stuck, countCalls } = await startCluster();
    stuck.question = QUESTION;
    expectExit(await destroy(site, '--dry-run'), 3);
    const result = await destroy(site);
    expectExit(result, 3);
    expect(result.entry(STUCK)).toMatchObject({
      reason: expect.stringContaining(QUESTION),
      remedy: expect.stringContaining('answer the question'),
    });
    expect([countCalls('PowerOffVM_Task'), site.seeder.entities.has(vms[1])]).toEqual([0, false]);
  });

  it('is asked only once if only the refusal shows the question', async () => {
    const { site, vms, countCalls } = await startCluster();
    intercept(site, async (exchange, next) =>
      calls('PowerOffVM_Task')(exchange) && exchange.body.includes(`>${vms[0]}<`)
        ? new Fault('QuestionPending', QUESTION).reply()
        : next(),
    );
    const result = await destroy(site);
    expectExit(result, 1);
    expect(result.entry(STUCK).remedy).toContain('answer the question');
    expect(countCalls('PowerOffVM_Task')).toBe(1);
  });

  it('ends the wait for a task that the question has stopped', async () => {
    const site = await startInMemory({ taskMs: { powerOff: 3_600_000 } });
    const vm = site.seeder.entity(site.seeder.vm(STUCK)).vm;
    const isPolling = () => writes(site).includes('PowerOffVM_Task');
    before(
      site,
      (exchange) => !exchange.write && isPolling(),
      () => (vm.question = QUESTION),
    );
    const result = await destroy(site, '--timeout', '1m');
    expect(result.entry(STUCK)).toMatchObject({
      reason: expect.stringContaining(QUESTION),
      remedy: expect.stringContaining('answer the question'),
    });
  });
});

it('a method that an extension has disabled is called once, and the result names the extension', async () => {
  const { site, vms, stuck, countCalls } = await startCluster();
  stuck.disabledBy = 'com.vmware.vcDr';
  const result = await destroy(site);
  expectExit(result, 1);
  expect(result.entry(STUCK)).toMatchObject({ state: 'failed', remedy: expect.stringContaining('com.vmware.vcDr') });
  expect([countCalls('Destroy_Task'), site.seeder.entities.has(vms[1])]).toEqual([1, false]);
});

it('a suspended VM that cannot be powered off is destroyed as it is', async () => {
  const site = await startInMemory();
  const empty = await site.snapshot();
  await seedCluster(site.seeder, ID, { vms: 2, power: 'suspended' });
  intercept(site, async (exchange, next) =>
    calls('PowerOffVM_Task')(exchange) ? new Fault('InvalidPowerState', 'It is suspended.').reply() : next(),
  );
  expectExit(await destroy(site), 0);
  expect(await site.snapshot()).toEqual(empty);
});
