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

/** How each step of one group has ended so far, and so which steps are worth another try. */
export class Attempts {
  readonly #tries = new Map<string, Tries>();
  /** The steps that were not merely spared, so that the cloud may have been asked. */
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

  /** The steps that can still lead somewhere. A resource that has to go last waits for a plan with nothing else in it. */
  listRunnable(plan: Plan): Step[] {
    const steps = omitSteps(plan.steps, ({ id, isOptional }) => isOptional === true && this.#hasHadItsTurn(id));
    const onlyLastRemain = steps.every(({ resource, isOptional }) => resource.last || isOptional);
    const mayRun = ({ id, action, resource }: Step): boolean =>
      !isGivenUp(this.#tries.get(id)) && (onlyLastRemain || !resource.last || action !== 'remove');
    return sortTopologically(steps.filter(mayRun));
  }

  /** How long to leave the cloud alone after a round in which it refused some of these deletes with 400. */
  computePauseMs(steps: readonly Step[]): number {
    return steps.reduce((longest, { id }) => {
      const { tries = 0, last } = this.#tries.get(id) ?? {};
      const isRefused = last?.type === 'failed' && last.isBadRequest;
      return Math.max(longest, (isRefused ? BAD_REQUEST_PAUSES_MS[tries - 1] : undefined) ?? 0);
    }, 0);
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
  return last.final || (last.isBadRequest ? tries > BAD_REQUEST_PAUSES_MS.length : tries >= MAX_TRIES);
}
