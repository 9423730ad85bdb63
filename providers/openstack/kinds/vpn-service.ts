import { type Resource, resourceKey } from 'cloudreap/plugin';
import type { Records } from '../client/records.ts';
import type { Listings } from '../scan/listings.ts';
import { idleIf, linkFrom, linkTo, type OpenStackKind, requireListings } from './shared/kind.ts';
import { describeUntagged } from './shared/untagged.ts';
import { createVpnActions, IF_VPN_REFUSED, listInterfaces, listVpn, type VpnCollection } from './shared/vpn.ts';

const SERVICES: VpnCollection<'vpn-service'> = { kind: 'vpn-service', path: 'vpn/vpnservices', key: 'vpnservice' };

export const vpnService: OpenStackKind = {
  name: 'vpn-service',
  service: 'network',
  lists: { 'vpn-service': (scan) => listVpn(scan, SERVICES) },
  ifRefused: IF_VPN_REFUSED,
  describe: (listings) => listings.all('vpn-service').map((record) => describe(listings, record)),
  actions: (api) => createVpnActions(api, SERVICES),
};

/** A VPN service cannot exist without its router. If the router has to stay, whatever is behind it keeps its VPN. */
function describe(listings: Listings, record: Records['vpn-service']): Resource {
  const resource = describeUntagged('vpn-service', record);
  const subnets = record.subnet_id ? [record.subnet_id] : [];
  const from = [resourceKey('router', record.router_id), ...subnets.map((id) => resourceKey('subnet', id))];
  return {
    ...resource,
    inherits: [{ from, evidence: 'VPN service of' }],
    links: [
      ...linkTo('uses', 'router', [record.router_id]),
      ...linkTo('uses', 'subnet', subnets),
      ...linkTo('uses', 'router-interface', listInterfaces(listings, record.router_id, subnets)),
      ...linkFrom('router', [record.router_id], 'keeps', resource.key, { sameCluster: true }),
    ],
    idleUnlessUsed: idleIf(listings.has('vpn-connection'), 'it has no connection'),
    needs: requireListings({ 'vpn-connection': true, port: true }),
  };
}
