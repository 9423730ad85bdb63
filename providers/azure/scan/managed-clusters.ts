// A service such as AKS has one resource that stands for the whole cluster. This decides which cluster that is.
import { type Claim, groupBy } from 'cloudreap/plugin';
import { nameOf, typeOf } from '../client/ids.ts';
import { otherResource } from '../kinds/other-resource.ts';
import { producers } from '../producers/index.ts';
import type { Producer } from '../producers/producer.ts';
import { type Draft, type Drafts, groupOf } from './drafts.ts';
import { findManager } from './managers.ts';

const BY_TYPE = new Map(producers.flatMap((producer) => (producer.service ? [[producer.service.type, producer]] : [])));

/** The service that runs the cluster with this resource id, if it is one. */
export function findServiceOf(id: string): Producer | undefined {
  return BY_TYPE.get(typeOf(id));
}

export function isManagedCluster({ kind, resource }: Draft): boolean {
  return kind === otherResource && findServiceOf(resource.id) !== undefined;
}

/** Gives each managed cluster its id, and each managed group and its contents the owners of their manager. */
export function nameManagedClusters(drafts: Drafts): void {
  const all = [...drafts.values()];
  const groups = all.filter(({ facts }) => facts.manager);
  const contents = groupBy(groups.length ? all : [], (draft) => groupOf(drafts, draft));
  const groupsByManager = groupBy(groups, (group) => findManager(drafts, group));
  for (const cluster of all.filter(isManagedCluster)) {
    const inside = (groupsByManager.get(cluster) ?? []).flatMap((group) => contents.get(group) ?? []);
    claimByName(cluster, cluster.resource.id, inside);
  }
  for (const group of groups) {
    const inside = contents.get(group) ?? [];
    // A rerun must still find a group that has outlived its cluster's resource.
    if (group.facts.isManagerGone) claimByName(group, group.facts.manager ?? '', inside);
    if (!group.owners.length) group.owners = findManager(drafts, group)?.owners ?? [];
    for (const draft of inside) if (!draft.owners.length && !draft.shared) draft.owners = group.owners;
  }
}

/** Where a producer such as Cluster API has tagged it, that tag says which cluster it is. */
function claimByName(draft: Draft, clusterResourceId: string, contents: readonly Draft[]): void {
  const { service } = findServiceOf(clusterResourceId) ?? {};
  const { resource } = draft;
  if (!service || resource.claims.some(({ strength, byUser }) => strength === 'mark' && !byUser)) return;
  const cluster = service.findClusterId?.(contents) ?? nameOf(clusterResourceId);
  const what = resource.id === clusterResourceId ? 'the cluster' : 'the group of the deleted cluster';
  const claim: Claim = {
    cluster,
    strength: 'name',
    nameKind: 'id',
    evidence: `it is ${what} ${nameOf(clusterResourceId)} of ${service.title}`,
    managedBy: service.title,
    // The user's own tag on the cluster's resource selects the whole cluster, so the name must not contest it.
    ...(draft.owners.length > 0 && { byUser: true }),
  };
  resource.claims = [...resource.claims, claim];
  if (!draft.owners.length) draft.owners = [cluster];
}
