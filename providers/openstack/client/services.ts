import type { ServiceLimits } from 'cloudreap/plugin';

export interface Microversions {
  /** The newest microversion that cloudreap can read. */
  wanted: string;
  /** The oldest acceptable microversion. Below it, the service hides something that safety depends on. */
  needed?: string;
  headers(version: string): Record<string, string>;
}

export interface ServiceSpec {
  /** The official type, then its aliases. */
  types: readonly string[];
  /** This version is appended to a catalog URL that has none. */
  version?: string;
  projectInPath?: boolean;
  microversions?: Microversions;
}

export const SERVICES = {
  compute: {
    types: ['compute'],
    version: 'v2.1',
    microversions: {
      wanted: '2.79',
      needed: '2.26',
      headers: (version) => ({
        'openstack-api-version': `compute ${version}`,
        'x-openstack-nova-api-version': version,
      }),
    },
  },
  network: { types: ['network'], version: 'v2.0' },
  'load-balancer': { types: ['load-balancer'], version: 'v2' },
  'block-storage': {
    types: ['block-storage', 'volumev3', 'volumev2', 'volume', 'block-store'],
    version: 'v3',
    projectInPath: true,
    microversions: { wanted: '3.43', headers: (version) => ({ 'openstack-api-version': `volume ${version}` }) },
  },
  image: { types: ['image'], version: 'v2' },
  'object-store': { types: ['object-store'] },
  'shared-file-system': {
    types: ['shared-file-system', 'sharev2', 'share'],
    version: 'v2',
    projectInPath: true,
    microversions: { wanted: '2.81', headers: (version) => ({ 'x-openstack-manila-api-version': version }) },
  },
  'key-manager': { types: ['key-manager'], version: 'v1' },
  dns: { types: ['dns'], version: 'v2' },
  orchestration: { types: ['orchestration'], version: 'v1', projectInPath: true },
  identity: { types: ['identity'] },
} as const satisfies Record<string, ServiceSpec>;

export type Service = keyof typeof SERVICES;

export const LIMITS: Readonly<Record<Service, ServiceLimits>> = {
  identity: { rate: 5, concurrency: 2 },
  compute: { rate: 50, concurrency: 8 },
  network: { rate: 50, concurrency: 8 },
  'load-balancer': { rate: 10, concurrency: 4 },
  'block-storage': { rate: 50, concurrency: 8 },
  image: { rate: 10, concurrency: 4 },
  'object-store': { rate: 50, concurrency: 8 },
  'shared-file-system': { rate: 10, concurrency: 4 },
  'key-manager': { rate: 10, concurrency: 4 },
  dns: { rate: 10, concurrency: 4 },
  orchestration: { rate: 10, concurrency: 4 },
};

export const SERVICE_ALIASES: Readonly<Record<string, Service>> = {
  nova: 'compute',
  neutron: 'network',
  octavia: 'load-balancer',
  cinder: 'block-storage',
  volume: 'block-storage',
  volumev3: 'block-storage',
  glance: 'image',
  swift: 'object-store',
  manila: 'shared-file-system',
  share: 'shared-file-system',
  sharev2: 'shared-file-system',
  barbican: 'key-manager',
  designate: 'dns',
  heat: 'orchestration',
  keystone: 'identity',
};

/** These services hold nothing that a project's users create and leave behind, or only serve another service's data. */
const WITHOUT_RESOURCES = ['identity', 'placement', 'cloudformation', 'compute_legacy', 'ec2', 's3', 'dashboard'];

/** Returns the types in a catalog for which cloudreap has no kind. */
export function listUnsupportedServices(types: readonly string[]): string[] {
  const known = new Set<string>([...Object.values(SERVICES).flatMap((service) => service.types), ...WITHOUT_RESOURCES]);
  return types.filter((type) => !known.has(type)).sort();
}
