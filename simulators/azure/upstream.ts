import { CSI_DISK, forService, type Group, ownedByCapz, ref, type Tags } from './parts.ts';

export interface UpstreamOptions {
  name: string;
  group: Group;
  /** The group in which the cluster's network is created, or the ids of two subnets that the user created. */
  network: Group | string[];
}

export interface UpstreamCluster {
  /** The ids of all the cluster's resources except its volumes. */
  made: string[];
  /** CSI disks; the first is attached. */
  volumes: string[];
}

/** A cluster of Cluster API's default template, with a public and an internal Service. Its tags hold no namespace. */
export function addUpstreamCluster({ name, group, network }: UpstreamOptions): UpstreamCluster {
  const made: string[] = [];
  const note = (id: string): string => {
    made.push(id.replace(/\/backendAddressPools\/.*/, ''));
    return id;
  };
  const tags = ownedByCapz(name);
  const withRole = (role: string): Tags => ({ ...tags, 'sigs.k8s.io_cluster-api-provider-azure_role': role });
  const addNetwork = (networkGroup: Group): string[] => {
    const vnet = note(networkGroup.add(`Network/virtualNetworks/${name}-vnet`, withRole('common')));
    return ['control-plane', 'node'].map((role) => {
      const rules = note(networkGroup.add(`Network/networkSecurityGroups/${name}-${role}-nsg`, tags));
      return note(networkGroup.child(vnet, `subnets/${role}-subnet`, { networkSecurityGroup: ref(rules) }));
    });
  };
  const [masters, nodes] = Array.isArray(network) ? network : addNetwork(network);
  const addFrontend = (address: string, addressTags: Tags): object => ({
    publicIPAddress: ref(note(group.add(`Network/publicIPAddresses/${address}`, addressTags))),
  });
  const api = note(
    group.balancer(`${name}-public-lb`, withRole('apiserver'), [addFrontend(`pip-${name}-apiserver`, tags)]),
  );
  const services = [
    note(group.balancer(name, undefined, [addFrontend(`${name}-a0b1c2`, forService(name))])),
    note(group.balancer(`${name}-internal`, undefined, [{ subnet: ref(nodes) }])),
  ];
  const volumes = ['pvc-0', 'pvc-1'].map((volume) => group.disk(volume, CSI_DISK));
  const machineTags = (role: string): Tags => ({ ...withRole(role), [`kubernetes.io_cluster_${name}`]: 'owned' });
  const machines = [
    group.machine(`${name}-control-plane-k4x9z`, { tags: machineTags('control-plane'), subnet: masters, pools: [api] }),
    group.machine(`${name}-md-0-q2w5r`, {
      tags: machineTags('node'),
      subnet: nodes,
      pools: services,
      dataDisks: volumes.slice(0, 1).map((id) => ({ id })),
    }),
  ];
  return { made: [...made, ...machines.flatMap(({ id, nic, disk }) => [id, nic, disk])], volumes };
}
