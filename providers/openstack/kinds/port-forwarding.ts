import { copyWith, type Resource, resourceKey } from 'cloudreap/plugin';
import { path } from '../client/api.ts';
import { ignoreNotFound } from '../client/errors.ts';
import { listByMarker } from '../client/paging.ts';
import type { PortForwarding } from '../client/records.ts';
import { buildAttachmentFacts } from '../marks/facts.ts';
import type { Scan } from '../scan/context.ts';
import type { Listings } from '../scan/listings.ts';
import { findInterfacesBetween } from '../scan/topology.ts';
import { linkFrom, linkTo, type OpenStackKind, TARGETED_REMOVAL } from './shared/kind.ts';

interface Data {
  addressId: string;
}

export const portForwarding: OpenStackKind<Data> = {
  name: 'port-forwarding',
  service: 'network',
  lists: { 'port-forwarding': list },
  describe: (listings) => listings.all('port-forwarding').map((record) => describe(listings, record)),
  actions: (api) => ({
    ...TARGETED_REMOVAL,
    async remove({ id, data }, { signal }): Promise<'gone'> {
      await api.delete({ path: path`/floatingips/${data.addressId}/port_forwardings/${id}` }, signal);
      return 'gone';
    },
  }),
};

/** A floating IP with port forwardings has a router and no port, so only such addresses are queried. */
async function list({ api, signal, awaitListing }: Scan): Promise<PortForwarding[] | undefined> {
  const addresses = (await awaitListing('floating-ip')).filter((address) => address.router_id && !address.port_id);
  if (!addresses.length) return undefined;
  const lists = addresses.map(async ({ id }) => {
    const listing = { path: path`/floatingips/${id}/port_forwardings`, key: 'port_forwardings' };
    const records = (await ignoreNotFound(listByMarker<PortForwarding>(api, listing, signal))) ?? [];
    return records.map((record) => ({ ...record, floatingIpId: id }));
  });
  return (await Promise.all(lists)).flat();
}

function describe(listings: Listings, record: PortForwarding): Resource<Data> {
  const { floatingIpId: addressId, internal_port_id: portId, internal_ip_address: inside } = record;
  const name = `${record.protocol} ${record.external_port ?? record.external_port_range} to ${inside}`;
  const facts = buildAttachmentFacts('port-forwarding', record.id, name, resourceKey('floating-ip', addressId));
  const routerId = listings.get('floating-ip', addressId)?.router_id;
  return copyWith(facts, {
    inherits: [{ from: [resourceKey('port', portId)], evidence: 'forwards to' }],
    links: [
      ...linkTo('uses', 'floating-ip', [addressId]),
      ...linkFrom('port', [portId], 'keeps', facts.key),
      ...linkTo('uses', 'router', [routerId]),
      ...linkTo(
        'uses',
        'router-interface',
        findInterfacesBetween(listings, routerId, listings.get('port', portId), inside),
      ),
    ],
    data: { addressId },
  });
}
