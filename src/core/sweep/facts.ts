// Reads a cluster's creation time, expiry time and extension from one scan.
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

/** A cluster's dates and machines, according to one scan. Times are in milliseconds since 1970. */
export interface ClusterFacts {
  createdAt?: number;
  expiresAt?: number;
  extendedTo?: number;
  /** An expiry tag that could not be read. */
  unreadableExpiry?: string;
  /** The machines that belong to the cluster or are suspected to. */
  machines: Resource[];
  /** When the oldest of those machines was created. */
  machinesSince?: number;
}

export function gatherClusterFacts(ownership: Ownership, cluster: string): ClusterFacts {
  // Attachments are skipped, because they report the date and labels of the borrowed resource that contains them.
  const own = ownership.listMembers(cluster).filter(standsAlone);
  const machines = [...own, ...ownership.listSuspects(cluster)].filter(isMachine);
  const extensions = own.flatMap(({ labels }) => listLabelValues(labels, NOT_BEFORE_KEY));
  return {
    createdAt: estimateCreationTime(cluster, own),
    ...readExpiry(own),
    extendedTo: findLatestTime(extensions),
    machines,
    machinesSince: listCreationTimes(machines)[0],
  };
}

function findLatestTime(values: readonly string[]): number | undefined {
  return values
    .flatMap((value) => parseExpiry(value) ?? [])
    .sort((a, b) => a - b)
    .at(-1);
}

/** Lists the creation times that are known, oldest first. */
export function listCreationTimes(resources: readonly Resource[]): number[] {
  const dates = resources.map(({ createdAt }) => Date.parse(createdAt ?? ''));
  return dates.filter((date) => date >= EARLIEST_MS).sort((a, b) => a - b);
}

/**
 * Estimates when the cluster was created. An adopted volume, or a group that was created in advance, can be far older
 * than its cluster, so the oldest machine decides. If there is no machine:
 * - For a generated id, the later of the oldest network and the oldest other resource counts.
 * - For an id that a person chose, the newest resource counts, because the id may have been reused while old leftovers
 *   still exist.
 */
function estimateCreationTime(cluster: string, own: readonly Resource[]): number | undefined {
  const inRole = (wanted: Resource['role']): Resource[] => own.filter(({ role }) => role === wanted);
  if (inRole('machine').length) return listCreationTimes(inRole('machine'))[0];
  if (!looksGenerated(cluster)) return listCreationTimes(own).at(-1);
  const firsts = [inRole('network'), inRole(undefined)].flatMap((resources) =>
    listCreationTimes(resources).slice(0, 1),
  );
  return firsts.length ? Math.max(...firsts) : undefined;
}

/**
 * Parses the time in an expiry or extension tag, and errs on the late side. A date without a time means the end of that
 * day in UTC. A time without a zone is read as UTC-12, the latest that it could mean.
 */
export function parseExpiry(text: string): number | undefined {
  const defaultZone = text.includes(':') ? '-12:00' : 'Z';
  const [, day, time = '23:59:59.999', zone = defaultZone] = TIMESTAMP.exec(text.trim()) ?? [];
  const moment = Date.parse(`${day}T${time}${zone.toUpperCase()}`);
  // Date.parse would carry 30 February over into March.
  const isRealDay = moment >= EARLIEST_MS && new Date(`${day}T00:00Z`).toISOString().startsWith(`${day}`);
  return isRealDay ? moment : undefined;
}

/**
 * Reads the cluster's expiry tags, of which the latest counts. Tags on data are ignored, so that an expired volume or
 * snapshot does not make the whole cluster due.
 */
function readExpiry(own: readonly Resource[]): Pick<ClusterFacts, 'expiresAt' | 'unreadableExpiry'> {
  let expiresAt: number | undefined;
  for (const resource of own.filter(({ holdsData }) => !holdsData)) {
    for (const value of listLabelValues(resource.labels, EXPIRES_KEY)) {
      const moment = parseExpiry(value);
      if (moment === undefined) return { unreadableExpiry: `${EXPIRES_KEY}=${value} on ${formatName(resource)}` };
      expiresAt = Math.max(expiresAt ?? moment, moment);
    }
  }
  return { expiresAt };
}
