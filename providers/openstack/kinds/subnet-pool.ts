import { copyWith } from 'cloudreap/plugin';
import { readClaims } from '../marks/claims.ts';
import { readCommonFacts } from '../marks/facts.ts';
import { findMissingTag } from '../marks/producers.ts';
import { idleIf, type OpenStackKind, requireListings } from './shared/kind.ts';
import {
  type Collection,
  createNeutronActions,
  describeFreshWithRevision,
  lacksExtension,
  listExtension,
  type NeutronData,
} from './shared/neutron.ts';

const SUBNET_POOLS: Collection = { kind: 'subnet-pool', path: 'subnetpools', key: 'subnetpool' };

export const subnetPool: OpenStackKind<NeutronData> = {
  name: 'subnet-pool',
  service: 'network',
  lists: {
    'subnet-pool': (scan) => listExtension(scan, SUBNET_POOLS, () => lacksExtension(scan, 'subnet_allocation')),
  },
  describe: (listings) =>
    listings.all('subnet-pool').map((record) =>
      copyWith(readCommonFacts('subnet-pool', record), {
        claims: readClaims('subnet-pool', record),
        links: [],
        needs: requireListings({ subnet: true }),
        missingMark: findMissingTag('subnet-pool', record),
        idleUnlessUsed: idleIf(!record.shared, 'no subnet that is in use was allocated from it'),
        data: { revision: record.revision_number },
      }),
    ),
  actions: (_api, cloud) =>
    createNeutronActions(cloud, SUBNET_POOLS, (fresh) => [
      describeFreshWithRevision('subnet-pool', fresh, readClaims('subnet-pool', fresh)),
    ]),
};
