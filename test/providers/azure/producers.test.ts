import { randomUUID } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { addCluster, addFrontend } from '../../../simulators/azure/cluster.ts';
import { addManagedGroup } from '../../../simulators/azure/managed.ts';
import { addRoleAssignment, CSI_DISK, forService, owned, ownedByCapz, ref } from '../../../simulators/azure/parts.ts';
import { addUpstreamCluster } from '../../../simulators/azure/upstream.ts';
import { node } from '../../../simulators/kubernetes/objects.ts';
import { expectExit, simulatedKube } from '../../prune/support.ts';
import { ID, pathOf, timed } from './scene.ts';
import { Subscription } from './subscription.ts';

function addCapzCluster(site: Subscription, name = 'shop') {
  const group = site.group(name, ownedByCapz(name));
  return { group, ...addUpstreamCluster({ name, group, network: group }) };
}

describe('Azure Red Hat OpenShift', () => {
  /** The service makes the masters with no tag, and attaches its security group to the user's subnet. */
  function addAro(site: Subscription) {
    const id = site.group('team').add('RedHatOpenShift/openShiftClusters/demo');
    const group = addManagedGroup(site.cloud, id, 'aro-q8z1c7vb', undefined, site.createdAt);
    const subnet = site.subnet();
    site.amend(subnet, { networkSecurityGroup: ref(group.add(`Network/networkSecurityGroups/${ID}-nsg`)) });
    const pool = group.balancer(`${ID}-internal`, undefined, [{ subnet: ref(subnet) }]);
    group.machine(`${ID}-master-0`, { subnet, pools: [pool] });
    const worker = group.machine(`${ID}-worker-eastus1-b2c4d`, { tags: owned(ID), partTags: {}, subnet });
    group.disk('pvc-0', CSI_DISK);
    // With a custom domain, the user writes the records.
    group.add(`Network/publicIPAddresses/${ID}-pip-v4`, undefined, { ipAddress: '203.0.113.1' });
    const dns = site.group('dns');
    dns.record(dns.zone('example.com'), 'api.demo', '203.0.113.1');
    return { id, subnet, worker, loadBalancer: pool.replace(/\/backendAddressPools.*/, '') };
  }

  it(
    'is one running cluster with no leaks, which neither a sweep nor a destroy touches',
    timed(async () => {
      const site = new Subscription();
      addAro(site);
      const { code, report } = await site.run('audit', '--fail-on-leaks');
      expect([code, report.unowned, report.clusters]).toMatchObject([0, [], [{ id: ID, state: 'running' }]]);
      expectExit(await site.sweep({ ttl: '1h' }), 0);
      const destroy = await site.destroy(ID);
      expect([destroy.code, destroy.stdout, site.writes]).toEqual([3, expect.stringContaining('az aro delete'), []]);
    }),
  );

  it(
    'takes a keep tag on its own resource, outside the deny assignment',
    timed(async () => {
      const site = new Subscription();
      const { id } = addAro(site);
      expectExit(await site.run('keep', ID), 0);
      expect([site.tagged('cloudreap-keep'), site.writes.length]).toEqual([[id], 1]);
    }),
  );

  it("has a deleted Service's front end reported, and not removed", async () => {
    const site = new Subscription();
    const { loadBalancer, subnet, worker } = addAro(site);
    addFrontend(site.cloud, loadBalancer, randomUUID(), { subnet: ref(subnet) });
    const kube = await simulatedKube([node('worker', `azure://${worker.id}`)]);
    const { code, report } = await site.run('prune', '--kind', 'frontend', '--kubeconfig', kube.kubeconfig, '--yes');
    expect([code, site.writes]).toEqual([0, []]);
    expect(report.resources).toMatchObject([
      { kind: 'frontend', reason: expect.stringContaining('its resource group is managed by') },
    ]);
  });
});

