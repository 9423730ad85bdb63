// One pass of a sweep over one target. It scans, decides which clusters are due, checks the limits, announces or
// destroys those clusters, prunes, purges, and saves its state. The decisions themselves are made in core/sweep.
import { checkClock } from '../../core/guards/guards.ts';
import { checkLimits } from '../../core/guards/limits.ts';
import { rememberClusters } from '../../core/guards/memory.ts';
import type { InventoryIndex } from '../../core/inventory.ts';
import { Ownership } from '../../core/ownership/ownership.ts';
import type { ClusterReport } from '../../core/reports/released.ts';
import { recordFirstSeen } from '../../core/sweep/age.ts';
import { describeForOwner } from '../../core/sweep/owner.ts';
import { decideSweep, type Decision, type Due, type Situation } from '../../core/sweep/policy.ts';
import { concludeTarget, describeDecision, findObstacle, type TargetSweep } from '../../core/sweep/result.ts';
import { findUnmatchedPatterns } from '../../core/sweep/rules.ts';
import { listPending } from '../../core/sweep/schedule.ts';
import { addTrendPoint } from '../../core/sweep/trend.ts';
import type { SweepPolicy } from '../../core/sweep/types.ts';
import { findMarkedElsewhere } from '../../core/sweep/whole-target.ts';
import { formatIsoTime } from '../../core/time.ts';
import { formatKind } from '../../core/words.ts';
import { gatherFacts, type OutsideFacts } from '../../engine/guards/facts.ts';
import { readLiveness } from '../../engine/guards/live.ts';
import { GuardSources } from '../../engine/guards/sources.ts';
import { SweepState } from '../../engine/guards/sweep-state.ts';
import type { Target } from '../../engine/target.ts';
import { messageOf, startLifetime, UsageError } from '../../plugin/index.ts';
import {
  announceRefusal,
  announceSpared,
  type Candidate,
  destroyCandidate,
  isWorthNotifying,
  markClusters,
  type Pass,
  notify,
} from './actions.ts';
import type { JudgedScan, SweepOptions, SweepPorts } from './ports.ts';
import { pruneInPass } from './prune.ts';
import { purgeInPass } from './purge.ts';
import { planDue, runTeardown } from './teardown.ts';

export interface SweepRequest {
  name: string;
  provider: string;
  sweep: SweepPolicy;
  /**
   * If the target covers several projects and this request is for one of them: when the pass over all of them began.
   */
  startedAt?: number;
}

/** Returns the result for a target in which nothing could be done. */
export function describeUnsweptTarget({ name, provider }: SweepRequest, errors: string[]): TargetSweep {
  return {
    target: { name, provider, outcome: 'incomplete', exitCode: 1, errors },
    clusters: [],
    orphans: [],
    gaps: [],
    warnings: [],
    failedNotices: 0,
  };
}

/** Runs one pass over a target that the caller has locked. It never rejects: errors are reported in the result. */
export async function sweepTarget(
  request: SweepRequest,
  ports: SweepPorts,
  options: SweepOptions,
): Promise<TargetSweep> {
  const result = describeUnsweptTarget(request, []);
  const fail = (error: unknown): undefined => {
    result.target.errors.push(ports.redact(messageOf(error)));
  };
  const sweepState = await SweepState.load(ports.documents).catch(fail);
  if (!sweepState) return result;
  sweepState.maxExtensionMs = request.sweep.maxExtensionMs;
  const pass: Pass = { policy: request.sweep, ports, options, sweepState, result, startedAt: request.startedAt };

  let refusedLogin = false;
  const reading = startLifetime(options.signal, request.sweep.timeoutMs);
  try {
    await ports.connect(reading.signal, (target) => sweepConnected(pass, target, reading.signal));
  } catch (error) {
    fail(error);
    refusedLogin = error instanceof UsageError && result.target.id === undefined;
  }
  // Read the live sources even if the cloud could not be reached. Hive may delete a preserved cluster's object in the
  // meantime, and the sweep must have recorded that cluster by then.
  const isUnjudged = result.target.id === undefined || (result.target.errors.length > 0 && !result.clusters.length);
  if (isUnjudged && !reading.signal.aborted) {
    const { errors } = await readLiveness(ports, sweepState, reading.signal);
    result.target.errors.push(...errors);
  }
  reading.end();
  if (!options.dryRun) await finishPass(pass).catch(fail);
  result.pending = listPending(request.name, sweepState.marks.values(), result.clusters, request.sweep.graceMs);
  result.trend = sweepState.trend;
  result.warnings.unshift(...sweepState.warnings);
  result.target.errors = [...new Set(result.target.errors)];
  Object.assign(result.target, concludeTarget(result), { lastSuccessAt: sweepState.lastSuccessAt });
  if (refusedLogin) result.target.exitCode = 2;
  return result;
}

