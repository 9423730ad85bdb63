import { describe, expect } from 'vitest';
import { pause } from '../support/virtual-clock.ts';
import type { TestCloud } from './clouds.ts';
import { FINALIZER, LIVE, manifest, providerFinalizer, SHADOW } from './objects.ts';
import { check, CLOUDS, MINUTE } from './world.ts';

describe.each(Object.entries<() => Promise<TestCloud>>(CLOUDS))('%s', (_name, open) => {
  check("deletes the leftovers beside the provider, and nothing of a namesake's", open, async (world) => {
    const demo = await world.addCluster('team1/demo');
    const namesake = await world.addCluster('team2/demo');
    const controller = await world.start();
    expect([demo.isHeld, namesake.isHeld, world.listCloudWrites()]).toEqual([true, true, []]);

    await demo.delete();
    expect(await world.listDeletedBy(() => pause(2 * MINUTE)), demo.events).toEqual(demo.leftovers);
    expect(demo.finalizers).toEqual([providerFinalizer(demo.estate.kind), FINALIZER]);
    expect(await world.cloud.readKeepTag(demo.estate.retained)).toBe('retained');
    expect(await world.cloud.readKeepTag(namesake.estate.retained)).toBeUndefined();

    demo.finishProvider();
    expect(await world.listDeletedBy(() => pause(10_000))).toEqual([]);
    expect([demo.exists, namesake.isHeld], demo.events).toEqual([false, true]);
    expect(demo.events).toMatch(/CleanupFinished: The last scan was clean\. Kept .* has the reclaim policy Retain\.$/);
    expect(demo.events).not.toMatch(/Failed|Missed/);
    if (demo.estate.kind !== 'OpenStackCluster') expect(world.management.get(demo.estate.login[0])).toBeUndefined();
    const { body } = await controller.get('/metrics');
    expect(body).toContain('cloudreap_controller_cleanups_total{outcome="finished"} 1');
    expect(body).toMatch(/deleted_resources_total\{provider="\w+",kind="(volume|disk)"\} 1/);
    expect((await controller.stop()).stderr).toMatch(/"type":"journal".*"event":"deleted".*"command":"controller"/);
  });

  check('shadow previews the cleanup, changes no cloud, and delays no delete', open, async (world) => {
    const demo = await world.addCluster('team1/demo', { labels: SHADOW });
    const controller = await world.start();
    expect(demo.events).toMatch(/^CleanupPlanned: Would delete .*(volume|disk) pvc-.* Would keep .*policy Retain\.$/);
    await demo.delete();
    await pause(MINUTE);
    demo.finishProvider();
    expect([demo.exists, world.listCloudWrites()]).toEqual([false, []]);
    expect(world.management.get(demo.estate.login[0])?.metadata.finalizers).toBeUndefined();
    await controller.stop();
  });

  check('keeps every volume if the cluster never answered, and says so', open, async (world) => {
    const demo = await world.addCluster();
    demo.isApiUp = false;
    expect((await world.once(1)).stdout).toMatch(/team1 +demo +live +RecordFailed +Could not record/);
    await demo.delete();
    demo.finishProvider();
    const deleted = await world.listDeletedBy(() => world.once());
    expect(deleted).toEqual(demo.leftovers.filter((id) => !id.includes(demo.estate.volume)));
    expect(demo.exists).toBe(false);
    // Nothing in a vCenter links a detached volume to a cluster of Cluster API.
    if (demo.estate.kind !== 'VSphereCluster') expect(demo.events).toMatch(/Kept (volume|disk) pvc-.*, \w+ pvc-.*seen/);
  });

  check('sends no cloud request and no write while nothing changes', open, async (world) => {
    await world.addCluster('team1/demo');
    await world.addCluster('team2/demo', { labels: SHADOW });
    await world.once();
    const countRequests = () => [
      world.cloud.front.log.length,
      world.front.log.filter(({ write, url }) => write && !url.pathname.includes('/leases')).length,
    ];
    const before = countRequests();
    const controller = await world.start();
    await pause(11 * MINUTE);
    expect(countRequests()).toEqual(before);
    await controller.stop();
  });
});

check('shadow removes a finalizer that its watch reports after the label', CLOUDS.vSphere, async (world) => {
  const demo = await world.addCluster('team1/demo', { labels: SHADOW });
  const controller = await world.start();
  world.management.patch(demo.infra, { metadata: { finalizers: [...demo.finalizers, FINALIZER] } });
  await pause(5000);
  expect(demo.isHeld).toBe(false);
  await controller.stop();
});

check('goes from shadow to live and back with the label of the namespace', CLOUDS.vSphere, async (world) => {
  const demo = await world.addCluster('team1/demo', { labels: {} });
  const optedOut = await world.addCluster('team1/other', { labels: { 'cloudreap-cleanup': 'off' } });
  const controller = await world.start();
  async function expectHeldWith(labels: object, isHeld: boolean) {
    world.management.patch(manifest('Namespace', 'team1'), { metadata: { labels } });
    await pause(5000);
    const onSecret = world.management.get(demo.estate.login[0]).metadata.finalizers ?? [];
    expect([demo.isHeld, onSecret.length, optedOut.isHeld]).toEqual([isHeld, Number(isHeld), false]);
  }
  await expectHeldWith(SHADOW, false);
  await expectHeldWith(LIVE, true);
  await expectHeldWith(SHADOW, false);
  await expectHeldWith(LIVE, true);
  await expectHeldWith({ 'cloudreap-cleanup': null }, false);
  await controller.stop();
});

