import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { openstack } from '../../providers/openstack/entry.ts';
import { vsphere } from '../../providers/vsphere/entry.ts';
import { AzureCloud } from '../../simulators/azure/cloud.ts';
import { addCluster } from '../../simulators/azure/cluster.ts';
import {
  type KubeObject,
  openshift,
  upstreamCluster,
  upstreamMachine,
  upstreamNode,
} from '../../simulators/kubernetes/objects.ts';
import { startKubernetes } from '../../simulators/kubernetes/server.ts';
import { SimulatedOpenStack } from '../../simulators/openstack/index.ts';
import {
  capoDescription,
  providerIds,
  seedCluster,
  seedLeakedPort,
  seedPersistentVolume,
  seedService,
  seedSite,
} from '../../simulators/openstack/producers.ts';
import { type Exchange, Front, type SimReply } from '../../simulators/shared/server.ts';
import { seedCluster as seedVsphereCluster } from '../../simulators/vsphere/seed.ts';
import { govcEnv, SimulatedVCenter } from '../../simulators/vsphere/simulator.ts';
import { buildBiosUuid } from '../../simulators/vsphere/state.ts';
import { azureAt, ENV, FLAGS } from '../providers/azure/in-memory.ts';
import { expectSchema } from '../report/schemas.ts';
import { cli, scratchDir } from '../support/cli.ts';
import { inProcess } from '../support/in-process.ts';

export const [ID, OTHER] = ['prod-9fz4w', 'stage-m4n5q'];
export const DAY = 86_400_000;

/** An API server, simulated or real. */
export interface Kube {
  kubeconfig: string;
  /** Gives the objects with their uids. */
  put(objects: KubeObject[]): KubeObject[] | Promise<KubeObject[]>;
}

export async function simulatedKube(objects: KubeObject[] = []) {
  const running = await startKubernetes(objects);
  onTestFinished(() => running.close());
  return {
    ...running,
    put: (more: KubeObject[]) => running.cluster.put(more),
    /** Answers the requests for a list in the server's place. */
    answer(plural: string, reply: (exchange: Exchange) => SimReply | 'cut' | undefined) {
      running.front.middleware.push(
        async (exchange, next) => (exchange.url.pathname.endsWith(`/${plural}`) && reply(exchange)) || next(),
      );
    },
  };
}

function schemaOf({ command: name, type, passedOver }) {
  if (passedOver) return name ?? 'batch';
  return (name === 'prune' && name) || ({ explanation: 'explain', result: 'plan' }[type] ?? type);
}

/** Runs a command for JSON, which has to fit its schema. */
export async function command(argv: string[], io: Parameters<typeof cli>[1]) {
  const result = await cli([...argv, '--format', 'json'], io);
  const report = result.stdout ? result.json() : undefined;
  if (report) expectSchema(schemaOf(report), report);
  const entry = ({ id }: { id: string }) => report.resources.find((one) => one.id.toLowerCase() === id.toLowerCase());
  return { ...result, report, entry };
}

export function expectExit(result: { code: number; stdout: string; stderr: string }, code: number) {
  expect(result.code, result.stderr + result.stdout.slice(0, 6000)).toBe(code);
}

/** A simulated project with a running OpenShift cluster, three days old, and its API server. */
export async function runningCluster(settings = {}) {
  const cloud = new SimulatedOpenStack(settings);
  const front = new Front(cloud);
  const seed = cloud.seed({ ageMs: 3 * DAY });
  const cluster = seedCluster(seed, ID, { masters: 1, workers: 2 });
  const kube = await simulatedKube(openshift(ID, providerIds(cluster)));
  const dir = scratchDir();
  const io = {
    env: { ...cloud.env('http://127.0.0.1:5000'), XDG_STATE_HOME: dir },
    providers: [inProcess(openstack, front)],
    cwd: dir,
  };
  const run = (argv: string[], more = {}) => command(argv, { ...io, ...more });
  const asking = ['--kubeconfig', kube.kubeconfig];
  const plan = (...flags: string[]) => run(['prune', '--dry-run', ...asking, ...flags]);
  return {
    cloud,
    front,
    seed,
    cluster,
    kube,
    io,
    asking,
    run,
    plan,
    file: (name: string) => join(dir, name),
    prune: (...flags: string[]) => run(['prune', '--yes', ...asking, ...flags]),
    exists: ({ id }: { id: string }) => cloud.snapshot().has(id),
    writes: () => front.log.filter(({ write }) => write).map(({ method, url }) => `${method} ${url.pathname}`),
    leakPort: (suffix = 'b7x2k', by = seed) => seedLeakedPort(by, ID, cluster.network, `${ID}-worker-0-${suffix}`),
    leakService: (name = 'gone', under = ID) => seedService(seed, under, cluster.subnet, 'shop', name),
    leakVolume: (name = `pvc-${seed.unusedId()}`) => seedPersistentVolume(seed, ID, name, 10),
    leakServer(suffix = 'd4c8z', status = 'SHUTOFF') {
      const name = `${ID}-worker-0-${suffix}`;
      const { port, trunk } = seedLeakedPort(seed, ID, cluster.network, name);
      const server = seed.server({ name, ports: [port], metadata: { openshiftClusterID: ID } });
      return { port, trunk, server: Object.assign(server, { status }) };
    },
    async neighbour() {
      const other = seedCluster(seed, OTHER, { masters: 1, workers: 0 });
      return { ...other, kube: await simulatedKube(openshift(OTHER, providerIds(other))) };
    },
    /** Checks what a dry run makes of a resource: `goes`, or part of the reason why it stays. */
    async expectFate(resource: { id: string }, fate: string, ...flags: string[]) {
      const { entry, stderr, report } = await plan(...flags);
      expect(report, stderr).toBeDefined();
      const { state = 'unlisted', reason = '' } = entry(resource) ?? {};
      expect(state === 'planned' ? 'goes' : `${state}: ${reason}`).toContain(fate);
      return report;
    },
  };
}

