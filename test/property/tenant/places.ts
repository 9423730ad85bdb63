// Each cloud as a place that can be filled with tagged things and with clusters.
import { azure } from '../../../providers/azure/entry.ts';
import { openstack } from '../../../providers/openstack/entry.ts';
import { vsphere } from '../../../providers/vsphere/entry.ts';
import { AzureCloud } from '../../../simulators/azure/cloud.ts';
import { addCluster } from '../../../simulators/azure/cluster.ts';
import { Group, owned } from '../../../simulators/azure/parts.ts';
import { SimulatedOpenStack } from '../../../simulators/openstack/index.ts';
import { seedCluster, seedPersistentVolume, seedSite } from '../../../simulators/openstack/producers.ts';
import { seedCluster as seedVsphereCluster } from '../../../simulators/vsphere/seed.ts';
import { govcEnv, SimulatedVCenter } from '../../../simulators/vsphere/simulator.ts';
import type { ProviderEntry } from '../../../src/plugin/index.ts';
import { ENV, FLAGS } from '../../providers/azure/in-memory.ts';
import { watchRemovals as watchAzure } from '../azure/removals.ts';
import { snapshotOf } from '../azure/truth.ts';
import type { RemovalWatcher } from '../harness/removals.ts';
import type { World } from '../harness/world.ts';
import { watchRemovals as watchOpenStack } from '../openstack/removals.ts';
import { snapshot } from '../openstack/watch.ts';
import { watchRemovals as watchVsphere } from '../vsphere/removals.ts';

export type State = 'running' | 'stopped' | 'remains';

/** What it takes to run commands against a cloud, whatever is in it. */
export interface Access
  extends RemovalWatcher,
    Pick<World, 'simulator' | 'env' | 'flags' | 'snapshot' | 'expireTokens' | 'keyOf'> {
  entry: ProviderEntry;
}

export interface Place extends Access {
  /** Sets up what tagging needs and no destroy takes. */
  declare?(tags: Record<string, string>, cluster?: string): void;
  /** A thing with its parts, which depends on no other that is added. `shape` chooses its kind. */
  addThing(shape: number, name: string, tags: Record<string, string>, cluster?: string): void;
  addCluster(id: string, state: State, ageMs: number): unknown;
  /** Does `fill` once more in a project next door, which the login may be able to reach. */
  nextDoor?(fill: () => unknown): Promise<void>;
}

export function onOpenStack(cloud: SimulatedOpenStack, isAdmin: boolean): Place {
  const operator = cloud.seed({ project: 'admin' });
  const common = operator.network({ name: 'common', shared: true });
  const subnet = operator.subnet(common);
  let project = 'demo';
  return {
    ...watchOpenStack(cloud),
    entry: openstack,
    simulator: cloud,
    env: cloud.env('http://127.0.0.1:5000', { user: isAdmin ? 'admin' : 'demo', project }),
    snapshot: () => {
      const all = snapshot(cloud, []);
      // Neutron makes a project's default group when it is first needed.
      for (const { id, name, kind, security_group_id: group } of cloud.snapshot().values() as Iterable<any>) {
        if (kind === 'securityGroup' ? name === 'default' : cloud.tables.securityGroup.get(group)?.name === 'default')
          all.delete(id);
      }
      return all;
    },
    expireTokens: () => cloud.keystone.revokeTokens(),
    keyOf: ({ kind, id }) => (kind === 'container' ? `${cloud.user().project.id}/${id}` : id),
    addThing(shape, name, given, cluster) {
      const seed = cloud.seed({ project, ageMs: 86_400_000 });
      const own = (key: string) => (cluster ? { ...given, [key]: cluster } : given);
      const metadata = own('openshiftClusterID');
      const tags = Object.entries(metadata).map((pair) => pair.join('='));
      const shapes = [
        () => seed.server({ name, metadata, networks: [{ uuid: common.id }], rootVolume: seed.volume() }),
        () => seed.server({ name, tags }),
        () => seed.trunk(seed.port(common, { name, tags }), { tags }),
        () => seedSite(seed, { network: name, subnet: name, router: name }, { tags }),
        () => seed.pool(seed.listener(seed.loadBalancer(subnet, { name, tags }))),
        () => seed.volume({ name, metadata: own('cinder.csi.openstack.org/cluster') }),
        () => seed.share({ name, metadata: own('manila.csi.openstack.org/cluster') }),
        () => seed.image({ name, tags }),
        () => seed.floatingIp({ tags }),
      ];
      shapes[shape % shapes.length]();
    },
    addCluster(id, state, ageMs) {
      const seed = cloud.seed({ project, ageMs });
      const { masters } = seedCluster(seed, id, { masters: state === 'remains' ? 0 : 2, workers: 0 });
      for (const { server } of masters.slice(state === 'running' ? 1 : 0)) server.status = 'SHUTOFF';
      seedPersistentVolume(seed, id, `pvc-${seed.unusedId()}`);
    },
    async nextDoor(fill) {
      project = 'other';
      await fill();
      project = 'demo';
    },
  };
}

