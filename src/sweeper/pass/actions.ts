// The actions of a pass: sending notices and destroying the clusters that are due.
import { digest } from '../../core/digest.ts';
import type { Due } from '../../core/sweep/policy.ts';
import { findObstacle, type SweptCluster, type TargetSweep } from '../../core/sweep/result.ts';
import type { SweepPolicy } from '../../core/sweep/types.ts';
import { formatIsoTime } from '../../core/time.ts';
import type { SweepState } from '../../engine/guards/sweep-state.ts';
import type { Target } from '../../engine/target.ts';
import { chunks, messageOf, withLifetime } from '../../plugin/index.ts';
import { recordInJournal } from './journal.ts';
import type { JudgedScan, Notice, SweepOptions, SweepPorts } from './ports.ts';
import { runTeardown } from './teardown.ts';

/** A chat message holds about this many lines. */
const CLUSTERS_IN_A_NOTICE = 25;
const NOTICE_TIMEOUT_MS = 30_000;
/** After a signal, the process still waits briefly to report what it has done. */
const LAST_NOTICE_TIMEOUT_MS = 3000;

const STATE_BY_EXIT_CODE = { 0: 'destroyed', 1: 'failed', 3: 'blocked' } as const;

/** The state that the steps of one pass over one target share. */
export interface Pass {
  policy: SweepPolicy;
  ports: SweepPorts;
  options: SweepOptions;
  sweepState: SweepState;
  result: TargetSweep;
  /** See `SweepRequest`. */
  startedAt?: number;
}

/** A due cluster, with its entry in the result. */
export type Candidate = Due & { entry: SweptCluster };

/** Sends a notice. Returns the reason if it did not arrive, and undefined if it did. */
export async function notify(
  pass: Pass,
  notice: Omit<Notice, 'target'>,
  notified = new Set<string>(),
): Promise<string | undefined> {
  const { ports, options, result } = pass;
  const { name, provider, id, label } = result.target;
  const { aborted } = options.signal;
  const parent = aborted ? undefined : options.signal;
  const timeoutMs = aborted ? LAST_NOTICE_TIMEOUT_MS : NOTICE_TIMEOUT_MS;
  try {
    await withLifetime(parent, timeoutMs, (signal) =>
      ports.notify({ ...notice, target: { name, provider, id, label } }, signal, notified),
    );
    return undefined;
  } catch (error) {
    const failure = `the "${notice.event}" notice could not be sent: ${ports.redact(messageOf(error))}`;
    result.failedNotices++;
    if (notice.event !== 'marked') result.warnings.push(failure);
    return failure;
  }
}

/**
 * Whether this is the 2nd, 4th, 8th... failure in a row. A single failure may be chance, and people would ignore a
 * notice that came on every pass.
 */
export function isWorthNotifying(failures: number): boolean {
  return failures > 1 && Number.isInteger(Math.log2(failures));
}

/**
 * Sends the deletion notices for these clusters, and then stores them. The grace period starts only after the notice is
 * sent, so a crash in between can at worst repeat the notice.
 */
export async function markClusters(pass: Pass, target: Target, candidates: readonly Candidate[]): Promise<void> {
  const { policy, ports, sweepState, options } = pass;
  const timesFromNow = (): { markedAt: string; destroyAfter: string } => {
    const now = Date.now();
    return { markedAt: formatIsoTime(now), destroyAfter: formatIsoTime(now + policy.graceMs) };
  };
  for (const { entry } of candidates) Object.assign(entry, { state: 'unannounced', destroyAfter: undefined });
  for (let start = 0; start < candidates.length; start += CLUSTERS_IN_A_NOTICE) {
    options.signal.throwIfAborted();
    const batch = candidates.slice(start, start + CLUSTERS_IN_A_NOTICE);
    const clusters = batch.map(({ entry }): SweptCluster => ({ ...entry, state: 'marked', ...timesFromNow() }));
    // Skip the webhooks that already have the notice, so that one broken webhook does not make the others receive it on
    // every pass.
    const earlier = batch.map(({ cluster }) => sweepState.told.get(cluster) ?? []);
    const notified = new Set(earlier[0]?.filter((webhook) => earlier.every((webhooks) => webhooks.includes(webhook))));
    const failure = await notify(pass, { event: 'marked', clusters }, notified);
    if (failure) {
      for (const { cluster } of batch) sweepState.told.set(cluster, [...notified]);
      for (const { entry } of candidates.slice(start)) entry.obstacle = failure;
      return;
    }
    const times = timesFromNow();
    for (const { cluster, mark, rule, reason, entry } of batch) {
      ports.journal({ event: 'marked', target: target.description, cluster, command: 'sweep', rule, reason, ...times });
      sweepState.told.delete(cluster);
      sweepState.marks.set(cluster, { ...mark, markedAt: times.markedAt });
      Object.assign(entry, { state: 'marked', ...times });
      ports.log.info({ target: entry.target, cluster, reason, destroyAfter: times.destroyAfter }, 'marked');
    }
    await sweepState.save();
  }
}

