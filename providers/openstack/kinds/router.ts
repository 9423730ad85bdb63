import { type Claim, copyWith, type Idleness, type Inheritance, type Link, resourceKey } from 'cloudreap/plugin';
import type { Api } from '../client/api.ts';
import type { Port, Router } from '../client/records.ts';
import { readClaims, readHints } from '../marks/claims.ts';
import { readCommonFacts, readFreshFacts } from '../marks/facts.ts';
import { findMissingTag, listRouterClusters } from '../marks/producers.ts';
import type { Listings } from '../scan/listings.ts';
import { findPortsOfDevice, isRouterInterface, listSubnetIds } from '../scan/topology.ts';
import { idleIf, linkFrom, linkTo, type OpenStackKind, requireListings } from './shared/kind.ts';
import {
  createNeutronActions,
  lacksExtension,
  listAll,
  listExtension,
  type NeutronData,
  PORT_FIELDS,
  PORTS,
  ROUTERS,
} from './shared/neutron.ts';

export const router: OpenStackKind<NeutronData> = {
  name: 'router',
  service: 'network',
  lists: { router: (scan) => listExtension<Router>(scan, ROUTERS, () => lacksExtension(scan, 'router')) },
  describe: (listings) =>
    listings.all('router').map((record) =>
      copyWith(readCommonFacts('router', record), {
        claims: readClaimsAndHints(record),
        inherits: listInheritances(listings, record),
        links: linkTo('uses', 'network', [record.external_gateway_info?.network_id]),
        needs: requireListings({ port: true, 'vpn-service': true }),
        missingMark: findMissingTag('router', record),
        idleUnlessUsed: describeIdleness(listings, record),
        // No revision is recorded, because earlier steps raise it, and Neutron keeps raising it for a while after them.
        data: {},
      }),
    ),
  actions: (api, cloud) =>
    createNeutronActions<Router>(cloud, ROUTERS, async (fresh, { cascade, signal }) => [
      readFreshFacts(
        'router',
        fresh,
        readClaimsAndHints(fresh),
        cascade ? await readInterfaceLinks(api, fresh, signal) : [],
      ),
    ]),
};

/** The users of another project's subnet are not listed, so a router that connects one counts as in use. */
function describeIdleness(listings: Listings, { id }: Router): Idleness | undefined {
  const subnets = findPortsOfDevice(listings, id).filter(isRouterInterface).flatMap(listSubnetIds);
  return idleIf(
    subnets.every((subnet) => listings.get('subnet', subnet)),
    subnets.length ? 'it connects only idle subnets' : 'it is not connected to any subnet',
    subnets.map((subnet) => resourceKey('subnet', subnet)),
  );
}

function readClaimsAndHints(record: Router): Claim[] {
  return [...readClaims('router', record), ...readHints('router', record)];
}

/**
 * On OVN, Neutron 2025.1 removes a router's gateway before it refuses to delete a router that has interfaces. The
 * refusal would cut off a subnet that was connected since the scan, so the delete must not even be sent.
 * See `_delete_router_remove_external_gateways` in https://github.com/openstack/neutron/blob/master/neutron/db/l3_extra_gws_db.py
 */
async function readInterfaceLinks(api: Api, { id }: Router, signal: AbortSignal): Promise<Link[]> {
  const ports = await listAll<Port>({ api, signal }, PORTS, { device_id: id, fields: PORT_FIELDS });
  const interfaces = ports.filter(isRouterInterface).map((port) => port.id);
  return linkFrom('router-interface', interfaces, 'uses', resourceKey('router', id));
}

/**
 * A router that is named after a cluster belongs to it only if all of its interfaces do. An interface belongs to the
 * owner of its subnet, so a router that also connects another owner's subnet is not claimed.
 */
function listInheritances(listings: Listings, record: Router): Inheritance[] {
  const interfaces = findPortsOfDevice(listings, record.id).filter(isRouterInterface);
  const from = interfaces.map(({ id }) => resourceKey('router-interface', id));
  const evidence = 'it is named after the cluster, and has no interfaces other than';
  return from.length ? listRouterClusters(record).map((only) => ({ from, only, evidence, outlives: true })) : [];
}
