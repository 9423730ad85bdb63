import { describe, expect } from 'vitest';
import type { Middleware } from '../../simulators/shared/server.ts';
import { pause } from '../support/virtual-clock.ts';
import type { TestCloud } from './clouds.ts';
import { INFRA } from './objects.ts';
import { check, CLOUDS, type Cluster, MINUTE, type World } from './world.ts';

/** Makes a pass that dies once this many writes have taken effect. Resolves to whether it got that far. */
async function killAfter(world: World, writes: number): Promise<boolean> {
  const controller = new AbortController();
  let left = writes;
  const kill: Middleware = async (exchange, next) => {
    if (controller.signal.aborted) return 'cut';
    const isCounted = exchange.write && !/\/(leases|events)/.test(exchange.url.pathname);
    const isLast = isCounted && --left === 0;
    if (isLast) controller.abort(new Error('killed'));
    const reply = await next();
    return isLast ? 'cut' : reply;
  };
  for (const { middleware } of [world.front, world.cloud.front]) middleware.unshift(kill);
  await world.run(['--once'], { signal: controller.signal });
  for (const { middleware } of [world.front, world.cloud.front]) middleware.shift();
  // A process that is killed does not release its lease.
  if (controller.signal.aborted) await pause(62_000);
  return controller.signal.aborted;
}

describe.each(Object.entries<() => Promise<TestCloud>>(CLOUDS))('a kill after each write on %s', (_name, open) => {
  const stages: ((demo: Cluster) => unknown)[] = [() => {}, (demo) => demo.delete(), (demo) => demo.finishProvider()];

  check('leaves nothing that the next run does not finish', open, async (world) => {
    const kills = stages.map(() => 0);
    // Each round takes a new cluster through its whole life, and kills each of its three passes one write later.
    for (let writes = 1, wasKilled = true; wasKilled; writes++) {
      const demo = await world.addCluster(`team${writes}/demo${writes}`);
      const deleted: string[] = [];
      wasKilled = false;
      for (const [index, advance] of stages.entries()) {
        await advance(demo);
        const pass = async () => {
          if (!(await killAfter(world, writes))) return;
          kills[index]++;
          wasKilled = true;
          await world.once();
        };
        deleted.push(...(await world.listDeletedBy(pass)));
      }
      expect([deleted.sort(), demo.exists], `${writes}: ${demo.events}`).toEqual([demo.leftovers, false]);
      expect(await world.cloud.readKeepTag(demo.estate.retained)).toBe('retained');
      expect(world.management.get(demo.estate.login[0])?.metadata.finalizers).toBeUndefined();
    }
    expect(Math.min(...kills)).toBeGreaterThanOrEqual(2);
  });
});

async function expectFinished(world: World, demo: Cluster, work: () => Promise<unknown>) {
  expect(await world.listDeletedBy(work), demo.events).toEqual(demo.leftovers);
  expect(demo.exists).toBe(false);
}

check('an outage of the API server stops all work, which then resumes', CLOUDS.vSphere, async (world) => {
  const demo = await world.addCluster();
  const controller = await world.start();
  world.isCutOff = () => true;
  world.management.endWatches();
  await demo.delete();
  demo.finishProvider();
  await pause(3 * MINUTE);
  expect([demo.isHeld, world.listCloudWrites()]).toEqual([true, []]);
  expect((await controller.get('/metrics')).body).toContain('cloudreap_controller_leader 0');
  world.isCutOff = () => false;
  await expectFinished(world, demo, () => pause(MINUTE));
  await controller.stop();
});

check('an outage during the first scan lets nothing be deleted', CLOUDS.vSphere, async (world) => {
  const demo = await world.addCluster();
  await world.once();
  await demo.delete();
  world.cloud.front.middleware.push((_exchange, next) => {
    world.isCutOff = () => true;
    return next();
  });
  await world.once(1);
  expect([demo.isHeld, world.listCloudWrites()]).toEqual([true, []]);
});

check('is not ready until the API server answers', CLOUDS.vSphere, async (world) => {
  const demo = await world.addCluster();
  world.isCutOff = () => true;
  const controller = await world.start();
  expect([(await controller.get('/readyz')).status, (await controller.get('/healthz')).body]).toEqual([503, 'ok\n']);
  world.isCutOff = () => false;
  await pause(MINUTE);
  expect([await controller.get('/readyz'), demo.isHeld]).toEqual([{ body: 'ok\n' }, true]);
  await controller.stop();
});

check('an expired watch is listed again, so that no delete is missed', CLOUDS.vSphere, async (world) => {
  const demo = await world.addCluster();
  const controller = await world.start();
  world.management.isMuted = true;
  await demo.delete();
  demo.finishProvider();
  expect(await world.listDeletedBy(() => pause(20_000))).toEqual([]);
  world.management.compact();
  world.management.isMuted = false;
  await expectFinished(world, demo, () => pause(20_000));
  await controller.stop();
});

check('finds a provider that is installed later, and follows it to another version', CLOUDS.vSphere, async (world) => {
  const { served } = world.management;
  served.delete('VSphereCluster');
  const controller = await world.start();
  served.set('VSphereCluster', `${INFRA}/v1beta1`);
  const demo = await world.addCluster();
  await pause(2 * MINUTE);
  expect(demo.isHeld).toBe(true);
  served.set('VSphereCluster', `${INFRA}/v1beta2`);
  world.management.endWatches();
  await demo.delete();
  demo.finishProvider();
  await expectFinished(world, demo, () => pause(2 * MINUTE));
  await controller.stop();
});

check(
  'of two replicas only one works, and the other takes over when that one is cut off',
  CLOUDS.vSphere,
  async (world) => {
    const demo = await world.addCluster();
    const replicas = [await world.start([], 'first'), await world.start([], 'second')];
    const listLeaders = () =>
      Promise.all(
        replicas.map(async ({ get }) => (await get('/metrics')).body.includes('\ncloudreap_controller_leader 1')),
      );
    const listWriters = () =>
      new Set(world.front.log.filter(({ write }) => write).map((one) => one.headers.authorization));
    expect([await listLeaders(), listWriters()]).toEqual([[true, false], new Set(['Bearer first'])]);

    world.isCutOff = (token) => token === 'first';
    await demo.delete();
    demo.finishProvider();
    await expectFinished(world, demo, async () => {
      for (let seconds = 0; seconds < 90; seconds += 5) {
        await pause(5000);
        expect(await listLeaders()).not.toEqual([true, true]);
      }
    });
    expect(await listLeaders()).toEqual([false, true]);
    const [first, second] = await Promise.all(replicas.map(({ stop }) => stop()));
    expect([first, second].map(({ stderr }) => stderr.includes('"event":"deleting"'))).toEqual([false, true]);
  },
);

check(
  "a write that conflicts with another controller's loses none of its finalizers",
  CLOUDS.vSphere,
  async (world) => {
    const demo = await world.addCluster();
    world.front.middleware.push(({ method }, next) => {
      if (method === 'PATCH' && !demo.finalizers.includes('other/one'))
        world.management.patch(demo.infra, { metadata: { finalizers: [...demo.finalizers, 'other/one'] } });
      return next();
    });
    await world.once();
    expect(demo.finalizers.slice(1)).toEqual(['other/one', 'cloudreap/cleanup']);
  },
);
