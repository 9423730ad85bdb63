import { looksGenerated } from '../../../src/plugin/index.ts';
import { groupIdOf, sameId } from '../client/ids.ts';
import { privateDnsLink } from '../kinds/dns.ts';
import { eventTopic } from '../kinds/event-topic.ts';
import { keyOf, otherResource } from '../kinds/index.ts';
import { loadBalancer } from '../kinds/load-balancer.ts';
import { resourceGroup } from '../kinds/resource-group.ts';
import type { Part } from '../kinds/shared/kind.ts';
import type { ScanOptions } from '../settings.ts';
import { type Entries, type Entry, groupOf, inherit, link, parentOf, referenced } from './drafts.ts';
import { relateFileDriver } from './file-driver.ts';
import { inheritByInstallerNames } from './installer-names.ts';
import { relateBalancer } from './load-balancers.ts';
import { bareName } from './namesakes.ts';
import { relateTenants } from './tenants.ts';

const CLUSTER_TAG = 'the tag kubernetes.io_cluster.<id>';

/** Turns what each body says about others into links and ways to inherit. */
export function relate(entries: Entries, options: ScanOptions): void {
  // The group's rules come first: the group outlasts its contents, so they need no stamp.
  inheritByInstallerNames(entries);
  for (const entry of entries.values()) inheritFromGroup(entries, entry);
  relateFileDriver(entries);
  for (const entry of entries.values()) {
    linkReferences(entries, entry);
    nest(entries, entry);
    for (const part of entry.facts.parts ?? []) inheritPart(entries, entry, part);
    if (entry.spec === loadBalancer) relateBalancer(entries, entry);
    if (entry.spec === eventTopic) inheritFromSource(entries, entry);
    if (entry.spec === resourceGroup) hintAtGroup(entry, options);
  }
  relateTenants(entries, options);
  if (options.wholeGroup) inheritWholeGroups(entries, options.clusterId);
}

function linkReferences(entries: Entries, entry: Entry): void {
  const { resource, facts } = entry;
  const all = (...ids: (string | undefined)[]): Entry[] => ids.flatMap((id) => referenced(entries, id) ?? []);
  const take = (carrier: Entry, cargo: Entry): void => {
    link(cargo.resource, 'dies-with', carrier.resource);
    link(carrier.resource, 'keeps', cargo.resource);
  };
  const make = (maker: Entry, made: Entry): void => {
    made.resource.automatic = true;
    link(made.resource, 'dies-with', maker.resource);
  };
  for (const used of all(...(facts.uses ?? []))) link(resource, 'uses', used.resource);
  for (const user of all(...(facts.usedBy ?? []))) link(user.resource, 'uses', resource);
  for (const cargo of all(...(facts.takes ?? []))) take(entry, cargo);
  for (const carrier of all(facts.diesWith)) take(carrier, entry);
  for (const made of all(...(facts.makes ?? []))) make(entry, made);
  for (const maker of all(facts.madeFor)) make(maker, entry);
}

/** What a carrier takes along is not also used by it: that would have each go before the other. */
export function dropUsesOfCargo(entries: Entries): void {
  for (const { resource } of entries.values()) {
    const isCargo = (key: string): boolean =>
      entries.get(key)?.resource.links.some(({ relation, to }) => relation === 'dies-with' && to === resource.key) ??
      false;
    // The copy has no room to grow, which counts in a large subscription.
    resource.links = resource.links.filter(({ relation, to }) => relation !== 'uses' || !isCargo(to)).slice();
  }
}

function nest(entries: Entries, entry: Entry): void {
  const { resource, spec, facts } = entry;
  const parent = spec.nesting && parentOf(entries, entry);
  if (!parent) return;
  link(resource, spec.nesting === 'first' ? 'uses' : 'dies-with', parent.resource);
  const from = [parent.resource.key];
  if (spec.nesting === 'automatic') resource.automatic = true;
  else if (spec === otherResource)
    inherit(entry, { from: [entry.group ?? '', ...from], evidence: 'part of', unlessShared: true });
  else if (spec === privateDnsLink) inheritDnsLink(entry, parent, referenced(entries, facts.remote));
  // A public zone is where other people's records live, so none is ours for being in one.
  else if (spec.kind !== 'dns-record') inherit(entry, { from, evidence: 'part of' });
}

