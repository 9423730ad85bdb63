import { otherResource } from '../kinds/other-resource.ts';
import { toKey } from '../kinds/shared/lookup.ts';
import type { Draft, Drafts } from './drafts.ts';

/**
 * Finds the resource that a group's `managedBy` names. Azure deletes the group with that resource. Anybody can write
 * any text in `managedBy`, so a type with a kind of its own is not accepted: none of those manages a group.
 */
export function findManager(drafts: Drafts, { facts, resource }: Draft): Draft | undefined {
  const manager = facts.manager === undefined ? undefined : drafts.get(toKey(facts.manager));
  return manager?.kind === otherResource && manager.group !== resource.key ? manager : undefined;
}
