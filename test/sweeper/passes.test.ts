import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, describe, expect, it } from 'vitest';
import { CloudError, sleep, UsageError } from '../../src/plugin/index.ts';
import { MemoryCloud, thing, uses } from '../support/memory-cloud.ts';
import { A, B, cluster, fakeDate, hoursAgo, Site } from './support.ts';

let wait: (hours: number) => void;
beforeEach(() => {
  wait = fakeDate();
});

/** A site whose due clusters have been marked, and whose grace period is over. */
async function ripe(resources = cluster(A, 9), config = {}) {
  const site = new Site(resources, config);
  expect((await site.sweep()).code).toBe(0);
  wait(1);
  return site;
}

const refuse = async () => Promise.reject(new CloudError('denied', 'HTTP 403'));

describe('passes', () => {
  it('mark, wait, and then destroy with a journal of the evidence', async () => {
    const site = new Site([...cluster(A, 9), ...cluster(B, 1)]);
    expect(await site.sweep()).toMatchObject({ code: 0, states: { [A]: 'marked', [B]: 'not-due' } });
    wait(0.4);
    expect((await site.sweep()).states[A]).toBe('waiting');
    wait(0.2);
    expect((await site.sweep(['--dry-run'])).states[A]).toBe('would-destroy');
    expect(site.cloud.writes).toEqual([]);

    expect(await site.sweep()).toMatchObject({ code: 0, states: { [A]: 'destroyed' } });
    expect(site.cloud.keys()).toEqual([`network/${B}`, `server/${B}`]);
    expect(site.journal()).toMatchObject([
      { version: 1, event: 'marked', cluster: A, rule: 'ttl', target: { name: 'ci', id: 'memory-1' } },
      { event: 'teardown-started', planned: [`server/${A}`, `network/${A}`] },
      { event: 'deleting', key: `server/${A}`, verdict: 'marked', evidence: [`tag cluster=${A}`] },
      { event: 'deleted', key: `server/${A}`, verdict: 'marked', evidence: [`tag cluster=${A}`] },
      { event: 'deleting', key: `network/${A}` },
      { event: 'deleted', key: `network/${A}` },
      { event: 'teardown-ended', outcome: 'destroyed' },
    ]);
    expect(JSON.parse(readFileSync(site.statePath, 'utf8'))).toMatchObject({ version: 1, marks: [] });
  });

  it('never destroy at first sight, even with no grace', async () => {
    const site = new Site(cluster(A, 9), { sweep: { grace: 0 } });
    expect([(await site.sweep()).states[A], site.cloud.writes]).toEqual(['marked', []]);
    expect((await site.sweep()).states[A]).toBe('destroyed');
  });

  it('leave no trace in a dry run', async () => {
    const site = new Site(cluster(A, 9));
    expect((await site.sweep(['--dry-run'])).states[A]).toBe('would-mark');
    expect(existsSync(site.env.XDG_STATE_HOME)).toBe(false);
  });

  it('honour keep rules for single resources', async () => {
    const site = await ripe([...cluster(A, 9), thing('volume/v', { of: A })], { keep: [{ kind: 'volume' }] });
    expect([(await site.sweep()).code, site.cloud.keys()]).toEqual([0, ['volume/v']]);
  });

  it('do nothing on a scan with a gap, and go on after it', async () => {
    const site = await ripe();
    site.put(...cluster(B, 9));
    site.cloud.unreadable.add('volume');
    expect(await site.sweep()).toMatchObject({ code: 1, states: { [A]: 'unknown', [B]: 'unknown' } });
    expect(site.cloud.writes).toEqual([]);
    site.cloud.unreadable.clear();
    expect((await site.sweep()).states).toEqual({ [A]: 'destroyed', [B]: 'marked' });
  });

  it('finish a teardown that has removed every date', async () => {
    const site = await ripe([...cluster(A, 9), thing('port/undated', { of: A })]);
    site.cloud.behaviour.port = { remove: refuse };
    expect(await site.sweep()).toMatchObject({ code: 1, states: { [A]: 'failed' } });
    site.cloud.behaviour = {};
    expect([(await site.sweep()).code, site.cloud.keys()]).toEqual([0, []]);
  });

  it("do not lend a begun teardown's age to a server with no date", async () => {
    const site = await ripe();
    site.cloud.behaviour.network = { remove: refuse };
    expect((await site.sweep()).states[A]).toBe('failed');
    site.put(thing('server/undated', { of: A, role: 'machine' }));
    expect([(await site.sweep()).states[A], site.cloud.keys().length]).toEqual(['unknown', 2]);
  });

  it('exit 3 at a block, as the dry run says', async () => {
    const site = await ripe([...cluster(A, 9), thing('port/foreign', { links: uses(`network/${A}`) })]);
    expect((await site.sweep(['--dry-run'])).code).toBe(3);
    const { code, report } = await site.sweep();
    expect([code, report.clusters[0].obstacle]).toEqual([3, expect.stringContaining('port foreign')]);
  });
});

