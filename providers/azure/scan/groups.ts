import { groupBy } from 'cloudreap/plugin';
import { resourceGroup } from '../kinds/resource-group.ts';
import { roleAssignment } from '../kinds/role-assignment.ts';
import { isDnsRecord } from '../kinds/shared/kind.ts';
import { link } from '../links.ts';
import { type Draft, type Drafts, findGroup } from './drafts.ts';

/**
 * Links each resource to its resource group. A resource that `dies-with` the group is removed by the group's one delete
 * request. A resource that `uses` the group is deleted in a step of its own, before the group.
 */
export function placeInGroups(drafts: Drafts): void {
  const occupied = new Set<Draft>();
  for (const draft of drafts.values()) {
    const { resource, kind } = draft;
    const group = findGroup(drafts, draft);
    if (!group) continue;
    occupied.add(group);
    if (resource.automatic || resource.host || isDnsRecord(kind) || kind === roleAssignment) continue;
    if (resource.urgent && group.resource.status !== 'Deleting') link(resource, 'uses', group.resource);
    else link(resource, 'dies-with', group.resource, { optional: true });
  }
  for (const draft of drafts.values())
    if (draft.kind === resourceGroup && !occupied.has(draft) && !draft.resource.inherits)
      draft.resource.idle = 'it is empty';
  orderControlPlaneFirst(drafts);
  noteUseByOtherClusters(drafts);
}

/** The control plane is deleted first, because it would replace the workers that we delete. */
function orderControlPlaneFirst(drafts: Drafts): void {
  const machines = [...drafts.values()].filter(({ resource, owners }) => resource.role === 'machine' && owners.length);
  for (const cluster of groupBy(machines, ({ owners }) => owners[0]).values()) {
    const resources = cluster.map(({ resource }) => resource);
    const workers = resources.filter(({ urgent }) => !urgent);
    for (const controlPlane of resources.filter(({ urgent }) => urgent)) {
      for (const { key } of workers)
        controlPlane.links.push({ relation: 'precedes', to: key, sameCluster: true, optional: true });
    }
  }
}

/** If a cluster uses a resource in another cluster's resource group, it blocks the deletion of that group. */
function noteUseByOtherClusters(drafts: Drafts): void {
  for (const { resource, owners } of drafts.values()) {
    if (!owners.length) continue;
    // The loop adds links, so it runs over a copy.
    for (const { relation, to, sameCluster } of resource.links.slice()) {
      const used = relation === 'precedes' || sameCluster ? undefined : drafts.get(to);
      const group = used && findGroup(drafts, used);
      if (group?.owners.some((owner) => !owners.includes(owner))) link(resource, 'keeps', group.resource);
    }
  }
}
