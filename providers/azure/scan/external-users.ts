import { type Protection, type Resource, resourceKey } from 'cloudreap/plugin';
import type { Arm } from '../client/arm.ts';
import { parseName } from '../client/ids.ts';
import type { Data } from '../kinds/shared/kind.ts';
import { resolveReference } from '../kinds/shared/lookup.ts';
import { link } from '../links.ts';
import { type Drafts, findReferenced } from './drafts.ts';

const EXTERNAL_USER_KIND = 'outside-holder';

/**
 * Finds the users that no listing shows, such as a private endpoint in another subscription. Only the body of the
 * resource that they use names them. Each one blocks that resource, and is protected, because cloudreap cannot delete
 * it.
 */
export function findExternalUsers(drafts: Drafts, arm: Arm): Resource<Data>[] {
  const users = new Map<string, Resource<Data>>();
  const getOrAddUser = (id: string, protection: Protection): Resource<Data> => {
    const key = resourceKey(EXTERNAL_USER_KIND, id.toLowerCase());
    const user = users.get(key) ?? {
      key,
      kind: EXTERNAL_USER_KIND,
      id,
      idIgnoresCase: true,
      name: parseName(id),
      claims: [],
      links: [],
      userTags: 'ignored',
      protection,
      data: {},
    };
    users.set(key, user);
    return user;
  };
  for (const { resource, facts } of drafts.values()) {
    for (const reference of facts.usedBy ?? []) {
      if (arm.contains(reference)) continue;
      const id = resolveReference(reference);
      const protection = {
        reason: `is in another subscription (${id})`,
        remedy: 'ask the owner of that subscription to remove it',
      };
      link(getOrAddUser(id, protection), 'uses', resource);
    }
    for (const { id, user } of facts.serviceLinks ?? []) {
      const protection = {
        reason: `links subnet ${resource.name} to ${user ?? 'a service'}`,
        remedy: 'remove that service from the subnet',
      };
      link(findReferenced(drafts, user)?.resource ?? getOrAddUser(id, protection), 'uses', resource);
    }
  }
  return [...users.values()];
}
