import { EXPIRES_KEY, looksGenerated, NOT_BEFORE_KEY, type Resource } from '../../plugin/index.ts';
import { standsAlone } from '../audit/summary.ts';
import { isMachine, formatName } from '../inventory.ts';
import { listLabelValues } from '../keep.ts';
import type { Ownership } from '../ownership/ownership.ts';

/** Clocks may differ by this much before a time counts as being in the future. */
export const CLOCK_SLACK_MS = 5 * 60_000;
/** Clouds write 1970 or year 1 for "not known". */
const EARLIEST_MS = Date.UTC(2000, 0, 2);
const TIMESTAMP = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:?\d\d)?)?$/i;

/** What one scan says about a cluster's life. Times are in milliseconds since 1970. */
export interface ClusterFacts {
  createdAt?: number;
  expiresAt?: number;
  extendedTo?: number;
  /** An expiry tag that could not be read. */
  oddExpiry?: string;
  /** Its own, and those only suspected to be. */
  machines: Resource[];
  /** When the oldest of those was made. */
  machinesSince?: number;
}

export function gatherClusterFacts(ownership: Ownership, cluster: string): ClusterFacts {
  // A tie's date and labels are those of the borrowed resource that holds it.
  const own = ownership.listMembers(cluster).filter(standsAlone);
  const machines = [...own, ...ownership.listSuspects(cluster)].filter(isMachine);
  const extensions = own.flatMap(({ labels }) => listLabelValues(labels, NOT_BEFORE_KEY));
  return {
    createdAt: birthOf(cluster, own),
    ...expiryOf(own),
    extendedTo: latestOf(extensions),
    machines,
    machinesSince: listCreationTimes(machines)[0],
  };
}

function latestOf(values: readonly string[]): number | undefined {
  return values
    .flatMap((value) => parseExpiry(value) ?? [])
    .sort((a, b) => a - b)
    .at(-1);
}

/** Oldest first. */
export function listCreationTimes(resources: readonly Resource[]): number[] {
  const dates = resources.map(({ createdAt }) => Date.parse(createdAt ?? ''));
  return dates.filter((date) => date >= EARLIEST_MS).sort((a, b) => a - b);
}

/**
 * An adopted volume or a group that was made in advance can be far older than its cluster, so servers date it. With
 * none, its networks and the rest must both be old. An id that a person chose may be used again on top of its old
 * remains, so there the newest resource counts.
 */
function birthOf(cluster: string, own: readonly Resource[]): number | undefined {
  const inRole = (wanted: Resource['role']): Resource[] => own.filter(({ role }) => role === wanted);
  if (inRole('machine').length) return listCreationTimes(inRole('machine'))[0];
  if (!looksGenerated(cluster)) return listCreationTimes(own).at(-1);
  const firsts = [inRole('network'), inRole(undefined)].flatMap((resources) =>
    listCreationTimes(resources).slice(0, 1),
  );
  return firsts.length ? Math.max(...firsts) : undefined;
}

/** A date alone lasts through that day in UTC. A time with no zone is the latest that it could mean. */
export function parseExpiry(text: string): number | undefined {
  const [, day, time = '23:59:59.999', zone = text.includes(':') ? '-12:00' : 'Z'] = TIMESTAMP.exec(text.trim()) ?? [];
  const moment = Date.parse(`${day}T${time}${zone.toUpperCase()}`);
  // Date.parse would carry 30 February over into March.
  const isRealDay = moment >= EARLIEST_MS && new Date(`${day}T00:00Z`).toISOString().startsWith(`${day}`);
  return isRealDay ? moment : undefined;
}

/** The latest tag counts. One on a volume or snapshot does not make the whole cluster due. */
function expiryOf(own: readonly Resource[]): Pick<ClusterFacts, 'expiresAt' | 'oddExpiry'> {
  let expiresAt: number | undefined;
  for (const resource of own.filter(({ holdsData }) => !holdsData)) {
    for (const value of listLabelValues(resource.labels, EXPIRES_KEY)) {
      const moment = parseExpiry(value);
      if (moment === undefined) return { oddExpiry: `${EXPIRES_KEY}=${value} on ${formatName(resource)}` };
      expiresAt = Math.max(expiresAt ?? moment, moment);
    }
  }
  return { expiresAt };
}
