import {
  copyWith,
  type Idleness,
  type Inheritance,
  type Link,
  type Purpose,
  type Resource,
  resourceKey,
} from 'cloudreap/plugin';
import { type Port, readProjectId } from '../client/records.ts';
import { listBorrowingTags } from '../marks/borrowing.ts';
import { isLocal, readClaims, readHints } from '../marks/claims.ts';
import { readCommonFacts } from '../marks/facts.ts';
import { isControlPlane, isRecordedByManager, listMachinesOfPort } from '../marks/machines.ts';
import { findMissingTag, findReservingServer, isSpare } from '../marks/producers.ts';
import { findDeletedParent, findParents, isInternalPort } from '../scan/cloud-made.ts';
import type { Scan } from '../scan/context.ts';
import { type Derivation, indexBy, type Listings } from '../scan/listings.ts';
import { mayProveOwnership } from '../scan/machines.ts';
import { readVipLoadBalancerId } from '../scan/octavia-ports.ts';
import { isPortRenamed } from '../scan/part-names.ts';
import {
  findFloatingIpsOnPort,
  findLoadBalancersWithVip,
  findParentsOfSubport,
  findPortGateways,
  findServerOfPort,
  findTrunksOnParent,
  findTrunksWithSubport,
  isInCidr,
  isOwnInterface,
  isServerPort,
  listSubnetIds,
  TRUNK_IN_USE,
} from '../scan/topology.ts';
import { idleIf, linkFrom, linkTo, type OpenStackKind, requireListings } from './shared/kind.ts';
import {
  createNeutronActions,
  describeFreshWithRevision,
  listAll,
  listOwn,
  type NeutronData,
  PORT_FIELDS,
  PORTS,
  toListing,
} from './shared/neutron.ts';

const MAX_NETWORKS_PER_QUERY = 50;
const SUBPORT_IDLENESS: Idleness = { evidence: 'its trunk is not used by a running server' };
const SERVER_PORT_IDLENESS: Idleness = { evidence: 'its server is not running' };

const listAllowedAddresses = (record: Port): string[] =>
  (record.allowed_address_pairs ?? []).map(({ ip_address }) => ip_address.replace(/\/(32|128)$/, ''));
const findPortsAllowingAddress = indexBy('port', (record) =>
  listAllowedAddresses(record).map((pair) => `${record.network_id} ${pair.includes('/') ? 'range' : pair}`),
);
/**
 * A load balancer on the user's network may be known only through its members' ports. This looks for its VIP port,
 * which is visible even if Octavia is down.
 */
const hasLoadBalancerOnBorrowedNetwork: Derivation<boolean> = (listings) =>
  listings.all('port').some((record) => {
    const network = listings.get('network', record.network_id);
    return readVipLoadBalancerId(record) !== undefined && !(network && readClaims('network', network).length);
  });

export const port: OpenStackKind<NeutronData> = {
  name: 'port',
  service: 'network',
  reportsIdle: true,
  lists: { port: list },
  describe: (listings) =>
    listings
      .all('port')
      .filter((record) => !isInternalPort(record) && !isOwnInterface(listings, record))
      .map((record) => describe(listings, record)),
  // Neutron deletes a port even if a running server uses it, so a new binding has to stop the deletion.
  actions: (_api, cloud) =>
    createNeutronActions<Port>(cloud, PORTS, (fresh) => {
      const claims = readProjectId(fresh) === cloud.projectId ? readClaims('port', fresh) : [];
      const lent = listBorrowingTags('port', fresh).map(({ tag }) => `${fresh.id}:${tag}`);
      const links = [
        ...linkTo('precedes', 'server', [fresh.device_id]),
        ...linkFrom('tag', lent, 'dies-with', resourceKey('port', fresh.id)),
      ];
      return [describeFreshWithRevision('port', fresh, claims, links)];
    }),
};

/**
 * Another project's port on one of our networks prevents that network's deletion. A member's listing includes such
 * ports anyway, but an admin's listing is filtered by project, so they are requested by network.
 */
async function list(scan: Scan): Promise<Port[]> {
  if (!scan.cloud.isAdmin) return listAll<Port>(scan, PORTS, { fields: PORT_FIELDS });
  const networks = (await scan.awaitListing('network')).map(({ id }) => id);
  const listings = [listOwn<Port>(scan, PORTS, { fields: PORT_FIELDS })];
  const byNetwork = scan.cloud.lister.sharedListings?.listGrouped<Port>(
    scan.api,
    toListing(PORTS, { fields: PORT_FIELDS }),
    'network_id',
  );
  if (byNetwork) {
    listings.push(byNetwork.then((ports) => networks.flatMap((id) => ports.get(id) ?? [])));
  } else {
    for (let start = 0; start < networks.length; start += MAX_NETWORKS_PER_QUERY) {
      const ids = networks.slice(start, start + MAX_NETWORKS_PER_QUERY);
      listings.push(listAll(scan, PORTS, { fields: PORT_FIELDS, network_id: ids }));
    }
  }
  return [...new Map((await Promise.all(listings)).flat().map((record) => [record.id, record])).values()];
}

