// Each cloud as something to purge, and the things that people leave in it. No thing depends on another.
import { AzureCloud } from '../../../simulators/azure/cloud.ts';
import { addCluster } from '../../../simulators/azure/cluster.ts';
import { addRoleAssignment, Group, ref } from '../../../simulators/azure/parts.ts';
import { SimulatedOpenStack } from '../../../simulators/openstack/index.ts';
import { seedCluster, seedPersistentVolume, seedSite } from '../../../simulators/openstack/producers.ts';
import { seedCluster as seedVsphereCluster } from '../../../simulators/vsphere/seed.ts';
import { SimulatedVCenter } from '../../../simulators/vsphere/simulator.ts';
import { type Access, onAzure, onOpenStack, onVsphere, type State } from '../tenant/places.ts';

export interface Thing {
  name: string;
  /** Whether it is built next door, in a project, resource group or folder that the purge does not name. */
  isForeign: boolean;
  /** The age and the tags of its last resource, which needs all the others. Those are old and have no tag. */
  ageMs: number;
  tags: Record<string, string>;
}

export interface Shape {
  add(thing: Thing): unknown;
  holdsData?: boolean;
  /** Its last resource has no date. */
  isUndated?: boolean;
  /** Its last resource cannot have a tag. */
  isUntagged?: boolean;
  /** Another project may use it. */
  isShared?: boolean;
}

export interface Site extends Access {
  names: string[];
  shapes: Shape[];
  /** Sets up what tagging needs and no purge takes. */
  declare?(tags: Record<string, string>): void;
  /** Every such cluster has data. */
  addCluster(id: string, state: State, thing: Omit<Thing, 'name' | 'tags'>): unknown;
}

const OLD_MS = 5 * 86_400_000;

function openStackSite(isAdmin: boolean): Site {
  const deleteMs = { server: 3000, volume: 900, snapshot: 700, loadBalancer: 4000 };
  const cloud = new SimulatedOpenStack({ maxPage: 7, trunkRule: 'ovn', deleteMs });
  const project = (isForeign: boolean) => (isForeign ? 'other' : 'demo');
  const shape = (add: (tools: any) => unknown, facts: Omit<Shape, 'add'> = {}): Shape => ({
    ...facts,
    add({ name, isForeign, ageMs, tags: metadata }) {
      const old = cloud.seed({ project: project(isForeign), ageMs: OLD_MS });
      const last = cloud.seed({ project: project(isForeign), ageMs });
      const tags = Object.entries(metadata).map((pair) => pair.join('='));
      const site = () => seedSite(old, { network: name, subnet: name, router: name });
      add({ name, old, last, tags, metadata, site, neighbour: cloud.user(project(!isForeign)).project.id });
    },
  });
  return {
    ...onOpenStack(cloud, isAdmin),
    names: ['--project', 'demo'],
    shapes: [
      shape(({ name, old, last, metadata, site }) => {
        const port = old.port(site().network, { name, security_groups: [old.securityGroup({ name }).id] });
        old.floatingIp({ port_id: port.id });
        old.trunk(port);
        last.server({ name, metadata, ports: [port], imageRef: old.image({ name }).id });
      }),
      shape(({ name, old, last, tags, site }) =>
        last.server({ name, tags, networks: [{ uuid: site().network.id }], rootVolume: old.volume() }),
      ),
      shape(({ name, old, last, tags }) => {
        const disk = { uuid: old.volume().id, boot_index: 0, delete_on_termination: false };
        last.server({ name, tags, imageRef: '', block_device_mapping_v2: [disk] });
      }),
      shape(({ name, old, last, tags, site }) => {
        const { network, subnet } = site();
        const port = old.port(network, { name });
        old.server({ name, ports: [port] });
        last.member(last.pool(last.listener(last.loadBalancer(subnet, { name, tags }))), port.fixed_ips[0]);
      }),
      shape(({ name, old, last, tags }) => {
        const remote = old.securityGroup({ name });
        last.securityGroupRule(last.securityGroup({ name, tags }), { remote_group_id: remote.id });
      }),
      shape(({ last, tags }) => last.floatingIp({ tags })),
      shape(({ name, last, metadata }) => last.volume({ name, metadata }), { holdsData: true }),
      shape(({ name, old, last, metadata }) => last.snapshot(old.volume({ name }), { metadata }), { holdsData: true }),
      shape(({ name, last, metadata }) => last.share({ name, metadata }), { holdsData: true }),
      shape(({ name, last, metadata }) => last.secret({ name, metadata }), { holdsData: true }),
      shape(
        ({ name, old, last, metadata }) => {
          old.container({ name: `${name}_segments`, objects: ['piece'] });
          last.container({ name, metadata, objects: ['manifest'] });
        },
        { holdsData: true },
      ),
      shape(({ name, last }) => last.serverGroup({ name }), { isUndated: true, isUntagged: true }),
      shape(({ name, last, tags, neighbour }) => last.image({ name, tags, members: [neighbour] }), { isShared: true }),
      shape(({ name, last, tags }) => last.subnet(last.network({ name, tags, shared: true })), { isShared: true }),
    ],
    addCluster(id, state, { isForeign, ageMs }) {
      const seed = cloud.seed({ project: project(isForeign), ageMs });
      const { masters } = seedCluster(seed, id, { masters: state === 'remains' ? 0 : 2, workers: 0 });
      for (const { server } of masters.slice(state === 'running' ? 1 : 0)) server.status = 'SHUTOFF';
      seedPersistentVolume(seed, id, `pvc-${seed.unusedId()}`);
    },
  };
}

