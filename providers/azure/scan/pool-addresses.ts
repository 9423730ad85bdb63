// A backend pool can list its members by address, and then no interface or scale set refers to the load balancer.
import { append, groupBy } from 'cloudreap/plugin';
import { listEnclosingScopes } from '../client/ids.ts';
import type { PoolAddress } from '../facts.ts';
import { networkInterface } from '../kinds/network-interface.ts';
import { type Draft, type Drafts, findReferenced } from './drafts.ts';

/** The host name of a scale set's machine is the set's prefix and this many characters. */
const INSTANCE_SUFFIX_LENGTH = 6;

/**
 * Adds those members to the users of their load balancers. An address that no resource has is stale, and is ignored.
 */
export function resolvePoolAddresses(drafts: Drafts): void {
  const all = [...drafts.values()];
  const loadBalancers = all.filter(({ facts }) => facts.poolAddresses?.length);
  if (!loadBalancers.length) return;
  const interfaces = new Map<string, Draft[]>();
  for (const draft of all)
    if (draft.kind === networkInterface)
      for (const address of draft.facts.addresses ?? []) append(interfaces, address, draft);
  // No listing has the addresses of a scale set's machines, but the cloud provider names each entry after its node.
  const scaleSets = groupBy(all, ({ facts }) => facts.hostNamePrefix);

  for (const { facts } of loadBalancers) {
    const members = new Set(facts.usedBy);
    for (const entry of facts.poolAddresses ?? []) {
      const isOnNetwork = (draft: Draft): boolean => usesNetworkOf(draft, entry);
      const byAddress = (interfaces.get(entry.address) ?? []).filter(isOnNetwork);
      const byName = (scaleSets.get(entry.name.slice(0, -INSTANCE_SUFFIX_LENGTH)) ?? []).filter(isOnNetwork);
      for (const { resource } of [...byAddress, ...byName]) members.add(resource.id);
      const isNode = ({ facts: { usedBy = [] } }: Draft): boolean =>
        findReferenced(drafts, usedBy[0])?.resource.name.toLowerCase() === entry.name;
      if (!byAddress.every(isNode) || byAddress.length + byName.length > 1) facts.hasDoubtfulMembers = true;
    }
    facts.usedBy = [...members];
  }
}

/** Private addresses repeat from one network to the next. An entry that names no network may mean any. */
function usesNetworkOf({ facts: { uses = [] } }: Draft, { network }: PoolAddress): boolean {
  return network === undefined || uses.some((id) => listEnclosingScopes(id).includes(network));
}
