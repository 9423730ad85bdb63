// Whichever write a prune is killed after, the same command then leaves the cloud as one whole run does.
// @module-tag long
import { describe, expect, it } from 'vitest';
import { addFrontend, addLeakedParts } from '../../simulators/azure/cluster.ts';
import { forService, owned, ref } from '../../simulators/azure/parts.ts';
import { annotated, service } from '../../simulators/kubernetes/objects.ts';
import { type Front, json } from '../../simulators/shared/server.ts';
import { DAY, daysAgo, expectExit, ID, runningCluster, runningOnAzure, runningOnVsphere } from '../prune/support.ts';

interface Scene {
  front: Front;
  prune(io?: object): Promise<{ code: number; stdout: string; stderr: string }>;
  /** The orphans that still exist, and any tag that a prune has left behind. */
  left(): unknown[];
}

/** Nothing reaches the cloud after the nth write. */
async function killAfterWrite({ front, prune }: Scene, writes: number) {
  const controller = new AbortController();
  let remaining = writes;
  const kill = async (exchange, next) => {
    if (remaining <= 0) return 'cut';
    if (exchange.write) remaining--;
    const reply = await next();
    if (remaining <= 0) controller.abort(new Error('killed'));
    return reply;
  };
  front.middleware.unshift(kill);
  await prune({ signal: controller.signal });
  front.middleware.splice(front.middleware.indexOf(kill), 1);
}

async function expectEveryRerunToFinish(start: () => Promise<Scene>) {
  const whole = await start();
  expect(whole.left()).not.toEqual([]);
  expectExit(await whole.prune(), 0);
  expect(whole.left()).toEqual([]);
  const writes = whole.front.log.filter(({ write }) => write).length;
  const rerun = async (_: unknown, index: number) => {
    const scene = await start();
    await killAfterWrite(scene, index + 1);
    expectExit(await scene.prune(), 0);
    expect(scene.left(), `after write ${index + 1} of ${writes}`).toEqual([]);
  };
  await Promise.all(Array.from({ length: writes }, rerun));
}

describe('on OpenStack', () => {
  const sceneOf = (site, orphans: { id: string; name?: string }[], ...flags: string[]): Scene => ({
    front: site.front,
    prune: (io) => site.run(['prune', '--yes', ...site.asking, ...flags], io),
    left: () => orphans.filter(site.exists).map(({ id, name = id }) => name),
  });

  it.each(['ovs', 'ovn'])('a stopped machine and a leaked port, with %s trunks', (trunkRule) =>
    expectEveryRerunToFinish(async () => {
      const site = await runningCluster({ trunkRule });
      const name = `${ID}-worker-0-d4c8z`;
      const { port, trunk } = site.leakPort('d4c8z');
      const volume = site.seed.volume({ name: `${name}-root`, description: `Root volume for ${name}` });
      const server = site.seed.server({ name, ports: [port], metadata: { openshiftClusterID: ID } });
      site.seed.attach(volume, server);
      server.status = 'SHUTOFF';
      return sceneOf(site, [port, trunk, volume, server, ...Object.values(site.leakPort())]);
    }),
  );

  it('a load balancer with its address, and the listener of a shared one', () =>
    expectEveryRerunToFinish(async () => {
      const site = await runningCluster();
      const loadBalancer = site.leakService();
      const [address] = site.cloud.tables.floatingIp
        .all()
        .filter(({ port_id }) => port_id === loadBalancer.vip_port_id);
      const shared = site.leakService('live');
      const tag = `kube_service_${ID}_shop_guest`;
      shared.tags.push(tag);
      const listener = site.seed.listener(shared, { name: `listener_0_${tag}`, tags: [tag], protocol_port: 81 });
      site.seed.pool(listener, { name: `pool_0_${tag}` });
      site.kube.put([annotated(service('shop/live'), { 'loadbalancer.openstack.org/load-balancer-id': shared.id })]);
      const scene = sceneOf(site, [loadBalancer, address, listener]);
      const tagsLeft = () => site.cloud.snapshot().get(shared.id)['tags'].slice(1);
      return { ...scene, left: () => [...scene.left(), ...tagsLeft()] };
    }));

  it('what no cluster claims', () =>
    expectEveryRerunToFinish(async () => {
      const site = await runningCluster();
      const idle = [site.seed.floatingIp(), site.seed.port(site.seed.network()), site.seed.floatingIp()];
      return sceneOf(site, idle, '--unowned', '--kind', 'floating-ip,port');
    }));

  it('a cloud that refuses the tag still loses its orphans', async () => {
    const site = await runningCluster();
    const { port } = site.leakPort();
    site.front.middleware.push(async ({ url }, next) => (url.pathname.includes('/tags/') ? json(403, {}) : next()));
    expectExit(await site.prune(), 0);
    expect(site.exists(port)).toBe(false);
  });

  it('a rerun takes the root volume that Cinder still shows as attached to the deleted server', async () => {
    const site = await runningCluster();
    const [interrupted, untouched] = ['d4c8z', 'c5v9m'].map((suffix) => {
      const name = `${ID}-worker-0-${suffix}`;
      const volume = site.seed.volume({ name: `${name}-root`, description: `Root volume for ${name}` });
      const server = site.seed.server({ name, metadata: { openshiftClusterID: ID } });
      site.seed.attach(volume, server);
      site.cloud.tables.server.delete(server);
      return volume;
    });
    interrupted.metadata['cloudreap-prune'] = `${Date.now() - 3 * DAY}-${Date.now()}`;
    expectExit(await site.prune(), 0);
    expect([interrupted, untouched].map(site.exists)).toEqual([false, true]);
  });

  it('an old tag does not hide a later change', async () => {
    const site = await runningCluster();
    const { port } = site.leakPort();
    port.tags.push(`cloudreap-prune=${Date.now() - 3 * DAY}-${Date.now() - DAY}`);
    port.updated_at = site.cloud.seed().network().updated_at;
    await site.expectFate(port, 'the minimum age is 1d');
  });
});

