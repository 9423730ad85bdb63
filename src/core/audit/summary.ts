import type { Resource, Usage } from '../../plugin/index.ts';
import { isMachine } from '../inventory.ts';
import type { Ownership } from '../ownership/ownership.ts';

/**
 * - `remains`: the cluster has no machine left, only leftovers.
 * - `unknown`: no running machine was found, but nothing proves that there is none.
 */
export type ClusterState = 'running' | 'stopped' | 'remains' | 'unknown';

export const CLUSTER_STATES: readonly ClusterState[] = ['running', 'stopped', 'remains', 'unknown'];

/** An install creates networks before machines, so a younger cluster without machines may still be installing. */
export const DEFAULT_MIN_AGE_MS = 60 * 60_000;

export interface ClusterSummary {
  id: string;
  state: ClusterState;
  /** When its oldest resource was created. It is absent if the cloud reports no dates. */
  createdAt?: string;
  /** When its newest resource was created. */
  newestAt?: string;
  ageSeconds?: number;
  machines: number;
  /** The sum of `counts`. */
  total: number;
  /** The number of resources of each kind. */
  counts: Record<string, number>;
  usage: Required<Usage>;
}

export interface SummaryOptions {
  /** In milliseconds since 1970. */
  now: number;
  /** The state that the guards have worked out. */
  state: ClusterState;
}

/** Whether it is a resource in its own right, and not an attachment or a child that the cloud created for a parent. */
export function standsAlone({ host, automatic }: Resource): boolean {
  return host === undefined && !automatic;
}

/** Lists the machines that belong to the cluster, or probably do. */
export function listMachines(ownership: Ownership, cluster: string): Resource[] {
  const probable = ownership.listProbableMachines(cluster).map(({ machine }) => machine);
  return [...ownership.listMembers(cluster).filter(isMachine), ...probable];
}

export function ageSeconds(createdAt: string | undefined, now: number): number | undefined {
  const made = Date.parse(createdAt ?? '');
  return Number.isNaN(made) ? undefined : Math.max(0, Math.floor((now - made) / 1000));
}

export function sumUsage(items: Iterable<{ usage?: Usage }>): Required<Usage> {
  const sum = { cores: 0, ramMb: 0, diskGb: 0, floatingIps: 0, loadBalancers: 0 };
  const quotas = Object.keys(sum) as (keyof Usage)[];
  for (const { usage } of items) {
    if (!usage) continue;
    for (const quota of quotas) sum[quota] += usage[quota] || 0;
  }
  // Images and containers have fractions of a gigabyte, whose sum would otherwise end in rounding noise.
  sum.diskGb = Math.round(sum.diskGb * 100) / 100;
  return sum;
}

/** Counts how often each name occurs. The result is sorted by name. */
export function countOccurrences(names: Iterable<string>): Record<string, number> {
  const counts = new Map<string, number>();
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
  return Object.fromEntries([...counts].sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** Summarises a cluster's age, state, size and use of quota, in time proportional to the size of that cluster. */
export function summariseCluster(ownership: Ownership, cluster: string, options: SummaryOptions): ClusterSummary {
  const members = ownership.listMembers(cluster);
  const counted = members.filter(standsAlone);
  const dates = counted.map(({ createdAt }) => Date.parse(createdAt ?? '')).filter((date) => !Number.isNaN(date));
  dates.sort((a, b) => a - b);
  const formatDate = (date: number | undefined): string | undefined =>
    date === undefined ? undefined : new Date(date).toISOString();
  const createdAt = formatDate(dates[0]);
  const newestAt = formatDate(dates.at(-1));
  return {
    id: cluster,
    state: options.state,
    createdAt,
    newestAt,
    ageSeconds: ageSeconds(createdAt, options.now),
    machines: listMachines(ownership, cluster).length,
    total: counted.length,
    counts: countOccurrences(counted.map(({ kind }) => kind)),
    usage: sumUsage(members),
  };
}
