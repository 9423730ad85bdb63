// The clouds on which release 0.2.0 wrote the files in test/fixtures/0.2.0. The files name their resources by id and
// date, so what is seeded here, and in which order, must not change.
import { azure } from '../../../providers/azure/entry.ts';
import { openstack } from '../../../providers/openstack/entry.ts';
import { vsphere } from '../../../providers/vsphere/entry.ts';
import { AzureCloud } from '../../../simulators/azure/cloud.ts';
import { addCluster, addLeakedParts } from '../../../simulators/azure/cluster.ts';
import { Group, owned } from '../../../simulators/azure/parts.ts';
import { openshift } from '../../../simulators/kubernetes/objects.ts';
import { SimulatedOpenStack } from '../../../simulators/openstack/index.ts';
import {
  providerIds,
  seedCluster,
  seedLeakedPort,
  seedPersistentVolume,
  seedService,
} from '../../../simulators/openstack/producers.ts';
import { seedCluster as seedVms } from '../../../simulators/vsphere/seed.ts';
import { govcEnv, SimulatedVCenter } from '../../../simulators/vsphere/simulator.ts';
import { buildBiosUuid } from '../../../simulators/vsphere/state.ts';

export const RUNNING = 'ci-a-x7k2p';
export const STOPPED = 'ci-b-m4n5q';
export const PRODUCTION = 'prod-9fz4w';
/** The name under which the controllers of the running cluster have made one resource. */
export const ALIAS = 'shop';
export const PRODUCTION_ALIAS = 'storefront';

export const HOUR_MS = 3_600_000;
const CLUSTER_AGE_MS = 72 * HOUR_MS;
/** The orphans are younger than the default of `--older-than`, so a plan that loses its own value spares them. */
const ORPHAN_AGE_MS = 2 * HOUR_MS;
const ORPHANED_MACHINE = `${PRODUCTION}-worker-0-b7x2k`;

function buildOpenStack() {
  const simulator = new SimulatedOpenStack();
  const seed = simulator.seed({ ageMs: CLUSTER_AGE_MS });
  const shape = { masters: 1, workers: 0, trunks: false };
  const production = seedCluster(seed, PRODUCTION, { masters: 1, workers: 2 });
  const running = seedCluster(seed, RUNNING, shape);
  seedPersistentVolume(seed, RUNNING, 'pvc-orders');
  seedPersistentVolume(seed, RUNNING, 'pvc-golden');
  seedPersistentVolume(seed, ALIAS, 'pvc-shop');
  const stopped = seedCluster(seed, STOPPED, shape);
  const [{ server }] = stopped.masters;
  server.status = 'SHUTOFF';
  seedPersistentVolume(seed, STOPPED, 'pvc-golden-b');
  const bastion = seed.securityGroup({ name: 'bastion' });
  seed.subnet(seed.network({ name: 'review-41', tags: ['stack=review-41', 'team=payments'] }));
  seed.network({ name: 'review-42', tags: ['stack=review-42', 'team=payments'] });
  seed.network({ name: 'job', tags: ['ci-job=e2e-41'] });
  seed.floatingIp({ description: 'forgotten' });
  const recent = simulator.seed({ ageMs: ORPHAN_AGE_MS });
  const { port } = seedLeakedPort(recent, PRODUCTION, production.network, ORPHANED_MACHINE);
  seedService(recent, PRODUCTION, production.subnet, 'store', 'gone');
  seedService(recent, PRODUCTION_ALIAS, production.subnet, 'store', 'old');
  seedPersistentVolume(recent, PRODUCTION, 'pvc-0b1c6f5e-41d7-4c3a-9a55-7d2e8f6b3c10');
  const listRows = () => Object.values(simulator.tables).flatMap((table) => table.all());
  return {
    entry: openstack,
    simulator,
    env: simulator.env('http://127.0.0.1:5000'),
    settings: {},
    elsewhere: { env: simulator.env('http://127.0.0.1:5000', { user: 'other' }), flags: [] },
    bastion: bastion.id,
    orphan: port.id,
    kubernetes: Object.fromEntries(
      [production, running, stopped].map((cluster) => [cluster.id, openshift(cluster.id, providerIds(cluster))]),
    ),
    listKeys: () => [...simulator.snapshot().keys()],
    addVolume: (cluster: string) => seedPersistentVolume(seed, cluster, 'pvc-late').id,
    addSuspect: () => seed.volume({ name: `${RUNNING}-scratch` }).id,
    startStoppedCluster: () => void (server.status = 'ACTIVE'),
    readTags: () => Object.fromEntries(listRows().map(({ id, tags, metadata }) => [id, { tags, metadata }])),
    writeTags: (key: string, tags: object) =>
      Object.assign(
        listRows().find(({ id }) => id === key),
        tags,
      ),
  };
}

