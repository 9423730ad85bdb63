// A service such as AKS has one resource that represents the whole cluster. This file works out that cluster's id.
import { type Claim, groupBy } from 'cloudreap/plugin';
import { parseName, parseType } from '../client/ids.ts';
import { otherResource } from '../kinds/other-resource.ts';
import { isWrittenByCloudreap } from '../marks/claims.ts';
import { producers } from '../producers/index.ts';
import type { Producer } from '../producers/producer.ts';
import { type Draft, type Drafts, findGroup } from './drafts.ts';
import { findManager } from './managers.ts';

const BY_TYPE = new Map(producers.flatMap((producer) => (producer.service ? [[producer.service.type, producer]] : [])));

/** Finds the service, such as AKS, that runs the cluster with this resource id. Any other resource has none. */
export function findServiceOf(id: string): Producer | undefined {
  return BY_TYPE.get(parseType(id));
}

export function isManagedCluster({ kind, resource }: Draft): boolean {
  return kind === otherResource && findServiceOf(resource.id) !== undefined;
}

/** Gives each managed cluster its id. A managed group and its contents get the owners of the group's manager. */
export function nameManagedClusters(drafts: Drafts): void {
  const all = [...drafts.values()];
  const groups = all.filter(({ facts }) => facts.manager);
  const contents = groupBy(groups.length ? all : [], (draft) => findGroup(drafts, draft));
  const groupsByManager = groupBy(groups, (group) => findManager(drafts, group));
  for (const cluster of all.filter(isManagedCluster)) {
    const inside = (groupsByManager.get(cluster) ?? []).flatMap((group) => contents.get(group) ?? []);
    claimByName(cluster, cluster.resource.id, inside);
  }
  for (const group of groups) {
    const inside = contents.get(group) ?? [];
    const { manager = '' } = group.facts;
    // The cluster must still be found if its resource has been deleted or cannot be read.
    group.facts.standsForCluster = findServiceOf(manager) !== undefined && !findManager(drafts, group);
    if (group.facts.standsForCluster) claimByName(group, manager, inside);
    if (!group.owners.length) group.owners = findManager(drafts, group)?.owners ?? [];
    for (const draft of inside) if (!draft.owners.length && !draft.shared) draft.owners = group.owners;
  }
}

/**
 * Claims a managed cluster under its own name. If a producer such as Cluster API has tagged it, that tag decides
 * instead.
 */
function claimByName(draft: Draft, clusterResourceId: string, contents: readonly Draft[]): void {
  const { service } = findServiceOf(clusterResourceId) ?? {};
  const { resource } = draft;
  if (!service) return;
  const cluster = service.findClusterId?.(contents) ?? parseName(clusterResourceId);
  // The tag that an unfinished teardown wrote only repeats the name, and another cluster may have that name too.
  const repeatsName = (claim: Claim): boolean => isWrittenByCloudreap(claim) && claim.cluster === cluster;
  const tagClaims = resource.claims.filter((claim) => claim.strength === 'mark' && !repeatsName(claim));
  if (tagClaims.some(({ byUser }) => !byUser)) return;
  const what = resource.id === clusterResourceId ? 'the' : 'the resource group of the';
  const claim: Claim = {
    cluster,
    strength: 'name',
    nameKind: 'id',
    evidence: `it is ${what} ${service.title} cluster ${parseName(clusterResourceId)}`,
    managedBy: service.title,
    // The user's own tag on the cluster's resource selects the whole cluster, so the name must not contest it.
    ...(tagClaims.length > 0 && { byUser: true }),
  };
  resource.claims = [...resource.claims, claim];
  if (!draft.owners.length) draft.owners = [cluster];
}
