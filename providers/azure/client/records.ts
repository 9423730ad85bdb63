import { CloudError, isRecord } from 'cloudreap/plugin';
import { nameOf } from './ids.ts';

/** A resource as Resource Manager sends it. Only the id is relied on; all else is read with the helpers below. */
export interface ArmRecord extends Record<string, unknown> {
  id: string;
  name: string;
  /** A DNS record's metadata stands in for them. */
  tags: Record<string, string>;
}

export function toRecord(raw: Record<string, unknown>): ArmRecord {
  const { id } = raw;
  if (typeof id !== 'string' || !id.startsWith('/')) throw new CloudError('transient', 'a listed resource has no id');
  const isDnsRecord = /\/(private)?dnszones\/[^/]+\/[a-z]{1,5}\/[^/]+$/i.test(id);
  const pairs = isDnsRecord && isRecord(raw.properties) ? raw.properties.metadata : raw.tags;
  const tags = Object.entries(isRecord(pairs) ? pairs : {}).map(([key, value]) => [
    key,
    typeof value === 'string' ? value : JSON.stringify(value),
  ]);
  return { ...raw, id, name: nameOf(id), tags: Object.fromEntries(tags) };
}

/** Everything at a dotted path, through any arrays on the way. */
export function listAt(value: unknown, path: string): unknown[] {
  let found = [value];
  for (const key of path.split('.')) found = found.flatMap((one) => (isRecord(one) ? (one[key] ?? []) : []));
  return found;
}

export function textsAt(value: unknown, ...paths: string[]): string[] {
  // A scan keeps many of these, and the copy has no room to grow.
  return paths
    .flatMap((path) => listAt(value, path))
    .filter((one): one is string => typeof one === 'string' && one !== '')
    .slice();
}

export function textAt(value: unknown, path: string): string | undefined {
  return textsAt(value, path)[0];
}

export function numberAt(value: unknown, path: string): number | undefined {
  return listAt(value, path).find((one) => typeof one === 'number');
}

/** The ids of the `{ id }` references at these paths. */
export function idsAt(value: unknown, ...paths: string[]): string[] {
  return textsAt(value, ...paths.map((path) => `${path}.id`));
}

/** Tag names ignore case. */
export function tagOf({ tags }: Pick<ArmRecord, 'tags'>, name: string): string | undefined {
  return Object.entries(tags).find(([key]) => key.toLowerCase() === name)?.[1];
}

export function createdAtOf(record: ArmRecord): string | undefined {
  const paths = [
    'createdTime',
    'properties.timeCreated',
    'properties.creationTime',
    'properties.createdOn',
    'systemData.createdAt',
  ];
  return timeOf(paths.flatMap((path) => listAt(record, path))[0]);
}

/** A disk records when it was last attached or detached, which its `changedTime` may miss. */
export function changedAtOf(record: ArmRecord): string | undefined {
  const paths = ['changedTime', 'properties.LastOwnershipUpdateTime', 'systemData.lastModifiedAt'];
  return latestOf(paths.flatMap((path) => listAt(record, path)).map(timeOf));
}

export function latestOf(times: readonly (string | undefined)[]): string | undefined {
  return times
    .filter((time) => time !== undefined)
    .sort()
    .at(-1);
}

function timeOf(value: unknown): string | undefined {
  // Azure leaves the zone out of some times, and means UTC.
  const time =
    value instanceof Date
      ? value.getTime()
      : typeof value === 'string'
        ? Date.parse(/T[\d:.]+$/.test(value) ? `${value}Z` : value)
        : 0;
  // It writes the year 1 for "unknown".
  return time > 0 ? new Date(time).toISOString() : undefined;
}
