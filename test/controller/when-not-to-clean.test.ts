// Each case in which a delete is not a delete. The cloud has none of the cluster's machines unless a test says so, so
// that only the sign under test can be what spares it. Most tests end by taking the sign away, as a control.
import { describe, expect } from 'vitest';
import { upstreamNode } from '../../simulators/kubernetes/objects.ts';
import { buildBiosUuid } from '../../simulators/vsphere/state.ts';
import { pause } from '../support/virtual-clock.ts';
import type { TestCloud } from './clouds.ts';
import { clusterPair, FINALIZER, machine, manifest } from './objects.ts';
import { check, CLOUDS, type Cluster, MINUTE, type World } from './world.ts';

const MOVE = { 'clusterctl.cluster.x-k8s.io/delete-for-move': '' };
const EXTERNAL = { 'cluster.x-k8s.io/managed-by': 'terraform' };
const open = CLOUDS.vSphere;

async function addRecorded(world: World, path?: string) {
  const demo = await world.addCluster(path);
  await world.once();
  expect(demo.isHeld).toBe(true);
  return demo;
}

async function expectSpared(world: World, status: string, exitCode = 0, flags: string[] = []) {
  expect((await world.once(exitCode, flags)).stdout).toContain(status);
  expect(world.listCloudWrites()).toEqual([]);
}

async function expectCleaned(world: World, demo: Cluster, flags: string[] = []) {
  expect(await world.listDeletedBy(() => world.once(0, flags))).toEqual(demo.leftovers);
}

describe('clusterctl move', () => {
  check('deletes nothing and reports no missed cleanup, whenever it looks', open, async (world) => {
    const demo = await addRecorded(world);
    await demo.estate.removeMachines();
    const controller = await world.start();
    world.management.patch(demo.cluster, { spec: { paused: true } });
    for (const object of [demo.machine, demo.estate.login[0], demo.infra, demo.cluster]) {
      demo.annotate(MOVE, object);
      world.management.delete(object);
      await pause(20_000);
      if (world.management.get(object)) world.management.patch(object, { metadata: { finalizers: [] } });
    }
    await pause(MINUTE);
    expect([demo.exists, world.listCloudWrites()]).toEqual([false, []]);
    expect(demo.events).not.toContain('Missed');
    await controller.stop();
  });

  for (const where of ['infra', 'cluster'] as const)
    check(`obeys the annotation on the ${where} object without the pause`, open, async (world) => {
      const demo = await addRecorded(world);
      demo.annotate(MOVE, demo[where]);
      await demo.delete();
      await expectSpared(world, 'Moving');
    });

  check('after a move, the copy is cleaned up from its record', open, async (world) => {
    const demo = await addRecorded(world);
    const objects = [demo.cluster, demo.infra, demo.estate.login[0]].map((one) => world.management.get(one));
    // `create` gives each a new uid. The cluster's API does not answer on the new side.
    world.management.create(...objects);
    await demo.delete();
    demo.finishProvider();
    await expectCleaned(world, demo);
    expect([demo.exists, world.management.get(demo.estate.login[0])]).toEqual([false, undefined]);
  });

  check("a copy under another name does not inherit the original's record", open, async (world) => {
    const demo = await addRecorded(world);
    await demo.removeMachines();
    const { cluster, infra } = clusterPair('team1/copy', demo.estate.kind, demo.estate.spec);
    const { annotations, finalizers } = world.management.get(demo.infra).metadata;
    world.management.create(cluster, { ...infra, metadata: { ...infra.metadata, annotations, finalizers } });
    demo.annotate({ 'cloudreap-record': null, 'cluster.x-k8s.io/paused': '' });
    world.management.delete(cluster, infra);
    await expectSpared(world, 'WaitingForProvider');
  });
});

