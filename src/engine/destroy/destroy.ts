import { type Plan, planCluster } from '../../core/plan/plan.ts';
import type { ClusterReport, ResourceReport } from '../../core/plan/result.ts';
import type { Step } from '../../core/plan/steps.ts';
import { messageOf, sleep, withLifetime } from '../../plugin/index.ts';
import { execute } from '../execute/execute.ts';
import type { StepEnd } from '../execute/step-runner.ts';
import { asSeenIn, assembleReport, type ClusterRequest, notesFor, planFrom } from '../plan.ts';
import type { Target } from '../target.ts';
import { Attempts, gone } from './attempts.ts';

export const DEFAULT_TIMEOUT_MS = 30 * 60_000;
const MOST_ROUNDS = 20;
/** Before a scan that follows a round of mere repeats, so that a stale listing can catch up. */
const REPEAT_PAUSE_MS = 1000;
const LINGER_PAUSE_MS = 2000;
const MOST_LINGER_SCANS = 2;

export type DestroyEvent =
  | { type: 'round'; round: number; resources: number }
  | { type: 'removed'; resource: ResourceReport }
  | { type: 'stamped'; resource: ResourceReport }
  | { type: 'failed'; resource: ResourceReport; message: string }
  | { type: 'verifying' };

export interface DestroyOptions {
  signal?: AbortSignal;
  timeoutMs?: number;
  /** A plan for the same request that was made just now, to save the first scan. */
  plan?: Plan;
  /** A plan that a person was shown, and may have taken long to approve. */
  shown?: Plan;
  /** Sees each plan before its round, and throws to end the teardown there. */
  beforeRound?(plan: Plan): void;
  onEvent?(event: DestroyEvent): void;
}

/**
 * Removes a cluster, and goes round again while a fresh scan finds something that can be removed. It rejects only
 * before the first change; after that, whatever goes wrong is in the report.
 */
export function destroyCluster(
  target: Target,
  request: ClusterRequest,
  options: DestroyOptions = {},
): Promise<ClusterReport> {
  return withLifetime(options.signal, options.timeoutMs ?? DEFAULT_TIMEOUT_MS, async (signal) => {
    const first = options.plan ?? (await planAfresh(target, request, options.shown, signal));
    return new Teardown(target, request, first, signal, options).run();
  });
}

async function planAfresh(
  target: Target,
  request: ClusterRequest,
  shown: Plan | undefined,
  signal: AbortSignal,
): Promise<Plan> {
  const inventory = await target.scan(signal);
  return planFrom(target, inventory, shown ? asSeenIn(shown, request, inventory) : request);
}

class Teardown {
  readonly #target: Target;
  readonly #request: ClusterRequest;
  readonly #signal: AbortSignal;
  readonly #options: DestroyOptions;
  readonly #notes: string[];
  readonly #attempts = new Attempts();
  readonly #first: Plan;
  #plan: Plan;

  constructor(target: Target, request: ClusterRequest, plan: Plan, signal: AbortSignal, options: DestroyOptions) {
    this.#target = target;
    this.#request = request;
    this.#first = options.shown ?? plan;
    this.#notes = notesFor(this.#first, request);
    this.#plan = plan;
    this.#signal = signal;
    this.#options = options;
    if (options.shown) this.#attempts.remember(options.shown);
    this.#attempts.remember(plan);
  }

  async run(): Promise<ClusterReport> {
    let stop: string | undefined;
    try {
      await this.#goRound();
    } catch (error) {
      stop = this.#target.redact(messageOf(this.#signal.aborted ? this.#signal.reason : error));
    }
    const notes = stop === undefined ? this.#notes : [...this.#notes, `stopped before it was verified: ${stop}`];
    const resources = this.#attempts.settle(this.#plan, stop);
    return assembleReport('result', this.#target, this.#plan, resources, notes, stop !== undefined);
  }

  async #goRound(): Promise<void> {
    const signal = this.#signal;
    for (let round = 1, lingerScans = 0; ; round++) {
      const steps = this.#attempts.runnable(this.#plan);
      if (steps.length) {
        if (round > MOST_ROUNDS)
          throw new Error(`resources still appear after ${MOST_ROUNDS} rounds; is the cluster alive?`);
        this.#options.beforeRound?.(this.#plan);
        const onlyRepeats = steps.every((step) => this.#attempts.wasTried(step));
        await this.#execute(round, steps);
        if (onlyRepeats) await sleep(REPEAT_PAUSE_MS, signal);
      } else if (
        (heldByLingerer(this.#plan) || this.#attempts.hasSurvivors(this.#plan)) &&
        lingerScans++ < MOST_LINGER_SCANS
      ) {
        await sleep(LINGER_PAUSE_MS, signal);
      } else {
        return;
      }
      this.#options.onEvent?.({ type: 'verifying' });
      this.#plan = await planAfresh(this.#target, this.#request, this.#first, signal);
      this.#attempts.remember(this.#plan);
    }
  }

  #execute(round: number, steps: readonly Step[]): Promise<void> {
    const { ownership, cluster } = this.#plan;
    const removals = steps.filter(({ action }) => action === 'remove');
    const resources = removals.reduce((sum, { carries }) => sum + 1 + carries.length, 0);
    this.#options.onEvent?.({ type: 'round', round, resources });
    // As of this round's plan, whatever fails during it.
    const failed = new Map(this.#target.history.failed);
    const ids = new Set(steps.map(({ id }) => id));
    return execute({
      target: this.#target,
      signal: this.#signal,
      plan: () =>
        planCluster(ownership, cluster, { quirks: this.#target.quirks, failed, approved: this.#request.approved }),
      select: (plan) => plan.steps.filter(({ id }) => ids.has(id)),
      onStepEnd: (step, end) => this.#onStepEnd(step, end),
    });
  }

  #onStepEnd(step: Step, end: StepEnd): void {
    this.#attempts.record(step, end);
    const removed = end.type === 'done' && step.action === 'remove';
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

/** What the cloud made for a carrier that has just gone may outlast it by a moment. */
function heldByLingerer({ holds, ownership }: Plan): boolean {
  return [...holds.values()].some(
    ({ cause: { resource } }) => resource?.automatic && !ownership.inventory.carriers(resource).length,
  );
}