describe('the grace period starts again', () => {
  const changes: Record<string, (site: Site) => unknown> = {
    'after a pass that saw a keep mark': async (site) => {
      const server = site.cloud.resources.get(`server/${A}`)!;
      site.put({ ...server, labels: ['cloudreap-keep'] });
      expect((await site.sweep()).states[A]).toBe('kept');
      site.put({ ...server, labels: ['cloudreap-keep=false'] });
    },
    'after a pass in which it was live': async (site) => {
      writeFileSync(join(site.dir, 'live'), A);
      site.configure({ live: [{ file: 'live' }] });
      expect((await site.sweep()).states[A]).toBe('live');
      writeFileSync(join(site.dir, 'live'), B);
    },
    'after a pass in which it was not due': async (site) => {
      site.configure({ sweep: { ttl: '2d' } });
      await site.sweep();
      site.configure({});
    },
    'after a pass in which it was absent': async (site) => {
      const resources = [...site.cloud.resources.values()];
      site.cloud.resources.clear();
      await site.sweep();
      site.put(...resources);
    },
    'for other resources under the same id': (site) => {
      site.cloud.resources.clear();
      site.put(...cluster(A, 20, { life: '2' }));
    },
    'for new servers on the old network': (site) =>
      site.put(cluster(A, 0.5, { labels: [`cloudreap-expires=${hoursAgo(0.1)}`] })[0]),
    'in another project under the same target name': (site) => (site.cloud.placeId = 'memory-2'),
    'when the clock has gone back': () => wait(-1.5),
    'when the state is lost': (site) => rmSync(site.statePath),
    'when the state is cut short': (site) =>
      writeFileSync(site.statePath, readFileSync(site.statePath).subarray(0, 99)),
    'when a time in the state is no time': (site) =>
      writeFileSync(
        site.statePath,
        readFileSync(site.statePath, 'utf8').replace(/"markedAt": ".*"/, '"markedAt": "0"'),
      ),
  };
  it.each(Object.entries(changes))('%s', async (_, change) => {
    const site = await ripe();
    await change(site);
    expect(await site.sweep()).toMatchObject({ code: 0, states: { [A]: 'marked' } });
    expect(site.cloud.writes).toEqual([]);
    wait(1);
    expect((await site.sweep()).states[A]).toBe('destroyed');
  });
});

describe('limits', () => {
  const many = (count: number) => Array.from({ length: count }, (_, n) => cluster(`ci-${n}-bbbbb`, 9)).flat();
  const volumes = (count: number) => Array.from({ length: count }, (_, n) => thing(`volume/${n}`, { of: A }));

  it.each([
    ['11 clusters', () => many(11), {}],
    ['5001 resources', () => [...cluster(A, 9), ...volumes(4999)], {}],
    ['a limit of their own', () => many(2), { limits: { resources: 3 } }],
  ])('refuse %s', async (_, resources, config) => {
    const site = await ripe(resources(), config);
    expect((await site.sweep(['--dry-run'])).code).toBe(3);
    const { code, report } = await site.sweep();
    expect([code, report.outcome, site.cloud.writes]).toEqual([3, 'refused', []]);
  });

  it('allow 10 clusters, beside one that is wholly blocked', async () => {
    const blocked = [...cluster(A, 9, { dead: true }), thing('port/foreign', { links: uses(`network/${A}`) })];
    const site = await ripe([...many(10), ...blocked]);
    expect([(await site.sweep()).report.outcome, site.cloud.keys()]).toEqual([
      'blocked',
      [`network/${A}`, 'port/foreign'],
    ]);
  });
});