function buildAzure() {
  const simulator = new AzureCloud();
  const createdAt = Date.now() - CLUSTER_AGE_MS;
  const common = new Group(simulator, 'common', undefined, createdAt);
  const zone = common.zone('example.com');
  const production = addCluster(simulator, { id: PRODUCTION, zone, createdAt, workers: 1, volumes: 0 });
  addCluster(simulator, { id: RUNNING, zone, createdAt, workers: 1, volumes: 1 });
  const stopped = addCluster(simulator, { id: STOPPED, zone, createdAt, workers: 1, volumes: 0 });
  const setStopped = (isStopped: boolean) => {
    for (const { id } of [...stopped.masters, ...stopped.workers]) simulator.get(id).stopped = isStopped;
  };
  setStopped(true);
  common.disk('pvc-golden', owned(RUNNING));
  common.disk('pvc-golden-b', owned(STOPPED));
  common.add('Network/publicIPAddresses/shop', { 'k8s-azure-cluster-name': ALIAS, 'k8s-azure-service': 'default/web' });
  const bastion = common.add('Network/publicIPAddresses/bastion');
  common.add('Network/publicIPAddresses/review-41', { stack: 'review-41', team: 'payments' });
  common.add('Network/publicIPAddresses/review-42', { stack: 'review-42', team: 'payments' });
  common.add('Network/publicIPAddresses/job', { 'ci-job': 'e2e-41' });
  const { nic, disk } = addLeakedParts(production, ORPHANED_MACHINE);
  for (const id of [nic, disk]) simulator.add(id, simulator.get(id).body, Date.now() - ORPHAN_AGE_MS);
  const listRows = () => {
    simulator.jobs.settle();
    return [...simulator.store.all()];
  };
  return {
    entry: azure,
    simulator,
    env: AzureCloud.env('https://azure.invalid'),
    settings: { armEndpoint: 'https://azure.invalid' },
    elsewhere: { env: {}, flags: ['--arm-endpoint', 'https://other.invalid'] },
    bastion,
    orphan: nic.toLowerCase(),
    listKeys: () => listRows().map(({ key }) => key),
    addVolume: (cluster: string) => common.disk('pvc-late', owned(cluster)).toLowerCase(),
    startStoppedCluster: () => setStopped(false),
    readTags: () => Object.fromEntries(listRows().map(({ key, body }) => [key, { tags: body.tags }])),
    writeTags: (key: string, tags: object) => Object.assign(simulator.get(key).body, tags),
  };
}

async function buildVsphere() {
  const simulator = new SimulatedVCenter();
  const { state } = simulator;
  const createdAt = new Date(Date.now() - CLUSTER_AGE_MS).toISOString();
  const addVolume = (name: string, cluster: string) => state.volume(name, { clusters: [cluster], createdAt });
  const addVm = (name: string, tags: string[]) => {
    const vm = state.vm(name, { createdAt });
    for (const tag of tags) state.attachTag(tag, vm);
    return vm;
  };
  const production = await seedVms(state, PRODUCTION, { vms: 4, volumes: 0, createdAt });
  await seedVms(state, RUNNING, { vms: 1, volumes: 0, createdAt });
  const stopped = await seedVms(state, STOPPED, { vms: 1, volumes: 0, createdAt, power: 'poweredOff' });
  addVolume('pvc-orders', RUNNING);
  addVolume('pvc-golden', RUNNING);
  addVolume('pvc-golden-b', STOPPED);
  addVolume('pvc-shop', ALIAS);
  const bastion = addVm('bastion', []);
  const stack = state.category('stack');
  const team = state.tag('payments', state.category('team'));
  addVm('review-41', [state.tag('review-41', stack), team]);
  addVm('review-42', [state.tag('review-42', stack), team]);
  addVm('job', [state.tag('e2e-41', state.category('ci-job'))]);
  const orphan = state.vm(ORPHANED_MACHINE, {
    folder: production.folder,
    power: 'poweredOff',
    createdAt: new Date(Date.now() - ORPHAN_AGE_MS).toISOString(),
  });
  state.attachTag(production.tag, orphan);
  const machines = production.vms.map((vm) => [state.entity(vm).name, `vsphere://${buildBiosUuid(vm)}`] as const);
  return {
    entry: vsphere,
    simulator,
    env: govcEnv('https://vc.test'),
    settings: {},
    elsewhere: { env: govcEnv('https://other.test'), flags: [] },
    bastion,
    orphan,
    kubernetes: { [PRODUCTION]: openshift(PRODUCTION, machines) },
    listKeys: () => [...state.snapshot().keys()],
    addVolume: (cluster: string) => addVolume('pvc-late', cluster),
    startStoppedCluster: () => void (state.entity(stopped.vms[0]).vm.power = 'poweredOn'),
    readTags: () =>
      Object.fromEntries([
        ...[...state.entities].map(([id, { attributes }]) => [id, { attributes: Object.fromEntries(attributes) }]),
        ...[...state.volumes].map(([id, { labels }]) => [id, { labels }]),
      ]),
    writeTags(key: string, { attributes = {}, labels }: { attributes?: Record<string, string>; labels?: object }) {
      for (const [name, value] of Object.entries(attributes)) state.setAttribute(key, name, value);
      if (labels) Object.assign(state.volumes.get(key), { labels });
    },
  };
}

/** Each has to be built at the start of the virtual clock. */
export const SCENES = { openstack: buildOpenStack, azure: buildAzure, vsphere: buildVsphere };
export const PROVIDERS = Object.keys(SCENES);
