import { execFileSync } from 'node:child_process';
import { describe, expect, it } from 'vitest';
import { MemoryCloud, thing, uses } from '../../support/memory-cloud.ts';
import * as scenes from './scenes.ts';

const { change, configWith, DEAD, entryOf, fileWith, hoursAgo, json, keysOf, LIVE, machine, put, sites, tenant, text } =
  scenes;
const audit = (where, ...flags: string[]) => json(where, ['audit', ...flags]);
const clusterOf = (report, id: string) => report.clusters.find((cluster) => cluster.id === id);
/** The words that a real shell makes of a command, without the program's name. */
const wordsOf = (command: string) =>
  execFileSync('sh', ['-c', `printf '%s\\n' ${command}`], { encoding: 'utf8' })
    .split('\n')
    .slice(1, -1);

describe('an audit', () => {
  it('finds every cluster in one scan, and writes nothing', async () => {
    const cloud = tenant();
    const report = await audit(cloud);
    expect([report.outcome, report.exitCode, cloud.scans, cloud.writes]).toEqual(['leaks-found', 0, 1, []]);
    expect(report.clusters).toHaveLength(2);
    expect(clusterOf(report, LIVE)).toMatchObject({ state: 'running', usage: { cores: 4, ramMb: 8192 }, leaks: 1 });
    expect(Math.floor(clusterOf(report, LIVE).ageSeconds / 3600)).toBe(48);
    expect(clusterOf(report, DEAD)).toMatchObject({ state: 'remains', usage: { diskGb: 100 } });
  });

  it('says that a kept cluster shows no leaks only because it is kept', async () => {
    const flags = ['audit', '--keep-rules', configWith(['ci'], { keep: [{ cluster: LIVE }] })];
    const [kept, plain] = [await text(tenant(), flags), await text(tenant(), ['audit'])];
    expect(clusterOf(await json(tenant(), flags), LIVE).leaks).toBe(0);
    expect([kept, plain].map((output) => output.stdout.includes('kept resources'))).toEqual([true, false]);
  });

  it('counts neither ties nor what the cloud made', async () => {
    const report = await audit(tenant());
    expect(clusterOf(report, LIVE).counts).toEqual({ port: 1, server: 1 });
    expect(clusterOf(report, DEAD).counts).toEqual({ network: 1, port: 1, volume: 1 });
  });

  it('lists missing marks, remains and suspects as leaks, and idle strangers apart', async () => {
    const { leaks, unowned, producers } = await audit(tenant());
    expect(Object.fromEntries(leaks.map(({ key, type }) => [key, type]))).toEqual({
      'port/worker-0': 'missing-mark',
      'network/dead-net': 'remains',
      'port/dead-api': 'remains',
      'volume/dead-pv': 'remains',
      [`volume/${DEAD}-backup`]: 'suspected',
    });
    expect(entryOf(leaks, 'port/worker-0').evidence).toEqual([
      'part of server worker',
      'it is missing an ownership tag (the cluster tag)',
    ]);
    expect(keysOf(unowned)).toEqual(['volume/scratch']);
    expect(producers[0]).toEqual({
      producer: 'machine-api',
      leaks: 1,
      missingMarks: 1,
      clusters: 1,
      counts: { port: 1 },
    });
  });

  it('exits 4 only for leaks, and only when asked', async () => {
    expect((await audit(tenant(), '--fail-on-leaks')).exitCode).toBe(4);
    const tidy = new MemoryCloud([
      machine('server/s', LIVE, { running: false }),
      thing('volume/v', { idle: 'detached' }),
    ]);
    expect(await audit(tidy, '--fail-on-leaks')).toMatchObject({
      exitCode: 0,
      outcome: 'waste-found',
      clusters: [{ state: 'stopped' }],
    });
    expect((await audit(new MemoryCloud([]))).outcome).toBe('nothing-found');
  });

  it('does not call a leak what the user keeps, and says what holds a blocked one', async () => {
    const cloud = change(tenant(), 'volume/dead-pv', { labels: ['cloudreap-keep'] });
    put(cloud, thing('server/debug', { links: uses('network/dead-net') }));
    const { leaks } = await audit(cloud);
    expect(keysOf(leaks)).not.toContain('volume/dead-pv');
    expect(entryOf(leaks, 'network/dead-net').reason).toBe('server debug does not belong to the cluster');
  });

  it("lists a dead cluster's tag on a borrowed network, and not the network", async () => {
    const cloud = new MemoryCloud([thing('network/n'), thing('tag/t', { of: DEAD, host: 'network/n' })]);
    expect((await audit(cloud)).leaks).toMatchObject([{ key: 'tag/t', host: 'network/n' }]);
  });

  it('labels young remains as a possible install', async () => {
    const cloud = change(tenant(), 'port/dead-api', { createdAt: hoursAgo(0.5) });
    change(cloud, 'port/worker-0', { createdAt: hoursAgo(0.5) });
    const labelled = async (...flags: string[]) =>
      keysOf((await audit(cloud, ...flags)).leaks.filter((leak) => leak.maybeInstalling && leak.createdAt));
    expect(await labelled()).toEqual(['port/dead-api']);
    expect(await labelled('--min-age', '10m')).toEqual([]);
    const cautionOf = async (...flags: string[]) =>
      entryOf((await audit(cloud, ...flags)).leaks, 'port/dead-api').caution;
    expect([await cautionOf(), await cautionOf('--min-age', '10m')]).toEqual([
      expect.stringContaining('may still be installing'),
      undefined,
    ]);
    expect((await text(cloud, ['audit'])).stdout).toMatch(/dead-api.*Warning: This cluster may still be installing/s);
  });

  it('narrows to one cluster', async () => {
    const report = await audit(tenant(), '--cluster-id', LIVE);
    expect([report.clusters.map(({ id }) => id), keysOf(report.leaks)]).toEqual([[LIVE], ['port/worker-0']]);
  });

  it.each([
    ['--cluster-id', ''],
    ['--alias', 'x'],
    ['--min-age', '5'],
    ['--timeout', '0'],
    ['--out', '/no/such/file'],
  ])('refuses %s %j before it logs in', async (...flags) => {
    const cloud = tenant();
    expect([(await text(cloud, ['audit', ...flags])).code, cloud.scans]).toEqual([2, 0]);
  });
});

