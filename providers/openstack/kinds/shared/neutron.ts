// This file has the requests and actions that all Neutron kinds use.
import {
  type Actions,
  Batcher,
  type Claim,
  CloudError,
  type FreshFacts,
  hasStatus,
  isRecord,
  type Link,
  type Marker,
  type RereadRequest,
  STAMP_KEY,
  type StepContext,
} from 'cloudreap/plugin';
import { type Api, path, type Query } from '../../client/api.ts';
import { ignoreNotFound } from '../../client/errors.ts';
import { listByMarker, type Listing, PAGE_SIZE } from '../../client/paging.ts';
import type { BaseRecord, Scope } from '../../client/records.ts';
import { readFreshFacts } from '../../marks/facts.ts';
import { findRepairKey } from '../../marks/producers.ts';
import type { Cloud, Scan } from '../../scan/context.ts';
import { createTagLabeller } from './labellers.ts';

export interface Collection {
  /** This is unset for a collection that is not a kind, such as security group rules. */
  kind?: Scope;
  path: string;
  /** The field that wraps one item; with an `s` it wraps a list. */
  key: string;
}

export interface NeutronData {
  /**
   * The revision that the delete is conditional on. It is unset if an earlier step will raise it, or if it does not
   * cover every relevant change.
   */
  revision?: number;
  /** This is set for a port that counts against another project's quota. */
  isInOtherProject?: boolean;
}

/** More ids would make the URL too long for some proxies. */
const MAX_IDS_PER_QUERY = 50;

const extensionsByApi = new WeakMap<Api, Promise<unknown[]>>();

export function listAll<Item extends BaseRecord>(
  { api, signal }: Pick<Scan, 'api' | 'signal'>,
  collection: Collection,
  query?: Query,
): Promise<Item[]> {
  return listByMarker<Item>(api, toListing(collection, query), signal);
}

export function toListing({ path, key }: Collection, query?: Query): Listing {
  return { path: `/${path}`, key: `${key}s`, query: { ...query, limit: PAGE_SIZE } };
}

export function listOwn<Item extends BaseRecord>(
  { api, cloud, signal }: Scan,
  collection: Collection,
  query?: Query,
): Promise<Item[]> {
  return cloud.lister.listOwn(api, toListing(collection, query), signal);
}

/**
 * Lists a collection that an extension provides. A 404 is a failed listing, unless `isAbsent` confirms that the cloud
 * lacks the extension.
 */
export async function listExtension<Item extends BaseRecord>(
  scan: Scan,
  collection: Collection,
  isAbsent: () => Promise<boolean>,
): Promise<Item[] | undefined> {
  try {
    return await listOwn<Item>(scan, collection);
  } catch (error) {
    if (hasStatus(error, 404) && (await isAbsent())) return undefined;
    throw error;
  }
}

/** Each login asks for the extensions only once, because they do not change during a run. */
export async function lacksExtension({ api, cloud }: Scan, alias: string): Promise<boolean> {
  const aliases = extensionsByApi.get(api) ?? listExtensionAliases(api, cloud.life);
  extensionsByApi.set(api, aliases);
  try {
    return !(await aliases).includes(alias);
  } catch (error) {
    extensionsByApi.delete(api);
    throw error;
  }
}

async function listExtensionAliases(api: Api, signal: AbortSignal): Promise<unknown[]> {
  const extensions = await api.readList({ path: '/extensions' }, 'extensions', signal);
  return extensions.filter(isRecord).map(({ alias }) => alias);
}

export function show<Item>(
  api: Api,
  collection: Collection,
  id: string,
  signal: AbortSignal,
): Promise<Item | undefined> {
  return api.show<Item>(path`/${collection.path}/${id}`, collection.key, signal);
}

function buildRevisionHeader(revision: number | undefined): Record<string, string> {
  return revision === undefined ? {} : { 'if-match': `revision_number=${revision}` };
}

/** Updates fields, conditional on the revision of `fresh`. If the record has changed since, the step is retried. */
export async function update(
  api: Api,
  collection: Collection,
  fresh: BaseRecord,
  fields: object,
  signal: AbortSignal,
): Promise<void> {
  const call = { method: 'PUT', path: path`/${collection.path}/${fresh.id}`, body: { [collection.key]: fields } };
  try {
    await ignoreNotFound(api.call({ ...call, headers: buildRevisionHeader(fresh.revision_number) }, signal));
  } catch (error) {
    throw hasStatus(error, 412) ? new CloudError('conflict', error.message) : error;
  }
}

