// These clusters' installers tag little or nothing. A healthy one must never be reported as dead or leaking.
import { describe, expect, it } from 'vitest';
import { clusterTag, seedPersistentVolume, seedService, seedSite } from '../../../simulators/openstack/producers.ts';
import { ID, openProject } from '../../guards/openstack-project.ts';

type Project = ReturnType<typeof openProject>;

const USERS_SITE = { network: 'nodes', subnet: 'nodes', router: 'gateway' };

async function audit(project: Project, ...flags: string[]) {
  const { code, stdout } = await project.run(['audit', '--fail-on-leaks', '--format', 'json', ...flags]);
  const { clusters, leaks } = JSON.parse(stdout);
  const states = Object.fromEntries(clusters.map(({ id, state }) => [id, state]));
  return { code, states, leaks: leaks.map(({ name }) => name) };
}

const healthy = (states: Record<string, string>) => ({ code: 0, states, leaks: [] });

function seedNode({ seed }: Project, name: string, fields = {}, networkName = 'nodes') {
  const network = seed.network({ name: networkName });
  seed.subnet(network);
  const port = seed.port(network);
  return { port, server: seed.server({ name, ports: [port], ...fields }) };
}

const seedRancherNode = (project: Project, name: string) =>
  seedNode(project, name, { key_name: `${name}-${'5f'.repeat(32)}` });

async function expectRefusal(project: Project, cluster: string, machine: string) {
  const before = project.cloud.snapshot().size;
  const { code, stdout } = await project.run(['destroy', '--cluster-id', cluster, '--yes']);
  expect([code, project.cloud.snapshot().size]).toEqual([3, before]);
  expect(stdout).toContain(machine);
}

describe('Rancher', () => {
  it('runs, although only a detached volume has its name', async () => {
    const project = openProject();
    seedRancherNode(project, 'shop-pool1-x2v4z-7bq9d');
    seedPersistentVolume(project.seed, 'shop', 'pvc-1');
    expect(await audit(project)).toEqual(healthy({ shop: 'running' }));
    expect(await audit(project, '--cluster-id', 'shop')).toEqual(healthy({ shop: 'running' }));
    await expectRefusal(project, 'shop', 'shop-pool1-x2v4z-7bq9d');
  });

  it('is no cluster by the names of its nodes alone', async () => {
    const project = openProject();
    seedRancherNode(project, 'shop-pool1-x2v4z-7bq9d');
    expect(await audit(project)).toEqual(healthy({}));
  });

  it('is not proved dead when its controllers have another name than its nodes', async () => {
    const project = openProject();
    seedRancherNode(project, 'shop-pool1-x2v4z-7bq9d');
    seedPersistentVolume(project.seed, 'shop', 'pvc-1');
    seedPersistentVolume(project.seed, 'c-m-x7k2p9qd', 'pvc-2');
    expect(await audit(project)).toEqual(healthy({ shop: 'running', 'c-m-x7k2p9qd': 'unknown' }));
  });

  it('does not keep a dead cluster with a shorter name from being destroyed', async () => {
    const project = openProject();
    const { server } = seedRancherNode(project, 'shop-eu-pool1-x2v4z-7bq9d');
    const [live, dead] = ['shop-eu', 'shop'].map((name) => seedPersistentVolume(project.seed, name, 'pvc-1'));
    const { code } = await project.run(['destroy', '--cluster-id', 'shop', '--yes']);
    expect([code, ...[server, live, dead].map(project.exists)]).toEqual([0, true, true, false]);
  });
});

