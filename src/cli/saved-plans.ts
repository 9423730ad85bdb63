import type { SavedBatch } from '../core/report/combine.ts';
import type { SavedConnection, SavedPlan } from '../core/plan/saved-plan.ts';
import type { SavedPrune } from '../core/prune/report.ts';
import type { Target } from '../engine/target.ts';
import { quoteArgument, UsageError } from '../plugin/index.ts';
import { toJson } from '../report/plain.ts';
import type { TargetSpec } from '../targets/open.ts';
import type { Context } from './context.ts';
import { shareableSettings } from './target-flags.ts';

export function checkSavePlan({ savePlan: file, dryRun }: { savePlan?: string; dryRun?: boolean }): void {
  if (file !== undefined && !dryRun) {
    throw new UsageError('--save-plan stores a plan for apply to carry out later; pass --dry-run too');
  }
  if (file === '-') throw new UsageError('--save-plan needs a file');
}

export function connectionOf(context: Context, spec: TargetSpec, { skipped }: Target): SavedConnection {
  return {
    settings: shareableSettings(context, spec),
    skip: [...skipped],
    marks: spec.marks?.slice(),
    rate: spec.rate,
    concurrency: spec.concurrency,
  };
}

export async function savePlan(
  context: Context,
  saved: SavedPlan | SavedBatch | SavedPrune,
  file: string,
): Promise<void> {
  await context.emit(toJson(saved), file);
  context.say(`Saved the plan; cloudreap apply ${quoteArgument(file)} carries it out`);
}
