// The cases in which "nothing refers to it" is a wrong reason. Each shows the resource going, and then its guard.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { parseAllDocuments } from 'yaml';
import * as k8s from '../../simulators/kubernetes/objects.ts';
import {
  capoDescription,
  CINDER_CLUSTER,
  providerIds,
  seedPersistentVolume,
  seedService,
} from '../../simulators/openstack/producers.ts';
import { json } from '../../simulators/shared/server.ts';
import { TEARDOWN_LISTS } from '../../src/kubernetes/teardown-kubeconfigs.ts';
import { expectExit, ID, OTHER, runningCluster, runningUpstream, simulatedKube } from './support.ts';

describe('a resource that is made before its reference', () => {
  it('stays while it is young, counted from its last change', async () => {
    const site = await runningCluster();
    const [young, touched] = [site.leakPort('aaaaa', site.cloud.seed({ ageMs: 3_600_000 })), site.leakPort()];
    await site.expectFate(young.port, 'the minimum age is 1d');
    await site.expectFate(young.port, 'goes', '--older-than', '30m');
    touched.trunk.updated_at = young.port.updated_at;
    await site.expectFate(touched.port, `stays: trunk ${touched.trunk.name} was last changed 1h ago`);
  });

  it("is known by its Machine's name, whatever its suffix", async () => {
    const site = await runningCluster();
    const [{ port }, similar] = [site.leakPort(), site.leakPort('b7x2kk')];
    port.name = `${ID}-worker-0-b7x2k-storage-1`;
    site.kube.put([k8s.machine(`${ID}-worker-0-b7x2k`)]);
    await site.expectFate(port, 'stays: Machine');
    await site.expectFate(similar.port, 'goes');
  });

  it('is known by the name of a server that has not bound it', async () => {
    const site = await runningCluster();
    const { port } = site.leakPort();
    site.seed.server({ name: `${ID}-worker-0-b7x2k`, ports: [site.seed.port(site.cluster.network)] });
    await site.expectFate(port, 'which still exists');
  });

  it.each([(uid: string) => `pvc-${uid}`, (uid: string) => `k8s-${uid.replaceAll('-', '').slice(0, 16)}`])(
    "is known by its claim's uid, as in %s",
    async (nameFor) => {
      const site = await runningCluster();
      const [{ metadata }] = site.kube.put([k8s.claim('shop/data')]);
      await site.expectFate(site.leakVolume(nameFor(metadata.uid)), 'stays: PersistentVolumeClaim shop/data', '--data');
      await site.expectFate(site.leakVolume(nameFor(site.seed.unusedId())), 'goes', '--data');
    },
  );

  it("is known by its Service's or Ingress's name, or by the uid in an old name", async () => {
    const site = await runningCluster();
    const [byName, byUid, ofIngress] = ['new', 'old', 'web'].map((name) => site.leakService(name));
    Object.assign(ofIngress, { name: `kube_ingress_${ID}_shop_web`, description: '', tags: [] });
    for (const one of [byName, byUid, ofIngress]) await site.expectFate(one, 'goes');
    const [{ metadata }] = site.kube.put([
      k8s.service('shop/renamed'),
      k8s.service('shop/new'),
      k8s.ingress('shop/web'),
    ]);
    byUid.name = `a${metadata.uid.replaceAll('-', '')}`.slice(0, 32);
    for (const one of [byName, byUid, ofIngress]) await site.expectFate(one, 'unlisted');
  });

  it('has Kubernetes listed only after the scan', async () => {
    const site = await runningCluster();
    let cloudRequests: number | undefined;
    site.kube.answer('apis', () => void (cloudRequests ??= site.front.log.length));
    await site.plan();
    expect(cloudRequests).toBe(site.front.log.length);
  });

  it('is spared by a reference that appears after the plan', async () => {
    const site = await runningCluster();
    const [{ port, trunk }, loadBalancer, other] = [site.leakPort(), site.leakService(), site.leakPort('c5v9m')];
    let readings = 0;
    site.kube.answer(
      'apis',
      () => void site.kube.put(++readings === 2 ? [k8s.machine(`${ID}-worker-0-b7x2k`), k8s.service('shop/gone')] : []),
    );
    const result = await site.prune();
    expectExit(result, 0);
    expect([port, trunk, loadBalancer, other.port].map(site.exists)).toEqual([true, true, true, false]);
    expect(result.entry(loadBalancer)).toMatchObject({ state: 'stays', spared: true });
    expect(site.writes()).toEqual([
      expect.stringContaining(`${other.port.id}/tags/cloudreap-prune`),
      expect.stringContaining(other.trunk.id),
      expect.stringContaining(other.port.id),
    ]);
  });

  it('is spared by a server that starts, or that binds it, after the plan', async () => {
    const site = await runningCluster();
    const [stopped, { port }] = [site.leakServer(), site.leakPort()];
    let readings = 0;
    site.kube.answer('apis', () => {
      if (++readings !== 2) return undefined;
      stopped.server.status = 'ACTIVE';
      site.cloud.seed().server({ name: 'newcomer', ports: [port] });
    });
    expectExit(await site.prune(), 0);
    expect(site.writes()).toEqual([]);
  });
});

