// The three simulated clouds on loopback, each behind one interface for filling it and for seeing what is left.
import { X509Certificate } from 'node:crypto';
import { addCluster, addLeakedParts } from '../../simulators/azure/cluster.ts';
import { CSI_DISK, Group } from '../../simulators/azure/parts.ts';
import { serveAzure } from '../../simulators/azure/serve.ts';
import type { KubeObject } from '../../simulators/kubernetes/objects.ts';
import * as producers from '../../simulators/openstack/producers.ts';
import { makeCertificate } from '../../simulators/shared/certificate.ts';
import { Front, listen } from '../../simulators/shared/server.ts';
import { generateSuffix, seedCluster } from '../../simulators/vsphere/seed.ts';
import { govcEnv } from '../../simulators/vsphere/simulator.ts';
import { buildBiosUuid } from '../../simulators/vsphere/state.ts';
import { CINDER, type Estate, onAzure, onOpenStack, onVsphere, provisioned } from '../../test/controller/clouds.ts';
import { simulatedBackend } from '../../test/providers/openstack/support/backend.ts';

const AGE_MS = 3 * 86_400_000;
/** The name of the resource group or VM folder that has the resources outside clusters. */
const LOOSE = 'experiments';
export const USER_TAG = { key: 'team', value: 'web' };

export interface Cluster {
  /** Each machine's name and `providerID`. */
  nodes: [string, string][];
  persistentVolumes: KubeObject[];
  /** The id of one of its resources. */
  resource: string;
}

export interface ServedCloud {
  provider: string;
  front: Front;
  env: Record<string, string>;
  /** The provider's settings, by their names in the library and the config. */
  settings: Record<string, string | string[]>;
  /** The setting of a purge, and its values for the place with the resources outside clusters and for all the clusters. */
  places: { setting: string; loose: string; clusters: string };
  /** About how many resources a small cluster, a worker with its volume, and a loose machine add. */
  resourcesPer: { smallCluster: number; worker: number; looseMachine: number };
  /**
   * Adds a running OpenShift cluster, with a volume for each worker. Some of its resources lack the installer's tag, and
   * `orphans` of its machines have left something behind, with `orphan` in its name.
   */
  addCluster(id: string, workers: number, orphans: number): Promise<Cluster>;
  /** Adds machines with their disks and addresses, which belong to no cluster. */
  addLooseMachines(prefix: string, count: number, isTagged: boolean): void;
  /** Adds a Cluster API cluster that has `volumes` further volumes, whose names start with `pvc-extra`. */
  addUpstreamCluster(namespace: string, volumes: number): Promise<Estate>;
  /** What the controller needs in order to reach this cloud. */
  controller: { flags: string[]; env: Record<string, string> };
  listNames(): string[];
  close(): Promise<void>;
}

const repeat = <Item>(count: number, make: (index: number) => Item): Item[] =>
  Array.from({ length: count }, (_, index) => make(index));

function addVolumes(estate: Estate, driver: string, ids: string[]): Estate {
  return { ...estate, workload: [...estate.workload, ...ids.map((id) => provisioned(driver, id, 'Delete'))] };
}

async function serveOpenStack(): Promise<ServedCloud> {
  const backend = await simulatedBackend({ buildMs: 0, deleteMs: {} });
  const { sim } = backend;
  const front = new Front(sim);
  const { url, close } = await listen(front);
  const env = sim.env(url);
  const seed = sim.seed({ ageMs: AGE_MS });
  const upstream = onOpenStack({ ...backend, authUrl: env.OS_AUTH_URL });
  return {
    provider: 'openstack',
    front,
    env,
    settings: {},
    places: { setting: 'project', loose: 'demo', clusters: 'demo' },
    resourcesPer: { smallCluster: 49, worker: 4, looseMachine: 4 },
    async addCluster(id, workers, orphans) {
      const cluster = producers.seedCluster(seed, id, { workers, untaggedWorkers: true });
      producers.seedService(seed, id, cluster.subnet, 'web', 'front');
      producers.seedRegistry(seed, id, 1);
      repeat(orphans, (n) => producers.seedLeakedPort(seed, id, cluster.network, `${id}-orphan-${generateSuffix(n)}`));
      const persistentVolumes = cluster.workers.map(({ server }) => {
        const volume = producers.seedPersistentVolume(seed, id, `pvc-${server.id}`);
        seed.attach(volume, server);
        return provisioned(CINDER, volume.id, 'Delete');
      });
      return { nodes: producers.providerIds(cluster), persistentVolumes, resource: cluster.network.id };
    },
    addLooseMachines(prefix, count, isTagged) {
      const tags = isTagged ? [`${USER_TAG.key}=${USER_TAG.value}`] : [];
      const metadata = isTagged ? { [USER_TAG.key]: USER_TAG.value } : {};
      const { network } = producers.seedSite(seed, { network: prefix, subnet: prefix, router: prefix }, { tags });
      repeat(count, (n) => {
        const name = `${prefix}-${n}`;
        const port = seed.port(network, { name, tags });
        seed.floatingIp({ port_id: port.id, tags });
        seed.attach(seed.volume({ name, metadata }), seed.server({ name, ports: [port], tags }));
      });
    },
    async addUpstreamCluster(namespace, volumes) {
      const ids = repeat(volumes, (n) => producers.seedPersistentVolume(seed, namespace, `pvc-extra-${n}`).id);
      return addVolumes(await upstream.addCluster(namespace, namespace), CINDER, ids);
    },
    controller: { flags: [], env: {} },
    listNames: () => Object.values(sim.tables).flatMap((table) => table.all().map(({ name }) => name ?? '')),
    close,
  };
}

