// The work on a cluster whose Cluster and infrastructure cluster are both being deleted.
import { isDeepStrictEqual } from 'node:util';
import type { Plan } from '../core/plan/plan.ts';
import type { Report } from '../core/reports/model.ts';
import { runOperation } from '../engine/run.ts';
import { cleanup, rememberProtections } from '../operations/cleanup.ts';
import { decide, hasFinalizer, type Mode } from './decide.ts';
import { isCleaned, isHeld, recordCleaned, removeFinalizers } from './finalizers.ts';
import { checkPlace, DELETING_INTERVAL_MS, follow } from './follow.ts';
import { withClusterTarget } from './login.ts';
import { describeDeletions, describeObstacles, describeReasons, listEntriesIn } from './messages.ts';
import { GIVE_UP } from './names.ts';
import { formatPath, type WholeSubject } from './objects.ts';
import { getPlatform } from './platforms/index.ts';
import type { ClusterRecord } from './record.ts';
import { buildRequest } from './request.ts';
import type { Result } from './status.ts';
import { enqueue, type Work } from './work.ts';
import { refreshRecord, storeRecord } from './workload.ts';

/** The cluster's API should be gone by now. If it does answer, its Nodes show that the cluster is alive. */
const LAST_READ_TIMEOUT_MS = 10_000;

export const GIVE_UP_ADVICE = `To give up, annotate this object with ${GIVE_UP}=true.`;

/** `subject` must come from a fresh read. */
export async function clean(subject: WholeSubject, mode: Mode, work: Work): Promise<Result> {
  const { api, signal } = work;
  const { infra, cluster } = subject;
  if (isCleaned(infra) || mode === 'shadow') {
    if (isHeld(infra)) await removeFinalizers(api, infra, signal);
    if (isCleaned(infra)) return { reason: 'CleanupFinished', message: 'The cleanup is finished.', isQuiet: true };
  }
  const remaining = await api.findRemainingObject(cluster, signal);
  if (remaining !== undefined) {
    await follow(subject, mode, work);
    const message = `the cleanup is waiting for ${remaining} to be deleted`;
    return { reason: 'WaitingForMachines', message, retry: DELETING_INTERVAL_MS, isBlocking: hasFinalizer(infra) };
  }

  const { record } = await refreshRecord(subject, work, LAST_READ_TIMEOUT_MS);
  const isDryRun = mode === 'shadow' || api.isDryRun;
  const report = await enqueue(work, 'cleanups', () => runCleanup(subject, record, isDryRun, work));
  signal.throwIfAborted();
  const obstacles = report.exitCode ? describeObstacles(report) : [];
  const kept = listEntriesIn(report, 'stays');
  if (isDryRun) {
    const planned = describeDeletions('Would delete', listEntriesIn(report, 'planned'));
    const message = [planned, ...obstacles, ...describeReasons('Would keep', kept)].join(' ');
    return { reason: 'CleanupPlanned', message, exitCode: report.exitCode || undefined };
  }

  const deleted = listEntriesIn(report, 'deleted', 'detached');
  if (deleted.length)
    await work.events.send(infra, { reason: 'Deleted', message: describeDeletions('Deleted', deleted) }, signal);
  if (report.exitCode) {
    return {
      reason: report.exitCode === 3 ? 'CleanupBlocked' : 'CleanupFailed',
      message: [...obstacles, GIVE_UP_ADVICE].join(' '),
      exitCode: report.exitCode,
      retry: 'backoff',
      isWarning: true,
      isBlocking: hasFinalizer(infra),
    };
  }
  // Only the provider's own finalizer is waited for. Azimuth's janitor waits until its finalizer is the last one.
  const { finalizer } = getPlatform(infra);
  const keptText = describeReasons('Kept', kept);
  if (hasFinalizer(infra, finalizer)) {
    const message = [
      `Nothing can be deleted now. One more scan follows when the finalizer ${finalizer} is removed.`,
      ...keptText,
    ];
    return { reason: 'WaitingForProvider', message: message.join(' '), retry: 'backoff' };
  }
  await recordCleaned(api, infra, signal);
  work.metrics.cleanups.inc({ outcome: 'finished' });
  // The Event comes first, because removing the finalizer deletes the object and so ends this work.
  const result = { reason: 'CleanupFinished', message: ['The last scan was clean.', ...keptText].join(' ') };
  await work.events.send(infra, result, signal);
  await removeFinalizers(api, infra, signal);
  return { ...result, isQuiet: true };
}

function runCleanup(subject: WholeSubject, record: ClusterRecord, dryRun: boolean, work: Work): Promise<Report> {
  const { api, journal, metrics, settings } = work;
  async function confirm(signal: AbortSignal): Promise<string | undefined> {
    const fresh = await api.reread(subject, signal);
    if (!fresh?.cluster) return 'its objects no longer exist';
    const decision = decide(fresh);
    if (decision.action !== 'clean' || decision.mode !== 'live')
      return 'message' in decision ? decision.message : 'its cleanup is no longer live';
    const remaining = await api.findRemainingObject(fresh.cluster, signal);
    return remaining && `${remaining} exists`;
  }

  return withClusterTarget(subject, work, async (target, signal) => {
    checkPlace(record, target);
    const request = { ...buildRequest(subject, record, target, work), confirm };
    const { report, lastPlans } = await runOperation(target, cleanup, request, {
      signal,
      dryRun,
      timeoutMs: settings.timeoutMs,
      journal: { ...journal, details: { object: `Cluster ${formatPath(subject.cluster)}` } },
    });
    for (const { kind } of listEntriesIn(report, 'deleted', 'detached'))
      metrics.deletions.inc({ provider: target.description.provider, kind });
    const protections = rememberProtections(target, (lastPlans[0] as Plan).ownership.widen(), request);
    if (!isDeepStrictEqual(protections, record.protections))
      await storeRecord(subject, work, (stored) => ({ ...stored, protections }));
    return report;
  });
}