function describe(listings: Listings, record: Port): Resource<NeutronData> {
  const facts = readCommonFacts('port', record);
  const parents = findParents(listings, record);
  const server = findServerOfPort(listings, record);
  const inTrunk =
    Boolean(record.trunk_details) ||
    record.device_owner === 'trunk:subport' ||
    findParentsOfSubport(listings, record.id).length > 0 ||
    findTrunks(listings, record).length > 0;
  const isOwn = readProjectId(record) === listings.projectId;
  const isUsers = isOwn && !record.device_owner?.startsWith('network:');
  const isOrdinary = !parents && isUsers;
  const claims = isOrdinary ? readClaims('port', record) : [];
  const isBorrowed = listBorrowingTags('port', record).length > 0;
  const isEgress = findReservingServer(record) !== undefined;
  const vanished = findDeletedParent(listings, record);
  const hasUnseenServer = isServerPort(record) && !server;
  const unboundReason =
    isOrdinary && !inTrunk && isIdle(listings, record) ? 'it is not attached to anything' : undefined;
  const hasLocalName = isLocal(claims);
  // After a failed boot, this port is the only evidence of which cluster owns the server and its root volume.
  const isOwnershipEvidence = mayProveOwnership(record);
  return copyWith(facts, {
    claims: isOrdinary ? [...claims, ...readHints('port', record)] : [],
    userTags: isUsers ? undefined : 'ignored',
    inherits: isOrdinary && !isBorrowed ? listInheritances(listings, record) : undefined,
    links: [
      ...listLinks(listings, record, facts.key, isBorrowed),
      ...(parents ?? []).map((to): Link => ({ relation: 'dies-with', to })),
    ],
    automatic: parents !== undefined,
    // The port counts as an occupant of its network if its server or load balancer is not visible to this login.
    occupant: parents
      ? !parents.some((key) => isListed(listings, key))
      : hasUnseenServer && !(vanished && !mayBeInUse(record)),
    needs: requireListings({
      server: hasUnseenServer || isOwnershipEvidence || (!claims.length && !server),
      volume: isOwnershipEvidence,
      trunk: inTrunk || vanished === 'trunk',
      // A Service's group may be known only by the ports that use it.
      'security-group': record.security_groups?.length,
      network: hasLocalName,
      subnet: hasLocalName,
      'load-balancer':
        vanished === 'load-balancer' || (isOrdinary && listings.derive(hasLoadBalancerOnBorrowedNetwork)),
      member: isOrdinary,
    }),
    missingMark:
      isOrdinary && !isEgress
        ? findMissingTag('port', record, server ?? findTrunksWithSubport(listings, record.id)[0])
        : undefined,
    idle: vanished ? `its ${vanished} does not exist` : unboundReason,
    idleUnlessUsed: isOrdinary ? describeIdleness(listings, record) : undefined,
    // Unbinding a port updates it.
    idleSince: unboundReason && facts.changedAt,
    urgent: isControlPlane(server?.name),
    purpose:
      isOrdinary && !isBorrowed && !isEgress && !isSpare('port', record)
        ? describePurpose(listings, record)
        : undefined,
    // Deleting a trunk raises its ports' revisions, so none is recorded. Until then, Neutron refuses to delete them.
    data: { revision: inTrunk ? undefined : record.revision_number, ...(!isOwn && { isInOtherProject: true }) },
  });
}

function describeIdleness(listings: Listings, record: Port): Idleness | undefined {
  if (findTrunksWithSubport(listings, record.id).length) return SUBPORT_IDLENESS;
  if (findServerOfPort(listings, record)) return SERVER_PORT_IDLENESS;
  return idleIf(
    findTrunksOnParent(listings, record.id).length && isIdle(listings, record),
    'it is the parent of a trunk, and is not attached to anything',
  );
}

function describePurpose(listings: Listings, record: Port): Purpose | undefined {
  if (findParentsOfSubport(listings, record.id).length || findTrunksWithSubport(listings, record.id).length)
    return undefined;
  const server = findServerOfPort(listings, record);
  if (server && isServerPort(record)) {
    // A running server is never pruned, so the name check is skipped for its ports.
    const renamed =
      server.status !== 'ACTIVE' && listMachinesOfPort(record).length > 0 && isPortRenamed(listings, record, server);
    return { type: 'machine-part', partOf: resourceKey('server', server.id), renamed };
  }
  const machines = listMachinesOfPort(record);
  if (!machines.length) return undefined;
  const hasLostServer = findDeletedParent(listings, record) === 'server' && !mayBeInUse(record);
  if (!hasLostServer && (record.device_id || record.device_owner))
    return { type: 'machine-part', machines, inUse: 'is attached to something that is not visible in this project' };
  const inUse = isReachable(listings, record) ? 'has a floating IP, or an address that something else uses' : undefined;
  return {
    type: 'machine-part',
    machines,
    inUse,
    renamed: isPortRenamed(listings, record),
    needsManager: isRecordedByManager(record),
  };
}

