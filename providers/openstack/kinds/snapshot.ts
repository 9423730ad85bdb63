import { copyWith, type Resource, resourceKey } from 'cloudreap/plugin';
import type { Snapshot } from '../client/records.ts';
import { readClaims } from '../marks/claims.ts';
import { readCommonFacts, readFreshFacts } from '../marks/facts.ts';
import { findMissingTag, findStorageDriver } from '../marks/producers.ts';
import { indexBy, type Listings } from '../scan/listings.ts';
import { idleIf, linkTo, type OpenStackKind } from './shared/kind.ts';
import { createMetadataLabeller } from './shared/labellers.ts';
import { createMetadataMarker } from './shared/metadata.ts';
import { createStorageActions, type LastRead, listStored, type Store } from './shared/storage.ts';

const STORE: Store = { scope: 'snapshot', plural: 'snapshots', singular: 'snapshot' };

const findVolumesFromSnapshot = indexBy('volume', (volume) => [volume.snapshot_id]);

export const snapshot: OpenStackKind<LastRead> = {
  name: 'snapshot',
  service: 'block-storage',
  lists: { snapshot: ({ api, cloud, signal }) => listStored<Snapshot>(api, cloud, STORE, signal) },
  describe: (listings) => listings.all('snapshot').map((record) => describe(listings, record)),
  actions: (api, cloud) => ({
    ...createStorageActions<Snapshot>(api, cloud, STORE, {
      describe: (fresh) => readFreshFacts('snapshot', fresh, readClaims('snapshot', fresh)),
    }),
    labeller: createMetadataLabeller(api, STORE.plural),
    mark: createMetadataMarker(api, STORE.plural, 'snapshot'),
  }),
};

function describe(listings: Listings, record: Snapshot): Resource<LastRead> {
  const facts = readCommonFacts('snapshot', record);
  const isCsi = findStorageDriver('snapshot', record) === 'csi';
  return copyWith(facts, {
    claims: readClaims('snapshot', record),
    inherits: isCsi ? [{ from: [resourceKey('volume', record.volume_id)], evidence: 'CSI snapshot of' }] : [],
    links: linkTo('uses', 'volume', [record.volume_id]),
    missingMark: findMissingTag('snapshot', record),
    holdsData: true,
    idleUnlessUsed: idleIf(
      listings.has('volume'),
      'neither its volume nor a volume that was created from it is in use',
      [record.volume_id, ...findVolumesFromSnapshot(listings, record.id).map(({ id }) => id)].map((id) =>
        resourceKey('volume', id),
      ),
    ),
    usage: { diskGb: record.size },
    purpose: { type: 'copy', copyOf: resourceKey('volume', record.volume_id) },
    data: {},
  });
}
