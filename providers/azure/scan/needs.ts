import type { ScanLog } from 'cloudreap/plugin';
import { groupIdOf } from '../client/ids.ts';
import { resourceGroup } from '../kinds/resource-group.ts';
import type { AzureKind } from '../kinds/shared/kind.ts';
import { childKindsOf, kinds, scopeOf } from '../kinds/shared/lookup.ts';
import { groupOf } from './drafts.ts';
import type { Listings } from './listings.ts';
import { ALL_RESOURCES, childScope, EVERY_LISTING, groupScope, isNarrowScope, MANAGED_CLUSTERS } from './scopes.ts';

/** A group's tag is all that says whose the untagged machines of an old installer are. */
export const MACHINE_LISTINGS = ['virtual-machine', 'scale-set', resourceGroup.name].map(scopeOf);

function listingsFor(kind: AzureKind, unlisted: ReadonlySet<string>): string[] {
  if (kind === resourceGroup) return [...EVERY_LISTING, scopeOf('lock')];
  const needed = [kind.name, ...(kind.needs ?? [])];
  return [
    ...needed.map(scopeOf),
    ...(needed.some((name) => unlisted.has(name)) ? [ALL_RESOURCES] : []),
    ...(kind.servesManagedClusters ? [MANAGED_CLUSTERS] : []),
  ];
}

/** Names the listings whose failure holds each resource back. */
export function addNeeds({ drafts, unlisted }: Listings, log: ScanLog): void {
  const byKind = new Map(kinds.map((kind) => [kind, listingsFor(kind, unlisted)]));
  for (const { name } of kinds) log.declare(scopeOf(name));
  log.declare(MANAGED_CLUSTERS);
  for (const draft of drafts.values()) {
    const { resource, kind, owners, group } = draft;
    const own = [...(resource.needs ?? []), ...childKindsOf(kind).map((child) => childScope(child.kind, resource.id))];
    const mayBeShared = !owners.length && resource.inherits?.some(({ unlessShared }) => unlessShared);
    // Its group's tags and manager decide its fate too.
    if (kind === resourceGroup || (group && !groupOf(drafts, draft)))
      own.push(groupScope(groupIdOf(resource.id) ?? ''));
    // What is listed under one parent, or about one group, is read only where it matters.
    for (const scope of own) if (isNarrowScope(scope)) log.declare(scope);
    resource.needs = [...(byKind.get(kind) ?? []), ...(mayBeShared ? EVERY_LISTING : []), ...own];
  }
}
