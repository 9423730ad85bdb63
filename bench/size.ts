import { X509Certificate } from 'node:crypto';
import { AzureCloud } from '../simulators/azure/cloud.ts';
import { addCluster } from '../simulators/azure/cluster.ts';
import { serveAzure } from '../simulators/azure/serve.ts';
import { startOpenStack } from '../simulators/openstack/index.ts';
import { seedCluster, seedPersistentVolume, seedRegistry, seedService } from '../simulators/openstack/producers.ts';
import { makeCertificate } from '../simulators/shared/certificate.ts';
import { Front, listen } from '../simulators/shared/server.ts';
import { seedCluster as seedVsphereCluster } from '../simulators/vsphere/seed.ts';
import { govcEnv, SimulatedVCenter } from '../simulators/vsphere/simulator.ts';
import { clusterId } from './clouds.ts';
import { amount, type Figure, type Part } from './part.ts';
import { runProgram, type Usage } from './program.ts';
import { lacksRelease, RELEASE, withRelease } from './release.ts';

const CLUSTERS = 1000;
const RESOURCES_IN_A_CLUSTER = 100;
const OBJECTS = 100_000;
/** The limit for an audit's peak resident memory, with Node's default settings. */
const MAX_AUDIT_MB = 1024;
/** These figures are of memory and CPU, so nothing is gained by waiting for the limiter. */
const NO_WAITING = ['--rate', '100000'];

interface Served {
  env: Record<string, string>;
  flags: string[];
  close(): Promise<void>;
}

/** Each serves these clusters, with a hundred resources or a few more in each. */
export const CROWDS: Record<string, (ids: string[]) => Promise<Served>> = {
  async OpenStack(ids) {
    const running = await startOpenStack();
    const seed = running.cloud.seed();
    for (const id of ids) {
      const { subnet, workers } = seedCluster(seed, id, { workers: 19 });
      seedService(seed, id, subnet, 'web', 'front');
      seedRegistry(seed, id, 1);
      for (const { server } of workers) seed.attach(seedPersistentVolume(seed, id, `pvc-${server.id}`), server);
    }
    return { ...running, flags: [] };
  },
  Azure(ids) {
    const cloud = new AzureCloud();
    for (const id of ids) addCluster(cloud, { id, workers: 19, volumes: 12 });
    return serveAzure(cloud);
  },
  async vSphere(ids) {
    const cloud = new SimulatedVCenter();
    for (const id of ids) await seedVsphereCluster(cloud.state, id, { vms: 50, volumes: 45 });
    const certificate = makeCertificate();
    const server = await listen(new Front(cloud), certificate);
    const flags = ['--vcenter-thumbprint', new X509Certificate(certificate.cert).fingerprint256];
    return { ...server, env: govcEnv(server.url), flags };
  },
};

type Audit = Usage & { resources: number };

async function audit({ env, flags }: Served, clusters: number, release?: string): Promise<Audit> {
  // The release cannot read vSphere's snapshots as they are sent today, and reports that one gap with exit 1.
  const options = release ? { main: release, exitCodes: [0, 1] } : {};
  const usage = await runProgram(['audit', '--format', 'json', ...flags, ...NO_WAITING], env, options);
  const report = JSON.parse(usage.stdout);
  const [{ resources }] = report.targets;
  if (report.clusters.length !== clusters || resources < clusters * RESOURCES_IN_A_CLUSTER)
    throw new Error(`an audit found ${resources} resources in ${report.clusters.length} clusters`);
  const gap = report.gaps.find(({ scope }) => !scope.startsWith('volume snapshots of '));
  if (gap) throw new Error(`an audit could not read ${gap.scope}: ${gap.message}`);
  return { ...usage, resources };
}

async function among<Value>(cloud: string, clusters: number, work: (served: Served) => Promise<Value>): Promise<Value> {
  const served = await CROWDS[cloud](Array.from({ length: clusters }, (_, index) => clusterId(index)));
  try {
    return await work(served);
  } finally {
    await served.close();
  }
}

async function* auditFigures(cloud: string): AsyncIterable<Figure> {
  const tenth = await among(cloud, CLUSTERS / 10, (served) => audit(served, CLUSTERS / 10));
  const [released, { resources, peakMb, cpuSeconds }] = await withRelease((release) =>
    among(cloud, CLUSTERS, async (served) => [await audit(served, CLUSTERS, release), await audit(served, CLUSTERS)]),
  );
  const name = `${cloud}, an audit of ${amount(resources)} in ${amount(CLUSTERS)} clusters`;
  const memory = `${RELEASE} took ${amount(released.peakMb, 'MB')}`;
  yield { name: `${name}: memory`, value: peakMb, unit: 'MB', must: 'at most', limit: MAX_AUDIT_MB, basis: memory };
  const cpu = (factor: number, other: Audit, whose: string): Figure => {
    const basis = `${factor} x the ${amount(other.cpuSeconds, 's')} of ${whose}`;
    return {
      name: `${name}: CPU`,
      value: cpuSeconds,
      unit: 's',
      must: 'at most',
      limit: factor * other.cpuSeconds,
      basis,
    };
  };
  yield cpu(0.5, released, RELEASE);
  yield cpu(12, tenth, 'a tenth');
}

async function emptyContainer(objects: number): Promise<Usage> {
  const { cloud, env, close } = await startOpenStack();
  try {
    seedRegistry(cloud.seed(), clusterId(0), objects);
    const usage = await runProgram(['destroy', '--cluster-id', clusterId(0), '--yes', ...NO_WAITING], env);
    if (cloud.tables.container.all().length) throw new Error('the container is left');
    return usage;
  } finally {
    await close();
  }
}

async function* containerFigures(): AsyncIterable<Figure> {
  const { peakMb: base } = await emptyContainer(OBJECTS / 5);
  const { peakMb: value } = await emptyContainer(OBJECTS);
  const name = `a container of ${amount(OBJECTS)} objects: memory`;
  const basis = `1.25 x the ${amount(base, 'MB')} of a fifth`;
  yield { name, value, unit: 'MB', must: 'at most', limit: 1.25 * base, basis };
}

export const size: Part = {
  name: 'size',
  about: 'the built program on the simulated clouds: its peak resident memory and its CPU time',
  lacks: async () => lacksRelease(),
  async *measure() {
    for (const cloud of Object.keys(CROWDS)) yield* auditFigures(cloud);
    yield* containerFigures();
  },
};
