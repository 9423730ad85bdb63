import { copyWith, type Resource, resourceKey } from 'cloudreap/plugin';
import type { FloatingIp } from '../client/records.ts';
import { listBorrowingTags } from '../marks/borrowing.ts';
import { buildAttachmentFacts } from '../marks/facts.ts';
import type { Listings } from '../scan/listings.ts';
import { findBorrowersOfPort, findInterfacesBetween } from '../scan/topology.ts';
import { linkFrom, linkTo, type OpenStackKind, TARGETED_REMOVAL } from './shared/kind.ts';
import { FLOATING_IPS, show, update } from './shared/neutron.ts';

interface Data {
  addressId: string;
  portId: string;
}

/**
 * The association of a floating IP with a port. It belongs to the cluster that owns the port, so a user's floating IP
 * is disassociated and never released.
 */
export const addressBinding: OpenStackKind<Data> = {
  name: 'address-binding',
  service: 'network',
  describe: (listings) =>
    listings
      .all('floating-ip')
      .flatMap((address) => (address.port_id ? [describe(listings, address, address.port_id)] : [])),
  actions: (api) => ({
    ...TARGETED_REMOVAL,
    async remove({ data }, { signal }): Promise<'gone'> {
      const fresh = await show<FloatingIp>(api, FLOATING_IPS, data.addressId, signal);
      if (fresh?.port_id === data.portId) await update(api, FLOATING_IPS, fresh, { port_id: null }, signal);
      return 'gone';
    },
  }),
};

function describe(listings: Listings, address: FloatingIp, portId: string): Resource<Data> {
  const port = listings.get('port', portId);
  const facts = buildAttachmentFacts(
    'address-binding',
    `${address.id}:${portId}`,
    `to ${port?.name || portId}`,
    resourceKey('floating-ip', address.id),
  );
  const vipTags = port ? listBorrowingTags('port', port).map(({ tag }) => resourceKey('tag', `${portId}:${tag}`)) : [];
  const borrowers = findBorrowersOfPort(listings, port).map(({ id }) => id);
  const addressAndLoadBalancerKeys = borrowers.map((id) => [facts.host ?? '', resourceKey('load-balancer', id)]);
  return copyWith(facts, {
    inherits: [
      { from: [resourceKey('port', portId)], evidence: 'attaches a floating IP to' },
      { from: vipTags, evidence: 'attaches a floating IP to the port that has' },
      ...addressAndLoadBalancerKeys.map((from) => ({ from, evidence: 'uses a borrowed VIP port to connect' })),
    ],
    links: [
      ...linkTo('dies-with', 'floating-ip', [address.id]),
      // If a port's deletion ends the association, Neutron also withdraws the floating IP's own DNS record, and from then
      // on fails to delete that floating IP. See `disassociate_floatingips` in
      // https://github.com/openstack/neutron/blob/stable/2025.1/neutron/db/l3_db.py
      ...linkTo(address.dns_name || port?.dns_name ? 'uses' : 'dies-with', 'port', [portId]),
      ...linkFrom(
        'port',
        [portId],
        'keeps',
        facts.key,
        vipTags.length || borrowers.length ? { sameCluster: true } : undefined,
      ),
      ...linkFrom('load-balancer', borrowers, 'keeps', facts.key),
      ...linkTo('uses', 'router', [address.router_id]),
      ...linkTo(
        'uses',
        'router-interface',
        findInterfacesBetween(listings, address.router_id, port, address.fixed_ip_address),
      ),
    ],
    data: { addressId: address.id, portId },
  });
}
