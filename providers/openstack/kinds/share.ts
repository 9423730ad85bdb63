import { copyWith, type IdleFacts, quoteArgument, type Resource } from 'cloudreap/plugin';
import type { Api } from '../client/api.ts';
import type { Share } from '../client/records.ts';
import { isAtLeast } from '../client/versions.ts';
import { readClaims } from '../marks/claims.ts';
import { readCommonFacts, readFreshFacts } from '../marks/facts.ts';
import type { Scan } from '../scan/context.ts';
import { linkTo, type OpenStackKind, requireListings } from './shared/kind.ts';
import { createMetadataLabeller } from './shared/labellers.ts';
import {
  createStorageActions,
  describePersistentVolume,
  type LastRead,
  listStored,
  type Store,
} from './shared/storage.ts';

interface Lock {
  id: string;
  resource_id: string;
  resource_action: string;
}

const STORE: Store = { scope: 'share', plural: 'shares', singular: 'share', recycleBinSince: '2.69' };
const LOCKS = {
  path: '/resource-locks',
  key: 'resource_locks',
  byOffset: true,
  allProjectsQuery: { all_projects: 'true' },
};

export const share: OpenStackKind<LastRead> = {
  name: 'share',
  service: 'shared-file-system',
  lists: { share: list },
  describe: (listings) => listings.all('share').map(describe),
  // Locks are not re-read, because Manila itself refuses to delete a share that was locked after the scan.
  actions: (api, cloud) => ({
    ...createStorageActions<Share>(api, cloud, STORE, {
      describe: (fresh) => readFreshFacts('share', fresh, readClaims('share', fresh)),
    }),
    labeller: createMetadataLabeller(api, STORE.plural),
    inspectIdleness: ({ id }, signal) => inspectAccess(api, id, signal),
  }),
};

async function list({ api, cloud, signal }: Scan): Promise<Share[]> {
  const shares = await listStored<Share>(api, cloud, STORE, signal);
  if (!shares.length || !isAtLeast((await api.endpoint(signal)).microversion, '2.81')) return shares;
  const locks = await cloud.lister.listIncludingOwn<Lock>(api, LOCKS, signal);
  const lockIds = new Map(
    locks.filter((lock) => lock.resource_action.includes('delete')).map((lock) => [lock.resource_id, lock.id]),
  );
  return shares.map((record) => ({ ...record, lockId: lockIds.get(record.id) }));
}

/** Manila does not record mounts, but nothing can mount a share that has no access rule. */
async function inspectAccess(api: Api, id: string, signal: AbortSignal): Promise<IdleFacts> {
  // Before microversion 2.45, only a POST request lists the rules, and an audit sends none.
  if (!isAtLeast((await api.endpoint(signal)).microversion, '2.45')) return {};
  const rules = await api.readList({ path: '/share-access-rules', query: { share_id: id } }, 'access_list', signal);
  return rules.length ? {} : { idleUnlessUsed: { evidence: 'it has no access rule, so nothing can mount it' } };
}

function describe(record: Share): Resource<LastRead> {
  const facts = readCommonFacts('share', record);
  const remedy = `remove the lock with \`openstack share lock delete ${quoteArgument(record.lockId ?? '')}\``;
  return copyWith(facts, {
    claims: readClaims('share', record),
    links: [
      ...linkTo('precedes', 'share-snapshot', [record.snapshot_id]),
      ...linkTo('uses', 'share-network', [record.share_network_id]),
    ],
    needs: requireListings({ 'share-snapshot': true }),
    protection: record.lockId ? { reason: 'is locked', remedy } : undefined,
    holdsData: true,
    handles: record.name ? [`share ${record.name}`] : undefined,
    usage: { diskGb: record.size },
    billing: { diskType: record.share_type_name ?? undefined },
    purpose: describePersistentVolume(record),
    data: {},
  });
}