/**
 * A 404 does not prove that the port's server was deleted, because Nova also answers 404 for another project's server.
 * Services such as Trove attach their servers to ports that they name.
 */
function mayBeInUse(record: Port): boolean {
  return isServerPort(record) && record.status === 'ACTIVE' && Boolean(record.name);
}

function isListed(listings: Listings, key: string): boolean {
  const id = key.slice(key.indexOf('/') + 1);
  return Boolean(listings.get('server', id) ?? listings.get('load-balancer', id) ?? listings.get('share-network', id));
}

function findTrunks(listings: Listings, { id }: Port): readonly unknown[] {
  return [...findTrunksOnParent(listings, id), ...findTrunksWithSubport(listings, id)];
}

function listInheritances(listings: Listings, record: Port): Inheritance[] {
  const network = resourceKey('network', record.network_id);
  const [trunk] = findTrunksWithSubport(listings, record.id);
  if (trunk) return [{ from: [resourceKey('trunk', trunk.id)], evidence: 'subport of', outlives: true }];
  const vanished = findDeletedParent(listings, record);
  if (vanished) {
    const evidence = `its ${vanished} does not exist, and it is on`;
    return [{ from: [network], evidence, unlessShared: true, onlySuspects: mayBeInUse(record) }];
  }
  const egressFor = findReservingServer(record);
  if (egressFor) return [{ from: [resourceKey('server', egressFor)], evidence: 'reserves an egress IP for' }];
  const server = findServerOfPort(listings, record);
  if (server) {
    // If the port has a trunk, the cloud may require the server to be deleted before the port.
    const outlives = findTrunksOnParent(listings, record.id).length > 0;
    const from = resourceKey('server', server.id);
    const isNamedAfter = Boolean(server.name) && record.name?.replace(/-\d+$/, '') === server.name;
    // A port with an unrelated name also has to be on the cluster's network. There, a rerun still finds it as an
    // unbound port after its server has been deleted.
    return isNamedAfter
      ? [{ from: [from], evidence: 'named after and attached to', outlives }]
      : [{ from: [network, from], evidence: 'connects', unlessShared: true, outlives }];
  }
  return record.device_id || record.device_owner
    ? []
    : [{ from: [network], evidence: 'unattached port on', unlessShared: true }];
}

function listLinks(listings: Listings, record: Port, key: string, isBorrowed: boolean): Link[] {
  const isInUse = Boolean(record.device_id) || findLoadBalancersWithVip(listings, record.id).length > 0;
  const isTrunkParent = findTrunksOnParent(listings, record.id).length > 0;
  return [
    ...linkTo('uses', 'network', [record.network_id]),
    ...linkTo('uses', 'subnet', listSubnetIds(record)),
    // The groups of a port that the user provided are separate `group-membership` resources.
    ...(isBorrowed ? [] : linkTo('uses', 'security-group', record.security_groups)),
    ...(isInUse && !record.device_owner?.startsWith('network:')
      ? linkTo('keeps', 'router-interface', findPortGateways(listings, record))
      : []),
    // Removing the gateway would silently cut a server off, so it is removed only after the server's port.
    ...(findServerOfPort(listings, record)
      ? linkTo('precedes', 'router-interface', findPortGateways(listings, record))
      : []),
    ...linkTo('precedes', 'server', [record.device_id], isTrunkParent ? { unless: TRUNK_IN_USE } : undefined),
    ...linkFrom('server', [findReservingServer(record)], 'keeps', key),
  ];
}

function isIdle(listings: Listings, record: Port): boolean {
  return !record.device_id && !record.device_owner && !isReachable(listings, record);
}

/** Whether traffic can reach the port although it is unbound, as is the case for a VIP. */
function isReachable(listings: Listings, record: Port): boolean {
  const { id } = record;
  if (findFloatingIpsOnPort(listings, id).length || findLoadBalancersWithVip(listings, id).length) return true;
  return findPortsAnsweringFor(listings, record).length > 0;
}

/** Finds the ports whose allowed address pairs cover one of this port's addresses. */
export function findPortsAnsweringFor(listings: Listings, { network_id: network, fixed_ips = [] }: Port): Port[] {
  const withRanges = findPortsAllowingAddress(listings, `${network} range`);
  return fixed_ips.flatMap(({ ip_address: address }) => [
    ...findPortsAllowingAddress(listings, `${network} ${address}`),
    ...withRanges.filter((other) =>
      listAllowedAddresses(other).some((range) => !range.endsWith('/0') && isInCidr(range, address)),
    ),
  ]);
}
