import { isRecord, type Quota, type QuotaSource, type Resource } from 'cloudreap/plugin';
import { path } from '../client/api.ts';
import { unlessMissing } from '../client/errors.ts';
import type { Service } from '../client/services.ts';
import type { Guard } from '../kinds/shared/neutron.ts';
import type { Cloud } from './context.ts';

type Measure = Quota['heldBy'];

const each =
  (...kinds: string[]): Measure =>
  ({ kind }) =>
    Number(kinds.includes(kind));
const gigabytes =
  (...kinds: string[]): Measure =>
  ({ kind, usage }) =>
    (kinds.includes(kind) && usage?.diskGb) || 0;
const ports: Measure = ({ kind, data }: Resource) =>
  Number(kind === 'router-interface' || (kind === 'port' && !(data as Guard).isGuest));

interface QuotaSet {
  service: Service;
  path(project: string): string;
  query?: Record<string, string>;
  /** By the service's own word for each. */
  quotas: Record<string, [name: string, heldBy: Measure]>;
}

const SETS: readonly QuotaSet[] = [
  {
    service: 'compute',
    path: (project) => path`/os-quota-sets/${project}/detail`,
    quotas: {
      instances: ['servers', each('server')],
      cores: ['cores', ({ usage }) => usage?.cores ?? 0],
      ram: ['RAM MB', ({ usage }) => usage?.ramMb ?? 0],
      server_groups: ['server groups', each('server-group')],
    },
  },
  {
    service: 'network',
    path: (project) => path`/quotas/${project}/details`,
    quotas: {
      port: ['ports', ports],
      trunk: ['trunks', each('trunk')],
      network: ['networks', each('network')],
      subnet: ['subnets', each('subnet')],
      router: ['routers', each('router')],
      floatingip: ['floating IPs', each('floating-ip')],
      security_group: ['security groups', each('security-group')],
    },
  },
  {
    service: 'load-balancer',
    path: (project) => path`/lbaas/quotas/${project}`,
    quotas: { load_balancer: ['load balancers', each('load-balancer')] },
  },
  {
    service: 'block-storage',
    path: (project) => path`/os-quota-sets/${project}`,
    query: { usage: 'true' },
    quotas: {
      volumes: ['volumes', each('volume')],
      snapshots: ['snapshots', each('snapshot')],
      gigabytes: ['volume GB', gigabytes('volume', 'snapshot')],
      backups: ['backups', each('backup')],
    },
  },
  {
    service: 'shared-file-system',
    path: (project) => path`/quota-sets/${project}/detail`,
    quotas: { shares: ['shares', each('share')], gigabytes: ['share GB', gigabytes('share')] },
  },
];

export function quotaSources(cloud: Cloud): QuotaSource[] {
  return SETS.map((set) => ({ service: set.service, read: (signal) => read(cloud, set, signal) }));
}

async function read(cloud: Cloud, set: QuotaSet, signal: AbortSignal): Promise<Quota[]> {
  const api = cloud.api(set.service);
  if (!api.exists()) return [];
  const figuresIn = (json: unknown): unknown => isRecord(json) && (json.quota_set ?? json.quota);
  const call = {
    path: set.path(cloud.projectId),
    query: set.query,
    expect: (json: unknown) => isRecord(figuresIn(json)),
  };
  const figures = figuresIn((await unlessMissing(api.call(call, signal)))?.json);
  return Object.entries(set.quotas).flatMap(([word, [name, heldBy]]) => {
    const figure = isRecord(figures) ? figures[word] : undefined;
    // Octavia gives only the limit.
    const {
      limit,
      in_use: inUse,
      used = inUse,
    } = isRecord(figure)
      ? figure
      : { limit: figure, in_use: undefined, used: word === 'load_balancer' && cloud.sizeOf('load-balancer') };
    // Nova counts -1 where quotas are off.
    if (typeof used !== 'number' || typeof limit !== 'number' || used < 0) return [];
    return { name, used, limit: limit < 0 ? undefined : limit, heldBy };
  });
}
