// Azure deletes an AKS cluster's node resource group with it, and every disk in that group.
import { join } from 'node:path';
import { beforeAll, expect } from 'vitest';
import { CSI_DISK } from '../../simulators/azure/parts.ts';
import { csi, node, persistentVolume } from '../../simulators/kubernetes/objects.ts';
import { Subscription } from '../providers/azure/subscription.ts';
import { expectExit } from '../prune/support.ts';
import { scratchDir } from '../support/cli.ts';
import { ApiServer, check, loadEverything } from './support.ts';

function setUp() {
  const site = new Subscription();
  const aks = site.aks('shop');
  const api = new ApiServer([node('aks-pool0-1234-vmss000000', `azure://${aks.pool}/virtualMachines/0`)]);
  const kubeconfig = api.writeKubeconfig(join(scratchDir(), 'kubeconfig'));
  const bind = (name: string, disk: string, persistentVolumeReclaimPolicy: string) =>
    api.cluster.put([persistentVolume(name, { ...csi('disk.csi.azure.com', disk), persistentVolumeReclaimPolicy })]);
  return { site, aks, api, bind, asking: ['--kubeconfig', kubeconfig] };
}

beforeAll(loadEverything);

check('a retained disk in the node group blocks the cluster, also for a later run that does not ask', async () => {
  const { site, aks, bind, asking } = setUp();
  bind('orders', aks.volume, 'Retain');
  for (const flags of [asking, []]) {
    expectExit(await site.destroy('shop', ...flags), 3);
    expect([aks.id, aks.volume].map(site.has)).toEqual([true, true]);
  }
});

check('disks outside the node group follow their reclaim policy', async () => {
  const { site, aks, api, bind, asking } = setUp();
  const [retained, disposable] = ['orders', 'cache'].map((name) => site.group('volumes').disk(`pvc-${name}`, CSI_DISK));
  bind('pvc-orders', retained, 'Retain');
  bind('pvc-cache', disposable, 'Delete');
  bind('inside', aks.volume, 'Delete');
  for (const state of ['up', 'refusing'] as const) {
    api.state = state;
    expectExit(await site.destroy('shop', ...asking), 0);
    expect([aks.id, aks.volume, disposable, retained].map(site.has)).toEqual([false, false, false, true]);
  }
});

check('the cluster is held back while its given kubeconfig does not answer', async () => {
  const { site, api, asking } = setUp();
  api.state = 'refusing';
  expectExit(await site.destroy('shop', ...asking), 1);
  expect(site.writes).toEqual([]);
});
