import { readClaims } from '../marks/claims.ts';
import { factsOf } from '../marks/facts.ts';
import { findMissingMark } from '../marks/producers.ts';
import { needs, type OpenStackKind } from './shared/kind.ts';
import {
  type Collection,
  type Guard,
  guardedFacts,
  lacksExtension,
  listExtension,
  neutronActions,
} from './shared/neutron.ts';

const SUBNET_POOLS: Collection = { kind: 'subnet-pool', path: 'subnetpools', key: 'subnetpool' };

export const subnetPool: OpenStackKind<Guard> = {
  name: 'subnet-pool',
  service: 'network',
  lists: {
    'subnet-pool': (scan) => listExtension(scan, SUBNET_POOLS, () => lacksExtension(scan, 'subnet_allocation')),
  },
  describe: (listings) =>
    listings.all('subnet-pool').map((record) => ({
      ...factsOf('subnet-pool', record),
      claims: readClaims('subnet-pool', record),
      links: [],
      needs: needs({ subnet: true }),
      missingMark: findMissingMark('subnet-pool', record),
      data: { revision: record.revision_number },
    })),
  actions: (_api, cloud) =>
    neutronActions(cloud, SUBNET_POOLS, (fresh) => [
      guardedFacts('subnet-pool', fresh, readClaims('subnet-pool', fresh)),
    ]),
};
