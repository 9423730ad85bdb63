// This file has the actions of Cinder's and Manila's kinds. Both services delete asynchronously, and both refuse a
// delete with the same message whatever the cause.
import {
  type Actions,
  CloudError,
  type FreshFacts,
  hasStatus,
  type Progress,
  type Purpose,
  type RereadRequest,
  type Resource,
  type StepContext,
} from 'cloudreap/plugin';
import { type Api, path } from '../../client/api.ts';
import { PAGE_SIZE } from '../../client/paging.ts';
import type { BaseRecord, Scope, Volume } from '../../client/records.ts';
import { isAtLeast } from '../../client/versions.ts';
import type { Cloud } from '../../scan/context.ts';
import { findObstacle } from './obstacles.ts';
import { BUSY_PATIENCE_MS, FOUND_DELETING_MS, OWN_DELETION_MS, pollMany } from './polling.ts';

const DELETABLE = /^(available|error|error_(restoring|extending|managing)|inactive)$/;
const TRANSITIONAL =
  /^(creating|downloading|uploading|detaching|extending|retyping|backing-up|restoring|restoring-backup|creating_from_snapshot)$/;

export interface Store {
  scope: Scope;
  /** The collection's path, and the field that wraps a list. */
  plural: string;
  singular: string;
  /** The first microversion with a recycle bin, whose contents the usual listing omits. */
  recycleBinSince?: string;
}

export async function listStored<Item extends BaseRecord>(
  api: Api,
  cloud: Cloud,
  { plural, recycleBinSince }: Store,
  signal: AbortSignal,
): Promise<Item[]> {
  const paging = api.service === 'shared-file-system' ? { byOffset: true } : { query: { limit: PAGE_SIZE } };
  const listing = { path: `/${plural}/detail`, key: plural, ...paging };
  const hasBin = recycleBinSince && isAtLeast((await api.endpoint(signal)).microversion, recycleBinSince);
  const listings = hasBin ? [listing, { ...listing, query: { is_soft_deleted: 'true' } }] : [listing];
  const lists = await Promise.all(listings.map((one) => cloud.lister.listOwn<Item>(api, one, signal)));
  return [...new Map(lists.flat().map((item) => [item.id, item])).values()].filter((item) => !isDeferred(item));
}

/**
 * With deferred deletion, Manila frees the quota at once, hides the share or snapshot from all but admins, and keeps
 * trying to remove it. See `delete_instance` in https://github.com/openstack/manila/blob/master/manila/share/api.py
 */
function isDeferred({ status }: BaseRecord): boolean {
  return status === 'deferred_deleting' || status === 'error_deferred_deleting';
}

export function describeUse({ status }: BaseRecord): string | undefined {
  return DELETABLE.test(status ?? '') ? undefined : `has the status ${status}`;
}

/** With `--extra-create-metadata`, the provisioner names the PersistentVolume and the claim. */
export function describePersistentVolume(record: BaseRecord): Purpose {
  const [volume, namespace, claim] = ['pv/name', 'pvc/namespace', 'pvc/name'].map((key) => {
    const value = record.metadata?.[`csi.storage.k8s.io/${key}`];
    return typeof value === 'string' ? value : undefined;
  });
  const objects = namespace && claim ? [`persistentvolumeclaim ${namespace}/${claim}`] : undefined;
  return { type: 'data', names: volume ? [volume] : undefined, objects, inUse: describeUse(record) };
}

function readProgress({ status }: BaseRecord): Progress {
  if (status === 'deleted') return 'gone';
  if (status === 'deleting') return 'pending';
  return status === 'error_deleting'
    ? { stuck: 'its status is error_deleting', remedy: "ask the cloud's admin to reset its state" }
    : 'back';
}

/**
 * Returns undefined if the resource can be deleted now, or its progress if it is already being deleted. It throws if
 * the status prevents a delete.
 */
function checkDeletable(fresh: Volume | undefined): 'gone' | 'accepted' | undefined {
  const progress = fresh ? readProgress(fresh) : 'gone';
  if (typeof progress === 'object') throw new CloudError('fatal', progress.stuck, { remedy: progress.remedy });
  if (progress !== 'back') return progress === 'gone' ? 'gone' : 'accepted';
  const status = fresh?.status ?? 'unknown';
  if (DELETABLE.test(status) || status.endsWith('_error')) return undefined;
  const servers = (fresh?.attachments ?? []).map(({ server_id }) => `, attached to server ${server_id}`).join('');
  if (/^awaiting[-_]transfer$/.test(status))
    throw new CloudError('fatal', 'it has a pending transfer to another project', {
      remedy: 'cancel its transfer request',
    });
  throw new CloudError('conflict', `its status is ${status}${servers}`, {
    patienceMs: TRANSITIONAL.test(status) ? BUSY_PATIENCE_MS : undefined,
  });
}

export interface LastRead {
  /** The record from the latest re-read. */
  fresh?: Volume;
}

interface StorageHooks<Item, Data> {
  describe(fresh: Item, signal: AbortSignal): FreshFacts<never> | Promise<FreshFacts<never>>;
  /** Ends a state that prevents deletion, if that is safe. It returns true if it changed something. */
  release?(fresh: Volume, data: Data, signal: AbortSignal): Promise<boolean>;
}

export async function showStored<Item extends BaseRecord>(
  api: Api,
  store: Store,
  id: string,
  signal: AbortSignal,
): Promise<Item | undefined> {
  const item = await api.show<Item>(path`/${store.plural}/${id}`, store.singular, signal);
  return item && isDeferred(item) ? undefined : item;
}

export function createStorageActions<Item extends BaseRecord, Data extends LastRead = LastRead>(
  api: Api,
  cloud: Cloud,
  store: Store,
  particulars: StorageHooks<Item, Data>,
): Actions<Data> {
  const show = (id: string, signal: AbortSignal): Promise<Item | undefined> => showStored(api, store, id, signal);

  async function reread({ id, data }: Resource<Data>, { signal }: RereadRequest): Promise<FreshFacts<Data>[]> {
    const fresh = await show(id, signal);
    return fresh ? [{ ...(await particulars.describe(fresh, signal)), data: { ...data, fresh } }] : [];
  }

  async function remove({ id, data }: Resource<Data>, { signal }: StepContext): Promise<'gone' | 'accepted'> {
    const isReleased = data.fresh && (await particulars.release?.(data.fresh, data, signal));
    const known = checkDeletable(isReleased ? await show(id, signal) : data.fresh);
    if (known) return known;
    try {
      return (await api.delete({ path: path`/${store.plural}/${id}` }, signal)) ? 'accepted' : 'gone';
    } catch (error) {
      if (!hasStatus(error, 400, 403, 409)) throw error;
      const fresh = await show(id, signal);
      const answer = checkDeletable(fresh);
      if (answer) return answer;
      const obstacle = fresh && findObstacle(fresh);
      if (obstacle) throw obstacle;
      // Most likely a snapshot has appeared, which the next scan will show.
      const isRefusal = error.status === 400 || /Invalid share/.test(error.message);
      throw isRefusal ? new CloudError('changed', error.message) : error;
    }
  }

  return {
    reread,
    remove,
    pollMs: 1000,
    settleMs: ({ status }) => (status === 'deleting' ? FOUND_DELETING_MS : OWN_DELETION_MS),
    poll: (resources, signal) =>
      pollMany(resources, {
        size: cloud.countRecords(store.scope),
        list: () => listStored(api, cloud, store, signal),
        show: (id) => show(id, signal),
        readProgress,
      }),
  };
}
