import {
  CloudError,
  groupBy,
  type History,
  type Inventory,
  type Resource,
  ScanLog,
  type ScanRequest,
} from 'cloudreap/plugin';
import { appRegistration, listApplications } from '../kinds/app-registration.ts';
import { resourceGroup } from '../kinds/resource-group.ts';
import type { Cloud } from '../kinds/shared/kind.ts';
import { scopeOf } from '../kinds/shared/lookup.ts';
import { link } from '../links.ts';
import { ownersOf } from '../marks/claims.ts';
import { relateRecords } from './dns-records.ts';
import type { Drafts } from './drafts.ts';
import { findFrontends } from './frontends.ts';
import { placeInGroups } from './groups.ts';
import { outsideHolders } from './holders.ts';
import { Listings } from './listings.ts';
import { protectLockedResources, scanLocks } from './locks.ts';
import { describeMachines } from './machines.ts';
import { tellNamesakesApart } from './namesakes.ts';
import { addNeeds, MACHINE_LISTINGS } from './needs.ts';
import { addRoleAssignments, principalsIn } from './principals.ts';
import { addTagHazards, findTaggers } from './producers.ts';
import { dropUsesOfCargo, relate } from './relations.ts';
import { findTies } from './ties.ts';

const NO_HISTORY: History = { removed: new Set(), failed: new Map() };

/** Operators and the cloud provider can put the cluster's tag on addresses, load balancers, DNS records and endpoints. */
const INSTALLER_KINDS = [
  'network-security-group',
  'image',
  'gallery',
  'managed-identity',
  'availability-set',
  'nat-gateway',
  'shared-tag',
  'network-interface',
  'disk',
];

export async function scan(cloud: Cloud, request: ScanRequest): Promise<Inventory> {
  const [{ arm, graph, options }, { signal }] = [cloud, request];
  const log = new ScanLog(request);
  const shared = { ...cloud, history: NO_HISTORY, clusters: [], ...request, log };
  const listings = new Listings(shared);
  const withoutGraph = (error: unknown): undefined => {
    if (!(error instanceof CloudError) || error.kind !== 'denied') throw error;
    log.warn('this login may not read Microsoft Graph, so app registrations were not looked for');
    return undefined;
  };
  const [locks, inTenant] = await Promise.all([
    scanLocks(shared),
    graph &&
      log.read('graph', scopeOf(appRegistration.name), () =>
        listApplications(graph, options.clusterId, signal).catch(withoutGraph),
      ),
    listings.run(),
  ]);
  const { drafts } = listings;
  const applications = placeApplications(drafts, inTenant ?? [], [options.clusterId, ...(request.clusters ?? [])]);
  const taggers = findTaggers(drafts);
  tellNamesakesApart(drafts, taggers, shared);
  relate(drafts, options);
  addTagHazards(drafts, taggers);
  const principals = [
    ...principalsIn(drafts, options.wholeGroup),
    ...applications.map((resource) => ({ resource, principalId: resource.id })),
  ];
  await Promise.all([addRoleAssignments(drafts, principals, shared), describeMachines(drafts, shared)]);
  signal.throwIfAborted();

  dropUsesOfCargo(drafts);
  relateRecords(drafts, options);
  protectLockedResources(drafts, locks);
  const others = [...findTies(drafts, locks), ...applications, ...outsideHolders(drafts, arm)];
  const shares = findFrontends(drafts, locks);
  placeInGroups(drafts);
  addNeeds(listings, log);
  const resources = [...drafts.values()].map(({ resource }) => resource);
  return { ...log.inventory([...resources, ...others], MACHINE_LISTINGS), shares, installerKinds: INSTALLER_KINDS };
}

/**
 * A tenant spans subscriptions, and a cluster that lives in another would look dead from here. So a registration counts
 * only for a cluster that was named, or for one with a group here, and it goes before that group.
 */
function placeApplications(drafts: Drafts, applications: Resource[], named: (string | undefined)[]): Resource[] {
  if (!applications.length) return [];
  const groups = groupBy(
    [...drafts.values()].filter(({ kind }) => kind === resourceGroup),
    ({ owners }) => owners[0],
  );
  return applications.filter((application) => {
    const owners = ownersOf(application);
    const homes = owners.flatMap((owner) => groups.get(owner) ?? []);
    for (const { resource } of homes) link(application, 'precedes', resource);
    return homes.length > 0 || owners.some((owner) => named.includes(owner));
  });
}