async function sweepConnected(pass: Pass, target: Target, reading: AbortSignal): Promise<void> {
  const { policy, ports, options, sweepState, result } = pass;
  refuseVitalSkips(target);
  const { provider, id, label } = target.description;
  Object.assign(result.target, { id, label });
  sweepState.arriveAt(`${provider} ${id}`);
  // The time is taken before the scan, and the live sources are read after it, so that a slow scan cannot make a
  // cluster due too early.
  const now = Date.now();
  const inventory = await target.scan(reading);
  result.warnings.push(...inventory.listWarningNotes());
  const ownership = new Ownership(inventory, policy);
  ports.onScan?.(ownership);
  const sources = new GuardSources(target, ports, sweepState);
  const { situation, decisions, outside } = await decide(pass, { target, ownership, sources }, now, reading);
  const scan = { target, ownership, sources, outside };
  const due = recordDecisions(pass, target, ownership, decisions);
  result.warnings.push(...warnOfPossibleMoves(decisions, outside));
  const refused = applyLimits(pass, situation, due);
  const areLiveSourcesRead = !outside.live.errors.length;
  try {
    if (options.dryRun) {
      await preview(scan, due, policy);
      // A dry run saves nothing. This only keeps the notices that a real pass would drop out of the report.
      updateMarks(sweepState, inventory, decisions);
    } else {
      await act(pass, scan, { decisions, due, refused, scannedAt: now, areLiveSourcesRead });
    }
    // An unreadable live source or a wrong clock stops pruning, just as it stops teardowns.
    if (policy.prune && areLiveSourcesRead && !checkClock(target)) await pruneInPass(pass, scan, policy.prune, now);
    else sweepState.orphans.clear();
    if (!policy.purge) sweepState.purges.clear();
    else if (areLiveSourcesRead && !checkClock(target) && !inventory.gaps.length)
      await purgeInPass(pass, scan, policy.purge);
  } finally {
    const audit = await ports.onJudged?.(scan, result);
    // A scan with a failed listing is left out of the trend, where it would look like a drop in leaks.
    if (audit && !inventory.gaps.length) sweepState.trend = addTrendPoint(sweepState.trend, audit, Date.now());
  }
}

/**
 * Checks the limits of the whole target. Returns the clusters whose teardown may not start because a limit is exceeded.
 */
function applyLimits(
  { policy, result, startedAt }: Pass,
  situation: Situation,
  due: readonly Candidate[],
): Candidate[] {
  // `startedAt` is absent if the pass covers only this project. It then destroys nothing in the others, so their clusters
  // do not count.
  const elsewhere = startedAt === undefined || !due.length ? [] : findMarkedElsewhere(situation);
  const all = [...due, ...elsewhere];
  const isReady = ({ step }: Due): boolean => step === 'destroy';
  // A teardown that has already begun was within the limits at the time, so it is finished whatever else is due.
  const starting = due.filter((candidate) => isReady(candidate) && candidate.mark.startedAt === undefined);
  const refusal = starting.length ? checkLimits(all.filter(isReady), policy.limits, situation.startedAt) : undefined;
  const futureRefusal = !refusal && checkLimits(all, policy.limits, situation.startedAt);
  if (futureRefusal) result.warnings.push(`a later pass may be over a limit: ${futureRefusal}`);
  if (!refusal) return [];
  result.target.refusal = refusal;
  for (const { entry } of starting) entry.state = 'refused';
  return starting;
}

interface Judged {
  decisions: readonly Decision[];
  due: readonly Candidate[];
  refused: readonly Candidate[];
  scannedAt: number;
  /** Whether every live source was read. */
  areLiveSourcesRead: boolean;
}

