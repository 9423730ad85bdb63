import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { addFrontend } from '../../../simulators/azure/cluster.ts';
import { addAksServiceAddress, addKarpenterNode } from '../../../simulators/azure/managed.ts';
import { CSI_DISK, ownedByCapz, ref } from '../../../simulators/azure/parts.ts';
import { csi, node, persistentVolume, service } from '../../../simulators/kubernetes/objects.ts';
import { expectExit, simulatedKube } from '../../prune/support.ts';
import { scratchDir } from '../../support/cli.ts';
import { Subscription } from './subscription.ts';

/** A running cluster with one wanted Service and volume, and what two deleted Services and a deleted volume left. */
async function startCluster(options = {}) {
  const site = new Subscription();
  const aks = site.aks('shop', options);
  const karpenter = addKarpenterNode(aks.nodeGroup, 'shop', aks.subnet);
  const wantedDisk = aks.nodeGroup.disk('pvc-wanted', CSI_DISK);
  const kube = await simulatedKube([
    node('aks-pool0-1234-vmss000000', `azure://${aks.pool}/virtualMachines/0`),
    node('aks-default-x7k2p', `azure://${karpenter.id}`),
    persistentVolume('wanted', csi('disk.csi.azure.com', wantedDisk)),
  ]);
  const addService = (name: string, uid: string, ip: string, isBound: boolean) => {
    const address = addAksServiceAddress(aks, name, uid, ip);
    if (isBound) addFrontend(site.cloud, aks.loadBalancer, uid, { publicIPAddress: ref(address) });
    return address;
  };
  const [live] = kube.put([service('shop/front', {}, '203.0.113.1')]);
  const wanted = [
    wantedDisk,
    addService('shop/front', live.metadata.uid, '203.0.113.1', true),
    aks.outboundAddress,
    aks.nodeGroup.add('Network/publicIPAddresses/reserved-by-the-user'),
    aks.nodeGroup.add('Network/networkInterfaces/made-by-the-user-nic'),
  ];
  const addresses = [
    addService('shop/unbound', randomUUID(), '203.0.113.2', false),
    addService('shop/bound', randomUUID(), '203.0.113.3', true),
    // As the successor of this one has its name, only the address tells them apart.
    addService('shop/front', randomUUID(), '203.0.113.4', false),
  ];
  return { site, aks, wanted, addresses, asking: ['--kubeconfig', kube.kubeconfig] };
}

/** Data is deleted only through a saved plan. */
async function pruneData(site: Subscription, ...flags: string[]) {
  const file = join(scratchDir(), 'plan.json');
  const plan = await site.run('prune', '--data', '--dry-run', '--save-plan', file, ...flags);
  expectExit(plan, 0);
  if (plan.report.resources.some(({ state }) => state === 'planned')) {
    const kubeconfig = flags.includes('--kubeconfig') ? flags.slice(-2) : [];
    expectExit(await site.run('apply', file, '--yes', ...kubeconfig), 0);
  }
}

describe.each([
  ['a plain AKS cluster', undefined],
  ["Cluster API's AKS cluster", ownedByCapz('shop')],
])('%s', (_name, tags) => {
  it('has its orphaned disks and public IPs listed by an audit, and pruned, with its kubeconfig', async () => {
    const { site, aks, wanted, addresses, asking } = await startCluster({ tags });
    const { code, report } = await site.run('audit', ...asking);
    const orphans = report.orphans.filter(({ kind }) => kind !== 'frontend').map(({ id }) => id.toLowerCase());
    expect([code, orphans.sort()]).toEqual([0, [aks.volume, ...addresses].map((id) => id.toLowerCase()).sort()]);
    expectExit(await site.run('prune', '--yes', ...asking), 0);
    expect([aks.volume, ...addresses].filter(site.has)).toEqual([aks.volume]);
    await pruneData(site, ...asking);
    expect([aks.volume, ...wanted].filter(site.has)).toEqual(wanted);
  });

  it('loses nothing to a prune without its kubeconfig', async () => {
    const { site } = await startCluster({ tags });
    expectExit(await site.run('prune', '--yes'), 0);
    await pruneData(site, '--unowned', '--kind', 'disk', '--kind', 'public-ip', '--kind', 'network-interface');
    expect(site.writes).toEqual([]);
  });
});

it('only reports the orphans in a node group that is locked down', async () => {
  const properties = { nodeResourceGroupProfile: { restrictionLevel: 'ReadOnly' } };
  const { site, addresses, asking } = await startCluster({ properties });
  const result = await site.run('prune', '--yes', ...asking);
  expect([result.code, site.writes]).toEqual([0, []]);
  for (const id of addresses) expect(result.entry({ id }).reason).toContain('its resource group is managed by AKS');
});

it('prunes one of two clusters of the same name, which --resource-group picks', async () => {
  const { site, addresses, asking } = await startCluster();
  const namesake = site.aks('shop', { group: site.group('other') });
  const theirs = addAksServiceAddress(namesake, 'shop/theirs', randomUUID(), '203.0.113.9');
  const unpicked = await site.run('prune', '--yes', ...asking);
  expect([unpicked.stdout, site.writes]).toEqual([expect.stringContaining('--resource-group'), []]);
  expectExit(await site.run('prune', '--cluster-id', 'shop', '--resource-group', 'shop', '--yes', ...asking), 0);
  expect([theirs, ...addresses].filter(site.has)).toEqual([theirs]);
});

it('takes a volume outside the node group only when the kubeconfig shows that it is unused', async () => {
  const { site, asking } = await startCluster();
  const volume = site.group('shop-data').disk('pvc-44444444', CSI_DISK);
  await pruneData(site, '--unowned', '--kind', 'disk');
  expect(site.has(volume)).toBe(true);
  await pruneData(site, '--unowned', '--kind', 'disk', ...asking);
  expect(site.has(volume)).toBe(false);
});

it('leaves an unowned volume while a Rancher node is in no kubeconfig', async () => {
  const { site, asking } = await startCluster();
  const group = site.group('docker-machine');
  const osDisk = { managedDisk: ref(group.disk('node-0-os-disk', undefined, { osType: 'Linux' })) };
  group.add('Compute/virtualMachines/node-0', undefined, { storageProfile: { osDisk } });
  const volume = group.disk('pvc-44444444', CSI_DISK);
  await pruneData(site, '--unowned', '--kind', 'disk', ...asking);
  expect(site.has(volume)).toBe(true);
});

it('does not destroy a cluster while a PersistentVolume retains a disk in its node group', async () => {
  const site = new Subscription();
  const { id, pool, volume } = site.aks('shop');
  const kube = await simulatedKube([
    node('aks-pool0-1234-vmss000000', `azure://${pool}/virtualMachines/0`),
    persistentVolume('ledger', { ...csi('disk.csi.azure.com', volume), persistentVolumeReclaimPolicy: 'Retain' }),
  ]);
  expectExit(await site.destroy('shop', '--kubeconfig', kube.kubeconfig), 3);
  expect([id, pool, volume].map(site.has)).toEqual([true, true, true]);
  // The keep tag protects the disk from a run that cannot ask the cluster.
  expectExit(await site.destroy('shop'), 3);
  expect([site.tagged('cloudreap-keep'), site.has(id)]).toEqual([[volume], true]);
});