describe("a Rancher cluster, of which only a Service's address has a tag", () => {
  const MEMBERS = ['by interface', 'by address', 'by the name of a scale set'] as const;

  function addRke2(site: Subscription, members: (typeof MEMBERS)[number]) {
    const group = site.group('docker-machine');
    const subnet = site.subnet();
    const address = group.add('Network/publicIPAddresses/prod-a0b1c2', forService('prod'));
    const pool = group.balancer('prod', undefined, [{ publicIPAddress: ref(address) }]);
    const loadBalancer = pool.replace(/\/backendAddressPools.*/, '');
    const ipConfigurations = [{ properties: { subnet: ref(subnet), privateIPAddress: '10.0.0.4' } }];
    const listByAddress = (name: string, network = subnet.replace(/\/subnets.*/, '')) => {
      const loadBalancerBackendAddresses = [{ name, properties: { ipAddress: '10.0.0.4' } }];
      const properties = { virtualNetwork: ref(network), loadBalancerBackendAddresses };
      site.amend(loadBalancer, { backendAddressPools: [{ name: 'prod', properties }] });
    };
    if (members === 'by interface') group.machine('k8s-node-0', { subnet, pools: [pool] });
    if (members === 'by address') {
      site.amend(group.machine('k8s-node-0', { subnet }).nic, { ipConfigurations });
      listByAddress('k8s-node-0');
    }
    if (members === 'by the name of a scale set') {
      const networkProfile = { networkInterfaceConfigurations: [{ properties: { ipConfigurations } }] };
      const virtualMachineProfile = { osProfile: { computerNamePrefix: 'k8s-node' }, networkProfile };
      group.add('Compute/virtualMachineScaleSets/nodes', undefined, { virtualMachineProfile });
      listByAddress('k8s-node00000a');
    }
    return { group, address, listByAddress };
  }

  it.each(MEMBERS)(
    'is running while its load balancer lists a node %s',
    timed(async (members) => {
      const site = new Subscription();
      addRke2(site, members);
      const { code, report } = await site.run('audit', '--fail-on-leaks');
      expect([code, report.clusters]).toMatchObject([0, [{ id: 'prod', state: 'running' }]]);
      expectExit(await site.sweep(), 0);
      expectExit(await site.destroy('prod'), 3);
      expect(site.writes).toEqual([]);
    }),
  );

  it(
    'is not held by a machine that has the same address on another network',
    timed(async () => {
      const site = new Subscription();
      const { group, address, listByAddress } = addRke2(site, 'by address');
      listByAddress('k8s-node-0', group.add('Network/virtualNetworks/former'));
      expectExit(await site.destroy('prod'), 0);
      expect(site.has(address)).toBe(false);
    }),
  );
});

describe('Cluster API', () => {
  it(
    'keeps its keep tag through a rollout, and through the rewriting of its group and network',
    timed(async () => {
      const site = new Subscription();
      const { group } = addCapzCluster(site);
      expectExit(await site.run('keep', 'shop'), 0);
      const isLasting = (id: string) => id.endsWith('/pip-shop-apiserver');
      const tagged = site.tagged('cloudreap-keep');
      expect(tagged.filter((id) => !id.includes('/virtualMachines/')).map(isLasting)).toEqual([true]);
      for (const id of tagged.filter((one) => !isLasting(one))) delete site.cloud.get(id).body.tags['cloudreap-keep'];
      expectExit(await site.sweep({ ttl: '8h' }), 0);
      expect(site.has(group.id)).toBe(true);
    }),
  );

  it(
    "has the interface of a machine that was never made pruned, although it is in the Services' pool",
    timed(async () => {
      const site = new Subscription();
      const { group, made } = addCapzCluster(site);
      const pool = `${group.id}/providers/Microsoft.Network/loadBalancers/shop/backendAddressPools/shop`;
      const ipConfigurations = [{ properties: { loadBalancerBackendAddressPools: [ref(pool)] } }];
      const nic = group.add('Network/networkInterfaces/shop-md-0-z6x8c-nic', ownedByCapz('shop'), { ipConfigurations });
      expectExit(await site.run('prune', '--cluster-id', 'shop', '--yes'), 0);
      expect([nic, ...made].filter(site.has)).toEqual(made);
    }),
  );

  // Storage allows 100 listings in five minutes, for the whole subscription.
  it(
    'has ten clusters swept within the limit on listing storage accounts',
    timed(async () => {
      const site = new Subscription();
      const groups = Array.from({ length: 10 }, (_, index) => addCapzCluster(site, `ci${index}`).group.id);
      expectExit(await site.sweep({ ttl: '1h' }), 0);
      expect(groups.filter(site.has)).toEqual([]);
      expect(site.front.log.filter((exchange) => pathOf(exchange).endsWith('/storageaccounts')).length).toBeLessThan(
        100,
      );
    }),
  );
});

