import { formatName } from '../../core/inventory.ts';
import { findLiveNeighbour } from '../../core/ownership/suggestions.ts';
import { passOption, phrase, type Wording } from '../../core/phrase.ts';
import { getClusterFor, describeSubject, type Plan } from '../../core/plan/plan.ts';
import { omitSteps, type Step } from '../../core/plan/step.ts';
import { isDecided } from '../../core/plan/suspected-data.ts';
import { describePlan, describeResource } from '../../core/reports/describe.ts';
import type { ResourceReport } from '../../core/reports/fields.ts';
import type { Entry } from '../../core/reports/model.ts';
import { KEEP_KEY, type Resource } from '../../plugin/index.ts';
import { Attempts } from './attempts.ts';
import { OpenDeletes } from './open-deletes.ts';
import { findRemedy } from './step-runner.ts';
import { TagLedger } from './tag-ledger.ts';

/**
 * Remembers what each plan of one group has listed, and in the end reports what became of every resource. It is kept
 * only in memory, because everything that a rerun needs is in the cloud.
 */
export class Ledger {
  readonly #attempts: Attempts;
  readonly #openDeletes: OpenDeletes;
  readonly #wording: Wording;
  readonly #tags: TagLedger;
  readonly #planned = new Map<string, ResourceReport>();
  readonly #cloudMade = new Set<string>();
  readonly #borrowed = new Map<string, ResourceReport>();
  readonly #suspected = new Map<string, ResourceReport>();
  readonly #undecided = new Map<string, ResourceReport>();

  constructor(attempts: Attempts, openDeletes: OpenDeletes, wording: Wording) {
    this.#attempts = attempts;
    this.#openDeletes = openDeletes;
    this.#wording = wording;
    this.#tags = new TagLedger(attempts, wording);
  }

