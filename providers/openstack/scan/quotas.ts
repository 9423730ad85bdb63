import { isRecord, type Quota, type QuotaSource, type Resource } from 'cloudreap/plugin';
import { path } from '../client/api.ts';
import { ignoreNotFound } from '../client/errors.ts';
import type { Service } from '../client/services.ts';
import type { NeutronData } from '../kinds/shared/neutron.ts';
import type { Cloud } from './context.ts';

type Measure = Quota['heldBy'];

const countKinds =
  (...kinds: string[]): Measure =>
  ({ kind }) =>
    Number(kinds.includes(kind));
const countGigabytes =
  (...kinds: string[]): Measure =>
  ({ kind, usage }) =>
    (kinds.includes(kind) && usage?.diskGb) || 0;
const countPorts: Measure = ({ kind, data }: Resource) =>
  Number(kind === 'router-interface' || (kind === 'port' && !(data as NeutronData).isInOtherProject));

interface QuotaSet {
  service: Service;
  path(project: string): string;
  query?: Record<string, string>;
  /** The keys are the service's own names for its quotas. */
  quotas: Record<string, [name: string, heldBy: Measure]>;
}

const SETS: readonly QuotaSet[] = [
  {
    service: 'compute',
    path: (project) => path`/os-quota-sets/${project}/detail`,
    quotas: {
      instances: ['servers', countKinds('server')],
      cores: ['cores', ({ usage }) => usage?.cores ?? 0],
      ram: ['RAM MB', ({ usage }) => usage?.ramMb ?? 0],
      server_groups: ['server groups', countKinds('server-group')],
    },
  },
  {
    service: 'network',
    path: (project) => path`/quotas/${project}/details`,
    quotas: {
      port: ['ports', countPorts],
      trunk: ['trunks', countKinds('trunk')],
      network: ['networks', countKinds('network')],
      subnet: ['subnets', countKinds('subnet')],
      router: ['routers', countKinds('router')],
      floatingip: ['floating IPs', countKinds('floating-ip')],
      security_group: ['security groups', countKinds('security-group')],
    },
  },
  {
    service: 'load-balancer',
    path: (project) => path`/lbaas/quotas/${project}`,
    quotas: { load_balancer: ['load balancers', countKinds('load-balancer')] },
  },
  {
    service: 'block-storage',
    path: (project) => path`/os-quota-sets/${project}`,
    query: { usage: 'true' },
    quotas: {
      volumes: ['volumes', countKinds('volume')],
      snapshots: ['snapshots', countKinds('snapshot')],
      gigabytes: ['volume GB', countGigabytes('volume', 'snapshot')],
      backups: ['backups', countKinds('backup')],
    },
  },
  {
    service: 'shared-file-system',
    path: (project) => path`/quota-sets/${project}/detail`,
    quotas: { shares: ['shares', countKinds('share')], gigabytes: ['share GB', countGigabytes('share')] },
  },
];

export function listQuotaSources(cloud: Cloud): QuotaSource[] {
  return SETS.map((set) => ({ service: set.service, read: (signal) => read(cloud, set, signal) }));
}

async function read(cloud: Cloud, set: QuotaSet, signal: AbortSignal): Promise<Quota[]> {
  const api = cloud.api(set.service);
  if (!api.exists()) return [];
  const extractFigures = (json: unknown): unknown => isRecord(json) && (json.quota_set ?? json.quota);
  const call = {
    path: set.path(cloud.projectId),
    query: set.query,
    expect: (json: unknown) => isRecord(extractFigures(json)),
  };
  const figures = extractFigures((await ignoreNotFound(api.call(call, signal)))?.json);
  return Object.entries(set.quotas).flatMap(([word, [name, heldBy]]) => {
    const figure = isRecord(figures) ? figures[word] : undefined;
    // Octavia reports only the limit, so its usage comes from the last scan.
    const counted = word === 'load_balancer' ? cloud.countRecords('load-balancer') : undefined;
    const details: Record<string, unknown> = isRecord(figure) ? figure : { limit: figure, used: counted };
    const { limit } = details;
    const used = details.used === undefined ? details.in_use : details.used;
    // Nova reports a usage of -1 if quotas are turned off.
    if (typeof used !== 'number' || typeof limit !== 'number' || used < 0) return [];
    return { name, used, limit: limit < 0 ? undefined : limit, heldBy };
  });
}
