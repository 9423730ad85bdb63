// Finds the idle resources that no cluster claims. It follows the links outward from whatever is in use, so that a
// network which only idle things use is idle too. Only audits use it: no deletion depends on its result.
import { append, type IdleFacts, type Link, type Resource } from '../../plugin/index.ts';
import { type InventoryIndex, isMachine } from '../inventory.ts';
import type { Ownership } from '../ownership/ownership.ts';
import { standsAlone } from './summary.ts';

export interface IdleOptions {
  /** The keys of the resources that a cluster with machines borrows. */
  borrowed: ReadonlySet<string>;
  /** Whether a failed listing or a skipped service could hide a machine, and with it the use of anything else. */
  machinesHidden: boolean;
  /** What `Kind.inspectIdleness` has added to the scan. */
  inspected?: ReadonlyMap<Resource, IdleFacts>;
}

/** It takes time linear in the number of resources and links. */
export function findIdleResources(
  ownership: Ownership,
  { borrowed, machinesHidden, inspected }: IdleOptions,
): Set<Resource> {
  const { inventory } = ownership;
  const failed = new Set(inventory.gaps.map(({ scope }) => scope));
  const idle = new Set<Resource>();
  /** The resources that are in use only if another one uses them, and that none has been seen to use so far. */
  const undecided = new Set<Resource>();
  const inUse: Resource[] = [];
  for (const resource of inventory.resources()) {
    if (isClaimed(ownership, resource) || borrowed.has(resource.key) || standsForHiddenUser(inventory, resource))
      inUse.push(resource);
    else if (!standsAlone(resource)) undecided.add(resource);
    else if (resource.idle !== undefined) idle.add(resource);
    else if (
      (inspected?.get(resource) ?? resource).idleUnlessUsed &&
      resource.userTags !== 'ignored' &&
      !machinesHidden &&
      !resource.needs?.some((scope) => failed.has(scope))
    )
      undecided.add(resource);
    else inUse.push(resource);
  }
  removeUsed(inventory, undecided, inUse, inspected);
  // Somebody wants a resource that is kept. It is still reported, but what it needs is not waste.
  const kept = [...idle, ...undecided].filter((resource) => standsAlone(resource) && ownership.findKeep(resource));
  for (const resource of kept) if (undecided.delete(resource)) idle.add(resource);
  removeUsed(inventory, undecided, kept, inspected);
  for (const resource of undecided) if (standsAlone(resource)) idle.add(resource);
  return idle;
}

export function isClaimed(ownership: Ownership, resource: Resource): boolean {
  return ownership.getAttribution(resource) !== undefined || ownership.listSuspicions(resource).length > 0;
}

/** Whether the resource shows that something which this login cannot see is there, as another project's port does. */
function standsForHiddenUser(inventory: InventoryIndex, resource: Resource): boolean {
  if (resource.automatic) return !inventory.listParents(resource).length;
  return resource.occupant === true && !isMachine(resource);
}

/** Takes out of `undecided` whatever the resources in `queue` use, directly or through others. */
function removeUsed(
  inventory: InventoryIndex,
  undecided: Set<Resource>,
  queue: Resource[],
  inspected: IdleOptions['inspected'],
): void {
  if (!undecided.size || !queue.length) return;
  const servers = new Map<string, Resource[]>();
  const use = (resource: Resource | undefined): void => {
    if (resource && undecided.delete(resource)) queue.push(resource);
  };
  for (const resource of undecided)
    for (const key of (inspected?.get(resource) ?? resource).idleUnlessUsed?.serves ?? [])
      append(servers, key, resource);
  const useNeeds = (user: Resource, isFollowed: (link: Link) => boolean): void => {
    for (const { to, link } of inventory.outgoing(user)) if (isFollowed(link)) use(to);
    for (const server of servers.get(user.key) ?? []) use(server);
  };
  const seenChildren = new Set<Resource>();
  for (let user = queue.pop(); user; user = queue.pop()) {
    useNeeds(user, isNeed);
    if (user.host !== undefined) use(inventory.get(user.host));
    // A child that the cloud made works for its parent. That does not put the child's other parents to use.
    for (const { from: child, link } of inventory.incoming(user)) {
      if (!child.automatic || link.relation !== 'dies-with' || seenChildren.has(child)) continue;
      seenChildren.add(child);
      useNeeds(child, (one) => isNeed(one) && one.relation !== 'dies-with');
    }
  }
}

function isNeed({ relation, sameCluster }: Link): boolean {
  return relation !== 'precedes' && !sameCluster;
}
