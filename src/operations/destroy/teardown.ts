// A teardown's plans, and the one fresh check that repeats the guards while it runs.
import { holdDataInUse } from '../../core/guards/data-in-use.ts';
import { type Choice, checkGuards, checkUnseenKeep, isChoice, type Objection } from '../../core/guards/guards.ts';
import { readProtections } from '../../core/guards/protection.ts';
import { type InventoryIndex, nameOf } from '../../core/inventory.ts';
import { plainId } from '../../core/names/cluster-id.ts';
import type { Ownership } from '../../core/ownership/ownership.ts';
import type { Plan } from '../../core/plan/plan.ts';
import type { StepOptions } from '../../core/plan/steps.ts';
import { type FreshFacts, messageOf } from '../../plugin/index.ts';
import type { Recheck } from '../../engine/execute/fresh-check.ts';
import { applyAnswer, asSeenIn, type ClusterRequest, judgeCloud, planOwned, planSteps } from './cluster-plan.ts';
import type { Target } from '../../engine/target.ts';
import { type Checkpoint, Checkpoints } from './checkpoints.ts';
import { gatherFacts, NO_OUTSIDE_FACTS, type OutsideFacts } from '../../engine/guards/facts.ts';
import { ResumeTag } from './resume-tag.ts';
import type { GuardSources } from '../../engine/guards/sources.ts';
import { UnlistedDisks } from './unlisted-disks.ts';

export interface GuardOptions {
  /** Without them, the guards know only what the cloud shows. */
  sources?: GuardSources;
  /** Whether the caller records by itself that the teardown has begun, as a sweep does. */
  keepsState?: boolean;
}

export class GuardedWork {
  readonly #target: Target;
  readonly #request: ClusterRequest;
  /** Absent for a cluster that a person named. */
  readonly #choice: Choice | undefined;
  readonly #sources: GuardSources | undefined;
  readonly #resumeTag: ResumeTag | undefined;
  readonly #unlistedDisks: UnlistedDisks;
  readonly #signal: AbortSignal;
  readonly #passed = new Set<Checkpoint>();
  #outside: OutsideFacts;
  #hasBegun = false;
  #wasCalledOff = false;

  constructor(target: Target, request: ClusterRequest, { sources, keepsState }: GuardOptions, signal: AbortSignal) {
    const { verdict } = request;
    this.#target = target;
    this.#request = request;
    this.#choice = verdict && isChoice(verdict) ? verdict : undefined;
    this.#sources = sources;
    this.#resumeTag = this.#choice && !keepsState ? new ResumeTag(target, this.#choice) : undefined;
    this.#unlistedDisks = new UnlistedDisks(target, plainId(request.cluster));
    this.#signal = signal;
    this.#outside = request.outside ?? NO_OUTSIDE_FACTS;
  }

  /** Why the same command might not choose what this run leaves, if it might not. */
  get resumeFailure(): string | undefined {
    return this.#resumeTag?.failure;
  }

  /** Takes over a plan that the caller has just made. */
  adopt(plan: Plan): Plan {
    this.#unlistedDisks.note(plan);
    return this.#resumeTag?.place(plan) ?? plan;
  }

