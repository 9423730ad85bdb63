// This file seeds what the installer and a cluster's controllers create, with their tags and descriptions.
import type * as M from './model.ts';
import type { Seed } from './seed.ts';

export const INSTALLER = 'Created By OpenShift Installer';
export const CINDER_CLUSTER = 'cinder.csi.openstack.org/cluster';
export const MANILA_CLUSTER = 'manila.csi.openstack.org/cluster';

export const clusterTag = (id: string): string => `openshiftClusterID=${id}`;
export const machineApiTags = (id: string): string[] => [
  'cluster-api-provider-openstack',
  `openshift-machine-api-${id}`,
];
export const capoDescription = (name: string): string => `Created by cluster-api-provider-openstack cluster ${name}`;

export interface Site {
  network: M.Network;
  subnet: M.Subnet;
  router: M.Router;
}

export interface Machine {
  server: M.Server;
  port: M.Port;
  trunk: M.Trunk | undefined;
}

export interface SeededCluster extends Site {
  id: string;
  apiPort: M.Port;
  ingressPort: M.Port;
  masters: Machine[];
  workers: Machine[];
}

export interface ClusterShape {
  masters?: number;
  workers?: number;
  trunks?: boolean;
  /** The user's own network, which the cluster then uses without owning it. */
  site?: Site;
  /** Workers' ports and trunks lack `openshiftClusterID`. */
  untaggedWorkers?: boolean;
}

/** A network with a subnet, joined to the public network by a router. */
export function seedSite(seed: Seed, names: Record<keyof Site, string>, fields: Partial<M.Tagged> = {}): Site {
  const network = seed.network({ name: names.network, ...fields });
  const subnet = seed.subnet(network, { name: names.subnet, ...fields });
  const router = seed.router({ name: names.router, ...fields });
  seed.routerInterface(router, subnet);
  return { network, subnet, router };
}

export function seedCluster(seed: Seed, id: string, shape: ClusterShape = {}): SeededCluster {
  const { masters = 3, workers = 3, trunks = true } = shape;
  const ownership = { tags: [clusterTag(id)], description: INSTALLER };
  const names = { network: `${id}-openshift`, subnet: `${id}-nodes`, router: `${id}-external-router` };
  const site = shape.site ?? seedSite(seed, names, ownership);
  site.network.tags.push(`${id}-primaryClusterNetwork`);
  const image = seed.image({ name: `${id}-rhcos`, tags: ownership.tags });

  function seedRole(
    name: string,
    vip: string,
    machines: string[],
    tags: string[],
    portFields: Partial<M.Tagged>,
  ): [M.Port, Machine[]] {
    const groups = [seed.securityGroup({ name: `${id}-${name}`, ...ownership }).id];
    const group = seed.serverGroup({ name: `${id}-${name}` }).id;
    const vipPort = seed.port(site.network, { name: `${id}-${vip}-port`, security_groups: groups, ...ownership });
    const metadata = { openshiftClusterID: id, Name: `${id}-${name}` };
    const make = (machine: string): Machine => {
      const port = seed.port(site.network, { name: `${machine}-0`, security_groups: groups, ...portFields });
      const trunk = trunks ? seed.trunk(port, { name: port.name, ...portFields }) : undefined;
      return {
        port,
        trunk,
        server: seed.server({ name: machine, ports: [port], imageRef: image.id, group, tags, metadata }),
      };
    };
    return [vipPort, machines.map(make)];
  }

  const masterNames = Array.from({ length: masters }, (_, index) => `${id}-master-${index}`);
  const workerNames = Array.from(
    { length: workers },
    (_, index) => `${id}-worker-0-${String(index).padStart(5, 'qz7wk')}`,
  );
  const workerTags = [...ownership.tags, ...machineApiTags(id)];
  const [apiPort, controlPlane] = seedRole('master', 'api', masterNames, ownership.tags, ownership);
  const [ingressPort, compute] = seedRole('worker', 'ingress', workerNames, workerTags, {
    tags: shape.untaggedWorkers ? machineApiTags(id) : workerTags,
    description: capoDescription(`openshift-machine-api-${id}`),
  });
  return { ...site, id, apiPort, ingressPort, masters: controlPlane, workers: compute };
}

/** Seeds the port and trunk that the Machine API leaks when it replaces a worker. */
export function seedLeakedPort(seed: Seed, id: string, network: M.Network, machine: string): Omit<Machine, 'server'> {
  const ownership = {
    name: `${machine}-0`,
    tags: machineApiTags(id),
    description: capoDescription(`openshift-machine-api-${id}`),
  };
  const port = seed.port(network, ownership);
  return { port, trunk: seed.trunk(port, ownership) };
}

/** Each machine's name, with its `providerID`. */
export function providerIds({ masters, workers }: SeededCluster): [string, string][] {
  return [...masters, ...workers].map(({ server }) => [server.name, `openstack:///${server.id}`]);
}

/** The load balancer and the address that the cloud controller makes for a Service. */
export function seedService(
  seed: Seed,
  cluster: string,
  subnet: M.Subnet,
  namespace: string,
  service: string,
): M.LoadBalancer {
  const name = `kube_service_${cluster}_${namespace}_${service}`;
  const description = `Kubernetes external service ${namespace}/${service} from cluster ${cluster}`;
  const balancer = seed.loadBalancer(subnet, { name, description, tags: [name] });
  seed.pool(seed.listener(balancer, { name: `listener_0_${name}`, tags: [name] }), { name: `pool_0_${name}` });
  seed.floatingIp({ port_id: balancer.vip_port_id, description: `Floating IP for ${description}` });
  return balancer;
}

export function seedPersistentVolume(seed: Seed, cluster: string, name: string, size = 1): M.Volume {
  return seed.volume({
    name,
    size,
    description: 'Created by OpenStack Cinder CSI driver',
    metadata: { [CINDER_CLUSTER]: cluster },
  });
}

export function seedRegistry(seed: Seed, cluster: string, blobs: number): M.Container {
  const name = `${cluster}-image-registry-${'vqhxkdtwnbmrsfjlgcpz'.repeat(3)}`.slice(0, 62).toLowerCase();
  const objects = Array.from({ length: blobs }, (_, index) => `docker/registry/v2/blobs/${index}`);
  return seed.container({ name, metadata: { Openshiftclusterid: cluster, Name: name }, objects });
}
