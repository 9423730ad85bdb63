// What an earlier run recorded must not stand in for the guards once it has ceased to be true.
import { describe, expect, it } from 'vitest';
import { seedLeakedPort, seedPersistentVolume, seedSite } from '../../simulators/openstack/producers.ts';
import { DAY, expectExit } from '../prune/support.ts';
import { thing } from '../support/memory-cloud.ts';
import { A, cluster, fakeDate, hoursAgo, Site } from '../sweeper/support.ts';
import { tenant } from '../tenant/support.ts';

const SHOP = 'ci-shop';

function swept(sweep = {}, target = {}) {
  const site = tenant({ resellerAdmin: true });
  const flags = site.config({ target: { rate: 1000, ...target, sweep: { select: ['ci-*'], grace: 0, ...sweep } } });
  const pass = async (id = A) =>
    (await site.run(['sweep', ...flags])).report.clusters.find((one) => one.id === id)?.state;
  const addStranger = (seed = site.seed) => {
    const { network } = seedSite(seed, { network: 'team', subnet: 'team', router: 'team' });
    return seed.server({ name: 'k8s-node1', ports: [seed.port(network)] });
  };
  return { ...site, flags, pass, addStranger };
}

describe('a sweep has not begun a teardown', () => {
  it('that a guard called off before its first deletion', async () => {
    const { pass, dead, seed, front, exist } = swept({ ttl: '8h' });
    const { network } = dead(A);
    const volume = seedPersistentVolume(seed, A, 'pvc-orders');
    await pass();
    let scans = 0;
    front.middleware.push(({ url }, next) => {
      if (url.pathname.endsWith('/routers') && ++scans === 1)
        return next().finally(() => setImmediate(() => seed.server({ name: 'node1', ports: [seed.port(network)] })));
      return next();
    });
    expect([await pass(), await pass(), await pass()]).not.toContain('destroyed');
    expect(exist(volume)).toEqual([true]);
  });

  it('of which everything was blocked, so it still counts against the limits', async () => {
    const ids = [A, 'ci-b-m4n5q'];
    const volumes = ids.map((id) => thing(`volume/${id}`, { of: id, createdAt: hoursAgo(9) }));
    const locked = volumes.map((volume) => ({ ...volume, protection: { reason: 'is locked', remedy: 'unlock it' } }));
    const site = new Site(locked, { sweep: { grace: 0 }, limits: { clusters: 1 } });
    await site.sweep();
    expect((await site.sweep()).states[A]).toBe('blocked');
    site.put(...volumes);
    expect([(await site.sweep()).states[A], site.cloud.writes]).toEqual(['refused', []]);
  });
});

it.each([
  [DAY + 60_000, false],
  [60_000, true],
])('beside the tag of a teardown that began a day ago, a volume that is %i ms old stays: %s', async (ageMs, stays) => {
  const { run, seedIn, addStranger, exist } = swept();
  const old = seedPersistentVolume(seedIn('demo', 3 * DAY), SHOP, 'pvc-old');
  old.metadata['cloudreap-deleting'] = `remains-${new Date(Date.now() - DAY).toISOString()}`;
  addStranger();
  const volume = seedPersistentVolume(seedIn('demo', ageMs), SHOP, 'pvc-new');
  expectExit(await run(['destroy', '--select', 'ci-*', '--yes']), 0);
  expect(exist(volume)).toEqual([stays]);
});

it('a machine that has only lost its tag does not prove its cluster dead', async () => {
  const { pass, seed, exist } = swept();
  const server = seed.server({ name: `${SHOP}-master-0`, metadata: { openshiftClusterID: SHOP } });
  const volume = seedPersistentVolume(seed, SHOP, 'pvc-orders');
  await pass(SHOP);
  Object.assign(server, { name: 'node1', metadata: {} });
  expect([await pass(SHOP), await pass(SHOP), exist(volume)]).toEqual(['unknown', 'unknown', [true]]);
});

