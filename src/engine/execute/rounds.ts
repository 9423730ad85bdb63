import type { Wording } from '../../core/phrase.ts';
import { countDeletions } from '../../core/guards/limits.ts';
import type { Plan } from '../../core/plan/plan.ts';
import type { Refusal } from '../../core/plan/refusal.ts';
import { indexStepsByResource, omitSteps, type Step } from '../../core/plan/step.ts';
import type { Entry } from '../../core/reports/model.ts';
import { messageOf, sleep } from '../../plugin/index.ts';
import { ApprovedList } from '../approved-list.ts';
import type { Group, RunSoFar } from '../operation.ts';
import type { Target } from '../target.ts';
import { Attempts } from './attempts.ts';
import type { RunEvent } from './events.ts';
import { execute } from './execute.ts';
import { markAsGone, Ledger } from './ledger.ts';
import { type DeleteListener, OpenDeletes } from './open-deletes.ts';
import { Rebuilds } from './rebuilds.ts';
import type { StepEnd } from './step-runner.ts';

const MAX_ROUNDS = 20;
/** The pause after a round that only repeated earlier steps, so that a stale listing can catch up. */
const REPEAT_PAUSE_MS = 1000;
/** How long to wait, and how often to scan again, for children that the cloud deletes some time after their parent. */
const CASCADE_PAUSE_MS = 2000;
const MAX_CASCADE_SCANS = 2;

export interface RoundOptions extends DeleteListener {
  signal: AbortSignal;
  approved?: ApprovedList;
  /** False if a person should have been asked and was not, because the first plans had nothing to ask about. */
  hasConsent: boolean;
  onEvent(event: RunEvent): void;
  /** Is called when the group can do nothing more. It resolves to true if other groups have removed something since. */
  awaitOthers(plan: Plan): Promise<boolean>;
}

export interface Ending {
  /** The plan for the last scan. */
  plan: Plan;
  resources: Entry[];
  run: RunSoFar;
}

/** Carries out one group's plan, and repeats that for as long as a fresh scan shows something that can be done. */
export class Rounds {
  readonly #target: Target;
  readonly #group: Group;
  readonly #options: RoundOptions;
  readonly #attempts = new Attempts();
  readonly #ledger: Ledger;
  readonly #openDeletes: OpenDeletes;
  readonly #rebuilds: Rebuilds;
  readonly #run: RunSoFar;
  #plan: Plan;

  /** `first` differs from the group's own plan if a person took time to approve that one. */
  constructor(target: Target, group: Group, first: Plan, options: RoundOptions) {
    this.#target = target;
    this.#group = group;
    this.#plan = first;
    this.#options = options;
    this.#openDeletes = new OpenDeletes((key) => this.#ledger.findPlanned(key), options);
    this.#ledger = new Ledger(this.#attempts, this.#openDeletes, target.wording);
    this.#rebuilds = new Rebuilds(first);
    this.#run = { first, findFailure: (stepId) => this.#attempts.findFailure(stepId) };
    for (const plan of new Set([group.plan, first])) this.#ledger.remember(plan);
  }