describe('every object is a root', () => {
  const cinder = (volumeID: string) => ({ cinder: { volumeID } });
  it.each([
    ['a Released volume', ({ id }) => k8s.persistentVolume('pv', k8s.csi('cinder.csi.openstack.org', id))],
    ['a migrated volume', ({ id }) => k8s.persistentVolume('pv', cinder(id), 'Failed')],
    [
      'a driver under another name',
      ({ id }) => k8s.persistentVolume('pv', k8s.csi('storage.example.com', id.toUpperCase())),
    ],
    ['a static handle', ({ name }) => k8s.persistentVolume('pv', k8s.csi('x', 'any text', { shareName: name }))],
    ['a handle of several parts', ({ name }) => k8s.persistentVolume('pv', k8s.csi('x', `group#${name}##`))],
    ['a pod', ({ id }) => k8s.pod('shop/app', cinder(id))],
    ['a workload that is scaled to zero', ({ id }) => k8s.idleDeployment('shop/app', cinder(id))],
  ])('%s', async (_, objectFor) => {
    const site = await runningCluster();
    const volume = site.leakVolume('ledger');
    await site.expectFate(volume, 'goes', '--data');
    site.kube.put([objectFor(volume)]);
    await site.expectFate(volume, 'refers to it', '--data');
  });

  it("a pod's inline CSI volume", async () => {
    const site = await runningCluster();
    const [{ metadata }] = site.kube.put([k8s.pod('shop/app', { csi: { driver: 'cinder.csi.openstack.org' } })]);
    const volume = site.leakVolume(`ephemeral-csi-${createHash('sha256').update(`${metadata.uid}data`).digest('hex')}`);
    await site.expectFate(volume, 'Pod shop/app', '--data');
  });
});

describe('data', () => {
  it('goes at the prompt, and never with --yes alone or without --data', async () => {
    const site = await runningCluster();
    const volume = site.leakVolume();
    expectExit(await site.prune('--data'), 2);
    expectExit(await site.run(['prune', '--data', ...site.asking]), 2);
    expect((await site.prune()).entry(volume)).toMatchObject({ state: 'stays', remedy: 'use --data to delete it' });
    expectExit(await site.run(['prune', '--data', ...site.asking], { answer: 'yes' }), 2);
    expect(site.writes()).toEqual([]);
    const { code, stderr } = await site.run(['prune', '--data', ...site.asking], { answer: 'prune' });
    expect([code, site.exists(volume), stderr]).toEqual([0, false, expect.stringContaining(volume.name)]);
  });

  it('stays with a snapshot or a backup, and those are only reported', async () => {
    const site = await runningCluster();
    const [one, two] = [site.leakVolume(), site.leakVolume()];
    const snapshot = site.seed.snapshot(one, { name: 'nightly', metadata: { [CINDER_CLUSTER]: ID } });
    site.seed.backup(two, { name: 'weekly' });
    site.kube.put([k8s.snapshotContent('another', 'x')]);
    await site.expectFate(one, 'snapshot nightly was created from it', '--data');
    await site.expectFate(two, 'backup weekly was created from it', '--data');
    await site.expectFate(snapshot, 'prune never deletes snapshots or backups', '--data');
    site.kube.put([k8s.snapshotContent('its', snapshot.id)]);
    await site.expectFate(snapshot, 'unlisted', '--data');
  });

  it.each(['velero.io/backup', 'cloudreap-keep'])('stays with the mark %s', async (key) => {
    const site = await runningCluster();
    const volume = site.leakVolume();
    volume.metadata[key] = 'nightly';
    await site.expectFate(volume, `has the tag ${key}`, '--data');
  });

  it('stays while it is attached, while a neighbour has no kubeconfig, and when it has moved there', async () => {
    const site = await runningCluster();
    const [volume, attached] = [site.leakVolume(), site.leakVolume()];
    const neighbour = await site.neighbour();
    site.seed.attach(attached, neighbour.masters[0].server);
    const both = ['--data', '--cluster-id', ID, '--kubeconfig', neighbour.kube.kubeconfig];
    await site.expectFate(volume, `may use it, and there is no kubeconfig for ${OTHER}`, '--data');
    await site.expectFate(volume, 'goes', ...both);
    await site.expectFate(attached, 'has the status in-use', ...both);
    neighbour.kube.put([k8s.persistentVolume('moved', k8s.csi('cinder', volume.id))]);
    await site.expectFate(volume, `PersistentVolume moved of ${OTHER}`, ...both);
  });

  it('keeps the machine that it is attached to', async () => {
    const site = await runningCluster();
    const [{ server, port }, volume] = [site.leakServer(), site.leakVolume()];
    await site.expectFate(server, 'goes');
    site.seed.attach(volume, server);
    await site.expectFate(port, 'is attached to');
  });
});

