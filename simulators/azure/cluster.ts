import type { AzureCloud } from './cloud.ts';
import {
  addRoleAssignment,
  CSI_DISK,
  forService,
  Group,
  type Machine,
  type MachineOptions,
  owned,
  ownedByCapz,
  ref,
  shared,
  type Tags,
} from './parts.ts';

export interface ClusterOptions {
  /** The infrastructure id. */
  id: string;
  /** The cluster's name in DNS. By default it is the id without its last part. */
  name?: string;
  /** The id of the public zone of its base domain. */
  zone?: string;
  /** By default 3. */
  workers?: number;
  /** CSI disks; the first is attached to a worker. By default 2. */
  volumes?: number;
  /**
   * The id of an existing virtual network, in which the cluster gets two subnets. By default it has its own network.
   */
  network?: string;
  /**
   * The minor version of OpenShift 4 whose tags and API record are simulated. The default is a blend of the recent
   * ones.
   */
  release?: number;
  groupName?: string;
  /** Leaves the public DNS records untagged, as old installers did. */
  unmarkedRecords?: boolean;
  machines?: Pick<MachineOptions, 'deleteOption' | 'partTags'>;
  createdAt?: number;
}

export interface Cluster {
  id: string;
  group: Group;
  masters: Machine[];
  workers: Machine[];
  volumes: string[];
  accounts: string[];
  network: string;
  subnets: string[];
  securityGroup: string;
  identity: string;
  privateZone: string;
  publicRecords: string[];
  /** The role assignments that are outside the cluster's resource group. */
  roleAssignments: string[];
}

const SUFFIX_LETTERS = 'bcdfghjklmnpqrstvwxz';
const addressCounts = new WeakMap<AzureCloud, number>();

function allocateAddress(cloud: AzureCloud): string {
  const count = (addressCounts.get(cloud) ?? 0) + 1;
  addressCounts.set(cloud, count);
  return `198.18.${count >> 8}.${count & 255}`;
}

function generateSuffix(index: number): string {
  return [4, 3, 2, 1, 0]
    .map((position) => SUFFIX_LETTERS[(Math.floor(index / 20 ** position) + position * 7) % 20])
    .join('');
}

/**
 * Returns the tags of a release: `tags` for most resources, `capz` for the network and the private zone, `workerTags`
 * for workers, and `apiTags` for the API's DNS records.
 */
function createTags(id: string, release = 19): Partial<Record<'tags' | 'capz' | 'workerTags' | 'apiTags', Tags>> {
  if (release <= 12) return { workerTags: { [`kubernetes.io-cluster-${id}`]: 'owned' } };
  const tags = owned(id);
  const apiTags = release === 17 || release === 18 ? undefined : tags;
  return { tags, capz: release >= 17 ? ownedByCapz(id) : tags, workerTags: tags, apiTags };
}

