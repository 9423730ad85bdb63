// Works out which of a cluster's resources cannot be deleted, and why. Blocks are transitive: a server that is kept
// also blocks its ports, and they block their network.
import type { Gap, Resource } from '../../plugin/index.ts';
import { type Edge, isMachine, formatName } from '../inventory.ts';
import { namesClusterId } from '../names/claims.ts';
import { isOtherValueId, isTaggedId, formatOwners } from '../names/user-marks.ts';
import type { Ownership } from '../ownership/ownership.ts';
import { findObjection, isSafeAlias, suggestTaking } from '../ownership/suggestions.ts';
import { passAnyOf, passOption, phrase, type Phrase } from '../phrase.ts';

/** The root cause of a chain of blocked resources. */
export interface Cause {
  /** `kept` is what the user asked for, `blocked` needs a person's decision, and `held` may clear on another run. */
  state: 'kept' | 'blocked' | 'held';
  /** A sentence that names the cause. */
  reason: string;
  remedy?: Phrase;
  resource?: Resource;
  /** The cause is a failed read. The deletions that it blocks are only postponed, and keep their place in the order. */
  isGap?: boolean;
  /** The user's choice also covers whatever the resource needs, so that is kept too and does not count as blocked. */
  coversNeeds?: boolean;
}

/** Why one of a cluster's resources is not deleted. */
export interface Block {
  state: Cause['state'];
  /** The resources that block it directly. This is empty if the cause lies in the resource itself. */
  blockers: Resource[];
  cause: Cause;
}

export interface BlockOptions {
  /** The resource that proves to a later run that the cluster's name is an id. Any failed listing postpones it. */
  proofOfId?: Resource;
  quirks?: ReadonlySet<string>;
  /** The keys that a saved plan lists. No other resource is deleted. */
  approved?: ReadonlySet<string>;
  /** The members of dependency cycles, each with the sentence that names its cycle. */
  cycles?: ReadonlyMap<Resource, string>;
  /** Blocks that come from Kubernetes, by resource key. No link in the scan shows them. */
  inUse?: ReadonlyMap<string, Cause>;
  /** Returns the reason to keep a resource that is not old enough for the command. */
  findTooYoung?(resource: Resource): Cause | undefined;
}

/** Whether a link applies, given the quirks that this cloud has shown so far. */
export function linkApplies({ link }: Edge, quirks?: ReadonlySet<string>): boolean {
  if (link.when !== undefined && !quirks?.has(link.when)) return false;
  return link.unless === undefined || !quirks?.has(link.unless);
}

/** Finds the blocked resources of a cluster. If several causes apply to a resource, the first one below is reported. */
export function findBlocks(ownership: Ownership, cluster: string, options: BlockOptions): Map<Resource, Block> {
  const members = ownership.listMembers(cluster);
  const blocks = new Map<Resource, Block>();
  /** Checks each member that is not blocked yet, and then propagates the new blocks. */
  const applyBlocks = (findBlock: (resource: Resource) => Block | undefined): void => {
    const seeds: [Resource, Block][] = [];
    for (const resource of members) {
      const block = blocks.has(resource) ? undefined : findBlock(resource);
      if (block) seeds.push([resource, block]);
    }
    propagateBlocks(ownership, cluster, blocks, seeds, options);
  };

  applyBlocks((resource) => {
    const cause = options.findTooYoung?.(resource);
    return cause && toDirectBlock(cause);
  });
  applyBlocks(
    (resource) => findOwnBlock(ownership, cluster, resource) ?? findOutsideBlock(ownership, cluster, resource, options),
  );
  applyBlocks(({ key }) => {
    const cause = options.inUse?.get(key);
    return cause && toDirectBlock(cause);
  });
  applyBlocks((resource) => findTemporaryBlock(ownership, resource, options));

  // If a failed listing leaves machines running, they must keep their data, load balancers and DNS records.
  const machineGap = findMachineGap(ownership, blocks);
  if (machineGap)
    applyBlocks(({ holdsData, endpoint }) => (holdsData || endpoint ? toDirectBlock(machineGap) : undefined));

  const survivor = findSurvivingMachine(ownership, blocks);
  if (survivor) {
    const [machine, { state, cause }] = survivor;
    applyBlocks(({ holdsData }) => (holdsData ? { state, blockers: [machine], cause } : undefined));
  }

  // A later run finds the cluster through its `last` resources, so they remain while there is anything left to delete.
  const unfinished = [...blocks].find(([resource, { state }]) => state !== 'kept' && !resource.last);
  if (unfinished) {
    const [blocker, { state, cause }] = unfinished;
    applyBlocks((resource) => (resource.last ? { state, blockers: [blocker], cause } : undefined));
  }
  return blocks;
}

const toDirectBlock = (cause: Cause): Block => ({ state: cause.state, blockers: [], cause });

