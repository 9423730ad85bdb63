import { nameOf } from '../../core/inventory.ts';
import { findLiveNeighbour } from '../../core/ownership/suggestions.ts';
import { sortTopologically } from '../../core/plan/graph.ts';
import { clusterFor, type Plan } from '../../core/plan/plan.ts';
import { describePlan, describeResource, type ResourceReport } from '../../core/report/describe.ts';
import type { Step } from '../../core/plan/steps.ts';
import { isDecided } from '../../core/plan/suspected-data.ts';
import { KEEP_KEY, quoteArgument, type Resource } from '../../plugin/index.ts';
import { type DeleteListener, OpenDeletes } from './open-deletes.ts';
import { findRemedy, type StepEnd } from './step-runner.ts';

/** A step is tried in this many rounds at most, whether it fails or seems to succeed. */
const MAX_TRIES = 3;
/** The pauses before each further try of a delete that was refused with 400. */
const BAD_REQUEST_PAUSES_MS = [1000, 2000, 4000, 8000];

interface Tries {
  tries: number;
  last: Exclude<StepEnd, { type: 'dropped' }>;
}

/** What one run has planned and tried so far. It lives in memory only: the cloud holds all that a rerun needs. */
export class Attempts {
  readonly openDeletes: OpenDeletes;
  readonly #tries = new Map<string, Tries>();
  /** The steps that were not merely spared, so that the cloud may have been asked. */
  readonly #asked = new Set<string>();
  readonly #planned = new Map<string, ResourceReport>();
  readonly #cloudMade = new Set<string>();
  readonly #borrowed = new Map<string, ResourceReport>();
  readonly #suspected = new Map<string, ResourceReport>();
  readonly #undecided = new Map<string, ResourceReport>();

  constructor(listener: DeleteListener) {
    this.openDeletes = new OpenDeletes((key) => this.planned(key), listener);
  }

