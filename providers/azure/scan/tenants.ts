import { groupBy } from '../../../src/plugin/index.ts';
import { INSTALLER_PREFIX, isTaggedBy } from '../marks/claims.ts';
import type { ScanOptions } from '../settings.ts';
import { type Entries, type Entry, referenced } from './drafts.ts';

/** What names no cluster, such as a CSI disk, is judged by who else lives in its group. */
export function relateTenants(entries: Entries, { clusterId, wholeGroup }: ScanOptions): void {
  for (const [key = '', contents] of groupBy(entries.values(), ({ group }) => group)) {
    const group = entries.get(key);
    const machines = contents.filter(({ resource }) => resource.role === 'machine');
    const residents = contents.filter(({ resource, facts }) => resource.role || facts.servesApi);
    const tenants = [...new Set(residents.flatMap(({ owners }) => owners))];
    const likely = tenants.length === 1 ? tenants : tenants.filter((tenant) => tenant === clusterId);
    for (const entry of contents) if (entry.facts.groupEvidence) suspect(entries, entry, likely);
    if (!group?.owners.length || wholeGroup) continue;
    // The installer insists on an empty group. Cluster API has put its tag on groups where others already lived.
    const wasEmpty = group.owners.some((owner) => isTaggedBy(INSTALLER_PREFIX, owner, group.resource));
    for (const machine of machines) if (!wasEmpty || carriesVolume(entries, machine)) machine.resource.occupant = true;
  }
}

function carriesVolume(entries: Entries, { facts: { uses = [], takes = [] } }: Entry): boolean {
  return [...uses, ...takes].some((id) => referenced(entries, id)?.facts.groupEvidence);
}

function suspect(entries: Entries, { resource, facts }: Entry, tenants: string[]): void {
  const user = referenced(entries, facts.usedBy?.[0]);
  const evidence = user
    ? `names no cluster, and is used by ${user.resource.name}`
    : "names no cluster, and lies in the group of the cluster's machines";
  for (const cluster of user?.owners ?? tenants) resource.claims.push({ cluster, strength: 'hint', evidence });
}