describe('a gap', () => {
  const CLEAN = /clean|(?<!there may be more\. )Checked \d+ clusters?\. Found no leaks/i;

  it.each(['text', 'json', 'csv', 'markdown', 'html'])('is named in %s, which never says clean', async (format) => {
    const cloud = new MemoryCloud([machine('server/s', LIVE)]);
    // CSV has no summary.
    if (format !== 'csv') expect((await text(cloud, ['audit', '--format', format])).stdout).toMatch(CLEAN);
    cloud.unreadable.add('volume');
    const { code, stdout } = await text(cloud, ['audit', '--format', format]);
    expect([code, CLEAN.test(stdout), stdout.includes('HTTP 500')]).toEqual([1, false, true]);
  });

  it('outranks leaks', async () => {
    const cloud = tenant();
    cloud.unreadable.add('volume');
    expect(await audit(cloud, '--fail-on-leaks')).toMatchObject({ exitCode: 1, outcome: 'incomplete' });
  });

  it('that hides machines does not make remains of a cluster', async () => {
    const cloud = put(tenant(), thing('volume/live-pv', { of: LIVE }));
    cloud.unreadable.add('server');
    for (const report of [await audit(cloud), await audit(cloud, '--skip', 'main')]) {
      expect(report.clusters.map(({ state }) => state)).toEqual(['unknown', 'unknown']);
      expect(report.leaks.filter(({ type }) => type === 'remains')).toEqual([]);
    }
  });

  it('in a service that removes nothing may hide machines, though others are seen', async () => {
    const cloud = tenant();
    cloud.unreadable.add('volume');
    expect(clusterOf(await audit(cloud), DEAD).state).toBe('unknown');
  });

  it('in another service leaves remains as they are', async () => {
    const cloud = tenant();
    cloud.behaviour.volume = { service: 'storage' };
    cloud.unreadable.add('volume');
    expect(clusterOf(await audit(cloud), DEAD).state).toBe('remains');
  });
});

describe('the command of a leak', () => {
  it('reaches the same target through a shell, and removes the leak', async () => {
    const odd = `${DEAD}-it's$(false);*`;
    const cloud = put(tenant(), thing(`volume/${odd}`));
    const provider = sites({ "a b'c": cloud, other: tenant() });
    const { leaks } = await json(provider, ['audit'], { env: { SITE: "a b'c" } });
    const words = wordsOf(entryOf(leaks, `volume/${odd}`).command);
    expect((await text(provider, words, { env: { SITE: 'other' } })).stderr).toContain('Use --yes');
    await json(provider, [...words, '--yes'], { env: { SITE: 'other' } });
    expect(cloud.keys().filter((key) => key.includes('dead'))).toEqual([`volume/${DEAD}-backup`]);
  });

  it.each(['json', 'csv'])('warns in %s that it takes a running cluster', async (format) => {
    const { stdout } = await text(tenant(), ['audit', '--cluster-id', LIVE, '--format', format]);
    expect(stdout).toContain('destroys the whole cluster and not only the listed resources');
  });

  it.each(['text', 'markdown', 'html'])('is left out of %s if it would take a running cluster', async (format) => {
    const { stdout } = await text(tenant(), ['audit', '--cluster-id', LIVE, '--format', format]);
    expect(stdout).toContain('No command is suggested for port worker-0');
    expect(stdout).not.toContain('cloudreap destroy');
  });

  it("warns that a controller's name may be a live cluster's", async () => {
    const claims = [{ cluster: 'prod', strength: 'mark', evidence: 'metadata', nameKind: 'controller' }];
    const { leaks } = await audit(new MemoryCloud([thing('volume/v', { createdAt: '2020-01-31T00:00:00Z', claims })]));
    expect(leaks[0].caution).toContain('Check that no running cluster uses it');
  });

  it.each(['--yes', 'a b', 'a\u202eb', 'a\\'])('is left out for the id %j', async (id) => {
    const { leaks } = await audit(new MemoryCloud([thing('volume/v', { of: id })]));
    expect([leaks[0].command, leaks[0].caution]).toEqual([undefined, expect.stringContaining("cloud's own tools")]);
  });

  it('holds no password from a URL', async () => {
    const flags = ['--site', 'a', '--endpoint', 'https://admin:hunter2@vc.example/sdk'];
    const { leaks } = await audit(sites({ a: tenant() }), ...flags);
    expect(leaks[0].command).toContain('--endpoint https://vc.example/sdk');
  });
});

