// On each provider, a cloud that gives an audit every kind of entry: leftovers, blocked leftovers, a stopped cluster,
// a suspected resource, orphans, missing tags and idle resources. Building one twice gives the same ids.
import { azure } from '../../providers/azure/entry.ts';
import { openstack } from '../../providers/openstack/entry.ts';
import { vsphere } from '../../providers/vsphere/entry.ts';
import { AzureCloud } from '../../simulators/azure/cloud.ts';
import { addCluster, addLeakedParts } from '../../simulators/azure/cluster.ts';
import { addLock, Group, owned } from '../../simulators/azure/parts.ts';
import { SimulatedOpenStack } from '../../simulators/openstack/index.ts';
import {
  clusterTag,
  seedCluster,
  seedLeakedPort,
  seedPersistentVolume,
  seedService,
  seedSite,
} from '../../simulators/openstack/producers.ts';
import { seedCluster as seedVms } from '../../simulators/vsphere/seed.ts';
import { LOGIN, SimulatedVCenter } from '../../simulators/vsphere/simulator.ts';
import type { ProviderEntry } from '../../src/plugin/index.ts';
import { snapshotOf } from '../property/azure/truth.ts';
import type { World } from '../property/harness/world.ts';
import { snapshot } from '../property/openstack/watch.ts';
import { ENV, FLAGS } from '../providers/azure/in-memory.ts';

export interface MessyCloud extends Pick<World, 'simulator' | 'env' | 'flags' | 'snapshot' | 'keyOf'> {
  entry: ProviderEntry;
}

const DAY = 86_400_000;
const DEAD = 'ci-4127-b4m9q';
const BLOCKED = 'review-88-t5n2w';
const STOPPED = 'demo-q3-h6v8z';
const LIVE = 'staging-m4n5q';

export function buildOpenStack(): MessyCloud {
  const flavor = { name: 'm1.xlarge', vcpus: 4, ram: 16_384, disk: 100 };
  const quotas = { instances: 20, cores: 64, ram: 262_144, port: 50, floatingip: 10, volumes: 10, gigabytes: 2000 };
  const cloud = new SimulatedOpenStack({ trunkRule: 'ovn', flavor, quotas });
  const user = cloud.seed({ ageMs: 90 * DAY });
  const team = seedSite(user, { network: 'team-net', subnet: 'team-subnet', router: 'team-router' });
  user.server({
    name: 'build-cache',
    ports: [user.port(team.network, { name: 'build-cache-0' })],
    tags: ['stack=build'],
  });
  user.volume({ name: 'scratch-disk', size: 500, metadata: { owner: 'lee' } });
  user.volume({ name: 'archive', size: 20, metadata: { 'cloudreap-keep': 'true' } });
  user.floatingIp();
  user.securityGroup({ name: 'old-web' });
  user.network({ name: 'empty-net' });
  cloud.seed().volume({ name: 'made-today', size: 10 });

  const failed = cloud.seed({ ageMs: 3 * DAY });
  failed.image({ name: `${DEAD}-rhcos`, tags: [clusterTag(DEAD)] });
  seedPersistentVolume(failed, DEAD, 'pvc-3d5a8e12', 200);
  seedService(failed, DEAD, team.subnet, 'shop', 'web');
  team.network.tags.push(`${DEAD}-primaryClusterNetwork`);
  failed.volume({ name: `${DEAD}-backup`, size: 30 });

  const review = cloud.seed({ ageMs: 9 * DAY });
  seedCluster(review, BLOCKED, { masters: 0, workers: 0 });
  review.snapshot(seedPersistentVolume(review, BLOCKED, 'pvc-9b2f41c0', 80), { name: 'before-upgrade' });

  const { masters } = seedCluster(cloud.seed({ ageMs: 60 * DAY }), STOPPED, { masters: 1, workers: 0, site: team });
  Object.assign(masters[0].server, { status: 'SHUTOFF', metadata: { ...masters[0].server.metadata, owner: 'ana' } });

  const staging = cloud.seed({ ageMs: 20 * DAY });
  const live = seedCluster(staging, LIVE, { masters: 1, workers: 1, untaggedWorkers: true });
  live.masters[0].server.metadata.owner = 'platform';
  seedLeakedPort(staging, LIVE, live.network, `${LIVE}-worker-0-b7x2k`);
  return {
    entry: openstack,
    simulator: cloud,
    env: cloud.env('https://cloud.example.com'),
    snapshot: () => snapshot(cloud, []),
  };
}

export function buildAzure(): MessyCloud {
  const cloud = new AzureCloud({});
  const createdAt = Date.now() - 30 * DAY;
  const common = new Group(cloud, 'Common', undefined, createdAt);
  const zone = common.zone('example.com');
  common.disk('old-backup');
  common.add('Network/publicIPAddresses/spare');
  const addSmall = (id: string) => addCluster(cloud, { id, zone, createdAt, workers: 1, volumes: 1 });
  addLeakedParts(addSmall(LIVE), `${LIVE}-worker-centralus1-b7x2k`);
  const stopped = addSmall(STOPPED);
  for (const { id } of [...stopped.masters, ...stopped.workers]) Object.assign(cloud.get(id), { stopped: true });
  for (const id of [DEAD, BLOCKED]) {
    const { masters, workers, volumes } = addSmall(id);
    for (const machine of [...masters, ...workers]) cloud.jobs.erase(cloud.get(machine.id));
    if (id === BLOCKED) addLock(cloud, volumes[0]);
  }
  common.disk(`${DEAD}-backup`);
  common.disk('stray', owned(DEAD));
  return {
    entry: azure,
    simulator: cloud,
    env: ENV,
    flags: FLAGS,
    snapshot: () => snapshotOf(cloud),
    keyOf: ({ id }) => id.toLowerCase().replace(/#.*\//, '#'),
  };
}

export async function buildVSphere(): Promise<MessyCloud> {
  const simulator = new SimulatedVCenter({});
  const { state } = simulator;
  const createdAt = new Date(Date.now() - 30 * DAY).toISOString();
  const live = await seedVms(state, LIVE, { vms: 1, volumes: 0, createdAt });
  state.vm(`${LIVE}-worker-0-m4xq8`, { folder: live.folder, createdAt });
  await seedVms(state, STOPPED, { vms: 2, volumes: 1, power: 'poweredOff', createdAt });
  const dead = await seedVms(state, DEAD, { vms: 0, volumes: 1, createdAt });
  state.volumeSnapshot('nightly', dead.volumes[0]);
  state.attachTag(dead.tag, state.datastore);
  const blocked = await seedVms(state, BLOCKED, { vms: 0, volumes: 0, createdAt });
  state.volume('contested', { clusters: [BLOCKED, LIVE], policy: blocked.policy, createdAt });
  state.vm('old-jump-host', { power: 'poweredOff', poweredOffAt: createdAt, createdAt });
  state.folder('unused');
  return {
    entry: vsphere,
    simulator,
    env: { GOVC_USERNAME: LOGIN.username, GOVC_PASSWORD: LOGIN.password },
    flags: ['--vcenter', 'vc0.test'],
    snapshot: () => (simulator.advance(), new Map([...state.snapshot()].map(([id, one]) => [id, JSON.stringify(one)]))),
  };
}
