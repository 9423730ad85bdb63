import { append, type Resource, resourceKey } from '../../../src/plugin/index.ts';
import { scopeOf } from '../kinds/index.ts';
import { peering, subnet } from '../kinds/virtual-network.ts';
import {
  type Data,
  type Entries,
  type Entry,
  groupOf,
  inherit,
  isDnsRecord,
  link,
  parentOf,
  referenced,
} from './drafts.ts';
import type { Locks } from './locks.ts';
import { EVERY_LISTING } from './needs.ts';

export const SHARED_TAG = 'shared-tag';
export const SUBNET_ASSOCIATION = 'subnet-association';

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

export function tieKey(kind: string, hostId: string, what: string): string {
  return resourceKey(kind, `${hostId}#${what}`.toLowerCase());
}

function tieIn(host: Resource<Data>, kind: string, what: string, locks: Locks, data: Partial<Data>): Tie {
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
    protection: locks.against('update', host.id) ?? locks.met(key),
    data: { sighting: host.data.sighting, hostId: host.id, ...data },
  };
}

/** A cluster's entries in what it borrows: its attachments on subnets, the far ends of its peerings, and its `shared` tags. */
export function findTies(entries: Entries, locks: Locks): Tie[] {
  const associations = attachToSubnets(entries, locks);
  for (const entry of entries.values()) if (entry.spec === peering) tiePeering(entries, entry);
  return [...associations, ...sharedTags(entries, associations, locks)];
}

function attachToSubnets(entries: Entries, locks: Locks): Tie[] {
  const ties: Tie[] = [];
  const bySubnet = new Map<string, Tie[]>();
  const latest = new Map<string, Tie>();
  for (const entry of entries.values()) {
    const network = entry.spec === subnet ? parentOf(entries, entry) : undefined;
    if (!network) continue;
    for (const attachment of (entry.facts.attached ?? []).flatMap((id) => referenced(entries, id) ?? [])) {
      if (
        network.owners.length ||
        (network.group === attachment.group && network.resource.inherits && !network.shared)
      ) {
        link(entry.resource, 'uses', attachment.resource);
        continue;
      }
      const { key, id, name } = attachment.resource;
      const isBorrowed = attachment.owners.some((owner) => network.shared?.has(owner));
      const tie = tieIn(entry.resource, SUBNET_ASSOCIATION, `${attachment.spec.kind}/${name}`, locks, {
        attachmentId: id,
        isBorrowed,
      });
      tie.inherits = [{ from: [key], evidence: 'attaches' }];
      tie.needs = SUBNET_LISTINGS;
      link(tie, 'uses', attachment.resource);
      // Azure takes one change to a network at a time.
      const lane = `${network.resource.key} ${attachment.owners.join(' ')}`;
      const earlier = latest.get(lane);
      if (earlier) link(earlier, 'precedes', tie, true);
      latest.set(lane, tie);
      ties.push(tie);
      append(bySubnet, entry.resource.key, tie);
    }
  }
  // The cluster's own machines keep an attachment while they stay. So do other people's, unless a `shared` tag says
  // that the cluster only borrowed their network.
  for (const { resource, owners } of bySubnet.size ? entries.values() : []) {
    const used = resource.links.flatMap(({ relation, to }) => (relation === 'uses' ? (bySubnet.get(to) ?? []) : []));
    for (const tie of used) {
      const { isBorrowed } = tie.data;
      if (owners.length || resource.inherits || !isBorrowed) link(resource, 'keeps', tie, isBorrowed);
    }
  }
  return ties;
}

/** Azure would leave the far end of a peering behind, disconnected. */
function tiePeering(entries: Entries, entry: Entry): void {
  const [network, remote] = [parentOf(entries, entry), referenced(entries, entry.facts.remote)];
  if (!network || !remote?.owners.length || network.owners.length) return;
  const { resource } = entry;
  Object.assign(resource, { automatic: undefined, host: network.resource.key, links: [], inherits: undefined });
  inherit(entry, { from: [remote.resource.key], evidence: 'peering with' });
  link(resource, 'precedes', remote.resource);
  link(remote.resource, 'keeps', resource, true);
}

function sharedTags(entries: Entries, associations: Tie[], locks: Locks): Tie[] {
  const byHost = new Map<string, Tie[]>();
  for (const entry of entries.values()) {
    if (!entry.shared) continue;
    const { resource } = entry;
    const group = groupOf(entries, entry);
    const wouldInherit = resource.inherits !== undefined;
    resource.inherits = undefined;
    for (const [cluster, tags] of isDnsRecord(entry.spec) ? [] : entry.shared) {
      const tie = tieIn(resource, SHARED_TAG, cluster, locks, { tags });
      tie.claims = Object.entries(tags).map(([key, value]) => ({
        cluster,
        strength: 'mark',
        nameKind: 'id',
        evidence: `tag ${key}=${value}`,
      }));
      // It goes last, and any listing may hide something that has to go before it.
      tie.needs = EVERY_LISTING;
      link(tie, 'keeps', resource);
      if (group?.owners.length) link(tie, 'keeps', group.resource);
      // Without the tag it would look like a part of the cluster, so the tag stays as long as the cluster's group.
      if (group && wouldInherit) link(group.resource, 'keeps', tie, true);
      append(byHost, resource.key, tie);
    }
  }
  if (!byHost.size) return [];

  // A borrowed resource loses the cluster's tag last.
  const tiesAround = (key: string | undefined): Tie[] => {
    const entry = key === undefined ? undefined : entries.get(key);
    const parent = entry?.spec === subnet ? parentOf(entries, entry) : undefined;
    return byHost.get((parent ?? entry)?.resource.key ?? '') ?? [];
  };
  const follow = (user: Resource, keys: (string | undefined)[], owners: string[]): void => {
    for (const tie of keys.flatMap(tiesAround)) {
      if (!owners.length || owners.includes(tie.claims[0]?.cluster ?? '')) link(user, 'uses', tie, true);
    }
  };
  for (const tie of associations) follow(tie, [tie.host], referenced(entries, tie.data.attachmentId)?.owners ?? []);
  for (const { resource, owners, group } of entries.values()) {
    if (!owners.length && !resource.inherits) continue;
    follow(
      resource,
      [...resource.links.filter(({ relation }) => relation === 'uses').map(({ to }) => to), resource.host, group],
      owners,
    );
  }
  return [...byHost.values()].flat();
}
