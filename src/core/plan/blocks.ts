import type { Gap, Resource } from '../../plugin/index.ts';
import { type Edge, isMachine, formatName } from '../inventory.ts';
import { namesClusterId } from '../names/claims.ts';
import { isOtherValueId, isTaggedId, formatOwners } from '../names/user-marks.ts';
import type { Ownership } from '../ownership/ownership.ts';
import { findObjection, isSafeAlias, suggestTaking } from '../ownership/suggestions.ts';
import { option, passAnyOf, passOption, phrase, type Phrase } from '../phrase.ts';

/** The first cause of a chain of things that stay. */
export interface Cause {
  /** `kept` is the user's wish, `blocked` needs a person's decision, and `held` may clear on another run. */
  state: 'kept' | 'blocked' | 'held';
  /** A sentence that names the cause. */
  reason: string;
  remedy?: Phrase;
  resource?: Resource;
  /** It is a gap, so what it holds is only put off, and keeps its place in the order. */
  isGap?: boolean;
}

/** Why one of a cluster's resources stays. */
export interface Block {
  state: Cause['state'];
  /** What holds it directly. Empty when the cause lies in the resource itself. */
  holders: Resource[];
  cause: Cause;
}

export interface BlockOptions {
  /** It shows a later run that the cluster's name is an id, so any gap holds it back. */
  proofOfId?: Resource;
  quirks?: ReadonlySet<string>;
  /** The keys that a saved plan lists. Anything else stays. */
  approved?: ReadonlySet<string>;
  /** The members of dependency cycles, each with the sentence that names its cycle. */
  cycles?: ReadonlyMap<Resource, string>;
  /** By resource key, what Kubernetes shows to need it, which no link in the scan does. */
  inUse?: ReadonlyMap<string, Cause>;
}

export function linkApplies({ link }: Edge, quirks?: ReadonlySet<string>): boolean {
  if (link.when !== undefined && !quirks?.has(link.when)) return false;
  return link.unless === undefined || !quirks?.has(link.unless);
}

/** Works out which of a cluster's resources have to stay, and what holds each. */
export function findBlocks(ownership: Ownership, cluster: string, options: BlockOptions): Map<Resource, Block> {
  const members = ownership.listMembers(cluster);
  const blocks = new Map<Resource, Block>();
  const spread = (seeds: [Resource, Block][]): void => propagateBlocks(ownership, cluster, blocks, seeds, options);
  const seedsFrom = (holdOf: (resource: Resource) => Block | undefined): [Resource, Block][] =>
    members
      .map((resource) => [resource, blocks.has(resource) ? undefined : holdOf(resource)])
      .filter((seed): seed is [Resource, Block] => seed[1] !== undefined);

  spread(
    seedsFrom(
      (resource) =>
        findOwnBlock(ownership, cluster, resource) ?? findOutsideBlock(ownership, cluster, resource, options),
    ),
  );
  spread(
    seedsFrom(({ key }) => (options.inUse?.has(key) ? toDirectBlock(options.inUse.get(key) as Cause) : undefined)),
  );
  spread(seedsFrom((resource) => findTemporaryBlock(ownership, resource, options)));
  // Machines that have to run on are not left without their data and their way in.
  const machineGap = findMachineGap(ownership, blocks);
  if (machineGap)
    spread(seedsFrom(({ holdsData, endpoint }) => (holdsData || endpoint ? toDirectBlock(machineGap) : undefined)));
  const survivor = findSurvivingMachine(ownership, blocks);
  if (survivor) {
    const [machine, { state, cause }] = survivor;
    spread(seedsFrom(({ holdsData }) => (holdsData ? { state, holders: [machine], cause } : undefined)));
  }
  const unfinished = [...blocks].find(([resource, { state }]) => state !== 'kept' && !resource.last);
  if (unfinished) {
    const [blocker, { state, cause }] = unfinished;
    spread(seedsFrom((resource) => (resource.last ? { state, holders: [blocker], cause } : undefined)));
  }
  return blocks;
}

const toDirectBlock = (cause: Cause): Block => ({ state: cause.state, holders: [], cause });

function findOwnBlock(ownership: Ownership, cluster: string, resource: Resource): Block | undefined {
  const keep = ownership.findKeep(resource);
  if (keep) {
    const state = keep.type === 'wish' ? 'kept' : 'blocked';
    return toDirectBlock({ state, reason: `${formatName(resource)} ${keep.reason}`, remedy: keep.remedy, resource });
  }
  const owners = ownership.getAttribution(resource)?.owners ?? [];
  if (owners.length < 2) return undefined;
  const mayInclude = findObjection(ownership, cluster, resource) === undefined;
  const orInclude = mayInclude ? phrase`, or ${passOption('include', resource.id)}` : '';
  if (owners.some(isTaggedId)) {
    const others = formatOwners(owners.filter((getOwner) => !isTaggedId(getOwner)));
    const first = owners.some(isOtherValueId) ? 'remove one of the two tags' : 'destroy that cluster by its id';
    const remedy = phrase`${first}${orInclude}`;
    return toDirectBlock({
      state: 'blocked',
      reason: `${formatName(resource)} also belongs to ${others}`,
      remedy,
      resource,
    });
  }
  const remedy = phrase`remove the wrong mark${orInclude}${suggestAlias(ownership, cluster, resource)}`;
  return toDirectBlock({
    state: 'blocked',
    reason: `${formatName(resource)} is claimed by ${owners.join(' and ')}`,
    remedy,
    resource,
  });
}

