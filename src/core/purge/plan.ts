// Plans the part of a purge that deletes single resources, which are those that no cluster owns.
import { append, formatDuration, type Resource } from '../../plugin/index.ts';
import type { ClusterState } from '../audit/summary.ts';
import type { DataInUse } from '../guards/data-in-use.ts';
import type { GuardFacts } from '../guards/facts.ts';
import { formatName, type InventoryIndex, isMachine, listNames } from '../inventory.ts';
import { formatOwners } from '../names/user-marks.ts';
import { type Block, type Cause, linkApplies } from '../plan/blocks.ts';
import { sortTopologically } from '../plan/graph.ts';
import type { StepOptions } from '../plan/order.ts';
import { orderRemovals, type Picked, type Plan } from '../plan/plan.ts';
import { indexStepsByResource } from '../plan/step.ts';
import type { Candidates, Role } from './candidates.ts';
import { findClusterParts } from './cluster-parts.ts';
import { hasExpired, isSelected, keepBecause } from './policy.ts';

export interface PurgeFacts {
  guards: GuardFacts;
  /** The clusters that the same purge deletes, and the states that it covers. */
  chosen: ReadonlySet<string>;
  states: readonly ClusterState[];
  /** The keys of the resources that those clusters' teardowns remove. */
  clusterKeys: ReadonlySet<string>;
  /** Whether to plan as if those teardowns had ended. Otherwise, whatever the clusters use is blocked. */
  isForecast?: boolean;
  dataInUse?: DataInUse;
  /** The locked resources of the clusters that are skipped only because of them. */
  locked?: readonly Resource[];
  /**
   * Whether this run has already found the resource to be covered by its options. That is not checked again, because
   * the run's own steps may have changed the resource since.
   */
  wasPlanned?(resource: Resource): boolean;
  /** Returns the reason why a resource that could be deleted has not been approved. */
  checkApproval?(resource: Resource): Cause | undefined;
  canLabel(resource: Resource): boolean;
}

export interface PurgePlan extends Plan {
  picked: Picked;
  candidates: Candidates;
}

export function planPurge(candidates: Candidates, facts: PurgeFacts, options: StepOptions): PurgePlan {
  const { ownership } = candidates;
  const { inventory } = ownership;
  const roles = new Map<Resource, Role>();
  for (const resource of inventory.resources()) {
    const role = facts.clusterKeys.has(resource.key) ? undefined : candidates.findRole(resource);
    if (role) roles.set(resource, role);
  }
  const blocks = findBlocks(candidates, roles, facts, options);
  const toRemove = chooseRemovals(inventory, roles, blocks);
  const evidence = new Map<Resource, string[]>();
  for (const [resource, role] of roles) {
    if (toRemove.has(resource) || isWorthReporting(candidates, resource, role, blocks.get(resource), facts))
      evidence.set(resource, [describeEvidence(candidates, resource, role)]);
    else blocks.delete(resource);
  }
  for (const resource of facts.locked ?? []) {
    evidence.set(resource, ['its cluster could otherwise be purged']);
    blocks.set(resource, { state: 'blocked', blockers: [], cause: candidates.checkLock(resource) as Cause });
  }
  const data = new Set([...evidence.keys()].filter((one) => candidates.rootDisks.isData(one)));
  const listProtectors = (resource: Resource): Resource[] => [
    ...candidates.scope.listEnclosing(resource),
    ...listBalanced(inventory, resource).filter((other) => toRemove.has(other)),
  ];
  const picked = { noun: 'due to be purged', evidence, data, listProtectors };
  const plan = { cluster: '', ownership, blocks, picked, candidates };
  return { ...plan, ...orderPurge(candidates, toRemove, facts, options) };
}

