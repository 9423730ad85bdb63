// What Services and snapshots add to "ask the cluster first" on OpenStack.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { beforeAll, describe, expect } from 'vitest';
import { openstack } from '../../providers/openstack/entry.ts';
import { annotated, csi, openshift, persistentVolume, service } from '../../simulators/kubernetes/objects.ts';
import { SimulatedOpenStack } from '../../simulators/openstack/index.ts';
import {
  CINDER_CLUSTER,
  providerIds,
  seedCluster,
  seedPersistentVolume,
  seedService,
  seedSite,
} from '../../simulators/openstack/producers.ts';
import { Front } from '../../simulators/shared/server.ts';
import { ID, OLD } from '../guards/table-site.ts';
import { command, expectExit } from '../prune/support.ts';
import { scratchDir } from '../support/cli.ts';
import { inProcess } from '../support/in-process.ts';
import { ApiServer, check, loadEverything } from './support.ts';

const KEEP = { 'loadbalancer.openstack.org/keep-floatingip': 'true' };
const LOAD_BALANCER_ID = 'loadbalancer.openstack.org/load-balancer-id';

function setUp() {
  const cloud = new SimulatedOpenStack();
  const front = new Front(cloud);
  const seed = cloud.seed({ ageMs: OLD });
  // On a network that others use too, nothing in the cloud says whose a load balancer under the default name is.
  const team = seedSite(seed, { network: 'team', subnet: 'team', router: 'team' });
  const cluster = seedCluster(seed, ID, { masters: 1, workers: 1 });
  const api = new ApiServer(openshift(ID, providerIds(cluster)));
  const kubeconfig = api.writeKubeconfig(join(scratchDir(), 'kubeconfig'));
  const io = { env: cloud.env('http://127.0.0.1:5000'), providers: [inProcess(openstack, front)] };
  return {
    cloud,
    front,
    seed,
    api,
    addService(controllerName: string, name: string) {
      const balancer = seedService(seed, controllerName, team.subnet, 'shop', name);
      const address = cloud.tables.floatingIp.all().find(({ port_id }) => port_id === balancer.vip_port_id);
      return { balancer, address, object: service(`shop/${name}`, {}, address.floating_ip_address) };
    },
    exist: (...things: { id: string }[]) =>
      things.map(({ id }) => JSON.stringify([...cloud.snapshot().keys()]).includes(id)),
    destroy: (flags: string[] = [], more = {}) =>
      command(['destroy', '--cluster-id', ID, '--kubeconfig', kubeconfig, '--yes', ...flags], { ...io, ...more }),
  };
}

beforeAll(loadEverything);