async function act(
  pass: Pass,
  scan: JudgedScan,
  { decisions, due, refused, scannedAt, areLiveSourcesRead }: Judged,
): Promise<void> {
  const { inventory } = scan.ownership;
  const { sweepState, result } = pass;
  const { refusal } = result.target;
  const toDestroy = due.filter((candidate) => candidate.step === 'destroy' && !refused.includes(candidate));
  const announced = new Set(sweepState.marks.keys());
  const spared = new Set(decisions.flatMap((one) => (one.step === 'spare' && !one.keepsNotice ? one.cluster : [])));
  updateMarks(sweepState, inventory, decisions);
  const starting = toDestroy.filter(({ mark, plan }) => mark.startedAt === undefined && plan.steps.length > 0);
  for (const { mark, choice } of starting)
    Object.assign(mark, { startedAt: formatIsoTime(scannedAt), startedIn: choice.state });
  try {
    // This write also proves that this process still holds the lock.
    await sweepState.save();
  } catch (error) {
    for (const { entry } of toDestroy) entry.state = 'failed';
    for (const { entry, step } of due) if (step === 'mark') entry.state = 'unannounced';
    throw error;
  }
  if (!refusal && areLiveSourcesRead && !inventory.gaps.length) sweepState.announced = undefined;
  const fresh = due.filter(({ step }) => step === 'mark');
  const work = await Promise.allSettled([
    markClusters(pass, scan.target, fresh),
    announceSpared(
      pass,
      result.clusters.filter(({ id }) => announced.has(id) && spared.has(id)),
    ),
    refusal ? announceRefusal(pass, refused) : undefined,
    ...toDestroy.map((candidate) => destroyCandidate(pass, scan, candidate)),
  ]);
  // A teardown that has begun is exempt from the limits and from the proof of death. So if it sent no delete request,
  // it must not be recorded as begun.
  for (const { mark, entry } of starting)
    if (entry.report && !hasSentDeletes(entry.report))
      Object.assign(mark, { startedAt: undefined, startedIn: undefined });
  for (const end of work) if (end.status === 'rejected') throw end.reason;
}

function hasSentDeletes({ resources }: ClusterReport): boolean {
  return resources.some(({ state }) => ['deleted', 'detached', 'unconfirmed', 'failed'].includes(state));
}

async function decide(
  pass: Pass,
  { target, ownership, sources }: Omit<JudgedScan, 'outside'>,
  scannedAt: number,
  signal: AbortSignal,
): Promise<{ situation: Situation; decisions: Decision[]; outside: OutsideFacts }> {
  const { policy, sweepState, result, startedAt = scannedAt } = pass;
  const now = Math.min(scannedAt, target.cloudTime());
  const clock = checkClock(target);
  if (!clock) sweepState.sightings = recordFirstSeen(ownership, sweepState.sightings, now, sweepState.marks);
  // If the clocks disagree, the later one dates a new extension, so that the extension cannot end early.
  const seenAt = clock ? Math.max(scannedAt, target.cloudTime()) : now;
  sweepState.clusters = rememberClusters(ownership, sweepState.clusters, now, seenAt);
  const judge = (outside: OutsideFacts): { situation: Situation; decisions: Decision[]; outside: OutsideFacts } => {
    const guards = { ...gatherFacts(target, ownership, outside), now };
    const situation = { guards, policy, startedAt, dataInUse: outside.dataInUse };
    return { situation, decisions: decideSweep(situation), outside };
  };
  const first = judge(await sources.read(ownership, signal));
  result.target.errors.push(...first.outside.live.errors);
  if (clock) result.target.errors.push(`${clock.reason}, so no notices are sent and nothing is destroyed`);

  // The other projects and the kubeconfigs are read only if a cluster is due. All clusters are then judged again.
  const due = first.decisions.flatMap(({ step, cluster }) => (step === 'spare' ? [] : cluster));
  if (!due.length) return first;
  const withOthers = await sources.addOthers(first.outside, ownership, due, signal);
  const final = judge(await sources.addKubernetes(withOthers, ownership, due, signal));
  for (const decision of final.decisions) {
    if (decision.step !== 'spare') decision.plan = planDue(target, decision, policy, final.outside);
    if (decision.step === 'spare' && decision.keepsNotice)
      result.target.errors.push(`cluster ${decision.cluster} was skipped, because ${decision.reason}`);
  }
  return final;
}

/**
 * Refuses to skip a service that lists machines, networks or keep tags. A cluster would look dead without its machines,
 * and unprotected without its keep tags.
 */
function refuseVitalSkips({ skippedVitalService: vital }: Target): void {
  if (vital)
    throw new UsageError(
      `a sweep cannot skip ${vital}, because it has to see every server, network and keep tag. Stop skipping that service`,
    );
}