describe('after a restore of etcd', () => {
  it('a running server is only reported', async () => {
    const site = await runningCluster();
    await site.expectFate(site.leakServer('aaaaa', 'ERROR').server, 'goes');
    await site.expectFate(site.leakServer('bbbbb', 'ACTIVE').port, 'it is running');
  });

  it('a load balancer with a healthy member stays, with its address', async () => {
    const site = await runningCluster();
    const loadBalancer = site.leakService();
    const member = site.seed.member(site.cloud.tables.pool.all()[0], site.cluster.workers[0].port.fixed_ips[0]);
    member.operating_status = 'ERROR';
    await site.expectFate(loadBalancer, 'goes');
    member.operating_status = 'ONLINE';
    await site.expectFate(site.cloud.tables.floatingIp.all()[0], 'has a healthy member');
  });
});

describe('machines', () => {
  it.each([
    ['a Machine whose Node has not joined', ({ id }) => k8s.machine('renamed', `openstack://RegionOne/${id}`)],
    ['a Node that the user made', ({ name }) => k8s.node(`${name}.example.com`)],
    ['a bastion', ({ id }) => k8s.openStackServer('team/bastion', id)],
  ])('stay as %s', async (_, objectFor) => {
    const site = await runningCluster();
    const { server, trunk } = site.leakServer();
    site.kube.put([objectFor(server)]);
    await site.expectFate(trunk, 'refers to it');
  });

  it('get no verdict, nor do their ports, without a Machine API', async () => {
    const site = await runningCluster();
    const [{ server }, { port }, loadBalancer] = [site.leakServer(), site.leakPort(), site.leakService()];
    const kube = await simulatedKube(
      k8s.openshift(ID, providerIds(site.cluster)).filter(({ kind }) => kind !== 'Machine'),
    );
    const { code, entry, report } = await site.run(['prune', '--dry-run', '--kubeconfig', kube.kubeconfig]);
    expect([code, ...[server, port, loadBalancer].map((one) => entry(one).state)]).toEqual([
      1,
      'held',
      'held',
      'planned',
    ]);
    expect(report.gaps).toMatchObject([{ scope: `Machines of ${ID}` }]);
  });

  it('get no verdict while the install is under way', async () => {
    const site = await runningCluster();
    const { port } = site.leakPort();
    site.seed.server({
      name: `${ID}-bootstrap`,
      ports: [site.seed.port(site.cluster.network)],
      metadata: { openshiftClusterID: ID },
    });
    await site.expectFate(port, 'its cluster is still installing');
    site.kube.put([k8s.clusterVersion('Completed')]);
    await site.expectFate(port, 'goes');
    site.kube.put([k8s.clusterVersion('Partial')]);
    await site.expectFate(port, 'its cluster is still installing');
  });

  it('never take a VIP port, a subport, a port of Kuryr or a port that a floating IP leads to', async () => {
    const site = await runningCluster();
    const { network } = site.cluster;
    const [reached, parent] = [
      site.leakPort('aaaaa'),
      site.seed.port(network, {
        name: `${ID}-worker-0-bbbbb-0`,
        description: capoDescription(`openshift-machine-api-${ID}`),
      }),
    ];
    site.seed.floatingIp({ port_id: reached.port.id });
    site.seed.trunk(parent, {}, [
      site.seed.port(network, { name: 'kuryr-pool-port', tags: [`openshiftClusterID=${ID}`] }),
    ]);
    site.seed.port(network, { name: 'users-spare' });
    const { report } = await site.plan();
    expect([report.outcome, report.resources.length]).toEqual(['nothing-found', 4]);
  });
});

