// The pruning step of a sweep's pass.
import { priceResources } from '../../core/cost/total.ts';
import { digest } from '../../core/digest.ts';
import { checkUnseenKeep } from '../../core/guards/guards.ts';
import { isAttachment } from '../../core/prune/orphans.ts';
import type { PrunePlan } from '../../core/prune/plan.ts';
import { describeResource } from '../../core/reports/describe.ts';
import type { Entry } from '../../core/reports/model.ts';
import {
  findRestored,
  groupOrphansByCluster,
  checkPruneLimit,
  listPrunableClusters,
  type PruneRules,
  type SweptOrphan,
} from '../../core/sweep/prune.ts';
import { formatIsoTime } from '../../core/time.ts';
import { gatherFacts } from '../../engine/guards/facts.ts';
import type { ReadRoots } from '../../engine/guards/ports.ts';
import { runOperation } from '../../engine/run.ts';
import type { Target } from '../../engine/target.ts';
import { prune } from '../../operations/prune/operation.ts';
import { checkKinds, planOrphans } from '../../operations/prune/plan.ts';
import type { PruneRequest } from '../../operations/prune/request.ts';
import { findLastChange, messageOf, withLifetime } from '../../plugin/index.ts';
import { type Pass, notify } from './actions.ts';
import { recordInJournal } from './journal.ts';
import type { JudgedScan } from './ports.ts';

/** A chat message holds about this many lines. */
const ORPHANS_IN_A_NOTICE = 25;

interface SeenOrphan {
  /**
   * A digest of the resource's key and the time of its last change. A resource that was used between two passes
   * therefore counts as a new orphan.
   */
  digest: string;
  entry: SweptOrphan;
}

/**
 * Announces the orphans of the selected clusters, and deletes those that every pass has seen from their notice to the
 * end of the grace period. A sweep never prunes data. `scannedAt` is the time just before the scan.
 */
export async function pruneInPass(pass: Pass, scan: JudgedScan, rules: PruneRules, scannedAt: number): Promise<void> {
  const { policy, ports, options, sweepState, result } = pass;
  const { target, ownership, sources, outside } = scan;
  const earlier = sweepState.orphans;
  // Start from an empty map, so that an orphan which this pass does not see has to be announced again.
  sweepState.orphans = new Map();
  checkKinds(target, rules.kinds);
  const isDue = (cluster: string): boolean =>
    result.clusters.some(({ id, rule }) => id === cluster && rule !== undefined);
  const candidates = listPrunableClusters(ownership, rules).filter((id) => !isDue(id));
  const wholeTarget = await sources.addOthers(outside, ownership, candidates, options.signal, { scope: 'target' });
  const facts = gatherFacts(target, ownership, wholeTarget);
  const clusters = candidates.filter((id) => !checkUnseenKeep(facts, id));
  if (!clusters.length) return;

  await ports.withRoots(clusters, options.signal, async (readRoots) => {
    const request = { olderThanMs: rules.olderThanMs, kinds: rules.kinds, keep: policy.keep, clusters };
    const plan = await withLifetime(options.signal, policy.timeoutMs, (signal) =>
      planOrphans(target, ownership.inventory, { ...request, readRoots }, signal),
    );
    scan.prunePlan = plan;
    const seen = recordOrphans(pass, plan, target, rules, earlier, scannedAt);
    if (options.dryRun) return;
    await announce(pass, seen);
    await sweepState.save();
    const ready = seen.map(({ entry }) => entry).filter(({ state }) => state === 'would-prune');
    if (ready.length && !options.signal.aborted && !options.draining?.aborted)
      await remove(pass, target, request, ready, readRoots);
    for (const { digest: fingerprint, entry } of seen) {
      if (entry.state === 'would-prune') entry.state = 'seen';
      if (entry.state === 'pruned' || entry.state === 'spared') sweepState.orphans.delete(fingerprint);
    }
    const pruned = ready.filter(({ state }) => state === 'pruned');
    if (pruned.length) await notify(pass, buildNotice('pruned', pruned));
  });
}

/**
 * Matches this pass's orphans with those that `earlier` passes announced, and records them in the result and in the
 * sweep's state.
 */