export function onAzure(cloud: AzureCloud): Place {
  const common = new Group(cloud, 'common');
  const subnet = common.child(common.add('Network/virtualNetworks/hub'), 'subnets/all');
  return {
    ...watchAzure(cloud),
    entry: azure,
    simulator: cloud,
    env: ENV,
    flags: FLAGS,
    snapshot: () => snapshotOf(cloud),
    expireTokens: () => cloud.directory.expireTokens(),
    keyOf: ({ id }) => id.toLowerCase(),
    addThing(shape, name, given, cluster) {
      const tags = { ...given, ...(cluster && owned(cluster)) };
      const shapes = [
        () => common.machine(name, { tags, subnet }),
        () => common.machine(name, { tags, partTags: {}, subnet, deleteOption: 'Delete' }),
        () => common.disk(name, tags),
        () => common.add(`Network/publicIPAddresses/${name}`, tags),
        () => new Group(cloud, name, tags).add('Storage/storageAccounts/data', tags),
      ];
      shapes[shape % shapes.length]();
    },
    addCluster(id, state, ageMs) {
      const createdAt = Date.now() - ageMs;
      if (state === 'remains') return new Group(cloud, `${id}-rg`, owned(id), createdAt).disk('etcd', owned(id));
      const { masters } = addCluster(cloud, { id, workers: 0, volumes: 0, createdAt });
      for (const machine of masters.slice(state === 'running' ? 1 : 0)) cloud.get(machine.id).stopped = true;
      return undefined;
    },
  };
}

export function onVsphere(simulator: SimulatedVCenter): Place {
  const { state } = simulator;
  const made = new Map<string, string>();
  const once = (key: string, make: () => string) => made.get(key) ?? made.set(key, make()).get(key);
  const tagsOf = (tags: Record<string, string>, cluster?: string) =>
    Object.entries({ ...tags, ...(cluster && { [`openshift-${cluster}`]: cluster }) }).map(([key, value]) => {
      const category = once(key, () => state.category(key));
      return once(`${key}=${value}`, () => state.tag(value, category));
    });
  return {
    ...watchVsphere(simulator),
    entry: vsphere,
    simulator,
    env: govcEnv('https://vc.test'),
    snapshot() {
      simulator.advance();
      return new Map([...state.snapshot()].map(([id, thing]) => [id, JSON.stringify(thing)]));
    },
    expireTokens: () => simulator.sessions.clear(),
    declare: tagsOf,
    addThing(shape, name, tags, cluster) {
      const folder = shape % 2 ? state.folder(name) : undefined;
      const vm = state.vm(name, { folder, power: shape % 3 ? 'poweredOn' : 'poweredOff' });
      for (const object of folder ? [folder, vm] : [vm])
        for (const tag of tagsOf(tags, cluster)) state.attachTag(tag, object);
    },
    addCluster: (id, wanted, ageMs) =>
      seedVsphereCluster(state, id, {
        vms: wanted === 'remains' ? 0 : 2,
        volumes: 0,
        power: wanted === 'running' ? 'poweredOn' : 'poweredOff',
        createdAt: new Date(Date.now() - ageMs).toISOString(),
      }),
  };
}

export const PLACES: Record<string, (isAdmin: boolean) => Place> = {
  OpenStack(isAdmin) {
    const deleteMs = { server: 3000, volume: 900, loadBalancer: 4000 };
    return onOpenStack(new SimulatedOpenStack({ maxPage: 7, trunkRule: 'ovn', deleteMs }), isAdmin);
  },
  Azure: () => onAzure(new AzureCloud()),
  vSphere: () => onVsphere(new SimulatedVCenter({ taskMs: { powerOff: 900, destroyVm: 2500 } })),
};
