import { groupBy, type Resource, resourceKey } from 'cloudreap/plugin';
import type { Records } from '../client/records.ts';
import { indexBy, type Listings } from '../scan/listings.ts';
import { idleIf, linkFrom, linkTo, type OpenStackKind, requireListings } from './shared/kind.ts';
import { describeUntagged } from './shared/untagged.ts';
import { createVpnActions, IF_VPN_REFUSED, listInterfaces, listVpn, type VpnCollection } from './shared/vpn.ts';

const SERVICES: VpnCollection<'vpn-service'> = { kind: 'vpn-service', path: 'vpn/vpnservices', key: 'vpnservice' };

const findSubnetsByName = indexBy('subnet', ({ name }) => [name]);

export const vpnService: OpenStackKind = {
  name: 'vpn-service',
  service: 'network',
  lists: { 'vpn-service': (scan) => listVpn(scan, SERVICES) },
  ifRefused: IF_VPN_REFUSED,
  reusesListing: 'if-empty',
  describe: (listings) => listings.all('vpn-service').map((record) => describe(listings, record)),
  amend: adoptTransitSubnets,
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

/**
 * OVN's driver connects the router to a subnet of its own, which it puts in the user's project and deletes with the
 * router's last VPN service. See `make_transit_network` in
 * https://github.com/openstack/neutron-vpnaas/blob/master/neutron_vpnaas/services/vpn/service_drivers/ovn_ipsec.py
 */
function adoptTransitSubnets(listings: Listings, resources: readonly Resource[]): void {
  const parents = new Map<string, string[]>();
  for (const [router, services] of groupBy(listings.all('vpn-service'), ({ router_id }) => router_id)) {
    const subnets = findSubnetsByName(listings, `vpn-transit-subnet-${router}`).map(({ id }) => id);
    const ids = services.map(({ id }) => id);
    for (const id of subnets) parents.set(resourceKey('subnet', id), ids);
    for (const id of listInterfaces(listings, router, subnets)) parents.set(resourceKey('router-interface', id), ids);
  }
  for (const resource of parents.size ? resources : []) {
    // The driver also adds a route through that interface for each connection's peer, and removes it again.
    const services = parents.get(resource.kind === 'route' ? (resource.inherits?.[0]?.from[0] ?? '') : resource.key);
    if (services) Object.assign(resource, { automatic: true, links: linkTo('dies-with', 'vpn-service', services) });
  }
}