  /** Runs all rounds, and never rejects. If an error or the signal stops them, `run.stopped` in the result says why. */
  async run(): Promise<Ending> {
    const { signal } = this.#options;
    let rebuild: Refusal | undefined;
    try {
      rebuild = await this.#repeatRounds();
    } catch (error) {
      this.#run.stopped = this.#target.redact(messageOf(signal.aborted ? signal.reason : error));
    }
    const entries = this.#ledger.settle(this.#plan, this.#run.stopped);
    const resources = rebuild ? blockRemaining(entries, rebuild, this.#target.wording) : entries;
    return { plan: this.#plan, resources, run: this.#run };
  }

  /** Resolves to the reason if it stops because the cluster is being rebuilt. */
  async #repeatRounds(): Promise<Refusal | undefined> {
    const { signal, approved, hasConsent, onEvent, awaitOthers } = this.#options;
    // A later scan could free something, which nobody has agreed to delete.
    if (!hasConsent) return undefined;
    let cascadeScans = 0;
    for (let round = 1; ; round++) {
      approved?.checkPlans([this.#plan]);
      const steps = this.#attempts.listRunnable(this.#plan);
      const mayBeLagging = (): boolean => awaitsCascadeDelete(this.#plan) || this.#ledger.hasSurvivors(this.#plan);
      if (steps.length) {
        await this.#runRound(round, steps);
      } else if (cascadeScans < MAX_CASCADE_SCANS && mayBeLagging()) {
        cascadeScans++;
        await sleep(CASCADE_PAUSE_MS, signal);
      } else if (!(await awaitOthers(this.#plan))) {
        return undefined;
      }

      onEvent({ type: 'verifying' });
      this.#plan = await this.#group.replan(await this.#target.scan(signal), signal, this.#run);
      this.#ledger.remember(this.#plan);
      const rebuild = this.#rebuilds.inspect(this.#plan);
      if (rebuild) {
        await this.#writeTagsForLaterRuns();
        return rebuild;
      }
    }
  }

  /** Runs the optional steps that nothing waits for, such as the tag that makes a rerun name suspected data. */
  async #writeTagsForLaterRuns(): Promise<void> {
    const awaited = new Set(this.#plan.steps.flatMap(({ after }) => after));
    const steps = this.#attempts
      .listRunnable(this.#plan)
      .filter(({ id, isOptional }) => isOptional && !awaited.has(id));
    if (steps.length) await this.#execute(steps);
  }

  async #runRound(round: number, steps: readonly Step[]): Promise<void> {
    if (round > MAX_ROUNDS)
      throw new Error(
        `new resources still appear after ${MAX_ROUNDS} rounds. Check whether the cluster is still running`,
      );
    const resources = countDeletions({ removals: indexStepsByResource(steps) });
    if (!steps.every(({ isOptional }) => isOptional)) this.#options.onEvent({ type: 'round', round, resources });
    const onlyRepeats = steps.every((step) => this.#attempts.wasTried(step));
    await this.#execute(steps);
    const pauseMs = Math.max(onlyRepeats ? REPEAT_PAUSE_MS : 0, this.#attempts.computePauseMs(steps));
    if (pauseMs) await sleep(pauseMs, this.#options.signal);
  }

  #execute(steps: readonly Step[]): Promise<void> {
    const current = this.#plan;
    const { signal } = this.#options;
    // A failure during this round must not change this round's plan.
    const failed = new Map(this.#target.history.failed);
    const ids = new Set(steps.map(({ id }) => id));
    return execute({
      target: this.#target,
      signal,
      plan: () => this.#group.reorder?.(current, { quirks: this.#target.quirks, failed }) ?? current,
      recheck: this.#group.recheck?.(current, signal),
      select: (plan) =>
        omitSteps(plan.steps, ({ id, isOptional }) => isOptional === true && !ids.has(id)).filter(({ id }) =>
          ids.has(id),
        ),
      observer: {
        beforeDelete: (step) => {
          this.#rebuilds.onDeleteSent(step, this.#target.cloudTime());
          return this.#openDeletes.beforeDelete(step);
        },
        onNotDeleted: (step) => this.#openDeletes.onNotDeleted(step),
      },
      onStepEnd: (step, end) => this.#onStepEnd(step, end),
    });
  }

  #onStepEnd(step: Step, end: StepEnd): void {
    this.#attempts.record(step, end);
    if (end.type === 'dropped' || end.type === 'spared' || step.isOptional) return;
    const isRemoved = end.type === 'done' && step.action === 'remove';
    if (isRemoved) {
      this.#openDeletes.onDeleted(step);
      this.#rebuilds.onDeleted(step);
    }
    const { onEvent } = this.#options;
    const affected = isRemoved ? [step.resource, ...step.carries] : [step.resource];
    for (const { key } of affected) {
      const resource = this.#ledger.findPlanned(key);
      if (!resource) continue;
      if (end.type === 'failed') onEvent({ type: 'failed', resource, message: end.message });
      else if (isRemoved) onEvent({ type: 'removed', resource: markAsGone(resource) });
      else onEvent({ type: 'stamped', resource });
    }
  }
}

/** Reports the remaining resources as blocked by the rebuild, except for failures that have a remedy of their own. */
function blockRemaining(entries: Entry[], { reason, remedy }: Refusal, wording: Wording): Entry[] {
  return entries.map((entry) => {
    const isRemaining = ['left', 'held'].includes(entry.state) || (entry.state === 'failed' && !entry.remedy);
    return isRemaining ? { ...entry, state: 'blocked', reason, remedy: wording.say(remedy) } : entry;
  });
}

/**
 * Whether the plan is blocked by a resource that the cloud created for a parent that is now deleted. Such a resource
 * may outlast its parent by a moment.
 */
function awaitsCascadeDelete({ blocks, ownership }: Plan): boolean {
  return [...blocks.values()].some(
    ({ cause: { resource } }) => resource?.automatic && !ownership.inventory.listParents(resource).length,
  );
}
