import type { Plan } from '../../core/plan/plan.ts';
import type { Refusal } from '../../core/plan/refusal.ts';
import type { ResourceReport } from '../../core/report/describe.ts';
import type { Step, StepOptions } from '../../core/plan/steps.ts';
import { messageOf, sleep } from '../../plugin/index.ts';
import type { Target } from '../target.ts';
import { Attempts, gone } from './attempts.ts';
import { execute } from './execute.ts';
import type { Recheck } from './fresh-check.ts';
import type { DeleteEvent, DeleteListener } from './open-deletes.ts';
import { Rebuilds } from './rebuilds.ts';
import type { StepEnd } from './step-runner.ts';

export const DEFAULT_TIMEOUT_MS = 30 * 60_000;
const MOST_ROUNDS = 20;
/** Before a scan that follows a round of mere repeats, so that a stale listing can catch up. */
const REPEAT_PAUSE_MS = 1000;
const LINGER_PAUSE_MS = 2000;
const MOST_LINGER_SCANS = 2;

export type DestroyEvent = {
  /** Only where several go side by side. */
  cluster?: string;
} & (
  | { type: 'round'; round: number; resources: number }
  | { type: 'removed'; resource: ResourceReport }
  | { type: 'stamped'; resource: ResourceReport }
  | { type: 'failed'; resource: ResourceReport; message: string }
  | { type: 'verifying' }
);

export type RunEvent = DestroyEvent | (DeleteEvent & Pick<DestroyEvent, 'cluster'>);

export interface Start<Current> extends DeleteListener {
  signal?: AbortSignal;
  timeoutMs?: number;
  /** A plan for the same request that was made just now, to save the first scan. */
  plan?: Current;
  /** A plan that a person was shown, and may have taken long to approve. */
  shown?: Current;
  onEvent?(event: RunEvent): void;
}

export interface RoundOptions<Current extends Plan = Plan> extends Start<Current> {
  /** Asked when nothing more can be done. True means that other teardowns have changed something since. */
  awaitOthers?(plan: Current): Promise<boolean>;
}

/** What a destroy and a prune do differently. */
export interface Work<Current extends Plan> {
  first: Current;
  planAfresh(): Promise<Current>;
  /** Plans the same scan again. */
  reorder(plan: Current, options: StepOptions): Plan;
  recheck?(plan: Current): Recheck;
}

export interface Ending<Current> {
  /** The last that was made. */
  plan: Current;
  resources: ResourceReport[];
  /** A note on why the run ended before a scan could verify it, if it did. */
  stopped?: string;
}

/** Carries a plan out, and goes round again while a fresh scan finds something that can be removed. It never rejects. */
export class Rounds<Current extends Plan> {
  readonly #target: Target;
  readonly #work: Work<Current>;
  readonly #signal: AbortSignal;
  readonly #options: RoundOptions<Current>;
  readonly #attempts: Attempts;
  readonly #rebuilds: Rebuilds;
  #plan: Current;

  constructor(target: Target, work: Work<Current>, signal: AbortSignal, options: RoundOptions<Current>) {
    this.#target = target;
    this.#work = work;
    this.#plan = work.first;
    this.#signal = signal;
    this.#options = options;
    this.#attempts = new Attempts(options);
    this.#rebuilds = new Rebuilds(work.first);
    if (options.shown) this.#attempts.remember(options.shown);
    this.#attempts.remember(work.first);
  }

