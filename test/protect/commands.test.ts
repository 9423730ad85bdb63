import { describe, expect, it } from 'vitest';
import { seedPersistentVolume } from '../../simulators/openstack/producers.ts';
import { json } from '../../simulators/shared/server.ts';
import { expectExit } from '../prune/support.ts';
import { fakeDate } from '../sweeper/support.ts';
import { A, tenant } from '../tenant/support.ts';

const SWEEP = { target: { sweep: { select: ['ci-*'], ttl: '8h', grace: 0 } } };

describe('extend', () => {
  it('ends in a new notice and grace period, not in a teardown', async () => {
    const advance = fakeDate();
    const { run, running, config } = tenant();
    running(A);
    const pass = async () => (await run(['sweep', ...config(SWEEP)])).report.clusters[0].state;
    expect(await pass()).toBe('marked');
    await run(['extend', A, '--for', '2h']);
    expect(await pass()).toBe('not-due');
    advance(3);
    expect([await pass(), await pass()]).toEqual(['marked', 'destroyed']);
  });

  it('outlasts the loss of any one resource, and goes past a server that refuses it', async () => {
    const { run, dead, config } = tenant();
    const { masters, network } = dead(A, undefined, { masters: 3 });
    masters[0].server.locked_by = 'owner';
    const { report } = await run(['extend', A, '--until', '2031-01-31']);
    expect(report.notBefore).toBe('2031-02-01T00:00:00Z');
    expect(report.resources.filter(({ state }) => state === 'written')).toHaveLength(3);
    network.tags = network.tags.filter((tag) => !tag.startsWith('cloudreap-'));
    expect((await run(['sweep', ...config(SWEEP)])).report.clusters[0].state).toBe('not-due');
  });

  it.each([
    ['refuses', async () => json(403, {}), 'Fix the cause of each failure before you run the command again.'],
    ['accepts and drops', async () => json(200, { metadata: {} }), 'Running again may help.'],
  ])('fails where the cloud %s the write', async (_how, answer, advice) => {
    const { text, seed, front } = tenant();
    seedPersistentVolume(seed, A, 'pvc-1');
    front.middleware.push((exchange, next) => (exchange.write ? answer() : next()));
    const result = await text(['extend', A, '--for', '2d']);
    expectExit(result, 1);
    expect(result.stdout).toContain(`${advice} No tag or rule was found that protects cluster ${A}`);
  });

  it("leaves a load balancer's tags alone when it cannot read them", async () => {
    const { text, seed, front } = tenant();
    const subnet = seed.subnet(seed.network());
    const balancer = seed.loadBalancer(subnet, { tags: [`openshiftClusterID=${A}`] });
    front.middleware.push((exchange, next) =>
      !exchange.write && exchange.url.pathname.endsWith(`/loadbalancers/${balancer.id}`) ? json(404, {}) : next(),
    );
    const result = await text(['extend', A, '--for', '2d']);
    expect(balancer.tags).toEqual([`openshiftClusterID=${A}`]);
    expectExit(result, 1);
  });

  it("is in the sweep's report with the place, and with nothing of the operator's login", async () => {
    const { run, as, seedIn, config, cloud } = tenant({ resellerAdmin: true });
    seedIn('other').securityGroup({ tags: ['ci-job=ci-41'] });
    const flags = config({ marks: ['ci-job'], target: { ...SWEEP.target, allProjects: true } });
    const { report } = await run(['sweep', ...flags], { env: { ...as('admin').env, OS_CLOUD: 'envvars' } });
    const [{ command }] = report.clusters;
    const place = `--provider openstack --region RegionOne --project ${cloud.user('other').project.id}`;
    expect(command).toBe(`cloudreap extend ci-41 --for 1d --mark ci-job ${place}`);
    expectExit(await run(command.split(' ').slice(1), as('other')), 0);
  });

  it('holds although a service cannot be read', async () => {
    const { run, running, front } = tenant();
    running(A);
    front.middleware.push(async ({ service }, next) => (service === 'object-store' ? json(403, {}) : next()));
    expectExit(await run(['extend', A, '--for', '2d']), 0);
    expectExit(await run(['unkeep', A]), 1);
  });

  it('says so where nothing can bear a mark', async () => {
    const { run, seed } = tenant();
    seed.serverGroup({ name: `${A}-master` });
    expectExit(await run(['extend', A, '--for', '2d']), 3);
  });

  it("reaches a cluster of the user's own mark with --mark", async () => {
    const { run, seed } = tenant();
    seed.securityGroup({ tags: ['ci-job=e2e-41'] });
    expectExit(await run(['extend', 'e2e-41', '--for', '2d']), 2);
    expectExit(await run(['extend', 'e2e-41', '--for', '2d', '--mark', 'ci-job']), 0);
  });

  it('spares a cluster whose extension cannot be read', async () => {
    const { run, running, config } = tenant();
    running(A).network.tags.push('cloudreap-not-before=next week');
    expect((await run(['sweep', ...config(SWEEP)])).report.clusters).toMatchObject([{ state: 'unknown' }]);
  });

  it('keeps a pattern from picking it, and warns in the plan of its id', async () => {
    const { run, text, dead } = tenant();
    dead(A);
    await run(['extend', A, '--for', '2d']);
    expect((await run(['destroy', '--select', 'ci-*', '--dry-run'])).report.clusters).toEqual([]);
    expect((await text(['destroy', '--cluster-id', A, '--dry-run'])).stdout).toContain('has been extended until');
  });

  it.each([
    [['ci-a', '--for', '2d'], `Similar ids: ${A}`],
    [['ci-*', '--for', '2d'], 'pattern'],
    [[A], 'either --for or --until'],
    [[A, '--for', '2d', '--until', '2031-01-31'], 'either --for or --until'],
    [[A, '--for', '2'], 'not a valid duration'],
    [[A, '--for', '0'], 'use --cancel'],
    [[A, '--for', '9999w'], 'limit of 10 years'],
    [[A, '--until', '2020-01-31'], 'use --cancel'],
    [[A, '--until', '01/02/2031'], 'Give a time like'],
    [[A, '--shorten'], 'either --for or --until'],
    [[A, '--cancel', '--for', '2d'], 'cannot be combined'],
    [[A, '--cancel', '--shorten'], 'cannot be combined'],
  ])('%j exits 2 and writes nothing', async (words, why) => {
    const { run, dead, writes } = tenant();
    dead(A);
    expect((await run(['extend', ...words])).report).toMatchObject({
      exitCode: 2,
      message: expect.stringContaining(why),
    });
    expect(writes()).toEqual([]);
  });
});

