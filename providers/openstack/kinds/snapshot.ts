import { type Resource, resourceKey } from 'cloudreap/plugin';
import type { Snapshot } from '../client/records.ts';
import { metadataClaims } from '../marks/claims.ts';
import { factsOf, freshFacts } from '../marks/facts.ts';
import { linksTo, type OpenStackKind } from './shared/kind.ts';
import { metadataLabeller } from './shared/labellers.ts';
import { metadataMarker } from './shared/metadata.ts';
import {
  CINDER_CLUSTER_KEY,
  CINDER_CSI_DESCRIPTION,
  type LastRead,
  listStored,
  type Store,
  storedActions,
} from './shared/storage.ts';

const STORE: Store = { scope: 'snapshot', plural: 'snapshots', singular: 'snapshot' };
const CSI_NAME = /^snapshot-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

export const snapshot: OpenStackKind<LastRead> = {
  name: 'snapshot',
  service: 'block-storage',
  lists: { snapshot: ({ api, cloud, signal }) => listStored<Snapshot>(api, cloud, STORE, signal) },
  describe: (listings) => listings.all('snapshot').map(describe),
  actions: (api, cloud) => ({
    ...storedActions<Snapshot>(api, cloud, STORE, {
      describe: (fresh) =>
        freshFacts('snapshot', fresh, metadataClaims(fresh.metadata, CINDER_CLUSTER_KEY, 'controller')),
    }),
    labeller: metadataLabeller(api, STORE.plural),
    mark: metadataMarker(api, STORE.plural, CINDER_CLUSTER_KEY),
  }),
};

function describe(record: Snapshot): Resource<LastRead> {
  const facts = factsOf('snapshot', record);
  const hasKey = record.metadata?.[CINDER_CLUSTER_KEY] !== undefined;
  const isCsi = hasKey || record.description === CINDER_CSI_DESCRIPTION || CSI_NAME.test(facts.name);
  return {
    ...facts,
    producer: isCsi ? 'cinder-csi' : facts.producer,
    claims: metadataClaims(record.metadata, CINDER_CLUSTER_KEY, 'controller'),
    inherits: isCsi ? [{ from: [resourceKey('volume', record.volume_id)], evidence: 'CSI snapshot of' }] : [],
    links: linksTo('uses', 'volume', [record.volume_id]),
    missingMark: isCsi && !hasKey ? `metadata ${CINDER_CLUSTER_KEY}` : undefined,
    holdsData: true,
    usage: { diskGb: record.size },
    purpose: { type: 'copy', copyOf: resourceKey('volume', record.volume_id) },
    data: {},
  };
}