async function serveAzureCloud(): Promise<ServedCloud> {
  const upstream = onAzure();
  const { cloud } = upstream;
  const { url, front, env, caFile, close } = await serveAzure(cloud);
  const createdAt = Date.now() - AGE_MS;
  const loose = new Group(cloud, LOOSE, undefined, createdAt);
  return {
    provider: 'azure',
    front,
    env,
    settings: { armEndpoint: url, armCaFile: caFile },
    places: { setting: 'resourceGroup', loose: LOOSE, clusters: 'ci-*' },
    resourcesPer: { smallCluster: 54, worker: 4, looseMachine: 4 },
    async addCluster(id, workers, orphans) {
      const cluster = addCluster(cloud, { id, workers, volumes: workers, machines: { partTags: {} }, createdAt });
      repeat(orphans, (n) => addLeakedParts(cluster, `${id}-worker-orphan1-${generateSuffix(n)}`));
      return {
        nodes: [...cluster.masters, ...cluster.workers].map((vm) => [vm.id.split('/').at(-1), `azure://${vm.id}`]),
        persistentVolumes: cluster.volumes.map((disk) => provisioned('disk.csi.azure.com', disk, 'Delete')),
        resource: cluster.network,
      };
    },
    addLooseMachines(prefix, count, isTagged) {
      const tags = isTagged ? { [USER_TAG.key]: USER_TAG.value } : undefined;
      const subnet = loose.child(loose.add(`Network/virtualNetworks/${prefix}`, tags), 'subnets/default');
      repeat(count, (n) =>
        loose.machine(`${prefix}-${n}`, { tags, subnet, dataDisks: [{ id: loose.disk(`${prefix}-${n}`, tags) }] }),
      );
    },
    async addUpstreamCluster(namespace, volumes) {
      const estate = await upstream.addCluster(namespace, namespace);
      const group = new Group(cloud, estate.spec.resourceGroup);
      const ids = repeat(volumes, (n) => group.disk(`pvc-extra-${n}`, CSI_DISK));
      return addVolumes(estate, 'disk.csi.azure.com', ids);
    },
    controller: { flags: ['--arm-endpoint', url, '--ca-file', caFile], env: { AZURE_AUTHORITY_HOST: url } },
    listNames() {
      cloud.jobs.settle();
      return [...cloud.store.all()].map(({ id }) => id.split('/').at(-1));
    },
    close,
  };
}

async function serveVsphere(): Promise<ServedCloud> {
  const upstream = onVsphere();
  const { state, front } = upstream;
  const certificate = makeCertificate();
  const { url, close } = await listen(front, certificate);
  const thumbprint = new X509Certificate(certificate.cert).fingerprint256;
  const createdAt = new Date(Date.now() - AGE_MS).toISOString();
  const parent = state.folder('team');
  const loose = state.folder(LOOSE, parent);
  const userTag = state.tag(USER_TAG.value, state.category(USER_TAG.key));
  return {
    provider: 'vsphere',
    front,
    env: govcEnv(url),
    settings: { vcenterThumbprint: [thumbprint] },
    places: { setting: 'vmFolder', loose: `/DC0/vm/team/${LOOSE}`, clusters: '/DC0/vm/team' },
    resourcesPer: { smallCluster: 23.5, worker: 3, looseMachine: 1 },
    async addCluster(id, workers, orphans) {
      const { vms, volumes, folder, tag } = await seedCluster(state, id, {
        vms: 3 + workers,
        volumes: workers,
        parent,
        createdAt,
      });
      for (const [n, volume] of volumes.entries()) state.attachVolume(vms[3 + n], volume);
      for (const vm of vms.slice(3, 3 + orphans)) state.tags.get(tag).objects.delete(vm);
      repeat(orphans, (n) =>
        state.attachTag(
          tag,
          state.vm(`${id}-orphan-0-${generateSuffix(n)}`, { folder, power: 'poweredOff', createdAt }),
        ),
      );
      return {
        nodes: vms.map((vm) => [state.entity(vm).name, `vsphere://${buildBiosUuid(vm)}`]),
        persistentVolumes: volumes.map((volume) => provisioned('csi.vsphere.vmware.com', volume, 'Delete')),
        resource: `${id}-master-0`,
      };
    },
    addLooseMachines(prefix, count, isTagged) {
      const vms = repeat(count, (n) => state.vm(`${prefix}-${n}`, { folder: loose, createdAt, clonedAt: createdAt }));
      if (isTagged) for (const vm of vms) state.attachTag(userTag, vm);
    },
    async addUpstreamCluster(namespace, volumes) {
      const { clusters, spec, ...estate } = await upstream.addCluster(namespace, namespace);
      const ids = repeat(volumes, (n) => state.volume(`pvc-extra-${n}`, { clusters }));
      const served = { ...estate, spec: { ...spec, server: new URL(url).host, thumbprint } };
      return addVolumes(served, 'csi.vsphere.vmware.com', ids);
    },
    controller: { flags: [], env: {} },
    listNames: () => [...state.entities.values(), ...state.volumes.values()].map(({ name }) => name),
    close,
  };
}

export const CLOUDS: Record<string, () => Promise<ServedCloud>> = {
  OpenStack: serveOpenStack,
  Azure: serveAzureCloud,
  vSphere: serveVsphere,
};
