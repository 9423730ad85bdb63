// The shapes of cluster, with the marks that their producers leave and the ways in which marks get lost.
import fc from 'fast-check';
import type { Seed, SimulatedOpenStack } from '../../../simulators/openstack/index.ts';
import type * as M from '../../../simulators/openstack/model.ts';
import {
  capoDescription,
  clusterTag,
  INSTALLER,
  machineApiTags,
  type Site,
} from '../../../simulators/openstack/producers.ts';
import type { Identity } from './identities.ts';
import type { Ref, Truth } from './truth.ts';

export const machines = fc.record({
  marks: fc.constantFrom('all', 'metadata', 'machine-api'),
  trunk: fc.constantFrom('none', 'none', 'marked', 'bare', 'with subport'),
  root: fc.constantFrom('image', 'image', 'named volume', 'nameless volume'),
  extra: fc.constantFrom('none', 'none', 'second port', 'port by Nova', 'egress port'),
  /** The release of Cluster API for OpenStack that made it. From 0.11 on, a port bears no namespace. */
  release: fc.constantFrom('0.11', '0.11', '0.10'),
});

type MachineSpec = typeof machines extends fc.Arbitrary<infer Spec> ? Spec : never;

export interface ClusterSpec {
  borrowsNetwork: boolean;
  /** Bit n says that the nth Neutron resource never got its tag. */
  lostTags: number;
  machines: MachineSpec[];
}

export interface Ground extends Identity {
  cloud: SimulatedOpenStack;
  seed: Seed;
  truth: Truth;
  /** The user's own network. */
  userSite: Site;
  /** The owner to record. It differs from `id` for a namesake in another project. */
  owner: string;
}

export interface Cluster extends Ground, Site {
  own<Row extends Ref>(row: Row): Row;
  upstream: boolean;
  ownsNetwork: boolean;
  /** Fields that mark a Neutron resource as this cluster's. */
  marks: Partial<M.Tagged>;
  /** What the port of a new worker bears. */
  portMarks(release?: MachineSpec['release']): Partial<M.Port>;
  group: M.SecurityGroup;
  servers: M.Server[];
  /** Each server's first port. */
  ports: M.Port[];
}

export function buildCluster(ground: Ground, spec: ClusterSpec): Cluster {
  const { seed, truth, id, producer } = ground;
  const own = <Row extends Ref>(row: Row) => truth.own(row, ground.owner);
  const [upstream, installed] = [producer === 'Cluster API', producer === 'installer'];
  let made = 0;
  const isLost = () => (spec.lostTags >> (made++ % 16)) & 1;
  const installer = (name: string) => ({
    name: `${id}-${name}`,
    description: INSTALLER,
    tags: isLost() ? [] : [clusterTag(id)],
  });
  const [capoId, tags] = upstream ? [id, []] : [`clusters-demo-${id}`, [clusterTag(id)]];
  const capo = { name: `k8s-clusterapi-cluster-${capoId}`, description: capoDescription(capoId), tags };

  let site = ground.userSite;
  if (!spec.borrowsNetwork) {
    const network = own(seed.network(installed ? installer('openshift') : { name: capo.name, tags }));
    const subnet = own(seed.subnet(network, isLost() ? {} : installed ? installer('nodes') : capo));
    const router = own(seed.router(installed ? installer('external-router') : capo));
    truth.mayNeed.push([subnet.id, own(seed.routerInterface(router, subnet)).id]);
    site = { network, subnet, router };
  }
  const tag = `${id}-primaryClusterNetwork`;
  // Neutron's database cannot hold two tags that differ only in case.
  if (installed && !site.network.tags.some((other) => other.toLowerCase() === tag.toLowerCase())) {
    site.network.tags.push(tag);
    if (spec.borrowsNetwork) truth.tie(ground.owner, site.network, 'tags', tag);
  }

  const [group, workers] = ['master', 'worker'].map((role) => {
    const name = `k8s-cluster-${capoId}-secgroup-${role.replace('master', 'controlplane')}`;
    return own(
      seed.securityGroup(installed ? installer(role) : { name, description: 'Cluster API managed group', tags }),
    );
  });
  seed.securityGroupRule(group, { remote_group_id: workers.id });
  seed.securityGroupRule(workers, { remote_group_id: group.id });
  const marks = upstream ? { description: capo.description } : { tags };
  const portMarks: Cluster['portMarks'] = (release = '0.11') => ({
    ...(installed
      ? { description: capoDescription(`openshift-machine-api-${id}`), tags: isLost() ? [] : machineApiTags(id) }
      : { description: capoDescription(release === '0.11' ? ground.name : capoId), tags }),
    security_groups: [workers.id],
  });
  const cluster: Cluster = {
    ...ground,
    ...site,
    own,
    upstream,
    ownsNetwork: !spec.borrowsNetwork,
    marks,
    portMarks,
    group,
    servers: [],
    ports: [],
  };

  for (const [index, machine] of spec.machines.entries()) {
    const isMaster = index === 0;
    // Namesakes' machines have the same names.
    const roles = installed
      ? ['master-0', `worker-0-qz7w${index + 4}`]
      : ['control-plane-x2x4z', `md-0-qz7w${index + 4}`];
    const name = `${ground.name}-${roles[isMaster ? 0 : 1]}`;
    const machineMarks = () => ({
      ...(installed && isMaster ? installer('master-0') : portMarks(machine.release)),
      security_groups: [(isMaster ? group : workers).id],
    });
    const groupName = `${id}-${['master', 'worker', 'worker-az1'][index]}`;
    const serverGroup = installed ? own(seed.serverGroup({ name: groupName })) : undefined;
    addMachine(cluster, machine, name, machineMarks, serverGroup);
  }
  return cluster;
}

