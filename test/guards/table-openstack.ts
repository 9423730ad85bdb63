import { randomUUID } from 'node:crypto';
import { openstack } from '../../providers/openstack/entry.ts';
import { csi } from '../../simulators/kubernetes/objects.ts';
import { SimulatedOpenStack } from '../../simulators/openstack/index.ts';
import { clusterTag, INSTALLER, seedPersistentVolume, seedSite } from '../../simulators/openstack/producers.ts';
import { Front } from '../../simulators/shared/server.ts';
import { type Cloud, DAY, MINUTE, type Project } from './table-cloud.ts';

const ORIGIN = 'http://127.0.0.1:5000';
const LISTINGS = { machines: '/servers/detail', 'networks or tags': '/networks', volumes: '/volumes/detail' };

const installerTags = (cluster: string) => ({ tags: [clusterTag(cluster)], description: INSTALLER });

function openProject(cloud: SimulatedOpenStack, project: string, flags: string[]): Project {
  const seed = (ageMs: number) => cloud.seed({ project, ageMs });
  const findRow = (id: string): any => Object.values(cloud.tables).flatMap((table): unknown => table.get(id) ?? [])[0];
  const team = seedSite(seed(30 * DAY), { network: 'team', subnet: 'team', router: 'team' });
  // The project's default security group appears with its first port, and must not be taken for a cluster's.
  seed(30 * DAY).port(team.network);
  return {
    flags,
    addInfrastructure(cluster, ageMs) {
      const network = seed(ageMs).network({ name: `${cluster}-openshift`, ...installerTags(cluster) });
      seed(ageMs).subnet(network, { name: `${cluster}-nodes`, ...installerTags(cluster) });
      seed(ageMs).securityGroup({ name: `${cluster}-master`, ...installerTags(cluster) });
      return { base: network, location: network.id };
    },
    startInstall(cluster) {
      seed(MINUTE).securityGroup({ name: `${cluster}-worker`, ...installerTags(cluster) });
    },
    addControllerResources(cluster, ageMs) {
      const name = `kube_service_${cluster}_shop_front`;
      const description = `Kubernetes external service shop/front from cluster ${cluster}`;
      seed(ageMs).loadBalancer(team.subnet, { name, description, tags: [name] });
      return seedPersistentVolume(seed(ageMs), cluster, `pvc-${cluster}`).id;
    },
    addMachine(name, { cluster, location = team.network.id, power, ageMs }) {
      const port = seed(ageMs).port({ id: location }, cluster ? { name: `${name}-0`, ...installerTags(cluster) } : {});
      const metadata = cluster ? { openshiftClusterID: cluster } : {};
      const server = seed(ageMs).server({ name, ports: [port], metadata });
      return Object.assign(server, { status: power === 'running' ? 'ACTIVE' : 'SHUTOFF' });
    },
    addVolume: (name, controllerName, ageMs) =>
      (controllerName ? seedPersistentVolume(seed(ageMs), controllerName, name) : seed(ageMs).volume({ name })).id,
    addSnapshot(volume, type) {
      const input = { name: `snapshot-${randomUUID()}`, metadata: { ...findRow(volume).metadata } };
      const { id } = seed(DAY)[type ?? 'snapshot']({ id: volume }, input);
      return { id, handle: id };
    },
    addShare(controllerName) {
      const share = seed(DAY).share({ metadata: { 'manila.csi.openstack.org/cluster': controllerName } });
      const { id } = seed(DAY).shareSnapshot(share, { description: 'snapshotted-by=manila.csi.openstack.org' });
      return { id: share.id, snapshot: { id, handle: id } };
    },
    readTag: (volume, key) => findRow(volume)?.metadata[key],
    attachVolume: (volume, machine) => seed(DAY).attach({ id: volume }, findRow(machine)),
    removeMachine(machine) {
      for (const port of cloud.tables.port.by('device_id', machine)) cloud.tables.port.delete(port);
      cloud.tables.server.delete(findRow(machine));
    },
    setTag(resource, key, value) {
      const row = findRow(resource);
      if (row.tags) row.tags = row.tags.filter((tag: string) => !tag.startsWith(`${key}=`));
      if (row.metadata) delete row.metadata[key];
      if (value === undefined) return;
      if (row.metadata) row.metadata[key] = value;
      else row.tags.push(`${key}=${value}`);
    },
    setAge(resource, ageMs) {
      const time = new Date(Date.now() - ageMs).toISOString().slice(0, 19);
      Object.assign(findRow(resource), { created_at: time, updated_at: time });
    },
    listIds: () => new Set(Object.values(cloud.tables).flatMap((table) => table.all().map(({ id }) => id))),
    describeVolume: (volume) => csi('cinder.csi.openstack.org', volume),
  };
}

export const OPENSTACK: Cloud = {
  title: 'OpenStack',
  entry: openstack,
  hasNetworks: true,
  simulate(projectCount) {
    const cloud = new SimulatedOpenStack({ resellerAdmin: true });
    const isWide = projectCount > 1;
    const names = Array.from({ length: projectCount }, (_, index) => (index ? `project-${index}` : 'demo'));
    for (const name of names.slice(1)) cloud.keystone.addProject(name);
    return {
      front: new Front(cloud),
      projects: names.map((name) => openProject(cloud, name, isWide ? ['--project', name] : [])),
      env: cloud.env(ORIGIN, { user: isWide ? 'admin' : 'demo' }),
      flags: [],
      target: isWide ? { allProjects: true } : {},
    };
  },
  isListing: (listing, { url }) => url.pathname.endsWith(LISTINGS[listing]),
  detaches: ({ method, url }) => method === 'DELETE' && url.pathname.includes('/ports/'),
  deletesMachine: ({ method, url }, machine) => method === 'DELETE' && url.pathname.endsWith(`/servers/${machine}`),
  providerIdOf: (machine) => `openstack:///${machine}`,
};
