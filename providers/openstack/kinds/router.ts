import { type Claim, type Inheritance, resourceKey } from 'cloudreap/plugin';
import type { Router } from '../client/records.ts';
import { readClaims, readHints } from '../marks/claims.ts';
import { factsOf, freshFacts } from '../marks/facts.ts';
import { findMissingMark, listRouterClusters } from '../marks/producers.ts';
import type { Listings } from '../scan/listings.ts';
import { isRouterInterface, portsOfDevice } from '../scan/topology.ts';
import { linksTo, needs, type OpenStackKind } from './shared/kind.ts';
import { type Guard, lacksExtension, listExtension, neutronActions, ROUTERS } from './shared/neutron.ts';

export const router: OpenStackKind<Guard> = {
  name: 'router',
  service: 'network',
  lists: { router: (scan) => listExtension<Router>(scan, ROUTERS, () => lacksExtension(scan, 'router')) },
  describe: (listings) =>
    listings.all('router').map((record) => ({
      ...factsOf('router', record),
      claims: claimsOn(record),
      inherits: listInheritances(listings, record),
      links: linksTo('uses', 'network', [record.external_gateway_info?.network_id]),
      needs: needs({ port: true }),
      missingMark: findMissingMark('router', record),
      // Our own steps raise its revision, and Neutron goes on raising it for a while after them.
      data: {},
    })),
  actions: (_api, cloud) =>
    neutronActions<Router>(cloud, ROUTERS, (fresh) => [freshFacts('router', fresh, claimsOn(fresh))]),
};

function claimsOn(record: Router): Claim[] {
  return [...readClaims('router', record), ...readHints('router', record)];
}

/** An interface belongs to the owner of its subnet, so a router that also connects somebody else's inherits nothing. */
function listInheritances(listings: Listings, record: Router): Inheritance[] {
  const interfaces = portsOfDevice(listings, record.id).filter(isRouterInterface);
  const from = interfaces.map(({ id }) => resourceKey('router-interface', id));
  const evidence = 'named after the cluster, and has only';
  return from.length ? listRouterClusters(record).map((only) => ({ from, only, evidence, outlives: true })) : [];
}