/** Announces that these clusters, which had a deletion notice, will not be deleted after all. */
export async function announceSpared(pass: Pass, clusters: readonly SweptCluster[]): Promise<void> {
  for (const batch of chunks(clusters, CLUSTERS_IN_A_NOTICE)) await notify(pass, { event: 'spared', clusters: batch });
}

export async function announceRefusal(pass: Pass, refused: readonly Candidate[]): Promise<void> {
  const { sweepState, result } = pass;
  const { refusal } = result.target;
  const summary = digest(refused.map(({ cluster }) => cluster).join(' '));
  if (sweepState.announced === summary) return;
  const clusters = refused.slice(0, CLUSTERS_IN_A_NOTICE).map(({ entry }) => entry);
  const failure = await notify(pass, {
    event: 'blocked',
    message: `nothing was destroyed, because the pass is over a limit: ${refusal}`,
    clusters,
  });
  if (!failure) sweepState.announced = summary;
}

/**
 * Destroys one cluster and announces the result. It never rejects, so that one cluster's failure cannot stop another's
 * teardown.
 */
export async function destroyCandidate(pass: Pass, scan: JudgedScan, candidate: Candidate): Promise<void> {
  const { ports, sweepState, options } = pass;
  const { cluster, mark, entry } = candidate;
  try {
    const report = await tearDown(pass, scan, candidate);
    const state = STATE_BY_EXIT_CODE[report.exitCode];
    Object.assign(entry, { state, report, obstacle: findObstacle(report) });
  } catch (error) {
    Object.assign(entry, { state: 'failed', obstacle: ports.redact(messageOf(error)) });
  }
  const { state, obstacle } = entry;
  ports.log[obstacle ? 'warn' : 'info']({ target: entry.target, cluster, obstacle }, state);

  // A teardown that was interrupted by a shutdown does not count as a failure.
  if (state === 'failed' && (options.signal.aborted || options.draining?.aborted)) return;
  mark.failures = state === 'failed' ? (mark.failures ?? 0) + 1 : undefined;
  const clusters = [entry];
  if (state === 'destroyed') {
    sweepState.marks.delete(cluster);
    await notify(pass, { event: 'destroyed', clusters });
  } else if (state === 'blocked') {
    const causes = entry.report?.resources.filter((resource) => resource.state === 'blocked').map(({ key }) => key);
    const summary = digest(causes?.sort().join(' ') ?? '');
    if (mark.announced === summary) return;
    const failure = await notify(pass, { event: 'blocked', clusters });
    if (!failure) mark.announced = summary;
  } else if (isWorthNotifying(mark.failures ?? 0)) {
    await notify(pass, { event: 'failing', message: `${mark.failures} teardowns in a row were incomplete`, clusters });
  }
}

async function tearDown(
  { policy, ports, options, result }: Pass,
  scan: JudgedScan,
  candidate: Candidate,
): Promise<NonNullable<SweptCluster['report']>> {
  const { cluster, plan, rule, reason, mark } = candidate;
  if (!plan.steps.length) return { ...(await runTeardown(scan, candidate, policy, { dryRun: true })), type: 'result' };
  options.signal.throwIfAborted();
  options.draining?.throwIfAborted();
  const recording = recordInJournal(
    ports,
    { cluster, rule },
    { reason, markedAt: mark.markedAt },
    result.target.errors,
  );
  return runTeardown(scan, candidate, policy, { ...recording, signal: options.signal });
}
