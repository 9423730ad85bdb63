import { labelsUnder, PRUNE_KEY, type Resource } from 'cloudreap/plugin';
import { BOUND, type Frontend } from '../facts.ts';
import { frontend } from '../kinds/frontend.ts';
import type { Data } from '../kinds/shared/kind.ts';
import { scopeOf } from '../kinds/shared/lookup.ts';
import { link } from '../links.ts';
import { type Draft, type Drafts, isInManagedGroup, referenced } from './drafts.ts';
import type { ScannedLocks } from './locks.ts';
import { tieIn } from './ties.ts';

const NEEDS = ['load-balancer', 'public-ip', 'private-link-service'].map(scopeOf);

/** Each Service's share of a load balancer. An address that the cloud provider made for it becomes its part. */
export function findFrontends(drafts: Drafts, locks: ScannedLocks): Resource<Data>[] {
  return [...drafts.values()].flatMap((draft) => {
    const ties = (draft.facts.frontends ?? []).map((one) => describe(drafts, draft, one, locks));
    // Each write replaces the whole load balancer, so they take turns.
    for (const [index, tie] of ties.entries()) for (const later of ties.slice(index + 1)) link(tie, 'precedes', later);
    const datedByHost = ties.filter((tie) => !tie.links.some(({ to }) => drafts.get(to)?.resource.purpose));
    const siblings = datedByHost.map(({ key }) => key);
    const { createdAt, changedAt, labels } = draft.resource;
    for (const { data } of ties) data.dating = { createdAt, changedAt, labels, siblings };
    return ties;
  });
}

function describe(drafts: Drafts, draft: Draft, seen: Frontend, locks: ScannedLocks): Resource<Data> {
  const { resource: host, facts } = draft;
  const tie = tieIn(host, frontend.name, seen.name, locks, { frontend: seen });
  const address = referenced(drafts, seen.publicIp);
  const own = address?.resource.purpose;
  if (address) link(tie, 'uses', address.resource);
  if (own?.inUse === BOUND) Object.assign(own, { partOf: tie.key, inUse: undefined });
  const names = [...seen.services, seen.privateAddress, address?.resource.name, ...(address?.facts.addresses ?? [])];
  // A load balancer changes with every Service, so an address of its own tells its age better.
  const { createdAt, changedAt, labels } = address && own ? address.resource : host;
  return {
    ...tie,
    createdAt,
    changedAt,
    labels: labelsUnder(labels, PRUNE_KEY).map(({ label }) => label),
    protection: isInManagedGroup(drafts, draft) ? host.protection : tie.protection,
    inherits: [{ from: [host.key], evidence: 'front end of' }],
    needs: NEEDS,
    purpose: {
      type: 'service',
      names: names.flatMap((name) => name ?? []),
      objects: own?.objects,
      recordedAs: 'address',
      doubt: facts.pruneDoubt,
      controllerName: facts.controllerName ?? own?.controllerName,
      inUse: seen.inUse ?? own?.inUse,
    },
  };
}
