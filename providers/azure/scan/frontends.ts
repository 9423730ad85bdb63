import type { Resource } from 'cloudreap/plugin';
import { frontend } from '../kinds/frontend.ts';
import { BOUND, UNDER_NO_NAME } from '../kinds/public-ip.ts';
import type { Data, Frontend } from '../kinds/shared/kind.ts';
import { scopeOf } from '../kinds/shared/lookup.ts';
import { type Draft, type Drafts, link, referenced } from './drafts.ts';
import type { Locks } from './locks.ts';
import { tieIn } from './ties.ts';

const NEEDS = ['load-balancer', 'public-ip', 'private-link-service'].map(scopeOf);

/** Each Service's share of a load balancer. An address that the cloud provider made for it becomes its part. */
export function findFrontends(drafts: Drafts, locks: Locks): Resource[] {
  return [...drafts.values()].flatMap((draft) => {
    const ties = (draft.facts.frontends ?? []).map((one) => describe(drafts, draft, one, locks));
    // Each write replaces the whole load balancer, so they take turns.
    for (const [index, tie] of ties.entries()) for (const later of ties.slice(index + 1)) link(tie, 'precedes', later);
    return ties;
  });
}

function describe(drafts: Drafts, { resource: host, facts }: Draft, seen: Frontend, locks: Locks): Resource<Data> {
  const tie = tieIn(host, frontend.name, seen.name, locks, { frontend: seen });
  const address = referenced(drafts, seen.publicIp);
  const own = address?.resource.purpose;
  if (address) link(tie, 'uses', address.resource);
  if (own?.inUse === BOUND) Object.assign(own, { partOf: tie.key, inUse: undefined });
  const names = [...seen.services, seen.privateAddress, address?.resource.name, ...(address?.facts.addresses ?? [])];
  // A load balancer changes with every Service, so an address of its own tells its age better.
  const { createdAt, changedAt } = address && own ? address.resource : host;
  return {
    ...tie,
    createdAt,
    changedAt,
    inherits: [{ from: [host.key], evidence: 'front end of' }],
    needs: NEEDS,
    purpose: {
      type: 'service',
      names: names.flatMap((name) => name ?? []),
      objects: own?.objects,
      inUse: facts.groupEvidence ? UNDER_NO_NAME : (seen.inUse ?? own?.inUse),
    },
  };
}
