import type { Resource, Usage } from '../../plugin/index.ts';
import { isMachine } from '../inventory.ts';
import type { Ownership } from '../ownership/ownership.ts';

/** `remains` has no machine left. `unknown` shows no running machine, but nothing proves that it has none. */
export type ClusterState = 'running' | 'stopped' | 'remains' | 'unknown';

export const CLUSTER_STATES: readonly ClusterState[] = ['running', 'stopped', 'remains', 'unknown'];

/** An install makes networks before machines. */
export const DEFAULT_MIN_AGE_MS = 60 * 60_000;

export interface ClusterSummary {
  id: string;
  state: ClusterState;
  /** When its oldest resource was made. Absent if the cloud dates none of them. */
  createdAt?: string;
  /** When its youngest resource was made. */
  newestAt?: string;
  ageSeconds?: number;
  machines: number;
  /** The sum of `counts`. */
  total: number;
  /** By kind. */
  counts: Record<string, number>;
  usage: Required<Usage>;
}

export interface SummaryOptions {
  /** In milliseconds since 1970. */
  now: number;
  /** As the guards assess it. */
  state: ClusterState;
}

/** Ties, and what the cloud makes for a carrier, are parts of other resources. */
export function standsAlone({ host, automatic }: Resource): boolean {
  return host === undefined && !automatic;
}

/** Its own machines, and those that are probably its own. */
export function listMachines(ownership: Ownership, cluster: string): Resource[] {
  const probable = ownership.listProbableMachines(cluster).map(({ machine }) => machine);
  return [...ownership.listMembers(cluster).filter(isMachine), ...probable];
}

export function ageSeconds(createdAt: string | undefined, now: number): number | undefined {
  const made = Date.parse(createdAt ?? '');
  return Number.isNaN(made) ? undefined : Math.max(0, Math.floor((now - made) / 1000));
}

export function sumUsage(holders: Iterable<{ usage?: Usage }>): Required<Usage> {
  const sum = { cores: 0, ramMb: 0, diskGb: 0, floatingIps: 0, loadBalancers: 0 };
  const quotas = Object.keys(sum) as (keyof Usage)[];
  for (const { usage } of holders) if (usage) for (const quota of quotas) sum[quota] += usage[quota] || 0;
  return sum;
}

/** How many bear each name, in the order of the names. */
export function tally(names: Iterable<string>): Record<string, number> {
  const counts = new Map<string, number>();
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
  return Object.fromEntries([...counts].sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** A cluster's age, state, size and quota. It costs that cluster's size. */
export function summariseCluster(ownership: Ownership, cluster: string, options: SummaryOptions): ClusterSummary {
  const members = ownership.listMembers(cluster);
  const counted = members.filter(standsAlone);
  const dates = counted.map(({ createdAt }) => Date.parse(createdAt ?? '')).filter((date) => !Number.isNaN(date));
  dates.sort((a, b) => a - b);
  const [createdAt, newestAt] = [dates[0], dates.at(-1)].map((date) =>
    date === undefined ? undefined : new Date(date).toISOString(),
  );
  return {
    id: cluster,
    state: options.state,
    createdAt,
    newestAt,
    ageSeconds: ageSeconds(createdAt, options.now),
    machines: listMachines(ownership, cluster).length,
    total: counted.length,
    counts: tally(counted.map(({ kind }) => kind)),
    usage: sumUsage(members),
  };
}
