// The clouds on which the files in test/fixtures/0.1.0 were written. Their ids and dates must not change.
import { azure } from '../../providers/azure/entry.ts';
import { openstack } from '../../providers/openstack/entry.ts';
import { vsphere } from '../../providers/vsphere/entry.ts';
import { AzureCloud } from '../../simulators/azure/cloud.ts';
import { addCluster } from '../../simulators/azure/cluster.ts';
import { Group } from '../../simulators/azure/parts.ts';
import { SimulatedOpenStack } from '../../simulators/openstack/index.ts';
import { seedCluster, seedPersistentVolume } from '../../simulators/openstack/producers.ts';
import { seedCluster as seedVms } from '../../simulators/vsphere/seed.ts';
import { govcEnv, SimulatedVCenter } from '../../simulators/vsphere/simulator.ts';
import { snapshotOf } from '../property/azure/truth.ts';
import { ENV, FLAGS } from '../providers/azure/in-memory.ts';

export const DEAD = 'ci-a-x7k2p';
const LIVE = 'prod-9fz4w';
const AGE_MS = 86_400_000;

export const sweepConfig = (provider: string, dir: string) => ({
  targets: [{ name: 'ci', provider, sweep: { select: ['ci-*'], ttl: '8h', minAge: '1h', grace: '10m' } }],
  state: { dir },
});

/** Each is made at the start of the virtual clock. `others` are the keys of all that is not the dead cluster's. */
export const CLOUDS = {
  async openstack() {
    const simulator = new SimulatedOpenStack();
    const seed = simulator.seed({ ageMs: AGE_MS });
    const env = simulator.env('http://127.0.0.1:5000');
    const keys = () => [...simulator.snapshot().keys()].sort();
    seedCluster(seed, LIVE, { workers: 1 });
    const others = keys();
    seedCluster(seed, DEAD, { workers: 1, untaggedWorkers: true });
    seedPersistentVolume(seed, DEAD, 'pvc-7c9e6679', 1);
    return { entry: openstack, simulator, env, flags: [], keys, others };
  },
  async azure() {
    const simulator = new AzureCloud();
    const createdAt = Date.now() - AGE_MS;
    const zone = new Group(simulator, 'common').zone('example.com');
    const keys = () => [...snapshotOf(simulator).keys()].sort();
    addCluster(simulator, { id: LIVE, zone, createdAt, workers: 1 });
    const others = keys();
    addCluster(simulator, { id: DEAD, zone, createdAt, workers: 1 });
    return { entry: azure, simulator, env: ENV, flags: FLAGS, keys, others };
  },
  async vsphere() {
    const simulator = new SimulatedVCenter();
    const shape = { vms: 2, volumes: 1, createdAt: new Date(Date.now() - AGE_MS).toISOString() };
    const keys = () => [...simulator.state.snapshot().keys()].sort();
    await seedVms(simulator.state, LIVE, shape);
    const others = keys();
    await seedVms(simulator.state, DEAD, shape);
    return { entry: vsphere, simulator, env: govcEnv('https://vc.test'), flags: [], keys, others };
  },
};
