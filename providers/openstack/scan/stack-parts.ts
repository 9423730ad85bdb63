// This file matches the parts of a Heat stack with the resources of a scan.
import { resourceKey } from 'cloudreap/plugin';
import type { Part } from '../client/heat.ts';
import { parseIdFromRef } from '../client/paging.ts';
import type { Scope } from '../client/records.ts';
import type { Listings } from './listings.ts';
import { findPortsOfDevice, isRouterInterface, listSubnetIds } from './topology.ts';

/** The kind of each resource type. A part's id alone would not do: a volume attachment has the id of its volume. */
const KINDS: ReadonlyMap<string, Scope> = new Map([
  ['OS::Nova::Server', 'server'],
  ['OS::Nova::ServerGroup', 'server-group'],
  ['OS::Nova::KeyPair', 'key-pair'],
  ['OS::Neutron::Net', 'network'],
  ['OS::Neutron::ProviderNet', 'network'],
  ['OS::Neutron::Subnet', 'subnet'],
  ['OS::Neutron::SubnetPool', 'subnet-pool'],
  ['OS::Neutron::Router', 'router'],
  ['OS::Neutron::Port', 'port'],
  ['OS::Neutron::Trunk', 'trunk'],
  ['OS::Neutron::FloatingIP', 'floating-ip'],
  ['OS::Neutron::SecurityGroup', 'security-group'],
  ['OS::Neutron::VPNService', 'vpn-service'],
  ['OS::Neutron::IPsecSiteConnection', 'vpn-connection'],
  ['OS::Neutron::LBaaS::LoadBalancer', 'load-balancer'],
  ['OS::Octavia::LoadBalancer', 'load-balancer'],
  ['OS::Cinder::Volume', 'volume'],
  ['OS::Glance::WebImage', 'image'],
  ['OS::Swift::Container', 'container'],
  ['OS::Manila::Share', 'share'],
  ['OS::Manila::ShareNetwork', 'share-network'],
  ['OS::Barbican::Secret', 'secret'],
  ['OS::Designate::Zone', 'dns-zone'],
  ['OS::Designate::RecordSet', 'dns-record'],
]);
const ROUTER_INTERFACE = 'OS::Neutron::RouterInterface';
/** These types are Heat's own records, or settings of another resource. They hold nothing that could be lost. */
const SETTINGS = [
  /^OS::Heat::(?!Stack$)/,
  /^OS::(Octavia|Neutron::LBaaS)::(Listener|Pool|PoolMember|HealthMonitor|L7Policy|L7Rule)$/,
  /^OS::Neutron::(SecurityGroupRule|FloatingIPAssociation|ExtraRoute|ExtraRouteSet|IKEPolicy|IPsecPolicy)$/,
  /^OS::Cinder::VolumeAttachment$/,
];

/** The kinds of which a resource can be part of a stack. */
export const PART_KINDS: ReadonlySet<string> = new Set([...KINDS.values(), 'router-interface']);

export function isSetting({ type }: Part): boolean {
  return SETTINGS.some((pattern) => pattern.test(type));
}

/** Returns the listing that shows the part, or undefined if cloudreap does not know its type. */
export function findScope({ type }: Part): Scope | undefined {
  return type === ROUTER_INTERFACE ? 'port' : KINDS.get(type);
}

/** Returns the key of the part's resource, or undefined if the scan does not show it. */
export function findPartKey(listings: Listings, part: Part): string | undefined {
  if (part.type === ROUTER_INTERFACE) return findInterfaceKey(listings, part.physicalId);
  const scope = findScope(part) ?? findScopeById(listings, part);
  const id = scope === 'secret' ? parseIdFromRef(part.physicalId) : part.physicalId;
  return scope && listings.get(scope, id) ? resourceKey(scope, id) : undefined;
}

/** A type that cloudreap does not know may be an alias from a `resource_registry`, or an older name of a known type. */
function findScopeById(listings: Listings, part: Part): Scope | undefined {
  return isSetting(part) ? undefined : [...KINDS.values()].find((scope) => listings.get(scope, part.physicalId));
}

/** The id is `<router>:subnet_id=<subnet>` or `<router>:port_id=<port>`. Old releases wrote `<router>:<subnet>`. */
function findInterfaceKey(listings: Listings, physicalId: string): string | undefined {
  const [router, ...rest] = physicalId.split(/[:=]/);
  const end = rest.at(-1) ?? '';
  const port = findPortsOfDevice(listings, router).find(
    (one) => isRouterInterface(one) && (one.id === end || listSubnetIds(one).includes(end)),
  );
  return port && resourceKey('router-interface', port.id);
}
