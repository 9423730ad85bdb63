// What the controllers made under their own name, which a neighbour's controllers can have too.
import { randomUUID } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { addCluster, addFrontend } from '../../simulators/azure/cluster.ts';
import { forService, owned, ref } from '../../simulators/azure/parts.ts';
import * as k8s from '../../simulators/kubernetes/objects.ts';
import { clusterTag, seedPersistentVolume, seedService } from '../../simulators/openstack/producers.ts';
import { json } from '../../simulators/shared/server.ts';
import {
  daysAgo,
  expectExit,
  ID,
  OTHER,
  runningCluster,
  runningOnAzure,
  runningOnVsphere,
  runningUpstream,
} from './support.ts';

function addMember({ seed, cloud }, port) {
  const member = seed.member(cloud.tables.pool.all().at(-1), port.fixed_ips[0]);
  member.operating_status = 'ERROR';
}

function provision(uid: string, id: string) {
  return [k8s.boundClaim('db/live', uid), k8s.persistentVolume(`pvc-${uid}`, k8s.csi('driver', id), 'Bound')];
}

describe.each(['demo', 'kubernetes', 'my-cluster'])('a load balancer under the name %s', (name) => {
  it("that serves only this cluster's nodes is deleted with its address, and a live Service's stays", async () => {
    const { site, make, own, workload, asking } = await runningUpstream();
    const neighbour = make('team2');
    const [dead, live, theirs] = [
      ['gone', own],
      ['live', own],
      ['front', neighbour],
    ].map(([service, home]: any) => {
      const loadBalancer = seedService(site.seed, name, home.subnet, 'web', service);
      addMember(site, home.port);
      return [loadBalancer, site.cloud.tables.floatingIp.all().at(-1)];
    });
    workload.put([k8s.service('web/live')]);
    const result = await site.run(['prune', '--yes', ...asking]);
    expectExit(result, 0);
    expect([...dead, ...live, ...theirs].map(site.exists)).toEqual([false, false, true, true, true, true]);
    expect(result.stdout).not.toContain(theirs[0].id);
  });

  // https://github.com/kubernetes/cloud-provider-openstack/issues/2624
  it("stays on this cluster's network once a neighbour has taken it over", async () => {
    const { site, make, own, plan } = await runningUpstream();
    const neighbour = make('team2');
    const loadBalancer = seedService(site.seed, name, own.subnet, 'web', 'front');
    addMember(site, neighbour.port);
    const { entry, code } = await plan('--kubeconfig', (await neighbour.startKube()).kubeconfig);
    expect([code, entry(loadBalancer)?.state ?? 'stays']).toEqual([0, 'stays']);
  });
});

it("a node's second port shows whose a load balancer and a group are, although it has no mark of the cluster", async () => {
  const { site, make, own, asking } = await runningUpstream();
  make('team2');
  const description = 'Security Group for web/gone Service LoadBalancer in cluster demo';
  const group = site.seed.securityGroup({ name: `lb-sg-${randomUUID()}-web-gone`, description });
  const port = site.seed.port(own.network, { name: `${own.server.name}-storage`, description: 'storage' });
  const groups = [...own.port.security_groups];
  Object.assign(port, {
    device_id: own.server.id,
    device_owner: 'compute:nova',
    security_groups: [...groups, group.id],
  });
  const loadBalancer = seedService(site.seed, 'demo', own.subnet, 'web', 'gone');
  addMember(site, port);
  expectExit(await site.run(['prune', '--yes', ...asking]), 0);
  expect([site.exists(loadBalancer), site.exists(group), port.security_groups]).toEqual([false, false, groups]);
});

it("a load balancer that was renamed to the cluster's id is its own, whatever its description says", async () => {
  const site = await runningCluster();
  await site.neighbour();
  const loadBalancer = site.leakService('old');
  loadBalancer.description = 'Kubernetes external service shop/old from cluster kubernetes';
  await site.expectFate(loadBalancer, 'goes');
});

