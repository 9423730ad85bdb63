import { otherResource } from '../kinds/other-resource.ts';
import { toKey } from '../kinds/shared/lookup.ts';
import type { Draft, Drafts } from './drafts.ts';

/**
 * The resource that a group's `managedBy` names, and that takes the group along when it is deleted. Anybody can write
 * any text there, and none of the types that have a kind of their own manages a group.
 */
export function findManager(drafts: Drafts, { facts, resource }: Draft): Draft | undefined {
  const manager = facts.manager === undefined ? undefined : drafts.get(toKey(facts.manager));
  return manager?.kind === otherResource && manager.group !== resource.key ? manager : undefined;
}