  remember(plan: Plan): void {
    if (plan.tags) return this.#tags.remember(plan);
    for (const { key, automatic } of plan.removals.keys()) if (automatic) this.#cloudMade.add(key);
    for (const entry of describePlan(plan, this.#wording)) {
      // Keep the first evidence of ownership, because a later scan may show only the ownership tag that cloudreap
      // wrote.
      if (entry.state === 'planned' && !this.#planned.has(entry.key)) this.#planned.set(entry.key, entry);
      if (entry.verdict === 'borrowed') this.#borrowed.set(entry.key, entry);
      if (entry.verdict === 'suspected' && entry.state === 'stays') this.#suspected.set(entry.key, entry);
    }
    for (const resource of plan.undecided?.keys() ?? [])
      this.#undecided.set(resource.key, describeResource(plan, resource, this.#wording));
  }

  findPlanned(key: string): ResourceReport | undefined {
    return this.#planned.get(key);
  }

  /**
   * Whether a resource that should have been deleted with its parent is still listed. The listing may only be lagging.
   */
  hasSurvivors(plan: Plan): boolean {
    return [...this.#planned.values()].some((entry) => this.#hasOutlivedParent(entry, plan));
  }

  /**
   * Returns the final state of every resource. `stop` says why the run ended before a scan could verify it, if it did.
   */
  settle(plan: Plan, stop: string | undefined): Entry[] {
    if (plan.tags) return this.#tags.settle(plan, stop);
    const { inventory } = plan.ownership;
    const steps = omitSteps(plan.steps, ({ isOptional }) => isOptional === true);
    const now = new Map(describePlan(plan, this.#wording).map((entry) => [entry.key, entry]));
    const failures = this.#findFailuresAhead(steps);
    const entries = new Map(this.#borrowed);
    for (const [key, entry] of this.#planned) {
      const seen = now.get(key);
      if (seen?.state === 'planned') entries.set(key, this.#describeUnfinished(entry, seen, failures, stop));
      else if (!inventory.get(key)) entries.set(key, this.#describeVanished(entry, plan));
      else if (this.#hasOutlivedParent(entry, plan)) entries.set(key, this.#describeStillListed(entry, plan));
      else if (seen && (seen.state !== 'stays' || seen.verdict === 'kept')) entries.set(key, seen);
      else if (this.#attempts.wasSent(key)) entries.set(key, this.#describeStillListed(entry, plan));
      else entries.set(key, this.#describeNoLongerOwned(entry, plan, seen));
    }
    for (const [key, entry] of now) if (!entries.has(key)) entries.set(key, entry);
    // The reason for suspecting a resource, such as the machine it was attached to, may have been deleted with the
    // cluster.
    for (const [key, entry] of this.#suspected) {
      const mayExist = inventory.get(key) !== undefined || inventory.gaps.length > 0;
      if (mayExist && !this.#planned.has(key) && !now.has(key)) entries.set(key, entry);
    }
    // Suspected data is reported even if its tag could not be written, or is not listed yet.
    for (const [key, entry] of this.#undecided) if (isStillUndecided(plan, key)) entries.set(key, entry);
    for (const step of steps) {
      const entry = step.label?.key === KEEP_KEY && !step.after.length ? entries.get(step.resource.key) : undefined;
      if (entry) entries.set(entry.key, this.#describeUntagged(entry, step));
    }
    return [...entries.values()];
  }

  /** A retained resource is safe from later runs only once a scan shows its keep tag. */
  #describeUntagged(entry: ResourceReport, { id }: Step): ResourceReport {
    const last = this.#attempts.findLastEnd(id);
    if (last?.type !== 'failed')
      return {
        ...entry,
        state: 'held',
        reason: `it must be kept, and no scan has confirmed its ${KEEP_KEY} tag yet`,
        remedy: undefined,
      };
    const remedy = `add the tag ${KEEP_KEY} to it by hand${findRemedy(last) === undefined ? ', or run again' : ''}`;
    return {
      ...entry,
      state: 'held',
      reason: `it must be kept, but its keep tag could not be written: ${last.message}`,
      remedy,
    };
  }

  /**
   * Whether a resource should have been deleted with its parent, still exists, and is no longer recognised as the
   * cluster's. A resource that seemed to be created by the cloud and turns out to be an ordinary one was only borrowed,
   * so neither it nor its attachments count.
   */
  #hasOutlivedParent({ key, goesWith, host }: ResourceReport, plan: Plan): boolean {
    const { ownership } = plan;
    const resource = ownership.inventory.get(key);
    if (!resource || goesWith === undefined || host !== undefined || ownership.inventory.get(goesWith)) return false;
    // The cloud created it for several parents, and one of them still exists.
    if (resource.automatic && ownership.inventory.listParents(resource).length) return false;
    const wasOnlyBorrowed = this.#cloudMade.has(key) && !resource.automatic && resource.producer === undefined;
    return (
      !wasOnlyBorrowed &&
      !ownership.owns(getClusterFor(plan, resource), resource) &&
      ownership.findKeep(resource) === undefined
    );
  }

  /**
   * Maps each step's id to a step that has already been tried and holds it up: one of its dependencies, or else the
   * step itself.
   */
  #findFailuresAhead(steps: readonly Step[]): Map<string, Step> {
    const failures = new Map<string, Step>();
    for (const step of steps) {
      const ahead = step.after.map((id) => failures.get(id)).find(Boolean);
      const failure = ahead ?? (this.#attempts.wasTried(step) ? step : undefined);
      if (failure) failures.set(step.id, failure);
    }
    return failures;
  }

  /** Describes a resource that the last plan would still delete. `first` is its entry in the first plan that had it. */
  #describeUnfinished(
    first: ResourceReport,
    entry: ResourceReport,
    failures: Map<string, Step>,
    stop?: string,
  ): ResourceReport {
    const stepId = entry.goesWith ?? entry.key;
    const last = this.#attempts.findLastEnd(stepId);
    // If only a person can resolve the failure, the report must show that failure and its remedy.
    const needsPerson = last?.type === 'failed' && last.remedy !== undefined && !entry.goesWith;
    if (stop !== undefined && this.#openDeletes.has(entry.key) && !needsPerson) return markAsUnconfirmed(first, stop);
    if (stop !== undefined && last?.type === 'done') return markAsGone(first);
    const failure = failures.get(stepId);
    // A step that was skipped once, and has waited for another step ever since, did not fail by itself.
    const onlyWaits =
      last?.type === 'spared' && failure !== undefined && failure.id !== stepId && this.#attempts.wasSent(failure.id);
    if (last && !entry.goesWith && !onlyWaits) {
      const reason = last.type === 'done' ? 'the cloud still lists it after it was deleted' : last.message;
      return { ...entry, state: 'failed', reason, remedy: findRemedy(last) };
    }
    const ending = failure && this.#attempts.findLastEnd(failure.id);
    if (!failure || (stop !== undefined && ending?.type !== 'failed')) {
      return { ...entry, state: 'left', reason: stop ?? 'it is deleted last, and other resources still exist' };
    }
    const reason = `it is waiting for ${formatName(failure.resource)}`;
    if (failure.action === 'remove' || !ending || ending.type === 'done') return { ...entry, state: 'left', reason };
    // A tag that could not be written has no entry of its own, so this entry gives the cause and the remedy.
    const remedy = findRemedy(ending);
    return {
      ...entry,
      state: 'left',
      reason: `${reason} to be tagged: ${ending.message}`,
      remedy,
    };
  }

  /**
   * Describes a resource that the last scan does not show. If a listing failed, that proves nothing, unless the step
   * itself confirmed the deletion.
   */
  #describeVanished(entry: ResourceReport, { ownership }: Plan): ResourceReport {
    const sawItGo = this.#attempts.findLastEnd(entry.goesWith ?? entry.key)?.type === 'done';
    if (sawItGo || !ownership.inventory.gaps.length) return markAsGone(entry);
    if (this.#openDeletes.has(entry.key)) return markAsUnconfirmed(entry, 'a listing failed in the final scan');
    return {
      ...entry,
      state: 'left',
      reason: 'a listing failed in the final scan, so cloudreap could not confirm that it is gone',
    };
  }

  /** Describes a resource that was planned and no longer belongs to the cluster. No delete was sent for it. */
  #describeNoLongerOwned({ key }: ResourceReport, plan: Plan, seen: ResourceReport | undefined): ResourceReport {
    const now = seen ?? describeResource(plan, plan.ownership.inventory.get(key) as Resource, this.#wording);
    const last = this.#attempts.findLastEnd(key);
    const usualReason = `a later scan showed that it is no longer ${describeSubject(plan)}`;
    if (last?.type === 'spared') return { ...now, spared: true, reason: last.message };
    const ownReason = plan.picked ? now.reason : undefined;
    return { ...now, spared: true, reason: ownReason ?? usualReason };
  }

  /**
   * Describes a resource that still exists after its delete, although nothing shows any more that it is the cluster's.
   */
  #describeStillListed(entry: ResourceReport, { picked, ownership, cluster }: Plan): ResourceReport {
    const last = this.#attempts.findLastEnd(entry.key);
    const reason = last?.type === 'failed' ? last.message : 'the cloud still lists it after it was deleted';
    if (picked) return { ...entry, state: 'failed', reason };
    const resource = ownership.inventory.get(entry.key) as Resource;
    const neighbour = findLiveNeighbour(ownership, cluster, resource);
    const advice =
      neighbour === undefined
        ? phrase`${passOption('include', entry.id)} to delete it if it belongs to the cluster`
        : `check whether cluster ${neighbour} owns it`;
    return {
      ...entry,
      state: 'failed',
      reason,
      remedy: this.#wording.say(phrase`${advice}. The evidence of its owner no longer exists`),
    };
  }
}

function isStillUndecided({ ownership, cluster }: Plan, key: string): boolean {
  const { inventory } = ownership;
  const resource = inventory.get(key);
  if (!resource) return inventory.gaps.length > 0;
  return !isDecided(ownership, cluster, resource) && !inventory.listAttachedMachines(resource).length;
}

function markAsUnconfirmed(entry: ResourceReport, cause: string): ResourceReport {
  return {
    ...entry,
    state: 'unconfirmed',
    reason: `the delete request was sent, but the deletion was not confirmed: ${cause}`,
  };
}

export function markAsGone(entry: ResourceReport): ResourceReport {
  return { ...entry, state: entry.action === 'detach' ? 'detached' : 'deleted' };
}