  /** Plans from a later scan than that of `seen`. A cluster that the guards now spare gets no steps. */
  async planFrom(scan: InventoryIndex, seen: Plan | undefined): Promise<Plan> {
    const request = seen ? asSeenIn(seen, this.#request, scan) : this.#request;
    const judge = (): Ownership =>
      applyAnswer(this.#target, judgeCloud(scan, request), { ...request, outside: this.#outside });
    const inCloud = judgeCloud(this.#unlistedDisks.restore(scan, judge), request);
    await this.#readKubernetes(inCloud, plainId(request.cluster));
    const current = { ...request, outside: this.#outside };
    const ownership = applyAnswer(this.#target, inCloud, current);
    const plan = planOwned(this.#target, ownership, current);
    await this.#unlistedDisks.tag(plan, this.#signal);
    // With nothing left to delete, the guards matter only to say why the teardown stopped.
    const isOpen = plan.steps.length > 0 || (plan.holds.size > 0 && (this.#wasCalledOff || !this.#hasBegun));
    const objection = isOpen ? await this.#findObjection(inCloud) : undefined;
    return objection ? planOwned(this.#target, ownership, { ...current, verdict: objection }) : this.adopt(plan);
  }

  /** Plans the same scan again. */
  reorder({ ownership }: Plan, options: StepOptions): Plan {
    const plan = planSteps(this.#target, ownership, { ...this.#request, outside: this.#outside }, options);
    return this.#resumeTag?.order(plan) ?? plan;
  }

  /** The check for one round. Once it finds a reason to stop, no further step starts until the next scan. */
  recheck(plan: Plan): Recheck {
    let stopped: string | undefined;
    const stop = (reason: string | undefined): string | undefined => {
      stopped ??= reason;
      this.#wasCalledOff ||= stopped !== undefined;
      return stopped;
    };
    const check = async (): Promise<string | undefined> => stop(await this.#check(plan));
    const checkpoints = new Checkpoints(plan, this.#passed, check);
    return {
      ready: (step) => void (stopped ?? checkpoints.reach(step)),
      judge: async (step) => {
        if ((stopped ?? (await checkpoints.reach(step))) !== undefined) return stopped;
        this.#hasBegun = true;
        this.#sources?.inquiry.noteBegun(plan.cluster);
        await this.#resumeTag?.ensure(this.#signal);
        return stopped;
      },
      observe: (read) => stop(this.#findProtectionIn(plan, read)),
    };
  }

  /** It never rejects: what cannot be read is a reason to stop. */
  async #check(plan: Plan): Promise<string | undefined> {
    try {
      const inventory = await this.#target.scan(this.#signal);
      const known = new Set(plan.ownership.inventory.gaps.map(({ scope }) => scope));
      const gap = inventory.gaps.find(({ scope }) => !known.has(scope));
      if (gap) return `${gap.scope} could not be listed again: ${gap.message}`;
      const ownership = judgeCloud(inventory, asSeenIn(plan, this.#request, inventory));
      const objection = await this.#findObjection(ownership);
      if (objection) return `the guards spare the cluster: ${objection.reason}`;
      await this.#readKubernetes(ownership, plan.cluster);
      return this.#findNewHold(
        plan,
        applyAnswer(this.#target, ownership, { ...this.#request, outside: this.#outside }),
      );
    } catch (error) {
      return `the guards could not be checked again: ${messageOf(error)}`;
    }
  }

  async #findObjection(ownership: Ownership): Promise<Objection | undefined> {
    const choice = this.#choice;
    const cluster = plainId(this.#request.cluster);
    const hasBegun = this.#hasBegun;
    let outside = NO_OUTSIDE_FACTS;
    if (this.#sources) {
      // Machines in other targets matter only until a chosen teardown begins. Protection in this target always does.
      const request = choice && !hasBegun ? { isFresh: true } : ({ isFresh: true, scope: 'target' } as const);
      outside = await this.#sources.read(ownership, this.#signal);
      outside = await this.#sources.addOthers(outside, ownership, [cluster], this.#signal, request);
    }
    const facts = gatherFacts(this.#target, ownership, outside);
    if (!choice) return checkUnseenKeep(facts, cluster);
    const verdict = checkGuards(facts, cluster, choice.criteria, { choice, hasBegun });
    return isChoice(verdict) ? undefined : verdict;
  }

  async #readKubernetes(ownership: Ownership, cluster: string): Promise<void> {
    if (this.#sources)
      this.#outside = await this.#sources.addKubernetes(this.#outside, ownership, [cluster], this.#signal);
  }

  /** Keep tags and rules, and other clusters' use of data, hold even for a cluster that a person named. */
  #findNewHold({ going, cluster, ownership: planned }: Plan, ownership: Ownership): string | undefined {
    // What the cluster has come to retain or refer to needs its tag before the API server goes.
    for (const list of ['retained', 'referred'] as const) {
      const keys = [...(ownership.policy[list]?.keys() ?? [])];
      const isNew = (key: string): boolean =>
        !planned.policy[list]?.has(key) && (list === 'retained' || !planned.inventory.get(key));
      const added = ownership.inventory.get(keys.find(isNew) ?? '');
      if (added) return `the cluster has come to ${list === 'retained' ? 'retain' : 'refer to'} ${nameOf(added)}`;
    }
    const inUse = holdDataInUse(ownership, cluster, this.#outside.dataInUse);
    for (const { key } of going.keys()) {
      const resource = ownership.inventory.get(key);
      const keep = resource && ownership.keepOf(resource);
      if (resource && keep && keep.type !== 'protection') return `${nameOf(resource)} now ${keep.reason}`;
      if (inUse.has(key)) return inUse.get(key)?.reason;
    }
    return undefined;
  }

  /** Deleting a resource would take its tag along, so protection that a step's own read shows has to count at once. */
  #findProtectionIn({ ownership, going }: Plan, read: readonly FreshFacts[]): string | undefined {
    for (const { key, labels, keepMark } of read) {
      const resource = ownership.inventory.get(key);
      if (!resource || !going.has(resource) || resource.host !== undefined || resource.automatic) continue;
      const protections = readProtections({ ...resource, labels, keepMark }, this.#target.cloudTime());
      const binding = protections.find(({ type }) => this.#choice !== undefined || type === 'whole-cluster');
      if (binding) return `the cluster has become protected: ${binding.reason}`;
    }
    return undefined;
  }
}