describe('unkeep', () => {
  it("lifts what was put on a server by hand, and leaves a volume's own mark", async () => {
    const { run, running, seed, exist } = tenant();
    const [{ server }] = running(A).masters;
    Object.assign(server, {
      tags: [...server.tags, 'cloudreap-keep'],
      metadata: { ...server.metadata, 'Cloudreap-Keep': 'yes' },
    });
    const volume = seedPersistentVolume(seed, A, 'pvc-orders');
    volume.metadata['cloudreap-keep'] = 'audit';
    expect((await run(['unkeep', A])).report).toMatchObject({
      outcome: 'done',
      notes: [expect.stringContaining('pvc-orders')],
    });
    expectExit(await run(['destroy', '--cluster-id', A, '--yes']), 0);
    expect(exist(server, volume)).toEqual([false, true]);
  });

  it('does not lift a mark that keep found on a volume', async () => {
    const { run, seed } = tenant();
    const [kept] = ['pvc-1', 'pvc-2'].map((name) => seedPersistentVolume(seed, A, name));
    kept.metadata['cloudreap-keep'] = 'audit';
    for (const name of ['keep', 'unkeep']) expectExit(await run([name, A]), 0);
    expect(kept.metadata['cloudreap-keep']).toBe('audit');
  });

  it('says when a rule still keeps it', async () => {
    const { run, running, config } = tenant();
    running(A);
    const result = await run(['unkeep', A, ...config({ keep: [{ cluster: A }] })]);
    expectExit(result, 3);
    expect(result.report.kept).toContain('keep rule');
  });
});
