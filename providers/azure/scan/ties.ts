import { append, labelsOf, readDeletingTags, type Resource } from 'cloudreap/plugin';
import { peering } from '../kinds/peering.ts';
import { sharedTag } from '../kinds/shared-tag.ts';
import { type Data, isDnsRecord, tieKey } from '../kinds/shared/kind.ts';
import { scopeOf } from '../kinds/shared/lookup.ts';
import { subnet } from '../kinds/subnet.ts';
import { subnetAssociation } from '../kinds/subnet-association.ts';
import { inherit, link } from '../links.ts';
import { type Draft, type Drafts, groupOf, parentOf, referenced } from './drafts.ts';
import { findLock, type ScannedLocks } from './locks.ts';
import { EVERY_LISTING } from './scopes.ts';

type Tie = Resource<Data>;

/** To know who is still on a subnet, and whose that is. */
const SUBNET_LISTINGS = [
  'virtual-network',
  'network-interface',
  'virtual-machine',
  'scale-set',
  'load-balancer',
  'private-endpoint',
].map(scopeOf);

export function tieIn(host: Resource<Data>, kind: string, what: string, locks: ScannedLocks, data: Partial<Data>): Tie {
  const id = `${host.id}#${what}`;
  const key = tieKey(kind, host.id, what);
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

/** A cluster's entries in what it borrows: its attachments on subnets, the far ends of its peerings, and its `shared` tags. */
export function findTies(drafts: Drafts, locks: ScannedLocks): Tie[] {
  const associations = attachToSubnets(drafts, locks);
  for (const draft of drafts.values()) if (draft.kind === peering) tiePeering(drafts, draft);
  return [...associations, ...sharedTags(drafts, associations, locks)];
}

function attachToSubnets(drafts: Drafts, locks: ScannedLocks): Tie[] {
  const ties: Tie[] = [];
  const bySubnet = new Map<string, Tie[]>();
  const latest = new Map<string, Tie>();
  for (const draft of drafts.values()) {
    const network = draft.kind === subnet ? parentOf(drafts, draft) : undefined;
    if (!network) continue;
    for (const attachment of (draft.facts.attached ?? []).flatMap((id) => referenced(drafts, id) ?? [])) {
      const group = groupOf(drafts, attachment);
      // A managed group is deleted before the network that its machines are on, so it has to come off the subnet first.
      const managedGroup = group?.facts.manager && network.group !== attachment.group ? group : undefined;
      const isClustersNetwork =
        network.owners.length || (network.group === attachment.group && network.resource.inherits && !network.shared);
      if (isClustersNetwork && !managedGroup) {
        link(draft.resource, 'uses', attachment.resource);
        continue;
      }
      const { key, id, name } = attachment.resource;
      const isBorrowed = attachment.owners.some((owner) => network.shared?.has(owner));
      const tie = tieIn(draft.resource, subnetAssociation.name, `${attachment.kind.name}/${name}`, locks, {
        attachmentId: id,
        isBorrowed,
      });
      tie.inherits = [{ from: [key], evidence: 'attaches' }];
      tie.needs = SUBNET_LISTINGS;
      link(tie, 'uses', attachment.resource);
      if (managedGroup) link(managedGroup.resource, 'keeps', tie);
      // Azure takes one change to a network at a time.
      const lane = `${network.resource.key} ${attachment.owners.join(' ')}`;
      const earlier = latest.get(lane);
      if (earlier) link(earlier, 'precedes', tie, { sameCluster: true });
      latest.set(lane, tie);
      ties.push(tie);
      append(bySubnet, draft.resource.key, tie);
    }
  }
  // The cluster's own machines keep an attachment while they stay. So do other people's, unless a `shared` tag says
  // that the cluster only borrowed their network.
  for (const { resource, owners } of bySubnet.size ? drafts.values() : []) {
    const used = resource.links.flatMap(({ relation, to }) => (relation === 'uses' ? (bySubnet.get(to) ?? []) : []));
    for (const tie of used) {
      const { isBorrowed } = tie.data;
      if (owners.length || resource.inherits || !isBorrowed) link(resource, 'keeps', tie, { sameCluster: isBorrowed });
    }
  }
  return ties;
}

/** Azure would leave the far end of a peering behind, disconnected. */
function tiePeering(drafts: Drafts, draft: Draft): void {
  const [network, remote] = [parentOf(drafts, draft), referenced(drafts, draft.facts.remote)];
  if (!network || !remote?.owners.length || network.owners.length) return;
  const { resource } = draft;
  Object.assign(resource, { automatic: undefined, host: network.resource.key, links: [], inherits: undefined });
  inherit(draft, { from: [remote.resource.key], evidence: 'peering with' });
  link(resource, 'precedes', remote.resource);
  link(remote.resource, 'keeps', resource, { sameCluster: true });
}

function sharedTags(drafts: Drafts, associations: Tie[], locks: ScannedLocks): Tie[] {
  const byHost = new Map<string, Tie[]>();
  for (const draft of drafts.values()) {
    if (!draft.shared) continue;
    const { resource } = draft;
    const group = groupOf(drafts, draft);
    const wouldInherit = resource.inherits !== undefined;
    resource.inherits = undefined;
    for (const [cluster, tags] of isDnsRecord(draft.kind) ? [] : draft.shared) {
      const tie = tieIn(resource, sharedTag.name, cluster, locks, { tags });
      tie.claims = Object.entries(tags).map(([key, value]) => ({
        cluster,
        strength: 'mark',
        nameKind: 'id',
        evidence: `tag ${key}=${value}`,
      }));
      tie.labels = readDeletingTags(labelsOf(tags)).map(({ label }) => label);
      // It goes last, and any listing may hide something that has to go before it.
      tie.needs = EVERY_LISTING;
      link(tie, 'keeps', resource);
      if (group?.owners.length) link(tie, 'keeps', group.resource);
      // Without the tag it would look like a part of the cluster, so the tag stays as long as the cluster's group.
      if (group && wouldInherit) link(group.resource, 'keeps', tie, { sameCluster: true });
      append(byHost, resource.key, tie);
    }
  }
  if (!byHost.size) return [];

  // A borrowed resource loses the cluster's tag last.
  const tiesAround = (key: string | undefined): Tie[] => {
    const draft = key === undefined ? undefined : drafts.get(key);
    const parent = draft?.kind === subnet ? parentOf(drafts, draft) : undefined;
    return byHost.get((parent ?? draft)?.resource.key ?? '') ?? [];
  };
  const follow = (user: Resource, keys: (string | undefined)[], owners: string[]): void => {
    for (const tie of keys.flatMap(tiesAround)) {
      if (!owners.length || owners.includes(tie.claims[0]?.cluster ?? ''))
        link(user, 'uses', tie, { sameCluster: true });
    }
  };
  for (const tie of associations) follow(tie, [tie.host], referenced(drafts, tie.data.attachmentId)?.owners ?? []);
  for (const { resource, owners, group } of drafts.values()) {
    if (!owners.length && !resource.inherits) continue;
    follow(
      resource,
      [...resource.links.filter(({ relation }) => relation === 'uses').map(({ to }) => to), resource.host, group],
      owners,
    );
  }
  return [...byHost.values()].flat();
}
