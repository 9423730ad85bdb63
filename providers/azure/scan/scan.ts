import {
  CloudError,
  Compactor,
  groupBy,
  type Inventory,
  type Resource,
  ScanLog,
  type ScanRequest,
} from '../../../src/plugin/index.ts';
import type { Arm } from '../client/arm.ts';
import type { Rest } from '../client/rest.ts';
import { APPLICATION, listApplications } from '../kinds/application.ts';
import { scopeOf } from '../kinds/index.ts';
import { resourceGroup } from '../kinds/resource-group.ts';
import { ownersOf } from '../marks/claims.ts';
import type { ScanOptions } from '../settings.ts';
import { relateRecords } from './dns-records.ts';
import { type Entries, link, type Sighting } from './drafts.ts';
import { orderGroups } from './groups.ts';
import type { History } from './history.ts';
import { outsideHolders } from './holders.ts';
import { Survey } from './listings.ts';
import { Locks } from './locks.ts';
import { describeMachines } from './machines.ts';
import { tellNamesakesApart } from './namesakes.ts';
import { addNeeds, MACHINE_LISTINGS } from './needs.ts';
import { addRoleAssignments, principalsIn } from './principals.ts';
import { dropUsesOfCargo, relate } from './relations.ts';
import { findTies } from './ties.ts';

export interface Subscription {
  arm: Arm;
  graph?: Rest;
  options: ScanOptions;
  history: History;
}

export async function scan({ arm, graph, options, history }: Subscription, request: ScanRequest): Promise<Inventory> {
  const { signal, skip } = request;
  const log = new ScanLog(request);
  const sighting: Sighting = { skip, clusterId: options.clusterId };
  const reading = { arm, log, sighting, options, history, signal };
  const compactor = new Compactor();
  const survey = new Survey(reading, compactor);
  const withoutGraph = (error: unknown): undefined => {
    if (!(error instanceof CloudError) || error.kind !== 'denied') throw error;
    log.warn('this login may not read Microsoft Graph, so app registrations were not looked for');
    return undefined;
  };
  const [locks, inTenant] = await Promise.all([
    Locks.read(reading),
    graph &&
      log.read('graph', scopeOf(APPLICATION), () => listApplications(graph, sighting, signal).catch(withoutGraph)),
    survey.run(),
  ]);
  const { entries } = survey;
  const applications = placeApplications(entries, inTenant ?? [], options.clusterId);
  tellNamesakesApart(entries, options, log);
  relate(entries, options);
  const principals = [
    ...principalsIn(entries, options.wholeGroup),
    ...applications.map((resource) => ({ resource, principalId: resource.id })),
  ];
  await Promise.all([addRoleAssignments(entries, principals, reading), describeMachines(entries, reading)]);
  signal.throwIfAborted();

  dropUsesOfCargo(entries);
  relateRecords(entries, options);
  locks.protect(entries);
  const others = [...findTies(entries, locks), ...applications, ...outsideHolders(entries, arm, sighting)];
  orderGroups(entries, others, history.troubled);
  addNeeds(entries, log);
  const resources: Resource[] = [];
  // Each entry is let go as soon as it is copied.
  for (const [key, { resource }] of entries) {
    resources.push(compactor.resource(resource));
    entries.delete(key);
  }
  return log.inventory([...resources, ...others], MACHINE_LISTINGS);
}

/**
 * A tenant spans subscriptions, and a cluster that lives in another would look dead from here. So a registration counts
 * only for the cluster that was named, or for one with a group here, and it goes before that group.
 */
function placeApplications(entries: Entries, applications: Resource[], clusterId: string | undefined): Resource[] {
  if (!applications.length) return [];
  const groups = groupBy(
    [...entries.values()].filter(({ spec }) => spec === resourceGroup),
    ({ owners }) => owners[0],
  );
  return applications.filter((application) => {
    const owners = ownersOf(application);
    const homes = owners.flatMap((owner) => groups.get(owner) ?? []);
    for (const { resource } of homes) link(application, 'precedes', resource);
    return homes.length > 0 || owners.some((owner) => owner === clusterId);
  });
}
