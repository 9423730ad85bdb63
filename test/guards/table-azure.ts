import { randomUUID } from 'node:crypto';
import { azure } from '../../providers/azure/entry.ts';
import { type AzureCloud, ROOT } from '../../simulators/azure/cloud.ts';
import { CSI_DISK, forService, Group, type Machine, owned, ref } from '../../simulators/azure/parts.ts';
import { csi } from '../../simulators/kubernetes/objects.ts';
import { looksGenerated } from '../../src/plugin/index.ts';
import { FLAGS, ORIGIN } from '../providers/azure/in-memory.ts';
import { subscriptions } from '../tenant/subscriptions.ts';
import { type Cloud, DAY, MINUTE, type Project } from './table-cloud.ts';

const LISTINGS = { machines: '/virtualmachines', 'networks or tags': '/virtualnetworks', volumes: '/disks' };

/** The id that the first subscription's resource has outside its simulator. */
const toPublicId = (id: string) => id.replace(ROOT, '/subscriptions/5ab5c21b-0000-4000-8000-000000000000');

function openSubscription(cloud: AzureCloud, flags: string[]): Project {
  const machines = new Map<string, Machine>();
  const withOwnGroup = new Set<string>();
  const openTeamGroup = (ageMs: number) => new Group(cloud, 'team', undefined, Date.now() - ageMs);
  /** A cluster that no installer has made a group for lives in the team's. */
  const openGroup = (cluster: string | undefined, ageMs: number) =>
    withOwnGroup.has(cluster)
      ? new Group(
          cloud,
          `${cluster}-rg`,
          { ...cloud.get(`${ROOT}/resourceGroups/${cluster}-rg`)?.body.tags, ...owned(cluster) },
          Date.now() - ageMs,
        )
      : openTeamGroup(ageMs);
  const team = openTeamGroup(30 * DAY);
  const teamSubnet = team.child(team.add('Network/virtualNetworks/team'), 'subnets/team');
  return {
    flags,
    addInfrastructure(cluster, ageMs) {
      withOwnGroup.add(cluster);
      const group = openGroup(cluster, ageMs);
      const name = `${cluster}-vnet`;
      const id = group.add(`Network/virtualNetworks/${name}`, owned(cluster));
      const networkSecurityGroup = ref(group.add(`Network/networkSecurityGroups/${cluster}-nsg`, owned(cluster)));
      const location = group.child(id, `subnets/${cluster}-master-subnet`, { networkSecurityGroup });
      return { base: { id, name }, location };
    },
    startInstall(cluster) {
      openGroup(cluster, MINUTE).add(`Network/routeTables/${cluster}-node-routetable`, owned(cluster));
    },
    addControllerResources(cluster, ageMs) {
      const group = openGroup(cluster, ageMs);
      group.add(`Network/publicIPAddresses/${cluster}-a1b2c3`, forService(cluster));
      return group.disk(`pvc-${cluster}`, { ...CSI_DISK, ...owned(cluster) });
    },
    addMachine(name, { cluster, location = teamSubnet, power, ageMs }) {
      const machine = openGroup(cluster, ageMs).machine(name, { tags: cluster && owned(cluster), subnet: location });
      machines.set(machine.id, machine);
      cloud.get(machine.id).stopped = power === 'stopped';
      return { id: machine.id, name };
    },
    addVolume(name, controllerName, ageMs) {
      // The driver names no cluster. OpenShift has it add the installer's tag.
      const tags = controllerName && { ...CSI_DISK, ...(looksGenerated(controllerName) && owned(controllerName)) };
      return openTeamGroup(ageMs).disk(name, tags);
    },
    addSnapshot(volume) {
      const creationData = { sourceResourceId: volume };
      const tags = cloud.get(volume).body.tags;
      const id = openTeamGroup(DAY).add(`Compute/snapshots/snapshot-${randomUUID()}`, tags, { creationData });
      return { id, handle: toPublicId(id) };
    },
    addShare(controllerName) {
      const id = team.add('Storage/storageAccounts/f0123456789', owned(controllerName));
      return { id, snapshot: { id, handle: 'team#f0123456789#pvc-files###shop#2030-01-31T18:00:00.0000000Z' } };
    },
    addServiceAddress: (name, controllerName) =>
      team.add(`Network/publicIPAddresses/${name}`, forService(controllerName)),
    readTag: (volume, key) => cloud.get(volume)?.body.tags?.[key],
    attachVolume(volume, machine) {
      const { body } = cloud.get(machine);
      const { dataDisks } = body.properties.storageProfile as { dataDisks: object[] };
      dataDisks.push({ lun: 0, createOption: 'Attach', managedDisk: ref(volume), deleteOption: 'Detach' });
      cloud.add(machine, body);
    },
    removeMachine(machine) {
      const { id, nic, disk } = machines.get(machine);
      for (const part of [id, nic, disk]) cloud.jobs.erase(cloud.get(part));
    },
    setTag(resource, key, value) {
      const { id, body } = cloud.get(resource);
      const { [key]: _old, ...tags } = body.tags ?? {};
      cloud.add(id, { ...body, tags: value === undefined ? tags : { ...tags, [key]: value } });
    },
    setAge(resource, ageMs) {
      cloud.get(resource).createdAt = Date.now() - ageMs;
    },
    listIds() {
      cloud.jobs.settle();
      return new Set([...cloud.store.all()].map(({ id }) => id));
    },
    describeVolume: (volume) => csi('disk.csi.azure.com', toPublicId(volume)),
  };
}

export const AZURE: Cloud = {
  title: 'Azure',
  entry: azure,
  hasNetworks: true,
  simulate(projectCount) {
    const isWide = projectCount > 1;
    const { all, front, io } = subscriptions(...Array.from({ length: projectCount }, (_, index) => `team-${index}`));
    return {
      front,
      projects: all.map(({ cloud, id }) => openSubscription(cloud, isWide ? ['--subscription', id] : [])),
      env: io.env,
      flags: FLAGS,
      target: { armEndpoint: ORIGIN, ...(isWide && { allSubscriptions: true }) },
    };
  },
  isListing: (listing, { url }) => url.pathname.toLowerCase().endsWith(LISTINGS[listing]),
  // A resource group's deletion takes the machines in it.
  deletesMachine: ({ method, url }, machine) =>
    method === 'DELETE' && `${toPublicId(machine)}/`.toLowerCase().startsWith(`${url.pathname.toLowerCase()}/`),
  providerIdOf: (machine) => `azure://${toPublicId(machine)}`,
};
