import type { InventoryIndex } from '../../core/inventory.ts';
import { Ownership } from '../../core/ownership/ownership.ts';
import { sightClusters } from '../../core/sweep/age.ts';
import { CLOCK_SLACK_MS } from '../../core/sweep/facts.ts';
import { describeForOwner } from '../../core/sweep/owner.ts';
import { decideSweep, type Decision, isoTime, overLimit, type Situation } from '../../core/sweep/policy.ts';
import { concludeTarget, describeDecision, obstacleIn, type TargetSweep } from '../../core/sweep/result.ts';
import { unmatchedPatterns } from '../../core/sweep/rules.ts';
import { withPoint } from '../../core/sweep/trend.ts';
import type { Liveness, SweepPolicy } from '../../core/sweep/types.ts';
import { formatDuration, messageOf, startLifetime, UsageError } from '../../plugin/index.ts';
import { machinesHidden } from '../audit.ts';
import { reportPlan } from '../plan.ts';
import type { Target } from '../target.ts';
import {
  announceRefusal,
  announceSpared,
  type Candidate,
  destroyDue,
  isWorthTelling,
  markClusters,
  type Pass,
  tell,
} from './actions.ts';
import { clustersIn, machinesElsewhere } from './elsewhere.ts';
import { type LiveReading, type SweepOptions, type SweepPorts, unreadSource } from './ports.ts';
import { pruneInPass } from './prune.ts';
import { SweepState } from './state.ts';

export interface SweepRequest {
  name: string;
  provider: string;
  sweep: SweepPolicy;
}

/** The result for a target in which nothing could be done. */
export function unsweptTarget({ name, provider }: SweepRequest, errors: string[]): TargetSweep {
  return {
    target: { name, provider, outcome: 'incomplete', exitCode: 1, errors },
    clusters: [],
    orphans: [],
    gaps: [],
    warnings: [],
    failedNotices: 0,
  };
}

/** One pass over one target, which the caller has locked. It never rejects: what goes wrong is in the result. */
export async function sweepTarget(
  request: SweepRequest,
  ports: SweepPorts,
  options: SweepOptions,
): Promise<TargetSweep> {
  const result = unsweptTarget(request, []);
  const fail = (error: unknown): void => void result.target.errors.push(ports.redact(messageOf(error)));
  const sweepState = await SweepState.load(ports.documents).catch(fail);
  if (!sweepState) return result;
  const pass: Pass = { policy: request.sweep, ports, options, sweepState, result };

  let refusedLogin = false;
  const reading = startLifetime(options.signal, request.sweep.timeoutMs);
  try {
    await ports.connect(reading.signal, (target) => sweepConnected(pass, target, reading.signal));
  } catch (error) {
    fail(error);
    refusedLogin = error instanceof UsageError && result.target.id === undefined;
  }
  // Hive may drop a preserved cluster's object while the cloud is out of reach.
  const isUnjudged = result.target.id === undefined || (result.target.errors.length > 0 && !result.clusters.length);
  if (isUnjudged && !reading.signal.aborted) await readLiveness(pass, reading.signal);
  reading.end();
  if (!options.dryRun) await finishPass(pass).catch(fail);
  result.trend = sweepState.trend;
  result.warnings.unshift(...sweepState.warnings);
  result.target.errors = [...new Set(result.target.errors)];
  Object.assign(result.target, concludeTarget(result), { lastSuccessAt: sweepState.lastSuccessAt });
  if (refusedLogin) result.target.exitCode = 2;
  return result;
}

