import { copyWith, type FreshFacts, type Resource, resourceKey } from 'cloudreap/plugin';
import { type Api, path } from '../client/api.ts';
import { ignoreNotFound } from '../client/errors.ts';
import type { Port } from '../client/records.ts';
import { readOwnershipTags } from '../marks/claims.ts';
import { readCommonFacts, readFreshFacts } from '../marks/facts.ts';
import type { Listings } from '../scan/listings.ts';
import { findSubnetGateways, isOwnInterface, listSubnetIds } from '../scan/topology.ts';
import { linkFrom, linkTo, type OpenStackKind, requireListings } from './shared/kind.ts';
import { listAll, PORT_FIELDS, PORTS, show } from './shared/neutron.ts';

interface Data {
  routerId: string;
  networkId: string;
  /** The subnets that use this interface as their gateway. */
  gatewayOf: string[];
}

export const routerInterface: OpenStackKind<Data> = {
  name: 'router-interface',
  service: 'network',
  describe: (listings) =>
    listings.all('port').flatMap((port) => (isOwnInterface(listings, port) ? [describe(listings, port)] : [])),
  actions: (api) => ({
    reread: (resource, { signal }) => reread(api, resource, signal),
    unguarded: true,
    async remove({ id, data }, { signal }): Promise<'gone'> {
      const call = {
        method: 'PUT',
        path: path`/routers/${data.routerId}/remove_router_interface`,
        body: { port_id: id },
      };
      await ignoreNotFound(api.call(call, signal));
      return 'gone';
    },
  }),
};

/** Neutron removes an interface even if running servers depend on it, so all ports on its network are re-read too. */
async function reread(api: Api, { id, key, data }: Resource<Data>, signal: AbortSignal): Promise<FreshFacts<Data>[]> {
  const ports = await listAll<Port>({ api, signal }, PORTS, { network_id: data.networkId, fields: PORT_FIELDS });
  const fresh = ports.find((port) => port.id === id) ?? (await show<Port>(api, PORTS, id, signal));
  if (fresh?.device_id !== data.routerId) return [];
  const users = ports.filter(
    (port) =>
      port.device_id &&
      !port.device_owner?.startsWith('network:') &&
      listSubnetIds(port).some((subnet) => data.gatewayOf.includes(subnet)),
  );
  const links = linkFrom(
    'port',
    users.map((port) => port.id),
    'keeps',
    key,
  );
  return [{ ...readFreshFacts('router-interface', fresh, readOwnershipTags('port', fresh), links), name: undefined }];
}

/**
 * An interface belongs to the owner of its subnet, or else to the owner of its router. So only the cluster's subnets
 * are detached from a user's router.
 */
function describe(listings: Listings, port: Port): Resource<Data> {
  const facts = readCommonFacts('router-interface', port);
  const routerId = port.device_id ?? '';
  const subnets = listSubnetIds(port);
  return copyWith(facts, {
    name: `to ${subnets.map((id) => listings.get('subnet', id)?.name || id).join(', ')}`,
    host: resourceKey('router', routerId),
    claims: readOwnershipTags('port', port),
    inherits: [
      { from: subnets.map((id) => resourceKey('subnet', id)), evidence: 'connects' },
      { from: [resourceKey('router', routerId)], evidence: 'interface of' },
    ],
    links: [
      ...linkTo('uses', 'router', [routerId]),
      ...linkTo('uses', 'subnet', subnets),
      ...linkTo('uses', 'network', [port.network_id]),
      ...linkFrom('subnet', subnets, 'keeps', facts.key, { sameCluster: true }),
    ],
    needs: requireListings({
      router: true,
      subnet: true,
      network: true,
      'floating-ip': true,
      'port-forwarding': true,
      'vpn-service': true,
      'vpn-connection': true,
    }),
    data: {
      routerId,
      networkId: port.network_id,
      gatewayOf: subnets.filter((id) => findSubnetGateways(listings, id).includes(port.id)),
    },
  });
}