describe('OpenShift', () => {
  it(
    "loses the NAT gateways that 4.21 puts on the user's subnets",
    timed(async () => {
      const site = new Subscription();
      const network = site.group('network').add('Network/virtualNetworks/corp');
      const { group, subnets } = addCluster(site.cloud, { id: ID, network, createdAt: site.createdAt });
      for (const [index, subnet] of subnets.entries()) {
        const publicIpAddresses = [
          ref(group.add(`Network/publicIPAddresses/${ID}-publicip-${index}`, ownedByCapz(ID))),
        ];
        const gateway = group.add(`Network/natGateways/${ID}-natgw-${index}`, ownedByCapz(ID), { publicIpAddresses });
        site.amend(subnet, { natGateway: ref(gateway) });
      }
      expectExit(await site.destroy(ID), 0);
      expect([group.id, ...subnets].filter(site.has)).toEqual(subnets);
    }),
  );

  it(
    "loses its identities' roles on the DNS group and zone, and no other role there",
    timed(async () => {
      const site = new Subscription();
      const dns = site.group('dns');
      const zone = dns.zone('example.com');
      const { group } = addCluster(site.cloud, { id: ID, zone, createdAt: site.createdAt });
      const roles = [dns.id, zone].map((scope, index) => {
        group.add(`ManagedIdentity/userAssignedIdentities/${ID}-${index}`, owned(ID), { principalId: `ours-${index}` });
        return addRoleAssignment(site.cloud, scope, `ours-${index}`);
      });
      const theirs = addRoleAssignment(site.cloud, dns.id, 'theirs');
      expectExit(await site.destroy(ID), 0);
      expect([theirs, ...roles].filter(site.has)).toEqual([theirs]);
    }),
  );
});

describe('an exported disk', () => {
  it.each([
    ['before the scan', undefined],
    ['as its group is being deleted', /^DELETE .*-rg$/],
  ])(
    'ends the run long before its time-out, and says how to revoke the access, when the export began %s',
    timed(async (_when, request?: RegExp) => {
      const site = new Subscription();
      const { volumes, masters } = addCluster(site.cloud, { id: ID, createdAt: site.createdAt });
      const startExport = () => site.amend(volumes[1], { diskState: 'ActiveSAS' });
      if (request) site.before((exchange) => request.test(`${exchange.method} ${pathOf(exchange)}`), startExport);
      else startExport();
      const result = await site.destroy(ID, '--timeout', '10m');
      expect(result.entry({ id: volumes[1] })).toMatchObject({
        state: 'blocked',
        reason: expect.stringContaining('exported'),
        remedy: expect.stringContaining('az disk revoke-access'),
      });
      expect([result.code, site.has(masters[0].id)]).toEqual([3, false]);
      expect(result.stdout).not.toMatch(/time limit of/);
    }),
  );
});

it(
  "Site Recovery's replica and the interface of a NetApp volume are not idle",
  timed(async () => {
    const site = new Subscription();
    const group = site.group('recovery');
    group.disk('sql01-ASRReplica', undefined, { diskState: 'ActiveSAS' });
    for (const name of ['sql02-ASRReplica', 'ms-asr-4008be2a', 'asrseeddisk-sql03-0']) group.disk(name);
    group.disk('named-by-the-user', { 'ASR-ReplicaDisk': '4008be2a' });
    group.add('Network/networkInterfaces/anf-corp-nic-XK2P7Q', undefined, { hostedWorkloads: ['a-netapp-volume'] });
    const control = group.add('Network/networkInterfaces/spare');
    const { report } = await site.run('audit');
    expect(report.unowned.map(({ id }) => id)).toEqual([control]);
  }),
);

it(
  "Site Recovery's replica blocks a destroy, which does not advise revoking its access",
  timed(async () => {
    const site = new Subscription();
    const id = site
      .group('recovery')
      .disk('pvc-0-ASRReplica', { ...CSI_DISK, ...owned(ID) }, { diskState: 'ActiveSAS' });
    const result = await site.destroy(ID);
    expect([result.code, result.entry({ id }).remedy, site.writes]).toEqual([
      3,
      expect.stringContaining('disable replication in the Recovery Services vault'),
      [],
    ]);
  }),
);
