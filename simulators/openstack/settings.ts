export type Service =
  | 'identity'
  | 'compute'
  | 'network'
  | 'load-balancer'
  | 'block-storage'
  | 'image'
  | 'object-store'
  | 'shared-file-system'
  | 'key-manager'
  | 'dns'
  | 'orchestration';

/** The kinds whose delete is accepted first and done later. */
export type SlowKind =
  | 'server'
  | 'loadBalancer'
  | 'volume'
  | 'snapshot'
  | 'backup'
  | 'share'
  | 'shareSnapshot'
  | 'volumeGroup'
  | 'shareServer'
  | 'zone';

/** How one OpenStack differs from the next. All but `region` and `zones` may change while the simulator runs. */
export interface Settings {
  region: string;
  zones: string[];
  /** The one flavor, which every server has. RAM is in MB, and the disk in GB. */
  flavor: { name: string; vcpus: number; ram: number; disk: number };
  /** Services that the catalog lacks. */
  without: Service[];
  /** Aliases of Neutron extensions that the cloud lacks, such as `trunk`. */
  withoutExtensions: string[];
  /** Open vSwitch neither makes nor deletes a trunk whose parent is bound. OVN does both. */
  trunkRule: 'ovs' | 'ovn';
  /** Whether a subnet with DHCP gets a `network:dhcp` port or, on OVN, each network a metadata port. */
  dhcpPorts: boolean;
  /** The differences are listed in test/lab/openstack/README.md. */
  release: 'zed' | '2025.1';
  /** Whether an amphora's VRRP port names the VIP as an allowed address, as those of real amphorae do. */
  vrrpAddressPairs: boolean;
  /** The maximum length of a Neutron tag. Older clouds allow only 60 characters. */
  maxTagLength: number;
  /** False where policy lets a member unbind a floating IP, but not release it. */
  membersReleaseAddresses: boolean;
  /** The maximum page size of every listing except Swift's. */
  maxPage: number;
  tokenLifetimeMs: number;
  /** The minor part of each service's highest microversion. */
  novaMinor: number;
  cinderMinor: number;
  manilaMinor: number;
  /** Nova keeps a deleted server as SOFT_DELETED until it is force-deleted. */
  softDelete: boolean;
  /** False for a Cinder with no `resource_filters.json`. */
  cinderFilters: boolean;
  /** False for a Cinder with no backup service. It still lists backups. */
  backups: boolean;
  /** As on Ceph: a snapshot that a volume was made from returns to `available` when deleted. */
  clonesHoldSnapshots: boolean;
  /** The limits of every project, by each service's own name for the quota. A quota that is not listed is unlimited. */
  quotas: Record<string, number>;
  /** Whether an admin may enter every Swift account. */
  resellerAdmin: boolean;
  swiftPage: number;
  /** The maximum number of names in a bulk delete, or 0 for a Swift without bulk delete. */
  bulkDeleteLimit: number;
  /** Names over the limit are dropped without an error. */
  bulkDeleteDropsExcess: boolean;
  /** How long a new resource is building, and a changed load balancer PENDING_UPDATE. */
  buildMs: number;
  /** How long an accepted delete takes; 10 ms for a kind that is not named. */
  deleteMs: Partial<Record<SlowKind, number>>;
}

export function defaultSettings(): Settings {
  return {
    region: 'RegionOne',
    zones: ['nova'],
    flavor: { name: 'tiny', vcpus: 1, ram: 64, disk: 1 },
    without: [],
    withoutExtensions: [],
    trunkRule: 'ovs',
    dhcpPorts: true,
    release: '2025.1',
    vrrpAddressPairs: true,
    maxTagLength: 255,
    membersReleaseAddresses: true,
    maxPage: 1000,
    tokenLifetimeMs: 3_600_000,
    novaMinor: 93,
    cinderMinor: 70,
    manilaMinor: 73,
    softDelete: false,
    cinderFilters: true,
    backups: true,
    clonesHoldSnapshots: false,
    quotas: {},
    resellerAdmin: false,
    swiftPage: 10_000,
    bulkDeleteLimit: 10_000,
    bulkDeleteDropsExcess: false,
    buildMs: 0,
    deleteMs: {},
  };
}