/** Builds the ordered steps for these removals. It is called again if the cloud turns out to need a different order. */
export function orderPurge(
  { ownership, policy, rootDisks }: Candidates,
  toRemove: ReadonlySet<Resource>,
  { canLabel }: Pick<PurgeFacts, 'canLabel'>,
  options: StepOptions,
): Pick<Plan, 'steps' | 'removals'> {
  const removals = orderRemovals(ownership, toRemove, options);
  const all = policy.data ? removals : rootDisks.addTagSteps(removals, canLabel);
  // The sort drops the steps of a cycle. They are added back, so that the report lists them as left.
  const steps = [...new Set([...sortTopologically(all), ...all])];
  return { steps, removals: indexStepsByResource(steps) };
}

/**
 * Finds the candidates that are not deleted. What the user wants to keep comes first, so that a lock or a failed listing
 * is reported only where it makes a difference.
 */
function findBlocks(
  candidates: Candidates,
  roles: ReadonlyMap<Resource, Role>,
  facts: PurgeFacts,
  { quirks }: StepOptions,
): Map<Resource, Block> {
  const { inventory } = candidates.ownership;
  const { chosen, states, clusterKeys, wasPlanned, dataInUse } = facts;
  const blocks = new Map<Resource, Block>();
  const parts = new Map<Resource, Resource[]>();
  for (const [resource, role] of roles)
    for (const parent of role === 'part' ? candidates.listParents(resource) : []) append(parts, parent, resource);

  function listNeeded(resource: Resource, cause: Cause): Resource[] {
    // The cloud may have created one resource for several parents. Keeping one parent does not keep the others.
    const [blocker] = blocks.get(resource)?.blockers ?? [];
    const followsParent =
      resource.automatic && blocker !== undefined && candidates.listParents(resource).includes(blocker);
    const linked = inventory.outgoing(resource).filter((edge) => {
      const { relation } = edge.link;
      if (relation === 'precedes' && !cause.isGap) return false;
      return linkApplies(edge, quirks) && !(relation === 'dies-with' && followsParent);
    });
    // A purge of only the load balancers, or of only the machines, is meant to separate the two.
    const isWanted = !roles.has(resource) || (cause.resource ? isSelected(cause.resource, candidates.policy) : true);
    return [
      ...linked.map(({ to }) => to),
      ...(parts.get(resource) ?? []),
      ...(isWanted ? listBalanced(inventory, resource) : []),
    ];
  }

  function spread(seeds: Iterable<[Resource, Cause | undefined]>): void {
    const queue: [Resource, Cause][] = [];
    for (const [resource, cause] of seeds) {
      if (!cause) continue;
      queue.push([resource, cause]);
      if (roles.has(resource)) blocks.set(resource, { state: cause.state, blockers: [], cause });
    }
    for (const [blocker, cause] of queue) {
      for (const needed of listNeeded(blocker, cause)) {
        if (!roles.has(needed) || blocks.has(needed)) continue;
        blocks.set(needed, { state: cause.state, blockers: [blocker], cause });
        queue.push([needed, cause]);
      }
    }
  }

  const check = (findCause: (resource: Resource, role: Role) => Cause | undefined): void =>
    spread([...roles].map(([one, role]) => [one, blocks.has(one) ? undefined : findCause(one, role)]));
  const checkOwn = (resource: Resource, role: Role): Cause | undefined =>
    candidates.checkProtection(resource) ??
    (wasPlanned?.(resource) ? undefined : candidates.checkOptions(resource, role));
  const isDue = (machine: Resource): boolean => roles.has(machine) && !checkOwn(machine, 'whole');
  const clusterParts = findClusterParts(facts.guards, { chosen, states, isDue });
  const others = [...inventory.resources()].filter((one) => !roles.has(one));
  const isOrphan = (resource: Resource): boolean =>
    resource.automatic === true && !candidates.listParents(resource).length;

  check((resource, role) => checkOwn(resource, role) ?? clusterParts.get(resource));
  spread(others.map((one) => [one, clusterKeys.has(one.key) ? undefined : describeOther(candidates, one)]));
  check((resource) => (isOrphan(resource) ? describeOrphan(resource, wasPlanned?.(resource)) : undefined));
  check((resource) => candidates.checkDataInUse(resource, dataInUse, chosen));
  check((resource) => candidates.checkLock(resource));
  check((resource) => candidates.checkListings(resource));
  check((resource) => (resource.automatic ? undefined : facts.checkApproval?.(resource)));
  if (!facts.isForecast)
    spread(others.map((one) => [one, clusterKeys.has(one.key) ? describeAwaited(one) : undefined]));
  return blocks;
}