/** Blocks a resource that is kept or locked, or that has more than one owner. */
function findOwnBlock(ownership: Ownership, cluster: string, resource: Resource): Block | undefined {
  const keep = ownership.findKeep(resource);
  if (keep) {
    const state = keep.type === 'user' ? 'kept' : 'blocked';
    return toDirectBlock({ state, reason: `${formatName(resource)} ${keep.reason}`, remedy: keep.remedy, resource });
  }
  const owners = ownership.getAttribution(resource)?.owners ?? [];
  if (owners.length < 2) return undefined;
  const mayInclude = findObjection(ownership, cluster, resource) === undefined;
  const orInclude = mayInclude ? phrase`, or ${passOption('include', resource.id)} to delete it` : '';
  if (owners.some(isTaggedId)) {
    const others = formatOwners(owners.filter((owner) => !isTaggedId(owner)));
    const first = owners.some(isOtherValueId) ? 'remove one of the two tags' : 'destroy that cluster by its id';
    const remedy = phrase`${first}${orInclude}`;
    return toDirectBlock({
      state: 'blocked',
      reason: `${formatName(resource)} also belongs to ${others}`,
      remedy,
      resource,
    });
  }
  const remedy = phrase`remove the incorrect ownership tag${orInclude}${suggestAlias(ownership, cluster, resource)}`;
  return toDirectBlock({
    state: 'blocked',
    reason: `${formatName(resource)} is claimed by ${formatOwners(owners)}`,
    remedy,
    resource,
  });
}

/** Blocks a resource that something outside the cluster depends on. */
function findOutsideBlock(
  ownership: Ownership,
  cluster: string,
  resource: Resource,
  options: BlockOptions,
): Block | undefined {
  const blockers = new Set<Resource>();
  for (const edge of ownership.inventory.incoming(resource)) {
    const { from, link } = edge;
    if (link.relation === 'precedes' || link.sameCluster || !linkApplies(edge, options.quirks)) continue;
    if (link.relation === 'dies-with' && from.automatic && !ownership.findKeep(from)) continue;
    if (!ownership.owns(cluster, from)) blockers.add(from);
  }
  if (!blockers.size) return undefined;
  const sorted = [...blockers].sort((a, b) => rankBlocker(a) - rankBlocker(b));
  return {
    state: 'blocked',
    blockers: sorted,
    cause: describeOutsideBlocker(ownership, cluster, sorted[0] as Resource),
  };
}

/** The blocker with the lowest rank is reported. People know a machine by name, but hardly its ports or attachments. */
function rankBlocker({ role, automatic, host }: Resource): number {
  if (role === 'machine') return 0;
  return automatic || host ? 2 : 1;
}

function describeOutsideBlocker(ownership: Ownership, cluster: string, blocker: Resource): Cause {
  const resource = findMainResource(ownership, blocker);
  const name = formatName(resource);
  const cause = (reason: string, remedy: Phrase): Cause => ({
    state: 'blocked',
    reason: `${name} ${reason}`,
    remedy,
    resource,
  });
  const owners = ownership.getAttribution(resource)?.owners;
  if (owners)
    return cause(
      `belongs to ${formatOwners(owners)}`,
      phrase`move or delete ${name} first${suggestAlias(ownership, cluster, resource)}`,
    );
  const keep = ownership.findKeep(resource);
  if (keep) return cause(`does not belong to the cluster, and ${keep.reason}`, `move or delete ${name} first`);
  const suspicion = ownership.findSuspicion(resource, cluster);
  const remedy = suggestTaking(
    ownership,
    cluster,
    resource,
    (options) => phrase`move or delete ${name} first, or ${passAnyOf(options)} to delete it with the cluster`,
  );
  return cause(
    suspicion
      ? `may belong to the cluster, but nothing proves it (${suspicion.evidence})`
      : 'does not belong to the cluster',
    remedy,
  );
}

/**
 * Finds the resource that a person would act on: the server instead of its port, or the load balancer instead of its
 * VIP.
 */
function findMainResource(ownership: Ownership, blocker: Resource): Resource {
  const { inventory } = ownership;
  const getOwner = (resource: Resource): string | undefined => ownership.getAttribution(resource)?.owners[0];
  const chain = new Set([blocker]);
  for (const part of chain) {
    const keepEdges = inventory.incoming(part).filter(({ link }) => link.relation === 'keeps' && !link.sameCluster);
    const whole = part.automatic
      ? inventory.listParents(part)[0]
      : keepEdges.find(({ from }) => part.host !== undefined || from.role === 'machine')?.from;
    if (whole && part.role !== 'machine' && getOwner(whole) === getOwner(part)) chain.add(whole);
  }
  return [...chain].at(-1) ?? blocker;
}