describe('a pause', () => {
  const pauses = {
    'spec.paused': (demo: Cluster, isOn: boolean) => [demo.cluster, { spec: { paused: isOn } }] as const,
    ...Object.fromEntries(
      (['infra', 'cluster'] as const).map((where) => [
        `the annotation on the ${where} object`,
        (demo: Cluster, isOn: boolean) =>
          [demo[where], { metadata: { annotations: { 'cluster.x-k8s.io/paused': isOn ? '' : null } } }] as const,
      ]),
    ),
  };
  for (const [title, setPause] of Object.entries(pauses))
    check(`${title} keeps the finalizer and waits`, open, async (world) => {
      const demo = await addRecorded(world);
      world.management.patch(...setPause(demo, true));
      await demo.delete();
      await expectSpared(world, 'Paused');
      expect(demo.isHeld).toBe(true);
      world.management.patch(...setPause(demo, false));
      await expectCleaned(world, demo);
    });

  check('that begins during the first scan is obeyed, although no watch reports it', open, async (world) => {
    const demo = await addRecorded(world);
    await demo.delete();
    world.management.isMuted = true;
    world.cloud.front.middleware.push((_exchange, next) => {
      world.management.patch(demo.cluster, { spec: { paused: true } });
      return next();
    });
    await expectSpared(world, 'the cluster is paused', 1);
  });

  check('that the cache has missed is obeyed', open, async (world) => {
    const demo = await addRecorded(world);
    world.management.delete(demo.cluster, demo.infra);
    const controller = await world.start();
    world.management.isMuted = true;
    world.management.patch(demo.cluster, { spec: { paused: true } });
    await demo.removeMachines();
    await pause(MINUTE);
    expect([world.listCloudWrites(), demo.events]).toEqual([[], expect.stringContaining('Paused')]);
    await controller.stop();
  });
});

describe('infrastructure that is managed from outside', () => {
  check('gets no finalizer and no cleanup', open, async (world) => {
    const demo = await addRecorded(world);
    demo.annotate(EXTERNAL);
    await demo.delete();
    await expectSpared(world, 'managed from outside');
    expect(demo.isHeld).toBe(false);
  });

  check('gets both if the operator asks for that', open, async (world) => {
    const demo = await world.addCluster();
    demo.annotate(EXTERNAL);
    await world.once();
    expect(demo.isHeld).toBe(false);
    demo.annotate({ 'cloudreap-allow-external': 'true' });
    await world.once();
    await demo.delete();
    await expectCleaned(world, demo);
  });
});

check("OpenShift's own Cluster is never followed, whatever it asks for", CLOUDS.OpenStack, async (world) => {
  const demo = await world.addCluster('openshift-cluster-api/prod-x7k2p');
  demo.annotate({ 'cloudreap-allow-external': 'true' });
  await world.once();
  expect(demo.isHeld).toBe(false);
  await demo.delete();
  await expectSpared(world, "OpenShift's own");
  expect(world.cloud.front.log).toEqual([]);
});

describe('a restored backup, whose Machines are gone while the servers run', () => {
  for (const [name, openCloud] of Object.entries<() => Promise<TestCloud>>(CLOUDS))
    check(`is spared on ${name}`, openCloud, async (world) => {
      const demo = await addRecorded(world);
      demo.isApiUp = false;
      world.management.delete(demo.cluster, demo.machine, demo.infra);
      await expectSpared(world, 'the cloud still has its', 3);
      expect(demo.isHeld).toBe(true);
      await demo.estate.removeMachines();
      await expectCleaned(world, demo);
    });

  check('is spared without a record, by the tags of its servers', CLOUDS.OpenStack, async (world) => {
    const demo = await world.addCluster();
    demo.isApiUp = false;
    await world.once(1);
    world.management.delete(demo.cluster, demo.machine, demo.infra);
    await expectSpared(world, 'the cloud still has its server', 3);
  });

  check('is spared by a Node that only the other management cluster knows', open, async (world) => {
    const demo = await addRecorded(world);
    await demo.delete();
    const vm = world.cloud.state.vm('newer', { power: 'poweredOff' });
    demo.api.put([upstreamNode('newer', `vsphere://${buildBiosUuid(vm)}`, 'team1', 'demo')]);
    demo.isApiUp = true;
    await expectSpared(world, 'the cloud still has its VM newer', 3);
  });

  check('is spared by an unknown machine that has one of its volumes', open, async (world) => {
    const demo = await addRecorded(world);
    await demo.delete();
    const { state } = world.cloud;
    state.attachVolume(state.vm('newer', { power: 'poweredOn' }), demo.estate.retained);
    await expectSpared(world, 'VM newer', 3);
  });

  check('but a bastion and a soft-deleted server do not count', CLOUDS.OpenStack, async (world) => {
    const demo = await world.addCluster();
    await world.once();
    await world.cloud.make.upstreamMachine('demo', 'demo-bastion', demo.estate.network);
    await pause(5000);
    world.cloud.sim.tables.server.get(demo.estate.server.id).status = 'SOFT_DELETED';
    world.management.delete(demo.cluster, demo.machine, demo.infra);
    await expectCleaned(world, demo);
  });
});

