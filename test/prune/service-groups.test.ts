// The cloud controller can leave a deleted Service's security group on the nodes' ports.
import { randomUUID } from 'node:crypto';
import { expect, it, onTestFinished, vi } from 'vitest';
import * as k8s from '../../simulators/kubernetes/objects.ts';
import { json } from '../../simulators/shared/server.ts';
import { Ownership } from '../../src/core/ownership/ownership.ts';
import { expectExit, ID, runningCluster } from './support.ts';

async function withNodes() {
  const site = await runningCluster();
  const ports = site.cluster.workers.map(({ port }) => port);
  const addGroup = (service: string, { under = ID, uid = randomUUID(), on = ports } = {}) => {
    const description = `Security Group for shop/${service} Service LoadBalancer in cluster ${under}`;
    const group = site.seed.securityGroup({ name: `lb-sg-${uid}-shop-${service}`, description });
    for (const port of on) port.security_groups = [...port.security_groups, group.id];
    return group;
  };
  return { site, ports, addGroup, listGroups: () => ports.map((port) => [...port.security_groups]) };
}

it.each([ID, 'kubernetes', 'my-cluster'])(
  'takes the groups under the name %s off the ports and deletes them',
  async (under) => {
    const { site, addGroup, listGroups } = await withNodes();
    const [{ metadata }] = site.kube.put([k8s.service('shop/again')]);
    const live = addGroup('again', { under, uid: metadata.uid });
    const before = listGroups();
    const dead = ['again', 'a', 'b', 'c', 'd'].map((service) => addGroup(service, { under }));
    expectExit(await site.prune('--kind', 'security-group'), 0);
    expect([dead.some(site.exists), site.exists(live), listGroups()]).toEqual([false, true, before]);
  },
);

it("looks for keep tags a few times for each node, and not for each node at every node's step", async () => {
  const { site, ports, addGroup } = await withNodes();
  const nodes = Array.from({ length: 40 }, (_, index) => site.leakServer(`n${index}`, 'ACTIVE').port);
  for (const port of nodes) port.security_groups = [...ports[0].security_groups];
  const group = addGroup('gone', { under: 'kubernetes', on: nodes });
  const keepOf = vi.spyOn(Ownership.prototype, 'findKeep');
  onTestFinished(() => keepOf.mockRestore());
  expectExit(await site.prune('--kind', 'security-group'), 0);
  expect(site.exists(group)).toBe(false);
  expect(keepOf.mock.calls.length).toBeGreaterThan(nodes.length);
  expect(keepOf.mock.calls.length).toBeLessThan(nodes.length * 40);
});

it('finishes after an interruption, when the ports no longer show whose the group is', async () => {
  const { site, addGroup, listGroups } = await withNodes();
  await site.neighbour();
  const before = listGroups();
  const group = addGroup('gone', { under: 'kubernetes' });
  site.front.middleware.push(async (exchange, next) => (exchange.method === 'DELETE' ? json(403, {}) : next()));
  expectExit(await site.prune(), 1);
  expect([site.exists(group), listGroups()]).toEqual([true, before]);
  site.front.middleware.length = 0;
  expectExit(await site.prune(), 0);
  expect(site.exists(group)).toBe(false);
});

it('deletes a stopped machine together with the group on its port, and despite a live one', async () => {
  const { site, ports, addGroup } = await withNodes();
  const { server, port } = site.leakServer();
  port.security_groups = [...ports[0].security_groups];
  const [{ metadata }] = site.kube.put([k8s.service('shop/live')]);
  const live = addGroup('live', { uid: metadata.uid, on: [port] });
  const dead = addGroup('gone', { on: [...ports, port] });
  expectExit(await site.prune(), 0);
  expect([server, port, dead, live].map(site.exists)).toEqual([false, false, false, true]);
});

it("leaves the group on every port while the Service's load balancer has a healthy member", async () => {
  const { site, ports, addGroup } = await withNodes();
  const group = addGroup('gone');
  site.leakService('gone');
  const member = site.seed.member(site.cloud.tables.pool.all()[0], ports[0].fixed_ips[0]);
  member.operating_status = 'ERROR';
  await site.expectFate(group, 'goes');
  member.operating_status = 'ONLINE';
  expect((await site.prune()).entry(group).reason).toContain('allows traffic from load balancer');
  expect(site.writes()).toEqual([]);
});

it('leaves the group on every port while load balancers cannot be listed', async () => {
  const { site, addGroup } = await withNodes();
  const group = addGroup('gone');
  site.leakService('gone');
  site.front.middleware.push(async ({ url }, next) =>
    url.pathname.endsWith('/loadbalancers') ? json(403, {}) : next(),
  );
  const { code, entry } = await site.prune();
  expect([code, entry(group).state, site.writes()]).toEqual([1, 'held', []]);
});

it("changes no port if the group is also on another cluster's port, or is all that a port has", async () => {
  const { site, ports, addGroup } = await withNodes();
  const { masters } = await site.neighbour();
  const shared = addGroup('shared', { on: [...ports, masters[0].port] });
  const { port } = site.cluster.masters[0];
  port.security_groups = [];
  const only = addGroup('only', { on: [...ports, port] });
  const { entry } = await site.prune();
  expect([entry(shared).reason, entry(only).reason]).toEqual([
    expect.stringContaining('needs'),
    expect.stringContaining('has no other security group'),
  ]);
  expect(site.writes()).toEqual([]);
});

it('changes no port if the Service appears after the plan', async () => {
  const { site, addGroup } = await withNodes();
  const uid = randomUUID();
  addGroup('late', { uid });
  const late = k8s.service('shop/late');
  let readings = 0;
  site.kube.answer(
    'apis',
    () => void site.kube.put(++readings === 2 ? [{ ...late, metadata: { ...late.metadata, uid } }] : []),
  );
  expectExit(await site.prune(), 0);
  expect(site.writes()).toEqual([]);
});
