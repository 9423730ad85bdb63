import { warnOfMissingStamps } from '../../core/ask/tag-steps.ts';
import { isChoice } from '../../core/guards/guards.ts';
import { InventoryIndex } from '../../core/inventory.ts';
import { stripNamespace } from '../../core/names/cluster-id.ts';
import { Ownership } from '../../core/ownership/ownership.ts';
import type { Phrase } from '../../core/phrase.ts';
import type { StepOptions } from '../../core/plan/order.ts';
import type { Plan } from '../../core/plan/plan.ts';
import { describeClusterStatus } from '../../core/plan/standing.ts';
import type { Report } from '../../core/reports/model.ts';
import type { Recheck } from '../../engine/execute/fresh-check.ts';
import { gatherFacts } from '../../engine/guards/facts.ts';
import { GuardSources } from '../../engine/guards/sources.ts';
import type { Group, RunSoFar } from '../../engine/operation.ts';
import { Target } from '../../engine/target.ts';
import {
  applyKubernetesAnswer,
  type ClusterRequest,
  findCloudOwnership,
  planFromScan,
  planFromOwnership,
  planSteps,
} from './cluster-plan.ts';
import { GuardCheck } from './guard-check.ts';
import { isNotFound, listPlanNotes, suggestNames, warnOfGuards } from './notes.ts';
import { ResumeTag } from './resume-tag.ts';
import { UnlistedDisks } from './unlisted-disks.ts';

export interface TeardownOptions {
  sources?: GuardSources;
  /** Whether the caller records by itself that the teardown has begun, as a sweep does. */
  keepsState?: boolean;
  /** Whether the cluster is reported as one of several. */
  isListed?: boolean;
  /** Whether a report that finds nothing names the ids or tags that may have been meant. */
  suggestsIds?: boolean;
}

/** One cluster's part of a destroy. It makes a plan from each scan of the run, and repeats the guards while it runs. */
export class Teardown implements Group {
  readonly request: ClusterRequest;
  readonly plan: Plan;
  forecast: Plan;
  readonly #target: Target;
  readonly #options: TeardownOptions;
  readonly #guards: GuardCheck;
  readonly #resumeTag: ResumeTag | undefined;
  readonly #unlistedDisks: UnlistedDisks;

  constructor(target: Target, inventory: InventoryIndex, request: ClusterRequest, options: TeardownOptions) {
    const { verdict } = request;
    this.request = request;
    this.#target = target;
    this.#options = options;
    this.#guards = new GuardCheck(target, request, options.sources);
    this.#resumeTag = verdict && isChoice(verdict) && !options.keepsState ? new ResumeTag(target, verdict) : undefined;
    this.#unlistedDisks = new UnlistedDisks(target, stripNamespace(request.cluster));
    this.forecast = planFromScan(target, inventory, request);
    this.plan = this.#adopt(this.forecast);
  }

  /** Sets the forecast from the scan as it will be once other teardowns have ended. */
  predictFrom(inventory: InventoryIndex): void {
    this.forecast = planFromScan(this.#target, inventory, this.#guards.updateRequest(this.plan, inventory));
  }

  /** Plans from a later scan. If the guards now object, the plan has no step that deletes. */
  async replan(scan: InventoryIndex, signal: AbortSignal): Promise<Plan> {
    const target = this.#target;
    const earlier = this.#guards.updateRequest(this.plan, scan);
    const judge = (): Ownership => applyKubernetesAnswer(target, findCloudOwnership(target, scan, earlier), earlier);
    const inCloud = findCloudOwnership(target, this.#unlistedDisks.restore(scan, judge), earlier);
    await this.#guards.readKubernetes(inCloud, signal);
    const request = this.#guards.updateRequest(this.plan, scan);
    const ownership = applyKubernetesAnswer(target, inCloud, request);
    const plan = planFromOwnership(target, ownership, request);
    const verdict = this.#guards.isNeededFor(plan) ? await this.#guards.findObjection(inCloud, signal) : undefined;
    const allowed = verdict ? planFromOwnership(target, ownership, { ...request, verdict }) : this.#adopt(plan);
    return { ...allowed, steps: [...this.#unlistedDisks.planTags(plan), ...allowed.steps] };
  }

  reorder({ ownership }: Plan, options: StepOptions): Plan {
    const plan = planSteps(
      this.#target,
      ownership,
      this.#guards.updateRequest(this.plan, ownership.inventory),
      options,
    );
    const ordered = this.#resumeTag?.addTo(plan) ?? plan;
    return { ...ordered, steps: [...this.#unlistedDisks.planTags(plan), ...ordered.steps] };
  }

  recheck(plan: Plan, signal: AbortSignal): Recheck {
    return this.#guards.createRecheck(plan, signal);
  }

  listWarnings(): Phrase[] {
    return warnOfGuards(this.#target, this.forecast, this.request);
  }

  listNotes(): Phrase[] {
    return listPlanNotes(this.#target, this.forecast, this.request);
  }

  annotate({ resources, ...report }: Report, plan: Plan, run?: RunSoFar): Report {
    const { isListed, suggestsIds } = this.#options;
    const hasFailed = run !== undefined && report.exitCode !== 0;
    const resumeFailure = hasFailed ? this.#resumeTag?.describeFailure(run) : undefined;
    const notes = [
      ...(resumeFailure ?? []),
      ...report.notes,
      ...(hasFailed ? warnOfMissingStamps(plan, this.#target.history.failed) : []),
      ...(suggestsIds && isNotFound(this.plan) ? suggestNames(this.#target, this.plan) : []),
    ].map((note) => this.#target.wording.say(note));
    const { ownership, cluster } = this.plan;
    // The result for a single cluster does not repeat its earlier state and age. A list of clusters shows them in a
    // table.
    if (!isListed && (run || !ownership.listMembers(cluster).length)) return { ...report, notes, resources };
    const { id, ...standing } = describeClusterStatus(
      gatherFacts(this.#target, ownership, this.request.outside),
      cluster,
    );
    return { ...report, notes, id: isListed ? id : undefined, ...standing, resources };
  }

  /** Accepts a plan that may be carried out: remembers its unlisted disks, and adds the steps for the resume tag. */
  #adopt(plan: Plan): Plan {
    this.#unlistedDisks.note(plan);
    this.#resumeTag?.chooseResources(plan);
    return this.#resumeTag?.addTo(plan) ?? plan;
  }
}