/** An unmarked link is its zone's, or else its network's. One between two clusters is neither's, and holds both ends. */
function inheritDnsLink(entry: Entry, zone: Entry, network: Entry | undefined): void {
  if (zone.owners.length && network?.owners.length) {
    inherit(entry, { from: [zone.resource.key, network.resource.key], evidence: 'links' });
    return;
  }
  inherit(entry, { from: [zone.resource.key], evidence: 'part of' });
  if (!network) return;
  inherit(entry, { from: [network.resource.key], evidence: 'DNS link to' });
  // Whatever holds the network may still need somebody's zone.
  if (!zone.owners.length && !entry.owners.length) link(network.resource, 'keeps', entry.resource, true);
}

function inheritFromGroup(entries: Entries, entry: Entry): void {
  const group = groupOf(entries, entry);
  if (!group) return;
  const { resource, spec, facts } = entry;
  const from = [group.resource.key];
  const only = group.owners.find((cluster) => spec.isNamedFor?.(resource.name, bareName(cluster)));
  const evidence = facts.groupEvidence ?? (only === undefined ? undefined : 'named for the cluster, in');
  if (evidence) inherit(entry, { from, evidence, only, unlessShared: true });
  // The CSI drivers and the cloud provider never tag these, so a healthy cluster has them too.
  if (only !== undefined && spec !== loadBalancer && !entry.owners.length) resource.missingMark = CLUSTER_TAG;
  resource.container = group.resource.key;
}

/** A topic goes just before its source, and stays if that does. */
function inheritFromSource(entries: Entries, topic: Entry): void {
  const { resource, facts, group } = topic;
  if (facts.source === undefined) return;
  const source = entries.get(keyOf(facts.source));
  if (source) {
    inherit(topic, { from: [source.resource.key], evidence: 'event topic of' });
    link(resource, 'uses', source.resource);
    if (source.spec !== resourceGroup) link(source.resource, 'keeps', resource, true);
  } else if (group && sameId(groupIdOf(facts.source), groupIdOf(resource.id))) {
    inherit(topic, { from: [group], evidence: 'event topic of something that has gone from', unlessShared: true });
  }
}

function inheritPart(entries: Entries, whole: Entry, { id, evidence, certain, isRootDisk }: Part): void {
  const part = entries.get(keyOf(id));
  if (!part || part.group === undefined || part.group !== whole.group) return;
  if (isRootDisk) part.resource.holdsData = false;
  if (part.facts.groupEvidence) return;
  const { key, producer } = whole.resource;
  inherit(part, { from: certain ? [key] : [part.group, key], evidence, unlessShared: !certain, outlives: true });
  part.resource.producer ??= producer;
  if (!part.owners.length) part.resource.missingMark = CLUSTER_TAG;
}

/** A name, even one that the user gave, proves nothing about a group. */
function hintAtGroup({ resource }: Entry, { clusterId, resourceGroup: named }: ScanOptions): void {
  if (clusterId !== undefined && sameId(resource.name, named)) {
    resource.claims.push({
      cluster: clusterId,
      strength: 'hint',
      evidence: "it was named as the cluster's group, but lacks the cluster's tag",
    });
  }
  const cluster = /^(.+)-rg$/.exec(resource.name.toLowerCase())?.[1];
  if (cluster === undefined) return;
  const evidence = "it is named like the cluster's group, but lacks the cluster's tag";
  resource.claims.push({ cluster, strength: 'hint', evidence, onlyIfKnown: !looksGenerated(cluster) });
}

/** An untagged group can only be owned through `--include`, and then passes that on unless another cluster is in it. */
function inheritWholeGroups(entries: Entries, clusterId: string | undefined): void {
  const hostsOthers = new Set<string | undefined>();
  for (const { group, owners, shared } of entries.values()) {
    if ([...owners, ...(shared?.keys() ?? [])].some((cluster) => cluster !== clusterId)) hostsOthers.add(group);
  }
  for (const entry of entries.values()) {
    const group = groupOf(entries, entry)?.resource.key;
    if (group)
      inherit(entry, {
        from: [group],
        evidence: 'with --whole-group, all that is in',
        unlessShared: hostsOthers.has(group) || Boolean(entries.get(group)?.owners.length),
      });
  }
}
