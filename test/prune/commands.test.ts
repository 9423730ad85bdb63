import { readFileSync, writeFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { machine, persistentVolume, csi, service } from '../../simulators/kubernetes/objects.ts';
import { seedCluster, seedLeakedPort } from '../../simulators/openstack/producers.ts';
import { json } from '../../simulators/shared/server.ts';
import { expectSchema } from '../report/schemas.ts';
import { cli } from '../support/cli.ts';
import { DAY, expectExit, ID, OTHER, runningCluster } from './support.ts';

describe('prune', () => {
  it('takes the orphans of every running cluster, and leaves a dead one to destroy', async () => {
    const site = await runningCluster();
    const neighbour = await site.neighbour();
    const dead = seedCluster(site.seed, 'dead-x7k2p', { masters: 0, workers: 0 });
    const ports = [site.cluster, neighbour, dead].map(
      ({ id, network }) => seedLeakedPort(site.seed, id, network, `${id}-worker-0-b7x2k`).port,
    );
    const { report, entry } = await site.run(['prune', '--yes']);
    expect([report.outcome, entry(ports[0]).cluster, entry(ports[1]).cluster, site.exists(ports[2])]).toEqual([
      'pruned',
      ID,
      OTHER,
      true,
    ]);
    // Each port is tagged for a rerun, and then loses its trunk and is deleted.
    expect(site.writes()).toHaveLength(6);
    expect((await site.run(['prune', '--yes', '--cluster-id', dead.id])).report.notes[0]).toContain('has no machine');
  });

  it('takes a port whose server has vanished', async () => {
    const site = await runningCluster();
    const { port } = site.leakPort();
    Object.assign(port, { device_id: site.seed.unusedId(), device_owner: 'compute:nova', status: 'DOWN' });
    await site.expectFate(port, 'goes');
    port.status = 'ACTIVE';
    await site.expectFate(port, 'is not visible in this project');
  });

  it('deletes only the kinds that are named', async () => {
    const site = await runningCluster();
    const [{ port, trunk }, loadBalancer] = [site.leakPort(), site.leakService()];
    expect((await site.plan('--kind', 'port')).entry(port).remedy).toContain('--kind trunk');
    expectExit(await site.prune('--kind', 'trunk'), 0);
    expect([port, trunk, loadBalancer].map(site.exists)).toEqual([true, false, true]);
  });

  it("leaves a Service's group that is still on a node's port", async () => {
    const site = await runningCluster();
    const description = `Security Group for shop/gone Service LoadBalancer in cluster ${ID}`;
    const group = site.seed.securityGroup({ name: `lb-sg-${site.seed.unusedId()}-shop-gone`, description });
    await site.expectFate(group, 'goes');
    site.seed.port(site.cluster.network, { name: 'user', security_groups: [group.id] });
    await site.expectFate(group, 'port user is kept, and it needs');
  });

  it("takes a Service's share of the user's load balancer, unless that is kept", async () => {
    const site = await runningCluster();
    const tags = ['gone', 'live'].map((name) => `kube_service_${ID}_shop_${name}`);
    const users = site.seed.loadBalancer(site.cluster.subnet, { name: 'users', tags: [...tags, 'cloudreap-keep'] });
    const listeners = tags.map((tag, index) => site.seed.listener(users, { protocol_port: 80 + index, tags: [tag] }));
    site.kube.put([service('shop/live')]);
    await site.expectFate(listeners[0], 'has the tag cloudreap-keep');
    users.tags = [...tags];
    expectExit(await site.prune(), 0);
    expect([...listeners.map(site.exists), users.tags]).toEqual([false, true, [tags[1]]]);
  });

  it('exits 3 for a locked orphan, and 1 for one that the cloud refuses', async () => {
    const site = await runningCluster();
    const [{ server }, { port }] = [site.leakServer(), site.leakPort()];
    server.locked_by = 'owner';
    expectExit(await site.plan(), 3);
    site.front.middleware.push(async (exchange, next) =>
      exchange.write && exchange.url.pathname.includes('/ports/') ? json(403, {}) : next(),
    );
    const { code, entry } = await site.prune();
    expect([code, entry(port).state, entry(server).state]).toEqual([1, 'failed', 'blocked']);
  });

  it('does not take a delete that changed nothing for success', async () => {
    const site = await runningCluster();
    const { trunk } = site.leakPort();
    site.front.middleware.push(async (exchange, next) => (exchange.write ? { status: 204 } : next()));
    const { code, entry } = await site.prune();
    expect([code, entry(trunk).state]).toEqual([1, 'failed']);
  });

  it.each(['text', 'csv', 'markdown', 'html'])('says in %s what goes, and why a near miss stays', async (format) => {
    const site = await runningCluster();
    const [gone, waiting] = [site.leakPort(), site.leakPort('c5v9m')];
    site.kube.put([machine(`${ID}-worker-0-c5v9m`)]);
    const { code, stdout } = await cli(['prune', '--dry-run', ...site.asking, '--format', format], site.io);
    for (const words of [
      gone.port.name,
      'does not exist in the cloud or in Kubernetes',
      waiting.port.name,
      'refers to it',
      '2 resources are skipped',
    ])
      expect(stdout).toContain(words);
    expect([code, site.writes()]).toEqual([0, []]);
  });

  it.each([
    [['--unowned'], '--kind'],
    [['--unowned', '--kind', 'port', '--cluster-id', ID], '--cluster-id'],
    [['--kind', 'prot'], '"prot" is not a kind of resource'],
    [['--data'], '--kubeconfig'],
    [['--older-than', '24'], 'not a valid duration'],
    [['--kubeconfig', 'absent'], 'the file does not exist'],
    [['--kubeconfig', ''], 'is empty'],
  ])('refuses %j', async (flags, words) => {
    const site = await runningCluster();
    site.leakPort();
    const { code, stderr } = await site.run(['prune', '--yes', ...flags]);
    expect([code, stderr, site.writes()]).toEqual([2, expect.stringContaining(words), []]);
  });
});

describe('prune --unowned', () => {
  it('takes what is idle, old and of the named kinds, and that nothing keeps or refers to', async () => {
    const site = await runningCluster();
    const [idle, reserved] = [site.seed.floatingIp(), site.seed.floatingIp()];
    site.seed.floatingIp({ tags: ['cloudreap-keep'] });
    site.seed.floatingIp({ port_id: site.cluster.apiPort.id });
    site.cloud.seed().floatingIp();
    site.seed.volume();
    site.leakPort();
    site.kube.put([service('shop/soon', { loadBalancerIP: reserved.floating_ip_address })]);
    expectExit(await site.prune('--unowned', '--kind', 'floating-ip'), 0);
    expect(site.writes()).toEqual([expect.stringContaining(idle.id)]);
  });

  it('treats a volume as data, which a static PersistentVolume may need', async () => {
    const site = await runningCluster();
    const [volume, flags] = [site.seed.volume(), ['--unowned', '--kind', 'volume']];
    await site.expectFate(volume, 'holds data', ...flags);
    expect((await site.run(['prune', '--dry-run', '--data', ...flags])).entry(volume).reason).toContain(
      `may use it, and there is no kubeconfig for ${ID}`,
    );
    await site.expectFate(volume, 'goes', '--data', ...flags);
    site.kube.put([persistentVolume('static', csi('cinder', volume.id))]);
    await site.expectFate(volume, 'PersistentVolume static', '--data', ...flags);
  });
});

describe("a prune's saved plan", () => {
  it('takes only what it lists and is still an orphan', async () => {
    const site = await runningCluster();
    const [lost, rescued, file] = [site.leakVolume(), site.leakVolume(), site.file('plan.json')];
    await site.plan('--data', '--save-plan', file);
    expect(readFileSync(file, 'utf8')).not.toContain('simulated-kubernetes-token');
    expectSchema('saved-plan', JSON.parse(readFileSync(file, 'utf8')));
    const later = site.leakVolume();
    site.kube.put([persistentVolume('rescued', csi('cinder', rescued.id))]);
    expect((await site.run(['apply', file, '--dry-run', '--keep-data'])).report.outcome).toBe('nothing-found');
    const { code, report } = await site.run(['apply', file, '--yes']);
    expect([code, ...[lost, rescued, later].map(site.exists)]).toEqual([0, false, true, true]);
    expect(report.notes).toEqual([expect.stringContaining('PersistentVolume rescued')]);
  });

  it('takes no data once its kubeconfigs are left out or swapped', async () => {
    const site = await runningCluster();
    const file = site.file('plan.json');
    site.leakVolume();
    await site.plan('--cluster-id', ID, '--data', '--save-plan', file);
    expectExit(await site.run(['apply', file, '--yes', '--kubeconfig', (await site.neighbour()).kube.kubeconfig]), 2);
    writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, 'utf8')), kubeconfigs: [] }));
    await site.run(['apply', file, '--yes']);
    expect(site.writes()).toEqual([]);
  });
});

