import { labelsUnder, PRUNE_KEY, type Resource } from 'cloudreap/plugin';
import { BOUND_ELSEWHERE, type Frontend } from '../facts.ts';
import { frontend } from '../kinds/frontend.ts';
import type { Data } from '../kinds/shared/kind.ts';
import { toListingScope } from '../kinds/shared/lookup.ts';
import { link } from '../links.ts';
import { isNamedFor } from '../marks/names.ts';
import { createAttachment } from './attachments.ts';
import { type Draft, type Drafts, findReferenced, isInManagedGroup } from './drafts.ts';
import type { ScannedLocks } from './locks.ts';

const NEEDS = ['load-balancer', 'public-ip', 'private-link-service'].map(toListingScope);

/**
 * Lists each Service's front end on a load balancer. A public IP that the cloud provider created for the Service
 * becomes a part of that front end.
 */
export function findFrontends(drafts: Drafts, locks: ScannedLocks, clusterId?: string): Resource<Data>[] {
  return [...drafts.values()].flatMap((draft) => {
    const attachments = (draft.facts.frontends ?? []).map((one) => describe(drafts, draft, one, locks));
    // Each write replaces the whole load balancer, so its front ends are removed one after another.
    for (const [index, attachment] of attachments.entries())
      for (const later of attachments.slice(index + 1)) link(attachment, 'precedes', later);
    const datedByHost = attachments.filter(
      (attachment) => !attachment.links.some(({ to }) => drafts.get(to)?.resource.purpose),
    );
    const siblings = datedByHost.map(({ key }) => key);
    const { createdAt, changedAt, labels } = draft.resource;
    for (const { data } of attachments) data.dating = { createdAt, changedAt, labels, siblings };
    if (isMadeForServices(draft, clusterId)) draft.resource.servesOnly = attachments.map(({ key }) => key);
    return attachments;
  });
}

/**
 * The cloud provider names its own load balancer after the cluster, does not tag it, and deletes it with its last front
 * end. See `cleanOrphanedLoadBalancer` in
 * https://github.com/kubernetes-sigs/cloud-provider-azure/blob/master/pkg/provider/azure_loadbalancer.go
 */
function isMadeForServices({ resource, facts }: Draft, clusterId: string | undefined): boolean {
  if (!facts.hasOnlyServiceFrontends || resource.claims.some(({ strength }) => strength === 'mark')) return false;
  return [facts.controllerName, clusterId].some((name) => name && isNamedFor(resource.kind, resource.name, name));
}

function describe(drafts: Drafts, draft: Draft, seen: Frontend, locks: ScannedLocks): Resource<Data> {
  const { resource: host, facts } = draft;
  const attachment = createAttachment(host, frontend.name, seen.name, locks, { frontend: seen });
  const address = findReferenced(drafts, seen.publicIp);
  const own = address?.resource.purpose;
  if (address) link(attachment, 'uses', address.resource);
  if (own?.inUse === BOUND_ELSEWHERE) {
    own.partOf = attachment.key;
    own.inUse = undefined;
  }
  const names = [...seen.services, seen.privateAddress, address?.resource.name, ...(address?.facts.addresses ?? [])];
  // A load balancer changes whenever any Service does, so the front end's own public IP is better evidence of its age.
  const { createdAt, changedAt, labels } = address && own ? address.resource : host;
  return {
    ...attachment,
    createdAt,
    changedAt,
    labels: labelsUnder(labels, PRUNE_KEY).map(({ label }) => label),
    protection: isInManagedGroup(drafts, draft) ? host.protection : attachment.protection,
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