/** Without `ownership` nothing is judged, and only the ids to preserve matter. */
async function readLiveness(pass: Pass, signal: AbortSignal, ownership?: Ownership): Promise<Liveness> {
  const { ports, sweepState, result } = pass;
  const { wanted, preserve, oddLists, hubs, errors } = await ports.readLive(signal);
  errors.push(...hubs.flatMap((hub) => sweepState.refuseHub(hub) ?? []).map(unreadSource));
  // A source that was not read may hold the same id with the flag set.
  sweepState.notePreserved(errors.length ? new Map([...preserve].filter(([, flag]) => flag)) : preserve);
  const shared =
    ports.sharedDocuments &&
    (await SweepState.load(ports.sharedDocuments).catch((error: unknown) => void errors.push(messageOf(error))));
  for (const { preserved, doubt } of shared ? [sweepState, shared] : [sweepState]) {
    for (const id of preserved)
      if (!wanted.has(id)) wanted.set(id, 'Hive had it with preserveOnDelete, or was relocating it');
    if (doubt) errors.push(doubt);
  }
  // A project that is new has met no hub yet.
  if (shared) errors.push(...hubs.flatMap((hub) => shared.refuseHub(hub) ?? []).map(unreadSource));
  if (ownership) errors.push(...(await whyNoLists(pass, oddLists, ownership, signal)));
  result.target.errors.push(...errors.map((error) => ports.redact(error)));
  return { wanted, complete: !errors.length };
}

/** An error message, a heading or names in place of ids would read as a list that holds none of the clusters. */
async function whyNoLists(
  { ports }: Pass,
  lists: LiveReading['oddLists'],
  ownership: Ownership,
  signal: AbortSignal,
): Promise<string[]> {
  const lacking = (clusters: readonly string[], among: typeof lists): typeof lists => {
    const known = new Set(clusters.map((cluster) => cluster.toLowerCase()));
    return among.filter(({ entries }) => !entries.some((entry) => known.has(entry)));
  };
  const here = lacking([...ownership.clusters(), ...ownership.names.borrowedNames()], lists);
  const anywhere = here.length ? lacking(clustersIn(await ports.readOthers(signal)), here) : [];
  return anywhere.map(({ name }) =>
    unreadSource(
      `${name} names no cluster that was found, and holds no infra id; to say that none is live, put [] in it`,
    ),
  );
}

async function sweepConnected(pass: Pass, target: Target, reading: AbortSignal): Promise<void> {
  const { policy, ports, options, sweepState, result } = pass;
  refuseBlindSkips(target);
  const { provider, id, label } = target.description;
  Object.assign(result.target, { id, label });
  sweepState.arriveAt(`${provider} ${id}`);
  // The time is taken before the scan and the sources are read after it, so that neither can make a cluster due early.
  const now = Date.now();
  const inventory = await target.scan(reading);
  result.warnings.push(...inventory.warningNotes());
  const ownership = new Ownership(inventory, policy);
  const liveness = await readLiveness(pass, reading, ownership);
  ports.onScan?.(target, inventory, ownership);
  const decisions = await decide(pass, target, { ownership, liveness, now }, reading);
  const due = record(pass, target, ownership, decisions);

  const ripe = due.filter(({ step }) => step === 'destroy');
  const refusal = overLimit(ripe, policy.limits);
  result.target.refusal = refusal;
  // A teardown that has begun was allowed then, and is finished whatever else is due.
  const refused = refusal ? ripe.filter(({ mark }) => mark.startedAt === undefined) : [];
  for (const { entry } of refused) entry.state = 'refused';
  const looming = !refusal && overLimit(due, policy.limits);
  if (looming) result.warnings.push(`a later pass may be refused: ${looming}`);
  try {
    if (options.dryRun) preview(target, due);
    else await act(pass, target, { inventory, decisions, due, refused, now, isWhole: liveness.complete });
    // A sweep that may destroy nothing prunes nothing either.
    if (policy.prune && liveness.complete && !clockFaultOf(target))
      await pruneInPass(pass, target, policy.prune, ownership, now);
    else sweepState.orphans.clear();
  } finally {
    const audit = await ports.onJudged?.(target, inventory, result);
    // A gap would show as a fall.
    if (audit && !inventory.gaps.length) sweepState.trend = withPoint(sweepState.trend, audit, Date.now());
  }
}

