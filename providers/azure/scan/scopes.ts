// These are the names of a scan's reads, called scopes. A failed read is reported under its scope, and `Resource.needs`
// lists scopes.
import { parseGroupId, parseName } from '../client/ids.ts';
import type { AzureKind } from '../kinds/shared/kind.ts';
import { kinds, toListingScope } from '../kinds/shared/lookup.ts';

export const ALL_RESOURCES = 'resources';
/** The scope of the reads of the managed clusters' own resources. */
export const MANAGED_CLUSTERS = 'managed clusters';

/** Names the listing of one resource's children, such as `dns-records of my-group/example.com`. */
export function toChildScope(kind: AzureKind, parentId: string): string {
  return `${toListingScope(kind.name)} of ${parseName(parseGroupId(parentId) ?? '')}/${parseName(parentId)}`.toLowerCase();
}

export function toGroupScope(groupId: string): string {
  return `resource-group ${parseName(groupId).toLowerCase()}`;
}

export function isNarrowScope(scope: string): boolean {
  return /^resource-group | of /.test(scope);
}

/** Every listing is needed to prove that no other cluster is in a group, or that one cluster owns all its contents. */
export const EVERY_LISTING = [
  ALL_RESOURCES,
  MANAGED_CLUSTERS,
  ...kinds.filter(({ listing }) => typeof listing === 'string').map(({ name }) => toListingScope(name)),
];
