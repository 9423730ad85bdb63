import { type AzureCloud, ROOT } from './cloud.ts';
import type { Body, Json } from './store.ts';

export type Tags = Record<string, string>;

export const owned = (cluster: string): Tags => ({ [`kubernetes.io_cluster.${cluster}`]: 'owned' });
export const shared = (cluster: string): Tags => ({ [`kubernetes.io_cluster.${cluster}`]: 'shared' });
export const ownedByCapz = (cluster: string): Tags => ({
  [`sigs.k8s.io_cluster-api-provider-azure_cluster_${cluster}`]: 'owned',
});
export const forService = (cluster: string, service = 'shop/front'): Tags => ({
  'k8s-azure-cluster-name': cluster,
  'k8s-azure-service': service,
});
export const CSI_DISK: Tags = {
  'k8s-azure-created-by': 'kubernetes-azure-dd',
  'kubernetes.io-created-for-pvc-name': 'data',
};

export const ref = (id: string | undefined): { id: string } | undefined => (id === undefined ? undefined : { id });

export interface MachineOptions {
  tags?: Tags;
  /** The tags of its network interface and OS disk. By default they are the machine's tags. */
  partTags?: Tags;
  subnet?: string;
  pools?: string[];
  zone?: string;
  size?: string;
  identity?: string;
  /** The delete option of its network interface and OS disk. */
  deleteOption?: 'Delete' | 'Detach';
  dataDisks?: { id: string; deleteOption?: 'Delete' | 'Detach' }[];
}

export interface Machine {
  id: string;
  nic: string;
  disk: string;
}

/** Fills one resource group, which it creates. Every method gives the id of what it made. */
export class Group {
  readonly id: string;
  readonly #cloud: AzureCloud;
  readonly #createdAt: number | undefined;

  constructor(cloud: AzureCloud, name: string, tags?: Tags, createdAt?: number) {
    this.#cloud = cloud;
    this.#createdAt = createdAt;
    this.id = cloud.add(`${ROOT}/resourceGroups/${name}`, { tags }, createdAt);
  }

  /** An example of `path` is `Compute/disks/name`. */
  add(path: string, tags?: Tags, properties: Json = {}, more: Body = {}): string {
    return this.#cloud.add(`${this.id}/providers/Microsoft.${path}`, { tags, properties, ...more }, this.#createdAt);
  }

  child(parent: string, path: string, properties: Json = {}, tags?: Tags): string {
    return this.#cloud.add(`${parent}/${path}`, { tags, properties }, this.#createdAt);
  }

  disk(name: string, tags?: Tags, properties: Json = {}): string {
    return this.add(`Compute/disks/${name}`, tags, {
      diskSizeGB: 128,
      creationData: { createOption: 'Empty' },
      ...properties,
    });
  }

  /** A public zone, with the records that every zone has. */
  zone(name: string, tags?: Tags): string {
    const zone = this.add(`Network/dnsZones/${name}`, tags);
    for (const type of ['SOA', 'NS']) this.child(zone, `${type}/@`);
    return zone;
  }

  record(zone: string, name: string, address: string, metadata?: Tags): string {
    const records = zone.includes('/privateDnsZones/') ? 'aRecords' : 'ARecords';
    return this.child(zone, `A/${name}`, { metadata, [records]: [{ ipv4Address: address }] });
  }

  alias(zone: string, name: string, cname: string, metadata?: Tags): string {
    return this.child(zone, `CNAME/${name}`, { metadata, CNAMERecord: { cname } });
  }

  /** Adds a load balancer, and returns the id of its one backend pool. */
  balancer(name: string, tags: Tags | undefined, frontends: object[], pool = name): string {
    const properties = {
      frontendIPConfigurations: frontends.map((front) => ({ properties: front })),
      backendAddressPools: [{ name: pool }],
    };
    return `${this.add(`Network/loadBalancers/${name}`, tags, properties)}/backendAddressPools/${pool}`;
  }

  machine(name: string, options: MachineOptions = {}): Machine {
    const {
      tags,
      partTags = tags,
      subnet,
      pools = [],
      zone,
      size = 'Standard_D4s_v3',
      identity,
      deleteOption = 'Detach',
      dataDisks = [],
    } = options;
    const addresses = { subnet: ref(subnet), loadBalancerBackendAddressPools: pools.map(ref) };
    const nic = this.add(`Network/networkInterfaces/${name}-nic`, partTags, {
      ipConfigurations: [{ name: 'primary', properties: addresses }],
    });
    const disk = this.disk(`${name}_OSDisk`, partTags, { osType: 'Linux' });
    const properties = {
      hardwareProfile: { vmSize: size },
      storageProfile: {
        osDisk: { createOption: 'FromImage', managedDisk: ref(disk), deleteOption },
        dataDisks: dataDisks.map((data, lun) => ({
          lun,
          createOption: 'Attach',
          managedDisk: ref(data.id),
          deleteOption: data.deleteOption ?? 'Detach',
        })),
      },
      networkProfile: { networkInterfaces: [{ id: nic, properties: { deleteOption } }] },
    };
    const more = {
      zones: zone && [zone],
      identity: identity && { type: 'UserAssigned', userAssignedIdentities: { [identity]: {} } },
    };
    return { id: this.add(`Compute/virtualMachines/${name}`, tags, properties, more), nic, disk };
  }
}

export function addLock(cloud: AzureCloud, scope: string, level: 'CanNotDelete' | 'ReadOnly' = 'CanNotDelete'): string {
  return cloud.add(`${scope}/providers/Microsoft.Authorization/locks/hands-off`, { properties: { level } });
}

export function addRoleAssignment(cloud: AzureCloud, scope: string, principalId: string): string {
  return cloud.add(`${scope}/providers/Microsoft.Authorization/roleAssignments/for-${principalId}`, {
    properties: { principalId },
  });
}
