// Which resources a cleanup deletes, and which guards stop it.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { addFrontend } from '../../simulators/azure/cluster.ts';
import { ownedByCapz } from '../../simulators/azure/parts.ts';
import { snapshotContent } from '../../simulators/kubernetes/objects.ts';
import { list } from '../providers/openstack/support/inventory.ts';
import { pause } from '../support/virtual-clock.ts';
import { CINDER, openStackService, provisioned, type TestCloud } from './clouds.ts';
import { check, CLOUDS, type Cluster, MINUTE, type World } from './world.ts';

const { OpenStack, Azure, vSphere } = CLOUDS;
const JANITOR = 'janitor.capi.stackhpc.com';

/** Records the running clusters, deletes this one, and lists what the next pass removes from the cloud. */
async function cleanUp(world: World, demo: Cluster, exitCode = 0, flags: string[] = []): Promise<string[]> {
  await world.run(['--once']);
  await demo.delete();
  return world.listDeletedBy(() => world.once(exitCode, flags));
}

const listIds = (...items: { id: string }[]) => items.map(({ id }) => id);
const plus = (demo: Cluster, ...items: { id: string }[]) => [...demo.leftovers, ...listIds(...items)].sort();
const minus = (demo: Cluster, id: string) => demo.leftovers.filter((one) => !one.includes(id));

describe('OpenStack', () => {
  for (const controllerName of ['kubernetes', 'demo', 'shared-name'])
    check(
      `tells apart two clusters on one network whose controllers say ${controllerName}`,
      OpenStack,
      async (world) => {
        const network = await world.cloud.make.routedNetwork('borrowed');
        const demo = await world.addCluster('team1/demo', { network, controllerName });
        await world.addCluster('team2/demo', { network, controllerName });
        // Nothing shows whose this one is.
        await world.cloud.make.service(controllerName, 'new', network);
        expect(await cleanUp(world, demo)).toEqual(demo.leftovers);
      },
    );

  check("deletes an unrecorded Service's resources by the name that it has learnt", OpenStack, async (world) => {
    const { make } = world.cloud;
    const network = await make.routedNetwork('borrowed');
    const demo = await world.addCluster('team1/demo', { network, controllerName: 'c0ffee' });
    const orphan = await make.service('c0ffee', 'old', network);
    const group = await make.serviceSecurityGroup('c0ffee', 'old');
    await make.service('demo', 'foreign', network);
    const volume = await make.persistentVolume('c0ffee');
    const description = 'Floating IP for Kubernetes external service web/kept from cluster c0ffee';
    const address = await make.floatingIp(undefined, { description });
    expect(await cleanUp(world, demo)).toEqual(plus(demo, ...orphan.parts, group));
    for (const name of [volume.name, address.floating_ip_address]) expect(demo.events).toContain(name);
  });

  check('takes the name from an annotation if the cluster never answered', OpenStack, async (world) => {
    const demo = await world.addCluster('team1/demo', { controllerName: 'c0ffee' });
    demo.isApiUp = false;
    expect(await cleanUp(world, demo)).toEqual([]);
    expect(demo.events).toContain('load balancer kube_service_c0ffee_web_front');
    demo.annotate({ 'cloudreap-alias': 'c0ffee' });
    expect(await world.listDeletedBy(() => world.once())).toEqual(minus(demo, demo.estate.volume));
  });

  check(
    'without a record, deletes the load balancer on its own network beside a namesake',
    OpenStack,
    async (world) => {
      const demo = await world.addCluster('team1/demo');
      await world.addCluster('team2/demo', { labels: {} });
      demo.isApiUp = false;
      expect(await cleanUp(world, demo)).toEqual(minus(demo, demo.estate.volume));
    },
  );

  check("leaves the provider's resources, a kept address and the user's own", OpenStack, async (world) => {
    const { make } = world.cloud;
    const demo = await world.addCluster();
    const { network } = demo.estate;
    await make.apiBalancer('team1-demo', network);
    await make.rootVolume('demo-md-0-x2x4z');
    const keeping = await make.service('demo', 'keeping', network);
    const given = await make.service('demo', 'given', network, { address: false });
    await make.floatingIp(given.vipPort);
    const keep = { 'loadbalancer.openstack.org/keep-floatingip': 'true' };
    demo.api.put([openStackService('keeping', keeping, keep), openStackService('given', given)]);
    expect(await cleanUp(world, demo)).toEqual(plus(demo, ...keeping.parts.slice(0, -1), ...given.parts));
  });

  check("removes only its Service's listener and tag from the user's load balancer", OpenStack, async (world) => {
    const { make, member } = world.cloud;
    const demo = await world.addCluster('team1/demo', { controllerName: 'kubernetes' });
    const [own, other] = ['guest', 'other'].map((name) => `kube_service_kubernetes_web_${name}`);
    const shared = await make.loadBalancer('edge', await make.network('edge'), { tags: [own, other], listeners: [] });
    const listener = await make.listener(`listener_0_${own}`, shared, 80, { tags: [own] });
    await make.listener(`listener_0_${other}`, shared, 81, { tags: [other] });
    demo.api.put([openStackService('guest', shared)]);
    expect(await cleanUp(world, demo)).toEqual(plus(demo, listener));
    expect((await list(member, 'loadBalancer')).map(({ tags }) => tags)).toEqual([[other]]);
  });

  check('blocks on a load balancer that sends traffic to somebody', OpenStack, async (world) => {
    const { make } = world.cloud;
    const network = await make.routedNetwork('borrowed');
    const demo = await world.addCluster('team1/demo', { network, controllerName: 'kubernetes' });
    const { balancer } = demo.estate;
    await world.once();
    const port = await make.port('theirs', network);
    await make.server('theirs', [port]);
    await make.member(balancer, balancer.pools[0], port);
    expect(await cleanUp(world, demo, 3)).toEqual([demo.estate.volume]);
    expect(demo.events).toContain('CleanupBlocked: Could not delete load balancer');
  });

  check(
    'follows the deletion policy of snapshots, and keeps the volume of one that is kept',
    OpenStack,
    async (world) => {
      const { make } = world.cloud;
      const demo = await world.addCluster();
      const made = [];
      for (const deletionPolicy of ['Delete', 'Retain', undefined]) {
        const volume = await make.persistentVolume('demo');
        const { description, metadata } = volume;
        const snapshot = await make.snapshot(`snapshot-${volume.id}`, volume, { description, metadata });
        const spec = { deletionPolicy, source: { volumeHandle: volume.id } };
        const content = deletionPolicy ? [{ ...snapshotContent(snapshot.id, snapshot.id), spec }] : [];
        demo.api.put([provisioned(CINDER, volume.id, 'Delete'), ...content]);
        made.push([volume, snapshot]);
      }
      expect(await cleanUp(world, demo)).toEqual(plus(demo, ...made[0]));
    },
  );

  check('spares a cluster whose id another Cluster has too', OpenStack, async (world) => {
    const demo = await world.addCluster('team/a-demo');
    const network = await world.cloud.make.routedNetwork('borrowed');
    await world.addCluster('team-a/demo', { network, labels: {} });
    expect(await cleanUp(world, demo, 3)).toEqual([]);
    expect(demo.events).toContain('the Cluster team-a/demo has the same id');
  });

  check(
    'obeys an extension even after the provider has deleted the resource with its tag',
    OpenStack,
    async (world) => {
      const demo = await world.addCluster();
      const until = new Date(Date.now() + 10 * MINUTE).toISOString().replace(/\.\d+/, '');
      const group = await world.cloud.make.upstreamGroup('team1-demo', [`cloudreap-not-before=${until}`]);
      expect(await cleanUp(world, demo, 3)).toEqual([]);
      await world.cloud.make.discard('securityGroup', group);
      expect(await world.listDeletedBy(() => world.once(3))).toEqual([]);
      await pause(11 * MINUTE);
      expect(await world.listDeletedBy(() => world.once())).toEqual(demo.leftovers);
    },
  );

  check('deletes nothing of a cluster that cloudreap keep protects', OpenStack, async (world) => {
    const demo = await world.addCluster();
    await world.cloud.make.upstreamGroup('team1-demo', ['cloudreap-keep=whole-cluster']);
    expect(await cleanUp(world, demo)).toEqual([]);
  });
});