/** The same project with the Cluster API cluster team1-demo, its API server and its management cluster's. */
export async function runningUpstream() {
  const site = await runningCluster();
  const make = (namespace: string, cluster = 'demo') => {
    const name = `k8s-clusterapi-cluster-${namespace}-${cluster}`;
    const { network, subnet } = seedSite(site.seed, { network: name, subnet: name, router: name });
    const portOf = (machine: string) =>
      site.seed.port(network, { name: `${machine}-0`, description: capoDescription(cluster) });
    const port = portOf(`${cluster}-${namespace}`);
    const server = site.seed.server({ name: `${cluster}-${namespace}`, ports: [port] });
    const providerId = `openstack:///${server.id}`;
    const startKube = () => simulatedKube([upstreamNode(server.name, providerId, namespace, cluster)]);
    return { network, subnet, portOf, port, server, providerId, startKube };
  };
  const own = make('team1');
  const workload = await own.startKube();
  const management = await simulatedKube([
    upstreamCluster('team1/demo'),
    upstreamMachine('team1/m', 'demo', own.providerId),
  ]);
  const asking = ['--cluster-id', 'team1-demo', '--kubeconfig', workload.kubeconfig];
  const plan = (...flags: string[]) => site.run(['prune', '--dry-run', ...asking, ...flags]);
  return { site, make, own, workload, management, asking, plan, managed: ['--kubeconfig', management.kubeconfig] };
}

export const daysAgo = (days: number) => new Date(Date.now() - days * DAY).toISOString();

/** A simulated subscription with a running OpenShift cluster, three days old, and its API server. */
export async function runningOnAzure() {
  const cloud = new AzureCloud();
  const front = new Front(cloud);
  const cluster = addCluster(cloud, { id: ID, workers: 1, volumes: 0, createdAt: Date.now() - 3 * DAY });
  const nodes = [...cluster.masters, ...cluster.workers].map(
    ({ id }) => [id.split('/').at(-1), `azure://${id}`] as const,
  );
  const kube = await simulatedKube(openshift(ID, nodes));
  const io = { env: ENV, providers: [azureAt(front)] };
  const run = (argv: string[], more = {}) => command([...argv, '--provider', 'azure', ...FLAGS], { ...io, ...more });
  return { cloud, front, cluster, kube, asking: ['--kubeconfig', kube.kubeconfig], run };
}

/** The same in a simulated vCenter. */
export async function runningOnVsphere() {
  const simulator = new SimulatedVCenter();
  const { state } = simulator;
  const front = new Front(simulator);
  const cluster = await seedVsphereCluster(state, ID, { volumes: 0, createdAt: daysAgo(3) });
  const kube = await simulatedKube(
    openshift(
      ID,
      cluster.vms.map((vm) => [state.entity(vm).name, `vsphere://${buildBiosUuid(vm)}`] as const),
    ),
  );
  const io = { env: govcEnv('https://vc.test'), providers: [inProcess(vsphere, front)] };
  return {
    state,
    front,
    cluster,
    kube,
    asking: ['--kubeconfig', kube.kubeconfig],
    run: (argv: string[], more = {}) => command(argv, { ...io, ...more }),
    stoppedVm: (name: string, options = {}) =>
      state.vm(name, { power: 'poweredOff', createdAt: daysAgo(400), ...options }),
    leakVm(suffix: string, options = {}) {
      const vm = state.vm(`${ID}-worker-0-${suffix}`, {
        folder: cluster.folder,
        power: 'poweredOff',
        createdAt: daysAgo(3),
        ...options,
      });
      state.attachTag(cluster.tag, vm);
      return vm;
    },
  };
}