describe('several targets', () => {
  it('are swept apart, and only with a sweep block', async () => {
    const clouds = [0, 1, 2].map(() => new MemoryCloud([...cluster(A, 9), ...cluster(B, 9)]));
    const providers = clouds.map((cloud, n) => ({ ...cloud.entry, name: `p${n}` }));
    providers.push({ ...providers[0], name: 'down', load: () => Promise.reject(new UsageError('bad login')) });
    const sweep = { select: ['*'], ttl: '1h', grace: 0 };
    const targets = [
      { name: 'over', provider: 'p0', sweep: { ...sweep, limits: { clusters: 1 } } },
      { name: 'within', provider: 'p1', sweep },
      { name: 'unswept', provider: 'p2' },
      { name: 'down', provider: 'down', sweep },
    ];
    const site = new Site([], { targets });
    await site.sweep([], { providers });
    const { code, report } = await site.sweep([], { providers });
    expect([code, ...report.targets.map(({ exitCode }) => exitCode)]).toEqual([1, 3, 0, 2]);
    expect([...clouds.map((cloud) => cloud.keys().length), clouds[2].scans]).toEqual([4, 0, 4, 0]);
    expect((await site.sweep(['--target', 'down'], { providers })).code).toBe(2);
    expect(await site.run(['sweep', '--target', 'unswept'], { providers })).toMatchObject({ code: 2, stdout: '' });
  });
});

describe('the state', () => {
  it('of a later release is left alone, and nothing is destroyed', async () => {
    const site = await ripe();
    const later = readFileSync(site.statePath, 'utf8').replace('"version": 1', '"version": 2');
    writeFileSync(site.statePath, later);
    expect([(await site.sweep()).code, site.cloud.writes, readFileSync(site.statePath, 'utf8')]).toEqual([
      1,
      [],
      later,
    ]);
  });

  it('keeps a second sweep out', async () => {
    // A lock's age is read from the file system, so the date must not jump.
    const site = new Site(cluster(A, 9), { sweep: { grace: 0 } });
    await site.sweep();
    let second;
    site.cloud.behaviour.server = {
      remove: async ({ key }) => {
        second = await site.sweep();
        site.cloud.remove(key);
        return 'gone';
      },
    };
    expect((await site.sweep()).code).toBe(0);
    expect(second).toMatchObject({ code: 1, report: { outcome: 'busy', clusters: [] } });
  });

  it('stops the teardown when its lock is lost', async () => {
    const site = await ripe();
    site.cloud.behaviour.server = {
      remove: async (_, { signal }) => {
        rmSync(`${site.statePath}.lock`, { recursive: true });
        await sleep(60_000, signal);
        return 'gone';
      },
    };
    const { code, report } = await site.sweep();
    expect([code, site.cloud.keys().length, report.clusters[0].obstacle]).toEqual([
      1,
      2,
      expect.stringMatching(/the lock on .* was lost/),
    ]);
  });

  it("takes over a dead run's lock", async () => {
    const site = await ripe();
    mkdirSync(`${site.statePath}.lock`);
    expect((await site.sweep()).states[A]).toBe('destroyed');
  });
});

describe('the journal', () => {
  it('must be writable before anything is destroyed', async () => {
    const site = await ripe();
    rmSync(site.journalPath);
    mkdirSync(site.journalPath);
    expect([(await site.sweep()).code, site.cloud.writes]).toEqual([1, []]);
  });

  it('goes on after a line that a crash cut short', async () => {
    const site = await ripe([thing('volume/v', { of: A, createdAt: hoursAgo(9) })]);
    writeFileSync(site.journalPath, '{"vers');
    await site.sweep();
    const [torn, next] = readFileSync(site.journalPath, 'utf8').split('\n');
    expect([torn, JSON.parse(next).event]).toEqual(['{"vers', 'teardown-started']);
  });
});
