import { append, type Claim, groupBy, STAMP_KEY } from 'cloudreap/plugin';
import { parseGroupId, parseName } from '../client/ids.ts';
import { privateDnsLink } from '../kinds/private-dns-link.ts';
import { resourceGroup } from '../kinds/resource-group.ts';
import { subnet } from '../kinds/subnet.ts';
import { virtualNetwork } from '../kinds/virtual-network.ts';
import { inherit } from '../links.ts';
import { isWrittenByCloudreap } from '../marks/claims.ts';
import { producers } from '../producers/index.ts';
import { isTaggedBy } from '../producers/shared/tags.ts';
import type { Scan } from './context.ts';
import { type Draft, type Drafts, findGroup, findParent, findReferenced, groupChildrenByParent } from './drafts.ts';
import { findServiceOf, isManagedCluster } from './managed-clusters.ts';
import { findManager } from './managers.ts';
import type { Taggers } from './producers.ts';

const REUSING_NAMES = producers.filter(({ clusterIds }) => clusterIds === 'reusable');
const HOW_TO_PICK = 'use --resource-group to name the group that contains the machines of the cluster you mean';

/**
 * Tells apart clusters that have the same name. This happens because Cluster API's tags contain no namespace, and
 * because an AKS name is unique only within its resource group.
 */
export function resolveDuplicateNames(drafts: Drafts, taggers: Taggers, scan: Scan): void {
  const { options, pickedManagedClusters } = scan;
  const byName = new Map<string, Draft[]>();
  for (const draft of drafts.values()) for (const owner of draft.owners) append(byName, owner, draft);
  let groups: GroupIndex | undefined;
  for (const [name, members] of byName) {
    const idTypes = [...(taggers.get(name) ?? [])].map(({ clusterIds }) => clusterIds);
    const managed = members.filter(hasReusableName);
    const isReusable = idTypes.includes('reusable') && !idTypes.includes('unique');
    if (!isReusable && !managed.length && !pickedManagedClusters.has(name)) continue;
    groups ??= new GroupIndex(drafts);
    const { clusterId, resourceGroup: group } = options;
    if (name === clusterId && group !== undefined) pickCluster(groups, name, members, group.toLowerCase(), scan);
    else flagClusterGroups(groups, name, members);
    for (const cluster of managed) refuseIfNameIsShared(groups, name, cluster, members);
    for (const draft of members) if (draft.kind === virtualNetwork || draft.facts.servesApi) setUnique(draft, name);
  }
}

/** Whether the resource represents a managed cluster whose name the user chooses. */
function hasReusableName(draft: Draft): boolean {
  const { standsForCluster, manager = '' } = draft.facts;
  if (!standsForCluster && !isManagedCluster(draft)) return false;
  return findServiceOf(standsForCluster ? manager : draft.resource.id)?.clusterIds === 'reusable';
}

/**
 * One request deletes a whole managed cluster. So if anything else claims the same name, the name is flagged as
 * ambiguous.
 */
function refuseIfNameIsShared(groups: GroupIndex, name: string, cluster: Draft, members: readonly Draft[]): void {
  const isSignOfOther = (claim: Claim): boolean =>
    claim.cluster === name && claim.strength !== 'hint' && !claim.byUser && !isWrittenByCloudreap(claim);
  const ownClaim = cluster.resource.claims.find(isSignOfOther);
  if (!ownClaim) return;
  const other = members.find((draft) => {
    if (draft === cluster || groups.isPartOf(draft, cluster) || !draft.resource.claims.some(isSignOfOther))
      return false;
    if (ownClaim.managedBy !== undefined || hasReusableName(draft)) return true;
    // A producer that has tagged the cluster has tagged its group, its network and any nodes of its own too.
    return draft.resource.role === 'machine' && groups.getGroupName(draft) !== groups.getGroupName(cluster);
  });
  if (!other) return;
  const canPick = groups.getGroupName(other) !== groups.getGroupName(cluster);
  updateClaims(cluster, name, () => ({
    ambiguity: `${cluster.resource.id} and ${other.resource.id} both have that name, so it may refer to two clusters`,
    ifAmbiguous: canPick
      ? `choose one with --resource-group ${groups.getGroupName(cluster)} or --resource-group ${groups.getGroupName(other)}`
      : 'delete the managed cluster with its own tools, or remove the incorrect tag',
  }));
}

/**
 * Indexes the resources by resource group, and follows their references. A group is identified by its name in lower
 * case.
 */
