import { setMaxListeners } from 'node:events';
import type { Step } from '../../core/plan/step.ts';
import { CloudError, type Kind, QuirkFound, type Resource, type StepContext } from '../../plugin/index.ts';
import type { Target } from '../target.ts';
import { MAX_READ_AGE_MS } from './fresh-check.ts';

/** Is notified of each delete before it is sent. */
export interface DeleteObserver {
  /** The delete waits for this call. It is not sent if the call rejects or stops the run. */
  beforeDelete(step: Step): Promise<void>;
  /**
   * Is called if the step's latest delete is known to have deleted nothing: it was not sent, was refused, or was
   * undone.
   */
  onNotDeleted(step: Step): void;
}

export interface DeleteRun {
  target: Target;
  step: Step;
  context: StepContext;
  observer?: DeleteObserver;
}

/**
 * Records a delete and then sends it. This is the only caller of `Kind.remove`, so that no delete is sent unrecorded.
 */
export async function sendDelete(kind: Kind, resource: Resource, run: DeleteRun): ReturnType<Kind['remove']> {
  const { target, step, context, observer } = run;
  await announceDelete(run);
  // A signal of its own lets the transport say whether it lost a reply to this delete.
  const signal = AbortSignal.any([context.signal]);
  setMaxListeners(0, signal);
  try {
    return await kind.remove(resource, { ...context, signal });
  } catch (error) {
    if (isRefusal(error) && !target.hasLostReply(signal)) observer?.onNotDeleted(step);
    throw error;
  }
}

async function announceDelete({ step, context, observer }: DeleteRun): Promise<void> {
  const recorded = observer?.beforeDelete(step);
  const started = performance.now();
  try {
    await recorded;
    context.signal.throwIfAborted();
    if (performance.now() - started > MAX_READ_AGE_MS)
      throw new CloudError('conflict', 'writing the journal took so long that the resource has to be checked again');
  } catch (error) {
    observer?.onNotDeleted(step);
    throw error;
  }
}

/**
 * Whether the cloud certainly did nothing. After any other error, such as a timeout or a server error, it may have
 * acted.
 */
function isRefusal(error: unknown): boolean {
  if (error instanceof QuirkFound) return true;
  return error instanceof CloudError && error.kind !== 'transient' && error.code !== 'Timeout';
}
