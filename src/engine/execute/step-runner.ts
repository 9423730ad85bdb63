// Runs one step: reads its resource again, sends the request, retries conflicts, and waits for the outcome.
import type { Step } from '../../core/plan/step.ts';
import { formatKind, toPlural } from '../../core/words.ts';
import {
  backoffMs,
  CloudError,
  isLasting,
  type Kind,
  messageOf,
  type Operation,
  QuirkFound,
  type Resource,
  sleep,
  startLifetime,
  type StepContext,
} from '../../plugin/index.ts';
import { CalledOff, type FreshCheck, Spared } from './fresh-check.ts';
import { type DeleteRun, sendDelete } from './send-delete.ts';

const CONFLICT_TRIES = 3;
const FIRST_CONFLICT_BACKOFF_MS = 500;
const MAX_CONFLICT_BACKOFF_MS = 5000;
const MAX_YIELD_MS = 2000;

export type StepEnd =
  | { type: 'done' }
  /** The step was not started, because the run stopped or the order changed. */
  | { type: 'dropped' }
  /** The step was skipped, because a fresh read differs from the scan or the operation's own check called it off. */
  | { type: 'spared'; message: string; isCalledOff: boolean }
  | Failure;

export interface Failure {
  type: 'failed';
  message: string;
  /** If this is true, no later round tries the step again. */
  final: boolean;
  /** What to do, if only a person can resolve the failure. */
  remedy?: string;
  /** The cloud would give the same answer to another run. */
  isLasting?: boolean;
  /** A delete was refused with 400, which some clouds answer for a few seconds while they finish earlier work. */
  isBadRequest?: boolean;
}

export interface StepRun extends DeleteRun {
  check: FreshCheck;
  /** The steps of this round that have requests to send now. */
  sending: Set<Promise<unknown>>;
  /** Among the steps that wait for a worker, the one with the highest priority runs first. */
  priority: number;
  /** Whether the step's plan is still valid. It is not once the cloud has revealed another quirk. */
  isCurrent(): boolean;
}

type Answer = 'done' | 'accepted' | 'dropped' | Operation;

/** Runs one step until it ends. It occupies a worker only while it sends requests, and never while it waits. */
export async function runStep(run: StepRun): Promise<StepEnd> {
  const { target, step, context } = run;
  const { key } = step.resource;
  const { removed, failed } = target.history;
  const isRemoval = step.action === 'remove';
  const started = performance.now();
  // A tag that an earlier step wrote on this resource has changed it too. Such a step's id ends in the resource's key.
  let isOutdated = !isRemoval || step.after.some((id) => id.endsWith(`:${key}`));
  for (let tries = 1; ; tries++) {
    try {
      const end = await attempt(run, isOutdated);
      if (end.type === 'done' && isRemoval) removed.add(key);
      if (end.type === 'failed' && isRemoval) failed.set(key, undefined);
      return end;
    } catch (error) {
      if (context.signal.aborted) return { type: 'dropped' };
      if (error instanceof Spared)
        return { type: 'spared', message: target.redact(error.message), isCalledOff: error instanceof CalledOff };
      if (error instanceof QuirkFound && !(run.isCurrent() && target.quirks.has(error.quirk))) {
        target.quirks.add(error.quirk);
        return { type: 'dropped' };
      }
      const failure: Partial<CloudError> = error instanceof CloudError ? error : {};
      const { kind = 'fatal', status, code, patienceMs } = failure;
      const mayRetry = patienceMs === undefined ? tries < CONFLICT_TRIES : performance.now() - started < patienceMs;
      const isConflict = kind === 'conflict' || status === 412;
      if (!isConflict || !mayRetry) {
        // The next plan reads this record, and goes ahead without a tag that could not be written.
        if (isRemoval || step.action === 'label') failed.set(step.id, code);
        return describeFailure(run, error);
      }
      // A first 412 only means that the scan's version is outdated, so the step reads again without a pause.
      if (status !== 412 || isOutdated)
        await sleep(backoffMs(tries - 1, FIRST_CONFLICT_BACKOFF_MS, MAX_CONFLICT_BACKOFF_MS), context.signal).catch(
          () => {},
        );
      isOutdated ||= status === 412;
    }
  }
}

/** Returns what a person has to do about a failed step, or undefined if another run may succeed without any change. */
export function findRemedy(end: StepEnd): string | undefined {
  if (end.type !== 'failed') return undefined;
  return (
    end.remedy ?? (end.isLasting ? 'fix the problem that the cloud reported, or make this change by hand' : undefined)
  );
}