describe("a load balancer with no member on this cluster's network", () => {
  it.each(['demo', 'kubernetes'])(
    "needs a neighbour's kubeconfig under the name %s, whose Services' names then count",
    async (name) => {
      const { site, make, own, plan } = await runningUpstream();
      const loadBalancer = seedService(site.seed, name, own.subnet, 'web', 'front');
      expect((await plan(...site.asking)).entry(loadBalancer).state).toBe('planned');
      const neighbour = await make('team2').startKube();
      expect((await plan(...site.asking)).entry(loadBalancer)).toMatchObject({
        state: 'stays',
        remedy: 'add a --kubeconfig for team2-demo',
      });
      expect((await plan(...site.asking, '--kubeconfig', neighbour.kubeconfig)).entry(loadBalancer).state).toBe(
        'planned',
      );
      neighbour.put([k8s.service('web/front')]);
      expect((await plan(...site.asking, '--kubeconfig', neighbour.kubeconfig)).entry(loadBalancer)).toBeUndefined();
    },
  );

  it.each(['demo', 'kubernetes'])(
    "under the name %s waits while a neighbour's Services cannot be listed",
    async (name) => {
      const { site, make, own, plan } = await runningUpstream();
      const loadBalancer = seedService(site.seed, name, own.subnet, 'web', 'front');
      const neighbour = await make('team2').startKube();
      neighbour.answer('services', () => json(403, {}));
      const { code, entry } = await plan(...site.asking, '--kubeconfig', neighbour.kubeconfig);
      expect([code, entry(loadBalancer).state]).toEqual([1, 'held']);
    },
  );

  it("is not judged under a name that nothing shows to be this cluster's", async () => {
    const { site, own, plan } = await runningUpstream();
    seedService(site.seed, 'guest', own.subnet, 'web', 'front');
    expect((await plan()).report.resources).toEqual([]);
  });
});

describe('a detached volume', () => {
  it("under the cluster's bare name is an orphan, unless a neighbour has that name too", async () => {
    const { site, make, asking, plan } = await runningUpstream();
    const volume = seedPersistentVolume(site.seed, 'demo', 'pvc-lost');
    const everyCluster = ['--data', ...site.asking];
    expect((await plan(...everyCluster)).entry(volume).state).toBe('planned');
    expect((await site.run(['audit', ...asking, ...site.asking])).report.orphans).toMatchObject([
      { id: volume.id, cluster: 'team1-demo' },
    ]);

    const neighbour = await make('team2').startKube();
    const { report } = await plan(...everyCluster, '--kubeconfig', neighbour.kubeconfig);
    expect((await plan()).report.notes).toEqual([]);
    expect(report.resources).toEqual([]);
    expect(report.notes).toEqual([
      'skipped volume pvc-lost for cluster team1-demo, because team2-demo may also use the controller name "demo"',
    ]);
  });

  it.each(['kubernetes', 'my-cluster'])('under the name %s is an orphan once a claim shows that name', async (name) => {
    const site = await runningCluster();
    const uid = randomUUID();
    const [lost, live] = [randomUUID(), uid].map((claim) => seedPersistentVolume(site.seed, name, `pvc-${claim}`));
    // A volume that was adopted from another cluster says nothing about this one's driver.
    site.kube.put([k8s.persistentVolume('adopted', k8s.csi('driver', live.id))]);
    await site.expectFate(lost, 'unlisted', '--data');
    site.kube.put(provision(uid, live.id));
    await site.expectFate(live, 'refers to it', '--data');
    expectExit(await site.plan('--data', '--save-plan', site.file('plan.json')), 0);
    expectExit(await site.run(['apply', site.file('plan.json'), '--yes']), 0);
    expect([lost, live].map(site.exists)).toEqual([false, true]);
  });

  it('under the default name may belong to any machine that no cluster owns', async () => {
    const site = await runningCluster();
    const uid = randomUUID();
    const [lost, live] = [randomUUID(), uid].map((claim) =>
      seedPersistentVolume(site.seed, 'kubernetes', `pvc-${claim}`),
    );
    site.kube.put(provision(uid, live.id));
    site.seed.server({ name: 'kubespray-1', ports: [site.seed.port(site.seed.network({ name: 'other' }))] });
    const { notes } = await site.expectFate(lost, 'unlisted', '--data');
    expect(notes).toEqual([expect.stringContaining('server kubespray-1 may also use')]);
  });

  it.each(['kubernetes', 'my-cluster'])(
    'under the name %s is not judged because a sibling was moved here',
    async (name) => {
      const site = await runningCluster();
      const [waiting, moved] = [1, 2].map(() => seedPersistentVolume(site.seed, name, `pvc-${randomUUID()}`));
      Object.assign(moved.metadata, {
        'csi.storage.k8s.io/pvc/namespace': 'db',
        'csi.storage.k8s.io/pvc/name': 'live',
      });
      // A restore keeps the names of the PersistentVolume and of its claim, and gives the claim a new uid.
      site.kube.put([
        k8s.boundClaim('db/live', randomUUID(), moved.name),
        k8s.persistentVolume(moved.name, k8s.csi('driver', moved.id), 'Bound'),
      ]);
      await site.expectFate(waiting, 'unlisted', '--data');
    },
  );

  it('under the default name may belong to a cluster that has no machine now', async () => {
    const site = await runningCluster();
    const uid = randomUUID();
    const [lost, live] = [randomUUID(), uid].map((claim) =>
      seedPersistentVolume(site.seed, 'kubernetes', `pvc-${claim}`),
    );
    site.kube.put(provision(uid, live.id));
    site.seed.network({ name: `${OTHER}-openshift`, tags: [clusterTag(OTHER)] });
    const { notes } = await site.expectFate(lost, 'unlisted', '--data');
    expect(notes).toEqual([expect.stringContaining(`${OTHER} may also use`)]);
  });

  it.each(['kubernetes', 'my-cluster'])(
    "under the name %s is left if another cluster's teardown tagged one as suspected",
    async (name) => {
      const site = await runningCluster();
      const uid = randomUUID();
      const [tagged, sibling, live] = [randomUUID(), randomUUID(), uid].map((claim) =>
        seedPersistentVolume(site.seed, name, `pvc-${claim}`),
      );
      site.kube.put(provision(uid, live.id));
      tagged.metadata['cloudreap-suspected'] = OTHER;
      for (const volume of [tagged, sibling]) await site.expectFate(volume, 'unlisted', '--data');
      tagged.metadata['cloudreap-suspected'] = ID;
      await site.expectFate(tagged, 'unlisted', '--data');
      await site.expectFate(sibling, 'goes', '--data');
    },
  );

  it("under another cluster's infra id is never this one's, even if it has adopted a sibling", async () => {
    const site = await runningCluster();
    const uid = randomUUID();
    const [left, moved] = [randomUUID(), uid].map((claim) =>
      seedPersistentVolume(site.seed, 'old-x7k2p', `pvc-${claim}`),
    );
    site.kube.put(provision(uid, moved.id));
    await site.expectFate(left, 'unlisted', '--data');
  });

  it('is kept with its cluster', async () => {
    const { site, plan } = await runningUpstream();
    const volume = seedPersistentVolume(site.seed, 'demo', 'pvc-lost');
    expectExit(await site.run(['keep', 'team1-demo']), 0);
    expect((await plan('--data', ...site.asking)).entry(volume).reason).toContain(
      'which covers all of cluster team1-demo',
    );
  });

  it("on vSphere is judged under the driver's own cluster id", async () => {
    const { state, kube, asking, run } = await runningOnVsphere();
    const uid = randomUUID();
    const [lost, live, foreign] = [
      [randomUUID(), 'cns-one'],
      [uid, 'cns-one'],
      [randomUUID(), 'cns-two'],
    ].map(([claim, name]) => state.volume(`pvc-${claim}`, { clusters: [name], createdAt: daysAgo(3) }));
    kube.put(provision(uid, live));
    const { entry } = await run(['prune', '--dry-run', '--data', ...asking]);
    expect([lost, live, foreign].map((id) => entry({ id })?.state)).toEqual(['planned', 'stays', undefined]);
  });
});

