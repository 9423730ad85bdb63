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
import { toListingScope } from '../kinds/shared/lookup.ts';
import { link } from '../links.ts';
import { listOwners } from '../marks/claims.ts';
import { relateRecords } from './dns-records.ts';
import type { Drafts } from './drafts.ts';
import { resolveDuplicateNames } from './duplicate-names.ts';
import { findExternalUsers } from './external-users.ts';
import { findFrontends } from './frontends.ts';
import { placeInGroups } from './groups.ts';
import { describeIdleness } from './idleness.ts';
import { Listings } from './listings.ts';
import { protectLockedResources, scanLocks } from './locks.ts';
import { describeMachines } from './machines.ts';
import { addNeeds, MACHINE_LISTINGS } from './needs.ts';
import { convertPeerings } from './peerings.ts';
import { addRoleAssignments, listPrincipals } from './principals.ts';
import { addTagHazards, findTaggers } from './producers.ts';
import { addLocations, addPurgeFacts, isPurged, keepWithSubnets } from './purge.ts';
import { dropUsesOfChildren, relate } from './relations.ts';
import { findSharedTags } from './shared-tags.ts';
import { findSubnetAssociations } from './subnet-associations.ts';

const NO_HISTORY: History = { removed: new Set(), failed: new Map() };

/**
 * The kinds that only an installer creates. Public IPs, load balancers, DNS records and private endpoints are not among
 * them, because operators and the cloud provider can put the cluster's tag on those.
 */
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
  const { arm, graph, options } = cloud;
  const { signal } = request;
  const log = new ScanLog(request);
  const context = { ...cloud, history: NO_HISTORY, clusters: [], ...request, log };
  const listings = new Listings(context);
  const ignoreGraphDenial = (error: unknown): undefined => {
    if (!(error instanceof CloudError) || error.kind !== 'denied') throw error;
    log.warn('this login is not allowed to read Microsoft Graph, so cloudreap did not look for app registrations');
    return undefined;
  };
  const [locks, inTenant] = await Promise.all([
    scanLocks(context),
    graph &&
      log.read('graph', toListingScope(appRegistration.name), () =>
        listApplications(graph, options.clusterId, signal).catch(ignoreGraphDenial),
      ),
    listings.run(),
  ]);
  const { drafts } = listings;
  const applications = selectApplications(drafts, inTenant ?? [], [options.clusterId, ...(request.clusters ?? [])]);
  const taggers = findTaggers(drafts);
  resolveDuplicateNames(drafts, taggers, context);
  relate(drafts, options);
  addTagHazards(drafts, taggers);
  const principals = [
    ...listPrincipals(drafts, (draft) => options.wholeGroup || isPurged(draft, request)),
    ...applications.map((resource) => ({ resource, principalId: resource.id })),
  ];
  await Promise.all([addRoleAssignments(drafts, principals, context), describeMachines(drafts, context)]);
  signal.throwIfAborted();

  dropUsesOfChildren(drafts);
  relateRecords(drafts, options);
  protectLockedResources(drafts, locks);
  const associations = findSubnetAssociations(drafts, locks);
  convertPeerings(drafts);
  const sharedTags = findSharedTags(drafts, associations, locks);
  const others = [...associations, ...sharedTags, ...applications, ...findExternalUsers(drafts, arm)];
  const shares = findFrontends(drafts, locks, options.clusterId);
  placeInGroups(drafts);
  addLocations(drafts);
  if (request.purge) {
    addPurgeFacts(drafts, request, await arm.rest.readLoginId(signal));
    keepWithSubnets(drafts, associations);
  }
  describeIdleness(drafts);
  addNeeds(listings, log);
  const resources = [...drafts.values()].map(({ resource }) => resource);
  return { ...log.inventory([...resources, ...others], MACHINE_LISTINGS), shares, installerKinds: INSTALLER_KINDS };
}

/**
 * App registrations belong to the tenant, and a cluster that runs in another subscription would look dead from this
 * one. So a registration counts only if its cluster was named or has a resource group here. It is deleted before that
 * group.
 */
function selectApplications(drafts: Drafts, applications: Resource[], named: (string | undefined)[]): Resource[] {
  if (!applications.length) return [];
  const groups = groupBy(
    [...drafts.values()].filter(({ kind }) => kind === resourceGroup),
    ({ owners }) => owners[0],
  );
  return applications.filter((application) => {
    const owners = listOwners(application);
    const clusterGroups = owners.flatMap((owner) => groups.get(owner) ?? []);
    for (const { resource } of clusterGroups) link(application, 'precedes', resource);
    return clusterGroups.length > 0 || owners.some((owner) => named.includes(owner));
  });
}