function describeFailure({ target, step }: StepRun, error: unknown): Failure {
  const details: Partial<CloudError> = error instanceof CloudError ? error : {};
  const { kind = 'fatal', status, patienceMs, remedy = kind === 'denied' ? explainDenial(step) : undefined } = details;
  const failure = { type: 'failed', message: target.redact(messageOf(error)) } as const;
  if (step.action === 'remove' && kind === 'fatal' && status === 400 && remedy === undefined)
    return { ...failure, final: false, isBadRequest: true };
  return {
    ...failure,
    final: kind === 'denied' || kind === 'fatal' || patienceMs !== undefined,
    remedy: remedy && target.redact(remedy),
    isLasting: isLasting(error),
  };
}

function explainDenial({ action }: Step): string {
  return action === 'remove'
    ? "ask the cloud's administrator to delete it, or to give you permission to delete it"
    : 'use a login that has permission to tag it';
}

async function attempt(run: StepRun, isOutdated: boolean): Promise<StepEnd> {
  const { target, step, context, sending } = run;
  const kind = target.kind(step.resource.kind);
  if (kind.unguarded) await yieldToOtherSteps(run);
  const sent = readAndSend(kind, run, isOutdated);
  sending.add(sent);
  const answer = await sent.finally(() => sending.delete(sent));
  if (answer === 'done' || answer === 'dropped') return { type: answer };
  const ending = await target
    .deletions(kind)
    .watch(step.resource, context.signal, answer === 'accepted' ? undefined : answer);
  if (ending === 'gone') return { type: 'done' };
  // A cascade that failed half way may still have taken some children.
  if (ending === 'back' || 'failed' in ending) run.observer?.onNotDeleted({ ...step, carries: [] });
  if (ending === 'back')
    return {
      type: 'failed',
      message: 'the cloud accepted the delete request, but the resource came back',
      final: false,
    };
  if ('failed' in ending) throw new CloudError('transient', ending.failed);
  // Without a remedy, the deletion is overdue or could not be followed, and it may yet end by itself.
  const { stuck, remedy } = ending;
  throw new CloudError('fatal', stuck, remedy === undefined ? { code: 'Timeout' } : { remedy });
}

/** Lets the other ready steps send their requests first, so that none comes between this step's read and its delete. */
async function yieldToOtherSteps({ sending, context }: StepRun): Promise<void> {
  await sleep(0, context.signal);
  const { signal, end } = startLifetime(context.signal);
  await Promise.race([Promise.allSettled(sending), sleep(MAX_YIELD_MS, signal)]).finally(end);
}

async function readAndSend(kind: Kind, run: StepRun, isOutdated: boolean): Promise<Answer> {
  const { target, step, context, check, priority, isCurrent } = run;
  const ready = check.begin(step);
  const isConditional = (resource: Resource): boolean => kind.isConditional?.(resource) ?? false;
  const isLive = (): boolean => !context.signal.aborted && isCurrent();
  // A conditional delete fails if its read is stale. So that read need not wait for a worker, and can be batched with
  // many others.
  const readsAhead = step.action === 'remove' && kind.isConditional && (isOutdated || !isConditional(step.resource));
  const known = readsAhead ? await check.checkResource(step, ready) : step.resource;
  if (!known) return 'done';
  const work = async (): Promise<Answer> => {
    if (!isLive()) return 'dropped';
    const isGuarded = step.action === 'remove' && isConditional(known);
    await check.checkEvidence(step, ready);
    const resource = isGuarded ? known : await check.checkResource(step, ready);
    if (!resource) return 'done';
    check.confirm(step);
    return isLive() ? send(kind, resource, run) : 'dropped';
  };
  return target.queue(kind.service).add(work, { priority });
}

async function send(kind: Kind, resource: Resource, run: StepRun): Promise<Answer> {
  const { step, context, check } = run;
  if (step.action === 'remove') {
    const answer = await check.trackRemoval(step, () => sendDelete(kind, resource, run));
    return answer === 'gone' ? 'done' : answer;
  }
  const written = writeTag(kind, resource, step, context);
  if (!written)
    throw new CloudError('fatal', `the provider cannot write this tag on ${toPlural(formatKind(kind.name))}`);
  await written;
  return 'done';
}

/** Returns undefined if the kind cannot write that tag. */
function writeTag(
  kind: Kind,
  resource: Resource,
  { action, label }: Step,
  context: StepContext,
): Promise<void> | undefined {
  if (action === 'stamp') return kind.stamp?.(resource, context);
  if (action === 'mark') return kind.mark?.write(resource, context);
  if (action === 'create-tag-holder') return kind.createTagHolder?.(resource, context.cluster, context);
  const { key = '', value } = label ?? {};
  if (value === undefined) return kind.labeller?.erase(resource, key, context);
  if (action === 'note-teardown') return kind.noteTeardown?.(resource, value, context);
  return kind.labeller?.write(resource, key, value, context);
}