  async run(): Promise<Ending<Current>> {
    let stop: string | undefined;
    let rebuild: Refusal | undefined;
    try {
      rebuild = await this.#goRound();
    } catch (error) {
      stop = this.#target.redact(messageOf(this.#signal.aborted ? this.#signal.reason : error));
    }
    const stopped = stop === undefined ? undefined : `stopped before it was verified: ${stop}`;
    const resources = this.#attempts.settle(this.#plan, stop);
    return { plan: this.#plan, resources: rebuild ? blockRemaining(resources, rebuild) : resources, stopped };
  }

  /** Gives the reason if it stops because the cluster is being rebuilt. */
  async #goRound(): Promise<Refusal | undefined> {
    const signal = this.#signal;
    for (let round = 1, lingerScans = 0; ; round++) {
      const steps = this.#attempts.runnable(this.#plan);
      if (steps.length) {
        if (round > MOST_ROUNDS)
          throw new Error(`resources still appear after ${MOST_ROUNDS} rounds; is the cluster alive?`);
        const onlyRepeats = steps.every((step) => this.#attempts.wasTried(step));
        await this.#execute(round, steps);
        const pauseMs = Math.max(onlyRepeats ? REPEAT_PAUSE_MS : 0, this.#attempts.computePauseMs(steps));
        if (pauseMs) await sleep(pauseMs, signal);
      } else if (
        (heldByLingerer(this.#plan) || this.#attempts.hasSurvivors(this.#plan)) &&
        lingerScans++ < MOST_LINGER_SCANS
      ) {
        await sleep(LINGER_PAUSE_MS, signal);
      } else if (!(await this.#options.awaitOthers?.(this.#plan))) {
        return undefined;
      }
      this.#options.onEvent?.({ type: 'verifying' });
      this.#plan = await this.#work.planAfresh();
      this.#attempts.remember(this.#plan);
      const rebuild = this.#rebuilds.inspect(this.#plan);
      if (rebuild) return rebuild;
    }
  }

  #execute(round: number, steps: readonly Step[]): Promise<void> {
    const current = this.#plan;
    const removals = steps.filter(({ action }) => action === 'remove');
    const resources = removals.reduce((sum, { carries }) => sum + 1 + carries.length, 0);
    this.#options.onEvent?.({ type: 'round', round, resources });
    // As of this round's plan, whatever fails during it.
    const failed = new Map(this.#target.history.failed);
    const ids = new Set(steps.map(({ id }) => id));
    return execute({
      target: this.#target,
      signal: this.#signal,
      plan: () => this.#work.reorder(current, { quirks: this.#target.quirks, failed }),
      recheck: this.#work.recheck?.(current),
      select: (plan) => plan.steps.filter(({ id }) => ids.has(id)),
      observer: {
        beforeDelete: (step) => {
          this.#rebuilds.onDeleteSent(step, this.#target.cloudTime());
          return this.#attempts.openDeletes.beforeDelete(step);
        },
        onNotDeleted: (step) => this.#attempts.openDeletes.onNotDeleted(step),
      },
      onStepEnd: (step, end) => this.#onStepEnd(step, end),
    });
  }

  #onStepEnd(step: Step, end: StepEnd): void {
    this.#attempts.record(step, end);
    const removed = end.type === 'done' && step.action === 'remove';
    if (removed) this.#rebuilds.onDeleted(step);
    for (const { key } of removed ? [step.resource, ...step.carries] : [step.resource]) {
      const resource = this.#attempts.planned(key);
      if (!resource || end.type === 'dropped' || end.type === 'spared') continue;
      if (end.type === 'failed') this.#options.onEvent?.({ type: 'failed', resource, message: end.message });
      else
        this.#options.onEvent?.(
          removed ? { type: 'removed', resource: gone(resource) } : { type: 'stamped', resource },
        );
    }
  }
}

/** While a controller rebuilds the cluster, that is why anything is left, unless a person has to clear another cause. */
function blockRemaining(entries: ResourceReport[], { reason, remedy }: Refusal): ResourceReport[] {
  return entries.map((entry) => {
    const isRemaining = ['left', 'held'].includes(entry.state) || (entry.state === 'failed' && !entry.remedy);
    return isRemaining ? { ...entry, state: 'blocked', reason, remedy } : entry;
  });
}

/** What the cloud made for a carrier that has just gone may outlast it by a moment. */
function heldByLingerer({ holds, ownership }: Plan): boolean {
  return [...holds.values()].some(
    ({ cause: { resource } }) => resource?.automatic && !ownership.inventory.carriers(resource).length,
  );
}