describe("beside Azimuth's janitor", () => {
  check('obeys its volume policy', OpenStack, async (world) => {
    const demo = await world.addCluster();
    demo.annotate({ [`${JANITOR}/volumes-policy`]: 'keep' });
    expect(await cleanUp(world, demo)).toEqual(minus(demo, demo.estate.volume));
  });

  check('keeps the volumes if only the Cluster has a policy that says so', OpenStack, async (world) => {
    const demo = await world.addCluster();
    demo.annotate({ [`${JANITOR}/volumes-policy`]: 'delete' });
    demo.annotate({ [`${JANITOR}/volumes-policy`]: 'keep' }, demo.cluster);
    expect(await cleanUp(world, demo)).toEqual(minus(demo, demo.estate.volume));
  });

  check('obeys its keep property, and Retain although its policy says delete', OpenStack, async (world) => {
    const demo = await world.addCluster();
    demo.annotate({ [`${JANITOR}/volumes-policy`]: 'delete' });
    const metadata = { 'janitor.capi.azimuth-cloud.com/keep': 'true' };
    demo.api.put([provisioned(CINDER, (await world.cloud.make.persistentVolume('demo', { metadata })).id, 'Delete')]);
    expect(await cleanUp(world, demo)).toEqual(demo.leftovers);
  });

  check('does not wait for its finalizer, and does not start again when it retries', OpenStack, async (world) => {
    const demo = await world.addCluster();
    world.management.patch(demo.infra, { metadata: { finalizers: [...demo.finalizers, JANITOR] } });
    const controller = await world.start();
    await demo.delete();
    demo.finishProvider();
    const retryFor = async (seconds: number) => {
      for (let retry = 0; retry < seconds; retry += 5) {
        demo.annotate({ [`${JANITOR}/retry`]: `${seconds}-${retry}` });
        await pause(5000);
      }
    };
    await retryFor(60);
    expect(demo.finalizers).toEqual([JANITOR]);
    const requests = world.cloud.front.log.length;
    await retryFor(30);
    expect(world.cloud.front.log.length).toBe(requests);
    await controller.stop();
  });
});

