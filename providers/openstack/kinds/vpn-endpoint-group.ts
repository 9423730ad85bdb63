import { type Resource, resourceKey } from 'cloudreap/plugin';
import type { Records } from '../client/records.ts';
import type { Listings } from '../scan/listings.ts';
import { idleIf, linkFrom, linkTo, type OpenStackKind, requireListings } from './shared/kind.ts';
import { describeUntagged } from './shared/untagged.ts';
import { createVpnActions, IF_VPN_REFUSED, listGroupSubnets, listVpn, type VpnCollection } from './shared/vpn.ts';

const GROUPS: VpnCollection<'vpn-endpoint-group'> = {
  kind: 'vpn-endpoint-group',
  path: 'vpn/endpoint-groups',
  key: 'endpoint_group',
};

export const vpnEndpointGroup: OpenStackKind = {
  name: 'vpn-endpoint-group',
  service: 'network',
  lists: { 'vpn-endpoint-group': (scan) => listVpn(scan, GROUPS) },
  ifRefused: IF_VPN_REFUSED,
  reusesListing: 'if-empty',
  describe: (listings) => listings.all('vpn-endpoint-group').map((record) => describe(listings, record)),
  actions: (api) => createVpnActions(api, GROUPS),
};

/** A group of the peer's address ranges blocks nothing, and may serve the next cluster, so it has no owner. */
function describe(listings: Listings, record: Records['vpn-endpoint-group']): Resource {
  const resource = describeUntagged('vpn-endpoint-group', record);
  const subnets = listGroupSubnets(record);
  return {
    ...resource,
    inherits: [{ from: subnets.map((id) => resourceKey('subnet', id)), evidence: 'it has no endpoints other than' }],
    links: [
      ...linkTo('uses', 'subnet', subnets),
      ...linkFrom('subnet', subnets, 'keeps', resource.key, { sameCluster: true }),
    ],
    idleUnlessUsed: idleIf(
      listings.has('vpn-service') && !listings.refused.has('vpn-connection'),
      'no connection uses it',
    ),
    needs: requireListings({ 'vpn-service': true, 'vpn-connection': true }),
  };
}
