import { append, type Claim, groupBy, STAMP_KEY } from 'cloudreap/plugin';
import { groupIdOf, nameOf } from '../client/ids.ts';
import { privateDnsLink } from '../kinds/private-dns-link.ts';
import { resourceGroup } from '../kinds/resource-group.ts';
import { subnet } from '../kinds/subnet.ts';
import { virtualNetwork } from '../kinds/virtual-network.ts';
import { inherit } from '../links.ts';
import { isWrittenByCloudreap } from '../marks/claims.ts';
import { producers } from '../producers/index.ts';
import { isTaggedBy } from '../producers/shared/marks.ts';
import type { Scan } from './context.ts';
import { childrenByParent, type Draft, type Drafts, groupOf, parentOf, referenced } from './drafts.ts';
import { findServiceOf, isManagedCluster } from './managed-clusters.ts';
import { findManager } from './managers.ts';
import type { Taggers } from './producers.ts';

const REUSING_NAMES = producers.filter(({ clusterIds }) => clusterIds === 'reusable');
const HOW_TO_PICK = 'pass --resource-group with the group that holds the machines of the one that is meant';

/** Two clusters can have one name: Cluster API's tags hold no namespace, and an AKS name is unique only in its group. */
export function tellNamesakesApart(drafts: Drafts, taggers: Taggers, scan: Scan): void {
  const { options, pickedManagedClusters } = scan;
  const byName = new Map<string, Draft[]>();
  for (const draft of drafts.values()) for (const owner of draft.owners) append(byName, owner, draft);
  let places: Places | undefined;
  for (const [name, bearers] of byName) {
    const idTypes = [...(taggers.get(name) ?? [])].map(({ clusterIds }) => clusterIds);
    const managed = bearers.filter(hasReusableName);
    const isReusable = idTypes.includes('reusable') && !idTypes.includes('unique');
    if (!isReusable && !managed.length && !pickedManagedClusters.has(name)) continue;
    places ??= new Places(drafts);
    const { clusterId, resourceGroup: group } = options;
    if (name === clusterId && group !== undefined) pick(places, name, bearers, group.toLowerCase(), scan);
    else showHomes(places, name, bearers);
    for (const cluster of managed) refuseIfNameIsShared(places, name, cluster, bearers);
    for (const draft of bearers) if (draft.kind === virtualNetwork || draft.facts.servesApi) setUnique(draft, name);
  }
}

/** Whether it stands for a cluster of a service in which the user chooses the name. */
function hasReusableName(draft: Draft): boolean {
  const { standsForCluster, manager = '' } = draft.facts;
  if (!standsForCluster && !isManagedCluster(draft)) return false;
  return findServiceOf(standsForCluster ? manager : draft.resource.id)?.clusterIds === 'reusable';
}

/** One delete takes a whole managed cluster, so its name must not be taken for anything else that has it. */
function refuseIfNameIsShared(places: Places, name: string, cluster: Draft, bearers: readonly Draft[]): void {
  const isSignOfOther = (claim: Claim): boolean =>
    claim.cluster === name && claim.strength !== 'hint' && !claim.byUser && !isWrittenByCloudreap(claim);
  const ownClaim = cluster.resource.claims.find(isSignOfOther);
  if (!ownClaim) return;
  const other = bearers.find((draft) => {
    if (draft === cluster || places.isPartOf(draft, cluster) || !draft.resource.claims.some(isSignOfOther))
      return false;
    if (ownClaim.managedBy !== undefined || hasReusableName(draft)) return true;
    // A producer that has tagged the cluster has tagged its group, its network and any nodes of its own too.
    return draft.resource.role === 'machine' && places.of(draft) !== places.of(cluster);
  });
  if (!other) return;
  const canPick = places.of(other) !== places.of(cluster);
  rewrite(cluster, name, () => ({
    ambiguity: `${cluster.resource.id} and ${other.resource.id} each have that name, so it may mean two clusters`,
    ifAmbiguous: canPick
      ? `pass --resource-group ${places.of(cluster)} or --resource-group ${places.of(other)}`
      : 'delete the managed cluster with its own tools, or remove the tag that is wrong',
  }));
}

