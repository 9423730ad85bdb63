import { describe, expect, it } from 'vitest';
import { ROOT } from '../../simulators/azure/cloud.ts';
import { CSI_DISK } from '../../simulators/azure/parts.ts';
import { csi, node, persistentVolume } from '../../simulators/kubernetes/objects.ts';
import { json } from '../../simulators/shared/server.ts';
import {
  daysAgo,
  expectExit,
  runningCluster,
  runningOnAzure,
  runningOnVsphere,
  simulatedKube,
} from '../prune/support.ts';

describe('a VM that no cluster owns', () => {
  const PRUNE = ['prune', '--unowned', '--kind', 'vm'];

  it('is data, which is deleted only with --data and never with --yes', async () => {
    const site = await runningOnVsphere();
    const vm = site.stoppedVm('finance-db', { poweredOffAt: daysAgo(9) });
    const { report } = await site.run([...PRUNE, '--yes']);
    expect(report.resources).toMatchObject([{ state: 'stays', remedy: 'use --data to delete it', holdsData: true }]);
    expectExit(await site.run([...PRUNE, '--data', '--yes']), 2);
    expect(site.state.entities.has(vm)).toBe(true);
    expectExit(await site.run([...PRUNE, '--data'], { answer: 'prune' }), 0);
    expect(site.state.entities.has(vm)).toBe(false);
  });

  it.each([
    ['was powered off a moment ago', 'finance-db', { poweredOffAt: daysAgo(0) }, '24h'],
    ['has no dated power-off', 'finance-db', {}, '0'],
    ['has no dated power-off and is named like an image', 'my-rhcos', {}, '0'],
    ['an extension manages', 'vCLS-1', { poweredOffAt: daysAgo(9), managedBy: 'com.vmware.vim.eam' }, '0'],
  ])('stays if it %s', async (_, name, options, age) => {
    const site = await runningOnVsphere();
    site.stoppedVm(name, options);
    site.stoppedVm('forgotten', { poweredOffAt: daysAgo(9) });
    const { report } = await site.run([...PRUNE, '--data', '--dry-run', '--older-than', age, ...site.asking]);
    expect(report.resources.flatMap((one) => (one.state === 'planned' ? one.name : []))).toEqual(['forgotten']);
  });
});

it("a cluster's VM stays if an extension manages it, or if it was powered off a moment ago", async () => {
  const site = await runningOnVsphere();
  site.leakVm('b7x2k', { managedBy: 'com.vmware.vcDr' });
  site.leakVm('c5v9m', { poweredOffAt: daysAgo(0) });
  const { report } = await site.run(['prune', '--dry-run', ...site.asking]);
  expect(report.resources.map(({ reason }) => reason)).toEqual([
    'it is managed by com.vmware.vcDr',
    expect.stringContaining('the minimum age is 1d'),
  ]);
});

it('on Azure, what another service manages or uses is not idle', async () => {
  const { cloud, run } = await runningOnAzure();
  const group = `${ROOT}/resourceGroups/others`;
  const add = (path: string, body = {}) =>
    cloud.add(`${group}/providers/Microsoft.${path}`, { properties: {}, ...body }, Date.parse(daysAgo(9)));
  cloud.add(group);
  add('Compute/disks/replica', { properties: { diskState: 'ActiveSAS' } });
  add('Network/networkInterfaces/netapp', { properties: { hostedWorkloads: ['volume'] } });
  add('Network/publicIPAddresses/outbound', { tags: { 'aks-managed-type': 'aks-slb-managed-outbound-ip' } });
  add('Network/publicIPAddresses/managed', { managedBy: `${group}/providers/Microsoft.Solutions/applications/a` });
  add('Network/publicIPAddresses/forgotten');
  const { report } = await run([
    'prune',
    '--unowned',
    '--kind',
    'disk,network-interface,public-ip',
    '--data',
    '--dry-run',
  ]);
  expect(report.resources.map(({ name, state }) => [name, state])).toEqual([['forgotten', 'planned']]);
});

describe('a CSI volume that no cluster claims', () => {
  async function withUnknownCluster() {
    const site = await runningOnAzure();
    const group = `${ROOT}/resourceGroups/others`;
    site.cloud.add(group);
    const add = (path: string, tags: Record<string, string>) =>
      site.cloud.add(`${group}/providers/Microsoft.Compute/${path}`, { tags, properties: {} }, Date.parse(daysAgo(9)));
    const disk = { id: add('disks/pvc-orders', CSI_DISK) };
    const plan = (...flags: string[]) =>
      site.run(['prune', '--unowned', '--kind', 'disk', '--data', '--dry-run', ...flags]);
    return { site, add, disk, plan };
  }

  it('needs a kubeconfig, even where no cluster is recognised', async () => {
    const site = await runningCluster();
    for (const server of site.cloud.tables.server.all()) site.cloud.tables.server.delete(server);
    const volume = site.seed.volume({ description: 'Created by OpenStack Cinder CSI driver' });
    const { entry } = await site.run(['prune', '--unowned', '--kind', 'volume', '--data', '--dry-run']);
    expect(entry(volume)).toMatchObject({
      state: 'stays',
      reason: expect.stringContaining('needs a kubeconfig to confirm that it is unused'),
    });
  });

  it("is judged by any cluster's kubeconfig, and stays while a node is in none", async () => {
    const { site, add, disk, plan } = await withUnknownCluster();
    const pool = add('virtualMachineScaleSets/aks-pool0-1-vmss', { 'aks-managed-poolName': 'pool0' });
    expect((await plan(...site.asking)).entry(disk).reason).toContain(
      'aks-pool0-1-vmss, and there is no kubeconfig for that cluster',
    );

    const aks = await simulatedKube([node('aks-pool0-1-vmss000000', `azure://${pool}/virtualMachines/0`)]);
    const both = [...site.asking, '--kubeconfig', aks.kubeconfig];
    const unused = await plan(...both);
    expect([unused.code, unused.entry(disk).state]).toEqual([0, 'planned']);
    aks.put([persistentVolume('orders', csi('disk.csi.azure.com', disk.id))]);
    expect((await plan(...both)).entry(disk).reason).toContain('PersistentVolume orders');
  });

  it('is held by a kubeconfig whose volumes cannot be listed', async () => {
    const { site, disk, plan } = await withUnknownCluster();
    const unknown = await simulatedKube([node('far', 'rke2://far')]);
    unknown.answer('persistentvolumes', () => json(403, {}));
    const { code, entry } = await plan(...site.asking, '--kubeconfig', unknown.kubeconfig);
    expect([code, entry(disk).state]).toEqual([1, 'held']);
  });
});

it.each([
  [runningCluster, 'server', 'floating-ip, port, security-group, server-group, volume'],
  [runningOnAzure, 'virtual-machine', 'disk, load-balancer, nat-gateway, network-interface,'],
  [runningOnVsphere, 'tag', 'drs-rule, folder, vm, vm-group, volume'],
])('a kind that is never idle is refused, with the kinds that can be judged (%#)', async (start, kind, judged) => {
  const { code, stderr } = await (await start()).run(['prune', '--unowned', '--kind', kind, '--yes']);
  expect([code, stderr]).toEqual([2, expect.stringContaining(`cannot tell whether resources of the kind "${kind}"`)]);
  expect(stderr).toContain(judged);
});