function suggestAlias(ownership: Ownership, cluster: string, resource: Resource): Phrase {
  const { claims, parents, owners } = ownership.getAttribution(resource) ?? {};
  const { names, policy } = ownership;
  const name = claims?.find(
    (claim) =>
      !namesClusterId(claim) &&
      names.resolve(claim.cluster) !== policy.cluster &&
      !names.findProofAgainstAlias(claim.cluster),
  )?.cluster;
  // An alias cannot claim a local name that the scan resolves to another cluster.
  if (name !== undefined && owners?.includes(name) && isSafeAlias(ownership, cluster, name))
    return phrase`. If this cluster's controllers use the name ${name}, ${passOption('aliases', name)}`;
  return parents?.[0] ? suggestAlias(ownership, cluster, parents[0]) : '';
}

/** Postpones a resource that is in a dependency cycle, depends on a failed listing, or is not in the saved plan. */
function findTemporaryBlock(
  ownership: Ownership,
  resource: Resource,
  { approved, cycles, proofOfId }: BlockOptions,
): Block | undefined {
  const cycle = cycles?.get(resource);
  if (cycle)
    return toDirectBlock({
      state: 'held',
      reason: cycle,
      remedy: 'delete one of these resources by hand, then run again',
    });
  const gap = ownership.inventory.gaps.find(
    ({ scope }) => resource.last || resource === proofOfId || resource.needs?.includes(scope),
  );
  if (gap) return toDirectBlock(describeGap(gap));
  if (!approved || approved.has(resource.key) || resource.automatic) return undefined;
  return toDirectBlock({
    state: 'held',
    reason: `${formatName(resource)} is not in the saved plan`,
    remedy: 'save a new plan and apply it',
    resource,
  });
}

export function describeGap({ service, scope }: Gap): Cause {
  const remedy = phrase`run again when the listing works, or ${passOption('skip', service)} to continue without that service`;
  return { state: 'held', reason: `cloudreap could not list ${scope}`, remedy, isGap: true };
}

/** Finds a failed listing that may hide machines, or that postpones the deletion of a known machine. */
function findMachineGap({ inventory }: Ownership, blocks: ReadonlyMap<Resource, Block>): Cause | undefined {
  const hiding = inventory.gaps.find(({ scope }) => inventory.machineScopes.includes(scope));
  if (hiding) return describeGap(hiding);
  return [...blocks].find(([{ role }, { cause }]) => role === 'machine' && cause.isGap)?.[1].cause;
}

/**
 * Finds a running machine that should be deleted but cannot be. Its workloads may need any of the cluster's data, so
 * the data is blocked too. This leaves out machines that are not meant to be deleted: those that the user keeps, and
 * those that a teardown by tags shares with another owner.
 */
function findSurvivingMachine(
  ownership: Ownership,
  blocks: ReadonlyMap<Resource, Block>,
): [Resource, Block] | undefined {
  return [...blocks].find(([resource, { state }]) => {
    if (!isMachine(resource) || resource.running === false || state === 'kept') return false;
    const owners = ownership.getAttribution(resource)?.owners ?? [];
    return owners.length < 2 || !owners.some(isTaggedId);
  });
}

/** Adds the seeds to `blocks`, and then every resource of the cluster that a blocked resource needs. */
function propagateBlocks(
  ownership: Ownership,
  cluster: string,
  blocks: Map<Resource, Block>,
  seeds: [Resource, Block][],
  { quirks }: BlockOptions,
): void {
  const { inventory } = ownership;
  const queue: [Resource, Block][] = [];
  const addBlock = (resource: Resource, value: Block): void => {
    if (blocks.has(resource) || !ownership.owns(cluster, resource)) return;
    blocks.set(resource, value);
    queue.push([resource, value]);
  };
  for (const [resource, value] of seeds) addBlock(resource, value);
  for (const [blocker, { state, cause, blockers }] of queue) {
    const propagated: Block = {
      state: state === 'held' || cause.coversNeeds ? state : 'blocked',
      blockers: [blocker],
      cause,
    };
    const isKeptByParent =
      blocker.automatic &&
      inventory.listParents(blocker).some((parent) => parent === blockers[0] || ownership.findKeep(parent));
    for (const edge of inventory.outgoing(blocker)) {
      const { relation } = edge.link;
      if (relation === 'precedes' && !cause.isGap) continue;
      // The cloud may have created one resource for several parents. Keeping one parent does not block the others.
      if (relation === 'dies-with' && isKeptByParent) continue;
      if (linkApplies(edge, quirks)) addBlock(edge.to, propagated);
    }
    for (const { from, link } of inventory.incoming(blocker)) {
      if (link.relation === 'dies-with' && from.automatic) addBlock(from, propagated);
    }
    // If a resource is left for a later run, one of its parents is left too, so that the run can still find its owner.
    const attribution = ownership.getAttribution(blocker);
    const evidence = attribution?.parents ?? (attribution?.shownBy ? [attribution.shownBy] : []);
    if (state !== 'kept' && evidence[0] && !evidence.some((parent) => blocks.has(parent)))
      addBlock(evidence[0], propagated);
  }
}
