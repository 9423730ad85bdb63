import { type Actions, copyWith, type Resource, resourceKey } from 'cloudreap/plugin';
import type { Api } from '../client/api.ts';
import type { Network, Subnet } from '../client/records.ts';
import { readClaims, readHints } from '../marks/claims.ts';
import { readCommonFacts } from '../marks/facts.ts';
import { findMissingTag } from '../marks/producers.ts';
import type { Cloud } from '../scan/context.ts';
import { isOfferedToOthers } from '../scan/topology.ts';
import { idleIf, linkFrom, linkTo, type OpenStackKind, requireListings } from './shared/kind.ts';
import {
  createBatchReader,
  createNeutronActions,
  describeFreshWithRevision,
  listOwn,
  NETWORKS,
  type NeutronData,
  SUBNETS,
} from './shared/neutron.ts';
import { describeFreshSubnet } from './subnet.ts';

export const network: OpenStackKind<NeutronData> = {
  name: 'network',
  service: 'network',
  lists: { network: (scan) => listOwn<Network>(scan, NETWORKS) },
  describe: (listings) => listings.all('network').map(describe),
  actions: createActions,
};

function describe(record: Network): Resource<NeutronData> {
  return copyWith(readCommonFacts('network', record), {
    claims: [...readClaims('network', record), ...readHints('network', record)],
    links: linkTo('keeps', 'subnet', record.subnets, { sameCluster: true }),
    needs: requireListings({ subnet: true, port: true }),
    missingMark: findMissingTag('network', record),
    idleUnlessUsed: idleIf(!isOfferedToOthers(record), 'nothing that is in use is connected to it'),
    role: 'network',
    data: { revision: record.revision_number },
  });
}

/** Deleting a network deletes its subnets. Its revision does not cover their tags, so the subnets are re-read too. */
function createActions(_api: Api, cloud: Cloud): Actions<NeutronData> {
  const readSubnet = createBatchReader<Subnet>(cloud, SUBNETS);
  const plain = createNeutronActions<Network>(cloud, NETWORKS, async (fresh, { cascade }) => {
    const { id, subnets: ids = [] } = fresh;
    const subnets = cascade ? await Promise.all(ids.map(readSubnet)) : [];
    const links = linkFrom('subnet', cascade ? ids : [], 'dies-with', resourceKey('network', id));
    return [
      describeFreshWithRevision('network', fresh, readClaims('network', fresh), links),
      ...subnets.flatMap((subnet) => (subnet ? describeFreshSubnet(cloud, subnet) : [])),
    ];
  });
  return { ...plain, isConditional: undefined, role: 'network' };
}