  remember(plan: Plan): void {
    for (const { key, automatic } of plan.going.keys()) if (automatic) this.#cloudMade.add(key);
    for (const entry of describePlan(plan)) {
      // The first evidence says why it is the cluster's; a later scan may show only our own stamp.
      if (entry.state === 'planned' && !this.#planned.has(entry.key)) this.#planned.set(entry.key, entry);
      if (entry.verdict === 'borrowed') this.#borrowed.set(entry.key, entry);
      if (entry.verdict === 'suspected' && entry.state === 'stays') this.#suspected.set(entry.key, entry);
    }
    for (const resource of plan.undecided?.keys() ?? [])
      this.#undecided.set(resource.key, describeResource(plan, resource, new Map()));
  }

  record(step: Step, end: StepEnd): void {
    if (end.type === 'dropped') return;
    if (end.type === 'done' && step.action === 'remove') this.openDeletes.onDeleted(step);
    if (end.type !== 'spared') this.#asked.add(step.id);
    this.#tries.set(step.id, { tries: (this.#tries.get(step.id)?.tries ?? 0) + 1, last: end });
  }

  planned(key: string): ResourceReport | undefined {
    return this.#planned.get(key);
  }

  wasTried({ id }: Step): boolean {
    return this.#tries.has(id);
  }

  /** The steps that can still lead somewhere. An index waits for a plan that has nothing else in it. */
  runnable({ steps }: Plan): Step[] {
    const onlyLastRemain = steps.every(({ resource }) => resource.last);
    return sortTopologically(
      steps.filter(({ id, action, resource }) => {
        return !isGivenUp(this.#tries.get(id)) && (onlyLastRemain || !resource.last || action !== 'remove');
      }),
    );
  }

  /** How long to leave the cloud alone after a round in which it refused some of these deletes with 400. */
  computePauseMs(steps: readonly Step[]): number {
    return steps.reduce((longest, { id }) => {
      const { tries = 0, last } = this.#tries.get(id) ?? {};
      const isRefused = last?.type === 'failed' && last.isBadRequest;
      return Math.max(longest, (isRefused ? BAD_REQUEST_PAUSES_MS[tries - 1] : undefined) ?? 0);
    }, 0);
  }

  /** Whether something that should have died with its carrier is still listed. It may only be lagging. */
  hasSurvivors(plan: Plan): boolean {
    return [...this.#planned.values()].some((entry) => this.#outlivedCarrier(entry, plan));
  }

  /** Every resource's state. `stop` says why the run ended before a scan could verify it, if it did. */
  settle(plan: Plan, stop: string | undefined): ResourceReport[] {
    const { inventory } = plan.ownership;
    const now = new Map(describePlan(plan).map((entry) => [entry.key, entry]));
    const failures = this.#failuresAhead(plan);
    const entries = new Map(this.#borrowed);
    for (const [key, entry] of this.#planned) {
      const seen = now.get(key);
      if (seen?.state === 'planned') entries.set(key, this.#unfinished(entry, seen, failures, stop));
      else if (!inventory.get(key)) entries.set(key, this.#vanished(entry, plan));
      else if (this.#outlivedCarrier(entry, plan)) entries.set(key, this.#disowned(entry, plan));
      else if (seen && (seen.state !== 'stays' || seen.verdict === 'kept')) entries.set(key, seen);
      else if (this.#asked.has(key)) entries.set(key, this.#disowned(entry, plan));
      else entries.set(key, this.#released(entry, plan, seen));
    }
    for (const [key, entry] of now) if (!entries.has(key)) entries.set(key, entry);
    // What made it suspected, such as the machine that carried it, may have gone with the cluster.
    for (const [key, entry] of this.#suspected) {
      const mayExist = inventory.get(key) !== undefined || inventory.gaps.length > 0;
      if (mayExist && !this.#planned.has(key) && !now.has(key)) entries.set(key, entry);
    }
    // Its tag may have failed, or may not be listed yet.
    for (const [key, entry] of this.#undecided) if (isStillUndecided(plan, key)) entries.set(key, entry);
    for (const step of plan.steps) {
      const entry = step.label?.key === KEEP_KEY && !step.after.length ? entries.get(step.resource.key) : undefined;
      if (entry) entries.set(entry.key, this.#describeUntagged(entry, step));
    }
    return [...entries.values()];
  }

  /** A retained resource is safe from later runs only once a scan shows its keep tag. */
  #describeUntagged(entry: ResourceReport, { id }: Step): ResourceReport {
    const last = this.#tries.get(id)?.last;
    if (last?.type !== 'failed')
      return { ...entry, state: 'held', reason: `no scan has shown its ${KEEP_KEY} tag yet`, remedy: undefined };
    const remedy = `tag it ${KEEP_KEY} by hand${findRemedy(last) === undefined ? ', or run again' : ''}`;
    return { ...entry, state: 'held', reason: `it is retained, and could not be tagged: ${last.message}`, remedy };
  }

  /** What we took for the cloud's work, and turns out to be an ordinary resource, was only lent; so are its ties. */
  #outlivedCarrier({ key, goesWith, host }: ResourceReport, plan: Plan): boolean {
    const { ownership } = plan;
    const resource = ownership.inventory.get(key);
    if (!resource || goesWith === undefined || host !== undefined || ownership.inventory.get(goesWith)) return false;
    // It served several carriers, and one of them stays.
    if (resource.automatic && ownership.inventory.carriers(resource).length) return false;
    const wasOnlyLent = this.#cloudMade.has(key) && !resource.automatic && resource.producer === undefined;
    return (
      !wasOnlyLent && !ownership.owns(clusterFor(plan, resource), resource) && ownership.keepOf(resource) === undefined
    );
  }

  /** For each step, a failed step that it waits for. */
  #failuresAhead({ steps }: Plan): Map<string, Step> {
    const failures = new Map<string, Step>();
    for (const step of steps) {
      const ahead = step.after.map((id) => failures.get(id)).find(Boolean);
      const failure = ahead ?? (this.#tries.has(step.id) ? step : undefined);
      if (failure) failures.set(step.id, failure);
    }
    return failures;
  }

  #unfinished(
    first: ResourceReport,
    entry: ResourceReport,
    failures: Map<string, Step>,
    stop?: string,
  ): ResourceReport {
    const stepId = entry.goesWith ?? entry.key;
    const last = this.#tries.get(stepId)?.last;
    // Where only a person can end the failure, that is what the reader needs to know.
    const needsPerson = last?.type === 'failed' && last.remedy !== undefined && !entry.goesWith;
    if (stop !== undefined && this.openDeletes.has(entry.key) && !needsPerson) return unconfirmed(first, stop);
    if (stop !== undefined && last?.type === 'done') return gone(first);
    const failure = failures.get(stepId);
    // A step that was put off once, and has waited for another ever since, did not fail by itself.
    const onlyWaits =
      last?.type === 'spared' && failure !== undefined && failure.id !== stepId && this.#asked.has(failure.id);
    if (last && !entry.goesWith && !onlyWaits) {
      const reason = last.type === 'done' ? 'it is still listed after its removal' : last.message;
      return { ...entry, state: 'failed', reason, remedy: findRemedy(last) };
    }
    const ending = failure && this.#tries.get(failure.id)?.last;
    if (!failure || (stop !== undefined && ending?.type !== 'failed')) {
      return { ...entry, state: 'left', reason: stop ?? 'it goes only once all else is gone' };
    }
    const reason = `waits for ${nameOf(failure.resource)}`;
    if (failure.action === 'remove' || !ending || ending.type === 'done') return { ...entry, state: 'left', reason };
    // A tag that could not be written has no entry of its own, so this one tells why and what to do.
    const remedy = findRemedy(ending);
    return {
      ...entry,
      state: 'left',
      reason: `${reason} to be ${failure.label ? 'tagged' : 'stamped'}: ${ending.message}`,
      remedy,
    };
  }

  /** Absence proves nothing while the scan has a gap, unless the step itself saw it go. */
  #vanished(entry: ResourceReport, { ownership }: Plan): ResourceReport {
    const sawItGo = this.#tries.get(entry.goesWith ?? entry.key)?.last.type === 'done';
    if (sawItGo || !ownership.inventory.gaps.length) return gone(entry);
    if (this.openDeletes.has(entry.key)) return unconfirmed(entry, 'the last scan could not list everything');
    return { ...entry, state: 'left', reason: 'the last scan had a gap, so it was not seen to be gone' };
  }

  /** It was planned, and is no longer the cluster's. Nothing was sent for it. */
  #released({ key }: ResourceReport, plan: Plan, seen: ResourceReport | undefined): ResourceReport {
    const now = seen ?? describeResource(plan, plan.ownership.inventory.get(key) as Resource, new Map());
    const last = this.#tries.get(key)?.last;
    const lapse = `a later scan no longer shows it to be ${plan.orphans ? 'an orphan' : "the cluster's"}`;
    const reason = last?.type === 'spared' ? last.message : ((plan.orphans && now.reason) ?? lapse);
    return { ...now, spared: true, reason };
  }

  /** We asked for its removal, it is still there, and nothing proves it the cluster's any more. */
  #disowned(entry: ResourceReport, { orphans, ownership, cluster }: Plan): ResourceReport {
    const last = this.#tries.get(entry.key)?.last;
    const reason = last?.type === 'failed' ? last.message : 'it is still listed after its removal';
    if (orphans) return { ...entry, state: 'failed', reason };
    const resource = ownership.inventory.get(entry.key) as Resource;
    const neighbour = findLiveNeighbour(ownership, cluster, resource);
    const advice =
      neighbour === undefined
        ? `if it is the cluster's, pass --include ${quoteArgument(entry.id)}`
        : `check that, since ${neighbour} may own it`;
    return { ...entry, state: 'failed', reason, remedy: `it no longer shows whose it is; ${advice}` };
  }
}

function isGivenUp(record: Tries | undefined): boolean {
  if (!record) return false;
  const { tries, last } = record;
  if (last.type !== 'failed') return tries >= MAX_TRIES;
  return last.final || (last.isBadRequest ? tries > BAD_REQUEST_PAUSES_MS.length : tries >= MAX_TRIES);
}

function isStillUndecided({ ownership, cluster }: Plan, key: string): boolean {
  const { inventory } = ownership;
  const resource = inventory.get(key);
  if (!resource) return inventory.gaps.length > 0;
  return !isDecided(ownership, cluster, resource) && !inventory.machinesHolding(resource).length;
}

function unconfirmed(entry: ResourceReport, why: string): ResourceReport {
  return { ...entry, state: 'unconfirmed', reason: `the delete was sent, but its end was not seen: ${why}` };
}

export function gone(entry: ResourceReport): ResourceReport {
  return { ...entry, state: entry.action === 'detach' ? 'detached' : 'deleted' };
}
