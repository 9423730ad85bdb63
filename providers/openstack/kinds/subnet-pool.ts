import type { Claim } from 'cloudreap/plugin';
import type { BaseRecord } from '../client/records.ts';
import { factsOf } from '../marks/facts.ts';
import { namesLike } from '../marks/names.ts';
import { missingClusterTag } from '../marks/producers.ts';
import { needs, type OpenStackKind } from './shared/kind.ts';
import {
  type Collection,
  type Guard,
  guardedFacts,
  lacksExtension,
  listExtension,
  neutronActions,
  neutronClaims,
} from './shared/neutron.ts';

const SUBNET_POOLS: Collection = { path: 'subnetpools', key: 'subnetpool' };

export const subnetPool: OpenStackKind<Guard> = {
  name: 'subnet-pool',
  service: 'network',
  lists: {
    'subnet-pool': (scan) => listExtension(scan, SUBNET_POOLS, () => lacksExtension(scan, 'subnet_allocation')),
  },
  describe: (listings) =>
    listings.all('subnet-pool').map((record) => ({
      ...factsOf('subnet-pool', record),
      claims: claimsOn(record),
      links: [],
      needs: needs({ subnet: true }),
      missingMark: missingClusterTag(record),
      data: { revision: record.revision_number },
    })),
  actions: (_api, cloud) =>
    neutronActions(cloud, SUBNET_POOLS, (fresh) => [guardedFacts('subnet-pool', fresh, claimsOn(fresh))]),
};

function claimsOn(record: BaseRecord): Claim[] {
  return [...neutronClaims(record), ...namesLike(record, /^kuryr-pod-subnetpool$/)];
}
