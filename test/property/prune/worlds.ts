// Running clusters whose garbage is known by construction. Each kind of piece is made the same way, needed or not.
import { randomUUID } from 'node:crypto';
import { openstack } from '../../../providers/openstack/entry.ts';
import { vsphere } from '../../../providers/vsphere/entry.ts';
import { AzureCloud } from '../../../simulators/azure/cloud.ts';
import { addCluster, addFrontend, addLeakedParts } from '../../../simulators/azure/cluster.ts';
import { CSI_DISK, forService, owned, ref } from '../../../simulators/azure/parts.ts';
import * as k8s from '../../../simulators/kubernetes/objects.ts';
import { SimulatedOpenStack } from '../../../simulators/openstack/index.ts';
import * as seeds from '../../../simulators/openstack/producers.ts';
import { Front } from '../../../simulators/shared/server.ts';
import { generateSuffix, seedCluster } from '../../../simulators/vsphere/seed.ts';
import { govcEnv, SimulatedVCenter } from '../../../simulators/vsphere/simulator.ts';
import { buildBiosUuid } from '../../../simulators/vsphere/state.ts';
import type { ProviderEntry, Settings } from '../../../src/plugin/index.ts';
import { azureAt, ENV, ORIGIN } from '../../providers/azure/in-memory.ts';
import { inProcess } from '../../support/in-process.ts';

export const PIECES = ['parts', 'machine', 'service', 'volume'] as const;
const OLD_MS = 3 * 86_400_000;

/** Resources that go or stay together. */
export interface Piece {
  ids: string[];
  /** Each of these alone refers to it. */
  references: k8s.KubeObject[];
  /** Puts it to use in the cloud, or keeps it there. */
  use(): void;
}

export interface World {
  front: Front;
  entry: ProviderEntry;
  env: Record<string, string>;
  settings: Settings;
  /** Gives its machines' names and `providerID`s, and a maker of pieces. A cloud may lack a kind of piece. */
  addCluster(id: string): Promise<{
    machines: (readonly [string, string])[];
    add(type: (typeof PIECES)[number], n: number, isYoung: boolean): Piece | undefined;
  }>;
  ids(): string[];
}

const workerName = (id: string, n: number) => `${id}-worker-0-${generateSuffix(100 + n)}`;
const ofMachine = (name: string, providerId: string) => [
  k8s.machine(name),
  k8s.node(name),
  k8s.machine(`renamed-${name}`, providerId),
];
const ofVolume = (n: number, handle: string) => [
  k8s.persistentVolume(`pv-${n}`, k8s.csi('any', handle)),
  k8s.pod(`shop/pod-${n}`, { cinder: { volumeID: handle } }),
];

function onOpenStack(variant: number): World {
  const deleteMs = { server: 3000, loadBalancer: 10_000, volume: 1200 };
  const cloud = new SimulatedOpenStack({ deleteMs, trunkRule: variant % 2 ? 'ovs' : 'ovn' });
  const front = new Front(cloud);
  return {
    front,
    entry: inProcess(openstack, front),
    env: cloud.env('http://127.0.0.1:5000'),
    settings: {},
    // Each load balancer's own parts and ports go with it.
    ids: () =>
      [...cloud.snapshot()].flatMap(([id, row]: [string, any]) =>
        ['server', 'trunk', 'volume', 'loadBalancer', 'floatingIp', 'network', 'router', 'subnet'].includes(row.kind) ||
        (row.kind === 'port' && /-(\d+|port)$/.test(row.name) && !row.name.startsWith('octavia'))
          ? id
          : [],
      ),
    async addCluster(id) {
      const cluster = seeds.seedCluster(cloud.seed({ ageMs: OLD_MS }), id, { masters: 1, workers: 1 });
      const now = cloud.seed();
      function add(type, n: number, isYoung: boolean): Piece {
        const [seed, name] = [cloud.seed({ ageMs: isYoung ? 0 : OLD_MS }), workerName(id, n)];
        if (type === 'volume') {
          const volume = seeds.seedPersistentVolume(seed, id, `pvc-${seed.unusedId()}`);
          return {
            ids: [volume.id],
            references: ofVolume(n, volume.id),
            use: () => now.attach(volume, cluster.workers[0].server),
          };
        }
        if (type === 'service') {
          const loadBalancer = seeds.seedService(seed, id, cluster.subnet, 'shop', `web-${n}`);
          const address = cloud.tables.floatingIp.all().find(({ port_id }) => port_id === loadBalancer.vip_port_id);
          const references = [
            k8s.service(`shop/web-${n}`),
            k8s.service(`shop/heir-${n}`, {}, address.floating_ip_address),
          ];
          return {
            ids: [loadBalancer.id, address.id],
            references,
            use: () => loadBalancer.tags.push('cloudreap-keep'),
          };
        }
        const { port, trunk } = seeds.seedLeakedPort(seed, id, cluster.network, name);
        if (type === 'parts')
          return {
            ids: [port.id, trunk.id],
            references: ofMachine(name, '').slice(0, 2),
            use: () => now.server({ name: `user-${id}-${n}`, ports: [port] }),
          };
        const rootVolume = seed.volume({
          name: `${name}-root`,
          description: `Root volume for ${name}`,
          imageRef: cloud.fixtures.image,
        });
        const server = seed.server({
          name,
          ports: [port],
          rootVolume,
          imageRef: '',
          metadata: { openshiftClusterID: id },
        });
        server.status = 'SHUTOFF';
        return {
          ids: [server.id, port.id, trunk.id, rootVolume.id],
          references: ofMachine(name, `openstack:///${server.id}`),
          use: () => (server.status = 'ACTIVE'),
        };
      }
      return { machines: seeds.providerIds(cluster), add };
    },
  };
}

