// Audits the scan of a pass, for the metrics and the daemon's pages.
import { listPruneOptions } from '../../core/audit/removal.ts';
import { guardSuggestions, listSuggested } from '../../core/audit/suggestions.ts';
import type { AuditPart } from '../../core/audit/types.ts';
import { Ownership } from '../../core/ownership/ownership.ts';
import { DEFAULT_OLDER_THAN_MS } from '../../core/prune/plan.ts';
import type { TargetSweep } from '../../core/sweep/result.ts';
import type { SweepPolicy } from '../../core/sweep/types.ts';
import { auditScan } from '../../engine/audit.ts';
import { gatherFacts } from '../../engine/guards/facts.ts';
import { inspectIdleness } from '../../engine/idleness.ts';
import { addQuotas } from '../../engine/quotas.ts';
import { suggestActions } from '../../operations/suggest/index.ts';
import { messageOf } from '../../plugin/index.ts';
import type { JudgedScan } from './ports.ts';

interface PassAuditOptions {
  policy: SweepPolicy;
  /** The flags with which a printed command reaches the target. */
  flags: string[];
  suggestsActions?: boolean;
}

/** Returns the audit as of after the pass's deletions. It never rejects. */
export async function auditPass(
  { target, ownership, sources, outside, prunePlan }: JudgedScan,
  result: TargetSweep,
  { policy, flags, suggestsActions }: PassAuditOptions,
  signal: AbortSignal,
): Promise<AuditPart> {
  const { minAgeMs, ownerTags, prune: { olderThanMs = DEFAULT_OLDER_THAN_MS } = {} } = policy;
  const request = {
    now: Date.now(),
    minAgeMs,
    olderThanMs,
    ownerTags,
    flags,
    pruneFlags: listPruneOptions([], olderThanMs),
    // It rejects only if the pass is being stopped, which must not hide what the pass has done.
    idleness: await inspectIdleness(target, ownership, signal).catch(() => undefined),
    swept: prunePlan?.references.proofs.length ? prunePlan : undefined,
  };
  const part = omitDeleted(auditScan(target, ownership, request, outside), result);
  const all = await sources.addOthers(outside, ownership, listSuggested(part), signal).catch(() => outside);
  guardSuggestions(part, gatherFacts(target, ownership, all), minAgeMs);
  if (suggestsActions) {
    const audited = {
      target,
      ownership: omitFromScan(ownership, result),
      request,
      part,
      sources,
      outside: all,
      signal,
    };
    part.actions = await suggestActions(audited).catch((error: unknown) => {
      part.notes.push(
        `warning: no commands are suggested, because planning them failed: ${target.redact(messageOf(error))}`,
      );
      return [];
    });
  }
  return addQuotas(target, ownership.inventory, part, signal);
}

/** Lists the keys of the single resources that the pass has pruned or purged. */
function listPruned({ orphans, resources = [] }: TargetSweep): string[] {
  return [...orphans, ...resources].flatMap(({ state, key }) =>
    state === 'pruned' || state === 'destroyed' ? key : [],
  );
}

function omitDeleted(audit: AuditPart, result: TargetSweep): AuditPart {
  const pruned = new Set(listPruned(result));
  const needed = new Set(result.orphans.flatMap(({ state, key }) => (state === 'spared' ? key : [])));
  const gone = new Set(result.clusters.filter(({ state }) => state === 'destroyed').map(({ id }) => id));
  return {
    ...audit,
    clusters: audit.clusters.filter(({ id }) => !gone.has(id)),
    leaks: audit.leaks.filter(({ cluster, key }) => !gone.has(cluster) && !pruned.has(key)),
    unowned: audit.unowned.filter(({ key }) => !pruned.has(key)),
    orphans: audit.orphans.filter(({ cluster, key }) => !gone.has(cluster) && !pruned.has(key) && !needed.has(key)),
  };
}

/** A suggested command must not promise to delete what the pass has just deleted. */
function omitFromScan(ownership: Ownership, result: TargetSweep): Ownership {
  const tornDown = result.clusters.flatMap(({ report }) => report?.resources ?? []);
  const removed = tornDown.flatMap(({ state, key }) => (state === 'deleted' || state === 'detached' ? key : []));
  const gone = new Set([...removed, ...listPruned(result)]);
  if (!gone.size) return ownership;
  const { inventory, policy } = ownership;
  return new Ownership(inventory.with([...inventory.resources()].filter(({ key }) => !gone.has(key))), policy);
}
