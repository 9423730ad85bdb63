// Totals the waste of an audit, and what its targets cost.
import { groupBy } from '../../plugin/index.ts';
import { combineCosts, sumCosts } from '../cost/total.ts';
import { sumUsage } from './summary.ts';
import type { AuditPart, CostBreakdown, IdleResource, Leak, Orphan, OwnerCost, Waste } from './types.ts';

type Findings = Pick<AuditPart, 'leaks' | 'orphans' | 'unowned' | 'cost'>;

/**
 * Lists the leftovers, orphans and idle resources, each once. Idle resources belong to no cluster, so an audit of one
 * cluster leaves them out.
 */
export function listWaste({ leaks, orphans, unowned }: Findings, cluster?: string): (Leak | Orphan | IdleResource)[] {
  const owned = [...leaks.filter(({ leftover }) => leftover), ...orphans];
  // A kubeconfig can show that a resource which the cloud alone gives to nobody, or to a dead cluster, is an orphan.
  const byKey = new Map(owned.map((entry) => [`${entry.target} ${entry.key}`, entry]));
  const idle = cluster === undefined ? unowned.filter(({ target, key }) => !byKey.has(`${target} ${key}`)) : [];
  return [...byKey.values(), ...idle];
}

export function sumWaste(findings: Findings, cluster?: string): Waste {
  const wasted = listWaste(findings, cluster);
  const cost = findings.cost && sumCosts(findings.cost.currency, wasted);
  return { resources: wasted.length, ...sumUsage(wasted), ...cost };
}

export function sortByCost(owners: OwnerCost[]): OwnerCost[] {
  return owners.sort((a, b) => (b.monthlyCost ?? 0) - (a.monthlyCost ?? 0) || b.resources - a.resources);
}

export function combineBreakdowns(breakdowns: readonly CostBreakdown[]): CostBreakdown | undefined {
  const total = combineCosts(breakdowns);
  if (!total) return undefined;
  const owners = groupBy(
    breakdowns.flatMap(({ byOwner }) => byOwner),
    ({ owner }) => owner,
  );
  const byOwner = [...owners].map(([owner, costs]) => ({
    owner,
    resources: costs.reduce((sum, { resources }) => sum + resources, 0),
    ...sumCosts(total.currency, costs),
  }));
  const missingRates = [...new Set(breakdowns.flatMap((one) => one.missingRates))].sort();
  return { ...total, missingRates, byOwner: sortByCost(byOwner) };
}
