import type { Gap, Resource } from '../../plugin/index.ts';
import { formatName } from '../inventory.ts';
import type { Ownership } from '../ownership/ownership.ts';
import { findSeparate } from './containers.ts';
import { findCycles, sortTopologically } from './graph.ts';
import { type Cause, findBlocks, type Block, type BlockOptions } from './blocks.ts';
import { buildSteps, deleteIdLast, type StepOptions } from './order.ts';
import { type Refusal, findRefusal, needsProofOfId } from './refusal.ts';
import { type Step, indexStepsByResource } from './step.ts';
import { addSuspectedTags, findUndecidedData } from './suspected-data.ts';

/** The changes to make, based on one scan. A plan is only data, and only the executor acts on it. */
export interface Plan {
  /** The cluster's id. It is empty in a prune or repair that names no cluster. */
  cluster: string;
  ownership: Ownership;
  /** The steps, sorted so that each comes after those that it waits for. */
  steps: Step[];
  /** Maps each resource that is removed to the step that removes it. */
  removals: Map<Resource, Step>;
  /** Maps each of the cluster's resources that is not removed to the reason. */
  blocks: Map<Resource, Block>;
  /** Suspected data that was attached to the cluster's machine. It is kept, and counts as blocked. */
  undecided?: ReadonlyMap<Resource, Cause>;
  /** If this is set, the whole plan is refused and nothing may be changed. */
  refusal?: Refusal;
  /** This is set if the plan deletes single resources, and not a whole cluster. */
  picked?: Picked;
  /** For a plan whose purpose is to write tags: the step that tags each resource. */
  tags?: ReadonlyMap<Resource, Step>;
  /** The failed reads that make it incomplete, if they are more than those of its scan. */
  gaps?: readonly Gap[];
}

export interface Picked {
  /** What each resource was picked as, such as "an orphan". */
  noun: string;
  /** Why each was considered, whether it is deleted or skipped. */
  evidence: ReadonlyMap<Resource, readonly string[]>;
  /** The resources that count as data, if the planner has its own rule for that. */
  data?: ReadonlySet<Resource>;
  /** Lists the resources whose keep tag would also keep this one, although no link in the scan says so. */
  listProtectors?(resource: Resource): readonly Resource[];
}

/** Whether the plan removes a whole cluster, and so also takes what appears during the run. */
export function isTeardown({ picked, tags }: Plan): boolean {
  return !picked && !tags;
}

/** Describes what the plan deletes, to complete the sentence "it is no longer …". */
export function describeSubject({ picked }: Plan): string {
  return picked?.noun ?? 'part of the cluster';
}

/**
 * Returns the cluster that the resource is judged for: the plan's cluster or, if it names none, the resource's owner.
 */
export function getClusterFor({ cluster, ownership }: Plan, resource: Resource): string {
  return cluster || (ownership.getAttribution(resource)?.owners[0] ?? '');
}

/** Creates a plan with no steps, in which every resource is blocked. Use `held` if the refusal may clear by itself. */
export function createRefusedPlan(
  ownership: Ownership,
  cluster: string,
  refusal: Refusal,
  state: 'blocked' | 'held' = 'blocked',
): Plan {
  const block: Block = { state, blockers: [], cause: { state, ...refusal } };
  const blocks = new Map(ownership.listMembers(cluster).map((resource) => [resource, block]));
  return { cluster, ownership, steps: [], removals: new Map(), blocks, refusal };
}

/** Plans the teardown of one cluster. */
export function planCluster(
  ownership: Ownership,
  cluster: string,
  options: BlockOptions & Pick<StepOptions, 'failed'> & { ignoresSuspects?: boolean } = {},
): Plan {
  const members = ownership.listMembers(cluster);
  const refusal = findRefusal(ownership, cluster);
  if (refusal) return createRefusedPlan(ownership, cluster, refusal);

  let proofOfId: Resource | undefined;
  const cycles = new Map<Resource, string>();
  // The members of a dependency cycle cannot be deleted, and they block other resources in turn. So the plan is made
  // again until it has no cycle.
  while (true) {
    const blocks = findBlocks(ownership, cluster, { ...options, cycles, proofOfId });
    const toRemove = new Set(members.filter((resource) => !blocks.has(resource)));
    const removals = orderRemovals(ownership, toRemove, options);
    const final = needsProofOfId(ownership, cluster) && !proofOfId ? deleteIdLast(ownership, removals) : undefined;
    // The last resource with the id cannot wait for resources that a failed listing hides. So the plan is made again
    // with its deletion postponed.
    if (final && ownership.inventory.gaps.length) {
      proofOfId = final.resource;
      continue;
    }
    const undecided = options.ignoresSuspects
      ? new Map<Resource, Cause>()
      : findUndecidedData(ownership, cluster, toRemove, options.failed);
    const all = [...addSuspectedTags(ownership, cluster, undecided.keys(), removals, options.failed), ...removals];
    const steps = sortTopologically(all);
    if (steps.length === all.length)
      return { cluster, ownership, steps, removals: indexStepsByResource(steps), blocks, undecided };
    const sorted = new Set(steps);
    for (const cycle of new Set(findCycles(all.filter((step) => !sorted.has(step))).values())) {
      const reason = `these resources form a dependency cycle, so none can be deleted first: ${cycle.map(({ resource }) => formatName(resource)).join(', ')}`;
      for (const resource of indexStepsByResource(cycle).keys()) cycles.set(resource, reason);
    }
  }
}

/** Builds the steps that remove these resources. A container is deleted with its contents wherever that is possible. */
export function orderRemovals(ownership: Ownership, toRemove: ReadonlySet<Resource>, options: StepOptions): Step[] {
  const quickest = buildSteps(ownership, toRemove, options);
  const separate = findSeparate(ownership.inventory, quickest, options.failed);
  return separate.size ? buildSteps(ownership, toRemove, { ...options, separate }) : quickest;
}

/** Whether another cluster's removal could let more of this plan's resources be deleted. */
export function mayBeFreed({ refusal, blocks }: Plan): boolean {
  return refusal === undefined && [...blocks.values()].some(({ state }) => state === 'blocked');
}