check('obeys a reclaim policy that was changed just before the delete', CLOUDS.vSphere, async (world) => {
  const demo = await world.addCluster();
  const controller = await world.start();
  demo.setPolicy(demo.estate.volume, 'Retain');
  world.management.delete(demo.cluster);
  await pause(1000);
  await demo.delete();
  demo.finishProvider();
  expect(await world.listDeletedBy(() => pause(MINUTE))).toEqual([]);
  expect([demo.exists, await world.cloud.readKeepTag(demo.estate.volume)]).toEqual([false, 'retained']);
  await controller.stop();
});

check(
  'holds a cluster while a listing fails, shows why, and gives up when told to',
  CLOUDS.OpenStack,
  async (world) => {
    const demo = await world.addCluster();
    const controller = await world.start();
    world.cloud.front.middleware.push(async ({ url }, next) =>
      url.pathname.endsWith('/loadbalancers') ? { status: 403, body: '{}' } : next(),
    );
    await demo.delete();
    demo.finishProvider();
    expect(await world.listDeletedBy(() => pause(3 * MINUTE))).toEqual([]);
    expect(demo.events).toMatch(/CleanupFailed: .*could not list load.*cloudreap-give-up=true/);
    const blocked = 'cleanup_blocked{cluster_namespace="team1",cluster="demo",reason="CleanupFailed"} 1';
    expect([demo.isHeld, (await controller.get('/metrics')).body]).toEqual([true, expect.stringContaining(blocked)]);

    demo.annotate({ 'cloudreap-give-up': 'true' });
    await pause(1000);
    expect([demo.exists, world.listCloudWrites()]).toEqual([false, []]);
    expect(demo.events).toMatch(/GaveUp: The finalizer is removed without a cleanup[^\n]*$/);
    expect((await controller.get('/metrics')).body).not.toContain('cleanup_blocked{');
    await controller.stop();
  },
);

check('does not take a failed listing for a clean scan when nothing else is left', CLOUDS.OpenStack, async (world) => {
  const demo = await world.addCluster();
  await world.once();
  await demo.delete();
  await world.once();
  demo.finishProvider();
  world.cloud.front.middleware.push(async ({ url }, next) =>
    url.pathname.endsWith('/volumes/detail') ? { status: 403, body: '{}' } : next(),
  );
  await world.once(1);
  expect(demo.isHeld).toBe(true);
});

check('cleans up a stuck cluster that is labelled only after its delete', CLOUDS.OpenStack, async (world) => {
  const demo = await world.addCluster('team1/demo', { labels: {} });
  await demo.delete();
  expect(await world.listDeletedBy(() => world.once())).toEqual([]);
  world.management.patch(demo.cluster, { metadata: { labels: LIVE } });
  expect(await world.listDeletedBy(() => world.once())).toContain(demo.estate.balancer.id);
  expect(demo.isHeld).toBe(false);
});

check('a dry run prints the plan and writes nothing anywhere', CLOUDS.OpenStack, async (world) => {
  const demo = await world.addCluster();
  const countWrites = () => [...world.front.log, ...world.cloud.front.log].filter(({ write }) => write).length;
  expect((await world.once(0, ['--dry-run'])).stdout).toMatch(/live +Recorded +Would delete .*load balancer kube_/);
  expect(countWrites()).toBe(0);
  await world.once();
  await demo.delete();
  const before = countWrites();
  expect((await world.once(0, ['--dry-run'])).stdout).toMatch(/live +CleanupPlanned +Would delete .*volume pvc-/);
  expect(countWrites()).toBe(before);
});

check(
  '--remove-finalizers waits for the controller to stop, and then removes every one',
  CLOUDS.Azure,
  async (world) => {
    const demo = await world.addCluster('team1/demo');
    const forced = await world.addCluster('team2/forced');
    const controller = await world.start();
    const refused = await world.run(['--remove-finalizers']);
    expect([refused.code, refused.stderr]).toEqual([3, expect.stringContaining('Another controller is running')]);
    await controller.stop();
    world.management.patch(forced.infra, { metadata: { finalizers: [], deletionTimestamp: 'now' } });
    const listFinalizers = () =>
      ['AzureCluster', 'AzureClusterIdentity'].flatMap((kind) =>
        world.management.list(kind).flatMap(({ metadata }) => metadata.finalizers),
      );
    expect((await world.run(['--remove-finalizers', '--dry-run'])).stdout).toContain('Would remove');
    expect(listFinalizers()).toHaveLength(4);
    expect((await world.run(['--remove-finalizers'])).code).toBe(0);
    expect(listFinalizers()).toEqual([providerFinalizer(demo.estate.kind)]);
  },
);

check('refuses bad flags, and an API server without Cluster API', CLOUDS.vSphere, async (world) => {
  const bad = [['--dry-run'], ['--record-interval', '0'], ['--namespace', '../x'], ['--once', '--remove-finalizers']];
  for (const flags of bad) expect((await world.run(flags)).code, flags.join(' ')).toBe(2);
  expect(world.front.log).toEqual([]);
  world.management.served.delete('Cluster');
  expect((await world.once(2)).stderr).toContain('has no Cluster API');
});
