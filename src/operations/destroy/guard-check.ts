import { blockDataInUse } from '../../core/guards/data-in-use.ts';
import { limitExtensions } from '../../core/guards/extension-limit.ts';
import { checkGuards, checkUnseenKeep, type Choice, isChoice, type Objection } from '../../core/guards/guards.ts';
import { readProtections } from '../../core/guards/protection.ts';
import { InventoryIndex, formatName } from '../../core/inventory.ts';
import { stripNamespace } from '../../core/names/cluster-id.ts';
import { Ownership } from '../../core/ownership/ownership.ts';
import type { Plan } from '../../core/plan/plan.ts';
import type { Recheck } from '../../engine/execute/fresh-check.ts';
import { gatherFacts, NO_OUTSIDE_FACTS, type OutsideFacts } from '../../engine/guards/facts.ts';
import { GuardSources } from '../../engine/guards/sources.ts';
import { Target } from '../../engine/target.ts';
import { type FreshFacts, messageOf } from '../../plugin/index.ts';
import { type Checkpoint, Checkpoints } from './checkpoints.ts';
import { applyKubernetesAnswer, type ClusterRequest, findCloudOwnership } from './cluster-plan.ts';
import { listStillIncluded } from './inclusions.ts';

/** Repeats the guards while one cluster's teardown runs, and keeps what Kubernetes has said up to date. */
export class GuardCheck {
  readonly #target: Target;
  readonly #request: ClusterRequest;
  /** This is absent for a cluster that a person named. */
  readonly #choice: Choice | undefined;
  readonly #sources: GuardSources | undefined;
  readonly #passed = new Set<Checkpoint>();
  #outside: OutsideFacts;
  #hasBegun = false;
  #wasCalledOff = false;

  constructor(target: Target, request: ClusterRequest, sources: GuardSources | undefined) {
    const { verdict } = request;
    this.#target = target;
    this.#request = request;
    this.#choice = verdict && isChoice(verdict) ? verdict : undefined;
    this.#sources = sources;
    this.#outside = request.outside ?? NO_OUTSIDE_FACTS;
  }

