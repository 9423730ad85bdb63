import { type Inheritance, type Link, type Purpose, type Resource, resourceKey } from 'cloudreap/plugin';
import { type Port, projectOf } from '../client/records.ts';
import { listBorrowingTags } from '../marks/borrowing.ts';
import { isLocal, readClaims, readHints } from '../marks/claims.ts';
import { factsOf } from '../marks/facts.ts';
import { isControlPlane, isRecordedByManager, listMachinesOfPort } from '../marks/machines.ts';
import { findMissingMark, findReservingServer, isSpare } from '../marks/producers.ts';
import { carriersOf, isPlumbing, vanishedCarrier } from '../scan/cloud-made.ts';
import type { Scan } from '../scan/context.ts';
import { type Derivation, indexBy, type Listings } from '../scan/listings.ts';
import { mayVouch } from '../scan/machines.ts';
import { loadBalancerOfVip } from '../scan/octavia-ports.ts';
import { isPortRenamed } from '../scan/part-names.ts';
import {
  addressesOnPort,
  balancersWithVip,
  contains,
  gatewaysOf,
  isOwnInterface,
  isServerPort,
  parentsOfSubport,
  serverOf,
  subnetsOf,
  TRUNK_IN_USE,
  trunksOnParent,
  trunksWithSubport,
} from '../scan/topology.ts';
import { linksFrom, linksTo, needs, type OpenStackKind } from './shared/kind.ts';
import {
  type Guard,
  guardedFacts,
  listAll,
  listingOf,
  listOwn,
  neutronActions,
  PORT_FIELDS,
  PORTS,
} from './shared/neutron.ts';

const NETWORKS_IN_A_QUERY = 50;

const pairsOf = (record: Port): string[] =>
  (record.allowed_address_pairs ?? []).map(({ ip_address }) => ip_address.replace(/\/(32|128)$/, ''));
const portsReserving = indexBy('port', (record) =>
  pairsOf(record).map((pair) => `${record.network_id} ${pair.includes('/') ? 'range' : pair}`),
);
/** A load balancer on the user's network may be known only by the ports behind it. Its VIP shows even if Octavia is down. */
const hasLoadBalancerOnBorrowedNetwork: Derivation<boolean> = (listings) =>
  listings.all('port').some((record) => {
    const network = listings.get('network', record.network_id);
    return loadBalancerOfVip(record) !== undefined && !(network && readClaims('network', network).length);
  });

export const port: OpenStackKind<Guard> = {
  name: 'port',
  service: 'network',
  reportsIdle: true,
  lists: { port: list },
  describe: (listings) =>
    listings
      .all('port')
      .filter((record) => !isPlumbing(record) && !isOwnInterface(listings, record))
      .map((record) => describe(listings, record)),
  // Neutron deletes a port from under a running server, so a new binding must stop us.
  actions: (_api, cloud) =>
    neutronActions<Port>(cloud, PORTS, (fresh) => {
      const claims = projectOf(fresh) === cloud.projectId ? readClaims('port', fresh) : [];
      const lent = listBorrowingTags('port', fresh).map(({ tag }) => `${fresh.id}:${tag}`);
      const links = [
        ...linksTo('precedes', 'server', [fresh.device_id]),
        ...linksFrom('tag', lent, 'dies-with', resourceKey('port', fresh.id)),
      ];
      return [guardedFacts('port', fresh, claims, links)];
    }),
};

/** Other projects' ports on our networks hold those networks. A member is shown them anyway; an admin has to ask. */
async function list(scan: Scan): Promise<Port[]> {
  if (!scan.cloud.isAdmin) return listAll<Port>(scan, PORTS, { fields: PORT_FIELDS });
  const networks = (await scan.listed('network')).map(({ id }) => id);
  const listings = [listOwn<Port>(scan, PORTS, { fields: PORT_FIELDS })];
  const byNetwork = scan.cloud.reach.census?.by<Port>(
    scan.api,
    listingOf(PORTS, { fields: PORT_FIELDS }),
    'network_id',
  );
  if (byNetwork) listings.push(byNetwork.then((ports) => networks.flatMap((id) => ports.get(id) ?? [])));
  else
    while (networks.length)
      listings.push(listAll(scan, PORTS, { fields: PORT_FIELDS, network_id: networks.splice(0, NETWORKS_IN_A_QUERY) }));
  return [...new Map((await Promise.all(listings)).flat().map((record) => [record.id, record])).values()];
}

