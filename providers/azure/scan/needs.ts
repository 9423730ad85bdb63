import type { ScanLog } from 'cloudreap/plugin';
import { parseGroupId } from '../client/ids.ts';
import { resourceGroup } from '../kinds/resource-group.ts';
import type { AzureKind } from '../kinds/shared/kind.ts';
import { kinds, listChildKinds, toListingScope } from '../kinds/shared/lookup.ts';
import { findGroup } from './drafts.ts';
import type { Listings } from './listings.ts';
import { ALL_RESOURCES, EVERY_LISTING, isNarrowScope, MANAGED_CLUSTERS, toChildScope, toGroupScope } from './scopes.ts';

/** Groups are included because old installers did not tag machines, so only the group's tag shows whose they are. */
export const MACHINE_LISTINGS = ['virtual-machine', 'scale-set', resourceGroup.name].map(toListingScope);

function listRequiredScopes(kind: AzureKind, unlisted: ReadonlySet<string>): string[] {
  if (kind === resourceGroup) return [...EVERY_LISTING, toListingScope('lock')];
  const needed = [kind.name, ...(kind.needs ?? [])];
  return [
    ...needed.map(toListingScope),
    ...(needed.some((name) => unlisted.has(name)) ? [ALL_RESOURCES] : []),
    ...(kind.servesManagedClusters ? [MANAGED_CLUSTERS] : []),
  ];
}

/** Sets `needs` on each resource: the listings that must have succeeded before it may be deleted. */
export function addNeeds({ drafts, unlisted }: Listings, log: ScanLog): void {
  const byKind = new Map(kinds.map((kind) => [kind, listRequiredScopes(kind, unlisted)]));
  for (const { name } of kinds) log.declare(toListingScope(name));
  log.declare(MANAGED_CLUSTERS);
  for (const draft of drafts.values()) {
    const { resource, kind, owners, group } = draft;
    const own = [
      ...(resource.needs ?? []),
      ...listChildKinds(kind).map((child) => toChildScope(child.kind, resource.id)),
    ];
    const mayBeShared = !owners.length && resource.inherits?.some(({ unlessShared }) => unlessShared);
    // The tags and the manager of its group also decide whether it may be deleted.
    if (kind === resourceGroup || (group && !findGroup(drafts, draft)))
      own.push(toGroupScope(parseGroupId(resource.id) ?? ''));
    // The scan reads a parent's children, or a single group, only where they matter, so these scopes may be unread.
    for (const scope of own) if (isNarrowScope(scope)) log.declare(scope);
    resource.needs = [...(byKind.get(kind) ?? []), ...(mayBeShared ? EVERY_LISTING : []), ...own];
  }
}
