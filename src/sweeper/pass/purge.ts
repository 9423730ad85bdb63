// The purging step of a sweep's pass. It leaves every cluster to the sweep's own rules.
import { digest } from '../../core/digest.ts';
import { matchesGlob } from '../../core/keep.ts';
import type { Entry, Report } from '../../core/reports/model.ts';
import {
  checkPurgeLimit,
  getNoticeId,
  indexNotices,
  type PurgeRules,
  type SweptResource,
} from '../../core/sweep/purge.ts';
import { formatIsoTime } from '../../core/time.ts';
import { runOperation } from '../../engine/run.ts';
import type { Target } from '../../engine/target.ts';
import { purge } from '../../operations/purge/operation.ts';
import type { PurgeRequest } from '../../operations/purge/request.ts';
import { messageOf, type Resource } from '../../plugin/index.ts';
import { formatBlock } from '../../report/wording.ts';
import { notify, type Pass } from './actions.ts';
import { recordInJournal } from './journal.ts';
import type { JudgedScan } from './ports.ts';

interface Due {
  noticeId: string;
  entry: SweptResource;
}

/** Announces the resources that are due, and deletes those that have been due ever since their notice. */
export async function purgeInPass(pass: Pass, scan: JudgedScan, rules: PurgeRules): Promise<void> {
  const { target } = scan;
  const request = toRequest(pass, target, rules);
  if (!request) return pass.sweepState.purges.clear();
  try {
    await purgeDue(pass, scan, request);
  } finally {
    target.purge = undefined;
    target.needsAges = false;
  }
}

/** Returns undefined if the block does not name this project. */
function toRequest({ policy }: Pass, target: Target, rules: PurgeRules): PurgeRequest | undefined {
  const { projects, olderThanMs, kinds, excludeKinds, data } = rules;
  const { projectName = '', projectId } = target;
  const names = [projectName, ...(projectId === undefined ? [] : [projectId])];
  const isNamed = (pattern: string): boolean => names.some((name) => matchesGlob(pattern, name));
  if (projects && !projects.some(isNamed)) return undefined;
  return {
    within: rules.within ?? [projectName],
    olderThanMs: olderThanMs ?? 0,
    expiry: olderThanMs === undefined ? 'only' : 'also',
    states: [],
    kinds,
    excludeKinds,
    data,
    keep: policy.keep,
    keepData: policy.keepData,
  };
}

async function purgeDue(pass: Pass, { target, sources }: JudgedScan, request: PurgeRequest): Promise<void> {
  const { policy, options, sweepState, result } = pass;
  const scannedAt = Date.now();
  const limits = { sources, signal: options.signal, timeoutMs: policy.timeoutMs };
  const { report, lastPlans } = await runOperation(target, purge, request, { ...limits, dryRun: true });
  const known = new Set(result.gaps.map(({ scope }) => scope));
  result.gaps.push(
    ...report.gaps.flatMap((gap) => (known.has(gap.scope) ? [] : { ...gap, target: result.target.name })),
  );
  const postponed = report.resources.find(({ state }) => state === 'held');
  if (postponed && !report.gaps.length) result.target.errors.push(`nothing was purged, because ${postponed.reason}`);
  // The notices are kept, but nobody can tell what is still due.
  if (report.exitCode === 1) return;

  const inventory = lastPlans[0]?.ownership.inventory;
  const earlier = sweepState.purges;
  const due = report.resources.flatMap((entry): Due | [] => {
    const resource = inventory?.get(entry.key);
    if (!resource || resource.automatic || entry.action !== 'delete') return [];
    const noticeId = getNoticeId(resource);
    return { noticeId, entry: describeDue(pass, entry, earlier.get(noticeId), scannedAt) };
  });
  const blocked = report.resources
    .filter(({ state }) => state === 'blocked')
    .map((entry) => toSwept(pass, entry, 'blocked'));
  result.resources = [...due.map(({ entry }) => entry), ...blocked];
  sweepState.purges = new Map(
    due.flatMap(({ noticeId }) => (earlier.has(noticeId) ? [[noticeId, earlier.get(noticeId) ?? '']] : [])),
  );
  await applyLimits(pass, target, due, scannedAt);
  if (options.dryRun) return;

  const wasAnnounced = indexNotices(earlier.keys());
  const spared = report.resources.filter(
    ({ key, state }) => state === 'stays' && wasAnnounced(inventory?.get(key) as Resource),
  );
  if (spared.length)
    await send(
      pass,
      'spared',
      spared.map((entry) => toSwept(pass, entry, 'waiting')),
    );
  await announceObstacles(pass, blocked);
  await announce(pass, due);
  // This write also proves that this process still holds the lock.
  await sweepState.save();
  const ready = due.filter(({ entry }) => entry.state === 'would-destroy');
  for (const { entry } of ready) entry.state = 'waiting';
  if (!ready.length || options.signal.aborted || options.draining?.aborted) return;
  const journal = recordInJournal(pass.ports, { rule: 'purge' }, {}, result.target.errors);
  const announced = new Set(ready.map(({ noticeId }) => noticeId));
  const run = runOperation(target, purge, { ...request, announced }, { ...limits, ...journal });
  await recordResult(
    pass,
    ready,
    run.then((ended) => ended.report),
  );
}

