import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import { expectSchema } from '../../report/schemas.ts';
import { scratchDir } from '../../support/cli.ts';
import { thing, uses } from '../../support/memory-cloud.ts';
import { change, configWith, DEAD, entryOf, fileWith, json, LIVE, put, sites, tenant, text } from './scenes.ts';

const VERSION_1 = fileURLToPath(new URL('../../fixtures/plans/version-1.json', import.meta.url));
const BACKUP = `volume/${DEAD}-backup`;
const claimsOf = (cluster: string) => thing('any/any', { of: cluster }).claims;
const read = (file: string) => JSON.parse(readFileSync(file, 'utf8'));
const deadIn = (cloud) => cloud.keys().filter((key) => key.includes('/dead-') && key !== BACKUP);

async function save(where, flags: string[] = [], io = {}) {
  const file = join(scratchDir(), 'plan.json');
  await json(where, ['destroy', '--cluster-id', DEAD, '--dry-run', '--save-plan', file, ...flags], io);
  expectSchema('saved-plan', read(file));
  return file;
}

const apply = (where, file: string, flags: string[] = [], io = {}) =>
  json(where, ['apply', file, '--yes', ...flags], io);

describe('a saved plan', () => {
  it('is made without a write, carried out later, and harmless a second time', async () => {
    const cloud = tenant();
    const file = await save(cloud);
    expect((await json(cloud, ['apply', file, '--dry-run'])).outcome).toBe('planned');
    expect(cloud.writes).toEqual([]);
    expect((await apply(cloud, file)).outcome).toBe('destroyed');
    expect(cloud.writes.toSorted()).toEqual([
      'remove network/dead-net',
      'remove port/dead-api',
      'remove volume/dead-pv',
    ]);
    expect(await apply(cloud, file)).toMatchObject({ outcome: 'nothing-found', exitCode: 0 });
  });

  it('remembers where, and with which aliases, inclusions, keep rules and skips', async () => {
    const cloud = put(tenant(), thing('port/by-alias', { of: 'mine' }), thing('port/named'));
    const provider = sites({ a: cloud });
    const config = configWith(['a'], { keep: [{ name: 'dead-api' }] });
    const file = await save(provider, [
      '--config',
      config,
      '--alias',
      'mine',
      '--include',
      'named',
      '--skip',
      'storage',
    ]);
    rmSync(config);
    cloud.unreadable.add('volume');
    expect(await apply(provider, file)).toMatchObject({ outcome: 'blocked', gaps: [], skipped: ['storage'] });
    expect(cloud.writes.toSorted()).toEqual(['remove port/by-alias', 'remove port/named']);
  });

  it('holds no secret, and reads metadata.json again', async () => {
    const cloud = tenant();
    const provider = sites({ a: cloud });
    const metadata = fileWith({ infraID: DEAD, memory: { site: 'a', password: 'hunter2' } });
    const file = await save(provider, ['--metadata', metadata, '--endpoint', 'admin:hunter2@vc.example']);
    expect(readFileSync(file, 'utf8')).not.toContain('hunter2');
    await apply(provider, file);
    expect(deadIn(cloud)).toEqual([]);
    rmSync(metadata);
    expect((await apply(provider, file, ['--site', 'a'])).exitCode).toBe(0);
  });

  it('needs --dry-run, and overwrites no input', async () => {
    const [cloud, file] = [tenant(), join(scratchDir(), 'plan.json')];
    const metadata = fileWith({ infraID: DEAD, memory: {} });
    for (const flags of [
      ['--yes', '--save-plan', file],
      ['--dry-run', '--save-plan', file, '--out', file],
      ['--dry-run', '--save-plan', metadata],
      ['--yes', '--out', metadata],
    ]) {
      expect((await text(cloud, ['destroy', '--metadata', metadata, ...flags])).code).toBe(2);
    }
    expect([cloud.scans, existsSync(file), read(metadata).infraID]).toEqual([0, false, DEAD]);
  });

  it('of version 1 always loads', async () => {
    expectSchema('saved-plan', read(VERSION_1));
    const cloud = put(tenant(), thing('port/by-alias', { of: 'mine' }));
    expect(await apply(sites({ a: cloud }), VERSION_1)).toMatchObject({ outcome: 'destroyed', exitCode: 0 });
    expect(cloud.writes.toSorted()).toEqual(
      ['network/dead-net', 'port/by-alias', 'port/dead-api', BACKUP].map((key) => `remove ${key}`),
    );
  });

  it.each([
    ['a wrong value', '"keepData": false', '"keepData": "no"', 0],
    ['a key in another case', '"state": "planned"', '"STATE": "planned"', 1],
  ])('is refused for %s, with its line', async (_, good, bad, objectsAbove) => {
    const [before, ...rest] = readFileSync(VERSION_1, 'utf8').split(good);
    const file = fileWith(before + bad + rest.join(good));
    const line = (objectsAbove ? before.slice(0, before.lastIndexOf('{')) : before).split('\n').length;
    const { code, stderr } = await text(sites({ a: tenant() }), ['apply', file, '--yes']);
    expect([code, stderr]).toEqual([2, expect.stringContaining(`${file}, line ${line}: the field`)]);
  });

  it.each([
    ['a newer version', { schemaVersion: 3 }, 'has format version 3'],
    ['a printed plan', { type: 'plan' }, 'Create one with cloudreap destroy --dry-run --save-plan'],
    ['a damaged list', { resources: [{}] }, 'resources.0.key is not valid'],
    ['a keep rule that it cannot honour', { keep: [{ olderThan: '1d' }] }, 'keep.0 is not valid'],
    ['an id that names nobody', { cluster: 'kubernetes' }, 'cannot be used as a cluster id'],
  ])('is refused for %s', async (_, fault, cause) => {
    const cloud = tenant();
    const run = await text(sites({ a: cloud }), ['apply', fileWith({ ...read(VERSION_1), ...fault }), '--yes']);
    expect([run.code, run.stderr, cloud.scans]).toEqual([2, expect.stringContaining(cause), 0]);
  });
});