  /** Returns the request for a scan that is later than that of `first`, with the latest that Kubernetes has said. */
  updateRequest(first: Plan, inventory: InventoryIndex): ClusterRequest {
    const isId = first.ownership.names.isId(first.cluster);
    return { ...this.#request, include: listStillIncluded(first, inventory), isId, outside: this.#outside };
  }

  async readKubernetes(ownership: Ownership, signal: AbortSignal): Promise<void> {
    const clusters = [stripNamespace(this.#request.cluster)];
    if (this.#sources) this.#outside = await this.#sources.addKubernetes(this.#outside, ownership, clusters, signal);
  }

  /**
   * Whether the guards have to be checked for this plan. With nothing left to delete, they are needed only to explain
   * why the teardown stopped.
   */
  isNeededFor({ steps, blocks }: Plan): boolean {
    return steps.length > 0 || (blocks.size > 0 && (this.#wasCalledOff || !this.#hasBegun));
  }

  async findObjection(ownership: Ownership, signal: AbortSignal): Promise<Objection | undefined> {
    const choice = this.#choice;
    const cluster = stripNamespace(this.#request.cluster);
    const hasBegun = this.#hasBegun;
    let outside = NO_OUTSIDE_FACTS;
    if (this.#sources) {
      // Machines in other targets matter only until a selected teardown begins. Protection in this target always
      // matters.
      const request = choice && !hasBegun ? { isFresh: true } : ({ isFresh: true, scope: 'target' } as const);
      outside = await this.#sources.read(ownership, signal);
      outside = await this.#sources.addOthers(outside, ownership, [cluster], signal, request);
    }
    const facts = gatherFacts(this.#target, ownership, outside);
    if (!choice) return checkUnseenKeep(facts, cluster);
    const verdict = checkGuards(facts, cluster, choice.criteria, { choice, hasBegun });
    return isChoice(verdict) ? undefined : verdict;
  }

  /** Creates the check for one round. Once it finds a reason to stop, no further step starts until the next scan. */
  createRecheck(plan: Plan, signal: AbortSignal): Recheck {
    let stopped: string | undefined;
    const stop = (reason: string | undefined): string | undefined => {
      stopped ??= reason;
      this.#wasCalledOff ||= stopped !== undefined;
      return stopped;
    };
    const check = async (): Promise<string | undefined> => stop(await this.#check(plan, signal));
    const checkpoints = new Checkpoints(plan, this.#passed, check);
    return {
      ready: (step) => {
        // The check starts early, so that all steps that are ready together share it.
        if (stopped === undefined) void checkpoints.reach(step);
      },
      judge: async (step) => {
        const reason = stopped ?? (await checkpoints.reach(step));
        if (reason !== undefined) return stopped;
        this.#hasBegun = true;
        this.#sources?.kubeconfigReader.noteBegun(plan.cluster);
        return stopped;
      },
      observe: (read) => stop(this.#findProtectionIn(plan, read)),
    };
  }

  /**
   * Scans again and returns the reason to stop, if there is one. It never rejects, because a failed read is such a
   * reason.
   */
  async #check(plan: Plan, signal: AbortSignal): Promise<string | undefined> {
    try {
      const inventory = await this.#target.scan(signal, { isInterim: true });
      const known = new Set(plan.ownership.inventory.gaps.map(({ scope }) => scope));
      const gap = inventory.gaps.find(({ scope }) => !known.has(scope));
      if (gap) return `could not list ${gap.scope}: ${gap.message}`;
      const ownership = findCloudOwnership(this.#target, inventory, this.updateRequest(plan, inventory));
      const objection = await this.findObjection(ownership, signal);
      if (objection) return `the cluster must not be destroyed now, because ${objection.reason}`;
      await this.readKubernetes(ownership, signal);
      return this.#findNewBlock(
        plan,
        applyKubernetesAnswer(this.#target, ownership, { ...this.#request, outside: this.#outside }),
      );
    } catch (error) {
      return `could not repeat the safety checks: ${messageOf(error)}`;
    }
  }

  /**
   * Finds a keep tag, a keep rule or another cluster's use of data that the plan does not know of. These apply even to
   * a cluster that a person named.
   */
  #findNewBlock({ removals, cluster, ownership: planned }: Plan, ownership: Ownership): string | undefined {
    // A resource that the cluster has begun to retain or refer to must be tagged before the API server is deleted.
    for (const list of ['retained', 'referred'] as const) {
      const keys = [...(ownership.policy[list]?.keys() ?? [])];
      const isNew = (key: string): boolean =>
        !planned.policy[list]?.has(key) && (list === 'retained' || !planned.inventory.get(key));
      const added = ownership.inventory.get(keys.find(isNew) ?? '');
      if (added) return `the cluster now ${list === 'retained' ? 'retains' : 'refers to'} ${formatName(added)}`;
    }
    const inUse = blockDataInUse(ownership, cluster, this.#outside.dataInUse);
    for (const { key } of removals.keys()) {
      const resource = ownership.inventory.get(key);
      const keep = resource && ownership.findKeep(resource);
      if (resource && keep && keep.type !== 'protection')
        return `${formatName(resource)} has changed, and ${keep.reason}`;
      if (inUse.has(key)) return inUse.get(key)?.reason;
    }
    return undefined;
  }

  /**
   * Finds protection in a step's own fresh read. It has to count at once, because the tag would be deleted with the
   * resource.
   */
  #findProtectionIn({ ownership, removals, cluster }: Plan, read: readonly FreshFacts[]): string | undefined {
    const facts = { ownership, memory: this.#outside.memory, now: this.#target.cloudTime() };
    for (const { key, labels, keepMark } of read) {
      const resource = ownership.inventory.get(key);
      if (!resource || !removals.has(resource) || resource.host !== undefined || resource.automatic) continue;
      const protections = limitExtensions(
        facts,
        cluster,
        readProtections({ ...resource, labels, keepMark }, facts.now),
      );
      const binding = protections.find(({ type }) => this.#choice !== undefined || type === 'whole-cluster');
      if (binding) return `the cluster is now protected, because ${binding.reason}`;
    }
    return undefined;
  }
}