function serverMarks({ id, producer }: Cluster, { marks }: MachineSpec) {
  if (producer !== 'installer') return { tags: producer === 'HyperShift' ? [clusterTag(id)] : [] };
  const tags = { all: [clusterTag(id), ...machineApiTags(id)], metadata: [], 'machine-api': machineApiTags(id) };
  return { tags: tags[marks], metadata: marks === 'machine-api' ? {} : { openshiftClusterID: id } };
}

function addMachine(cluster: Cluster, spec: MachineSpec, name: string, portMarks: () => Partial<M.Port>, group?: Ref) {
  const { seed, truth, own, upstream, network } = cluster;
  const ports = (spec.extra === 'second port' ? [network, cluster.userSite.network] : [network]).map((on, index) =>
    own(seed.port(on, { ...portMarks(), name: `${name}-${index}` })),
  );
  if (spec.trunk !== 'none') {
    const { description, tags } = ports[0];
    const subports = spec.trunk === 'with subport' ? [own(seed.port(cluster.userSite.network, { name: 'pod' }))] : [];
    const marks = spec.trunk === 'bare' ? {} : { description, tags };
    const trunk = own(seed.trunk(ports[0], { name: ports[0].name, ...marks }, subports));
    for (const heir of subports) truth.heirs.push({ heir, parents: [trunk] });
  }
  const root = spec.root === 'named volume' ? { name: `${name}-root`, description: `Root volume for ${name}` } : {};
  const server = own(
    seed.server({
      name,
      group: group?.id,
      networks: [
        ...ports.map((port) => ({ port: port.id })),
        ...(spec.extra === 'port by Nova' ? [{ uuid: cluster.userSite.network.id }] : []),
      ],
      rootVolume: spec.root === 'image' ? undefined : own(seed.volume({ ...root, bootable: true })),
      ...serverMarks(cluster, spec),
    }),
  );
  if (upstream) truth.heirs.push({ heir: server, parents: ports });
  // Only an installer's id is in the name of a root volume. Any other is known by its server alone.
  const isServersAlone = spec.root === 'nameless volume' || (spec.root === 'named volume' && upstream);
  if (isServersAlone) truth.keptWith.push([server.id, server.volumes[0].id]);
  if (spec.extra === 'egress port') {
    const device = { device_owner: 'OpenShiftEgressIP', device_id: `OpenShiftEgressIP_${server.id}` };
    truth.heirs.push({ heir: own(seed.port(network, { name: 'egressip-10.0.0.9', ...device })), parents: [server] });
  }
  cluster.servers.push(server);
  cluster.ports.push(ports[0]);
}
