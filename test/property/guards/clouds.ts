// How each cloud is filled with a fleet. A machine takes long to go, so that much can happen before the data's turn.
import { AzureCloud } from '../../../simulators/azure/cloud.ts';
import { addCluster } from '../../../simulators/azure/cluster.ts';
import { CSI_DISK, forService, Group, owned, ref } from '../../../simulators/azure/parts.ts';
import { SimulatedOpenStack } from '../../../simulators/openstack/index.ts';
import type * as M from '../../../simulators/openstack/model.ts';
import * as seeds from '../../../simulators/openstack/producers.ts';
import { seedCluster } from '../../../simulators/vsphere/seed.ts';
import { SimulatedVCenter } from '../../../simulators/vsphere/simulator.ts';
import { onAzure, onOpenStack, onVsphere } from '../tenant/places.ts';
import type { FleetCloud, Member } from './fleet.ts';

const MACHINE_DELETE_MS = 40_000;

function openOpenStack(variant: number): FleetCloud {
  const deleteMs = { server: MACHINE_DELETE_MS, loadBalancer: 20_000, volume: 1500, snapshot: 900, share: 1200 };
  const cloud = new SimulatedOpenStack({ trunkRule: variant % 2 ? 'ovs' : 'ovn', deleteMs });
  const { tables } = cloud;
  const team = seeds.seedSite(cloud.seed({ ageMs: 30 * 86_400_000 }), {
    network: 'team',
    subnet: 'team',
    router: 'team',
  });

  function addWorkloads(id: string, member: Member, ageMs: number, subnet: M.Subnet, node?: M.Server) {
    const seed = cloud.seed({ ageMs });
    const volume = seeds.seedPersistentVolume(seed, id, `pvc-${seed.unusedId()}`);
    if (node) seed.attach(volume, node);
    if (member.hasBalancer) seeds.seedService(seed, id, subnet, 'shop', 'web');
    if (member.hasMoreData) {
      seed.snapshot(volume, { metadata: { [seeds.CINDER_CLUSTER]: id } });
      seed.share({ name: `pvc-${seed.unusedId()}`, metadata: { [seeds.MANILA_CLUSTER]: id } });
      // The image registry's operator makes it, whoever installed the cluster.
      if (member.hasInfraId) seeds.seedRegistry(seed, id, 2);
    }
    return volume.id;
  }

  return {
    ...onOpenStack(cloud, variant % 3 === 0),
    addInstalled(id, state, member, ageMs) {
      const count = state === 'remains' ? 0 : 1;
      const shape = { masters: count, workers: count, trunks: variant < 6 };
      const { masters, workers, network, subnet } = seeds.seedCluster(cloud.seed({ ageMs }), id, shape);
      const node = workers[0]?.server;
      const volume = addWorkloads(id, member, ageMs, subnet, member.hasAttachedVolume ? node : undefined);
      if (state === 'stopped') for (const { server } of [...masters, ...workers]) server.status = 'SHUTOFF';
      return { machine: node?.id, network: network.id, volume };
    },
    addControllerResources: (id, member, ageMs, node = '') =>
      void addWorkloads(id, member, ageMs, team.subnet, tables.server.get(node)),
    addUnmarkedMachine(name, isRunning, ageMs) {
      const seed = cloud.seed({ ageMs });
      const server = seed.server({ name, ports: [seed.port(team.network)] });
      if (!isRunning) server.status = 'SHUTOFF';
      return server.id;
    },
    writeTag(key, name, value) {
      const network = tables.network.get(key);
      const row = tables.server.get(key) ?? tables.volume.get(key);
      if (row) row.metadata = { ...row.metadata, [name]: value };
      if (!network) return;
      network.tags = [...network.tags, `${name}=${value}`];
      network.revision_number++;
    },
  };
}