describe('finalizers that are removed by force', () => {
  check("the infrastructure cluster's: it is reported, and its login is let go", open, async (world) => {
    const demo = await addRecorded(world);
    const controller = await world.start();
    await demo.removeMachines();
    world.management.patch(demo.infra, { metadata: { finalizers: [], deletionTimestamp: 'now' } });
    world.management.delete(demo.cluster);
    await pause(MINUTE);
    expect([world.listCloudWrites(), demo.events]).toEqual([[], expect.stringContaining('CleanupMissed')]);
    expect(world.management.get(demo.estate.login[0]).metadata.finalizers).toEqual([]);
    expect((await controller.get('/metrics')).body).toContain('cleanups_total{outcome="missed"} 1');
    await controller.stop();
  });

  check("the Cluster's: its infrastructure cluster is reported and released", open, async (world) => {
    const demo = await addRecorded(world);
    await demo.delete();
    world.management.patch(demo.cluster, { metadata: { finalizers: [] } });
    await expectSpared(world, 'ClusterMissing');
    expect([demo.isHeld, demo.events]).toEqual([false, expect.stringContaining('ClusterMissing')]);
  });
});

describe('a delete that is not complete', () => {
  for (const where of ['infra', 'cluster'] as const)
    check(`only the ${where} object is being deleted`, open, async (world) => {
      const demo = await addRecorded(world);
      await demo.removeMachines();
      world.management.delete(demo[where]);
      await expectSpared(world, where === 'infra' ? 'ClusterNotDeleted' : 'Recorded');
      await demo.delete();
      await expectCleaned(world, demo);
    });

  for (const kind of ['Machine', 'MachinePool'])
    check(`a ${kind} is left`, open, async (world) => {
      const demo = await addRecorded(world);
      const left = machine('team1/left', 'demo', kind);
      world.management.create(left, machine('team1/unrelated', 'other', kind), machine('team2/left', 'demo', kind));
      await demo.delete();
      await expectSpared(world, `the ${kind} left`);
      world.management.delete(left);
      await expectCleaned(world, demo);
    });

  check('a hosted control plane outlives the Machines', open, async (world) => {
    const demo = await addRecorded(world);
    const hosted = manifest('KamajiControlPlane', 'team1/hosted');
    const controlPlaneRef = { apiVersion: hosted.apiVersion, kind: hosted.kind, name: 'hosted' };
    world.management.create(hosted);
    world.management.patch(demo.cluster, { spec: { controlPlaneRef } });
    await demo.delete();
    await expectSpared(world, 'the KamajiControlPlane hosted');
    world.management.delete(hosted);
    await expectCleaned(world, demo);
  });

  check("a control plane that may not be read is waited for through the Cluster's condition", open, async (world) => {
    const demo = await addRecorded(world);
    const controlPlaneRef = { apiGroup: 'controlplane.cluster.x-k8s.io', kind: 'KamajiControlPlane', name: 'hosted' };
    world.management.patch(demo.cluster, { spec: { controlPlaneRef } });
    world.front.middleware.push(async ({ url }, next) =>
      url.pathname.endsWith('/hosted') ? { status: 403, body: '{}' } : next(),
    );
    await demo.delete();
    await expectSpared(world, 'HTTP 403', 1);
    const conditions = [{ type: 'Deleting', reason: 'WaitingForInfrastructureDeletion' }];
    world.management.patch(demo.cluster, { status: { conditions } });
    await expectCleaned(world, demo);
  });
});

check("another shard's cluster is left alone, with its finalizer", open, async (world) => {
  const demo = await addRecorded(world);
  world.management.patch(demo.infra, { metadata: { labels: { 'cluster.x-k8s.io/watch-filter': 'blue' } } });
  await demo.delete();
  for (const flags of [
    ['--watch-filter', 'green'],
    ['--namespace', 'team2'],
  ]) {
    await expectSpared(world, 'No cluster', 0, flags);
    await world.run(['--remove-finalizers', ...flags]);
  }
  expect(demo.finalizers).toContain(FINALIZER);
  await expectCleaned(world, demo, ['--watch-filter', 'blue', '--namespace', 'team1']);
});
