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
  return { id, ...raw, name: nameOf(id), tags: asTexts(isRecord(pairs) ? pairs : {}) };
}

function asTexts(pairs: Record<string, unknown>): Record<string, string> {
  if (Object.values(pairs).every((value) => typeof value === 'string')) return pairs as Record<string, string>;
  return Object.fromEntries(
    Object.entries(pairs).map(([key, value]) => [key, typeof value === 'string' ? value : JSON.stringify(value)]),
  );
}

/** Every path is written in our code, so there are few. */
const keysOfPaths = new Map<string, string[]>();

function keysOf(path: string): string[] {
  const known = keysOfPaths.get(path);
  if (known) return known;
  keysOfPaths.set(path, path.split('.'));
  return keysOf(path);
}

/** Everything at a dotted path, through any arrays on the way. */
export function listAt(value: unknown, path: string): unknown[] {
  return collect(value, keysOf(path), 0, []);
}

function collect(value: unknown, keys: readonly string[], depth: number, found: unknown[]): unknown[] {
  const key = keys[depth];
  if (key === undefined) found.push(value);
  else if (isRecord(value)) {
    const next = value[key];
    if (Array.isArray(next)) for (const one of next) collect(one, keys, depth + 1, found);
    else if (next !== undefined && next !== null) collect(next, keys, depth + 1, found);
  }
  return found;
}

function listAtAll(value: unknown, paths: readonly string[]): unknown[] {
  const found: unknown[] = [];
  for (const path of paths) collect(value, keysOf(path), 0, found);
  return found;
}

const isText = (value: unknown): value is string => typeof value === 'string' && value !== '';

export function textsAt(value: unknown, ...paths: string[]): string[] {
  // A scan keeps many of these, and the copy has no room to grow.
  return listAtAll(value, paths).filter(isText).slice();
}

export function textAt(value: unknown, path: string): string | undefined {
  return listAt(value, path).find(isText);
}

export function numberAt(value: unknown, path: string): number | undefined {
  return listAt(value, path).find((one) => typeof one === 'number');
}

/** The ids of the `{ id }` references at these paths. */
export function idsAt(value: unknown, ...paths: string[]): string[] {
  return listAtAll(value, paths)
    .map((reference) => isRecord(reference) && reference.id)
    .filter(isText)
    .slice();
}

/** Every resource id anywhere in a value. An identity's id is a key. */
export function findIdsIn(value: unknown): string[] {
  if (typeof value === 'string') return /^\/subscriptions\//i.test(value) ? [value] : [];
  return typeof value === 'object' && value !== null ? Object.entries(value).flat().flatMap(findIdsIn) : [];
}

/** Tag names ignore case. */
export function tagOf({ tags }: Pick<ArmRecord, 'tags'>, name: string): string | undefined {
  const key = Object.keys(tags).find((one) => one.toLowerCase() === name);
  return key === undefined ? undefined : tags[key];
}

export function createdAtOf(record: ArmRecord): string | undefined {
  const paths = [
    'createdTime',
    'properties.timeCreated',
    'properties.creationTime',
    'properties.createdOn',
    'systemData.createdAt',
  ];
  return timeOf(listAtAll(record, paths)[0]);
}

/** A disk records when it was last attached or detached, which its `changedTime` may miss. */
export function changedAtOf(record: ArmRecord): string | undefined {
  const paths = ['changedTime', 'properties.LastOwnershipUpdateTime', 'systemData.lastModifiedAt'];
  return latestOf(listAtAll(record, paths).map(timeOf));
}

export function latestOf(times: readonly (string | undefined)[]): string | undefined {
  return times.reduce((latest, time) => ((time ?? '') > (latest ?? '') ? time : latest), undefined);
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
