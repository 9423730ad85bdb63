// The work on a cluster whose cleanup cannot start yet: its finalizers, its record, and a scan when the record changes.
import { listRecordedNames } from '../core/cleanup/select.ts';
import { digest } from '../core/digest.ts';
import { formatName, type InventoryIndex } from '../core/inventory.ts';
import { createMachineFinder } from '../core/prune/proof.ts';
import { pluralize } from '../core/words.ts';
import type { Target } from '../engine/target.ts';
import { findLeftovers, rememberProtections } from '../operations/cleanup.ts';
import { messageOf, UsageError } from '../plugin/index.ts';
import { type Mode, readAnnotation, retainsVolumes } from './decide.ts';
import { addFinalizers, isHeld, removeFinalizers } from './finalizers.ts';
import { findIdentity, withClusterTarget } from './login.ts';
import { describeDeletions, describeReasons } from './messages.ts';
import { ALIAS, RECORD } from './names.ts';
import { isDeleting, type WholeSubject } from './objects.ts';
import { UnusableIdentity } from './platforms/platform.ts';
import type { ClusterRecord } from './record.ts';
import { buildRequest } from './request.ts';
import type { Result } from './status.ts';
import { enqueue, type Work } from './work.ts';
import { refreshRecord, storeRecord } from './workload.ts';

/** How often a cluster that is being deleted is read. A reclaim policy is often changed just before the delete. */
export const DELETING_INTERVAL_MS = 15_000;

export async function follow(subject: WholeSubject, mode: Mode, work: Work): Promise<Result> {
  const isDying = isDeleting(subject.cluster);
  const retry = isDying ? DELETING_INTERVAL_MS : work.settings.recordIntervalMs;
  const fail = (reason: string, message: string): Result => ({
    reason,
    message,
    retry,
    isWarning: true,
    isRecordFailing: true,
    exitCode: 1,
  });
  // A problem with the login must not keep the reclaim policies from being recorded.
  const sync = (): Promise<void> => syncFinalizers(subject, mode, work);
  const loginFailure = await catchFailure(work, isDying ? sync : () => enqueue(work, 'management', sync));
  const { record, failure, lacksKubeconfig } = await refreshRecord(subject, work);
  if (loginFailure !== undefined) return fail('LoginFailed', `cloudreap cannot clean up this cluster: ${loginFailure}`);
  const basis = describeBasis(subject, record, mode);
  const needsScan = (record.referrers.length > 0 || isDying) && (work.api.isDryRun || record.cloud?.basis !== basis);
  const isExact = mode === 'shadow' || work.api.isDryRun || isDying;
  let preview: string | undefined;
  const scanFailure = await catchFailure(work, async () => {
    if (needsScan) preview = await enqueue(work, 'scans', () => scanCloud(subject, record, { basis, isExact }, work));
  });
  if (scanFailure !== undefined)
    return {
      ...fail('ScanFailed', `could not scan the cluster's cloud: ${scanFailure}`),
      retry: isDying ? 'backoff' : retry,
    };
  if (preview !== undefined && mode === 'shadow')
    await work.events.send(subject.infra, { reason: 'CleanupPlanned', message: preview }, work.signal);
  // Cluster API writes the kubeconfig only once the infrastructure is ready.
  if (lacksKubeconfig && !record.isComplete && !isDying)
    return {
      reason: 'NotRecorded',
      message: `nothing is recorded yet, because ${failure}`,
      retry,
      isRecordFailing: true,
    };
  // The API of a cluster that is being deleted is expected to stop answering.
  if (failure !== undefined && !isDying)
    return fail('RecordFailed', `could not record the cluster's volumes and Services: ${failure}`);
  const message = (isExact && preview) || `Recorded ${pluralize(record.referrers.length, 'object')}.`;
  return { reason: 'Recorded', message, retry, isQuiet: true };
}

async function catchFailure(work: Work, task: () => Promise<void>): Promise<string | undefined> {
  try {
    await task();
    return undefined;
  } catch (error) {
    work.signal.throwIfAborted();
    return messageOf(error);
  }
}

async function syncFinalizers(subject: WholeSubject, mode: Mode, work: Work): Promise<void> {
  const { api, signal } = work;
  const { infra } = subject;
  if (mode === 'shadow' && isHeld(infra)) await removeFinalizers(api, infra, signal);
  const identity = await findIdentity(subject, work).catch(async (error: unknown) => {
    // An identity that is only missing or unreadable now may be there by the time of the cleanup.
    if (mode === 'live' && !(error instanceof UnusableIdentity) && !isHeld(infra))
      await addFinalizers(api, infra, undefined, signal);
    if (mode === 'live' && error instanceof UnusableIdentity && isHeld(infra)) await releaseIfUnusable(subject, work);
    throw error;
  });
  if (mode === 'live') await addFinalizers(api, infra, identity.hold, signal);
}