interface Judged {
  inventory: InventoryIndex;
  decisions: readonly Decision[];
  due: readonly Candidate[];
  refused: readonly Candidate[];
  now: number;
  /** Whether every live source was read. */
  isWhole: boolean;
}

async function act(
  pass: Pass,
  target: Target,
  { inventory, decisions, due, refused, now, isWhole }: Judged,
): Promise<void> {
  const { sweepState, result } = pass;
  const { refusal } = result.target;
  const going = due.filter((candidate) => candidate.step === 'destroy' && !refused.includes(candidate));
  const announced = new Set(sweepState.marks.keys());
  const lifted = new Set(decisions.flatMap((one) => (one.step === 'spare' && !one.keepsMark ? one.cluster : [])));
  updateMarks(sweepState, inventory, decisions);
  for (const { mark } of going) mark.startedAt ??= isoTime(now);
  try {
    // This write also proves that the lock is still ours.
    await sweepState.save();
  } catch (error) {
    for (const { entry } of going) entry.state = 'failed';
    for (const { entry, step } of due) if (step === 'mark') entry.state = 'unannounced';
    throw error;
  }
  if (!refusal && isWhole && !inventory.gaps.length) sweepState.announced = undefined;
  const fresh = due.filter(({ step }) => step === 'mark');
  const work = await Promise.allSettled([
    markClusters(pass, target, fresh),
    announceSpared(
      pass,
      result.clusters.filter(({ id }) => announced.has(id) && lifted.has(id)),
    ),
    refusal ? announceRefusal(pass, refused) : undefined,
    ...going.map((candidate) => destroyDue(pass, target, candidate)),
  ]);
  for (const end of work) if (end.status === 'rejected') throw end.reason;
}

async function decide(
  { policy, ports, sweepState, result }: Pass,
  target: Target,
  seen: Pick<Situation, 'ownership' | 'liveness' | 'now'>,
  signal: AbortSignal,
): Promise<Decision[]> {
  const { ownership, now } = seen;
  const clockFault = clockFaultOf(target);
  if (clockFault) result.target.errors.push(`${clockFault}, so nothing is marked or destroyed`);
  else sweepState.sightings = sightClusters(ownership, sweepState.sightings, now, sweepState.marks);
  const { marks, sightings } = sweepState;
  const hidden = machinesHidden(target, ownership.inventory);
  const situation = { ...seen, policy, marks, sightings, machinesHidden: hidden, clockFault };
  const decisions = decideSweep(situation);
  // Other targets are read only if a decision rests on them.
  const serverless = decisions.flatMap((one) => (one.step !== 'spare' && one.rule === 'no-servers' ? one.cluster : []));
  if (!serverless.length) return decisions;
  const elsewhere = machinesElsewhere(serverless, target.description.provider, await ports.readOthers(signal));
  for (const found of elsewhere.values()) found.reason = ports.redact(found.reason);
  const final = elsewhere.size ? decideSweep({ ...situation, elsewhere }) : decisions;
  const unproven = final.filter(({ step, cluster }) => step === 'spare' && elsewhere.get(cluster)?.unread);
  result.target.errors.push(...unproven.map(({ cluster, reason }) => `${cluster} is spared, since ${reason}`));
  return final;
}

function clockFaultOf({ clockAheadMs = 0 }: Target): string | undefined {
  if (Math.abs(clockAheadMs) <= CLOCK_SLACK_MS) return undefined;
  return `this host's clock is ${formatDuration(Math.abs(clockAheadMs))} ${clockAheadMs > 0 ? 'ahead of' : 'behind'} the cloud's`;
}

/** Unseen servers make a cluster look dead, and an unseen keep mark spares nothing. */
function refuseBlindSkips({ skippedVitalService: vital }: Target): void {
  if (vital) throw new UsageError(`a sweep cannot skip ${vital}: it has to see every server, network and keep mark`);
}

