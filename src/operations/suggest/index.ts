// Builds an audit's "What to do" list. Each entry's effect comes from the planner of the command that it suggests.
import type { Action } from '../../core/audit/actions.ts';
import type { Cause } from '../../core/plan/blocks.ts';
import { PlanBudget } from './budget.ts';
import { type Audited, completeDraft, type Suggester } from './draft.ts';
import { suggestIdlePrunes, suggestPrunes } from './prunes.ts';
import { suggestPurges } from './purges.ts';
import { suggestRepairs } from './repairs.ts';
import { suggestReviews } from './reviews.ts';
import { suggestTeardowns } from './teardowns.ts';

/** To suggest another command, add its suggester here, and its title in report/audit/action-words.ts. */
const SUGGESTERS: readonly Suggester[] = [
  suggestTeardowns,
  suggestPrunes,
  suggestIdlePrunes,
  suggestPurges,
  suggestRepairs,
];

/** The guards must already have withdrawn the commands that they object to. */
export async function suggestActions(audited: Audited): Promise<Action[]> {
  const actions: Action[] = [];
  const budget = new PlanBudget(audited.ownership);
  const covered = new Set<string>();
  const causes = new Map<string, Cause>();
  for (const suggest of SUGGESTERS) {
    for (const draft of await suggest(audited, budget, covered)) {
      for (const [{ key }, { cause }] of draft.plan?.blocks ?? []) causes.set(key, cause);
      if (!draft.findings.length) continue;
      for (const { key } of draft.findings) covered.add(key);
      actions.push(completeDraft(audited, draft));
    }
  }
  return [...actions, ...suggestReviews(audited, covered, causes).map((draft) => completeDraft(audited, draft))];
}
