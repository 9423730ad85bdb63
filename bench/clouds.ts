// The three simulated clouds with realistic delete times, each behind one interface. They need the virtual clock.
import { inspect } from 'node:util';
import { openstack } from '../providers/openstack/entry.ts';
import { vsphere } from '../providers/vsphere/entry.ts';
import { AzureCloud } from '../simulators/azure/cloud.ts';
import { addCluster } from '../simulators/azure/cluster.ts';
import { REALISTIC_DELETE_MS } from '../simulators/azure/jobs.ts';
import { Group } from '../simulators/azure/parts.ts';
import { DOCUMENTED_BUCKETS } from '../simulators/azure/throttle.ts';
import { SimulatedOpenStack } from '../simulators/openstack/index.ts';
import { seedCluster, seedPersistentVolume, seedRegistry, seedService } from '../simulators/openstack/producers.ts';
import { type Exchange, Front, type Simulator } from '../simulators/shared/server.ts';
import { seedCluster as seedVsphereCluster } from '../simulators/vsphere/seed.ts';
import { govcEnv, SimulatedVCenter } from '../simulators/vsphere/simulator.ts';
import type { ResourceReport } from '../src/index.ts';
import type { ProviderEntry } from '../src/plugin/index.ts';
import { azureAt, ENV, FLAGS } from '../test/providers/azure/in-memory.ts';
import { inProcess, latency, runCommand } from '../test/support/in-process.ts';

export const ROUND_TRIP_MS = 50;
const DAY_MS = 86_400_000;
const ORIGIN = 'https://cloud.invalid';

export const OPENSTACK_DELETE_MS = {
  server: 15_000,
  loadBalancer: 30_000,
  volume: 8000,
  snapshot: 5000,
  share: 10_000,
  shareSnapshot: 5000,
};
const VSPHERE_TASK_MS = { powerOff: 3000, destroyVm: 8000, reconfigure: 2000, deleteVolume: 4000, destroyFolder: 1000 };

export interface Site {
  front: Front;
  provider: ProviderEntry;
  env: Record<string, string>;
  flags: string[];
  /** Adds a day-old cluster with three masters. */
  addCluster(id: string, workers: number): unknown;
  /** The time that the cloud itself takes to delete the resource, once everything that it waits for is deleted. */
  deleteMs(resource: ResourceReport): number;
  /** The service that takes the request for its removal. */
  serviceOf(resource: ResourceReport): string;
  /** Whether it is the one request with which each scan starts some listing. */
  startsScan(exchange: Exchange): boolean;
  /** Whether any resource in the simulator still has the cluster's id. */
  mentions(cluster: string): boolean;
}

export const clusterId = (index: number): string => `ci-${String(index).padStart(4, '0')}-x7k2p`;

function frontOf(simulator: Simulator): Front {
  const front = new Front(simulator);
  front.middleware.push(latency(() => ROUND_TRIP_MS));
  return front;
}

const camelCase = (kind: string): string => kind.replace(/-(.)/g, (_, letter) => letter.toUpperCase());

const OPENSTACK_SERVICES = {
  server: 'compute',
  'server-group': 'compute',
  'load-balancer': 'load-balancer',
  volume: 'block-storage',
  snapshot: 'block-storage',
  image: 'image',
  container: 'object-store',
};

export function openstackSite(): Site & { cloud: SimulatedOpenStack } {
  const cloud = new SimulatedOpenStack({ deleteMs: OPENSTACK_DELETE_MS, trunkRule: 'ovn' });
  const front = frontOf(cloud);
  return {
    cloud,
    front,
    provider: inProcess(openstack, front),
    env: cloud.env(ORIGIN),
    flags: [],
    addCluster(id, workers) {
      const seed = cloud.seed({ ageMs: DAY_MS });
      const cluster = seedCluster(seed, id, { workers });
      seedService(seed, id, cluster.subnet, 'web', 'front');
      seedRegistry(seed, id, 30);
      for (const [index, { server }] of cluster.workers.entries()) {
        const volume = seedPersistentVolume(seed, id, `pvc-${id}-${index}`);
        seed.attach(volume, server);
      }
    },
    deleteMs: ({ kind }) => OPENSTACK_DELETE_MS[camelCase(kind)] ?? 0,
    serviceOf: ({ kind }) => OPENSTACK_SERVICES[kind] ?? 'network',
    startsScan: ({ url }) => url.pathname.endsWith('/routers') && !url.searchParams.has('id'),
    mentions: (id) => JSON.stringify([...cloud.snapshot().values()]).includes(id),
  };
}