describe('several targets', () => {
  it('make one audit, in which one that is not reached is a gap', async () => {
    const config = configWith(['a', 'b', 'down']);
    const report = await audit(sites({ a: tenant(), b: tenant() }), '--config', config);
    expect(report.clusters.map(({ target }) => target)).toEqual(['a', 'a', 'b', 'b']);
    expect(report).toMatchObject({ exitCode: 1, gaps: [{ target: 'down', message: expect.stringContaining('401') }] });
    expect(report.leaks.at(-1).command).toContain(`--config ${config} --target b`);
  });

  it('are not one: a single failed login is bad usage', async () => {
    expect((await text(sites({}), ['audit', '--site', 'down'])).code).toBe(2);
  });
});

describe('--compare', () => {
  const ids = (changes) => changes.map(({ id }) => id).sort();

  it('shows what is new and what has gone, in every format', async () => {
    const cloud = tenant();
    const earlier = fileWith(await audit(cloud));
    cloud.resources.delete('volume/scratch');
    put(cloud, thing('volume/fresh', { of: 'new-m4n5q' }));
    const { comparison } = await audit(cloud, '--compare', earlier);
    expect([ids(comparison.new), ids(comparison.gone)]).toEqual([['fresh', 'new-m4n5q'], ['scratch']]);
    for (const format of ['text', 'csv', 'markdown', 'html']) {
      expect((await text(cloud, ['audit', '--compare', earlier, '--format', format])).stdout).toContain('scratch');
    }
  });

  it('calls nothing gone that it could not see', async () => {
    const provider = sites({ a: tenant(), b: new MemoryCloud([]), c: tenant() });
    const earlier = fileWith(await audit(provider, '--site', 'a'));
    for (const flags of [
      ['--site', 'a', '--skip', 'storage'],
      ['--site', 'b'],
    ]) {
      const { comparison } = await audit(provider, '--compare', earlier, ...flags);
      expect([comparison.gone, ids(comparison.unseen)]).toEqual([[], expect.arrayContaining(['scratch'])]);
    }
    const cloud = tenant();
    const whole = fileWith(await audit(cloud));
    expect((await audit(cloud, '--compare', whole, '--cluster-id', LIVE)).comparison.gone).toEqual([]);
    cloud.unreadable.add('volume');
    expect((await audit(cloud, '--compare', whole)).comparison.gone).toEqual([]);
  });

  it('knows a target by where it leads, not by its name', async () => {
    const provider = sites({ a: tenant() });
    const earlier = fileWith(await audit(provider, '--site', 'a'));
    const { comparison } = await audit(provider, '--config', configWith(['a']), '--compare', earlier);
    expect(comparison).toMatchObject({ new: [], gone: [], unseen: [] });
  });

  it.each([
    ['{"type": "plan"}', 'is not an audit'],
    ['{"type": "audit", "schemaVersion": 2}', 'has format version 2'],
    ['{"type": "audit", "schemaVersion": 1}', 'generatedAt is not valid'],
  ])('refuses %s', async (content, cause) => {
    const { code, stderr } = await text(tenant(), ['audit', '--compare', fileWith(content)]);
    expect([code, stderr]).toEqual([2, expect.stringContaining(cause)]);
  });
});

describe('an id that owns nothing', () => {
  const CLOSE = ['dead', 'DEAD-X7K2P', 'dead-x7k2q', 'daed-x7k2p', 'dead.example.com', 'dead-net'];

  it.each([...CLOSE, '0b9f6a1e-3c52-4d8e-9a77-5f1e2d3c4b5a'])('such as %s leads to the infra id', async (id) => {
    const cloud = new MemoryCloud([thing('network/dead-net', { of: DEAD })]);
    for (const command of [['audit'], ['destroy', '--yes']]) {
      const { notes, exitCode } = await json(cloud, [...command, '--cluster-id', id]);
      expect([exitCode, notes, cloud.writes]).toEqual([0, [expect.stringContaining(DEAD)], []]);
    }
  });

  it('names no cluster that is nothing like it', async () => {
    expect(await audit(tenant(), '--cluster-id', 'other-q9z8w')).toMatchObject({ outcome: 'nothing-found', notes: [] });
  });
});
