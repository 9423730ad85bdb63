// This file has what the kinds of Neutron's VPNaaS extension share. For what Neutron refuses while they exist, see
// https://github.com/openstack/neutron-vpnaas/blob/master/neutron_vpnaas/db/vpn/vpn_db.py
import type { Actions } from 'cloudreap/plugin';
import type { Api } from '../../client/api.ts';
import type { Records } from '../../client/records.ts';
import type { Scan } from '../../scan/context.ts';
import type { Listings } from '../../scan/listings.ts';
import { findPortsOfDevice, isRouterInterface, listSubnetIds } from '../../scan/topology.ts';
import { type Collection, lacksExtension, listOwn } from './neutron.ts';
import { createUntaggedActions, describeUntagged } from './untagged.ts';

declare module '../../client/records.ts' {
  interface Records {
    'vpn-service': BaseRecord & { router_id: string; subnet_id?: string | null };
    'vpn-connection': BaseRecord & {
      vpnservice_id: string;
      local_ep_group_id?: string | null;
      peer_ep_group_id?: string | null;
    };
    'vpn-endpoint-group': BaseRecord & { type: string; endpoints?: string[] };
  }
}

type VpnKind = 'vpn-service' | 'vpn-connection' | 'vpn-endpoint-group';

export interface VpnCollection<Kind extends VpnKind> extends Collection {
  kind: Kind;
}

export const IF_VPN_REFUSED = "Neutron may refuse to delete a cluster's router or subnet that a VPN uses";

/** Most clouds lack the extension, and one request for each session shows that. */
export async function listVpn<Kind extends VpnKind>(
  scan: Scan,
  collection: VpnCollection<Kind>,
): Promise<Records[Kind][] | undefined> {
  return (await lacksExtension(scan, 'vpnaas')) ? undefined : listOwn(scan, collection);
}

export function createVpnActions<Kind extends VpnKind>(api: Api, { kind, path, key }: VpnCollection<Kind>): Actions {
  return createUntaggedActions<Records[Kind]>(api, `/${path}`, key, (fresh) => describeUntagged(kind, fresh));
}

export function listGroupSubnets(group: Records['vpn-endpoint-group'] | undefined): string[] {
  return group?.type === 'subnet' ? (group.endpoints ?? []) : [];
}

/** Lists the ids of the router's interfaces on these subnets. */
export function listInterfaces(listings: Listings, router: string | undefined, subnets: readonly string[]): string[] {
  return findPortsOfDevice(listings, router)
    .filter((port) => isRouterInterface(port) && listSubnetIds(port).some((id) => subnets.includes(id)))
    .map(({ id }) => id);
}