function describe(listings: Listings, record: Port): Resource<Guard> {
  const facts = factsOf('port', record);
  const carriers = carriersOf(listings, record);
  const server = serverOf(listings, record);
  const inTrunk =
    Boolean(record.trunk_details) ||
    record.device_owner === 'trunk:subport' ||
    parentsOfSubport(listings, record.id).length > 0 ||
    trunksAround(listings, record).length > 0;
  const isOwn = projectOf(record) === listings.projectId;
  const isUsers = isOwn && !record.device_owner?.startsWith('network:');
  const isOrdinary = !carriers && isUsers;
  const claims = isOrdinary ? readClaims('port', record) : [];
  const isBorrowed = listBorrowingTags('port', record).length > 0;
  const isEgress = findReservingServer(record) !== undefined;
  const vanished = vanishedCarrier(listings, record);
  const hasUnseenServer = isServerPort(record) && !server;
  const hasLocalName = isLocal(claims);
  // After a failed boot, it is all that shows whose the server and the root volume are.
  const vouches = mayVouch(record);
  return {
    ...facts,
    claims: isOrdinary ? [...claims, ...readHints('port', record)] : [],
    userTags: isUsers ? undefined : 'ignored',
    inherits: isOrdinary && !isBorrowed ? inheritance(listings, record) : undefined,
    links: [
      ...links(listings, record, facts.key, isBorrowed),
      ...(carriers ?? []).map((to): Link => ({ relation: 'dies-with', to })),
    ],
    automatic: carriers !== undefined,
    // It stands for a server or load balancer that we cannot see.
    occupant: carriers
      ? !carriers.some((key) => isSeen(listings, key))
      : hasUnseenServer && !(vanished && !mayBeInUse(record)),
    needs: needs({
      server: hasUnseenServer || vouches || (!claims.length && !server),
      volume: vouches,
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
        ? findMissingMark('port', record, server ?? trunksWithSubport(listings, record.id)[0])
        : undefined,
    idle: vanished
      ? `its ${vanished} does not exist`
      : isOrdinary && !inTrunk && isIdle(listings, record)
        ? 'is bound to nothing'
        : undefined,
    urgent: isControlPlane(server?.name),
    purpose:
      isOrdinary && !isBorrowed && !isEgress && !isSpare('port', record) ? purposeOf(listings, record) : undefined,
    // Removing a trunk raises the revision of its ports, and until then Neutron protects them.
    data: { revision: inTrunk ? undefined : record.revision_number, ...(!isOwn && { isGuest: true }) },
  };
}

function purposeOf(listings: Listings, record: Port): Purpose | undefined {
  if (parentsOfSubport(listings, record.id).length || trunksWithSubport(listings, record.id).length) return undefined;
  const server = serverOf(listings, record);
  if (server && isServerPort(record)) {
    // A running server is never pruned, so its many ports need no closer look.
    const renamed =
      server.status !== 'ACTIVE' && listMachinesOfPort(record).length > 0 && isPortRenamed(listings, record, server);
    return { type: 'machine-part', partOf: resourceKey('server', server.id), renamed };
  }
  const machines = listMachinesOfPort(record);
  if (!machines.length) return undefined;
  const hasLostServer = vanishedCarrier(listings, record) === 'server' && !mayBeInUse(record);
  if (!hasLostServer && (record.device_id || record.device_owner))
    return { type: 'machine-part', machines, inUse: 'is bound to something that this project does not show' };
  const inUse = isReached(listings, record) ? 'has a floating IP, or an address that something else uses' : undefined;
  return {
    type: 'machine-part',
    machines,
    inUse,
    renamed: isPortRenamed(listings, record),
    needsManager: isRecordedByManager(record),
  };
}

/** Nova answers 404 for another project's server too, and services such as Trove plug theirs into ports that they name. */
function mayBeInUse(record: Port): boolean {
  return isServerPort(record) && record.status === 'ACTIVE' && Boolean(record.name);
}

function isSeen(listings: Listings, key: string): boolean {
  const id = key.slice(key.indexOf('/') + 1);
  return Boolean(listings.get('server', id) ?? listings.get('load-balancer', id));
}

function trunksAround(listings: Listings, { id }: Port): readonly unknown[] {
  return [...trunksOnParent(listings, id), ...trunksWithSubport(listings, id)];
}

function inheritance(listings: Listings, record: Port): Inheritance[] {
  const network = resourceKey('network', record.network_id);
  const [trunk] = trunksWithSubport(listings, record.id);
  if (trunk) return [{ from: [resourceKey('trunk', trunk.id)], evidence: 'subport of', outlives: true }];
  const vanished = vanishedCarrier(listings, record);
  if (vanished) {
    const evidence = `its ${vanished} does not exist, and it is on`;
    return [{ from: [network], evidence, unlessShared: true, onlySuspects: mayBeInUse(record) }];
  }
  const egressFor = findReservingServer(record);
  if (egressFor) return [{ from: [resourceKey('server', egressFor)], evidence: 'reserves an egress address for' }];
  const server = serverOf(listings, record);
  if (server) {
    // With a trunk on it, the cloud may make the server go first.
    const outlives = trunksOnParent(listings, record.id).length > 0;
    const from = resourceKey('server', server.id);
    const isNamedAfter = Boolean(server.name) && record.name?.replace(/-\d+$/, '') === server.name;
    // The second would be unbound on the cluster's network once its server had gone.
    return isNamedAfter
      ? [{ from: [from], evidence: 'named after, and attached to,', outlives }]
      : [{ from: [network, from], evidence: 'joins', unlessShared: true, outlives }];
  }
  return record.device_id || record.device_owner
    ? []
    : [{ from: [network], evidence: 'unbound on', unlessShared: true }];
}

function links(listings: Listings, record: Port, key: string, isBorrowed: boolean): Link[] {
  const isInUse = Boolean(record.device_id) || balancersWithVip(listings, record.id).length > 0;
  const isTrunkParent = trunksOnParent(listings, record.id).length > 0;
  return [
    ...linksTo('uses', 'network', [record.network_id]),
    ...linksTo('uses', 'subnet', subnetsOf(record)),
    // A borrowed port's groups are ties of their own.
    ...(isBorrowed ? [] : linksTo('uses', 'security-group', record.security_groups)),
    ...(isInUse && !record.device_owner?.startsWith('network:')
      ? linksTo('keeps', 'router-interface', gatewaysOf(listings, record))
      : []),
    // Neutron would cut a machine off without a word, so the way out stays until the machine's turn has come.
    ...(serverOf(listings, record) ? linksTo('precedes', 'router-interface', gatewaysOf(listings, record)) : []),
    ...linksTo('precedes', 'server', [record.device_id], isTrunkParent ? { unless: TRUNK_IN_USE } : undefined),
    ...linksFrom('server', [findReservingServer(record)], 'keeps', key),
  ];
}

function isIdle(listings: Listings, record: Port): boolean {
  return !record.device_id && !record.device_owner && !isReached(listings, record);
}

/** Whether traffic can come to it although it is unbound, as it does to a VIP. */
function isReached(listings: Listings, record: Port): boolean {
  const { id, network_id: network, fixed_ips: addresses = [] } = record;
  if (addressesOnPort(listings, id).length || balancersWithVip(listings, id).length) return true;
  const ranges = portsReserving(listings, `${network} range`)
    .flatMap(pairsOf)
    .filter((pair) => !pair.endsWith('/0'));
  return addresses.some(
    ({ ip_address: address }) =>
      portsReserving(listings, `${network} ${address}`).length > 0 || ranges.some((range) => contains(range, address)),
  );
}
