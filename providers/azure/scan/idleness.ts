// Turns each kind's evidence of disuse into `Resource.idleUnlessUsed`, where the scan shows all of a resource's users.
import { isSameId, parseGroupId } from '../client/ids.ts';
import { resourceGroup } from '../kinds/resource-group.ts';
import { type Draft, type Drafts, findReferenced, isInManagedGroup } from './drafts.ts';

export function describeIdleness(drafts: Drafts): void {
  for (const draft of drafts.values()) {
    const { resource, facts } = draft;
    if (facts.unusedEvidence === undefined || !areUsersKnown(drafts, draft)) continue;
    const served = [...(facts.serves ?? []), facts.copyOf].flatMap((id) => findReferenced(drafts, id) ?? []);
    resource.idleUnlessUsed = { evidence: facts.unusedEvidence, serves: served.map((one) => one.resource.key) };
    // A machine's own body does not say when it was deallocated, but its OS disk does.
    const rootDisk = findReferenced(drafts, facts.parts?.find(({ isRootDisk }) => isRootDisk)?.id);
    resource.idleSince ??= rootDisk?.resource.idleSince;
  }
  for (const { resource, facts } of drafts.values())
    for (const id of facts.createdFrom ?? [])
      findReferenced(drafts, id)?.resource.idleUnlessUsed?.serves?.push(resource.key);
}

function areUsersKnown(drafts: Drafts, draft: Draft): boolean {
  const { resource, facts, kind, detailed } = draft;
  // A managed service decides for itself what it needs.
  if (facts.manager !== undefined || isInManagedGroup(drafts, draft)) return false;
  if (!detailed && kind !== resourceGroup) return false;
  // The source of a copy may well have been deleted, but one in another subscription is merely out of sight.
  const readSubscription = (id: string): string | undefined => parseGroupId(id)?.split('/')[2];
  if (facts.copyOf !== undefined && !isSameId(readSubscription(facts.copyOf), readSubscription(resource.id)))
    return false;
  return [...(facts.usedBy ?? []), ...(facts.serves ?? [])].every((id) => findReferenced(drafts, id));
}
