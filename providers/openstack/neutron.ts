// What Neutron's kinds share.
import {
  type Claim,
  CloudError,
  isRecord,
  type NameKind,
  type Resource,
  STAMP_KEY,
  type StepContext,
} from '../../src/plugin/index.ts';
import { type Api, path, type Query } from './client/api.ts';
import { changed, hasStatus, unlessMissing } from './client/errors.ts';
import { listByMarker, PAGE_SIZE } from './client/paging.ts';
import type { Actions, Scan } from './kind.ts';
import { descriptionClaims, tagClaims } from './marks/claims.ts';
import { checkFresh } from './marks/facts.ts';
import { type Basic, projectOf } from './records.ts';

export interface Collection {
  path: string;
  /** The field that wraps one item; with an `s` it wraps a list. */
  key: string;
}

export interface Guard {
  /** The revision that the scan saw. Without one the delete is not guarded. */
  revision?: number;
  /** An earlier step of ours raises the revision, so it is read again before it goes. */
  outdated?: boolean;
  /** The server or port that the scan saw it bound to. */
  boundTo?: string | null;
}

export function neutronClaims(record: Basic, clusterApiKind?: NameKind): Claim[] {
  return [...tagClaims(record.tags), ...descriptionClaims(record, clusterApiKind)];
}

export function listAll<Item extends Basic>(
  { api, signal }: Pick<Scan, 'api' | 'signal'>,
  { path, key }: Collection,
  query?: Query,
): Promise<Item[]> {
  return listByMarker<Item>(api, { path: `/${path}`, key: `${key}s`, query: { ...query, limit: PAGE_SIZE } }, signal);
}

/** The filter only narrows the listing; a cloud may ignore it, so each result is checked. */
export async function listOwn<Item extends Basic>(scan: Scan, collection: Collection): Promise<Item[]> {
  const { projectId } = scan.cloud;
  const items = await listAll<Item>(scan, collection, { project_id: projectId });
  return items.filter((item) => projectOf(item) === projectId);
}

/** For what an extension provides. A 404 is a gap unless `isAbsent` finds that the cloud really lacks it. */
export async function listExtension<Item extends Basic>(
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

export async function lacksExtension({ api, signal }: Scan, alias: string): Promise<boolean> {
  const extensionsIn = (json: unknown): unknown => isRecord(json) && json.extensions;
  const { json } = await api.call(
    { path: '/extensions', expect: (reply) => Array.isArray(extensionsIn(reply)) },
    signal,
  );
  return !(extensionsIn(json) as unknown[]).some((extension) => isRecord(extension) && extension.alias === alias);
}

export function show<Item>(
  api: Api,
  collection: Collection,
  id: string,
  signal: AbortSignal,
): Promise<Item | undefined> {
  return api.show<Item>(path`/${collection.path}/${id}`, collection.key, signal);
}

export function ifRevision(revision: number | undefined): Record<string, string> {
  return revision === undefined ? {} : { 'if-match': `revision_number=${revision}` };
}

/** Changes fields on the strength of a fresh read. If someone else got in between, the step is tried again. */
export async function update(
  api: Api,
  collection: Collection,
  fresh: Basic,
  fields: object,
  signal: AbortSignal,
): Promise<void> {
  const call = { method: 'PUT', path: path`/${collection.path}/${fresh.id}`, body: { [collection.key]: fields } };
  try {
    await unlessMissing(api.call({ ...call, headers: ifRevision(fresh.revision_number) }, signal));
  } catch (error) {
    throw hasStatus(error, 412) ? new CloudError('conflict', error.message) : error;
  }
}

/**
 * Deletes at the revision that the scan saw, which costs nothing. Only if it has changed since is it read again,
 * to see whether the change matters.
 */
export function neutronActions<Item extends Basic>(
  api: Api,
  collection: Collection,
  inspect?: (fresh: Item, resource: Resource<Guard>, context: StepContext) => void,
): Actions<Guard> {
  const deleteAt = (id: string, revision: number | undefined, signal: AbortSignal): Promise<boolean> =>
    api.delete({ path: path`/${collection.path}/${id}`, headers: ifRevision(revision) }, signal);
  const stamped = new WeakSet<Resource>();

  async function deleteIfUnchanged(resource: Resource<Guard>, signal: AbortSignal): Promise<boolean> {
    const { id, data } = resource;
    // Our own stamp raises the revision too.
    if (data.revision !== undefined && (data.outdated || stamped.has(resource))) return false;
    return deleteAt(id, data.revision, signal).then(
      () => true,
      (error: unknown) => (hasStatus(error, 412) ? false : Promise.reject(error)),
    );
  }

  return {
    async remove(resource, context): Promise<'gone'> {
      if (await deleteIfUnchanged(resource, context.signal)) return 'gone';
      const fresh = await show<Item>(api, collection, resource.id, context.signal);
      if (!fresh) return 'gone';
      checkFresh(resource, fresh, neutronClaims(fresh), context);
      inspect?.(fresh, resource, context);
      try {
        await deleteAt(resource.id, fresh.revision_number, context.signal);
      } catch (error) {
        // A step beside this one may have got in between, which is not worth another scan.
        throw hasStatus(error, 412) ? new CloudError('conflict', error.message) : error;
      }
      return 'gone';
    },
    stamp(resource, context): Promise<void> {
      stamped.add(resource);
      return stamp(api, collection, resource.id, context);
    },
  };
}

export async function stamp(
  api: Api,
  collection: Collection,
  id: string,
  { cluster, signal }: StepContext,
): Promise<void> {
  const tag = `${STAMP_KEY}=${cluster}`;
  try {
    await api.call({ method: 'PUT', path: path`/${collection.path}/${id}/tags/${tag}` }, signal);
  } catch (error) {
    // A cloud may limit the length or number of tags, forbid them or have none. It still takes a description.
    if (!hasStatus(error, 400, 403, 404, 409)) throw error;
    await update(api, collection, { id }, { description: tag }, signal);
  }
}

export function checkBinding(now: string | null | undefined, { data }: Resource<Guard>): void {
  if (now && now !== data.boundTo) throw changed(`it is now bound to ${now}`);
}

export const NETWORKS: Collection = { path: 'networks', key: 'network' };
export const SUBNETS: Collection = { path: 'subnets', key: 'subnet' };
export const ROUTERS: Collection = { path: 'routers', key: 'router' };
export const PORTS: Collection = { path: 'ports', key: 'port' };
export const FLOATING_IPS: Collection = { path: 'floatingips', key: 'floatingip' };