/**
 * Lets go of a running cluster that has changed to an identity which cloudreap may not use. The finalizer returns with a
 * usable one, which it cannot do once a deletion has begun. The cache may lag, so the objects are read again.
 */
async function releaseIfUnusable(cached: WholeSubject, work: Work): Promise<void> {
  const fresh = await work.api.reread(cached, work.signal);
  if (!fresh?.cluster || isDeleting(fresh.cluster) || isDeleting(fresh.infra)) return;
  const outcome = await findIdentity(fresh as WholeSubject, work).catch((error: unknown) => error);
  if (outcome instanceof UnusableIdentity) await removeFinalizers(work.api, fresh.infra, work.signal);
}

/**
 * A live cluster is scanned only when it has a new sort of object, whose controller's name is not known yet, and when
 * its deletion begins. In shadow mode every change is scanned, because the preview is the point.
 */
function describeBasis(subject: WholeSubject, { referrers }: ClusterRecord, mode: Mode): string {
  const objects = referrers.map((one) =>
    mode === 'shadow' ? JSON.stringify(one) : `${one.type} ${one.words.length > 0}`,
  );
  const annotations = [readAnnotation(subject, ALIAS), retainsVolumes(subject)];
  const facts = [[...new Set(objects)].sort(), annotations, subject.infra.spec, isDeleting(subject.cluster)];
  return digest(JSON.stringify(facts));
}

/**
 * Records the controllers' names and the cluster's protection, and returns a preview of its cleanup. Only with `isExact`
 * does it consider the other clusters' records, which would otherwise make a start quadratic in the clusters.
 */
function scanCloud(
  subject: WholeSubject,
  record: ClusterRecord,
  { basis, isExact }: { basis: string; isExact: boolean },
  work: Work,
): Promise<string> {
  return withClusterTarget(subject, work, async (target, signal) => {
    const scan = await target.scan(signal);
    const [gap] = scan.gaps;
    if (gap) throw new Error(`could not list ${gap.scope}: ${gap.message}`);
    checkPlace(record, target, scan);
    const { id, label } = target.description;
    const seen = buildRequest(subject, record, target, work, false);
    const names = listRecordedNames(findLeftovers(target, scan, seen), seen);
    const choose = (key: keyof typeof names): string[] =>
      names[key].length ? names[key] : (record.cloud?.[key] ?? []);
    const cloud = {
      basis,
      place: { id, label },
      serviceNames: choose('serviceNames'),
      volumeNames: choose('volumeNames'),
    };

    const request = buildRequest(subject, { ...record, cloud }, target, work, isExact);
    const { ownership, own, exceptions } = findLeftovers(target, scan, request);
    const protections = rememberProtections(target, ownership, request);
    await storeRecord(subject, work, (stored) => ({ ...stored, cloud, protections }));
    const kept = Array.from(exceptions, ([resource, { reason }]) => ({ ...resource, reason }));
    const doomed = kept.find((resource) => resource.holdsData && ownership.findContainer(resource));
    if (doomed) {
      const message = `${formatName(doomed)} is to be kept, but Cluster API will delete its resource group. Move it to another group`;
      await work.events.send(
        subject.infra,
        { reason: 'DataAtRisk', message: `the ${message}`, isWarning: true },
        signal,
      );
    }
    const deleted = own.filter((resource) => !exceptions.has(resource));
    return [describeDeletions('Would delete', deleted), ...describeReasons('Would keep', kept)].join(' ');
  });
}

/**
 * Throws if the login now leads somewhere else, where a scan would find nothing and so would look clean. A scan that
 * shows one of the cluster's Nodes proves that only the address has changed.
 */
export function checkPlace({ cloud, nodes }: ClusterRecord, { description }: Target, scan?: InventoryIndex): void {
  if (!cloud || cloud.place.id === description.id) return;
  const findMachine = scan && createMachineFinder(scan);
  if (nodes.some((providerId) => findMachine?.({ providerId }))) return;
  throw new UsageError(
    `the login now leads to ${description.label}, but the cluster ran in ${cloud.place.label}. Correct the login, or remove the annotation ${RECORD}`,
  );
}
