import { append } from 'cloudreap/plugin';
import { toListingScope } from '../kinds/shared/lookup.ts';
import { subnet } from '../kinds/subnet.ts';
import { subnetAssociation } from '../kinds/subnet-association.ts';
import { link } from '../links.ts';
import { type Attachment, createAttachment } from './attachments.ts';
import { type Drafts, findGroup, findParent, findReferenced } from './drafts.ts';
import type { ScannedLocks } from './locks.ts';

/** The listings that show which resources are still on a subnet, and who owns them. */
const SUBNET_LISTINGS = [
  'virtual-network',
  'network-interface',
  'virtual-machine',
  'scale-set',
  'load-balancer',
  'private-endpoint',
].map(toListingScope);

/**
 * Finds the associations of security groups, route tables and NAT gateways with subnets that are not deleted along
 * with them. Each has to be removed from its subnet in a step of its own.
 */
export function findSubnetAssociations(drafts: Drafts, locks: ScannedLocks): Attachment[] {
  const attachments: Attachment[] = [];
  const bySubnet = new Map<string, Attachment[]>();
  const latest = new Map<string, Attachment>();
  for (const draft of drafts.values()) {
    const network = draft.kind === subnet ? findParent(drafts, draft) : undefined;
    if (!network) continue;
    for (const attached of (draft.facts.attached ?? []).flatMap((id) => findReferenced(drafts, id) ?? [])) {
      const group = findGroup(drafts, attached);
      // A managed group is deleted before the network that its machines are on, so its resources must be detached from
      // the subnet first.
      const managedGroup = group?.facts.manager && network.group !== attached.group ? group : undefined;
      const isClustersNetwork =
        network.owners.length || (network.group === attached.group && network.resource.inherits && !network.shared);
      if (isClustersNetwork && !managedGroup) {
        link(draft.resource, 'uses', attached.resource);
        continue;
      }
      const { key, id, name } = attached.resource;
      const isBorrowed = attached.owners.some((owner) => network.shared?.has(owner));
      const entry = `${attached.kind.name}/${name}`;
      const data = { attachedId: id, isBorrowed };
      const attachment = createAttachment(draft.resource, subnetAssociation.name, entry, locks, data);
      attachment.inherits = [{ from: [key], evidence: 'attaches' }];
      attachment.needs = SUBNET_LISTINGS;
      link(attachment, 'uses', attached.resource);
      if (managedGroup) link(managedGroup.resource, 'keeps', attachment);
      // Azure takes one change to a network at a time.
      const queue = `${network.resource.key} ${attached.owners.join(' ')}`;
      const earlier = latest.get(queue);
      if (earlier) link(earlier, 'precedes', attachment, { sameCluster: true });
      latest.set(queue, attachment);
      attachments.push(attachment);
      append(bySubnet, draft.resource.key, attachment);
    }
  }
  if (bySubnet.size) keepWhileSubnetIsUsed(drafts, bySubnet);
  return attachments;
}

/**
 * An association is kept while any of the cluster's machines on the subnet is kept. Other people's machines keep it
 * too, unless a `shared` tag says that the cluster only borrowed their network.
 */
function keepWhileSubnetIsUsed(drafts: Drafts, bySubnet: ReadonlyMap<string, Attachment[]>): void {
  for (const { resource, owners } of drafts.values()) {
    const used = resource.links.flatMap(({ relation, to }) => (relation === 'uses' ? (bySubnet.get(to) ?? []) : []));
    for (const attachment of used) {
      const { isBorrowed } = attachment.data;
      if (owners.length || resource.inherits || !isBorrowed)
        link(resource, 'keeps', attachment, { sameCluster: isBorrowed });
    }
  }
}