function findOutsideBlock(
  ownership: Ownership,
  cluster: string,
  resource: Resource,
  options: BlockOptions,
): Block | undefined {
  const holders = new Set<Resource>();
  for (const edge of ownership.inventory.incoming(resource)) {
    const { from, link } = edge;
    if (link.relation === 'precedes' || link.sameCluster || !linkApplies(edge, options.quirks)) continue;
    if (link.relation === 'dies-with' && from.automatic && !ownership.findKeep(from)) continue;
    if (!ownership.owns(cluster, from)) holders.add(from);
  }
  if (!holders.size) return undefined;
  // People know a machine by its name, and its ports and ties hardly at all.
  const getRank = (blocker: Resource): number =>
    blocker.role === 'machine' ? 0 : blocker.automatic || blocker.host ? 2 : 1;
  const sorted = [...holders].sort((a, b) => getRank(a) - getRank(b));
  return {
    state: 'blocked',
    holders: sorted,
    cause: describeOutsideBlocker(ownership, cluster, sorted[0] as Resource),
  };
}

function describeOutsideBlocker(ownership: Ownership, cluster: string, blocker: Resource): Cause {
  const resource = findMainResource(ownership, blocker);
  const cause = (reason: string, remedy: Phrase): Cause => ({
    state: 'blocked',
    reason: `${formatName(resource)} ${reason}`,
    remedy,
    resource,
  });
  const owners = ownership.getAttribution(resource)?.owners;
  if (owners)
    return cause(
      `belongs to ${formatOwners(owners)}`,
      phrase`move or remove it first${suggestAlias(ownership, cluster, resource)}`,
    );
  const keep = ownership.findKeep(resource);
  if (keep) return cause(`is not the cluster's, and ${keep.reason}`, 'move or remove it first');
  const suspicion = ownership.findSuspicion(resource, cluster);
  const remedy = suggestTaking(
    ownership,
    cluster,
    resource,
    (options) => phrase`move or remove it, or ${passAnyOf(options)}`,
  );
  return cause(suspicion ? `is only suspected: ${suspicion.evidence}` : "is not the cluster's", remedy);
}

/** What a person would have to deal with: the server rather than its port, the load balancer rather than its VIP. */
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
  // A local name that the scan gives to another cluster is out of an alias's reach.
  if (name !== undefined && owners?.includes(name) && isSafeAlias(ownership, cluster, name))
    return phrase`; if this cluster's controllers use the name ${name}, ${passOption('aliases', name)}`;
  return parents?.[0] ? suggestAlias(ownership, cluster, parents[0]) : '';
}

function findTemporaryBlock(
  ownership: Ownership,
  resource: Resource,
  { approved, cycles, proofOfId }: BlockOptions,
): Block | undefined {
  const cycle = cycles?.get(resource);
  if (cycle) return toDirectBlock({ state: 'held', reason: cycle, remedy: 'remove one of its members by hand' });
  const gap = ownership.inventory.gaps.find(
    ({ scope }) => resource.last || resource === proofOfId || resource.needs?.includes(scope),
  );
  if (gap) return toDirectBlock(describeGap(gap));
  if (!approved || approved.has(resource.key) || resource.automatic) return undefined;
  return toDirectBlock({
    state: 'held',
    reason: `${formatName(resource)} is not in the saved plan`,
    remedy: 'make a new plan',
    resource,
  });
}

export function describeGap({ service, scope }: Gap): Cause {
  const remedy = phrase`run again when it can be read, or accept the gap with ${option('skip', service)}`;
  return { state: 'held', reason: `${scope} could not be read`, remedy, isGap: true };
}

/** A gap that hides machines, or that holds back one of those that were seen. */
function findMachineGap({ inventory }: Ownership, blocks: ReadonlyMap<Resource, Block>): Cause | undefined {
  const hiding = inventory.gaps.find(({ scope }) => inventory.machineScopes.includes(scope));
  if (hiding) return describeGap(hiding);
  return [...blocks].find(([{ role }, { cause }]) => role === 'machine' && cause.isGap)?.[1].cause;
}

/**
 * A machine that should be deleted, cannot be, and still runs. Its workloads may need any of the cluster's data, so that
 * waits too. A machine that the user keeps, or that a teardown by tags shares with another owner, is not meant to go.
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
  for (const [blocker, { state, cause, holders }] of queue) {
    const propagated: Block = { state: state === 'held' ? 'held' : 'blocked', holders: [blocker], cause };
    const isKeptByParent =
      blocker.automatic &&
      inventory.listParents(blocker).some((parent) => parent === holders[0] || ownership.findKeep(parent));
    for (const edge of inventory.outgoing(blocker)) {
      const { relation } = edge.link;
      if (relation === 'precedes' && !cause.isGap) continue;
      // What the cloud made for one of several carriers does not tie them to each other.
      if (relation === 'dies-with' && isKeptByParent) continue;
      if (linkApplies(edge, quirks)) addBlock(edge.to, propagated);
    }
    for (const { from, link } of inventory.incoming(blocker)) {
      if (link.relation === 'dies-with' && from.automatic) addBlock(from, propagated);
    }
    // What waits for a later run keeps one parent, so that the later run still knows whose it is.
    const { shownBy, parents = shownBy ? [shownBy] : [] } = ownership.getAttribution(blocker) ?? {};
    if (state !== 'kept' && parents[0] && !parents.some((parent) => blocks.has(parent)))
      addBlock(parents[0], propagated);
  }
}