it("on Azure, the default name is judged in the cluster's own resource group", async () => {
  const { cloud, cluster, asking, run } = await runningOnAzure();
  const { group, subnets } = cluster;
  const [idle, bound] = ['web/idle', 'web/gone'].map((service, index) =>
    group.add(`Network/publicIPAddresses/kubernetes-a${String(index).repeat(31)}`, forService('kubernetes', service), {
      ipAddress: `203.0.113.${index}`,
    }),
  );
  const loadBalancer = group.add(
    'Network/loadBalancers/kubernetes',
    {},
    {
      frontendIPConfigurations: [{ name: 'outbound', properties: {} }],
      backendAddressPools: [{ name: 'kubernetes', properties: {} }],
    },
  );
  addFrontend(cloud, loadBalancer, randomUUID(), { publicIPAddress: ref(bound) });
  const pools = [`${loadBalancer}/backendAddressPools/kubernetes`];
  group.machine(`${ID}-worker-centralus2-b7x2k`, { tags: owned(ID), subnet: subnets[1], pools });
  const listStates = async () => {
    const { entry } = await run(['prune', '--dry-run', '--cluster-id', ID, ...asking]);
    return [idle, bound].map((id) => entry({ id }).state);
  };
  expect(await listStates()).toEqual(['planned', 'planned']);
  addCluster(cloud, { id: OTHER, workers: 1, volumes: 0 });
  expect(await listStates()).toEqual(['stays', 'planned']);
});

it("nothing under a controller's name is judged without the cluster's own kubeconfig", async () => {
  const { site, own } = await runningUpstream();
  seedService(site.seed, 'demo', own.subnet, 'web', 'gone');
  addMember(site, own.port);
  expect((await site.plan()).report.resources).toEqual([]);
});