describe('apply', () => {
  it('refuses another place, however it is reached', async () => {
    const other = tenant();
    const provider = sites({ a: tenant(), b: other });
    const file = await save(provider, [], { env: { SITE: 'a' } });
    for (const [SITE, ...flags] of [['b'], ['a', '--site', 'b'], ['a', '--config', configWith(['b'])]]) {
      const { code, stderr } = await text(provider, ['apply', file, '--yes', ...flags], { env: { SITE } });
      expect([code, stderr]).toEqual([2, expect.stringMatching(/plan is for .*place-a.* reached .*place-b/)]);
    }
    expect([other.scans, other.writes]).toEqual([0, []]);
  });

  it('needs consent', async () => {
    const cloud = tenant();
    const file = await save(cloud);
    for (const answer of [undefined, LIVE]) expect((await text(cloud, ['apply', file], { answer })).code).toBe(2);
    expect(cloud.writes).toEqual([]);
    expect([(await text(cloud, ['apply', file], { answer: DEAD })).code, deadIn(cloud)]).toEqual([0, []]);
  });

  it.each([
    ['changed owner', { claims: claimsOf(LIVE) }, 'foreign'],
    ['lost its mark', { claims: [] }, 'foreign'],
    ['gained a keep mark', { labels: ['cloudreap-keep'] }, 'kept'],
  ])('skips what has %s, and says so', async (_, facts, verdict) => {
    const cloud = tenant();
    const file = await save(cloud);
    const { exitCode, resources, notes } = await apply(change(cloud, 'volume/dead-pv', facts), file);
    expect([exitCode, deadIn(cloud)]).toEqual([0, ['volume/dead-pv']]);
    expect(entryOf(resources, 'volume/dead-pv')).toMatchObject({ verdict, state: 'stays' });
    expect(notes).toEqual([expect.stringContaining('volume dead-pv is in the saved plan, but was skipped')]);
  });

  it('leaves what the plan does not list, with what that needs, and exits 1', async () => {
    const cloud = tenant();
    const file = await save(cloud);
    put(cloud, thing('port/dead-new', { of: DEAD, links: uses('network/dead-net') }));
    const { exitCode, notes } = await apply(cloud, file);
    expect([exitCode, deadIn(cloud)]).toEqual([1, ['network/dead-net', 'port/dead-new']]);
    expect(notes).toEqual([expect.stringContaining('has 1 new resource since')]);
  });

  it('exits 1 too if what is new is blocked, but not if it is kept on purpose', async () => {
    const cloud = tenant();
    const file = await save(cloud);
    put(cloud, thing('volume/dead-kept', { of: DEAD, labels: ['cloudreap-keep'] }));
    expect((await apply(cloud, file)).exitCode).toBe(0);
    put(cloud, thing('network/dead-new', { of: DEAD }), thing('server/debug', { links: uses('network/dead-new') }));
    const { exitCode, notes, resources } = await apply(cloud, file);
    expect([exitCode, entryOf(resources, 'network/dead-new').state]).toEqual([1, 'blocked']);
    expect(notes).toEqual([expect.stringContaining('has 1 new resource since')]);
  });

  it('leaves what the plan showed as staying, though it is free now', async () => {
    const cloud = change(tenant(), 'volume/dead-pv', { labels: ['cloudreap-keep'] });
    const file = await save(cloud);
    const { exitCode } = await apply(change(cloud, 'volume/dead-pv', { labels: [] }), file);
    expect([exitCode, deadIn(cloud)]).toEqual([1, ['volume/dead-pv']]);
  });

  it("deletes no stranger that was written into the plan's list", async () => {
    const cloud = tenant();
    const plan = read(await save(cloud));
    plan.resources.push({ ...plan.resources[0], key: 'volume/scratch', id: 'scratch', kind: 'volume' });
    await apply(cloud, fileWith(plan));
    expect(cloud.keys()).toContain('volume/scratch');
  });

  it('drops an --include whose resource has changed owner', async () => {
    const cloud = put(tenant(), thing('volume/theirs', { of: LIVE }));
    const file = await save(cloud, ['--include', 'scratch', '--include', 'theirs']);
    await apply(change(cloud, 'volume/scratch', { claims: claimsOf(LIVE) }), file);
    expect(cloud.keys().filter((key) => /scratch|theirs/.test(key))).toEqual(['volume/scratch']);
  });

  it('honours the keep rules of a config that is given now', async () => {
    const cloud = tenant();
    const provider = sites({ a: cloud, b: tenant() });
    const file = await save(provider, ['--config', configWith(['a'])]);
    await apply(provider, file, ['--config', configWith(['b', 'a'], { keep: [{ kind: 'volume' }] })]);
    expect(deadIn(cloud)).toEqual(['volume/dead-pv']);
  });
});