describe.each([ID, 'kubernetes', 'shop'])('under the controller name %s', (controllerName) => {
  check('an address with keep-floatingip is kept and tagged, and the rest of the Services goes', async () => {
    const { api, addService, exist, destroy } = setUp();
    const [kept, plain] = [addService(controllerName, 'kept'), addService(controllerName, 'plain')];
    api.cluster.put([annotated(kept.object, KEEP), plain.object]);
    for (const state of ['up', 'refusing'] as const) {
      api.state = state;
      expectExit(await destroy(), 0);
      expect(exist(kept.address, kept.balancer, plain.address, plain.balancer)).toEqual([true, false, false, false]);
      expect(kept.address).toMatchObject({ tags: ['cloudreap-keep=retained'], port_id: null });
    }
  });

  check('a rerun deletes them after a run that was killed at its first deletion', async () => {
    const { api, front, seed, addService, exist, destroy } = setUp();
    const { balancer, address, object } = addService(controllerName, 'front');
    const [{ metadata }] = api.cluster.put([object]);
    const description = `Security Group for shop/front Service LoadBalancer in cluster ${controllerName}`;
    const group = seed.securityGroup({ name: `lb-sg-${metadata.uid}-shop-front`, description });
    const controller = new AbortController();
    front.middleware.push(async ({ method }, next) => {
      if (method === 'DELETE') controller.abort(new Error('killed'));
      return controller.signal.aborted ? 'cut' : next();
    });
    expectExit(await destroy([], { signal: controller.signal }), 1);
    front.middleware.pop();
    api.state = 'refusing';
    expectExit(await destroy(), 0);
    expect(exist(balancer, address, group)).toEqual([false, false, false]);
  });

  check('the snapshots of a retained volume are kept with it, and those of any other go with that', async () => {
    const { api, seed, exist, destroy } = setUp();
    const things = ['Retain', 'Delete'].flatMap((persistentVolumeReclaimPolicy) => {
      const volume = seedPersistentVolume(seed, controllerName, `pvc-${randomUUID()}`);
      const source = csi('cinder.csi.openstack.org', volume.id);
      api.cluster.put([persistentVolume(volume.name, { ...source, persistentVolumeReclaimPolicy })]);
      const metadata = { [CINDER_CLUSTER]: controllerName };
      return [volume, seed.snapshot(volume, { name: `snapshot-${randomUUID()}`, metadata })];
    });
    for (const state of ['up', 'refusing'] as const) {
      api.state = state;
      expectExit(await destroy(), 0);
      expect(exist(...things)).toEqual([true, true, false, false]);
    }
  });
});

check('the address of a Service that is no longer a load balancer is kept by its annotation', async () => {
  const { api, cloud, addService, exist, destroy } = setUp();
  const { address } = addService(ID, 'front');
  cloud.tables.floatingIp.update(address, { port_id: null, fixed_ip_address: null });
  api.cluster.put([annotated(service('shop/front', { type: 'ClusterIP' }), KEEP)]);
  expectExit(await destroy(), 0);
  expect(exist(address)).toEqual([true]);
});

check('--delete-retained releases an address with keep-floatingip', async () => {
  const { api, addService, exist, destroy } = setUp();
  const { address, object } = addService('kubernetes', 'front');
  api.cluster.put([annotated(object, KEEP)]);
  expectExit(await destroy(['--delete-retained']), 0);
  expect(exist(address)).toEqual([false]);
});

check("an internal Service's load balancer is known by its id, and not by its name and private address", async () => {
  const { api, cloud, addService, exist, destroy } = setUp();
  const [ours, theirs] = [addService('kubernetes', 'ours'), addService('kubernetes', 'same-name')];
  for (const { address } of [ours, theirs]) cloud.tables.floatingIp.delete(address);
  api.cluster.put([
    annotated(service('shop/ours', {}, ours.balancer.vip_address), { [LOAD_BALANCER_ID]: ours.balancer.id }),
    service('shop/same-name', {}, theirs.balancer.vip_address),
  ]);
  expectExit(await destroy(), 0);
  expect(exist(ours.balancer, theirs.balancer)).toEqual([false, true]);
});

check("a neighbour's load balancer that a Service only points at is left as it is", async () => {
  const { api, addService, exist, destroy } = setUp();
  const { balancer, address } = addService('kubernetes', 'theirs');
  const guest = service('shop/guest', {}, address.floating_ip_address);
  api.cluster.put([annotated(guest, { [LOAD_BALANCER_ID]: balancer.id, ...KEEP })]);
  expectExit(await destroy(), 0);
  expect([...exist(balancer, address), address.tags]).toEqual([true, true, []]);
});

check('a retained volume that Nova would delete with its server blocks that server', async () => {
  const { api, seed, cloud, exist, destroy } = setUp();
  const volume = seedPersistentVolume(seed, ID, 'pvc-orders');
  const [server] = cloud.tables.server.all();
  seed.attach(volume, server, { deleteOnTermination: true });
  api.cluster.put([persistentVolume('orders', csi('cinder.csi.openstack.org', volume.id))]);
  expectExit(await destroy(), 3);
  expect(exist(volume, server)).toEqual([true, true]);
});
