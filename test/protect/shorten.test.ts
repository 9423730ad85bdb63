import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { json } from '../../simulators/shared/server.ts';
import { connect } from '../../src/index.ts';
import { A, B } from '../tenant/support.ts';
import { sweptCluster } from './swept-cluster.ts';

describe('a plain extend', () => {
  it('does not shorten, and says how to', async () => {
    const { extend } = sweptCluster();
    const { notBefore } = await extend('--for', '200d');
    const report = await extend('--for', '2d');
    expect(report).toMatchObject({ outcome: 'unchanged', notBefore });
    expect(report.notes.join()).toMatch(/--shorten.*--cancel/);
  });
});

describe.each([[['--cancel']], [['--for', '1h', '--shorten']]])('extend %j', (words) => {
  it('ends an extension that a sweep only remembers', async () => {
    const { extend, pass, loseTags, advance } = sweptCluster();
    await extend('--for', '200d');
    await pass();
    loseTags();
    expect(await pass()).toBe('not-due');
    expect((await extend(...words)).outcome).toBe('done');
    advance(2);
    expect([await pass(), await pass()]).toEqual(['marked', 'waiting']);
  });

  it('ends an extension in the state of an earlier release', async () => {
    const { extend, pass, loseTags, advance, dir } = sweptCluster();
    await extend('--for', '200d');
    await pass();
    loseTags();
    const path = join(dir, 'cloudreap/targets/ci.json');
    const state = JSON.parse(readFileSync(path, 'utf8'));
    delete state.clusters[0].protections[0].seenAt;
    writeFileSync(path, JSON.stringify(state));
    expect(await pass()).toBe('not-due');
    writeFileSync(path, JSON.stringify(state));
    await extend(...words);
    advance(2);
    expect(await pass()).toBe('marked');
  });

  it('brings a new notice although no pass saw the extension', async () => {
    const { extend, pass, advance } = sweptCluster();
    expect(await pass()).toBe('marked');
    await extend('--for', '200d');
    advance(5);
    await extend(...words);
    advance(2);
    expect([await pass(), await pass()]).toEqual(['marked', 'waiting']);
    advance(2);
    expect(await pass()).toBe('destroyed');
  });

  it('does not end a later extension whose tags are lost', async () => {
    const { extend, pass, loseTags, advance } = sweptCluster();
    await extend(...words);
    await extend('--for', '30d');
    await pass();
    loseTags();
    advance(2);
    expect([await pass(), await pass()]).toEqual(['not-due', 'not-due']);
  });

  it.each([0, 1, 2, 3])(
    'leaves the longer protection if only %i writes succeed, and a rerun finishes',
    async (count) => {
      const { extend, pass, front, advance, server } = sweptCluster();
      await extend('--for', '200d');
      await pass();
      // The sweep now relies on its memory for one of the tags.
      delete server.metadata['cloudreap-not-before'];
      let left = count;
      front.middleware.push(async ({ write }, next) => (write && left-- <= 0 ? json(403, {}) : next()));
      expect((await extend(...words)).exitCode).toBe(1);
      front.middleware.pop();
      advance(2);
      if (count < 3) expect(await pass()).toBe('not-due');
      expect((await extend(...words)).outcome).toBe('done');
      advance(2);
      expect(await pass()).toBe('marked');
    },
  );

  it('is incomplete while a listing fails', async () => {
    const { extend, front } = sweptCluster();
    await extend('--for', '200d');
    front.middleware.push(async ({ service }, next) => (service === 'object-store' ? json(403, {}) : next()));
    expect((await extend(...words)).exitCode).toBe(1);
  });

  it('replaces a tag that cannot be read, and a tag on any other resource', async () => {
    const { extend, pass, network, seed, advance } = sweptCluster();
    network.tags.push('cloudreap-not-before=next week');
    seed.securityGroup({ tags: [`openshiftClusterID=${A}`, 'cloudreap-not-before=2035-01-31'] });
    expect((await extend(...words)).outcome).toBe('done');
    advance(2);
    expect(await pass()).toBe('marked');
  });

  it('leaves a tag that protects another cluster too', async () => {
    const { extend, seed } = sweptCluster();
    const tags = [`openshiftClusterID=${A}`, `openshiftClusterID=${B}`, 'cloudreap-not-before=2035-01-31'];
    const shared = seed.securityGroup({ tags: [...tags] });
    expect((await extend(...words)).exitCode).toBe(3);
    expect(shared.tags).toEqual(tags);
  });
});

it('the library shortens and cancels', async () => {
  const { as } = sweptCluster();
  const { env, providers } = as('demo');
  const connection = await connect({ provider: providers[0], env, rate: { '*': 1000 } });
  await connection.extend({ cluster: A, until: new Date('2033-01-31T00:00:00Z') });
  const shortened = await connection.extend({ cluster: A, until: new Date('2032-01-31T00:00:00Z'), shorten: true });
  expect(shortened.notBefore).toBe('2032-01-31T00:00:00Z');
  expect((await connection.extend({ cluster: A, cancel: true })).notBefore).toBeUndefined();
  await expect(connection.extend({ cluster: A, cancel: true, forMs: 1000 })).rejects.toThrow('cannot be combined');
  await connection.close();
});

describe('with maxExtension in the config', () => {
  it('extend refuses a longer time before it logs in, and accepts the maximum', async () => {
    const { extend, flags, front } = sweptCluster({ maxExtension: '7d' });
    for (const words of [
      ['--for', '8d'],
      ['--until', '2033-01-31'],
      ['--for', '8d', '--shorten'],
    ])
      expect(await extend(...words, ...flags)).toMatchObject({ exitCode: 2, message: expect.stringContaining('7d') });
    expect(front.log).toEqual([]);
    expect((await extend('--for', '7d', ...flags)).outcome).toBe('done');
  });

  it('extend does not rely on a tag that is longer than the maximum', async () => {
    const { extend, flags } = sweptCluster({ maxExtension: '7d' });
    await extend('--for', '200d');
    const refusal = { exitCode: 2, message: expect.stringContaining('--shorten') };
    expect(await extend('--for', '2d', ...flags)).toMatchObject(refusal);
    expect((await extend('--for', '2d', '--shorten', ...flags)).outcome).toBe('done');
  });
});