function azureSite(): Site {
  const cloud = new AzureCloud();
  const openGroup = (name: string, ageMs: number, tags?: Thing['tags']) =>
    new Group(cloud, name, tags, Date.now() - ageMs);
  for (const name of ['ci', 'prod']) openGroup(name, OLD_MS);
  const shape = (add: (tools: any) => unknown, facts: Omit<Shape, 'add'> = {}): Shape => ({
    ...facts,
    add({ name, isForeign, ageMs, tags }) {
      const group = isForeign ? 'prod' : 'ci';
      const last = openGroup(group, ageMs);
      const old = openGroup(group, OLD_MS);
      const subnet = () => old.child(old.add(`Network/virtualNetworks/${name}`), 'subnets/all');
      add({ name, old, last, tags, subnet, ageMs, own: `${isForeign ? 'x' : ''}tmp-${name}` });
    },
  });
  return {
    ...onAzure(cloud),
    names: ['--resource-group', 'CI', '--resource-group', 'tmp-*'],
    shapes: [
      shape(({ name, last, tags, subnet }) => last.machine(name, { tags, partTags: {}, subnet: subnet() })),
      shape(({ name, old, last, tags, subnet }) => {
        const identity = old.add(`ManagedIdentity/userAssignedIdentities/${name}`, {}, { principalId: name });
        addRoleAssignment(cloud, old.id, name);
        last.machine(name, { tags, partTags: {}, subnet: subnet(), identity, deleteOption: 'Delete' });
      }),
      shape(({ name, old, last, tags }) =>
        last.balancer(name, tags, [{ publicIPAddress: ref(old.add(`Network/publicIPAddresses/${name}`)) }]),
      ),
      shape(({ name, last, tags }) => last.record(last.zone(`${name}.example.com`, tags), 'www', '192.0.2.1'), {
        holdsData: true,
      }),
      shape(({ name, last, tags }) => last.disk(name, tags), { holdsData: true }),
      shape(({ name, last, tags }) => last.add(`Storage/storageAccounts/${name}`, tags), { holdsData: true }),
      shape(({ name, last, tags }) => last.add(`Kusto/clusters/${name}`, tags), { holdsData: true }),
      // A tag on a group covers what is in it.
      shape(({ name, own, ageMs, tags }) => {
        const group = openGroup(own, ageMs, tags);
        group.machine(name, { subnet: group.child(group.add(`Network/virtualNetworks/${name}`), 'subnets/all') });
      }),
      shape(
        ({ name, own, ageMs, tags }) => {
          const disk = openGroup(own, ageMs).disk(name, tags);
          openGroup(own, OLD_MS);
          return disk;
        },
        { holdsData: true },
      ),
    ],
    addCluster(id, state, { isForeign, ageMs }) {
      const groupName = `${isForeign ? 'x' : ''}tmp-${id}`;
      const { masters } = addCluster(cloud, { id, groupName, workers: 0, volumes: 1, createdAt: Date.now() - ageMs });
      for (const machine of masters.slice(state === 'running' ? 1 : 0)) cloud.get(machine.id).stopped = true;
      for (const machine of state === 'remains' ? masters : []) cloud.store.delete(cloud.get(machine.id));
    },
  };
}

function vsphereSite(): Site {
  const simulator = new SimulatedVCenter({ taskMs: { powerOff: 900, destroyVm: 2500 } });
  const { state } = simulator;
  const access = onVsphere(simulator);
  const folders = [state.folder('ci'), state.folder('ci-prod')];
  const ago = (ageMs: number) => new Date(Date.now() - ageMs).toISOString();
  const shape = (add: (tools: any) => string, facts: Omit<Shape, 'add'> = {}): Shape => ({
    ...facts,
    add({ name, isForeign, ageMs, tags }) {
      const last = add({ name, ageMs, folder: folders[Number(isForeign)], createdAt: ago(ageMs) });
      for (const tag of access.declare(tags) as unknown as string[]) state.attachTag(tag, last);
    },
  });
  return {
    ...access,
    names: ['--vm-folder', `/${state.entity(state.entity(state.vmFolder).parent).name}/vm/ci/`],
    shapes: [
      shape(({ name, ...options }) => state.vm(name, options)),
      shape(({ name, ...options }) => state.vm(name, { ...options, power: 'poweredOff' })),
      // The clone has the date of its template.
      shape(({ name, folder, createdAt }) => state.vm(name, { folder, createdAt: ago(OLD_MS), clonedAt: createdAt })),
      shape(({ name, folder, ageMs }) => state.vm(name, { folder, template: true, createdAt: ago(ageMs + 500) }), {
        holdsData: true,
      }),
      shape(({ name, folder }) => state.folder(name, folder), { isUndated: true }),
    ],
    addCluster: (id, wanted, { isForeign, ageMs }) =>
      seedVsphereCluster(state, id, {
        parent: folders[Number(isForeign)],
        vms: wanted === 'remains' ? 0 : 2,
        volumes: 1,
        power: wanted === 'running' ? 'poweredOn' : 'poweredOff',
        createdAt: ago(ageMs + 1000),
      }),
  };
}

export const SITES: Record<string, (isAdmin: boolean) => Site> = {
  OpenStack: openStackSite,
  Azure: azureSite,
  vSphere: vsphereSite,
};
