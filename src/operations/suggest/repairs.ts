// Suggests `repair` for the untagged resources of clusters that may be alive.
import { isCommand } from '../../core/audit/suggestions.ts';
import { Ownership } from '../../core/ownership/ownership.ts';
import { planRepair } from '../../core/repair/plan.ts';
import { pluralize } from '../../core/words.ts';
import { groupBy } from '../../plugin/index.ts';
import type { PlanBudget } from './budget.ts';
import type { Audited, Draft } from './draft.ts';

export function suggestRepairs({ target, ownership, part }: Audited, budget: PlanBudget): Draft[] {
  const orphans = new Set(part.orphans.flatMap(({ key, command }) => (command ? key : [])));
  const untagged = part.leaks.filter(({ type, leftover }) => type === 'missing-mark' && !leftover);
  return [...groupBy(untagged, ({ cluster }) => cluster)].map(([cluster, leaks]) => {
    const policy = { ...ownership.policy, cluster };
    const plan = budget.spend(cluster)
      ? planRepair(new Ownership(ownership.inventory, policy), target.kinds)
      : undefined;
    const findings = leaks.filter((leak) => isCommand(leak, 'repair'));
    const { length } = (plan?.steps ?? []).filter(({ resource }) => orphans.has(resource.key));
    const caution = `this also tags ${pluralize(length, 'orphan')}. A prune waits until a resource has been unchanged for its minimum age, so prune first`;
    return {
      type: 'repair',
      cluster,
      findings,
      command: findings[0]?.command,
      cautions: length ? [caution] : [],
      plan,
    };
  });
}
