import { looksGenerated } from 'cloudreap/plugin';
import { isSameId, parseGroupId } from '../client/ids.ts';
import type { Part } from '../facts.ts';
import { eventTopic } from '../kinds/event-topic.ts';
import { loadBalancer } from '../kinds/load-balancer.ts';
import { otherResource } from '../kinds/other-resource.ts';
import { privateDnsLink } from '../kinds/private-dns-link.ts';
import { resourceGroup } from '../kinds/resource-group.ts';
import { toKey } from '../kinds/shared/lookup.ts';
import { inherit, link } from '../links.ts';
import { findClusterInGroupName, isNamedFor, stripGroupSuffix } from '../marks/names.ts';
import { INSTALLER_PREFIX } from '../producers/openshift-installer.ts';
import type { ScanOptions } from '../settings.ts';
import { type Draft, type Drafts, findGroup, findParent, findReferenced } from './drafts.ts';
import { relateGroupMembers } from './group-members.ts';
import { relateLoadBalancer } from './load-balancers.ts';
import { isManagedCluster } from './managed-clusters.ts';
import { relateManagedGroups } from './managed-groups.ts';
import { resolvePoolAddresses } from './pool-addresses.ts';
import { relateByProducers } from './producers.ts';

const CLUSTER_TAG = `the tag ${INSTALLER_PREFIX}<id>`;

/** Turns the references in each resource's body into links and inheritance rules. */
export function relate(drafts: Drafts, options: ScanOptions): void {
  // Rules that inherit from the group come first. The group is deleted after its contents, so cloudreap does not have
  // to tag them beforehand.
  relateByProducers(drafts);
  resolvePoolAddresses(drafts);
  for (const draft of drafts.values()) inheritFromGroup(drafts, draft);
  // A managed cluster's own resource is in a group of the user's, whatever that group is called.
  const usersGroups = new Set([...drafts.values()].filter(isManagedCluster).map(({ group }) => group));
  for (const draft of drafts.values()) {
    linkReferences(drafts, draft);
    linkToParent(drafts, draft);
    for (const part of draft.facts.parts ?? []) inheritPart(drafts, draft, part);
    if (draft.kind === loadBalancer) relateLoadBalancer(drafts, draft);
    if (draft.kind === eventTopic) inheritFromSource(drafts, draft);
    if (draft.kind === resourceGroup && !usersGroups.has(draft.resource.key)) hintAtGroup(draft, options);
  }
  relateGroupMembers(drafts, options);
  if (options.wholeGroup) inheritWholeGroups(drafts, options.clusterId);
  relateManagedGroups(drafts);
}

function linkReferences(drafts: Drafts, draft: Draft): void {
  const { resource, facts } = draft;
  const findAll = (...ids: (string | undefined)[]): Draft[] =>
    ids.map((id) => findReferenced(drafts, id)).filter((other) => other !== undefined);
  const linkCascade = (parent: Draft, child: Draft): void => {
    link(child.resource, 'dies-with', parent.resource);
    link(parent.resource, 'keeps', child.resource);
  };
  const linkAutomatic = (maker: Draft, made: Draft): void => {
    made.resource.automatic = true;
    link(made.resource, 'dies-with', maker.resource);
  };
  if (resource.purpose && facts.copyOf) resource.purpose.copyOf = toKey(facts.copyOf);
  for (const used of findAll(...(facts.uses ?? []))) link(resource, 'uses', used.resource);
  for (const user of findAll(...(facts.usedBy ?? []))) link(user.resource, 'uses', resource);
  for (const child of findAll(...(facts.cascadesTo ?? []))) linkCascade(draft, child);
  for (const parent of findAll(facts.diesWith)) linkCascade(parent, draft);
  for (const made of findAll(...(facts.makes ?? []))) linkAutomatic(draft, made);
  for (const maker of findAll(facts.madeFor)) linkAutomatic(maker, draft);
}

/**
 * Removes a parent's `uses` link to a child that is deleted with it. With both links, each would have to be deleted
 * before the other.
 */
export function dropUsesOfChildren(drafts: Drafts): void {
  for (const { resource } of drafts.values()) {
    const isChild = (key: string): boolean =>
      drafts.get(key)?.resource.links.some(({ relation, to }) => relation === 'dies-with' && to === resource.key) ??
      false;
    resource.links = resource.links.filter(({ relation, to }) => relation !== 'uses' || !isChild(to));
  }
}

function linkToParent(drafts: Drafts, draft: Draft): void {
  const { resource, kind, facts } = draft;
  const parent = kind.nesting && findParent(drafts, draft);
  if (!parent) return;
  link(resource, kind.nesting === 'first' ? 'uses' : 'dies-with', parent.resource);
  const from = [parent.resource.key];
  if (kind.nesting === 'automatic') resource.automatic = true;
  else if (kind === otherResource)
    inherit(draft, { from: [draft.group ?? '', ...from], evidence: 'part of', unlessShared: true });
  else if (kind === privateDnsLink) inheritDnsLink(draft, parent, findReferenced(drafts, facts.remote));
  // A public zone contains other people's records, so a record never inherits its owner from the zone.
  else if (kind.name !== 'dns-record') inherit(draft, { from, evidence: 'part of' });
}