/** A three-zone OpenShift cluster as the installer and the cluster's controllers leave it. */
export function addCluster(cloud: AzureCloud, options: ClusterOptions): Cluster {
  const { id, name = id.replace(/-[^-]+$/, ''), zone, workers = 3, volumes = 2 } = options;
  const { release } = options;
  const { tags, capz, workerTags, apiTags } = createTags(id, release);
  const group = new Group(cloud, options.groupName ?? `${id}-rg`, owned(id), options.createdAt);
  const flat = id.replaceAll('-', '');

  const securityGroup = group.add(`Network/networkSecurityGroups/${id}-nsg`, capz);
  const routeTable = group.add(`Network/routeTables/${id}-node-routetable`, capz);
  const network = options.network ?? group.add(`Network/virtualNetworks/${id}-vnet`, capz);
  const borrowed = options.network && cloud.get(options.network)?.body;
  if (borrowed && (release ?? 15) >= 15) cloud.add(network, { ...borrowed, tags: { ...borrowed.tags, ...shared(id) } });
  const subnets = [
    group.child(network, `subnets/${id}-master-subnet`, {
      addressPrefix: '10.0.0.0/17',
      networkSecurityGroup: ref(securityGroup),
    }),
    group.child(network, `subnets/${id}-worker-subnet`, {
      addressPrefix: '10.0.128.0/17',
      networkSecurityGroup: ref(securityGroup),
      routeTable: ref(routeTable),
    }),
  ];

  const api = allocateAddress(cloud);
  const ingress = allocateAddress(cloud);
  const fqdn = `${id}.centralus.cloudapp.azure.com`;
  const addresses = [
    group.add(`Network/publicIPAddresses/${id}-pip-v4`, tags, { ipAddress: api, dnsSettings: { fqdn } }),
    group.add(`Network/publicIPAddresses/${id}-a1b2c3`, forService(id, 'openshift-ingress/router-default'), {
      ipAddress: ingress,
    }),
  ];
  const outer = group.balancer(
    id,
    tags,
    addresses.map((address) => ({ publicIPAddress: ref(address) })),
  );
  const inner = group.balancer(`${id}-internal`, tags, [{ subnet: ref(subnets[0]) }], id);

  const identity = group.add(`ManagedIdentity/userAssignedIdentities/${id}-identity`, tags, {
    principalId: `principal-${id}`,
  });
  addRoleAssignment(cloud, group.id, `principal-${id}`);
  const roleAssignments = options.network ? [addRoleAssignment(cloud, network, `principal-${id}`)] : [];
  const gallery = group.add(`Compute/galleries/gallery_${id.replaceAll('-', '_')}`, tags);
  for (const image of [id, `${id}-gen2`])
    group.child(group.child(gallery, `images/${image}`, {}, tags), 'versions/418.94.0');
  const accounts = [(release ?? 17) < 17 ? 'clusterq8z4c' : `${flat}sa`, `imageregistry${flat.slice(0, 6)}4fj9d`].map(
    (account) => group.add(`Storage/storageAccounts/${account}`, tags),
  );

  const disks = Array.from({ length: volumes }, (_, index) => group.disk(`pvc-${flat}-${index}`, CSI_DISK));
  const machine = { ...options.machines, tags, identity };
  const masters = [0, 1, 2].map((index) =>
    group.machine(`${id}-master-${index}`, {
      ...machine,
      zone: `${index + 1}`,
      size: 'Standard_D8s_v3',
      subnet: subnets[0],
      pools: [outer, inner],
    }),
  );
  const nodes = Array.from({ length: workers }, (_, index) => {
    const position = { zone: `${(index % 3) + 1}`, subnet: subnets[1], pools: [outer] };
    const dataDisks = disks.slice(0, index === 0 ? 1 : 0).map((disk) => ({ id: disk }));
    return group.machine(`${id}-worker-centralus${position.zone}-${generateSuffix(index)}`, {
      ...machine,
      ...position,
      tags: workerTags,
      partTags: tags ? machine.partTags : {},
      dataDisks,
    });
  });

  const privateZone = group.add(`Network/privateDnsZones/${name}.${zone?.split('/').at(-1) ?? 'example.com'}`, capz);
  group.child(privateZone, 'SOA/@');
  group.child(privateZone, `virtualNetworkLinks/${id}-network-link`, { virtualNetwork: ref(network) }, capz);
  group.record(privateZone, 'api', '10.0.0.4', apiTags);
  group.record(privateZone, 'api-int', '10.0.0.4');
  group.record(privateZone, '*.apps', '10.0.0.4', tags);
  const metadata = options.unmarkedRecords ? undefined : owned(id);
  const publicRecords = zone
    ? [
        release ? group.alias(zone, `api.${name}`, fqdn, apiTags) : group.record(zone, `api.${name}`, api, metadata),
        group.record(zone, `*.apps.${name}`, ingress, metadata),
      ]
    : [];

  return {
    id,
    group,
    masters,
    workers: nodes,
    volumes: disks,
    accounts,
    network,
    subnets,
    securityGroup,
    identity,
    privateZone,
    publicRecords,
    roleAssignments,
  };
}

/** Adds the network interface and the OS disk that are left after a worker's VM was deleted by hand. */
export function addLeakedParts({ id, group, subnets }: Cluster, machine: string): Omit<Machine, 'id'> {
  const ipConfigurations = [{ name: 'primary', properties: { subnet: ref(subnets[1]) } }];
  return {
    nic: group.add(`Network/networkInterfaces/${machine}-nic`, owned(id), { ipConfigurations }),
    disk: group.disk(`${machine}_OSDisk`, undefined, { osType: 'Linux' }),
  };
}

/** Gives a Service a front end, a rule and a probe on a load balancer. `uid` is the Service's. */
export function addFrontend(cloud: AzureCloud, loadBalancer: string, uid: string, front: object): string {
  const { body = {}, createdAt } = cloud.get(loadBalancer) ?? {};
  const name = `a${uid.replaceAll('-', '')}`.slice(0, 32);
  const id = `${loadBalancer}/frontendIPConfigurations/${name}`;
  const rule = `${name}-TCP-443`;
  const more = {
    frontendIPConfigurations: { name, properties: front },
    probes: { name: rule },
    loadBalancingRules: {
      name: rule,
      properties: { frontendIPConfiguration: ref(id), probe: ref(`${loadBalancer}/probes/${rule}`) },
    },
  };
  const lists = Object.entries(more).map(([list, part]) => [list, [body.properties?.[list] ?? [], part].flat()]);
  cloud.add(loadBalancer, { ...body, properties: { ...body.properties, ...Object.fromEntries(lists) } }, createdAt);
  return name;
}
