import { sortTopologically } from '../../core/plan/graph.ts';
import type { Plan } from '../../core/plan/plan.ts';
import { omitSteps, type Step } from '../../core/plan/step.ts';
import { findRemedy, type StepEnd } from './step-runner.ts';

/** A step is tried in this many rounds at most, whether it fails or seems to succeed. */
const MAX_TRIES = 3;
/** The pauses before each further try of a delete that was refused with 400. */
const BAD_REQUEST_PAUSES_MS = [1000, 2000, 4000, 8000];

interface Tries {
  tries: number;
  last: Exclude<StepEnd, { type: 'dropped' }>;
}

/** Records how each step of one group has ended so far, and decides from that which steps are worth another try. */
export class Attempts {
  readonly #tries = new Map<string, Tries>();
  /** The ids of the steps that may have sent a request, as opposed to those that a fresh check skipped. */
  readonly #sent = new Set<string>();

  record(step: Step, end: StepEnd): void {
    if (end.type === 'dropped') return;
    if (end.type !== 'spared') this.#sent.add(step.id);
    this.#tries.set(step.id, { tries: (this.#tries.get(step.id)?.tries ?? 0) + 1, last: end });
  }

  findLastEnd(stepId: string): Tries['last'] | undefined {
    return this.#tries.get(stepId)?.last;
  }

  findFailure(stepId: string): { reason: string; remedy?: string } | undefined {
    const last = this.findLastEnd(stepId);
    return last?.type === 'failed' ? { reason: last.message, remedy: findRemedy(last) } : undefined;
  }

  wasTried({ id }: Step): boolean {
    return this.#tries.has(id);
  }

  wasSent(stepId: string): boolean {
    return this.#sent.has(stepId);
  }

  /**
   * Lists the steps that are worth a try, in dependency order. A resource that must be deleted last is left out until
   * the plan has nothing else in it.
   */
  listRunnable(plan: Plan): Step[] {
    const steps = omitSteps(plan.steps, ({ id, isOptional }) => isOptional === true && this.#hasHadItsTurn(id));
    const onlyLastRemain = steps.every(({ resource, isOptional }) => resource.last || isOptional);
    const mayRun = ({ id, action, resource }: Step): boolean =>
      !isGivenUp(this.#tries.get(id)) && (onlyLastRemain || !resource.last || action !== 'remove');
    return sortTopologically(steps.filter(mayRun));
  }

  /** Returns how long to pause after a round in which the cloud refused some of these deletes with HTTP 400. */
  computePauseMs(steps: readonly Step[]): number {
    let pauseMs = 0;
    for (const { id } of steps) {
      const { tries = 0, last } = this.#tries.get(id) ?? {};
      const isRefused = last?.type === 'failed' && last.isBadRequest;
      if (isRefused) pauseMs = Math.max(pauseMs, BAD_REQUEST_PAUSES_MS[tries - 1] ?? 0);
    }
    return pauseMs;
  }

  /** Whether the other steps may go ahead without this optional step. One that was called off never got its try. */
  #hasHadItsTurn(stepId: string): boolean {
    if (this.wasSent(stepId)) return true;
    const last = this.findLastEnd(stepId);
    return last?.type === 'spared' && !last.isCalledOff && isGivenUp(this.#tries.get(stepId));
  }
}

function isGivenUp(record: Tries | undefined): boolean {
  if (!record) return false;
  const { tries, last } = record;
  if (last.type !== 'failed') return tries >= MAX_TRIES;
  if (last.final) return true;
  return last.isBadRequest ? tries > BAD_REQUEST_PAUSES_MS.length : tries >= MAX_TRIES;
}
