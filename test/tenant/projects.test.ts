import { readdirSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { SimulatedOpenStack } from '../../simulators/openstack/index.ts';
import { seedRegistry } from '../../simulators/openstack/producers.ts';
import { json } from '../../simulators/shared/server.ts';
import { expectExit } from '../prune/support.ts';
import { onVirtualClock } from '../support/virtual-clock.ts';
import { A, B, C, ORIGIN, tenant } from './support.ts';

const places = ({ clusters }) => clusters.map(({ target, id }) => `${target} ${id}`).sort();

/** The member has a role in both, and each has a dead cluster of one name. */
function twoProjects() {
  const site = tenant({ resellerAdmin: true });
  site.cloud.user('demo').guestIn.push(site.cloud.user('other').project);
  return { ...site, networks: ['demo', 'other'].map((project) => site.dead(A, site.seedIn(project)).network) };
}

describe('an audit of several projects', () => {
  it('adds up totals, and prints commands that each reach one project', async () => {
    const { run, exist, networks } = twoProjects();
    const { report } = await run(['audit', '--all-projects']);
    expect(places(report)).toEqual([`demo ${A}`, `other ${A}`]);
    expect(report.totals).toMatchObject({ clusters: 2, leaks: 2 * report.targets[0].totals.leaks, gaps: 0 });
    const { command } = report.clusters.find(({ target }) => target === 'other');
    expectExit(await run([...command.split(' ').slice(1), '--yes']), 0);
    expect(exist(...networks)).toEqual([true, false]);
  });

  it('shows a project that refuses the login as a gap', async () => {
    const { run, front, cloud } = twoProjects();
    const { id } = cloud.user('other').project;
    front.middleware.push(async ({ body }, next) => (body.includes(id) ? json(401, {}) : next()));
    const result = await run(['audit', '--all-projects']);
    expectExit(result, 1);
    expect([places(result.report), result.report.gaps]).toMatchObject([[`demo ${A}`], [{ target: 'other' }]]);
  });

  it('shows a name that is no project as a gap, and alone as bad usage', async () => {
    const { run } = twoProjects();
    expect((await run(['audit', '--project', 'other', '--project', 'typo'])).report.gaps).toMatchObject([
      { target: 'typo', message: expect.stringContaining('Accessible projects: demo, other') },
    ]);
    expectExit(await run(['audit', '--project', 'typo']), 2);
  });

  it("takes none of an admin's own secrets for another project's, and says that it cannot see those", async () => {
    const { run, as, seedIn, exist } = twoProjects();
    const secrets = ['admin', 'other'].map((project) => seedIn(project).secret({ name: `kube_ingress_${A}_a_b_c` }));
    const result = await run(['destroy', '--cluster-id', A, '--project', 'other', '--yes'], as('admin'));
    expectExit(result, 0);
    expect(exist(...secrets)).toEqual([true, true]);
    expect(result.report.notes.join()).toContain("Barbican does not show another project's secrets");
  });

  it("lists each kind once for an admin, and shows no project the admin's own containers", async () => {
    const { run, front, as, seedIn, cloud } = twoProjects();
    seedRegistry(seedIn('admin'), B, 1);
    seedRegistry(seedIn('other'), C, 1);
    const result = await run(['audit', '--all-projects'], as('admin'));
    expectExit(result, 0);
    expect(places(result.report)).toEqual([`admin ${B}`, `demo ${A}`, `other ${A}`, `other ${C}`]);
    const reads = front.log.map(({ method, url }) => `${method} ${url.href}`);
    expect(reads).toEqual([...new Set(reads)]);
    expect(reads.filter((line) => line.includes('/ports'))).toHaveLength(1);

    cloud.settings.resellerAdmin = false;
    const { gaps } = (await run(['audit', '--all-projects'], as('admin'))).report;
    expect(gaps).toMatchObject(['demo', 'other'].map((target) => ({ target, service: 'object-store' })));
  });

  it('sends no more than the rate to one endpoint, for all projects together', async () => {
    const { run, front, cloud } = twoProjects();
    for (let n = 0; n < 6; n++) cloud.user('demo').guestIn.push(cloud.keystone.addProject(`team-${n}`).project);
    await run(['audit']);
    front.log.length = 0;
    expectExit(await onVirtualClock(() => run(['audit', '--all-projects', '--rate', 'network=2'])), 0);
    const times = front.log.filter(({ service }) => service === 'network').map(({ at }) => at);
    expect(times.length).toBeGreaterThan(50);
    expect(Math.min(...times.slice(2).map((at, index) => at - times[index]))).toBeGreaterThanOrEqual(999);
  });
});

describe('an audit of several clouds and regions', () => {
  /** One Keystone, whose catalog also has the region `East`, on another port. */
  function twoRegions() {
    const site = tenant({ region: 'West' });
    const east = new SimulatedOpenStack({ region: 'East' });
    Object.assign(east, { keystone: site.cloud.keystone });
    site.front.middleware.push(async (exchange, next) => {
      if (exchange.url.port === '5001') return east.handle(exchange);
      const reply: any = await next();
      const body = exchange.service === 'identity' && JSON.parse(reply.body);
      for (const { endpoints } of body?.token?.catalog ?? []) {
        const [one] = endpoints;
        endpoints.push({ ...one, region: 'East', region_id: 'East', url: one.url.replace(':5000', ':5001') });
      }
      return body ? { ...reply, body: JSON.stringify(body) } : reply;
    });
    site.dead(A);
    site.dead(B, east.seed({ ageMs: 86_400_000 }));
    return site;
  }

  it.each([[['--all-regions']], [['--region', 'West', '--region', 'East']]])('takes %j', async (flags) => {
    const { run } = twoRegions();
    const result = await run(['audit', ...flags]);
    expectExit(result, 0);
    expect(places(result.report)).toEqual([`East ${B}`, `West ${A}`]);
    expect(result.report.clusters.find(({ id }) => id === B).command).toContain('--region East');
  });

  it('takes every project of every region', async () => {
    const { run } = twoRegions();
    const { report } = await run(['audit', '--all-regions', '--all-projects']);
    expect(places(report)).toEqual([`demo/East ${B}`, `demo/West ${A}`]);
  });

  function writeClouds({ cloud, dir }, clouds: Record<string, [user: string, more?: object]>) {
    const entries = Object.entries(clouds).map(([name, [user, more]]) => {
      const login = { username: user, password: cloud.user(user).password, project_name: user };
      const domains = { user_domain_name: 'Default', project_domain_name: 'Default' };
      return [name, { auth: { auth_url: `${ORIGIN}/identity/v3`, ...login, ...domains }, ...more }];
    });
    writeFileSync(join(dir, 'clouds.yaml'), JSON.stringify({ clouds: Object.fromEntries(entries) }));
    return { env: { XDG_STATE_HOME: dir } };
  }

  it('takes --cloud several times, and counts a place that two of them reach once', async () => {
    const site = twoProjects();
    const io = writeClouds(site, { one: ['demo'], two: ['other'], again: ['demo'] });
    const result = await site.run(['audit', '--cloud', 'one', '--cloud', 'two', '--cloud', 'again'], io);
    expectExit(result, 0);
    expect(result.report.totals.clusters).toBe(2);
  });

  it('reports a region that cannot be reached, and still audits and sweeps the others', async () => {
    const site = twoRegions();
    const closed = { name: 'North', values: { auth: { password: 'changed' } } };
    const io = writeClouds(site, { all: ['demo', { regions: ['West', closed] }] });
    const config = site.config({ target: { cloud: 'all', allRegions: true, sweep: { select: ['ci-*'] } } });
    const audit = await site.run(['audit', ...config], io);
    expectExit(audit, 1);
    expect([places(audit.report), audit.report.gaps]).toMatchObject([[`ci/West ${A}`], [{ target: 'ci/North' }]]);
    const sweep = await site.run(['sweep', ...config], io);
    expectExit(sweep, 1);
    expect(places(sweep.report)).toEqual([`ci/West ${A}`]);
    expect(sweep.stdout).toContain('North');
  });
});

describe('a deletion is tied to one project', () => {
  it.each([
    [['destroy', '--cluster-id', A, '--all-projects']],
    [['destroy', '--cluster-id', A, '--all-regions']],
    [['destroy', '--cluster-id', A, '--project', 'demo', '--project', 'other']],
    [['destroy', '--select', '*', '--region', 'a', '--region', 'b']],
    [['prune', '--all-projects']],
    [['repair', '--all-projects']],
  ])('%j is refused', async (argv) => {
    const { run, as, writes } = twoProjects();
    expectExit(await run([...argv, '--yes'], as('admin')), 2);
    expect(writes()).toEqual([]);
  });

  it('a target that stands for all needs --project', async () => {
    const { run, as, config, exist, networks } = twoProjects();
    const argv = ['destroy', '--cluster-id', A, ...config({ target: { allProjects: true } }), '--yes'];
    expect(await run(argv, as('admin'))).toMatchObject({ code: 2, stderr: expect.stringContaining('--project') });
    expectExit(await run([...argv, '--project', 'other'], as('admin')), 0);
    expect(exist(...networks)).toEqual([true, false]);
  });

  it('a saved plan keeps its project', async () => {
    const { run, as, exist, networks } = twoProjects();
    await run(['destroy', '--cluster-id', A, '--project', 'other', '--dry-run', '--save-plan', 'p.json'], as('admin'));
    expectExit(await run(['apply', 'p.json', '--project', 'demo', '--yes'], as('admin')), 2);
    expectExit(await run(['apply', 'p.json', '--yes'], as('admin')), 0);
    expect(exist(...networks)).toEqual([true, false]);
  });
});

describe.each(['demo', 'admin'])('a sweep of all projects as %s', (user) => {
  const target = { allProjects: true, sweep: { select: ['ci-*'], grace: 0 } };

  it('finds a new project, gives each its own state, and counts the limits for them all', async () => {
    const { run, as, config, cloud, dead, seedIn, exist, networks, dir } = twoProjects();
    const sweep = (clusters: number) => run(['sweep', ...config({ target, limits: { clusters } })], as(user));
    expectExit(await sweep(2), 0);
    cloud.user('demo').guestIn.push(cloud.keystone.addProject('new').project);
    const late = [B, C].map((id) => dead(id, seedIn('new')).network);
    const over = await sweep(1);
    expectExit(over, 3);
    const refused = over.report.targets.filter(({ exitCode }) => exitCode);
    expect(refused).toMatchObject(['ci/demo', 'ci/other'].map((name) => ({ name, outcome: 'refused' })));
    expectExit(await sweep(3), 3);
    expect(exist(...networks, ...late)).toEqual([true, true, true, true]);
    expectExit(await sweep(4), 0);
    expect(exist(...networks, ...late)).toEqual([false, false, false, false]);
    expect(readdirSync(join(dir, 'cloudreap/targets')).filter((name) => name.endsWith('.json')).length).toBeGreaterThan(
      2,
    );
  });

  it("fails when the whole target's own state cannot be saved, and still sweeps each project", async () => {
    const { run, as, config, dir } = twoProjects();
    const state = join(dir, 'cloudreap/targets/ci.json');
    const sweep = () => run(['sweep', ...config({ target })], as(user));
    expect((await sweep()).report.targets.map(({ name }) => name)).not.toContain('ci');
    // It can be read, but the name leaves no room for a temporary file's suffix.
    const longest = join(dir, 'x'.repeat(255));
    renameSync(state, longest);
    symlinkSync(longest, state);
    const result = await sweep();
    expectExit(result, 1);
    expect(result.report.targets.filter(({ exitCode }) => exitCode)).toMatchObject([
      { name: 'ci', errors: [expect.stringContaining('cannot write')] },
    ]);
    expect(result.report.clusters.map(({ state }) => state)).toEqual(['destroyed', 'destroyed']);
  });

  it("warns when the whole target's own state is damaged", async () => {
    const { run, as, config, dir } = twoProjects();
    const sweep = () => run(['sweep', ...config({ target })], as(user));
    await sweep();
    writeFileSync(join(dir, 'cloudreap/targets/ci.json'), '{');
    const { exitCode, warnings } = (await sweep()).report;
    expect([exitCode, warnings.filter((text) => text.startsWith('in target ci, '))]).toEqual([
      0,
      [expect.stringContaining('is damaged')],
    ]);
  });

  it('does not take a cluster for dead while its servers run in a project beside it', async () => {
    const { run, as, config, running, seedIn, exist, networks } = twoProjects();
    running(A, seedIn('other'));
    for (let pass = 0; pass < 2; pass++) await run(['sweep', ...config({ target })], as(user));
    expect(exist(...networks)).toEqual([true, true]);
  });
});
