// The owner extends without the config, so only the sweep can apply its maxExtension.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { expectExit } from '../prune/support.ts';
import { endpoint } from '../sweeper/support.ts';
import { A } from '../tenant/support.ts';
import { sweptCluster } from './swept-cluster.ts';

const RULES = { maxExtension: '7d' };
const DAY_HOURS = 24;
const LIMITED = expect.stringContaining('longer than the maximum of 7d');

it.each([false, true])('a longer tag counts from when it was first seen (tags lost: %s)', async (areTagsLost) => {
  const { extend, sweep, pass, advance, loseTags } = sweptCluster(RULES);
  await extend('--for', '200d');
  advance(30 * DAY_HOURS);
  const first = await sweep();
  expect(first).toMatchObject({ state: 'not-due', reason: LIMITED });
  if (areTagsLost) loseTags();
  advance(7 * DAY_HOURS - 1);
  expect(await sweep()).toMatchObject({ state: 'not-due', dueAt: first.dueAt });
  advance(2);
  expect(await sweep()).toMatchObject({ state: 'marked', reason: LIMITED });
  expect(await pass()).toBe('waiting');
  advance(2);
  expect(await pass()).toBe('destroyed');
});

it('the notice says so, and its command postpones the deletion', async () => {
  const { extend, run, as, config, advance } = sweptCluster();
  const hook = await endpoint();
  const sweep = { select: ['ci-*'], ttl: '8h', grace: '30d', ...RULES };
  const flags = config({ target: { sweep }, notify: [{ url: { env: 'HOOK' } }] });
  const pass = async () =>
    (await run(['sweep', ...flags], { env: { ...as('demo').env, HOOK: hook.url } })).report.clusters[0];
  await extend('--for', '200d');
  await pass();
  advance(8 * DAY_HOURS);
  const { command } = await pass();
  expect([hook.bodies()[0].text, command]).toEqual([LIMITED, expect.stringContaining(`${A} --for 7d --shorten`)]);
  expectExit(await run(command.split(' ').slice(1)), 0);
  expect(await pass()).toMatchObject({ state: 'not-due', reason: expect.not.stringContaining('maximum') });
});

it('a notice from before the extension does not count after the maximum', async () => {
  const { extend, pass, advance, front } = sweptCluster(RULES);
  expect(await pass()).toBe('marked');
  await extend('--for', '200d');
  // A pass with a failed listing sees the extension, and does not drop the notice.
  front.middleware.push(async ({ service }, next) => (service === 'object-store' ? { status: 403, body: '' } : next()));
  await pass();
  front.middleware.pop();
  advance(8 * DAY_HOURS);
  expect(await pass()).toBe('marked');
});

it('a shorter tag beside an exhausted one is honoured', async () => {
  const { extend, pass, advance, server } = sweptCluster(RULES);
  await extend('--for', '200d');
  await pass();
  advance(6 * DAY_HOURS);
  server.metadata['cloudreap-not-before'] = new Date(Date.now() + 100 * DAY_HOURS * 3_600_000).toISOString();
  await pass();
  advance(6 * DAY_HOURS);
  expect(await pass()).toBe('not-due');
  advance(2 * DAY_HOURS);
  expect(await pass()).toBe('marked');
});

it('an extension in the state of an earlier release gets the whole maximum', async () => {
  const { extend, pass, advance, loseTags, dir } = sweptCluster(RULES);
  await extend('--for', '200d');
  await pass();
  loseTags();
  const path = join(dir, 'cloudreap/targets/ci.json');
  const state = JSON.parse(readFileSync(path, 'utf8'));
  delete state.clusters[0].protections[0].seenAt;
  writeFileSync(path, JSON.stringify(state));
  advance(30 * DAY_HOURS);
  expect(await pass()).toBe('not-due');
  advance(8 * DAY_HOURS);
  expect(await pass()).toBe('marked');
});

it('destroy --select agrees with the sweep if it reads the config, and otherwise honours the whole tag', async () => {
  const { extend, pass, advance, run, flags, exist, server } = sweptCluster(RULES);
  const destroy = (...more: string[]) => run(['destroy', '--select', 'ci-*', '--state', 'running', '--yes', ...more]);
  await extend('--for', '200d');
  await pass();
  await destroy(...flags);
  advance(8 * DAY_HOURS);
  await destroy();
  expect(exist(server)).toEqual([true]);
  expectExit(await destroy(...flags), 0);
  expect(exist(server)).toEqual([false]);
});

it('an extend that exits 0 is obeyed, although the longer tag that it finds is exhausted', async () => {
  const { extend, pass, advance } = sweptCluster(RULES);
  await extend('--for', '200d');
  await pass();
  advance(8 * DAY_HOURS);
  expect(await pass()).toBe('marked');
  expect(await extend('--for', '1d')).toMatchObject({ exitCode: 0 });
  advance(DAY_HOURS - 1);
  expect(await pass()).toBe('not-due');
  advance(7 * DAY_HOURS);
  expect(await pass()).toBe('marked');
});

it('an extend that finds a longer tag exits 1 if it cannot renew it', async () => {
  const { extend, run, front } = sweptCluster(RULES);
  await extend('--for', '200d');
  front.middleware.push(async ({ write }, next) => (write ? { status: 403, body: '' } : next()));
  expectExit(await run(['extend', A, '--for', '1d']), 1);
});

it('a notice from before an extension does not count, even if the tags have been lost', async () => {
  const { extend, pass, advance, front, loseTags } = sweptCluster(RULES);
  expect(await pass()).toBe('marked');
  await extend('--for', '200d');
  front.middleware.push(async ({ service }, next) => (service === 'object-store' ? { status: 403, body: '' } : next()));
  await pass();
  front.middleware.pop();
  loseTags();
  advance(8 * DAY_HOURS);
  expect(await pass()).toBe('marked');
});