it('a cluster is not stopped while an unowned machine runs on its network', async () => {
  const { run, running, seed, writes } = swept();
  const { masters, network } = running(A);
  masters[0].server.status = 'SHUTOFF';
  seed.server({ name: 'node1', ports: [seed.port(network)] });
  const { report } = await run(['destroy', '--select', 'ci-*', '--state', 'stopped,remains', '--yes']);
  expect([report.passedOver, writes()]).toMatchObject([[{ id: A, state: 'unknown' }], []]);
});

it('a keep tag that was set by hand outlasts a reset of the tags, until unkeep', async () => {
  const { pass, run, dead } = swept();
  const { network } = dead(A);
  network.tags.push('cloudreap-keep');
  await pass();
  network.tags.pop();
  expect([await pass(), await pass()]).toEqual(['kept', 'kept']);
  expectExit(await run(['unkeep', A]), 0);
  expect([await pass(), await pass()]).toEqual(['marked', 'destroyed']);
});

it('an extension that ends between two passes brings a new notice', async () => {
  const wait = fakeDate();
  const site = new Site(cluster(A, 9), { sweep: { grace: 0 } });
  await site.sweep();
  site.put(...cluster(A, 9, { labels: [`cloudreap-not-before=${hoursAgo(-1)}`] }).slice(0, 1));
  wait(2);
  expect([(await site.sweep()).states[A], (await site.sweep()).states[A]]).toEqual(['marked', 'destroyed']);
});

describe('a keep that this scan does not show', () => {
  it("is obeyed by the sweep's prune and by a destroy that names the cluster", async () => {
    const { pass, run, running, seed, flags, exist } = swept({ prune: { limits: { percent: 100 } } });
    const { masters, network } = running(A);
    const { port } = seedLeakedPort(seed, A, network, `${A}-worker-0-zz9w2`);
    masters[0].server.metadata['cloudreap-keep'] = 'whole-cluster';
    await pass();
    delete masters[0].server.metadata['cloudreap-keep'];
    expect([await pass(), await pass()]).toEqual(['kept', 'kept']);
    expectExit(await run(['destroy', '--cluster-id', A, '--yes', ...flags]), 3);
    expect(exist(port, masters[0].server)).toEqual([true, true]);
  });

  it('is obeyed in another project of the target', async () => {
    const { run, as, seed, seedIn, flags, exist } = swept({}, { allProjects: true });
    const metadata = { openshiftClusterID: A, 'cloudreap-keep': 'whole-cluster' };
    const server = seedIn('other').server({ name: `${A}-master-0`, metadata });
    const volume = seedPersistentVolume(seed, A, 'pvc-orders');
    const destroy = () => run(['destroy', '--cluster-id', A, '--project', 'demo', '--yes', ...flags], as('admin'));
    expectExit(await destroy(), 3);
    expect(exist(volume)).toEqual([true]);
    server.metadata['cloudreap-keep'] = 'false';
    expectExit(await destroy(), 0);
    expect(exist(volume)).toEqual([false]);
  });
});

it("--select takes keepData and minAge from the target's sweep block", async () => {
  const { run, dead, seed, seedIn, flags, exist } = swept({ keepData: true, minAge: '6h' });
  const old = dead(A);
  const young = dead('ci-b-m4n5q', seedIn('demo', DAY / 12));
  const volume = seedPersistentVolume(seed, A, 'pvc-orders');
  expectExit(await run(['destroy', '--select', 'ci-*', '--yes', ...flags]), 0);
  expect(exist(old.network, volume, young.network)).toEqual([false, true, true]);
});

it('an audit says which clusters it could not prove dead, and counts their leaks when it is asked by id', async () => {
  const { run, seed, addStranger } = swept();
  addStranger();
  seedPersistentVolume(seed, A, 'pvc-orders');
  const { report } = await run(['audit']);
  expect([report.leaks, report.notes]).toEqual([[], [expect.stringContaining(`no machines were found for ${A}`)]]);
  const named = await run(['audit', '--cluster-id', A, '--fail-on-leaks']);
  expect([named.code, named.report.leaks[0].command]).toEqual([4, undefined]);
  expect([named.report.leaks[0].evidence.at(-1), named.report.notes]).toEqual([
    'no machines were found for its cluster',
    [expect.stringContaining(`these resources are leaks only if cluster ${A} was deleted`)],
  ]);
});
