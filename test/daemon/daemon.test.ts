import { writeFileSync } from 'node:fs';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { startOpenStack } from '../../simulators/openstack/index.ts';
import { seedCluster } from '../../simulators/openstack/producers.ts';
import { sleep } from '../../src/plugin/index.ts';
import { MemoryCloud, thing } from '../support/memory-cloud.ts';
import { A, B, cluster, endpoint, HOUR, Site } from '../sweeper/support.ts';
import { tenant } from '../tenant/support.ts';
import { RARELY, start } from './in-process.ts';
import { spawnDaemon, until } from './process.ts';

/** Holds each server's removal until it is let go. */
function stall({ cloud }: Site) {
  const gate = { calls: 0, open: false };
  cloud.behaviour.server = {
    async remove({ key }, { signal }) {
      gate.calls++;
      while (!gate.open) await sleep(20, signal);
      cloud.remove(key);
      return 'gone';
    },
  };
  return gate;
}

describe('the daemon', () => {
  it('writes only JSON log lines, from its start to its stop', async () => {
    const { pass, stop, log } = await start(new Site(cluster(A, 9), RARELY));
    await pass();
    await stop();
    const lines = log()
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(lines.filter(({ level, time, msg }) => !(level && time && msg))).toEqual([]);
    expect(lines.map(({ msg }) => msg).join()).toMatch(/Connected to.*marked.*draining/);
  });

  it('keeps the leaks over time across a restart, without the passes that had a gap', async () => {
    const site = new Site(cluster(A, 9, { dead: true }), { ...RARELY, sweep: { select: ['none'] } });
    const leaksOf = async ({ get }) =>
      JSON.parse((await get('/status.json')).body).targets[0].trend.map(({ leaks }) => leaks);
    const first = await start(site);
    await first.pass();
    site.put(...cluster(B, 9, { dead: true }));
    await first.pass();
    site.cloud.unreadable.add('network');
    await first.pass();
    expect(await leaksOf(first)).toEqual([1, 2]);
    await first.stop();
    site.cloud.unreadable.clear();
    const second = await start(site);
    expect(await leaksOf(second)).toEqual([1, 2, 2]);
    expect((await second.get('/')).body).toContain('2 leaks and 0 orphans now, compared with 1 and 0 at the start');
  });

  it('finds a new project at its next pass, and drops one that has gone', async () => {
    const { cloud, as, dead, seedIn, exist } = tenant({ quotas: { port: 9 } });
    const site = new Site([], { ...RARELY, target: { provider: 'openstack', allProjects: true } });
    const { get, tick } = await start(site, [], as('demo'));
    const metrics = async () => (await get('/metrics')).body;
    expect(await metrics()).toContain('cloudreap_quota_limit{target="ci/demo",quota="ports"} 9');

    cloud.user().guestIn.push(cloud.user('other').project);
    const { network } = dead(A, seedIn('other'));
    const ticking = (check: () => unknown) => vi.waitFor(() => tick().then(check), { timeout: 30_000, interval: 200 });
    await ticking(async () =>
      expect([exist(network), await metrics()]).toEqual([[false], expect.stringContaining('ci/other')]),
    );
    cloud.user().guestIn.pop();
    await ticking(async () => expect(await metrics()).not.toContain('cloudreap_quota_limit{target="ci/other"'));
  });

  it('drops a project that goes while its pass runs', async () => {
    const { cloud, as, front } = tenant({ quotas: { port: 9 } });
    const other = cloud.user('other').project;
    cloud.user().guestIn.push(other);
    const site = new Site([], { ...RARELY, target: { provider: 'openstack', allProjects: true } });
    const { get, tick, log } = await start(site, [], as('demo'));
    const passes = () => log().match(/"target":"ci\/other".*"pass ended"/g)?.length ?? 0;
    await until(() => passes() === 1);

    const gate = { isHolding: false, isOpen: false };
    front.middleware.push(async ({ service, url }, next) => {
      const reply = await next();
      if (service !== 'object-store' || !url.pathname.includes(other.id)) return reply;
      gate.isHolding = true;
      await until(() => gate.isOpen);
      return reply;
    });
    await until(() => tick().then(() => gate.isHolding), 200);
    cloud.user().guestIn.pop();
    await until(() => tick().then(async () => !(await get('/status.json')).body.includes('ci/other')), 200);
    gate.isOpen = true;
    await until(() => passes() === 2);
    expect((await get('/metrics')).body).not.toContain('timestamp_seconds{target="ci/other"');
  });

  it('follows a changed config at its next pass, and deletes nothing while that is invalid', async () => {
    const site = new Site([...cluster(A, 9), ...cluster(B, 9)], RARELY);
    const { get, pass } = await start(site);
    await pass();
    site.configure({ ...RARELY, kepe: [{ cluster: A }] });
    await pass();
    const { targets } = JSON.parse((await get('/sweep.json')).body);
    expect([targets[0].errors, site.cloud.writes]).toEqual([[expect.stringMatching(/config is invalid.*kepe/)], []]);
    site.configure({ ...RARELY, keep: [{ cluster: A }] });
    await pass();
    expect(site.cloud.keys()).toEqual([`network/${A}`, `server/${A}`]);
  });

  it('only looks until its first tick, and serves what it saw, read-only, on the loopback address', async () => {
    const leak = thing('port/<script>alert(1)', { of: A, missingMark: 'tag', producer: 'machine-api' });
    const site = new Site([...cluster(A, 9), ...cluster('ci-<b>', 1), leak], RARELY);
    const { url, next, get, stop } = await start(site);
    expect([url, next]).toEqual([
      expect.stringMatching(/^http:\/\/127\.0\.0\.1:/),
      expect.stringContaining('02-28T19:30'),
    ]);
    expect((await get('/readyz')).status).toBe(200);

    expect((await get('/metrics')).body.split('\n')).toEqual(
      expect.arrayContaining([
        'cloudreap_leaks{target="ci",kind="port",producer="machine-api"} 1',
        'cloudreap_clusters{target="ci",state="running"} 2',
        'cloudreap_sweep_clusters{target="ci",state="would-mark"} 1',
        'cloudreap_last_success_timestamp_seconds{target="ci"} 0',
      ]),
    );
    for (const { body } of [await get('/'), await get('/report')]) {
      expect(body).toContain('ci-&lt;b&gt;');
      expect(body).not.toMatch(/<script>alert|ci-<b>/);
    }
    const replies = [await get('/healthz'), await get('/metrics', 'POST'), await get('/config.yaml')];
    expect(replies.map(({ status }) => status)).toEqual([200, 405, 404]);
    expect([await stop(), site.journal()]).toEqual([0, []]);
  });

  it('marks at one tick, destroys at the next, and counts it', async () => {
    const site = new Site([...cluster(A, 9), ...cluster(B, 1)], RARELY);
    const { get, pass } = await start(site);
    await pass();
    expect(site.cloud.writes).toEqual([]);
    await pass();
    const { body } = await get('/metrics');
    expect(body).toContain('cloudreap_destroyed_clusters_total{target="ci"} 1');
    expect(body).toContain('cloudreap_deletions_total{target="ci",kind="server"} 1');
    expect(body).toContain('cloudreap_clusters{target="ci",state="running"} 1');
    expect(body).toMatch(/cloudreap_last_success_timestamp_seconds\{target="ci"\} \d{10}/);
    expect(site.cloud.keys()).toEqual([`network/${B}`, `server/${B}`]);
  });

  it('changes nothing with --dry-run', async () => {
    const site = new Site(cluster(A, 9), RARELY);
    const { pass } = await start(site, ['--dry-run']);
    await pass();
    await pass();
    expect([site.cloud.scans, site.cloud.writes, site.journal()]).toEqual([3, [], []]);
  });

  it('outlives a cloud that cannot be read, and counts the gaps', async () => {
    const site = new Site(cluster(A, 9), RARELY);
    site.cloud.unreadable.add('port');
    const { get, pass } = await start(site);
    await pass();
    expect((await get('/metrics')).body).toContain('cloudreap_failures_total{target="ci",cause="gap"} 1');
    site.cloud.unreadable.clear();
    await pass();
    await pass();
    expect(site.cloud.keys()).toEqual([]);
    expect((await get('/healthz')).status).toBe(200);
  });

  it.each([
    ['a failed listing', (site: Site) => site.cloud.unreadable.add('port')],
    [
      'a failed listing that hides the cluster',
      (site: Site) => ['server', 'network'].map((kind) => site.cloud.unreadable.add(kind)),
    ],
    ['an invalid config', (site: Site) => site.configure({ ...RARELY, kepe: [] })],
    ['a state that cannot be read', (site: Site) => writeFileSync(site.statePath, '{"version": 99}')],
  ])('still lists a due cluster, and names the failing target on both pages, after %s', async (_cause, fail) => {
    const site = new Site(cluster(A, 9), RARELY);
    const { get, pass } = await start(site);
    await pass();
    fail(site);
    await pass();
    const { body } = await get('/');
    expect(body).toMatch(/id="due".*ci-a-x7k2p.*could not be checked.*cloudreap extend ci-a-x7k2p/);
    for (const page of [body, (await get('/report')).body]) expect(page).toContain('Target ci is failing: ');
  });

  it('still lists the due clusters of projects that it can no longer discover', async () => {
    const { as, dead, seedIn, front } = tenant();
    dead(A, seedIn('demo'));
    const site = new Site([], {
      ...RARELY,
      sweep: { grace: '1h' },
      target: { provider: 'openstack', allProjects: true },
    });
    const { get, pass } = await start(site, [], as('demo'));
    await pass();
    front.middleware.push(async () => ({ status: 401, body: '{}' }));
    await pass();
    expect((await get('/')).body).toMatch(
      /notices of ci have not been read[^]*id="due".*ci-a-x7k2p.*ci\/demo.*could not be checked/,
    );
  });

  it('does not list a cluster that was kept after its notice, even before its first tick', async () => {
    const site = new Site(cluster(A, 9), RARELY);
    await site.sweep();
    site.configure({ ...RARELY, keep: [{ cluster: A }] });
    const { get, next } = await start(site);
    expect((await get('/')).body).not.toContain('id="due"');
    expect(JSON.parse((await get('/status.json')).body)).toMatchObject({ armed: true, nextPassAt: next });
  });

  it('never overlaps passes over a target, holds up no other target, and drains', async () => {
    const other = new MemoryCloud([]);
    const sweep = { select: ['*'], ttl: '1h', grace: 0 };
    const targets = ['memory', 'other'].map((name) => ({ name, provider: name, sweep }));
    const site = new Site(cluster(A, 9), { ...RARELY, targets, daemon: { drain: '5m' } });
    const gate = stall(site);
    const providers = [site.cloud.entry, { ...other.entry, name: 'other' }];
    await site.sweep([], { providers });
    const { get, stop, pass, log } = await start(site, [], { providers });
    await pass();
    await until(() => gate.calls);
    const [scans, others] = [site.cloud.scans, other.scans];
    await pass();
    await pass();
    expect([gate.calls, site.cloud.scans, other.scans]).toEqual([1, scans, others + 2]);
    expect(log()).toContain('the previous one is still running');

    const stopped = stop();
    expect(await get('/readyz')).toEqual({ status: 503, body: 'draining\n' });
    gate.open = true;
    expect([await stopped, site.cloud.keys()]).toEqual([0, []]);
  });

  it('gives up at the end of the drain time, and the next sweep finishes the job', async () => {
    const site = new Site(cluster(A, 9), { ...RARELY, daemon: { drain: '50ms' } });
    const gate = stall(site);
    const { stop, pass, tick } = await start(site);
    await pass();
    await tick();
    await until(() => gate.calls);
    expect(await stop()).toBe(1);
    gate.open = true;
    expect((await site.sweep()).states).toEqual({ [A]: 'destroyed' });
  });

  it('refuses to start without a schedule, or on a port that is taken', async () => {
    const { port } = new URL((await endpoint()).url);
    const runs = [await new Site([]).run(['daemon']), await new Site([], RARELY).run(['daemon', '--listen', port])];
    expect(runs).toMatchObject([
      { code: 2, stderr: expect.stringContaining('has no schedule') },
      { code: 2, stderr: expect.stringContaining('EADDRINUSE') },
    ]);
  });

  it('as a real process, sweeps on its schedule, finishes its teardown after SIGTERM and exits with 0', async () => {
    const { cloud, front, env, close } = await startOpenStack();
    onTestFinished(close);
    seedCluster(cloud.seed({ ageMs: 9 * HOUR }), A, { masters: 1, workers: 1 });
    const config = { schedule: '* * * * * *', target: { provider: 'openstack' }, daemon: { drain: '5m' } };
    const site = new Site([], { ...RARELY, ...config });
    const { child, exit, log } = spawnDaemon(site.configPath, { ...site.env, ...env });
    // The first write brings the signal, and no write is answered until the daemon has heard it.
    front.middleware.push(async ({ write }, next) => {
      if (write && !child.killed) child.kill('SIGTERM');
      if (write) await until(() => log.some(({ msg }) => msg === 'draining'));
      return next();
    });
    expect([await exit, site.journal().at(-1).outcome]).toEqual([[0, null], 'destroyed']);
  });
});
