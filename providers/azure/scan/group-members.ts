import { groupBy } from 'cloudreap/plugin';
import { producers } from '../producers/index.ts';
import { isTaggedBy } from '../producers/shared/tags.ts';
import type { ScanOptions } from '../settings.ts';
import { type Draft, type Drafts, findReferenced, isInManagedGroup } from './drafts.ts';
import { isManagedCluster } from './managed-clusters.ts';

/**
 * Some resources, such as CSI disks, name no cluster. They are judged by which clusters have machines, networks or API
 * load balancers in their group.
 */
export function relateGroupMembers(drafts: Drafts, { clusterId, wholeGroup }: ScanOptions): void {
  for (const [key = '', contents] of groupBy(drafts.values(), ({ group }) => group)) {
    const group = drafts.get(key);
    const machines = contents.filter(({ resource }) => resource.role === 'machine');
    // People put a managed cluster's volumes beside it, and not in its node group, so that they outlive it.
    const clusterSigns = contents.filter(
      (draft) => (draft.resource.role || draft.facts.servesApi) && !isManagedCluster(draft),
    );
    const clusters = [...new Set(clusterSigns.flatMap(({ owners }) => owners))];
    const likely = clusters.length === 1 ? clusters : clusters.filter((cluster) => cluster === clusterId);
    for (const draft of contents) if (draft.facts.groupEvidence) addHints(drafts, draft, likely);
    if (!group?.owners.length || wholeGroup) continue;
    // Some producers install only into an empty group. Any other may have tagged a group that already had machines.
    const wasEmpty = producers.some(
      (producer) =>
        producer.needsEmptyGroup && group.owners.some((owner) => isTaggedBy(producer, owner, group.resource)),
    );
    for (const machine of machines) if (!wasEmpty || usesVolume(drafts, machine)) machine.resource.occupant = true;
  }
}

function usesVolume(drafts: Drafts, { facts: { uses = [], cascadesTo = [] } }: Draft): boolean {
  return [...uses, ...cascadesTo].some((id) => findReferenced(drafts, id)?.facts.groupEvidence);
}

function addHints(drafts: Drafts, { resource, facts }: Draft, clusters: string[]): void {
  const user = findReferenced(drafts, facts.usedBy?.[0]);
  const evidence = user
    ? `it has no ownership tag, but is used by ${user.resource.name}`
    : "it has no ownership tag, but is in the same resource group as the cluster's machines";
  // No tag is missing from a volume that a managed cluster uses from outside its node group. A local name keeps an
  // audit from reporting it as a leak.
  const naming = user && isInManagedGroup(drafts, user) ? ({ nameKind: 'local' } as const) : undefined;
  for (const cluster of user?.owners ?? clusters)
    resource.claims.push({ cluster, strength: 'hint', evidence, ...naming });
}
