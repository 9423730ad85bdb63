// A running cluster has imported a dead cluster's volume. Its pod is scaled to 0, so the cloud shows no attachment,
// and only the kubeconfig in the config can tell that the volume is wanted.
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { openshift, persistentVolume } from '../../simulators/kubernetes/objects.ts';
import { json } from '../../simulators/shared/server.ts';
import { simulatedKube } from '../prune/support.ts';
import type { Cloud } from './table-cloud.ts';
import { CLOUDS, expectDestroyed, expectExit, ID, Site } from './table-site.ts';

const PROD = 'prod-9fz4w';

async function setUp(cloud: Cloud) {
  const site = new Site(cloud);
  const dead = site.addCluster({ installed: false });
  const prod = site.addCluster({ id: PROD, power: 'running' });
  const machines = prod.machines.map(({ id, name }) => [name, cloud.providerIdOf(id)] as const);
  const kube = await simulatedKube(openshift(PROD, machines));
  const useKubeconfig = (path: string) =>
    site.configure({ live: [], sweep: { ttl: '8h', prune: { select: ['prod-*'], kubeconfigs: [path] } } });
  useKubeconfig(kube.kubeconfig);
  return { site, dead, kube, useKubeconfig };
}

const COMMANDS = Object.entries({
  'a sweep': (site: Site) => site.sweepTwice(),
  'destroy --select': (site: Site) => site.run(['destroy', '--select', 'ci-*', '--yes', ...site.configFlags]),
  'destroy --cluster-id': (site: Site) => site.run(['destroy', '--cluster-id', ID, '--yes', ...site.configFlags]),
});

describe.each(CLOUDS)('on $title', (cloud) => {
  describe.each(COMMANDS)('%s', (_title, run) => {
    it("keeps the volume behind another cluster's PersistentVolume", async () => {
      const { site, dead, kube } = await setUp(cloud);
      const spec = { ...site.project.describeVolume(dead.volume), persistentVolumeReclaimPolicy: 'Retain' };
      kube.put([persistentVolume('orders', spec, 'Bound')]);
      const { output } = await run(site);
      expect(dead.listLeft(), output).toContain(dead.volume);
    });

    it('keeps the volume while the PersistentVolumes cannot be listed', async () => {
      const { site, dead, kube } = await setUp(cloud);
      kube.answer('persistentvolumes', () => json(403, { kind: 'Status', reason: 'Forbidden', code: 403 }));
      const result = await run(site);
      expect(dead.listLeft(), result.output).toContain(dead.volume);
      expectExit(result, 1);
    });

    it('keeps the volume while the kubeconfig is missing', async () => {
      const { site, dead, useKubeconfig } = await setUp(cloud);
      useKubeconfig(join(site.dir, 'missing.kubeconfig'));
      const { code, output } = await run(site);
      expect(dead.listLeft(), output).toContain(dead.volume);
      // It may count as a failed read, or as a bad input file.
      expect([1, 2], output).toContain(code);
    });

    it('deletes the volume if no PersistentVolume refers to it', async () => {
      const { site, dead } = await setUp(cloud);
      expectDestroyed(dead, await run(site));
    });
  });
});
