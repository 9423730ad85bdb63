import { groupBy } from 'cloudreap/plugin';
import { producers } from '../producers/index.ts';
import { isTaggedBy } from '../producers/shared/marks.ts';
import type { ScanOptions } from '../settings.ts';
import { type Draft, type Drafts, isInManagedGroup, referenced } from './drafts.ts';
import { isManagedCluster } from './managed-clusters.ts';

/** What names no cluster, such as a CSI disk, is judged by who else lives in its group. */
export function relateResidents(drafts: Drafts, { clusterId, wholeGroup }: ScanOptions): void {
  for (const [key = '', contents] of groupBy(drafts.values(), ({ group }) => group)) {
    const group = drafts.get(key);
    const machines = contents.filter(({ resource }) => resource.role === 'machine');
    // People put a managed cluster's volumes beside it, and not in its node group, so that they outlive it.
    const residents = contents.filter(
      (draft) => (draft.resource.role || draft.facts.servesApi) && !isManagedCluster(draft),
    );
    const clusters = [...new Set(residents.flatMap(({ owners }) => owners))];
    const likely = clusters.length === 1 ? clusters : clusters.filter((cluster) => cluster === clusterId);
    for (const draft of contents) if (draft.facts.groupEvidence) suspect(drafts, draft, likely);
    if (!group?.owners.length || wholeGroup) continue;
    // Any other producer may have put its tag on a group where others already lived.
    const wasEmpty = producers.some(
      (producer) =>
        producer.needsEmptyGroup && group.owners.some((owner) => isTaggedBy(producer, owner, group.resource)),
    );
    for (const machine of machines) if (!wasEmpty || carriesVolume(drafts, machine)) machine.resource.occupant = true;
  }
}

function carriesVolume(drafts: Drafts, { facts: { uses = [], takes = [] } }: Draft): boolean {
  return [...uses, ...takes].some((id) => referenced(drafts, id)?.facts.groupEvidence);
}

function suspect(drafts: Drafts, { resource, facts }: Draft, clusters: string[]): void {
  const user = referenced(drafts, facts.usedBy?.[0]);
  const evidence = user
    ? `names no cluster, and is used by ${user.resource.name}`
    : "names no cluster, and lies in the group of the cluster's machines";
  // A volume that a managed cluster uses from outside its group lacks no tag, so under a local name it is no leak.
  const naming = user && isInManagedGroup(drafts, user) ? ({ nameKind: 'local' } as const) : undefined;
  for (const cluster of user?.owners ?? clusters)
    resource.claims.push({ cluster, strength: 'hint', evidence, ...naming });
}
