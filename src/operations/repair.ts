import type { InventoryIndex } from '../core/inventory.ts';
import { nearMissNotes } from '../core/names/near-miss.ts';
import type { RepairPlan } from '../core/repair/plan.ts';
import { concludeRepair, describeRepair, type RepairEntry, type RepairReport } from '../core/repair/report.ts';
import { messageOf } from '../plugin/index.ts';
import { execute } from '../engine/execute/execute.ts';
import { findRemedy, type StepEnd } from '../engine/execute/step-runner.ts';
import type { Target } from '../engine/target.ts';

/** Writes the marks, each on a fresh read, and scans again to see them. It never rejects. */
export async function repairMarks(target: Target, plan: RepairPlan, signal: AbortSignal): Promise<RepairReport> {
  const ends = new Map<string, StepEnd>();
  let [later, stop]: [InventoryIndex?, string?] = [];
  try {
    await execute({
      target,
      signal,
      plan: () => plan,
      select: ({ steps }) => steps,
      onStepEnd: ({ id }, end) => ends.set(id, end),
    });
    later = plan.steps.length ? await target.scan(signal) : plan.ownership.inventory;
  } catch (error) {
    stop = `stopped before it was verified: ${target.redact(messageOf(signal.aborted ? signal.reason : error))}`;
  }
  const entries = describeRepair(plan).map((entry) =>
    entry.state === 'planned' ? settle(entry, ends.get(entry.key), later) : entry,
  );
  const report = reportRepair(target, plan, entries, later);
  const ending = stop === undefined ? {} : { notes: [...report.notes, stop], ...concludeRepair(entries, true, false) };
  return { ...report, dryRun: false, ...ending };
}

function settle(entry: RepairEntry, end: StepEnd | undefined, later: InventoryIndex | undefined): RepairEntry {
  const now = later?.get(entry.key);
  if (now?.labels?.some((label) => label.toLowerCase() === entry.mark?.toLowerCase()))
    return { ...entry, state: 'marked' };
  if (end?.type === 'spared') return { ...entry, state: 'stays', reason: end.message };
  if (later && !now && !later.gaps.length) return { ...entry, state: 'stays', reason: 'it has gone meanwhile' };
  if (end?.type === 'failed') return { ...entry, state: 'failed', reason: end.message, remedy: findRemedy(end) };
  return { ...entry, state: 'failed', reason: 'no fresh scan shows the mark' };
}

/** By default, that of a dry run. */
export function reportRepair(
  target: Target,
  plan: RepairPlan,
  resources = describeRepair(plan),
  inventory = plan.ownership.inventory,
): RepairReport {
  const { cluster, ownership, refusal } = plan;
  const isUnknown = cluster !== '' && !refusal && !ownership.membersOf(cluster).length;
  const unknown = isUnknown ? [`nothing of ${cluster} was found`, ...nearMissNotes(ownership, cluster)] : [];
  const gaps = [...new Map([...ownership.inventory.gaps, ...inventory.gaps].map((gap) => [gap.scope, gap])).values()];
  return {
    schemaVersion: 1,
    type: 'repair',
    dryRun: true,
    cluster: cluster || undefined,
    target: target.description,
    ...concludeRepair(resources, gaps.length > 0, refusal !== undefined),
    scanned: [...inventory.scanned],
    skipped: [...target.skipped],
    gaps,
    notes: [...(refusal ? [refusal] : unknown), ...inventory.warningNotes()],
    resources,
  };
}