/** Lists the backends of a load balancer with their machines, or the load balancers in front of a backend. */
function listBalanced(inventory: InventoryIndex, resource: Resource): Resource[] {
  const backends = (resource.backends ?? []).flatMap((key) => inventory.get(key) ?? []);
  const machines = backends.flatMap((backend) => (isMachine(backend) ? [] : inventory.listAttachedMachines(backend)));
  return [...backends, ...machines, ...inventory.listLoadBalancersFor(resource)];
}

function describeOther({ ownership, scope }: Candidates, resource: Resource): Cause {
  const owners = ownership.getAttribution(resource)?.owners;
  const predicate = owners ? `belongs to ${formatOwners(owners)}` : `is not in the ${scope.named.noun}`;
  return keepBecause(resource, resource.protection && !owners ? resource.protection.reason : predicate);
}

/** Describes a resource that the cloud created for a parent which the scan does not show. */
function describeOrphan(resource: Resource, wasPlanned = false): Cause {
  if (!wasPlanned) return keepBecause(resource, 'was created by the cloud for something outside this project');
  return { state: 'held', reason: `the cloud has not deleted ${formatName(resource)} yet`, resource };
}

function describeAwaited(resource: Resource): Cause {
  const reason = `${formatName(resource)} has to be deleted with its cluster first`;
  return { state: 'blocked', reason, remedy: "run again once that cluster's teardown has succeeded", resource };
}

/** Chooses everything that is not blocked, but only those attachments that are in the way of a deletion. */
function chooseRemovals(
  inventory: InventoryIndex,
  roles: ReadonlyMap<Resource, Role>,
  blocks: ReadonlyMap<Resource, Block>,
): Set<Resource> {
  const isFree = (resource: Resource, wanted: boolean): boolean =>
    roles.has(resource) && (roles.get(resource) === 'attachment') === wanted && !blocks.has(resource);
  const toRemove = new Set([...roles.keys()].filter((resource) => isFree(resource, false)));
  for (const resource of toRemove) {
    for (const { from, link } of inventory.incoming(resource)) {
      const isInTheWay = link.relation === 'uses' || link.relation === 'dies-with';
      if (isInTheWay && isFree(from, true)) toRemove.add(from);
    }
  }
  return toRemove;
}

/** A report leaves out what the options do not select, and the parts and attachments that only follow their parent. */
function isWorthReporting(
  candidates: Candidates,
  resource: Resource,
  role: Role,
  block: Block | undefined,
  { wasPlanned }: PurgeFacts,
): boolean {
  if (!block) return false;
  if (wasPlanned?.(resource)) return true;
  if (role === 'attachment' || resource.automatic || candidates.scope.locate(resource) !== 'inside') return false;
  return isSelected(resource, candidates.policy);
}

function describeEvidence(candidates: Candidates, resource: Resource, role: Role): string {
  const { policy, scope } = candidates;
  const parents = candidates.listParents(resource);
  if (role === 'attachment') return 'it connects a resource that is deleted';
  if (parents.length) return `it is part of ${listNames(parents)}`;
  if (hasExpired(resource, policy)) return 'its expiry tag has passed';
  const location = scope.findLocation(resource);
  const where = `it is in ${location ? formatName(location) : `the ${scope.named.noun}`}`;
  const start = location === resource ? 'its name matches the pattern' : where;
  const ageMs = policy.now - Date.parse(resource.createdAt ?? '');
  const isOld = policy.olderThanMs > 0 && ageMs >= policy.olderThanMs;
  return isOld ? `${start}, and is older than ${formatDuration(policy.olderThanMs)}` : start;
}