it('on Azure: a stopped machine, leaked parts, and front ends with and without an address', () =>
  expectEveryRerunToFinish(async () => {
    const { cloud, front, cluster, asking, run } = await runningOnAzure();
    const { group, subnets } = cluster;
    const stopped = group.machine(`${ID}-worker-centralus2-d4c8z`, { tags: owned(ID), subnet: subnets[1] });
    cloud.get(stopped.id).stopped = true;
    const leaked = addLeakedParts(cluster, `${ID}-worker-centralus1-b7x2k`);
    const balancer = `${group.id}/providers/Microsoft.Network/loadBalancers/${ID}`;
    const internal = `${balancer}-internal`;
    const uids = ['1', '2', '3'].map((digit) => digit.repeat(32));
    const address = group.add(`Network/publicIPAddresses/${ID}-a${uids[0].slice(1)}`, forService(ID, 'web/gone'));
    const frontends = [
      addFrontend(cloud, balancer, uids[0], { publicIPAddress: ref(address) }),
      ...uids.slice(1).map((uid) => addFrontend(cloud, internal, uid, { subnet: ref(subnets[1]) })),
    ];
    // A write changes its resource, and whatever it detaches.
    const detached = { [stopped.id]: [stopped.nic, stopped.disk], [balancer]: [address] };
    front.middleware.push(async ({ write, url }, next) => {
      const reply = await next();
      const id = url.pathname.replace('/providers/Microsoft.Resources/tags/default', '');
      for (const changed of write ? [id, ...(detached[url.pathname] ?? [])] : [])
        Object.assign(cloud.get(changed) ?? {}, { changedAt: Date.now() });
      return reply;
    });
    const bodies = () => JSON.stringify([balancer, internal].map((id) => cloud.get(id).body));
    return {
      front,
      prune: (io) => run(['prune', '--yes', ...asking], io),
      left: () => [
        ...[...Object.values(stopped), ...Object.values(leaked), address].filter((id) => cloud.get(id)),
        ...[...frontends, 'cloudreap-prune'].filter((name) => bodies().includes(name)),
      ],
    };
  }));

it.each([[[]], [['--unowned', '--kind', 'vm', '--data']]])('on vSphere: stopped VMs, with %j', (flags: string[]) =>
  expectEveryRerunToFinish(async () => {
    const site = await runningOnVsphere();
    const add = flags.length ? site.stoppedVm : site.leakVm;
    const vms = ['b7x2k', 'c5v9m'].map((name) => add(name, { poweredOffAt: daysAgo(2) }));
    return {
      front: site.front,
      prune: (io) => site.run(['prune', ...site.asking, ...flags], { answer: 'prune', ...io }),
      left: () => vms.filter((vm) => site.state.entities.has(vm)),
    };
  }),
);

it('a prune deletes data only after its machines are gone', async () => {
  const site = await runningCluster();
  const volume = site.leakVolume();
  const { server } = site.leakServer();
  const serverExisted: boolean[] = [];
  site.front.middleware.push(async ({ method, url }, next) => {
    if (method === 'DELETE' && url.pathname.endsWith(volume.id)) serverExisted.push(site.exists(server));
    return next();
  });
  expectExit(await site.run(['prune', '--data', ...site.asking], { answer: 'prune' }), 0);
  expect(serverExisted).toEqual([false]);
});