describe('with Cluster API', () => {
  it('no machine is judged without the management cluster, or while the Cluster is paused', async () => {
    const { site, own, management, plan, managed } = await runningUpstream();
    const port = own.portOf('demo-md-0-b7x2k');
    expect((await plan()).entry(port).state).toBe('held');
    expect((await plan(...managed)).entry(port).state).toBe('planned');
    management.answer('machines', () => json(403, {}));
    expect((await plan(...managed)).entry(port).state).toBe('held');
    const alone = await site.run(['prune', '--dry-run', ...managed]);
    expect(alone.entry(port).state).toBe('held');
    management.front.middleware.length = 0;
    management.put([k8s.upstreamCluster('team1/demo', { paused: true })]);
    expect((await plan(...managed)).entry(port).reason).toContain('paused');
  });

  it("a port stays while it alone shows whose a machine's disk is", async () => {
    const { site, own, plan, managed } = await runningUpstream();
    const port = own.portOf('demo-md-0-b7x2k');
    const root = site.cloud
      .seed()
      .volume({ name: 'demo-md-0-b7x2k-root', description: 'Root volume for demo-md-0-b7x2k' });
    expect((await plan(...managed)).entry(port).reason).toContain('is linked to the cluster only through');
    const { entry } = await plan(...managed, '--older-than', '0');
    expect([entry(port).state, entry(root).state]).toEqual(['planned', 'planned']);
  });

  it('nothing is judged under a name that two clusters have', async () => {
    const { site, make, own, plan } = await runningUpstream();
    const loadBalancer = seedService(site.seed, 'demo', own.subnet, 'shop', 'gone');
    expect((await plan('--alias', 'demo')).entry(loadBalancer).state).toBe('planned');
    make('team2');
    expect((await plan('--alias', 'demo')).entry(loadBalancer).reason).toContain('other clusters can also use');
  });
});

describe('a resource is judged by the cluster whose mark it bears', () => {
  it("so a hosted control plane's are the management cluster's to judge", async () => {
    const site = await runningCluster();
    const management = await site.neighbour();
    const [etcd, api] = [
      seedPersistentVolume(site.seed, OTHER, 'etcd'),
      seedService(site.seed, OTHER, management.subnet, 'clusters-prod', 'kube-apiserver'),
    ];
    await site.expectFate(etcd, 'needs a kubeconfig to check whether the cluster still uses it', '--data');
    await site.expectFate(api, 'unlisted');
  });

  it("so a neighbour's Service of the same name spares nothing", async () => {
    const site = await runningCluster();
    const { kube } = await site.neighbour();
    kube.put([k8s.service('shop/gone')]);
    await site.expectFate(site.leakService(), 'goes', '--kubeconfig', kube.kubeconfig);
  });

  it('so one under the name kubernetes is judged only while no neighbour may have that name too', async () => {
    const site = await runningCluster();
    const loadBalancer = site.leakService('gone', 'kubernetes');
    await site.expectFate(loadBalancer, 'goes');
    await site.neighbour();
    await site.expectFate(loadBalancer, 'other clusters can also use');
  });
});

describe('an address', () => {
  it.each([
    (address: string) => k8s.service('shop/heir', { loadBalancerIP: address }),
    (address: string) => k8s.service('shop/heir', {}, address),
    (address: string) =>
      k8s.annotated(k8s.service('shop/heir'), { 'loadbalancer.openstack.org/load-balancer-address': address }),
  ])('that another Service uses keeps its load balancer (%#)', async (objectFor) => {
    const site = await runningCluster();
    const loadBalancer = site.leakService();
    site.kube.put([objectFor(site.cloud.tables.floatingIp.all()[0].floating_ip_address)]);
    await site.expectFate(loadBalancer, 'unlisted');
  });

  it('that is unbound is only reported, so a bound one goes before its load balancer', async () => {
    const site = await runningCluster();
    const loadBalancer = site.leakService();
    const kept = site.seed.floatingIp({
      description: `Floating IP for Kubernetes external service shop/kept from cluster ${ID}`,
    });
    const { entry } = await site.prune();
    expect(entry(kept).reason).toContain('kept on purpose');
    expect(site.writes()).toEqual([expect.stringContaining('/floatingips/'), expect.stringContaining(loadBalancer.id)]);
  });
});

