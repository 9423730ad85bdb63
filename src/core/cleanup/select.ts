// Decides which of a cluster's resources a cleanup deletes, and why it keeps the others that it has to report.
import type { Resource } from '../../plugin/index.ts';
import { listControllerNames } from '../ask/records.ts';
import { findRetained } from '../ask/retained.ts';
import { type InventoryIndex, formatName } from '../inventory.ts';
import { isDefaultName } from '../names/cluster-id.ts';
import { Ownership } from '../ownership/ownership.ts';
import type { Cause } from '../plan/blocks.ts';
import { findCleanupOwnership, isDeletedWhole, isForService } from './ownership.ts';
import { isMadeFor, References } from './references.ts';
import type { CleanupSubject } from './subject.ts';

export interface Leftovers {
  /** The whole cluster's ownership, with the infrastructure provider's resources and the retained ones. */
  ownership: Ownership;
  /** What the cluster's controllers and CSI drivers created. */
  own: Resource[];
  /** The resources that are not deleted: some of `own`, and some that are not proved to be the cluster's. */
  exceptions: Map<Resource, Cause>;
}

interface Facts {
  ownership: Ownership;
  subject: CleanupSubject;
  references: References;
  others: References;
}

const keptBecause = (reason: string): Cause => ({ state: 'kept', reason });

export function selectLeftovers(
  scan: InventoryIndex,
  subject: CleanupSubject,
  canLabel: (resource: Resource) => boolean,
): Leftovers {
  const { cluster, referrers, retainsData } = subject;
  const found = findCleanupOwnership(scan, subject);
  const { inventory } = found;
  const own = found.listMembers(cluster).filter((member) => isLeftover(found, cluster, member));
  const retained = findRetained(found, cluster, referrers, [], canLabel);
  if (retainsData !== undefined)
    for (const { key, holdsData } of own) if (holdsData && !retained.has(key)) retained.set(key, retainsData);
  const ownership = new Ownership(inventory, { ...found.policy, retained });
  const others = new References(subject.others.flatMap((other) => other.referrers));
  const facts = { ownership, subject, references: new References(referrers), others };

  const exceptions = new Map<Resource, Cause>();
  const ownSet = new Set(own);
  const withOwnParts = new Set(own.map(({ host }) => host));
  for (const resource of inventory.resources()) {
    if (withOwnParts.has(resource.key)) continue;
    const cause = ownSet.has(resource) ? findReasonToKeep(facts, resource) : explainUnproved(facts, resource);
    if (cause) exceptions.set(resource, cause);
  }
  return { ownership, own, exceptions };
}

/** Lists the cluster names that controllers have written on the resources which the recorded objects refer to. */
export function listRecordedNames(
  { own }: Leftovers,
  { referrers }: CleanupSubject,
): Record<'serviceNames' | 'volumeNames', string[]> {
  const references = new References(referrers);
  // A resource with two names is shared with another cluster, and does not show which name is whose.
  const recorded = own.filter((one) => references.find(one) && listControllerNames(one).length === 1);
  const listNames = (resources: Resource[]): string[] => [...new Set(resources.flatMap(listControllerNames))].sort();
  return { serviceNames: listNames(recorded.filter(isForService)), volumeNames: listNames(recorded.filter(isVolume)) };
}

/** A machine's own disks are the infrastructure provider's. */
function isVolume({ holdsData, purpose, automatic, host }: Resource): boolean {
  const isMachinePart = purpose?.machines !== undefined || purpose?.type === 'machine-part';
  return holdsData === true && !automatic && host === undefined && !isMachinePart;
}

function isLeftover(ownership: Ownership, cluster: string, resource: Resource): boolean {
  if (resource.host === undefined) return isForService(resource) || isVolume(resource);
  const host = ownership.inventory.get(resource.host);
  return isForService(resource) && host !== undefined && !isDeletedWhole(ownership, cluster, host);
}

function findReasonToKeep(facts: Facts, resource: Resource): Cause | undefined {
  const { ownership, subject, references, others } = facts;
  const keep = ownership.findKeep(resource);
  if (keep?.type === 'user') return keptBecause(`it ${keep.reason}`);
  const [other] = others.listById(resource);
  if (other) {
    const { label } = subject.others.find(({ referrers }) => referrers.includes(other)) ?? {};
    return keptBecause(`the ${other.object} of cluster ${label} refers to it`);
  }
  if (resource.holdsData) {
    const isDisposable = resource.purpose && references.listById(resource).some(({ retains }) => !retains);
    if (!isDisposable) return keptBecause('its reclaim policy was not seen while the cluster ran');
    const creator = subject.findOtherCreator?.(resource);
    if (creator !== undefined) return keptBecause(`cluster ${creator} seems to have created it`);
    return subject.isOutdated
      ? keptBecause('its reclaim policy may have changed since the cluster was last read')
      : undefined;
  }
  if (resource.host !== undefined && resource.purpose?.inUse !== undefined)
    return { state: 'blocked', reason: `${formatName(resource)} ${resource.purpose.inUse}` };
  if (references.find(resource)) return undefined;
  return resource.purpose?.doubt === undefined ? undefined : keptBecause(resource.purpose.doubt);
}

/** Explains a resource that the cluster does not own, if something links the two. */
function explainUnproved({ ownership, subject, references, others }: Facts, resource: Resource): Cause | undefined {
  const { cluster, volumeNames } = subject;
  const isCandidate = isVolume(resource) || (isForService(resource) && resource.host === undefined);
  if (!isCandidate || ownership.owns(cluster, resource)) return undefined;
  const names = listControllerNames(resource);
  const isOthers = others.listById(resource).length > 0;
  const [referrer] = references.listById(resource);
  if (referrer) {
    const keep = ownership.findKeep(resource);
    if (keep?.type === 'user') return keptBecause(`it ${keep.reason}`);
    const reason = `the cluster's ${referrer.object} referred to it, but it may belong to another cluster`;
    // The address of a deleted node can be reused, and a load balancer then seems to serve another cluster.
    const needsPerson = isMadeFor(resource, referrer) && referrer.type === 'service' && names.length < 2 && !isOthers;
    return needsPerson
      ? { state: 'blocked', reason, remedy: 'delete it by hand if it is not in use' }
      : keptBecause(reason);
  }
  const suspicion = ownership.findSuspicion(resource, cluster);
  const hasName = resource.holdsData && names.some((name) => volumeNames.includes(name) && !isDefaultName(name));
  if ((!suspicion && !hasName) || isOthers || others.find(resource)) return undefined;
  return keptBecause('it may belong to the cluster, but no object that was seen while the cluster ran refers to it');
}
