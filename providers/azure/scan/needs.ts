import type { ScanLog } from '../../../src/plugin/index.ts';
import { groupIdOf } from '../client/ids.ts';
import { childSpecsOf, scopeOf, SPECS } from '../kinds/index.ts';
import { resourceGroup } from '../kinds/resource-group.ts';
import type { Spec } from '../kinds/shared/kind.ts';
import { type Entries, groupOf } from './drafts.ts';
import { ALL_RESOURCES, childScope, groupScope, isNarrowScope } from './listings.ts';

/** To say that no other cluster is in a group, or that all in it is ours, takes every listing. */
export const EVERY_LISTING = [
  ALL_RESOURCES,
  ...SPECS.filter(({ listing }) => typeof listing === 'string').map(({ kind }) => scopeOf(kind)),
];

/** A group's tag is all that says whose the untagged machines of an old installer are. */
export const MACHINE_LISTINGS = ['virtual-machine', 'scale-set', resourceGroup.kind].map(scopeOf);

const BY_SPEC = new Map<Spec, string[]>(
  SPECS.map((spec) => [
    spec,
    spec === resourceGroup ? [...EVERY_LISTING, scopeOf('lock')] : [spec.kind, ...(spec.needs ?? [])].map(scopeOf),
  ]),
);

/** Names the listings whose failure holds each resource back. */
export function addNeeds(entries: Entries, log: ScanLog): void {
  for (const { kind } of SPECS) log.declare(scopeOf(kind));
  for (const entry of entries.values()) {
    const { resource, spec, owners, group } = entry;
    const own = [...(resource.needs ?? []), ...childSpecsOf(spec).map((child) => childScope(child.spec, resource.id))];
    if (!owners.length && resource.inherits?.some(({ unlessShared }) => unlessShared)) own.push(...EVERY_LISTING);
    // Its group's tags and manager decide its fate too.
    if (spec === resourceGroup || (group && !groupOf(entries, entry)))
      own.push(groupScope(groupIdOf(resource.id) ?? ''));
    // What is listed under one parent, or about one group, is read only where it matters.
    for (const scope of own) if (isNarrowScope(scope)) log.declare(scope);
    const common = BY_SPEC.get(spec) ?? [];
    resource.needs = own.length ? common.concat(own) : common;
  }
}
