import { CloudError, isRecord } from 'cloudreap/plugin';
import { parseName } from './ids.ts';

/** A resource as Resource Manager sends it. Only the id is relied on; all else is read with the helpers below. */
export interface ArmRecord extends Record<string, unknown> {
  id: string;
  name: string;
  /** A DNS record has no tags, so this holds its metadata. */
  tags: Record<string, string>;
}

export function toRecord(raw: Record<string, unknown>): ArmRecord {
  const { id } = raw;
  if (typeof id !== 'string' || !id.startsWith('/'))
    throw new CloudError('transient', 'Azure listed a resource without an id');
  const isDnsRecord = /\/(private)?dnszones\/[^/]+\/[a-z]{1,5}\/[^/]+$/i.test(id);
  const pairs = isDnsRecord && isRecord(raw.properties) ? raw.properties.metadata : raw.tags;
  // The literal does not start with a spread, for the reason that `copyWith` gives.
  return { id, ...raw, name: parseName(id), tags: stringifyValues(isRecord(pairs) ? pairs : {}) };
}

function stringifyValues(pairs: Record<string, unknown>): Record<string, string> {
  if (Object.values(pairs).every((value) => typeof value === 'string')) return pairs as Record<string, string>;
  return Object.fromEntries(
    Object.entries(pairs).map(([key, value]) => [key, typeof value === 'string' ? value : JSON.stringify(value)]),
  );
}

/** The paths are constants, and a scan reads dozens of them from every resource. */
const KEYS_BY_PATH = new Map<string, readonly string[]>();

/** Returns every value at these dotted paths. An array on the way is followed into each of its elements. */
export function getValues(value: unknown, ...paths: string[]): unknown[] {
  const found: unknown[] = [];
  for (const path of paths) {
    let keys = KEYS_BY_PATH.get(path);
    if (!keys) {
      keys = path.split('.');
      KEYS_BY_PATH.set(path, keys);
    }
    collectValues(value, keys, 0, found);
  }
  return found;
}

function collectValues(value: unknown, keys: readonly string[], depth: number, found: unknown[]): void {
  const key = keys[depth];
  if (key === undefined) {
    found.push(value);
    return;
  }
  const next = isRecord(value) ? value[key] : undefined;
  if (Array.isArray(next)) for (const element of next) collectValues(element, keys, depth + 1, found);
  else if (next !== undefined && next !== null) collectValues(next, keys, depth + 1, found);
}

const isText = (value: unknown): value is string => typeof value === 'string' && value !== '';

export function getTexts(value: unknown, ...paths: string[]): string[] {
  return getValues(value, ...paths).filter(isText);
}

export function getText(value: unknown, path: string): string | undefined {
  return getValues(value, path).find(isText);
}

export function getNumber(value: unknown, path: string): number | undefined {
  return getValues(value, path).find((one) => typeof one === 'number');
}

/** Returns the ids of the `{ id }` references at these paths. */
export function getIds(value: unknown, ...paths: string[]): string[] {
  return getTexts(value, ...paths.map((path) => `${path}.id`));
}

/** Finds every resource id anywhere in a value. Keys count too, because that is where the ids of identities are. */
export function findIdsIn(value: unknown): string[] {
  if (typeof value === 'string') return /^\/subscriptions\//i.test(value) ? [value] : [];
  return typeof value === 'object' && value !== null ? Object.entries(value).flat().flatMap(findIdsIn) : [];
}

/** Azure ignores the case of tag names. Pass `name` in lower case. */
export function getTag({ tags }: Pick<ArmRecord, 'tags'>, name: string): string | undefined {
  return Object.entries(tags).find(([key]) => key.toLowerCase() === name)?.[1];
}

export function getCreatedAt(record: ArmRecord): string | undefined {
  const paths = [
    'createdTime',
    'properties.timeCreated',
    'properties.creationTime',
    'properties.createdOn',
    'systemData.createdAt',
  ];
  return parseTime(getValues(record, ...paths)[0]);
}

/** A disk records when it was last attached or detached, which its `changedTime` may miss. */
export function getChangedAt(record: ArmRecord): string | undefined {
  const paths = ['changedTime', 'properties.LastOwnershipUpdateTime', 'systemData.lastModifiedAt'];
  return findLatest(getValues(record, ...paths).map(parseTime));
}

export function findLatest(times: readonly (string | undefined)[]): string | undefined {
  return times
    .filter((time) => time !== undefined)
    .sort()
    .at(-1);
}

export function parseTime(value: unknown): string | undefined {
  let time = 0;
  if (value instanceof Date) time = value.getTime();
  // Azure leaves the zone out of some times, and means UTC.
  else if (typeof value === 'string') time = Date.parse(/T[\d:.]+$/.test(value) ? `${value}Z` : value);
  // Azure writes the year 1 for an unknown time.
  return time > 0 ? new Date(time).toISOString() : undefined;
}
