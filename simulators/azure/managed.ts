// Clusters that a service runs. Their machines are in a second group, whose `managedBy` names the cluster.
import type { AzureCloud } from './cloud.ts';
import { CSI_DISK, forService, Group, type Machine, ref, type Tags } from './parts.ts';
import type { Json } from './store.ts';

export interface AksOptions {
  name: string;
  group: Group;
  /** AKS copies them to the node group and to most of its contents, but not to a scale set. */
  tags?: Tags;
  /** The id of the user's subnet. By default AKS makes a network in the node group. */
  subnet?: string;
  properties?: Json;
  createdAt?: number;
}

export interface AksCluster {
  id: string;
  nodeGroup: Group;
  subnet: string;
  pool: string;
  loadBalancer: string;
  outboundAddress: string;
  /** A detached CSI disk. */
  volume: string;
}

const parseName = (id: string): string => id.slice(id.lastIndexOf('/') + 1);

export function addManagedGroup(
  cloud: AzureCloud,
  manager: string,
  name: string,
  tags?: Tags,
  createdAt?: number,
): Group {
  const group = new Group(cloud, name, tags, createdAt);
  // AKS spells this part of the id in lower case.
  cloud.add(group.id, { tags, managedBy: manager.replace('resourceGroups', 'resourcegroups') });
  return group;
}

export function addAksCluster(cloud: AzureCloud, options: AksOptions): AksCluster {
  const { name, group, tags, createdAt } = options;
  const properties = { powerState: { code: 'Running' }, ...options.properties };
  const id = group.add(`ContainerService/managedClusters/${name}`, tags, properties);
  const managedTags = { ...tags, 'aks-managed-cluster-name': name, 'aks-managed-cluster-rg': parseName(group.id) };
  const nodeGroup = addManagedGroup(cloud, id, `MC_${parseName(group.id)}_${name}_centralus`, managedTags, createdAt);
  const subnet =
    options.subnet ??
    nodeGroup.child(nodeGroup.add('Network/virtualNetworks/aks-vnet-1234', tags), 'subnets/aks-subnet');
  const outboundAddress = nodeGroup.add('Network/publicIPAddresses/5f799ddc-3546-467e-aeef-4272a769ffc9', {
    ...managedTags,
    'aks-managed-type': 'aks-slb-managed-outbound-ip',
  });
  const backends = nodeGroup.balancer('kubernetes', managedTags, [{ publicIPAddress: ref(outboundAddress) }]);
  const nic = {
    networkSecurityGroup: ref(nodeGroup.add('Network/networkSecurityGroups/aks-agentpool-1234-nsg', tags)),
    ipConfigurations: [{ properties: { subnet: ref(subnet), loadBalancerBackendAddressPools: [ref(backends)] } }],
  };
  const pool = nodeGroup.add(
    'Compute/virtualMachineScaleSets/aks-pool0-1234-vmss',
    { 'aks-managed-poolName': 'pool0' },
    { virtualMachineProfile: { networkProfile: { networkInterfaceConfigurations: [{ properties: nic }] } } },
    { sku: { name: 'Standard_D4s_v3', capacity: 1 } },
  );
  const loadBalancer = backends.replace(/\/backendAddressPools\/.*/, '');
  return { id, nodeGroup, subnet, pool, loadBalancer, outboundAddress, volume: nodeGroup.disk('pvc-0', CSI_DISK) };
}

/** The public IP of a Service. On AKS the cloud provider always has the cluster name `kubernetes`. */
export function addAksServiceAddress(
  { nodeGroup }: AksCluster,
  service: string,
  uid: string,
  ipAddress: string,
): string {
  const name = `kubernetes-${`a${uid.replaceAll('-', '')}`.slice(0, 32)}`;
  const tags = { ...forService('kubernetes', service), 'aks-managed-cluster-name': 'any' };
  return nodeGroup.add(`Network/publicIPAddresses/${name}`, tags, { ipAddress });
}

export function addKarpenterNode(group: Group, cluster: string, subnet: string): Machine {
  const tags = { 'karpenter.azure.com_cluster': cluster, 'karpenter.sh_nodepool': 'default' };
  return group.machine('aks-default-x7k2p', { tags, subnet, deleteOption: 'Delete' });
}