function openAzure(variant: number): FleetCloud {
  const cloud = new AzureCloud({ deleteMs: { virtualmachines: MACHINE_DELETE_MS, '*': 2000 } });
  const team = new Group(cloud, 'team');
  const subnet = team.child(team.add('Network/virtualNetworks/team'), 'subnets/nodes');
  /** The team's group again, with another date for what is added to it. */
  const inTeamGroup = (ageMs: number) => new Group(cloud, 'team', undefined, Date.now() - ageMs);

  return {
    ...onAzure(cloud),
    addInstalled(id, state, member, ageMs) {
      const { group, masters, workers, volumes, network } = addCluster(cloud, {
        id,
        release: [12, 16, 19][variant % 3],
        workers: member.hasAttachedVolume ? 1 : 0,
        volumes: member.hasMoreData ? 2 : 1,
        machines: { deleteOption: variant % 2 ? 'Delete' : 'Detach' },
        createdAt: Date.now() - ageMs,
      });
      if (member.hasMoreData) group.add('Compute/snapshots/nightly', owned(id));
      for (const machine of [...masters, ...workers].map((one) => cloud.get(one.id))) {
        if (state === 'remains') cloud.jobs.erase(machine);
        else machine.stopped = state === 'stopped';
      }
      const machine = state === 'remains' ? undefined : masters[0].id.toLowerCase();
      return { machine, network: network.toLowerCase(), volume: volumes[0].toLowerCase() };
    },
    addControllerResources(id, member, ageMs, node) {
      const group = inTeamGroup(ageMs);
      // OpenShift's disk driver adds the cluster's tag, whoever made the machines.
      const disk = group.disk(`pvc-${id}`, { ...CSI_DISK, ...owned(id) });
      if (member.hasMoreData) group.add(`Compute/snapshots/snapshot-${id}`, owned(id));
      if (member.hasBalancer) {
        const address = group.add(`Network/publicIPAddresses/${id}-a0b1c2`, forService(id));
        group.balancer(id, undefined, [{ publicIPAddress: ref(address) }]);
      }
      if (!node) return;
      const { body, createdAt, id: machine, stopped } = cloud.get(node) as any;
      const attachment = { lun: 0, createOption: 'Attach', managedDisk: ref(disk), deleteOption: 'Detach' };
      body.properties.storageProfile.dataDisks.push(attachment);
      cloud.get(cloud.add(machine, body, createdAt)).stopped = stopped;
    },
    addUnmarkedMachine(name, isRunning, ageMs) {
      const machine = cloud.get(inTeamGroup(ageMs).machine(name, { subnet }).id);
      machine.stopped = !isRunning;
      return machine.key;
    },
    writeTag(key, name, value) {
      const body = cloud.get(key)?.body;
      if (body) body.tags = { ...body.tags, [name]: value };
    },
  };
}

function openVsphere(variant: number): FleetCloud {
  const taskMs = { powerOff: 900, destroyVm: MACHINE_DELETE_MS, reconfigure: 700, deleteVolume: 1500 };
  const simulator = new SimulatedVCenter({ taskMs, withoutRest: variant % 2 === 1 });
  const { state } = simulator;
  const team = state.folder('team');
  const ago = (ms: number) => new Date(Date.now() - ms).toISOString();

  function addVolume(id: string, member: Member, ageMs: number, policy?: string, node?: string) {
    const volume = state.volume(`pvc-${id}`, { clusters: [id], policy, createdAt: ago(ageMs) });
    if (member.hasMoreData) state.volumeSnapshot('nightly', volume);
    if (node) state.attachVolume(node, volume);
    return volume;
  }

  return {
    ...onVsphere(simulator),
    async addInstalled(id, wanted, member, ageMs) {
      const { vms, policy } = await seedCluster(state, id, {
        vms: wanted === 'remains' ? 0 : 2,
        volumes: 0,
        folder: variant % 3 ? undefined : team,
        power: wanted === 'running' ? 'poweredOn' : 'poweredOff',
        createdAt: ago(ageMs),
      });
      const volume = addVolume(id, member, ageMs, policy, member.hasAttachedVolume ? vms[1] : undefined);
      return { machine: vms[0], volume };
    },
    addControllerResources(id, member, ageMs, node) {
      // OpenShift's storage operator makes the tag, its category and the policy, whoever made the machines.
      if (member.hasInfraId) state.attachTag(state.tag(id, state.category(`openshift-${id}`)), state.datastore);
      const policy = member.hasInfraId ? state.policy(`openshift-storage-policy-${id}`, ago(ageMs)) : undefined;
      addVolume(id, member, ageMs, policy, node);
    },
    // A listing of volumes has no dates, so the storage policy is the only source.
    datesControllerResources: ({ hasInfraId }) => hasInfraId,
    addUnmarkedMachine: (name, isRunning, ageMs) =>
      state.vm(name, { folder: team, power: isRunning ? 'poweredOn' : 'poweredOff', createdAt: ago(ageMs) }),
    writeTag(key, name, value) {
      const volume = state.volumes.get(key);
      if (volume) volume.labels = { ...volume.labels, [name]: value };
      else if (state.entities.has(key)) state.setAttribute(key, name, value);
    },
  };
}

export const CLOUDS = { OpenStack: openOpenStack, Azure: openAzure, vSphere: openVsphere };
