// What only the management cluster of Cluster API on OpenStack can tell.
import { describe, expect, it } from 'vitest';
import * as k8s from '../../simulators/kubernetes/objects.ts';
import { capoDescription, clusterTag, seedPersistentVolume } from '../../simulators/openstack/producers.ts';
import { json } from '../../simulators/shared/server.ts';
import { expectExit, ID, runningCluster, runningUpstream } from './support.ts';

describe('a machine that is waiting for its server', () => {
  const MACHINE = 'demo-md-0-b2c4d-wait7';

  it("keeps its parts unless the management cluster's kubeconfig shows that it is gone", async () => {
    const { site, own, management, managed } = await runningUpstream();
    const port = own.portOf(MACHINE);
    const root = site.seed.volume({ name: `${MACHINE}-root`, description: `Root volume for ${MACHINE}` });
    const parts = [port, site.seed.trunk(port, { name: port.name, description: port.description }), root];
    const prune = ['prune', '--cluster-id', 'team1-demo', '--older-than', '0', '--yes'];

    const alone = await site.run(prune);
    expectExit(alone, 0);
    expect(parts.map((one) => alone.entry(one).remedy)).toEqual(
      parts.map(() => 'add a --kubeconfig for the management cluster'),
    );
    expect((await site.run(['audit'])).report.orphans).toEqual([]);
    management.put([k8s.upstreamMachine(`team1/${MACHINE}`, 'demo')]);
    expectExit(await site.run([...prune, ...managed]), 0);
    expect(site.writes()).toEqual([]);

    const gone = own.portOf('demo-md-0-b2c4d-x7k2p');
    expectExit(await site.run([...prune, ...managed]), 0);
    expect([...parts, gone].map(site.exists)).toEqual([true, true, true, false]);
  });

  it("may be a hosted OpenShift cluster's, but not the installer's or the Machine API's", async () => {
    const site = await runningCluster();
    const [hosted, installers] = ['pool-x7k2p', 'master-2'].map((machine) =>
      site.seed.port(site.cluster.network, {
        name: `${ID}-${machine}-0`,
        description: capoDescription(ID),
        tags: [clusterTag(ID)],
      }),
    );
    const { port } = site.leakPort();
    const { entry } = await site.run(['prune', '--dry-run']);
    expect([hosted, installers, port].map((one) => entry(one).state)).toEqual(['stays', 'planned', 'planned']);
  });
});

describe('a server that failed to boot', () => {
  const MACHINE = 'demo-md-0-b2c4d-x7k2p';

  async function withFailedBoot() {
    const upstream = await runningUpstream();
    const { site, own, asking, managed } = upstream;
    const port = own.portOf(MACHINE);
    const server = Object.assign(site.seed.server({ name: MACHINE, ports: [] }), { status: 'ERROR' });
    return {
      ...upstream,
      port,
      server,
      prune: (...flags: string[]) => site.run(['prune', '--yes', ...asking, ...managed, ...flags]),
    };
  }

  it('is deleted together with its unbound port', async () => {
    const { site, port, server, prune } = await withFailedBoot();
    expectExit(await prune(), 0);
    expect([server, port].map(site.exists)).toEqual([false, false]);
  });

  it('keeps its port for as long as it stays itself', async () => {
    const { site, management, server, prune } = await withFailedBoot();
    expectExit(await prune('--kind', 'port'), 0);
    server.metadata = { 'cloudreap-keep': 'true' };
    expectExit(await prune(), 0);
    server.metadata = {};
    management.put([k8s.upstreamMachine(`team1/${MACHINE}`, 'demo')]);
    expectExit(await prune(), 0);
    expect(site.writes()).toEqual([]);
  });

  it("is still known as the cluster's if a run ends after its port", async () => {
    const { site, port, server, prune } = await withFailedBoot();
    site.front.middleware.push(async ({ method, url }, next) =>
      method === 'DELETE' && url.pathname.includes('/servers/') ? json(403, {}) : next(),
    );
    expectExit(await prune(), 1);
    expect([server, port].map(site.exists)).toEqual([true, false]);
    site.front.middleware.length = 0;
    expectExit(await prune('--older-than', '0'), 0);
    expect([server, port].map(site.exists)).toEqual([false, false]);
  });
});