function onAzure(variant: number): World {
  const cloud = new AzureCloud({ deleteMs: { virtualmachines: 4000, '*': 1000 } });
  const front = new Front(cloud);
  const frontends = ([id, { properties }]) =>
    (properties?.frontendIPConfigurations ?? []).flatMap(({ name }) => (name ? `${id}#${name}` : []));
  return {
    front,
    entry: azureAt(front),
    env: ENV,
    settings: { armEndpoint: ORIGIN },
    ids: () => [...cloud.snapshot()].flatMap((entry) => [entry[0], ...frontends(entry)]),
    async addCluster(id) {
      const cluster = addCluster(cloud, { id, workers: 1, volumes: 0, createdAt: Date.now() - OLD_MS });
      const { group, subnets } = cluster;
      const keep = (one: string) => () =>
        (cloud.get(one).body.tags = { ...cloud.get(one).body.tags, 'cloudreap-keep': 'true' });
      function make(type, n: number): Piece {
        const name = `${id}-worker-centralus1-${generateSuffix(100 + n)}`;
        if (type === 'volume') {
          const disk = group.disk(`pvc-${n}`, CSI_DISK);
          return { ids: [disk], references: ofVolume(n, disk.toUpperCase()), use: keep(disk) };
        }
        if (type === 'service') {
          const [loadBalancer, ipAddress] = [
            `${group.id}/providers/Microsoft.Network/loadBalancers/${id}`,
            `198.51.${id.length}.${n}`,
          ];
          const address = group.add(`Network/publicIPAddresses/${id}-service-${n}`, forService(id, `shop/web-${n}`), {
            ipAddress,
          });
          const frontend = addFrontend(cloud, loadBalancer, randomUUID(), { publicIPAddress: ref(address) });
          return {
            ids: [address, `${loadBalancer}#${frontend}`],
            references: [k8s.service(`shop/web-${n}`), k8s.service(`shop/heir-${n}`, {}, ipAddress)],
            use: keep(loadBalancer),
          };
        }
        if (type === 'parts') {
          const parts = Object.values(addLeakedParts(cluster, name));
          return {
            ids: parts,
            references: ofMachine(name, '').slice(0, 2),
            use: () => parts.map((part) => keep(part)()),
          };
        }
        const machine = group.machine(name, {
          tags: owned(id),
          subnet: subnets[1],
          deleteOption: variant % 2 ? 'Delete' : 'Detach',
        });
        cloud.get(machine.id).stopped = true;
        return {
          ids: Object.values(machine),
          references: ofMachine(name, `azure://${machine.id}`),
          use: () => (cloud.get(machine.id).stopped = false),
        };
      }
      function add(type, n: number, isYoung: boolean): Piece {
        const piece = make(type, n);
        for (const one of isYoung ? piece.ids : []) Object.assign(cloud.get(one) ?? {}, { createdAt: Date.now() });
        return { ...piece, ids: piece.ids.map((one) => one.toLowerCase()) };
      }
      return {
        machines: [...cluster.masters, ...cluster.workers].map(
          (one) => [one.id.split('/').at(-1), `azure://${one.id}`] as const,
        ),
        add,
      };
    },
  };
}

function onVsphere(): World {
  const simulator = new SimulatedVCenter({ taskMs: { destroyVm: 3000, deleteVolume: 1000 } });
  const [{ state }, front] = [simulator, new Front(simulator)];
  const ago = (ms: number) => new Date(Date.now() - ms).toISOString();
  return {
    front,
    entry: inProcess(vsphere, front),
    env: govcEnv('https://vc.test'),
    settings: {},
    ids: () =>
      [...state.snapshot()].flatMap(([id, { kind }]) => (['tagging', 'attachment', 'file'].includes(kind) ? [] : id)),
    async addCluster(id) {
      const { vms, folder, tag } = await seedCluster(state, id, { vms: 2, volumes: 0, createdAt: ago(OLD_MS) });
      function add(type, n: number, isYoung: boolean): Piece | undefined {
        const [name, createdAt] = [workerName(id, n), ago(isYoung ? 0 : OLD_MS)];
        if (type === 'volume') {
          const volume = state.volume(`pvc-${id}-${n}`, { clusters: [id], createdAt });
          return {
            ids: [volume],
            references: ofVolume(n, volume),
            use: () => (state.volumes.get(volume).labels = { 'cloudreap-keep': 'true' }),
          };
        }
        if (type !== 'machine') return undefined;
        const vm = state.vm(name, { folder, power: 'poweredOff', createdAt });
        state.attachTag(tag, vm);
        return {
          ids: [vm],
          references: ofMachine(name, `vsphere://${buildBiosUuid(vm)}`),
          use: () => (state.entity(vm).vm.power = 'poweredOn'),
        };
      }
      return { machines: vms.map((vm) => [state.entity(vm).name, `vsphere://${buildBiosUuid(vm)}`] as const), add };
    },
  };
}

export const WORLDS = { OpenStack: onOpenStack, Azure: onAzure, vSphere: onVsphere };
