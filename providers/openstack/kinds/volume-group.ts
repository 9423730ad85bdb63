import { CloudError, type Operation, type Resource, resourceKey } from 'cloudreap/plugin';
import { type Api, path } from '../client/api.ts';
import { ignoreNotFound } from '../client/errors.ts';
import type { BaseRecord } from '../client/records.ts';
import { isAtLeast } from '../client/versions.ts';
import type { Scan } from '../scan/context.ts';
import { indexBy, type Listings } from '../scan/listings.ts';
import { idleIf, linkFrom, linkTo, type OpenStackKind, requireListings } from './shared/kind.ts';
import { BUSY_PATIENCE_MS } from './shared/polling.ts';
import { describeUntagged } from './shared/untagged.ts';

declare module '../client/records.ts' {
  interface Records {
    'volume-group': BaseRecord;
  }
}

interface Data {
  isDeleting: boolean;
  /** The status of a volume that is still attached or busy. */
  busy?: string | null;
}

/** Cinder's next link for groups has an irregular name, and older releases have none. */
const GROUPS = { path: '/groups/detail', key: 'groups', byOffset: true };
const AT_REST = /^(available|deleting|error.*)$/;

const findVolumesInGroup = indexBy('volume', ({ group_id }) => [group_id]);

/** Cinder refuses to delete a volume that is in a group, but deletes the group together with all of its volumes. */
export const volumeGroup: OpenStackKind<Data> = {
  name: 'volume-group',
  service: 'block-storage',
  lists: { 'volume-group': list },
  ifRefused: 'a volume that is in a group cannot be deleted',
  reusesListing: 'if-empty',
  describe: (listings) => listings.all('volume-group').map((record) => describe(listings, record)),
  actions: (api) => ({
    unguarded: true,
    pollMs: 1000,
    async remove({ id, data }, { signal }): Promise<'gone' | Operation> {
      if (data.busy)
        throw new CloudError('conflict', `one of its volumes has the status ${data.busy}`, {
          patienceMs: BUSY_PATIENCE_MS,
        });
      const call = { method: 'POST', path: path`/groups/${id}/action`, body: { delete: { 'delete-volumes': true } } };
      if (!data.isDeleting && !(await ignoreNotFound(api.call(call, signal)))) return 'gone';
      return {
        async poll(later) {
          const status = (await show(api, id, later))?.status ?? 'deleted';
          if (status === 'deleted') return 'gone';
          return status === 'deleting' ? 'pending' : { failed: `its status is ${status}` };
        },
      };
    },
  }),
};

function show(api: Api, id: string, signal: AbortSignal): Promise<BaseRecord | undefined> {
  return api.show<BaseRecord>(path`/groups/${id}`, 'group', signal);
}

async function list({ api, cloud, signal, awaitListing }: Scan): Promise<BaseRecord[] | undefined> {
  if (!isAtLeast((await api.endpoint(signal)).microversion, '3.13')) return undefined;
  if (!cloud.lister.isAdminInOtherProject) return cloud.lister.listOwn(api, GROUPS, signal);
  // A group does not name its project, so an admin can find a project's groups only through its volumes.
  const ids = new Set((await awaitListing('volume')).flatMap(({ group_id: id }) => id ?? []));
  return (await Promise.all([...ids].map((id) => show(api, id, signal)))).flatMap((group) => group ?? []);
}

function describe(listings: Listings, record: BaseRecord): Resource<Data> {
  const resource = describeUntagged('volume-group', record);
  const volumes = findVolumesInGroup(listings, record.id);
  const ids = volumes.map(({ id }) => id);
  return {
    ...resource,
    inherits: [{ from: ids.map((id) => resourceKey('volume', id)), evidence: 'it has no volumes other than' }],
    links: [...linkFrom('volume', ids, 'dies-with', resource.key), ...linkTo('keeps', 'volume', ids)],
    needs: requireListings({ volume: true, snapshot: true }),
    idleUnlessUsed: idleIf(listings.has('volume'), 'it has no volume that is in use'),
    data: {
      isDeleting: record.status === 'deleting',
      busy: volumes.find(({ status }) => !AT_REST.test(status ?? ''))?.status,
    },
  };
}