function toSwept({ result }: Pass, entry: Entry, state: SweptResource['state']): SweptResource {
  const { key, kind, id, name, evidence, holdsData } = entry;
  return { target: result.target.name, key, kind, id, name, evidence, holdsData, state, reason: formatBlock(entry) };
}

function describeDue(pass: Pass, entry: Entry, announcedAt: string | undefined, now: number): SweptResource {
  const after = (announcedAt === undefined ? now : Date.parse(announcedAt)) + pass.policy.graceMs;
  const announcedState = after <= now ? 'would-destroy' : 'waiting';
  return {
    ...toSwept(pass, entry, announcedAt === undefined ? 'would-mark' : announcedState),
    destroyAfter: formatIsoTime(after),
  };
}

/**
 * Refuses the purge if the pass would delete too much in the whole target. If one project alone is over the limit, no
 * further notice is given there, which also bounds the size of the state.
 */
async function applyLimits(pass: Pass, target: Target, due: readonly Due[], now: number): Promise<void> {
  const { policy, ports, options, result, startedAt } = pass;
  const ready = due.filter(({ entry }) => entry.state === 'would-destroy');
  const others =
    ready.length && startedAt !== undefined ? await ports.readOthers({ scope: 'target' }, options.signal) : [];
  const elsewhere = others
    .flatMap(({ id, memory }) => (id === target.description.id ? [] : [...(memory?.purges?.values() ?? [])]))
    .filter((announcedAt) => Date.parse(announcedAt) + policy.graceMs <= now);
  const inClusters = result.clusters.reduce(
    (sum, { report, resourceCount = 0 }) => sum + (report ? resourceCount : 0),
    0,
  );
  const ownRefusal = checkPurgeLimit(due.length, policy.limits);
  const refusal =
    ownRefusal ??
    (ready.length ? checkPurgeLimit(ready.length + elsewhere.length + inClusters, policy.limits) : undefined);
  if (!refusal) return;
  result.target.purgeRefusal = refusal;
  for (const { entry } of ownRefusal ? due : ready)
    Object.assign(entry, { state: 'refused', reason: refusal, destroyAfter: undefined });
}

function send(
  pass: Pass,
  event: 'marked' | 'spared' | 'destroyed' | 'blocked',
  resources: SweptResource[],
  message?: string,
): Promise<string | undefined> {
  return notify(pass, { event, message, clusters: [], resources });
}

/** Announces a limit and the locked resources once, and again only when that changes. */
async function announceObstacles(pass: Pass, blocked: SweptResource[]): Promise<void> {
  const { sweepState, result } = pass;
  const { purgeRefusal } = result.target;
  const facts = [purgeRefusal ? 'limit' : [], ...blocked.map(({ key }) => key).sort()].flat();
  const summary = facts.length ? digest(facts.join(' ')) : undefined;
  const message = purgeRefusal && `nothing was purged, because the pass is over a limit: ${purgeRefusal}`;
  const isNews = summary !== undefined && summary !== sweepState.purgeAnnounced;
  if (!isNews || !(await send(pass, 'blocked', blocked, message))) sweepState.purgeAnnounced = summary;
}

/** A resource's grace period starts only after its notice has been sent. */
async function announce(pass: Pass, due: readonly Due[]): Promise<void> {
  const fresh = due.filter(({ entry }) => entry.state === 'would-mark');
  if (!fresh.length) return;
  const destroyAfter = formatIsoTime(Date.now() + pass.policy.graceMs);
  const entries = fresh.map(({ entry }) => Object.assign(entry, { state: 'marked', destroyAfter }));
  const failure = await send(pass, 'marked', entries);
  for (const { noticeId, entry } of fresh) {
    if (failure) Object.assign(entry, { state: 'unannounced', destroyAfter: undefined, reason: failure });
    else pass.sweepState.purges.set(noticeId, formatIsoTime(Date.now()));
  }
}

/** A resource that is kept after all, because one that is still in its grace period needs it, keeps its notice. */
async function recordResult(pass: Pass, ready: readonly Due[], ending: Promise<Report>): Promise<void> {
  const { ports, sweepState, result } = pass;
  const report = await ending.catch((error: unknown) => {
    for (const { entry } of ready) Object.assign(entry, { state: 'failed', reason: ports.redact(messageOf(error)) });
  });
  if (!report) return;
  const results = new Map(report.resources.map((one) => [one.key, one]));
  for (const { noticeId, entry } of ready) {
    const ended = results.get(entry.key);
    if (!ended) continue;
    const states: Partial<Record<Entry['state'], SweptResource['state']>> = {
      deleted: 'destroyed',
      stays: 'waiting',
      blocked: 'blocked',
    };
    Object.assign(entry, { state: states[ended.state] ?? 'failed', reason: formatBlock(ended) });
    if (entry.state === 'destroyed') sweepState.purges.delete(noticeId);
  }
  const [gap] = report.gaps;
  if (report.exitCode === 1 && !ready.some(({ entry }) => entry.state === 'failed'))
    result.target.errors.push(
      `the purge is incomplete: ${gap ? `could not list ${gap.scope}` : (report.notes.at(-1) ?? 'a step failed')}`,
    );
  const destroyed = ready.flatMap(({ entry }) => (entry.state === 'destroyed' ? entry : []));
  if (destroyed.length) await send(pass, 'destroyed', destroyed);
}
