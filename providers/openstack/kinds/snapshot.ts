import { type Resource, resourceKey } from 'cloudreap/plugin';
import type { Snapshot } from '../client/records.ts';
import { readClaims } from '../marks/claims.ts';
import { factsOf, freshFacts } from '../marks/facts.ts';
import { findMissingMark, findStorageDriver } from '../marks/producers.ts';
import { linksTo, type OpenStackKind } from './shared/kind.ts';
import { metadataLabeller } from './shared/labellers.ts';
import { metadataMarker } from './shared/metadata.ts';
import { type LastRead, listStored, type Store, storedActions } from './shared/storage.ts';

const STORE: Store = { scope: 'snapshot', plural: 'snapshots', singular: 'snapshot' };

export const snapshot: OpenStackKind<LastRead> = {
  name: 'snapshot',
  service: 'block-storage',
  lists: { snapshot: ({ api, cloud, signal }) => listStored<Snapshot>(api, cloud, STORE, signal) },
  describe: (listings) => listings.all('snapshot').map(describe),
  actions: (api, cloud) => ({
    ...storedActions<Snapshot>(api, cloud, STORE, {
      describe: (fresh) => freshFacts('snapshot', fresh, readClaims('snapshot', fresh)),
    }),
    labeller: metadataLabeller(api, STORE.plural),
    mark: metadataMarker(api, STORE.plural, 'snapshot'),
  }),
};

function describe(record: Snapshot): Resource<LastRead> {
  const facts = factsOf('snapshot', record);
  const isCsi = findStorageDriver('snapshot', record) === 'csi';
  return {
    ...facts,
    claims: readClaims('snapshot', record),
    inherits: isCsi ? [{ from: [resourceKey('volume', record.volume_id)], evidence: 'CSI snapshot of' }] : [],
    links: linksTo('uses', 'volume', [record.volume_id]),
    missingMark: findMissingMark('snapshot', record),
    holdsData: true,
    usage: { diskGb: record.size },
    purpose: { type: 'copy', copyOf: resourceKey('volume', record.volume_id) },
    data: {},
  };
}
