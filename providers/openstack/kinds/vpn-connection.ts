import { type Resource, resourceKey } from 'cloudreap/plugin';
import type { Records } from '../client/records.ts';
import type { Listings } from '../scan/listings.ts';
import { linkFrom, linkTo, type OpenStackKind, requireListings } from './shared/kind.ts';
import { describeUntagged } from './shared/untagged.ts';
import {
  createVpnActions,
  IF_VPN_REFUSED,
  listGroupSubnets,
  listInterfaces,
  listVpn,
  type VpnCollection,
} from './shared/vpn.ts';

const CONNECTIONS: VpnCollection<'vpn-connection'> = {
  kind: 'vpn-connection',
  path: 'vpn/ipsec-site-connections',
  key: 'ipsec_site_connection',
};

/** An IPsec site connection. */
export const vpnConnection: OpenStackKind = {
  name: 'vpn-connection',
  service: 'network',
  lists: {
    'vpn-connection': async (scan) =>
      (await scan.awaitListing('vpn-service')).length ? listVpn(scan, CONNECTIONS) : undefined,
  },
  ifRefused: IF_VPN_REFUSED,
  describe: (listings) => listings.all('vpn-connection').map((record) => describe(listings, record)),
  actions: (api) => createVpnActions(api, CONNECTIONS),
};

/** A connection is the cluster's only if every local subnet that it serves is the cluster's too. */
function describe(listings: Listings, record: Records['vpn-connection']): Resource {
  const resource = describeUntagged('vpn-connection', record);
  const { vpnservice_id: service, local_ep_group_id: local, peer_ep_group_id: peer } = record;
  const subnets = listGroupSubnets(listings.get('vpn-endpoint-group', local));
  const router = listings.get('vpn-service', service)?.router_id;
  const from = [resourceKey('vpn-service', service), ...(local ? [resourceKey('vpn-endpoint-group', local)] : [])];
  return {
    ...resource,
    inherits: [{ from, evidence: 'connection of' }],
    links: [
      ...linkTo('uses', 'vpn-service', [service]),
      ...linkTo('uses', 'vpn-endpoint-group', [local, peer]),
      ...linkTo('uses', 'router-interface', listInterfaces(listings, router, subnets)),
      ...linkFrom('vpn-service', [service], 'keeps', resource.key, { sameCluster: true }),
    ],
    needs: requireListings({ 'vpn-endpoint-group': true, port: true }),
  };
}