/** Enters the decisions in the result, and gives the clusters that are due. */
function record(
  { policy, ports, result }: Pass,
  target: Target,
  ownership: Ownership,
  decisions: readonly Decision[],
): Candidate[] {
  const { name } = result.target;
  const { gaps } = ownership.inventory;
  result.gaps = gaps.map((gap) => ({ target: name, ...gap }));
  // Among many projects, most have no such cluster.
  for (const pattern of gaps.length || ports.sharedDocuments ? [] : unmatchedPatterns(policy.select, ownership)) {
    result.warnings.push(`the select pattern "${pattern}" matches no cluster`);
  }
  const ownerFlags = ports.ownerFlags(target);
  return decisions.flatMap((decision) => {
    const entry = describeDecision(name, decision, policy.graceMs);
    result.clusters.push(entry);
    const { oddExpiry } = decision.facts;
    if (oddExpiry && entry.state !== 'not-selected') {
      result.warnings.push(`${oddExpiry} is not a time like 2030-01-31T18:00:00Z, so ${entry.id} does not expire`);
    }
    if (decision.step === 'spare') return [];
    Object.assign(entry, describeForOwner(decision.plan, policy, ownerFlags));
    return [{ ...decision, entry }];
  });
}

function preview(target: Target, due: readonly Candidate[]): void {
  for (const { cluster, plan, entry } of due) {
    const report = reportPlan(target, plan, { cluster });
    entry.obstacle = obstacleIn(report);
    if (entry.state !== 'would-destroy') continue;
    entry.report = report;
    if (!plan.steps.length) entry.state = report.exitCode === 3 ? 'blocked' : 'failed';
  }
}

/** A mark lasts only while its cluster is due, so a cluster that was spared once gets a whole new grace period. */
function updateMarks({ marks, told }: SweepState, inventory: InventoryIndex, decisions: readonly Decision[]): void {
  const seen = new Set(decisions.map(({ cluster }) => cluster));
  if (!inventory.gaps.length) for (const cluster of marks.keys()) if (!seen.has(cluster)) marks.delete(cluster);
  const stillDue = decisions.filter((one) => one.step === 'mark' || (one.step === 'spare' && one.keepsMark));
  for (const cluster of told.keys()) if (!stillDue.some((one) => one.cluster === cluster)) told.delete(cluster);
  for (const decision of decisions) {
    if (decision.step === 'wait' || decision.step === 'destroy') marks.set(decision.cluster, decision.mark);
    else if (decision.step !== 'spare' || !decision.keepsMark) marks.delete(decision.cluster);
  }
}

async function finishPass(pass: Pass): Promise<void> {
  const { sweepState, result, options } = pass;
  const [problem] = [
    ...result.target.errors,
    ...result.gaps.map(({ scope, message }) => `${scope}: ${message}`),
    ...result.clusters.flatMap(({ id, state, obstacle }) =>
      state === 'unannounced' ? `${id} does not go while ${obstacle}` : [],
    ),
    ...result.orphans.flatMap(({ kind, name, state, reason }) =>
      state === 'failed' || state === 'unannounced' ? `${kind} ${name}: ${reason}` : [],
    ),
  ];
  if (!options.signal.aborted) sweepState.failures = problem === undefined ? undefined : (sweepState.failures ?? 0) + 1;
  if (!options.signal.aborted && isWorthTelling(sweepState.failures ?? 0)) {
    await tell(pass, {
      event: 'failing',
      message: `${sweepState.failures} passes in a row failed: ${problem}`,
      clusters: [],
    });
  }
  const earlier = sweepState.lastSuccessAt;
  if (concludeTarget(result).exitCode !== 1) sweepState.lastSuccessAt = isoTime(Date.now());
  await sweepState.save().catch((error: unknown) => {
    sweepState.lastSuccessAt = earlier;
    throw error;
  });
}