/** Adds the decisions to the result, and returns the clusters that are due. */
function recordDecisions(
  { policy, ports, result }: Pass,
  target: Target,
  ownership: Ownership,
  decisions: readonly Decision[],
): Candidate[] {
  const { name } = result.target;
  const { gaps } = ownership.inventory;
  result.gaps = gaps.map((gap) => ({ target: name, ...gap }));
  // In a target with many projects, most projects have no cluster that matches, so a warning would only be noise.
  if (!gaps.length && !ports.sharedDocuments) {
    for (const pattern of findUnmatchedPatterns(policy.select, ownership.clusters()))
      result.warnings.push(`the select pattern "${pattern}" matches no cluster`);
  }
  const ownerFlags = ports.ownerFlags(target);
  return decisions.flatMap((decision) => {
    const entry = describeDecision(name, decision, policy.graceMs);
    result.clusters.push(entry);
    const { unreadableExpiry } = decision.facts;
    if (unreadableExpiry && entry.state !== 'not-selected') {
      result.warnings.push(
        `the tag ${unreadableExpiry} is not a time like 2030-01-31T18:00:00Z, so cluster ${entry.id} does not expire`,
      );
    }
    if (decision.step === 'spare') return [];
    Object.assign(entry, describeForOwner(decision, policy, ownerFlags, target));
    return [{ ...decision, entry }];
  });
}

/** No rule ever makes such a cluster due, so it would leak unnoticed if its Cluster was in fact removed by force. */
function warnOfPossibleMoves(decisions: readonly Decision[], { live }: OutsideFacts): string[] {
  return decisions
    .filter((one) => one.step === 'spare' && one.state === 'live' && live.possiblyMoved?.has(one.cluster.toLowerCase()))
    .map(
      ({ cluster, reason }) =>
        `cluster ${cluster} was skipped, because ${reason}. If it is in use, add a live source that lists it. Otherwise destroy it by its id`,
    );
}

async function preview(scan: JudgedScan, due: readonly Candidate[], policy: SweepPolicy): Promise<void> {
  for (const candidate of due) {
    const { plan, entry } = candidate;
    const report = await runTeardown(scan, candidate, policy, { dryRun: true });
    entry.obstacle = findObstacle(report);
    if (entry.state !== 'would-destroy') continue;
    entry.report = report;
    if (!plan.steps.length) entry.state = report.exitCode === 3 ? 'blocked' : 'failed';
  }
}

/**
 * Updates the stored deletion notices. A notice lasts only while its cluster is due, so a cluster that was spared once
 * gets a whole new grace period.
 */
function updateMarks({ marks, told }: SweepState, inventory: InventoryIndex, decisions: readonly Decision[]): void {
  const seen = new Set(decisions.map(({ cluster }) => cluster));
  if (!inventory.gaps.length) {
    for (const cluster of marks.keys()) if (!seen.has(cluster)) marks.delete(cluster);
  }
  const stillDue = decisions.filter((one) => one.step === 'mark' || (one.step === 'spare' && one.keepsNotice));
  for (const cluster of told.keys()) if (!stillDue.some((one) => one.cluster === cluster)) told.delete(cluster);
  for (const decision of decisions) {
    if (decision.step === 'wait' || decision.step === 'destroy') marks.set(decision.cluster, decision.mark);
    else if (decision.step !== 'spare' || !decision.keepsNotice) marks.delete(decision.cluster);
  }
}

async function finishPass(pass: Pass): Promise<void> {
  const { sweepState, result, options } = pass;
  const [problem] = [
    ...result.target.errors,
    ...result.gaps.map(({ scope, message }) => `could not list ${scope}: ${message}`),
    ...result.clusters.flatMap(({ id, state, obstacle }) =>
      state === 'unannounced' ? `cluster ${id} cannot be deleted, because ${obstacle}` : [],
    ),
    ...[...result.orphans, ...(result.resources ?? [])].flatMap(({ kind, name, state, reason }) =>
      state === 'failed' || state === 'unannounced' ? `${formatKind(kind)} ${name}: ${reason}` : [],
    ),
  ];
  if (!options.signal.aborted) sweepState.failures = problem === undefined ? undefined : (sweepState.failures ?? 0) + 1;
  if (!options.signal.aborted && isWorthNotifying(sweepState.failures ?? 0)) {
    await notify(pass, {
      event: 'failing',
      message: `${sweepState.failures} passes in a row failed: ${problem}`,
      clusters: [],
    });
  }
  const earlier = sweepState.lastSuccessAt;
  if (concludeTarget(result).exitCode !== 1) sweepState.lastSuccessAt = formatIsoTime(Date.now());
  await sweepState.save().catch((error: unknown) => {
    sweepState.lastSuccessAt = earlier;
    throw error;
  });
}