function recordOrphans(
  { policy, sweepState, result }: Pass,
  plan: PrunePlan,
  { wording, prices }: Target,
  rules: PruneRules,
  earlier: ReadonlyMap<string, string>,
  now: number,
): SeenOrphan[] {
  const { name: target, errors } = result.target;
  const { proofs } = plan.references;
  result.gaps = plan.gaps.map((gap) => ({ target, ...gap }));
  errors.push(...proofs.flatMap(({ refusal }) => refusal ?? []));
  const restored = findRestored(proofs, sweepState.apiServers);
  errors.push(...[...restored].map(([cluster, cause]) => `cluster ${cluster} was not pruned, because ${cause}`));
  const refusals: string[] = [];
  const seen = [...groupOrphansByCluster(plan)].flatMap(([cluster, orphans]) => {
    if (restored.has(cluster)) return [];
    const refusal = checkPruneLimit(plan, cluster, orphans.filter((one) => !isAttachment(one)).length, rules);
    if (refusal) refusals.push(refusal);
    return orphans.map((resource): SeenOrphan => {
      const { key, kind, id, name, evidence } = describeResource(plan, resource, wording);
      const facts = { target, cluster, key, kind, id, name, evidence, cost: priceResources(prices, [resource]) };
      const fingerprint = digest(`${key} ${findLastChange(resource)}`);
      const seenAt = refusal ? undefined : earlier.get(fingerprint);
      if (seenAt === undefined)
        return { digest: fingerprint, entry: { ...facts, state: refusal ? 'refused' : 'would-mark', reason: refusal } };
      sweepState.orphans.set(fingerprint, seenAt);
      const after = Date.parse(seenAt) + policy.graceMs;
      return {
        digest: fingerprint,
        entry: { ...facts, state: after <= now ? 'would-prune' : 'seen', pruneAfter: formatIsoTime(after) },
      };
    });
  });
  result.target.pruneRefusal = refusals.join('; ') || undefined;
  result.orphans = seen.map(({ entry }) => entry);
  return seen;
}

function buildNotice(event: 'orphaned' | 'pruned', orphans: readonly SweptOrphan[]): Parameters<typeof notify>[1] {
  const more = orphans.length - ORPHANS_IN_A_NOTICE;
  const message = more > 0 ? `the sweep's report lists ${more} more` : undefined;
  return { event, message, clusters: [], orphans: orphans.slice(0, ORPHANS_IN_A_NOTICE) };
}

/** Announces refusals and new orphans. An orphan's grace period starts only after its notice is sent. */
async function announce(pass: Pass, seen: readonly SeenOrphan[]): Promise<void> {
  const { policy, sweepState, result } = pass;
  const refused = new Set(result.orphans.flatMap(({ state, cluster }) => (state === 'refused' ? cluster : [])));
  const summary = refused.size ? digest([...refused].join(' ')) : undefined;
  const message = `some orphans were not pruned, because they are over a limit: ${result.target.pruneRefusal}`;
  const isNews = summary !== undefined && summary !== sweepState.pruneAnnounced;
  const refusalFailure = isNews ? await notify(pass, { event: 'blocked', message, clusters: [] }) : undefined;
  if (!refusalFailure) sweepState.pruneAnnounced = summary;

  const fresh = seen.filter(({ entry }) => entry.state === 'would-mark');
  if (!fresh.length) return;
  const pruneAfter = formatIsoTime(Date.now() + policy.graceMs);
  const entries = fresh.map(({ entry }) => Object.assign(entry, { state: 'seen', pruneAfter }));
  const failure = await notify(pass, buildNotice('orphaned', entries));
  for (const { digest: fingerprint, entry } of fresh) {
    if (failure) Object.assign(entry, { state: 'unannounced', pruneAfter: undefined, reason: failure });
    else sweepState.orphans.set(fingerprint, formatIsoTime(Date.now()));
  }
}

/**
 * Deletes the orphans of all the clusters in one run, so that they share its scans and its reads of Kubernetes. It
 * never rejects.
 */
async function remove(
  pass: Pass,
  target: Target,
  base: PruneRequest,
  entries: readonly SweptOrphan[],
  readRoots?: ReadRoots,
): Promise<void> {
  const { policy, ports, options, result } = pass;
  const clusters = [...new Set(entries.map(({ cluster }) => cluster))];
  const request = { ...base, clusters, approved: new Set(entries.map(({ key }) => key)) };
  const origin = clusters.length === 1 ? { cluster: clusters[0] } : {};
  try {
    const { report } = await runOperation(target, prune, request, {
      ...recordInJournal(ports, origin, {}, result.target.errors),
      readRoots,
      signal: options.signal,
      timeoutMs: policy.timeoutMs,
    });
    const results = new Map(report.resources.map((one) => [one.key, one]));
    for (const entry of entries) {
      const { state = 'stays', reason } = results.get(entry.key) ?? {};
      Object.assign(entry, { state: toOrphanState(state), reason });
    }
  } catch (error) {
    for (const entry of entries) Object.assign(entry, { state: 'failed', reason: ports.redact(messageOf(error)) });
  }
}

function toOrphanState(state: Entry['state']): SweptOrphan['state'] {
  if (state === 'deleted' || state === 'detached') return 'pruned';
  return state === 'stays' ? 'spared' : 'failed';
}