// https://github.com/SovereignCloudStack/k8s-cluster-api-provider/issues/480
describe('an idle floating IP', () => {
  const description = capoDescription('team1-demo');

  it('is reported, and is deleted only with the kubeconfigs of the cluster and of its management cluster', async () => {
    const { site, own, asking, managed } = await runningUpstream();
    const idle = site.seed.floatingIp({ description });
    const bound = site.seed.floatingIp({ description, port_id: own.port.id });
    for (const flags of [[], asking, managed]) {
      const { report } = await site.run(['audit', ...flags]);
      expect(report.orphans).toMatchObject([{ id: idle.id, type: 'address', reason: expect.any(String) }]);
      const result = await site.run(['prune', '--yes', ...flags]);
      expect([result.code, result.entry(idle).state, site.writes()]).toEqual([0, 'stays', []]);
    }
    expectExit(await site.run(['prune', '--yes', ...asking, ...managed]), 0);
    expect([idle, bound].map(site.exists)).toEqual([false, true]);
  });

  it.each([
    ["the bastion's", (address: string) => k8s.openStackCluster('team1/demo', { bastion: { floatingIP: address } })],
    ["the API's in v1beta1", (address: string) => k8s.openStackCluster('team1/demo', { apiServerFloatingIP: address })],
    [
      "the API's in v1beta2",
      (address: string) => k8s.openStackCluster('team1/demo', { apiServer: { floatingIP: address } }),
    ],
    ['an endpoint', (host: string) => k8s.openStackCluster('other/c', { controlPlaneEndpoint: { host } })],
    ['a status', (ip: string) => k8s.openStackCluster('team1/demo', {}, { apiServerLoadBalancer: { ip } })],
    ["ORC's", (floatingIP: string) => k8s.orcObject('FloatingIP', 'team1/a', { import: { filter: { floatingIP } } })],
  ])('stays as %s', async (_, objectFor) => {
    const { site, management, plan, managed } = await runningUpstream();
    const address = site.seed.floatingIp({ description });
    management.put([objectFor(address.floating_ip_address)]);
    expect((await plan(...managed)).entry(address).reason).toContain('refers to it');
  });

  it("of OpenShift's is deleted if the installer allocated it, and only reported if it merely has the tag", async () => {
    const site = await runningCluster();
    const wanted = site.seed.floatingIp({ description: capoDescription(`openshift-machine-api-${ID}`) });
    site.kube.put([k8s.service('shop/front', { loadBalancerIP: wanted.floating_ip_address })]);
    await site.expectFate(wanted, 'Service shop/front refers to it');
    await site.expectFate(site.seed.floatingIp({ description: `${ID}-bootstrap-fip` }), 'goes');
    await site.expectFate(site.seed.floatingIp({ tags: [clusterTag(ID)] }), 'cloudreap only reports it');
  });
});

it("a deleted Service's listener leaves the API's load balancer, although the OpenStackCluster repeats its tag", async () => {
  const { site, own, management, plan, managed } = await runningUpstream();
  const tags = ['kube_service_demo_web_on-api'];
  const name = 'k8s-clusterapi-cluster-team1-demo-kubeapi';
  const loadBalancer = site.seed.loadBalancer(own.subnet, { name, description: capoDescription('team1-demo'), tags });
  const listener = site.seed.listener(loadBalancer, { name: `listener_0_${tags[0]}`, tags });
  management.put([k8s.openStackCluster('team1/demo', {}, { apiServerLoadBalancer: { id: loadBalancer.id, tags } })]);
  const { entry } = await plan(...managed);
  expect([entry(listener).state, entry(loadBalancer)]).toEqual(['planned', undefined]);
});

// https://github.com/SovereignCloudStack/k8s-cluster-api-provider/issues/662
it.each(['team1-demo', 'demo'])(
  "a deleted claim's volume under the name %s is named while it is still attached",
  async (name) => {
    const { site, own, plan, managed } = await runningUpstream();
    const volume = seedPersistentVolume(site.seed, name, 'pvc-lost');
    site.seed.attach(volume, own.server);
    expect((await plan('--data', ...managed)).entry(volume)).toMatchObject({
      state: 'stays',
      reason: 'it has the status in-use',
    });
  },
);

describe("ORC's objects", () => {
  it.each([
    ['its id', ({ id }) => k8s.orcObject('Port', 'team1/spare', {}, { id })],
    ['an import by id', ({ id }) => k8s.orcObject('Port', 'team1/spare', { import: { id } })],
    ['an import by name', ({ name }) => k8s.orcObject('Port', 'team1/spare', { import: { filter: { name } } })],
    ["the object's name", ({ name }) => k8s.orcObject('Port', `team1/${name}`, { resource: {} })],
    [
      "a trunk's subport",
      ({ id }) => k8s.orcObject('Trunk', 'team1/t', {}, { id: 't', resource: { subports: [{ portID: id }] } }),
    ],
  ])('protect a port by %s', async (_, objectFor) => {
    const { own, management, plan, managed } = await runningUpstream();
    const port = own.portOf('demo-md-0-b7x2k');
    management.put([k8s.orcObject('Port', `other/${port.name}`, {}, { id: own.port.id })]);
    expect((await plan(...managed)).entry(port).state).toBe('planned');
    management.put([objectFor(port)]);
    expect((await plan(...managed)).entry(port).reason).toContain('refers to it');
  });

  it('hold everything back if they cannot be listed', async () => {
    const site = await runningCluster();
    const orphans = [site.leakPort().port, site.leakService(), site.leakVolume()];
    site.kube.put([k8s.orcObject('Volume', 'team1/data')]);
    site.kube.answer('volumes', () => json(403, {}));
    const { code, entry } = await site.plan('--data');
    expect([code, ...orphans.map((one) => entry(one).state)]).toEqual([1, 'held', 'held', 'held']);
  });
});