describe('Azure', () => {
  check("waits for the provider's load balancer to let go of a Service's address", Azure, async (world) => {
    const { cloud } = world.cloud;
    const demo = await world.addCluster();
    const { balancer, address, volume } = demo.estate;
    cloud.add(balancer, { ...cloud.get(balancer).body, tags: ownedByCapz('demo') });
    expect(await cleanUp(world, demo)).toEqual([volume]);
    expect(demo.events).toContain('which the infrastructure provider has yet to delete');
    cloud.jobs.erase(cloud.get(balancer));
    demo.finishProvider();
    expect([await world.listDeletedBy(() => world.once()), demo.exists]).toEqual([[address], false]);
  });

  check("removes only its Service's front end from a load balancer that has the user's too", Azure, async (world) => {
    const { cloud } = world.cloud;
    const demo = await world.addCluster();
    const { body } = cloud.get(demo.estate.balancer);
    const frontends = body.properties.frontendIPConfigurations as object[];
    frontends.push({ name: 'mine', properties: {} });
    addFrontend(cloud, demo.estate.balancer, '11111111-2222-4333-8444-555555555555', {});
    expect(await cleanUp(world, demo)).toEqual([demo.estate.address, demo.estate.volume].sort());
    expect(cloud.get(demo.estate.balancer).body.properties.frontendIPConfigurations).toHaveLength(2);
  });

  check('warns while the cluster runs that the provider will delete a retained disk', Azure, async (world) => {
    const demo = await world.addCluster('team1/demo', { ownsGroup: true });
    await world.once();
    expect(demo.events).toMatch(/DataAtRisk: The disk pvc-.* Cluster API will delete its resource group/);
  });
});

describe('any cloud', () => {
  for (const [open, driver] of [
    [OpenStack, CINDER],
    [Azure, 'disk.csi.azure.com'],
  ] as const)
    check<TestCloud>(`keeps a volume that ${driver} created for a cluster without a record`, open, async (world) => {
      const demo = await world.addCluster();
      const other = await world.addCluster('team2/other', { labels: {} });
      demo.api.put([provisioned(driver, other.estate.retained, 'Delete')]);
      expect(await cleanUp(world, demo)).toEqual(demo.leftovers);
      expect(demo.events).toContain('cluster team2/other seems to have created it');
    });

  check("keeps a volume that is newer than its own cluster's record", vSphere, async (world) => {
    const demo = await world.addCluster();
    const other = await world.addCluster('team2/other');
    const newer = world.cloud.state.volume('pvc-newer', { clusters: other.estate.clusters });
    demo.api.put([provisioned('csi.vsphere.vmware.com', newer, 'Delete')]);
    expect(await cleanUp(world, demo)).toEqual(demo.leftovers);
  });

  check('keeps a volume that another cluster refers to, although it is detached', vSphere, async (world) => {
    const demo = await world.addCluster('team1/demo');
    const other = await world.addCluster('team2/other');
    other.api.put([provisioned('csi.vsphere.vmware.com', demo.estate.volume, 'Delete')]);
    expect(await cleanUp(world, demo)).toEqual([]);
  });

  check("reports the volumes that have the driver's cluster id but were never seen", vSphere, async (world) => {
    const demo = await world.addCluster();
    world.cloud.state.volume('pvc-unseen', { clusters: demo.estate.clusters });
    world.cloud.state.vm('unrelated', { power: 'poweredOn' });
    expect(await cleanUp(world, demo)).toEqual(demo.leftovers);
    expect(demo.events).toContain('Kept volume pvc-unseen');
  });

  check('obeys a keep rule for the cluster', vSphere, async (world) => {
    const file = join(world.dir, 'keep.yaml');
    const target = { name: 'unused', provider: 'vsphere' };
    writeFileSync(file, JSON.stringify({ targets: [target], keep: [{ cluster: 'team1-*' }] }));
    expect(await cleanUp(world, await world.addCluster(), 0, ['--keep-rules', file])).toEqual([]);
  });

  check("deletes nothing if the cloud's clock is far from this host's", vSphere, async (world) => {
    world.cloud.front.middleware.push(async (_exchange, next) => {
      const reply = await next();
      const date = new Date(Date.now() + 10 * MINUTE).toUTCString();
      return reply === 'cut' ? reply : { ...reply, headers: { ...reply.headers, date } };
    });
    const demo = await world.addCluster();
    expect([await cleanUp(world, demo, 1), demo.events]).toEqual([[], expect.stringContaining('clock')]);
  });
});
