// A sweep's `purge` block.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { expectExit } from '../prune/support.ts';
import { expectSchema } from '../report/schemas.ts';
import { endpoint, fakeDate } from '../sweeper/support.ts';
import { A } from '../tenant/support.ts';
import { project } from './support.ts';

/** Every pass starts an hour after the one before, which is longer than the grace period. */
function sweptProject(purge: object, { target = { project: 'demo' }, user = 'demo', hook, ...top }: any = {}) {
  const advance = fakeDate();
  const site = project({ deleteMs: {} });
  const notify = hook ? [{ type: 'webhook', url: { env: 'HOOK' } }] : [];
  const flags = site.config({ target: { ...target, rate: 1000, sweep: { purge } }, notify, ...top });
  const io = { env: { ...site.as(user).env, HOOK: hook?.url } };
  async function pass(exitCode = 0, more: string[] = [], hours = 1) {
    advance(hours);
    const result = await site.text(['sweep', ...flags, '--format', 'json', ...more], io);
    expectExit(result, exitCode);
    const report = expectSchema('sweep', result.json());
    return { report, states: (report.resources ?? []).map(({ state }) => state) };
  }
  return { ...site, pass, flags };
}

it('gives notice, waits for the grace period, and deletes no data and no cluster', async () => {
  const hook = await endpoint();
  const site = sweptProject({ olderThan: '12h' }, { hook });
  const { seed, young, dead, pass, exist, writes } = site;
  const things = [
    seed.securityGroup({ name: 'old' }),
    young.securityGroup({ name: 'new' }),
    seed.volume(),
    dead(A).network,
  ];
  expect((await pass(0, ['--dry-run'])).states).toEqual(['would-mark']);
  expect((await pass()).states).toEqual(['marked']);
  expect((await pass(0, [], 0.1)).states).toEqual(['waiting']);
  expect(writes()).toEqual([]);
  const metrics = join(site.dir, 'metrics.prom');
  expect((await pass(0, ['--metrics-file', metrics])).states).toEqual(['destroyed']);
  expect(exist(...things)).toEqual([false, true, true, true]);
  expect(hook.bodies()).toMatchObject([
    { event: 'marked', resources: [{ name: 'old' }], text: expect.stringContaining('1 resource will be deleted') },
    { event: 'destroyed', resources: [{ name: 'old' }] },
  ]);
  expect(readFileSync(metrics, 'utf8')).toContain('cloudreap_sweep_resources{target="ci",state="destroyed"} 1');
  expect((await site.run(['history', ...site.flags])).entry(things[0])).toMatchObject({
    command: 'sweep',
    rule: 'purge',
  });
});

it('without olderThan deletes only what has expired, and gives a new notice after a postponement', async () => {
  const { seed, young, pass, exist } = sweptProject({ data: true });
  const expired = { 'cloudreap-expires': '2020-01-01' };
  const things = [young.container({ name: 'a', metadata: expired }), seed.container({ name: 'b' })];
  await pass();
  things[0].metadata['cloudreap-expires'] = '2020-01-02';
  expect((await pass()).states).toEqual(['marked']);
  await pass();
  expect(exist(...things)).toEqual([false, true]);
});

it('spares a resource that is kept during its grace period, and says so', async () => {
  const hook = await endpoint();
  const { seed, pass, exist } = sweptProject({ olderThan: '1h' }, { hook });
  const address = seed.floatingIp();
  await pass();
  address.tags = ['cloudreap-keep'];
  await pass();
  address.tags = [];
  expect((await pass()).states).toEqual(['marked']);
  expect(exist(address)).toEqual([true]);
  expect(hook.bodies().map(({ event }) => event)).toEqual(['marked', 'spared', 'marked']);
});

it('deletes nothing whose notice failed, or while a listing fails', async () => {
  const hook = await endpoint({ status: 400 });
  const site = sweptProject({ olderThan: '1h' }, { hook });
  site.seed.floatingIp();
  expect((await site.pass(1)).states).toEqual(['unannounced']);
  hook.reply = { status: 200, body: 'ok' };
  expect((await site.pass()).states).toEqual(['marked']);
  site.failListing(/rbac-policies$/);
  await site.pass(1);
  expect(site.writes()).toEqual([]);
  site.front.middleware.length = 0;
  expect((await site.pass()).states).toEqual(['destroyed']);
});

it('keeps what a resource that is still in its grace period needs', async () => {
  const { seed, pass, exist } = sweptProject({ olderThan: '1h' });
  const network = seed.network();
  await pass();
  const port = seed.port(network);
  await pass();
  expect(exist(network, port)).toEqual([true, true]);
  await pass();
  expect(exist(network, port)).toEqual([false, false]);
});

describe('a target with many projects', () => {
  const many = { target: { allProjects: true, skip: ['object-store'] }, user: 'admin' };

  it('purges only the projects that match', async () => {
    const { seedIn, pass, exist } = sweptProject({ olderThan: '1h', projects: ['de*'] }, many);
    const addresses = ['demo', 'other'].map((name) => seedIn(name).floatingIp());
    await pass();
    await pass();
    expect(exist(...addresses)).toEqual([false, true]);
  });

  it('counts all of them towards the limit', async () => {
    const purge = { olderThan: '1h', projects: ['demo', 'other'] };
    const { seedIn, pass, writes } = sweptProject(purge, { ...many, limits: { resources: 3 } });
    for (const name of ['demo', 'demo', 'other', 'other']) seedIn(name).floatingIp();
    await pass();
    expect((await pass(3)).states).toEqual(['refused', 'refused', 'refused', 'refused']);
    expect(writes()).toEqual([]);
  });
});

it.each([
  [{ allProjects: true }, {}, 'projects'],
  [{ cloud: 'ci' }, {}, 'projects'],
  [{ project: 'demo' }, { vmFolder: '/dc/vm/ci' }, 'does not apply'],
])('refuses the target %j with the block %j', async (target, purge, message) => {
  const { text, flags } = sweptProject(purge, { target });
  const result = await text(['sweep', ...flags]);
  expectExit(result, 2);
  expect(result.stderr).toContain(message);
});