describe('a list that cannot be trusted is a gap', () => {
  const page = (metadata: object, items: object[] = []) => json(200, { metadata, items });
  it.each([
    ['refused', 'services', () => json(403, { message: 'forbidden' })],
    ['filtered', 'services', () => page({})],
    ['missing', 'machines', () => ({ status: 404, body: '404 page not found' })],
    ['cut short', 'machines', () => page({ remainingItemCount: 3 })],
    ['half sent', 'nodes', () => ({ status: 200, body: '{"metadata": {}, "items": [' })],
    ['a login page', 'apis', () => ({ status: 200, body: '<html>Log in</html>' })],
    ['expiring for ever', 'machines', () => json(410, { reason: 'Expired' })],
  ])('%s', async (_, plural, reply) => {
    const site = await runningCluster();
    const { port } = site.leakPort();
    site.kube.answer(plural, reply);
    const { code, entry, report } = await site.prune();
    expect([code, entry(port).state, report.gaps[0].service, site.writes()]).toEqual([1, 'held', 'kubernetes', []]);
  });

  it('as is an API server that does not answer, from the start or only later', async () => {
    const site = await runningCluster();
    site.leakPort();
    site.leakService();
    let readings = 0;
    site.kube.answer('apis', () => (++readings > 1 ? json(401, {}) : undefined));
    expectExit(await site.prune(), 1);
    expectExit(await site.prune(), 1);
    expect(site.writes()).toEqual([]);
  });

  it('but one that expires starts again, and none is narrowed or stale', async () => {
    const site = await runningCluster();
    const volume = site.leakVolume();
    const many = Array.from({ length: 600 }, (_, index) =>
      k8s.persistentVolume(`a-${index}`, k8s.csi('x', `${index}`)),
    );
    site.kube.put([...many, k8s.persistentVolume('z', k8s.csi('x', volume.id))]);
    let expired = 0;
    site.kube.answer('persistentvolumes', ({ url }) =>
      url.searchParams.has('continue') && !expired++ ? json(410, {}) : undefined,
    );
    expect((await site.expectFate(volume, 'PersistentVolume z', '--data')).gaps).toEqual([]);
    const { log } = site.kube.front;
    expect(new Set(log.flatMap(({ url }) => [...url.searchParams.keys()]))).toEqual(new Set(['limit', 'continue']));
    expect(log.filter(({ url, write }) => write || /\/namespaces\/.+\//.test(url.pathname))).toEqual([]);
  });

  it('as is a cloud that does not show every machine', async () => {
    const site = await runningCluster();
    const { port } = site.leakPort();
    site.front.middleware.push(async (exchange, next) => (exchange.service === 'compute' ? json(403, {}) : next()));
    expectExit(await site.prune(), 1);
    await site.prune('--skip', 'compute');
    expect([site.exists(port), site.writes()]).toEqual([true, []]);
  });
});

describe('a kubeconfig', () => {
  it("of another cluster is refused with that cluster's name", async () => {
    const site = await runningCluster();
    site.leakPort();
    const elsewhere = await simulatedKube(k8s.openshift('far-x7k2p', [['far', 'openstack:///far']]));
    const impostor = await site.neighbour();
    const refusal = async (kubeconfig: string) => {
      const result = await site.run(['prune', '--cluster-id', ID, '--yes', '--kubeconfig', kubeconfig]);
      expectExit(result, 2);
      return result.stderr;
    };
    expect(await refusal(elsewhere.kubeconfig)).toContain('reports the cluster far-x7k2p');
    expect(await refusal(impostor.kube.kubeconfig)).toContain(`is for ${OTHER}`);
    impostor.kube.put([k8s.infrastructure(ID)]);
    expect(await refusal(impostor.kube.kubeconfig)).toContain(`lists Nodes that are machines of cluster ${OTHER}`);
    expect(await refusal((await simulatedKube([k8s.infrastructure(ID)])).kubeconfig)).toContain('lists no Nodes');
    expect(site.writes()).toEqual([]);
  });

  it('needs exactly the rights of the shipped role', () => {
    const [, role] = parseAllDocuments(readFileSync(new URL('../../deploy/prune/rbac.yaml', import.meta.url), 'utf8'));
    const granted = role
      .toJS()
      .rules.flatMap(({ apiGroups, resources, verbs }) =>
        verbs.includes('list') ? resources.map((name) => `${apiGroups[0]}/${name}`) : [],
      );
    expect(granted.sort()).toEqual(TEARDOWN_LISTS.map(({ group, plural }) => `${group}/${plural}`).sort());
  });
});
