import { peering } from '../kinds/peering.ts';
import { link } from '../links.ts';
import { type Drafts, findParent, findReferenced } from './drafts.ts';

/** Turns the remote end of each cluster's peering into an attachment. Azure would leave it behind, disconnected. */
export function convertPeerings(drafts: Drafts): void {
  for (const draft of drafts.values()) {
    if (draft.kind !== peering) continue;
    const network = findParent(drafts, draft);
    const remote = findReferenced(drafts, draft.facts.remote);
    if (!network || !remote?.owners.length || network.owners.length) continue;
    const { resource } = draft;
    resource.automatic = undefined;
    resource.host = network.resource.key;
    resource.links = [];
    resource.inherits = [{ from: [remote.resource.key], evidence: 'peering with' }];
    link(resource, 'precedes', remote.resource);
    link(remote.resource, 'keeps', resource, { sameCluster: true });
  }
}