/** Returns a function that re-reads one item. Concurrent calls share one listing. */
export function createBatchReader<Item extends BaseRecord>(
  cloud: Cloud,
  collection: Collection,
): (id: string) => Promise<Item | undefined> {
  const api = cloud.api('network');
  const signal = cloud.life;
  const read = async (ids: string[]): Promise<Map<string | undefined, Item | undefined>> => {
    const listed = ids.length > 1 ? await listAll<Item>({ api, signal }, collection, { id: ids }) : [];
    // An item that the listing lacks is read directly, because only a 404 proves that it was deleted.
    const unlisted = ids.filter((id) => !listed.some((item) => item.id === id));
    const shown = await Promise.all(unlisted.map((id) => show<Item>(api, collection, id, signal)));
    return new Map([...listed, ...shown].map((item) => [item?.id, item]));
  };
  const batcher = new Batcher(read, signal, MAX_IDS_PER_QUERY);
  return async (id) => (await batcher.ask(id)).get(id);
}

export function describeFreshWithRevision(
  kind: string,
  record: BaseRecord,
  claims: Claim[],
  links?: Link[],
): FreshFacts<NeutronData> {
  return { ...readFreshFacts(kind, record, claims, links), data: { revision: record.revision_number } };
}

/** The delete is conditional on the revision, which Neutron raises when the tags, description or binding change. */
export function createNeutronActions<Item extends BaseRecord>(
  cloud: Cloud,
  collection: Collection,
  describe: (fresh: Item, request: RereadRequest) => FreshFacts<NeutronData>[] | Promise<FreshFacts<NeutronData>[]>,
): Actions<NeutronData> & Required<Pick<Actions<NeutronData>, 'reread'>> {
  const api = cloud.api('network');
  const read = createBatchReader<Item>(cloud, collection);
  return {
    isConditional: ({ data }) => data.revision !== undefined,
    async reread({ id }, request): Promise<FreshFacts<NeutronData>[]> {
      const fresh = await read(id);
      return fresh ? describe(fresh, request) : [];
    },
    async remove({ id, data }, { signal }): Promise<'gone'> {
      await api.delete({ path: path`/${collection.path}/${id}`, headers: buildRevisionHeader(data.revision) }, signal);
      return 'gone';
    },
    stamp: ({ id }, context) => writeOwnershipTag(api, collection, id, context),
    mark: createTagMarker(api, collection),
    labeller: createTagLabeller(api, collection.path),
  };
}

/** Returns undefined for a kind on which no producer requires a tag. */
export function createTagMarker(api: Api, collection: Collection): Marker | undefined {
  const key = collection.kind && findRepairKey(collection.kind);
  if (key === undefined) return undefined;
  const label = (cluster: string): string => `${key}=${cluster}`;
  return {
    label,
    async write({ id }, { cluster, signal }): Promise<void> {
      await api.call({ method: 'PUT', path: path`/${collection.path}/${id}/tags/${label(cluster)}` }, signal);
    },
  };
}

export async function writeOwnershipTag(
  api: Api,
  collection: Collection,
  id: string,
  { cluster, signal }: StepContext,
): Promise<void> {
  const tag = `${STAMP_KEY}=${cluster}`;
  try {
    await api.call({ method: 'PUT', path: path`/${collection.path}/${id}/tags/${tag}` }, signal);
  } catch (error) {
    // A cloud may limit, forbid or not support tags. The ownership tag is then written as the description.
    if (!hasStatus(error, 400, 403, 404, 409)) throw error;
    await update(api, collection, { id }, { description: tag }, signal);
  }
}

export const NETWORKS: Collection = { kind: 'network', path: 'networks', key: 'network' };
export const SUBNETS: Collection = { kind: 'subnet', path: 'subnets', key: 'subnet' };
export const ROUTERS: Collection = { kind: 'router', path: 'routers', key: 'router' };
export const PORTS: Collection = { kind: 'port', path: 'ports', key: 'port' };
export const PORT_FIELDS = [
  'id',
  'name',
  'description',
  'status',
  'tags',
  'created_at',
  'updated_at',
  'project_id',
  'tenant_id',
  'revision_number',
  'network_id',
  'device_id',
  'device_owner',
  'fixed_ips',
  'security_groups',
  'allowed_address_pairs',
  'trunk_details',
  'dns_name',
  'dns_domain',
];
export const FLOATING_IPS: Collection = { kind: 'floating-ip', path: 'floatingips', key: 'floatingip' };
