import { join } from 'node:path';
import {
  csi,
  claim,
  type KubeObject,
  openshift,
  persistentVolume,
  pod,
  service,
} from '../simulators/kubernetes/objects.ts';
import { startKubernetes } from '../simulators/kubernetes/server.ts';
import { startOpenStack } from '../simulators/openstack/index.ts';
import {
  providerIds,
  seedCluster,
  seedLeakedPort,
  seedPersistentVolume,
  seedService,
} from '../simulators/openstack/producers.ts';
import { generateSuffix } from '../simulators/vsphere/seed.ts';
import { amount, type Part } from './part.ts';
import { inScratchDir, runProgram, type Usage } from './program.ts';

const ID = 'prod-9fz4w';
/**
 * Each cluster has a little over a hundred resources, five of which are orphans, and five hundred Kubernetes objects.
 */
const UNITS = 100;
const WORKERS = 5;
const VOLUMES = 75;
const PODS = 340;

/** Saves a plan with data, and measures its `apply`, which scans, judges, deletes and verifies. */
async function prune(units: number): Promise<Usage & { resources: number; objects: number }> {
  const { cloud, env, close } = await startOpenStack();
  const seed = cloud.seed({ ageMs: 3 * 86_400_000 });
  const cluster = seedCluster(seed, ID, { workers: WORKERS * units });
  const objects: KubeObject[] = openshift(ID, providerIds(cluster));
  const garbage: { id: string }[] = [];
  for (let unit = 0; unit < units; unit++) {
    garbage.push(...Object.values(seedLeakedPort(seed, ID, cluster.network, `${ID}-infra-${generateSuffix(unit)}`)));
    garbage.push(
      seedService(seed, ID, cluster.subnet, 'shop', `gone-${unit}`),
      seedPersistentVolume(seed, ID, `pvc-${seed.unusedId()}`),
    );
    seedService(seed, ID, cluster.subnet, 'shop', `live-${unit}`);
    objects.push(
      service(`shop/live-${unit}`),
      ...Array.from({ length: PODS }, (_, n) => pod(`team-${unit}/app-${n}`, { emptyDir: {} })),
    );
    for (let n = 0; n < VOLUMES; n++) {
      const { id, name } = seedPersistentVolume(seed, ID, `pvc-${seed.unusedId()}`);
      objects.push(
        persistentVolume(name, csi('cinder.csi.openstack.org', id), 'Bound'),
        claim(`team-${unit}/data-${n}`),
      );
    }
  }
  const kubernetes = await startKubernetes(objects);
  try {
    return await inScratchDir(async (dir) => {
      const plan = join(dir, 'plan.json');
      const flags = ['--rate', '100000', '--format', 'json'];
      const { resources } = JSON.parse((await runProgram(['audit', ...flags], env)).stdout).targets[0];
      await runProgram(
        ['prune', '--kubeconfig', kubernetes.kubeconfig, '--data', '--dry-run', '--save-plan', plan, ...flags],
        env,
      );
      const volumes = cloud.tables.volume.all().length;
      const usage = await runProgram(['apply', plan, '--yes', ...flags], env);
      const left = cloud.snapshot();
      if (garbage.some(({ id }) => left.has(id)) || cloud.tables.volume.all().length !== volumes - units)
        throw new Error('the prune took more or less than the garbage');
      return { ...usage, resources, objects: objects.length };
    });
  } finally {
    await Promise.all([close(), kubernetes.close()]);
  }
}

export const pruning: Part = {
  name: 'prune',
  about: 'the built program on a simulated OpenStack and Kubernetes: its peak resident memory',
  async *measure() {
    const { resources, objects, peakMb } = await prune(UNITS);
    const name = `${amount(resources)} resources, ${amount(objects)} objects`;
    yield { name: `${name}: memory`, value: peakMb, unit: 'MB', must: 'under', limit: 512 };
  },
};
