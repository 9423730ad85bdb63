import { copyWith, type FreshFacts, type Resource, resourceKey } from 'cloudreap/plugin';
import { readProjectId, type Subnet } from '../client/records.ts';
import { readClaims } from '../marks/claims.ts';
import { readCommonFacts } from '../marks/facts.ts';
import { findMissingTag } from '../marks/producers.ts';
import type { Cloud, Scan } from '../scan/context.ts';
import type { Listings } from '../scan/listings.ts';
import { isOfferedToOthers } from '../scan/topology.ts';
import { idleIf, linkTo, type OpenStackKind, requireListings } from './shared/kind.ts';
import {
  createNeutronActions,
  describeFreshWithRevision,
  listOwn,
  type NeutronData,
  show,
  SUBNETS,
} from './shared/neutron.ts';

export const subnet: OpenStackKind<NeutronData> = {
  name: 'subnet',
  service: 'network',
  lists: { subnet: list },
  describe: (listings) => listings.all('subnet').map((record) => describe(listings, record)),
  actions: (_api, cloud) =>
    createNeutronActions<Subnet>(cloud, SUBNETS, (fresh) => [describeFreshSubnet(cloud, fresh)]),
};

export function describeFreshSubnet({ projectId }: Cloud, record: Subnet): FreshFacts<NeutronData> {
  return describeFreshWithRevision(
    'subnet',
    record,
    readProjectId(record) === projectId ? readClaims('subnet', record) : [],
  );
}

/** Another project's subnet on one of our networks would be deleted with the network, so it has to be listed too. */
async function list(scan: Scan): Promise<Subnet[]> {
  const own = await listOwn<Subnet>(scan, SUBNETS);
  const seen = new Set(own.map(({ id }) => id));
  const unseen = (await scan.awaitListing('network'))
    .flatMap(({ subnets = [] }) => subnets)
    .filter((id) => !seen.has(id));
  const others = await Promise.all(unseen.map((id) => show<Subnet>(scan.api, SUBNETS, id, scan.signal)));
  return [...own, ...others.flatMap((item) => item ?? [])];
}

function describe(listings: Listings, record: Subnet): Resource<NeutronData> {
  const network = listings.get('network', record.network_id);
  const inherits = [{ from: [resourceKey('network', record.network_id)], evidence: 'subnet of' }];
  return copyWith(readCommonFacts('subnet', record), {
    ...(readProjectId(record) === listings.projectId
      ? { claims: readClaims('subnet', record), inherits }
      : { claims: [], userTags: 'ignored' }),
    links: [
      ...linkTo('dies-with', 'network', [record.network_id]),
      ...linkTo('uses', 'subnet-pool', [record.subnetpool_id]),
    ],
    needs: requireListings({ network: true, port: true, 'share-network': true, 'vpn-endpoint-group': true }),
    missingMark: findMissingTag('subnet', record, network),
    idleUnlessUsed: idleIf(network && !isOfferedToOthers(network), 'nothing that is in use has an address on it'),
    data: { revision: record.revision_number },
  });
}
