import type { ScanLog } from 'cloudreap/plugin';
import { parseGroupId } from '../client/ids.ts';
import { resourceGroup } from '../kinds/resource-group.ts';
import type { AzureKind } from '../kinds/shared/kind.ts';
import { kinds, listChildKinds, toListingScope } from '../kinds/shared/lookup.ts';
import { findGroup } from './drafts.ts';
import type { Listings } from './listings.ts';
import { ALL_RESOURCES, EVERY_LISTING, isNarrowScope, MANAGED_CLUSTERS, toChildScope, toGroupScope } from './scopes.ts';

/** A group's tag is all that says whose the untagged machines of an old installer are. */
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

/** Names the listings whose failure holds each resource back. */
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
    // Its group's tags and manager decide its fate too.
    if (kind === resourceGroup || (group && !findGroup(drafts, draft)))
      own.push(toGroupScope(parseGroupId(resource.id) ?? ''));
    // What is listed under one parent, or about one group, is read only where it matters.
    for (const scope of own) if (isNarrowScope(scope)) log.declare(scope);
    resource.needs = [...(byKind.get(kind) ?? []), ...(mayBeShared ? EVERY_LISTING : []), ...own];
  }
}
