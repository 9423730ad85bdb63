import { copyWith, hasStatus, type Resource, resourceKey } from 'cloudreap/plugin';
import { type Api, path } from '../client/api.ts';
import type { Route, Router } from '../client/records.ts';
import { buildAttachmentFacts } from '../marks/facts.ts';
import type { Listings } from '../scan/listings.ts';
import { findPortsOfDevice, isInCidr, isRouterInterface, listSubnetIds } from '../scan/topology.ts';
import { linkTo, type OpenStackKind, requireListings, TARGETED_REMOVAL } from './shared/kind.ts';
import { ROUTERS, show, update } from './shared/neutron.ts';

interface Data {
  routerId: string;
  route: Route;
}

export const route: OpenStackKind<Data> = {
  name: 'route',
  service: 'network',
  describe: (listings) =>
    listings.all('router').flatMap((router) => (router.routes ?? []).map((entry) => describe(listings, router, entry))),
  actions: (api) => ({ ...TARGETED_REMOVAL, remove: ({ data }, { signal }) => remove(api, data, signal) }),
};

/** A route belongs to the owner of the interface that leads to its next hop, and is removed before that interface. */
function describe(listings: Listings, router: Router, { destination, nexthop }: Route): Resource<Data> {
  const host = resourceKey('router', router.id);
  const facts = buildAttachmentFacts(
    'route',
    `${router.id}:${destination}:${nexthop}`,
    `${destination} via ${nexthop}`,
    host,
  );
  const interfaces = findPortsOfDevice(listings, router.id).filter(isRouterInterface);
  const behind = interfaces.find((port) =>
    listSubnetIds(port).some((id) => isInCidr(listings.get('subnet', id)?.cidr, nexthop)),
  );
  const parent = behind ? resourceKey('router-interface', behind.id) : host;
  return copyWith(facts, {
    inherits: [{ from: [parent], evidence: behind ? 'route through' : 'route of' }],
    links: [
      { relation: 'uses', to: parent },
      { relation: 'keeps', from: parent, to: facts.key, sameCluster: true },
      // The next hop is external or on a subnet that is not visible, so the route is removed before all interfaces.
      ...(behind
        ? []
        : linkTo(
            'precedes',
            'router-interface',
            interfaces.map(({ id }) => id),
          )),
    ],
    needs: requireListings({ port: true, subnet: true }),
    data: { routerId: router.id, route: { destination, nexthop } },
  });
}

async function remove(api: Api, { routerId, route: entry }: Data, signal: AbortSignal): Promise<'gone'> {
  try {
    await api.call(
      { method: 'PUT', path: path`/routers/${routerId}/remove_extraroutes`, body: { router: { routes: [entry] } } },
      signal,
    );
  } catch (error) {
    if (!hasStatus(error, 404, 403)) throw error;
    // The atomic call is unavailable, so the remaining routes are written back, conditional on the revision just read.
    const fresh = await show<Router>(api, ROUTERS, routerId, signal);
    const routes = fresh?.routes?.filter(
      ({ destination, nexthop }) => destination !== entry.destination || nexthop !== entry.nexthop,
    );
    if (fresh && routes) await update(api, ROUTERS, fresh, { routes }, signal);
  }
  return 'gone';
}
