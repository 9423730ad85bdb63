import { append, labelsOf, readDeletingTags, type Resource } from 'cloudreap/plugin';
import { peering } from '../kinds/peering.ts';
import { sharedTag } from '../kinds/shared-tag.ts';
import { type Data, isDnsRecord, toAttachmentKey } from '../kinds/shared/kind.ts';
import { toListingScope } from '../kinds/shared/lookup.ts';
import { subnet } from '../kinds/subnet.ts';
import { subnetAssociation } from '../kinds/subnet-association.ts';
import { inherit, link } from '../links.ts';
import { type Draft, type Drafts, findGroup, findParent, findReferenced } from './drafts.ts';
import { findLock, type ScannedLocks } from './locks.ts';
import { EVERY_LISTING } from './scopes.ts';

type Attachment = Resource<Data>;

/** The listings that show which resources are still on a subnet, and who owns them. */
const SUBNET_LISTINGS = [
  'virtual-network',
  'network-interface',
  'virtual-machine',
  'scale-set',
  'load-balancer',
  'private-endpoint',
].map(toListingScope);

export function createAttachment(
  host: Resource<Data>,
  kind: string,
  what: string,
  locks: ScannedLocks,
  data: Partial<Data>,
): Attachment {
  const id = `${host.id}#${what}`;
  const key = toAttachmentKey(kind, host.id, what);
  return {
    key,
    kind,
    id,
    idIgnoresCase: true,
    name: `${what} on ${host.name}`,
    host: host.key,
    claims: [],
    links: [],
    protection: findLock(locks, 'update', { id: host.id, key }),
    data: { hostId: host.id, ...data },
  };
}

/**
 * Finds what a cluster has added to resources that it only borrows: subnet associations, the remote ends of its
 * peerings, and its `shared` tags.
 */
export function findAttachments(drafts: Drafts, locks: ScannedLocks): Attachment[] {
  const associations = findSubnetAssociations(drafts, locks);
  for (const draft of drafts.values()) if (draft.kind === peering) convertPeering(drafts, draft);
  return [...associations, ...findSharedTags(drafts, associations, locks)];
}

function findSubnetAssociations(drafts: Drafts, locks: ScannedLocks): Attachment[] {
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
      const attachment = createAttachment(
        draft.resource,
        subnetAssociation.name,
        `${attached.kind.name}/${name}`,
        locks,
        {
          attachedId: id,
          isBorrowed,
        },
      );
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
  // An association is kept while any of the cluster's machines on the subnet is kept. Other people's machines keep it
  // too, unless a `shared` tag says that the cluster only borrowed their network.
  for (const { resource, owners } of bySubnet.size ? drafts.values() : []) {
    const used = resource.links.flatMap(({ relation, to }) => (relation === 'uses' ? (bySubnet.get(to) ?? []) : []));
    for (const attachment of used) {
      const { isBorrowed } = attachment.data;
      if (owners.length || resource.inherits || !isBorrowed)
        link(resource, 'keeps', attachment, { sameCluster: isBorrowed });
    }
  }
  return attachments;
}

/**
 * Turns the remote end of a cluster's peering into an attachment. Azure would otherwise leave it behind, disconnected.
 */
function convertPeering(drafts: Drafts, draft: Draft): void {
  const [network, remote] = [findParent(drafts, draft), findReferenced(drafts, draft.facts.remote)];
  if (!network || !remote?.owners.length || network.owners.length) return;
  const { resource } = draft;
  Object.assign(resource, { automatic: undefined, host: network.resource.key, links: [], inherits: undefined });
  inherit(draft, { from: [remote.resource.key], evidence: 'peering with' });
  link(resource, 'precedes', remote.resource);
  link(remote.resource, 'keeps', resource, { sameCluster: true });
}

function findSharedTags(drafts: Drafts, associations: Attachment[], locks: ScannedLocks): Attachment[] {
  const byHost = new Map<string, Attachment[]>();
  for (const draft of drafts.values()) {
    if (!draft.shared) continue;
    const { resource } = draft;
    const group = findGroup(drafts, draft);
    const wouldInherit = resource.inherits !== undefined;
    resource.inherits = undefined;
    for (const [cluster, tags] of isDnsRecord(draft.kind) ? [] : draft.shared) {
      const attachment = createAttachment(resource, sharedTag.name, cluster, locks, { tags });
      attachment.claims = Object.entries(tags).map(([key, value]) => ({
        cluster,
        strength: 'mark',
        nameKind: 'id',
        evidence: `tag ${key}=${value}`,
      }));
      attachment.labels = readDeletingTags(labelsOf(tags)).map(({ label }) => label);
      // The tag is removed last, and any failed listing could hide a resource that has to be deleted before it.
      attachment.needs = EVERY_LISTING;
      link(attachment, 'keeps', resource);
      if (group?.owners.length) link(attachment, 'keeps', group.resource);
      // Without the tag, the resource would look like a part of the cluster. So the tag is kept as long as the
      // cluster's group is.
      if (group && wouldInherit) link(group.resource, 'keeps', attachment, { sameCluster: true });
      append(byHost, resource.key, attachment);
    }
  }
  if (!byHost.size) return [];

  // The cluster's tag is removed from a borrowed resource only after the cluster has stopped using that resource.
  const findTagsOn = (key: string | undefined): Attachment[] => {
    const draft = key === undefined ? undefined : drafts.get(key);
    const parent = draft?.kind === subnet ? findParent(drafts, draft) : undefined;
    return byHost.get((parent ?? draft)?.resource.key ?? '') ?? [];
  };
  const linkToTags = (user: Resource, keys: (string | undefined)[], owners: string[]): void => {
    for (const attachment of keys.flatMap(findTagsOn)) {
      if (!owners.length || owners.includes(attachment.claims[0]?.cluster ?? ''))
        link(user, 'uses', attachment, { sameCluster: true });
    }
  };
  for (const attachment of associations)
    linkToTags(attachment, [attachment.host], findReferenced(drafts, attachment.data.attachedId)?.owners ?? []);
  for (const { resource, owners, group } of drafts.values()) {
    if (!owners.length && !resource.inherits) continue;
    linkToTags(
      resource,
      [...resource.links.filter(({ relation }) => relation === 'uses').map(({ to }) => to), resource.host, group],
      owners,
    );
  }
  return [...byHost.values()].flat();
}
