import { copyWith, resourceKey } from 'cloudreap/plugin';
import type { ShareSnapshot } from '../client/records.ts';
import { readClaims } from '../marks/claims.ts';
import { readCommonFacts, readFreshFacts } from '../marks/facts.ts';
import { findStorageDriver } from '../marks/producers.ts';
import { indexBy } from '../scan/listings.ts';
import { idleIf, linkTo, type OpenStackKind } from './shared/kind.ts';
import { createStorageActions, type LastRead, listStored, type Store } from './shared/storage.ts';

const STORE: Store = { scope: 'share-snapshot', plural: 'snapshots', singular: 'snapshot' };

const findSharesFromSnapshot = indexBy('share', (share) => [share.snapshot_id]);

/**
 * The CSI driver records no cluster on a snapshot. It belongs to its share's cluster, unless cloudreap has tagged it.
 */
export const shareSnapshot: OpenStackKind<LastRead> = {
  name: 'share-snapshot',
  service: 'shared-file-system',
  lists: { 'share-snapshot': ({ api, cloud, signal }) => listStored<ShareSnapshot>(api, cloud, STORE, signal) },
  describe: (listings) =>
    listings.all('share-snapshot').map((record) =>
      copyWith(readCommonFacts('share-snapshot', record), {
        claims: readClaims('share-snapshot', record),
        inherits:
          findStorageDriver('share-snapshot', record) === 'csi'
            ? [{ from: [resourceKey('share', record.share_id)], evidence: 'CSI snapshot of' }]
            : [],
        links: linkTo('uses', 'share', [record.share_id]),
        holdsData: true,
        idleUnlessUsed: idleIf(
          listings.has('share'),
          'neither its share nor a share that was created from it is in use',
          [record.share_id, ...findSharesFromSnapshot(listings, record.id).map(({ id }) => id)].map((id) =>
            resourceKey('share', id),
          ),
        ),
        usage: { diskGb: record.size },
        purpose: { type: 'copy', copyOf: resourceKey('share', record.share_id) },
        data: {},
      }),
    ),
  actions: (api, cloud) =>
    createStorageActions<ShareSnapshot>(api, cloud, STORE, {
      describe: (fresh) => readFreshFacts('share-snapshot', fresh, readClaims('share-snapshot', fresh)),
    }),
};
