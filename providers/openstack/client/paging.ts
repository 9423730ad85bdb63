import { CloudError, hasStatus, isRecord } from 'cloudreap/plugin';
import type { Api, Query } from './api.ts';

export const PAGE_SIZE = 1000;
const MAX_RESTARTS = 3;
const MAX_PAGES = 100_000;

export interface Listing {
  path: string;
  /** The field that holds the list. */
  key: string;
  query?: Query;
  /** For items that have no id field, this names the field with a URL that ends in the id. */
  ref?: string;
  /** For items that are known only by their name, this names the field that wraps each of them. */
  namedIn?: string;
  headers?: Record<string, string>;
  /** Is called if Keystone says that it left items out. It offers no way to get them. */
  onTruncated?(): void;
}

interface Identified {
  id: string;
}

interface Page<Item> {
  items: Item[];
  next?: string;
  total?: unknown;
}

/** Extracts the id from a URL in a reply. The host is ignored, so that a reply cannot redirect our requests. */
export function parseIdFromRef(ref: string): string {
  return (ref.split('/').findLast(Boolean) ?? '').toLowerCase();
}

async function readPage<Item>(
  api: Api,
  { path, key, query, ref, namedIn, headers, onTruncated }: Listing,
  paging: Query,
  signal: AbortSignal,
): Promise<Page<Item>> {
  const unwrap = (item: unknown): unknown => {
    const inner = namedIn && isRecord(item) ? item[namedIn] : undefined;
    return isRecord(inner) ? { ...inner, id: inner.name } : item;
  };
  const isItem = (item: unknown): boolean => isRecord(item) && typeof item[ref ?? 'id'] === 'string';
  const expect = (json: unknown): boolean =>
    isRecord(json) && Array.isArray(json[key]) && json[key].map(unwrap).every(isItem);
  const json = (await api.call({ path, query: { ...query, ...paging }, headers, expect }, signal)).json as Record<
    string,
    unknown
  >;
  const items = (json[key] as unknown[]).map(unwrap) as Record<string, unknown>[];
  if (json.truncated === true) onTruncated?.();
  if (ref) for (const item of items) item.id = parseIdFromRef(item[ref] as string);
  const links: unknown[] = [json[`${key}_links`]].flat();
  // Designate has its next link in `links`, and Glance and Barbican have it at the top.
  const next =
    links.filter(isRecord).find((link) => link.rel === 'next')?.href ??
    (isRecord(json.links) ? json.links.next : json.next);
  return { items: items as Item[], next: typeof next === 'string' ? next : undefined, total: json.total };
}

/** A deletion between two pages can hide an item. `read` then returns undefined, and the listing starts again. */
async function readWithRestarts<Item>(
  api: Api,
  { path }: Listing,
  read: () => Promise<Item[] | undefined>,
): Promise<Item[]> {
  for (let restarts = 0; restarts <= MAX_RESTARTS; restarts++) {
    const items = await read();
    if (items) return items;
  }
  throw new CloudError(
    'transient',
    `GET ${api.service} ${path}: the pages of the listing were inconsistent in all ${MAX_RESTARTS + 1} attempts`,
  );
}

/**
 * Neutron checks each item of a listing against its parent, such as a rule against its security group. If that parent is
 * deleted in between, the whole listing is answered with the parent's 404. An unknown path has the type `HTTPNotFound`.
 * See `_extract` in https://github.com/openstack/neutron/blob/stable/2025.1/neutron/policy.py.
 * Unlike `readWithRestarts`, this ends by throwing the 404 itself, since the caller may need to know that it lasted.
 */
async function retryIfParentVanished<Value>(api: Api, read: () => Promise<Value>): Promise<Value> {
  for (let retries = 0; ; retries++) {
    try {
      return await read();
    } catch (error) {
      const namesResource = hasStatus(error, 404) && error.code !== undefined && error.code !== 'HTTPNotFound';
      if (api.service !== 'network' || !namesResource || retries === MAX_RESTARTS) throw error;
    }
  }
}

/** Pages by marker. Only the marker is taken from a next link, so a request never goes to a host that a reply names. */
export function listByMarker<Item extends Identified>(
  api: Api,
  listing: Listing,
  signal: AbortSignal,
): Promise<Item[]> {
  return readWithRestarts(api, listing, async () => {
    const items = new Map<string, Item>();
    const markers = new Set<string | undefined>();
    let marker: string | undefined;
    while (!markers.has(marker) && markers.size < MAX_PAGES) {
      markers.add(marker);
      const read = (): Promise<Page<Item>> => readPage(api, listing, { marker }, signal);
      const page = await (marker === undefined ? retryIfParentVanished(api, read) : read()).catch((error: unknown) => {
        if (marker !== undefined && hasStatus(error, 400, 404)) return undefined;
        throw error;
      });
      if (!page) return undefined;
      for (const item of page.items) items.set(item.id, item);
      if (page.next === undefined) return [...items.values()];
      const following = new URLSearchParams(page.next.split('?')[1]).get('marker') ?? page.items.at(-1)?.id;
      if (!page.items.length && (following ?? marker) === marker) return [...items.values()];
      marker = following;
    }
    return undefined;
  });
}

/**
 * Pages by offset, for services that truncate a list without saying so. Pages overlap by one item, which shows whether
 * the list has shifted.
 */
export function listByOffset<Item extends Identified>(
  api: Api,
  listing: Listing,
  signal: AbortSignal,
): Promise<Item[]> {
  return readWithRestarts(api, listing, async () => {
    const items = new Map<string, Item>();
    let offset = 0;
    let overlap: string | undefined;
    for (let pages = 0; pages < MAX_PAGES; pages++) {
      const page = (await readPage<Item>(api, listing, { limit: PAGE_SIZE, offset: offset || undefined }, signal))
        .items;
      if (overlap !== undefined && !page.some(({ id }) => id === overlap)) return undefined;
      const before = items.size;
      for (const item of page) items.set(item.id, item);
      if (items.size === before) return [...items.values()];
      overlap = page.length > 1 ? page.at(-1)?.id : undefined;
      offset += Math.max(1, page.length - 1);
    }
    return undefined;
  });
}

/** Pages through Barbican. Its pages are unordered, so only their `total` shows whether the list has shifted. */
export function listByTotal<Item extends Identified>(api: Api, listing: Listing, signal: AbortSignal): Promise<Item[]> {
  return readWithRestarts(api, listing, async () => {
    const items = new Map<string, Item>();
    let total: unknown;
    for (;;) {
      const page = await readPage<Item>(api, listing, { limit: PAGE_SIZE, offset: items.size || undefined }, signal);
      const before = items.size;
      for (const item of page.items) items.set(item.id, item);
      total ??= page.total;
      if (page.total !== total) return undefined;
      if (items.size === total) return [...items.values()];
      if (typeof total !== 'number' || items.size > total || items.size === before) return undefined;
    }
  });
}
