import { CloudError, copyWith, groupBy, type Labeller, type Resource, resourceKey } from 'cloudreap/plugin';
import { type Api, path } from '../client/api.ts';
import { ignoreNotFound } from '../client/errors.ts';
import type { Backup } from '../client/records.ts';
import { isAtLeast } from '../client/versions.ts';
import { readClaims } from '../marks/claims.ts';
import { readCommonFacts, readFreshFacts } from '../marks/facts.ts';
import type { Scan } from '../scan/context.ts';
import type { Derivation, Listings } from '../scan/listings.ts';
import { idleIf, linkTo, type OpenStackKind } from './shared/kind.ts';
import { createStorageActions, type LastRead, listStored, showStored, type Store } from './shared/storage.ts';

const STORE: Store = { scope: 'backup', plural: 'backups', singular: 'backup' };

/**
 * Orders backups by creation. Timestamps have a resolution of one second. Within a second, a full backup sorts before
 * its increments, and the increment that has no dependents sorts last.
 */
function buildCreationSortKey({ created_at, is_incremental, has_dependent_backups }: Backup): string {
  return `${created_at} ${is_incremental ? 1 : 0} ${has_dependent_backups ? 0 : 1}`;
}

function readDataTime({ data_timestamp, created_at }: Backup): string {
  return data_timestamp ?? created_at ?? '';
}

function isComplete({ status }: Backup): boolean {
  return status !== 'error' && status !== 'creating';
}

/**
 * Cinder bases an increment only on a backup that is available at that moment. It sets `has_dependent_backups` on the
 * base once the increment is complete.
 * See `create` in https://github.com/openstack/cinder/blob/master/cinder/backup/api.py
 */
function listPossibleBases(increment: Backup, earlier: readonly Backup[]): readonly Backup[] {
  const flagged = earlier.filter(({ has_dependent_backups }) => has_dependent_backups);
  if (isComplete(increment) && flagged.length) return flagged;
  return earlier.filter((one) => isComplete(one) || one.has_dependent_backups);
}

/**
 * Cinder does not show which backup an increment is based on, so this repeats its choice: the backup with the newest
 * data. For a backup of a snapshot, that data has to be older than the snapshot.
 */
function findBase(increment: Backup, before: readonly Backup[]): Backup | undefined {
  const earlier = listPossibleBases(increment, before);
  const older = increment.snapshot_id ? earlier.filter((one) => readDataTime(one) < readDataTime(increment)) : earlier;
  const rank = (one: Backup): string => `${readDataTime(one)} ${one.has_dependent_backups ? 1 : 0}`;
  return (older.length ? older : earlier).reduce<Backup | undefined>(
    (best, one) => (best && rank(best) > rank(one) ? best : one),
    undefined,
  );
}

/** Maps each incremental backup to the id of its base. */
const indexBases: Derivation<Map<Backup, string | undefined>> = (listings) => {
  const found = new Map<Backup, string | undefined>();
  for (const chain of groupBy(listings.all('backup'), ({ volume_id }) => volume_id).values()) {
    const earlier: Backup[] = [];
    for (const [, together] of [...groupBy(chain, buildCreationSortKey)].sort(([a], [b]) => (a < b ? -1 : 1))) {
      for (const record of together) if (record.is_incremental) found.set(record, findBase(record, earlier)?.id);
      earlier.push(...together);
    }
  }
  return found;
};

export const backup: OpenStackKind<LastRead> = {
  name: 'backup',
  service: 'block-storage',
  lists: { backup: list },
  describe: (listings) => listings.all('backup').map((record) => describe(listings, record)),
  actions: (api, cloud) => ({
    ...createStorageActions<Backup>(api, cloud, STORE, {
      describe: (fresh) => readFreshFacts('backup', fresh, readClaims('backup', fresh)),
    }),
    labeller: createLabeller(api),
  }),
};

/**
 * A backup's metadata can only be replaced as a whole, so it is read first.
 * See `save` in https://github.com/openstack/cinder/blob/master/cinder/objects/backup.py
 */
function createLabeller(api: Api): Labeller {
  async function replace(id: string, key: string, value: string | undefined, signal: AbortSignal): Promise<void> {
    const fresh = await showStored<Backup>(api, STORE, id, signal);
    if (!fresh) return;
    const others = Object.entries(fresh.metadata ?? {}).filter(([name]) => name.toLowerCase() !== key);
    const metadata = Object.fromEntries(value === undefined ? others : [...others, [key, value]]);
    await api.call({ method: 'PUT', path: path`/backups/${id}`, body: { backup: { metadata } } }, signal);
  }
  return {
    write: ({ id }, key, value, { signal }) => replace(id, key, value, signal),
    erase: ({ id }, key, { signal }) => replace(id, key, undefined, signal),
  };
}

/** Before microversion 3.43 backups have no metadata, so none can name a cluster. A cloud may also turn backups off. */
async function list({ api, cloud, signal }: Scan): Promise<Backup[] | undefined> {
  const { microversion, versionsUnread } = await api.endpoint(signal);
  if (versionsUnread)
    throw new CloudError(
      'fatal',
      'cannot read the API versions of Cinder, and listing backups requires microversion 3.43',
    );
  return isAtLeast(microversion, '3.43') ? ignoreNotFound(listStored<Backup>(api, cloud, STORE, signal)) : undefined;
}

function describe(listings: Listings, record: Backup): Resource<LastRead> {
  return copyWith(readCommonFacts('backup', record), {
    claims: readClaims('backup', record),
    links: linkTo('uses', 'backup', [listings.derive(indexBases).get(record)]),
    holdsData: true,
    idleUnlessUsed: idleIf(
      listings.has('volume'),
      listings.get('volume', record.volume_id) ? 'its volume is idle' : 'its volume no longer exists',
      [resourceKey('volume', record.volume_id)],
    ),
    usage: { diskGb: record.size },
    purpose: { type: 'copy', copyOf: resourceKey('volume', record.volume_id) },
    data: {},
  });
}
