// Hive keeps each cluster's admin kubeconfig in a Secret beside its ClusterDeployment.
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { csi, openshift, persistentVolume } from '../../simulators/kubernetes/objects.ts';
import { kubeconfigFor } from '../../simulators/kubernetes/server.ts';
import { providerIds, seedPersistentVolume } from '../../simulators/openstack/producers.ts';
import { json, listen } from '../../simulators/shared/server.ts';
import { ID, NEIGHBOUR, onOpenStack } from '../deprovision/clouds.ts';
import { jobFor } from '../deprovision/support.ts';
import { deployment } from '../lab/kubernetes/hive.ts';
import { expectExit, ID as RUNNING, runningCluster, simulatedKube } from '../prune/support.ts';

const INSTALLED = { 'hive.openshift.io/secret-type': 'kubeconfig' };
const ADOPTED = { 'hive.openshift.io/cluster-deployment-name': 'pool-a' };

async function setUp() {
  const cloud = await onOpenStack();
  const job = await jobFor(cloud);
  const serve = async (id: string, cluster: typeof cloud.cluster, volumes: [string, string][]) => {
    const kube = await simulatedKube(openshift(id, providerIds(cluster)));
    const made = volumes.map(([controllerName, persistentVolumeReclaimPolicy], index) => {
      const volume = seedPersistentVolume(cloud.seed, controllerName, `pvc-${index}`);
      const source = csi('cinder.csi.openstack.org', volume.id);
      kube.put([persistentVolume(volume.name, { ...source, persistentVolumeReclaimPolicy })]);
      return volume;
    });
    return { url: kube.url, volumes: made };
  };
  const own = await serve(ID, cloud.cluster, [
    [ID, 'Retain'],
    ['kubernetes', 'Delete'],
  ]);
  const exist = (volumes: { id: string }[]) => volumes.map(({ id }) => cloud.ids().some((key) => key.includes(id)));
  return { cloud, job, own, serve, exist };
}

it.each([INSTALLED, ADOPTED])('a deprovision asks the cluster through the Secret with %o', async (labels) => {
  const { cloud, job, own, serve, exist } = await setUp();
  const neighbour = await serve(NEIGHBOUR, cloud.neighbour, [['kubernetes', 'Delete']]);
  job.namespace.secret('other-admin-kubeconfig', { kubeconfig: kubeconfigFor({ server: neighbour.url }) }, INSTALLED);
  job.namespace.secret('pool-a-admin-kubeconfig', { kubeconfig: kubeconfigFor({ server: own.url }) }, labels);
  const result = await job.run();
  expectExit(result, 0);
  expect(exist([...own.volumes, ...neighbour.volumes])).toEqual([true, false, true]);
  expect(own.volumes[0].metadata['cloudreap-keep']).toBe('retained');
  expect(result.stdout).not.toContain("reclaim policies of the cluster's volumes are unknown");
});

it('a shadow run names the setting that deletes a retained volume, and that setting does', async () => {
  const { job, own, exist } = await setUp();
  job.namespace.secret('admin', { kubeconfig: kubeconfigFor({ server: own.url }) }, INSTALLED);
  const shadow = await job.run({}, [...job.args, '--dry-run']);
  expect(shadow.stdout).toContain('reclaim policy Retain');
  expect(shadow.stdout).not.toContain('--delete-retained');
  expect(job.writes()).toEqual([]);
  job.settings({ deleteRetained: true });
  expectExit(await job.run(), 0);
  expect(exist(own.volumes)).toEqual([false, false]);
});

it('the kubeconfig in a Secret runs no program', async () => {
  const { job, own } = await setUp();
  const witness = join(job.dir, 'ran');
  const kubeconfig = kubeconfigFor({ server: own.url }, { exec: { command: 'touch', args: [witness] } });
  job.namespace.secret('admin', { kubeconfig }, INSTALLED);
  const { stdout } = await job.run({}, [...job.args, '--dry-run']);
  expect(stdout).toMatch(/reclaim policies of the cluster's volumes are unknown.*"exec" is refused/s);
  expect(existsSync(witness)).toBe(false);
});

it("a destroy with a config that reads Hive asks the cluster through its ClusterDeployment's Secret", async () => {
  const site = await runningCluster();
  const volume = site.leakVolume();
  site.kube.put([persistentVolume('orders', csi('cinder.csi.openstack.org', volume.id))]);
  const hub = await listen({
    async answer({ url: { pathname } }) {
      if (pathname.endsWith('/default/secrets/prod'))
        return json(200, { data: { kubeconfig: btoa(kubeconfigFor({ server: site.kube.url })) } });
      const items = pathname.endsWith('/clusterdeployments') ? [deployment('prod', RUNNING)] : [];
      return json(200, { metadata: {}, items });
    },
  });
  onTestFinished(() => hub.close());
  writeFileSync(site.file('hub'), kubeconfigFor({ server: hub.url }));
  const config = { targets: [{ name: 'prod', provider: 'openstack' }], live: [{ hive: { kubeconfig: 'hub' } }] };
  writeFileSync(site.file('config.json'), JSON.stringify(config));
  const result = await site.run([
    'destroy',
    '--cluster-id',
    RUNNING,
    '--config',
    site.file('config.json'),
    '--dry-run',
  ]);
  expectExit(result, 0);
  expect(result.entry(volume)).toMatchObject({ verdict: 'kept', reason: expect.stringContaining('Retain') });
});
