import { resourceKey } from 'cloudreap/plugin';
import type { ShareSnapshot } from '../client/records.ts';
import { readClaims } from '../marks/claims.ts';
import { factsOf, freshFacts } from '../marks/facts.ts';
import { findStorageDriver } from '../marks/producers.ts';
import { linksTo, type OpenStackKind } from './shared/kind.ts';
import { type LastRead, listStored, type Store, storedActions } from './shared/storage.ts';

const STORE: Store = { scope: 'share-snapshot', plural: 'snapshots', singular: 'snapshot' };

/** The CSI driver puts no cluster on a snapshot, so its share tells whose it is, unless it has our own tag. */
export const shareSnapshot: OpenStackKind<LastRead> = {
  name: 'share-snapshot',
  service: 'shared-file-system',
  lists: { 'share-snapshot': ({ api, cloud, signal }) => listStored<ShareSnapshot>(api, cloud, STORE, signal) },
  describe: (listings) =>
    listings.all('share-snapshot').map((record) => ({
      ...factsOf('share-snapshot', record),
      claims: readClaims('share-snapshot', record),
      inherits:
        findStorageDriver('share-snapshot', record) === 'csi'
          ? [{ from: [resourceKey('share', record.share_id)], evidence: 'CSI snapshot of' }]
          : [],
      links: linksTo('uses', 'share', [record.share_id]),
      holdsData: true,
      usage: { diskGb: record.size },
      purpose: { type: 'copy', copyOf: resourceKey('share', record.share_id) },
      data: {},
    })),
  actions: (api, cloud) =>
    storedActions<ShareSnapshot>(api, cloud, STORE, {
      describe: (fresh) => freshFacts('share-snapshot', fresh, readClaims('share-snapshot', fresh)),
    }),
};
