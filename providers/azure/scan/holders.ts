import { type Protection, type Resource, resourceKey } from 'cloudreap/plugin';
import type { Arm } from '../client/arm.ts';
import { nameOf } from '../client/ids.ts';
import type { Data } from '../kinds/shared/kind.ts';
import { resourceIdOf } from '../kinds/shared/lookup.ts';
import { link } from '../links.ts';
import { type Drafts, referenced } from './drafts.ts';

const HOLDER = 'outside-holder';

/**
 * Users that no listing shows, and that only the body of what they use names. Each blocks that, and is protected, since
 * nothing here could remove it.
 */
export function outsideHolders(drafts: Drafts, arm: Arm): Resource<Data>[] {
  const holders = new Map<string, Resource<Data>>();
  const holderFor = (id: string, protection: Protection): Resource<Data> => {
    const key = resourceKey(HOLDER, id.toLowerCase());
    const holder = holders.get(key) ?? {
      key,
      kind: HOLDER,
      id,
      idIgnoresCase: true,
      name: nameOf(id),
      claims: [],
      links: [],
      protection,
      data: {},
    };
    holders.set(key, holder);
    return holder;
  };
  for (const { resource, facts } of drafts.values()) {
    for (const reference of facts.usedBy ?? []) {
      if (arm.holds(reference)) continue;
      const id = resourceIdOf(reference);
      const protection = { reason: `is in another subscription, as ${id}`, remedy: 'have its owner remove it' };
      link(holderFor(id, protection), 'uses', resource);
    }
    for (const { id, holder } of facts.serviceLinks ?? []) {
      const protection = {
        reason: `links subnet ${resource.name} to ${holder ?? 'a service'}`,
        remedy: 'take that service out of the subnet',
      };
      link(referenced(drafts, holder)?.resource ?? holderFor(id, protection), 'uses', resource);
    }
  }
  return [...holders.values()];
}
