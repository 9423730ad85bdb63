import type { Step } from '../core/steps.ts';
import {
  backoffMs,
  CloudError,
  type FailureKind,
  type Kind,
  messageOf,
  QuirkFound,
  type StepContext,
  sleep,
} from '../plugin/index.ts';
import type { Target } from './target.ts';

const CONFLICT_TRIES = 3;
const FIRST_CONFLICT_BACKOFF_MS = 500;
const REMEDIES: Partial<Record<FailureKind, string>> = {
  denied: "ask the cloud's admin for the right to remove it, or to remove it for you",
};

export type StepEnd =
  | { type: 'done' }
  /** Not started, because the run stopped or the order changed. */
  | { type: 'dropped' }
  /** A `remedy` means that only a person can end the failure. */
  | { type: 'failed'; message: string; final: boolean; remedy?: string };

export interface StepRun {
  target: Target;
  step: Step;
  context: StepContext;
  /** Among the steps that wait for a worker, the highest goes first. */
  priority: number;
  /** Whether the plan that this step belongs to still holds. */
  isCurrent(): boolean;
}

/** Takes one step to its end. It holds a worker only while it sends requests, never while it waits. */
export async function runStep(run: StepRun): Promise<StepEnd> {
  const { target, context } = run;
  const started = performance.now();
  for (let tries = 1; ; tries++) {
    try {
      return await attempt(run);
    } catch (error) {
      if (context.signal.aborted) return { type: 'dropped' };
      if (error instanceof QuirkFound && !(run.isCurrent() && target.quirks.has(error.quirk))) {
        target.quirks.add(error.quirk);
        return { type: 'dropped' };
      }
      const failure: Partial<CloudError> = error instanceof CloudError ? error : {};
      const { kind = 'fatal', patienceMs, remedy = REMEDIES[kind] } = failure;
      const isPatient = patienceMs === undefined ? tries < CONFLICT_TRIES : performance.now() - started < patienceMs;
      if (kind !== 'conflict' || !isPatient) {
        const final = kind === 'denied' || kind === 'fatal' || patienceMs !== undefined;
        return {
          type: 'failed',
          message: target.redact(messageOf(error)),
          final,
          remedy: remedy && target.redact(remedy),
        };
      }
      await sleep(backoffMs(tries - 1, FIRST_CONFLICT_BACKOFF_MS, 5000), context.signal).catch(() => {});
    }
  }
}

async function attempt(run: StepRun): Promise<StepEnd> {
  const { target, step, context, priority } = run;
  const kind = target.kind(step.resource.kind);
  const answer = await target.queue(kind.service).add(() => send(kind, run), { priority });
  if (answer !== 'accepted') return { type: answer };
  const ending = await target.poller(kind).watch(step.resource, context.signal);
  if (ending === 'gone') return { type: 'done' };
  if (ending === 'back') return { type: 'failed', message: 'the delete was accepted, but it came back', final: false };
  throw new CloudError('fatal', ending.stuck, { remedy: ending.remedy });
}

async function send(kind: Kind, { step, context, isCurrent }: StepRun): Promise<'done' | 'accepted' | 'dropped'> {
  if (context.signal.aborted || !isCurrent()) return 'dropped';
  if (step.action === 'remove') return (await kind.remove(step.resource, context)) === 'gone' ? 'done' : 'accepted';
  if (!kind.stamp) throw new CloudError('fatal', `the provider cannot stamp a ${kind.name}`);
  await kind.stamp(step.resource, context);
  return 'done';
}
