// Does all that is due for one infrastructure cluster.
import { CloudError, isLasting, LoginUnavailable, messageOf } from '../plugin/index.ts';
import { clean, GIVE_UP_ADVICE } from './clean.ts';
import { decide, type Decision, hasFinalizer } from './decide.ts';
import { isCleaned, isHeld, releaseLogin, removeFinalizers } from './finalizers.ts';
import { follow } from './follow.ts';
import { DELETE_FOR_MOVE, RECORD } from './names.ts';
import { type InfraObject, isDeleting, type Subject, type WholeSubject } from './objects.ts';
import { getPlatform } from './platforms/index.ts';
import type { Result } from './status.ts';
import { enqueue, type Work } from './work.ts';

const GONE: Result = { reason: 'Gone', message: 'The object no longer exists.', isQuiet: true };

/** It rejects only if the work's signal aborts. Any other failure is in the result. */
export async function reconcile(cached: Subject, work: Work): Promise<Result> {
  const result = await act(cached, work).catch((error: unknown): Result => {
    work.signal.throwIfAborted();
    const isBlocking = isDeleting(cached.infra) && hasFinalizer(cached.infra);
    return {
      reason: isBlocking ? 'CleanupFailed' : 'RecordFailed',
      message: isBlocking ? `${messageOf(error).replace(/\.$/, '')}. ${GIVE_UP_ADVICE}` : messageOf(error),
      retry: 'backoff',
      exitCode: 1,
      isWarning: true,
      isBlocking,
      isRecordFailing: !isBlocking,
    };
  });
  if (!result.isQuiet) await work.events.send(cached.infra, result, work.signal);
  return result;
}

async function act(cached: Subject, work: Work): Promise<Result> {
  const needsFresh = isDestructive(decide(cached), cached.infra);
  // The work on a deleted cluster does not queue behind that on running ones.
  const reread = (): Promise<Subject | undefined> => work.api.reread(cached, work.signal);
  let subject: Subject | undefined = cached;
  if (needsFresh) subject = await (isDeleting(cached.infra) ? reread() : enqueue(work, 'management', reread));
  if (!subject) return GONE;
  const { infra } = subject;
  const decision = decide(subject);
  const isBlocking = isDeleting(infra) && hasFinalizer(infra);
  switch (decision.action) {
    case 'release':
      return release(infra, decision, work);
    case 'wait':
      return { ...decision, isBlocking, isQuiet: !isBlocking, retry: isBlocking ? 'backoff' : undefined };
    case 'clean':
      return clean(subject as WholeSubject, decision.mode, work).catch((error: unknown) => {
        work.signal.throwIfAborted();
        const mayClear = error instanceof LoginUnavailable || (error instanceof CloudError && !isLasting(error));
        if (mayClear || !isBlocking || !hasNeverStarted(subject)) throw error;
        const message = `the cluster's control plane never started, and its cloud cannot be scanned: ${messageOf(error)}`;
        return release(infra, { action: 'release', reason: 'NeverStarted', message, isWarning: true }, work);
      });
    case 'follow': {
      const result = await follow(subject as WholeSubject, decision.mode, work);
      if (!isBlocking || decision.mode === 'shadow') return result;
      const message = `this object is being deleted, but its Cluster is not, so nothing is cleaned up. ${GIVE_UP_ADVICE}`;
      return { reason: 'ClusterNotDeleted', message, retry: result.retry, isWarning: true, isBlocking };
    }
  }
}

/**
 * Whether the provider is done with a cluster that never ran a controller, and whose API and cloud never answered. A
 * mistyped login leads to this, and the usual remedy is to delete the cluster and create it again.
 */
function hasNeverStarted({ infra, cluster }: Subject): boolean {
  const isRecorded = RECORD in infra.metadata.annotations;
  return cluster?.status.isUninitialized === true && !isRecorded && !hasFinalizer(infra, getPlatform(infra).finalizer);
}

/** Whether the decision deletes something or removes a finalizer. The cache may lag, so it is never enough for that. */
export function isDestructive(decision: Decision, infra: InfraObject): boolean {
  if (decision.action === 'clean') return true;
  return (
    isHeld(infra) && (decision.action === 'release' || (decision.action === 'follow' && decision.mode === 'shadow'))
  );
}

async function release(infra: InfraObject, decision: Decision & { action: 'release' }, work: Work): Promise<Result> {
  const { reason, message: cause, isWarning } = decision;
  if (!isHeld(infra)) return { reason, message: `not cleaned up, because ${cause}`, isQuiet: true };
  const result = { reason, message: `the finalizer is removed without a cleanup, because ${cause}`, isWarning };
  // The Event comes first, because removing the finalizer may delete the object and so end this work.
  await work.events.send(infra, result, work.signal);
  await removeFinalizers(work.api, infra, work.signal);
  if (isDeleting(infra)) work.metrics.cleanups.inc({ outcome: 'skipped' });
  return { ...result, isQuiet: true };
}

/**
 * Handles an object that has vanished while it had the finalizer. Its absence proves nothing, so nothing is deleted.
 * `last` is the object as it was last seen.
 */
export async function forget(last: Subject, work: Work): Promise<void> {
  const { infra } = last;
  if (!isHeld(infra)) return;
  await releaseLogin(work.api, infra, work.signal);
  const decision = decide(last);
  const wasReleased = decision.action === 'release' || ('mode' in decision && decision.mode === 'shadow');
  if (wasReleased || hasNeverStarted(last) || isCleaned(infra) || DELETE_FOR_MOVE in infra.metadata.annotations) return;
  const message =
    'the object was removed before its cleanup had finished. If the cluster was deleted, cloudreap audit finds what it left';
  work.metrics.cleanups.inc({ outcome: 'missed' });
  await work.events.send(infra, { reason: 'CleanupMissed', message, isWarning: true }, work.signal);
}