export function azureSite(): Site & { cloud: AzureCloud } {
  const cloud = new AzureCloud({ deleteMs: REALISTIC_DELETE_MS, buckets: DOCUMENTED_BUCKETS });
  const front = frontOf(cloud);
  const createdAt = Date.now() - DAY_MS;
  const zone = new Group(cloud, 'common', undefined, createdAt).zone('example.com');
  return {
    cloud,
    front,
    provider: azureAt(front),
    env: ENV,
    flags: FLAGS,
    addCluster: (id, workers) => addCluster(cloud, { id, workers, zone, createdAt }),
    deleteMs: ({ id }) => (cloud.get(id) && !id.startsWith(zone) ? cloud.jobs.computeDuration(cloud.get(id)) : 0),
    serviceOf: () => 'resources',
    startsScan: ({ url }) => /\/resourcegroups$/i.test(url.pathname),
    mentions: (id) => JSON.stringify([...cloud.snapshot()]).includes(id),
  };
}

export function vsphereSite(): Site {
  const cloud = new SimulatedVCenter({ taskMs: VSPHERE_TASK_MS });
  const front = frontOf(cloud);
  const { powerOff, destroyVm, reconfigure, deleteVolume, destroyFolder } = VSPHERE_TASK_MS;
  const times = {
    // This takes two tasks, so it needs one more request than other steps.
    vm: powerOff + ROUND_TRIP_MS + destroyVm,
    template: destroyVm,
    'disk-attachment': reconfigure,
    volume: deleteVolume,
    folder: destroyFolder,
  };
  return {
    front,
    provider: inProcess(vsphere, front),
    env: govcEnv(ORIGIN),
    flags: [],
    async addCluster(id, workers) {
      const createdAt = new Date(Date.now() - DAY_MS).toISOString();
      const { vms, volumes } = await seedVsphereCluster(cloud.state, id, { vms: 3 + workers, createdAt });
      cloud.state.attachVolume(vms[3], volumes[0]);
    },
    deleteMs: ({ kind }) => times[kind] ?? 0,
    serviceOf: () => 'inventory',
    startsScan: ({ body }) => body.includes('PbmQueryProfile'),
    mentions: (id) => inspect(cloud.state, { depth: null, maxArrayLength: null }).includes(id),
  };
}

export const SITES: Record<string, () => Site> = { OpenStack: openstackSite, Azure: azureSite, vSphere: vsphereSite };

/** Runs the real command line against a site, and gives its JSON, its time and its requests. It must exit 0. */
export async function runAt({ front, provider, env, flags }: Site, argv: string[], moreEnv = {}) {
  const first = front.log.length;
  const started = performance.now();
  const io = { providers: [provider], env: { ...env, ...moreEnv } };
  const { code, stdout, stderr } = await runCommand([...argv, ...flags, '--format', 'json'], io);
  if (code !== 0) throw new Error(`cloudreap ${argv.join(' ')} exited ${code}: ${stderr.slice(-1000)}`);
  return { report: JSON.parse(stdout), seconds: (performance.now() - started) / 1000, log: front.log.slice(first) };
}

export async function destroyAt(site: Site, id: string, ...flags: string[]) {
  const run = await runAt(site, ['destroy', '--cluster-id', id, '--yes', ...flags]);
  if (site.mentions(id)) throw new Error(`something of ${id} is left`);
  return run;
}