/** Where things are, and what they reach from there. A place is a group's name in lower case. */
class Places {
  readonly #drafts: Drafts;
  readonly #contents: Map<string, Draft[]>;
  readonly #subnets: Map<string, Draft[]>;
  readonly #links: Map<string, Draft[]>;

  constructor(drafts: Drafts) {
    this.#drafts = drafts;
    this.#contents = groupBy(drafts.values(), (draft) => this.of(draft));
    this.#subnets = childrenByParent(drafts, subnet);
    this.#links = childrenByParent(drafts, privateDnsLink);
  }

  /** A group that a service manages counts as the place of that service. */
  of(draft: Draft): string {
    const { manager = '' } = (groupOf(this.#drafts, draft) ?? draft).facts;
    return nameOf(groupIdOf(manager) ?? groupIdOf(draft.resource.id) ?? '').toLowerCase();
  }

  /** Whether it is the group that the cluster manages, or is in that group. */
  isPartOf(draft: Draft, cluster: Draft): boolean {
    const group = groupOf(this.#drafts, draft) ?? draft;
    return group === cluster || findManager(this.#drafts, group) === cluster;
  }

  /** Cluster API keeps a cluster's machines and API in one group, so each such place is one cluster. */
  homesOf(bearers: Draft[]): Set<string> {
    const isCore = ({ resource, facts }: Draft): boolean =>
      resource.role === 'machine' || Boolean(facts.servesApi ?? facts.standsForCluster);
    return new Set(bearers.filter(isCore).map((draft) => this.of(draft)));
  }

  /** All that the things in a place use, each with the thing there that leads to it. Marked ones lead first. */
  reachedFrom(place: string): Map<Draft, Draft> {
    const reached = new Map<Draft, Draft>();
    const starts = (this.#contents.get(place) ?? []).toSorted((a, b) => b.owners.length - a.owners.length);
    for (const start of starts) {
      const queue = [start];
      for (const draft of queue) {
        for (const next of this.#usedBy(draft)) {
          if (reached.has(next)) continue;
          reached.set(next, start);
          queue.push(next);
        }
      }
    }
    return reached;
  }

  /** For a private zone, or one of its links: the networks that the zone serves. */
  networksLinkedTo(draft: Draft): Draft[] {
    const zone = draft.kind === privateDnsLink ? parentOf(this.#drafts, draft) : draft;
    const links = this.#links.get(zone?.resource.key ?? '') ?? [];
    return links.flatMap(({ facts }) => referenced(this.#drafts, facts.remote) ?? []);
  }

  #usedBy(draft: Draft): Draft[] {
    const { uses = [], attached = [] } = draft.facts;
    return [
      ...[...uses, ...attached].flatMap((id) => referenced(this.#drafts, id) ?? []),
      ...[draft.kind === subnet ? parentOf(this.#drafts, draft) : undefined].filter((network) => network !== undefined),
      ...(draft.owners.length ? (this.#subnets.get(draft.resource.key) ?? []) : []),
    ];
  }
}

function rewrite({ resource }: Draft, name: string, change: (claim: Claim) => Partial<Claim>): void {
  resource.claims = resource.claims.map((claim) => (claim.cluster === name ? { ...claim, ...change(claim) } : claim));
}

function setUnique(draft: Draft, name: string): void {
  rewrite(draft, name, ({ strength }) => ({ unique: strength === 'mark', ifAmbiguous: HOW_TO_PICK }));
}

/** A cluster that is half built or half gone may lack its network and its API, and still shows by its group or machines. */
function showHomes(places: Places, name: string, bearers: Draft[]): void {
  const homes = places.homesOf(bearers);
  const networks = [...homes]
    .flatMap((home) => [...places.reachedFrom(home).keys()])
    .filter(({ kind }) => kind === virtualNetwork);
  // The only other group that Cluster API makes is its network's. With no network in use, that cannot be told.
  const isApart = (place: string): boolean =>
    homes.has(place) || (networks.length > 0 && !networks.some((network) => places.of(network) === place));
  for (const [place, here] of groupBy(bearers, (draft) => places.of(draft))) {
    if (!isApart(place)) continue;
    const signs = here.filter(
      ({ resource, kind, facts }) => resource.role === 'machine' || (kind === resourceGroup && !facts.manager),
    );
    for (const [first] of groupBy(signs, ({ kind }) => kind).values()) if (first) setUnique(first, name);
  }
}

/** Leaves the name only on what is in the picked group or tied to it. That must still hold when the group has gone. */
function pick(
  places: Places,
  name: string,
  bearers: Draft[],
  picked: string,
  { log, pickedManagedClusters }: Scan,
): void {
  const rivals = [...places.homesOf(bearers)].filter((home) => home !== picked);
  const theirs = new Map(rivals.flatMap((home) => [...places.reachedFrom(home).keys()].map((draft) => [draft, home])));
  const ours = places.reachedFrom(picked);
  const theirPlaces = new Set([...theirs.keys()].map((draft) => places.of(draft)));
  const viaLinks = (zone: Draft): Draft | undefined => {
    const linked = places.networksLinkedTo(zone);
    return linked.some((network) => theirs.has(network))
      ? undefined
      : linked.map((network) => ours.get(network)).find(Boolean);
  };
  // A service tags nothing with its cluster's name, so such a tag elsewhere is another cluster's.
  const isNamedByService = ({ resource }: Draft): boolean => resource.claims.some(({ managedBy }) => managedBy);
  if (bearers.some((draft) => places.of(draft) === picked && isNamedByService(draft))) pickedManagedClusters.add(name);
  for (const home of rivals) log.warn(`another cluster named ${name} lives in the group ${home}, and is left alone`);
  for (const [place, here] of groupBy(bearers, (draft) => places.of(draft))) {
    if (place === picked) continue;
    const networks = here.filter(({ kind }) => kind === virtualNetwork);
    const [network] = networks;
    const viaNetwork = network && networks.length === 1 && !theirPlaces.has(place) ? ours.get(network) : undefined;
    // An annotation can put a Service's address in any group, so with no namesake in sight the name is enough for that.
    const mayBeAnother =
      rivals.length > 0 ||
      pickedManagedClusters.has(name) ||
      here.some(({ resource }) => REUSING_NAMES.some((producer) => isTaggedBy(producer, name, resource)));
    for (const draft of here) {
      const rival = rivals.includes(place) ? place : theirs.get(draft);
      if (rival !== undefined) handOver(draft, name, `${name}@${rival}`);
      else if (mayBeAnother && !draft.resource.labels?.includes(`${STAMP_KEY}=${name}`))
        doubt(draft, name, picked, ours.get(draft) ?? viaNetwork ?? viaLinks(draft));
    }
  }
  // One `shared` tag speaks for every cluster of the name.
  for (const [draft, home] of theirs) {
    const tags = draft.shared?.get(name);
    if (tags && draft.shared?.delete(name)) draft.shared.set(`${name}@${home}`, tags);
  }
}

function handOver(draft: Draft, name: string, rival: string): void {
  rewrite(draft, name, () => ({ cluster: rival }));
  draft.owners = draft.owners.map((owner) => (owner === name ? rival : owner));
}

/** Its tag proves nothing now. If something in the picked group leads to it, it is stamped before that goes. */
function doubt(draft: Draft, name: string, picked: string, anchor: Draft | undefined): void {
  rewrite(draft, name, ({ evidence }) => ({
    strength: 'hint',
    evidence: `${evidence}, but it is outside the group ${picked}, and another cluster may have that name`,
  }));
  if (anchor)
    inherit(draft, {
      from: [anchor.resource.key],
      evidence: "bears the cluster's name, and serves",
      only: name,
      outlives: true,
    });
  else draft.owners = draft.owners.filter((owner) => owner !== name);
}