describe('Kubespray', () => {
  const metadata = { kubespray_groups: 'kube_node,k8s_cluster' };

  it('runs while it has a node, and loses its volume once the node has gone', async () => {
    const project = openProject();
    const { server } = seedNode(project, 'shop-k8s-node-1', { metadata });
    const volume = seedPersistentVolume(project.seed, 'shop', 'pvc-1');
    expect(await audit(project, '--cluster-id', 'shop')).toEqual(healthy({ shop: 'running' }));
    await expectRefusal(project, 'shop', 'shop-k8s-node-1');
    expect((await project.run(['explain', server.id])).stdout).toMatch(/Created by:? +kubespray/);

    project.cloud.tables.server.delete(server);
    const { code } = await project.run(['destroy', '--cluster-id', 'shop', '--yes']);
    expect([code, project.exists(volume)]).toEqual([0, false]);
  });

  it('is not proved dead when its controllers have another name than its nodes', async () => {
    const project = openProject();
    seedNode(project, 'shop-k8s-node-1', { metadata });
    seedPersistentVolume(project.seed, 'cluster.local', 'pvc-1');
    expect(await audit(project)).toEqual(healthy({ 'cluster.local': 'unknown' }));
  });
});

describe("kubeadm on the user's own servers", () => {
  it('is not called leaking because its servers and network start with its name', async () => {
    const project = openProject();
    seedNode(project, 'shop-node-1', {}, 'shop-network');
    seedPersistentVolume(project.seed, 'shop', 'pvc-1');
    expect(await audit(project)).toEqual(healthy({ shop: 'unknown' }));
  });

  it.each(['fixed', 'floating'])(
    'runs if a member of its load balancer is the %s address of a server',
    async (type) => {
      const project = openProject();
      const { cloud, seed } = project;
      const { network, subnet } = seedSite(seed, USERS_SITE);
      const port = seed.port(network);
      seed.server({ name: 'node-1', ports: [port] });
      seedService(seed, 'shop', subnet, 'web', 'front');
      const floating = seed.floatingIp({ port_id: port.id }).floating_ip_address;
      const address = type === 'fixed' ? port.fixed_ips[0].ip_address : floating;
      seed.member(cloud.tables.pool.all()[0], { subnet_id: subnet.id, ip_address: address }).name = 'node-1';
      expect(await audit(project, '--cluster-id', 'shop')).toEqual(healthy({ shop: 'running' }));
      await expectRefusal(project, 'shop', 'node-1');
    },
  );

  it.each([
    ['ONLINE', 'unknown', 0],
    ['ERROR', 'remains', 4],
  ] as const)('with a member outside the project that is %s, has the state %s', async (status, state, code) => {
    const project = openProject();
    const { cloud, seed } = project;
    const { subnet } = seedSite(seed, USERS_SITE);
    seedService(seed, 'shop', subnet, 'web', 'front');
    const member = seed.member(cloud.tables.pool.all()[0], { subnet_id: subnet.id, ip_address: '192.0.2.7' });
    member.operating_status = status;
    expect(await audit(project, '--cluster-id', 'shop')).toMatchObject({ code, states: { shop: state } });
  });
});

describe('user-provisioned OpenShift', () => {
  /** Seeds a cluster as the older playbooks create it, with no ownership tag on the servers, trunks and router. */
  function seedPlaybooks({ seed }: Project) {
    const tags = [clusterTag(ID)];
    const site = seedSite(seed, { network: `${ID}-network`, subnet: `${ID}-nodes`, router: `${ID}-external-router` });
    site.network.tags.push(...tags, `${ID}-primaryClusterNetwork`);
    site.subnet.tags.push(...tags);
    seed.port(site.network, { name: `${ID}-api-port`, tags });
    for (const role of ['master', 'worker']) {
      const port = seed.port(site.network, { name: `${ID}-${role}-port-0`, tags });
      seed.trunk(port, { name: `${ID}-${role}-trunk-0` });
      seed.server({ name: `${ID}-${role}-0`, ports: [port] });
    }
  }

  it('runs, and leaks nothing', async () => {
    const project = openProject();
    seedPlaybooks(project);
    expect(await audit(project)).toEqual(healthy({ [ID]: 'running' }));
  });
});