class GroupIndex {
  readonly #drafts: Drafts;
  readonly #contents: Map<string, Draft[]>;
  readonly #subnets: Map<string, Draft[]>;
  readonly #links: Map<string, Draft[]>;

  constructor(drafts: Drafts) {
    this.#drafts = drafts;
    this.#contents = groupBy(drafts.values(), (draft) => this.getGroupName(draft));
    this.#subnets = groupChildrenByParent(drafts, subnet);
    this.#links = groupChildrenByParent(drafts, privateDnsLink);
  }

  /** A resource in a managed group counts as being in the group of its manager. */
  getGroupName(draft: Draft): string {
    const { manager = '' } = (findGroup(this.#drafts, draft) ?? draft).facts;
    return parseName(parseGroupId(manager) ?? parseGroupId(draft.resource.id) ?? '').toLowerCase();
  }

  /** Whether the resource is the group that the cluster manages, or is in that group. */
  isPartOf(draft: Draft, cluster: Draft): boolean {
    const group = findGroup(this.#drafts, draft) ?? draft;
    return group === cluster || findManager(this.#drafts, group) === cluster;
  }

  /** Cluster API keeps a cluster's machines and API load balancer in one group, so each such group is one cluster. */
  findClusterGroups(members: Draft[]): Set<string> {
    const isCore = ({ resource, facts }: Draft): boolean =>
      resource.role === 'machine' || Boolean(facts.servesApi ?? facts.standsForCluster);
    return new Set(members.filter(isCore).map((draft) => this.getGroupName(draft)));
  }

  /**
   * Maps everything that the group's resources use, directly or not, to the resource in the group that leads to it.
   * Tagged resources are preferred as starting points.
   */
  findReachable(groupName: string): Map<Draft, Draft> {
    const reached = new Map<Draft, Draft>();
    const starts = (this.#contents.get(groupName) ?? []).toSorted((a, b) => b.owners.length - a.owners.length);
    for (const start of starts) {
      const queue = [start];
      for (const draft of queue) {
        for (const next of this.#findUsed(draft)) {
          if (reached.has(next)) continue;
          reached.set(next, start);
          queue.push(next);
        }
      }
    }
    return reached;
  }

  /** Finds the networks that a private DNS zone serves, given the zone or one of its links. */
  findLinkedNetworks(draft: Draft): Draft[] {
    const zone = draft.kind === privateDnsLink ? findParent(this.#drafts, draft) : draft;
    const links = this.#links.get(zone?.resource.key ?? '') ?? [];
    return links.flatMap(({ facts }) => findReferenced(this.#drafts, facts.remote) ?? []);
  }

  #findUsed(draft: Draft): Draft[] {
    const { uses = [], attached = [] } = draft.facts;
    const used = [...uses, ...attached].flatMap((id) => findReferenced(this.#drafts, id) ?? []);
    const network = draft.kind === subnet ? findParent(this.#drafts, draft) : undefined;
    if (network) used.push(network);
    if (draft.owners.length) used.push(...(this.#subnets.get(draft.resource.key) ?? []));
    return used;
  }
}

function updateClaims({ resource }: Draft, name: string, change: (claim: Claim) => Partial<Claim>): void {
  resource.claims = resource.claims.map((claim) => (claim.cluster === name ? { ...claim, ...change(claim) } : claim));
}

function setUnique(draft: Draft, name: string): void {
  updateClaims(draft, name, ({ strength }) => ({ unique: strength === 'mark', ifAmbiguous: HOW_TO_PICK }));
}

/**
 * Flags one machine and the group itself as unique in each cluster's group, so that the core notices two clusters. A
 * half-built or half-deleted cluster may lack its network and API load balancer, but still have these.
 */
function flagClusterGroups(groups: GroupIndex, name: string, members: Draft[]): void {
  const clusterGroups = groups.findClusterGroups(members);
  const networks = [...clusterGroups]
    .flatMap((clusterGroup) => [...groups.findReachable(clusterGroup).keys()])
    .filter(({ kind }) => kind === virtualNetwork);
  // Cluster API creates only one other group, for the network. If no network is in use, that group cannot be told from
  // another cluster's.
  const isSeparateCluster = (groupName: string): boolean =>
    clusterGroups.has(groupName) ||
    (networks.length > 0 && !networks.some((network) => groups.getGroupName(network) === groupName));
  for (const [groupName, inGroup] of groupBy(members, (draft) => groups.getGroupName(draft))) {
    if (!isSeparateCluster(groupName)) continue;
    const signs = inGroup.filter(
      ({ resource, kind, facts }) => resource.role === 'machine' || (kind === resourceGroup && !facts.manager),
    );
    for (const [first] of groupBy(signs, ({ kind }) => kind).values()) if (first) setUnique(first, name);
  }
}

/**
 * Keeps the cluster's name only on the resources that are in the group that `--resource-group` picked, or that are
 * connected to it. The result must still be right after that group has been deleted.
 */
function pickCluster(
  groups: GroupIndex,
  name: string,
  members: Draft[],
  picked: string,
  { log, pickedManagedClusters }: Scan,
): void {
  const otherClusters = [...groups.findClusterGroups(members)].filter((clusterGroup) => clusterGroup !== picked);
  const usedByOthers = new Map(
    otherClusters.flatMap((clusterGroup) =>
      [...groups.findReachable(clusterGroup).keys()].map((draft) => [draft, clusterGroup]),
    ),
  );
  const usedByPicked = groups.findReachable(picked);
  const groupsOfOthers = new Set([...usedByOthers.keys()].map((draft) => groups.getGroupName(draft)));
  const findAnchorByLinks = (zone: Draft): Draft | undefined => {
    const linked = groups.findLinkedNetworks(zone);
    return linked.some((network) => usedByOthers.has(network))
      ? undefined
      : linked.map((network) => usedByPicked.get(network)).find(Boolean);
  };
  // A service such as AKS writes no ownership tags, so a tag with this name in another group is another cluster's.
  const isNamedByService = ({ resource }: Draft): boolean => resource.claims.some(({ managedBy }) => managedBy);
  if (members.some((draft) => groups.getGroupName(draft) === picked && isNamedByService(draft)))
    pickedManagedClusters.add(name);
  for (const clusterGroup of otherClusters)
    log.warn(`the resource group ${clusterGroup} contains another cluster named ${name}, which is not affected`);
  for (const [groupName, inGroup] of groupBy(members, (draft) => groups.getGroupName(draft))) {
    if (groupName === picked) continue;
    const networks = inGroup.filter(({ kind }) => kind === virtualNetwork);
    const [network] = networks;
    const networkAnchor =
      network && networks.length === 1 && !groupsOfOthers.has(groupName) ? usedByPicked.get(network) : undefined;
    // An annotation can put a Service's public IP in any group. If there is no sign of a second cluster with the name,
    // its tag is enough.
    const mayBeAnother =
      otherClusters.length > 0 ||
      pickedManagedClusters.has(name) ||
      inGroup.some(({ resource }) => REUSING_NAMES.some((producer) => isTaggedBy(producer, name, resource)));
    for (const draft of inGroup) {
      const otherCluster = otherClusters.includes(groupName) ? groupName : usedByOthers.get(draft);
      if (otherCluster !== undefined) reassign(draft, name, `${name}@${otherCluster}`);
      else if (mayBeAnother && !draft.resource.labels?.includes(`${STAMP_KEY}=${name}`))
        downgradeToHint(draft, name, picked, usedByPicked.get(draft) ?? networkAnchor ?? findAnchorByLinks(draft));
    }
  }
  // One `shared` tag serves every cluster with the name, so it is left to the other cluster that uses the resource.
  for (const [draft, clusterGroup] of usedByOthers) {
    const tags = draft.shared?.get(name);
    if (tags && draft.shared?.delete(name)) draft.shared.set(`${name}@${clusterGroup}`, tags);
  }
}

function reassign(draft: Draft, name: string, otherCluster: string): void {
  updateClaims(draft, name, () => ({ cluster: otherCluster }));
  draft.owners = draft.owners.map((owner) => (owner === name ? otherCluster : owner));
}

/**
 * The resource's tag may be another cluster's, so it becomes a hint. If a resource in the picked group (`anchor`) leads
 * to it, it inherits from that one, and cloudreap tags it before the anchor is deleted.
 */
function downgradeToHint(draft: Draft, name: string, picked: string, anchor: Draft | undefined): void {
  updateClaims(draft, name, ({ evidence }) => ({
    strength: 'hint',
    evidence: `${evidence}, but it is outside the resource group ${picked}, and another cluster may have the same name`,
  }));
  if (anchor)
    inherit(draft, {
      from: [anchor.resource.key],
      evidence: "it is tagged with the cluster's name, and serves",
      only: name,
      outlives: true,
    });
  else draft.owners = draft.owners.filter((owner) => owner !== name);
}