describe('audit', () => {
  it('lists orphans with their sizes and the prune that takes them', async () => {
    const site = await runningCluster();
    const [{ port, trunk }, volume, running] = [site.leakPort(), site.leakVolume(), site.leakServer('aaaaa', 'ACTIVE')];
    site.leakPort('young', site.cloud.seed());
    const byCloud = (await site.run(['audit'])).report;
    expect(byCloud.orphans.map(({ id }) => id)).toEqual([port.id, trunk.id]);
    expect(byCloud.orphans[0].command).toBe(
      `cloudreap prune --cluster-id ${ID} --provider openstack --region RegionOne`,
    );
    const { orphans, clusters } = (await site.run(['audit', ...site.asking, '--older-than', '2d'])).report;
    expect(orphans.find(({ id }) => id === volume.id)).toMatchObject({
      usage: { diskGb: 10 },
      ageSeconds: expect.closeTo((3 * DAY) / 1000, -3),
      command: expect.stringContaining('--older-than 2d --data'),
    });
    expect(orphans.find(({ id }) => id === running.server.id)).toEqual(
      expect.objectContaining({ reason: expect.stringContaining('running') }),
    );
    expect([clusters[0].orphans, site.writes()]).toEqual([4, []]);
  });

  it.each(['text', 'csv', 'markdown', 'html'])('does not call a cluster with orphans clean, in %s', async (format) => {
    const site = await runningCluster();
    const volume = site.leakVolume();
    const { stdout } = await cli(['audit', ...site.asking, '--format', format], site.io);
    for (const words of [volume.name, 'Found 1 orphan', '10 GB', 'cloudreap prune']) expect(stdout).toContain(words);
  });

  it('fails on the lists that are named, and a gap outranks them', async () => {
    const site = await runningCluster();
    site.leakService();
    const codeOf = async (...flags: string[]) => (await site.run(['audit', ...site.asking, ...flags])).code;
    expect([
      await codeOf(),
      await codeOf('--fail-on-leaks'),
      await codeOf('--fail-on', 'leaks,unowned'),
      await codeOf('--fail-on', 'leaks,orphans'),
      await codeOf('--fail-on', 'all'),
    ]).toEqual([0, 0, 0, 4, 2]);
    site.seed.floatingIp();
    expect(await codeOf('--fail-on', 'unowned')).toBe(4);
    site.kube.answer('services', () => json(403, {}));
    expect(await codeOf('--fail-on', 'unowned')).toBe(1);
  });
});

it('explain says what a prune makes of a resource', async () => {
  const site = await runningCluster();
  const [{ port }, volume] = [site.leakPort(), site.leakVolume()];
  expect((await site.run(['explain', port.id])).entry(port).orphan.state).toBe('planned');
  expect((await site.run(['explain', site.cluster.apiPort.id])).report.resources[0].orphan).toBeUndefined();
  site.kube.put([persistentVolume('pv', csi('cinder', volume.id))]);
  expect((await cli(['explain', volume.id, ...site.asking], site.io)).stdout).toMatch(
    /On prune +It is skipped\. PersistentVolume pv refers to it/,
  );
});
