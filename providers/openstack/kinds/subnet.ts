import { type FreshFacts, type Resource, resourceKey } from 'cloudreap/plugin';
import { projectOf, type Subnet } from '../client/records.ts';
import { readClaims } from '../marks/claims.ts';
import { factsOf } from '../marks/facts.ts';
import { findMissingMark } from '../marks/producers.ts';
import type { Cloud, Scan } from '../scan/context.ts';
import type { Listings } from '../scan/listings.ts';
import { linksTo, needs, type OpenStackKind } from './shared/kind.ts';
import { type Guard, guardedFacts, listOwn, neutronActions, show, SUBNETS } from './shared/neutron.ts';

export const subnet: OpenStackKind<Guard> = {
  name: 'subnet',
  service: 'network',
  lists: { subnet: list },
  describe: (listings) => listings.all('subnet').map((record) => describe(listings, record)),
  actions: (_api, cloud) => neutronActions<Subnet>(cloud, SUBNETS, (fresh) => [freshSubnet(cloud, fresh)]),
};

export function freshSubnet({ projectId }: Cloud, record: Subnet): FreshFacts<Guard> {
  return guardedFacts('subnet', record, projectOf(record) === projectId ? readClaims('subnet', record) : []);
}

/** Another project's subnet on one of our networks would die with it, so it has to be seen too. */
async function list(scan: Scan): Promise<Subnet[]> {
  const own = await listOwn<Subnet>(scan, SUBNETS);
  const seen = new Set(own.map(({ id }) => id));
  const unseen = (await scan.listed('network')).flatMap(({ subnets = [] }) => subnets).filter((id) => !seen.has(id));
  const others = await Promise.all(unseen.map((id) => show<Subnet>(scan.api, SUBNETS, id, scan.signal)));
  return [...own, ...others.flatMap((item) => item ?? [])];
}

function describe(listings: Listings, record: Subnet): Resource<Guard> {
  const inherits = [{ from: [resourceKey('network', record.network_id)], evidence: 'subnet of' }];
  return {
    ...factsOf('subnet', record),
    ...(projectOf(record) === listings.projectId
      ? { claims: readClaims('subnet', record), inherits }
      : { claims: [], userTags: 'ignored' }),
    links: [
      ...linksTo('dies-with', 'network', [record.network_id]),
      ...linksTo('uses', 'subnet-pool', [record.subnetpool_id]),
    ],
    needs: needs({ network: true, port: true }),
    missingMark: findMissingMark('subnet', record, listings.get('network', record.network_id)),
    data: { revision: record.revision_number },
  };
}
