import { resourceKey } from 'cloudreap/plugin';
import type { ShareSnapshot } from '../client/records.ts';
import { readClaims } from '../marks/claims.ts';
import { readCommonFacts, readFreshFacts } from '../marks/facts.ts';
import { findStorageDriver } from '../marks/producers.ts';
import { linkTo, type OpenStackKind } from './shared/kind.ts';
import { createStorageActions, type LastRead, listStored, type Store } from './shared/storage.ts';

const STORE: Store = { scope: 'share-snapshot', plural: 'snapshots', singular: 'snapshot' };

/**
 * The CSI driver records no cluster on a snapshot. It belongs to its share's cluster, unless cloudreap has tagged it.
 */
export const shareSnapshot: OpenStackKind<LastRead> = {
  name: 'share-snapshot',
  service: 'shared-file-system',
  lists: { 'share-snapshot': ({ api, cloud, signal }) => listStored<ShareSnapshot>(api, cloud, STORE, signal) },
  describe: (listings) =>
    listings.all('share-snapshot').map((record) => ({
      ...readCommonFacts('share-snapshot', record),
      claims: readClaims('share-snapshot', record),
      inherits:
        findStorageDriver('share-snapshot', record) === 'csi'
          ? [{ from: [resourceKey('share', record.share_id)], evidence: 'CSI snapshot of' }]
          : [],
      links: linkTo('uses', 'share', [record.share_id]),
      holdsData: true,
      usage: { diskGb: record.size },
      purpose: { type: 'copy', copyOf: resourceKey('share', record.share_id) },
      data: {},
    })),
  actions: (api, cloud) =>
    createStorageActions<ShareSnapshot>(api, cloud, STORE, {
      describe: (fresh) => readFreshFacts('share-snapshot', fresh, readClaims('share-snapshot', fresh)),
    }),
};