/**
 * An untagged DNS link inherits from its zone, or else from its network. A link between two clusters belongs to
 * neither, and blocks both the zone and the network.
 */
function inheritDnsLink(draft: Draft, zone: Draft, network: Draft | undefined): void {
  if (zone.owners.length && network?.owners.length) {
    inherit(draft, { from: [zone.resource.key, network.resource.key], evidence: 'links' });
    return;
  }
  inherit(draft, { from: [zone.resource.key], evidence: 'part of' });
  if (!network) return;
  inherit(draft, { from: [network.resource.key], evidence: 'DNS link to' });
  // If the network is kept, its users may still need this zone, which no cluster owns.
  if (!zone.owners.length && !draft.owners.length)
    link(network.resource, 'keeps', draft.resource, { sameCluster: true });
}

function inheritFromGroup(drafts: Drafts, draft: Draft): void {
  const group = findGroup(drafts, draft);
  if (!group) return;
  const { resource, kind, facts } = draft;
  const from = [group.resource.key];
  const only = group.owners.find((cluster) => isNamedFor(kind.name, resource.name, stripGroupSuffix(cluster)));
  const evidence = facts.groupEvidence ?? (only === undefined ? undefined : 'it is named after the cluster, and is in');
  if (evidence) inherit(draft, { from, evidence, only, unlessShared: true });
  // The CSI drivers and the cloud provider never tag these, so a healthy cluster has them too.
  if (only !== undefined && kind !== loadBalancer && !draft.owners.length) resource.missingMark = CLUSTER_TAG;
  resource.container = group.resource.key;
}

/** An event topic is deleted just before its source, and is kept if its source is kept. */
function inheritFromSource(drafts: Drafts, topic: Draft): void {
  const { resource, facts, group } = topic;
  if (facts.source === undefined) return;
  const source = drafts.get(toKey(facts.source));
  if (source) {
    inherit(topic, { from: [source.resource.key], evidence: 'event topic of' });
    link(resource, 'uses', source.resource);
    if (source.kind !== resourceGroup) link(source.resource, 'keeps', resource, { sameCluster: true });
  } else if (group && isSameId(parseGroupId(facts.source), parseGroupId(resource.id))) {
    inherit(topic, { from: [group], evidence: 'event topic of a deleted resource in', unlessShared: true });
  }
}

function inheritPart(drafts: Drafts, whole: Draft, { id, evidence, certain, isRootDisk }: Part): void {
  const part = drafts.get(toKey(id));
  if (!part || part.group === undefined || part.group !== whole.group) return;
  if (isRootDisk) part.resource.holdsData = false;
  if (part.facts.groupEvidence) return;
  if (!part.resource.holdsData)
    part.resource.purpose = { type: 'machine-part', partOf: whole.resource.key, renamed: part.facts.renamed };
  const { key, producer, claims } = whole.resource;
  inherit(part, { from: certain ? [key] : [part.group, key], evidence, unlessShared: !certain, outlives: true });
  part.resource.producer ??= producer;
  // A cluster's producers are expected to tag every part of a machine, but a user who tags machines is not.
  const isUsers = claims.length > 0 && claims.every(({ byUser }) => byUser);
  if (!part.owners.length && !isUsers) part.resource.missingMark = CLUSTER_TAG;
}

/** A group's name does not prove who owns it, even if the user passed that name, so it gives only a hint. */
function hintAtGroup({ resource }: Draft, { clusterId, resourceGroup: named }: ScanOptions): void {
  if (clusterId !== undefined && isSameId(resource.name, named)) {
    resource.claims.push({
      cluster: clusterId,
      strength: 'hint',
      evidence: "it was specified as the cluster's resource group, but does not have the cluster's ownership tag",
    });
  }
  const cluster = findClusterInGroupName(resource.name);
  if (cluster === undefined) return;
  const evidence = "it is named like the cluster's resource group, but does not have the cluster's ownership tag";
  resource.claims.push({ cluster, strength: 'hint', evidence, onlyIfKnown: !looksGenerated(cluster) });
}

/**
 * Implements `--whole-group`. An untagged group can only be owned through `--include`. Its contents then inherit that
 * owner, unless another cluster has resources in the group.
 */
function inheritWholeGroups(drafts: Drafts, clusterId: string | undefined): void {
  const hostsOthers = new Set<string | undefined>();
  for (const { group, owners, shared } of drafts.values()) {
    if ([...owners, ...(shared?.keys() ?? [])].some((cluster) => cluster !== clusterId)) hostsOthers.add(group);
  }
  for (const draft of drafts.values()) {
    const group = findGroup(drafts, draft)?.resource.key;
    if (group)
      inherit(draft, {
        from: [group],
        evidence: '--whole-group includes everything in',
        unlessShared: hostsOthers.has(group) || Boolean(drafts.get(group)?.owners.length),
      });
  }
}
