// Shorthand for the facts that the core decides on.
import { InventoryIndex } from '../../src/core/inventory.ts';
import { Ownership, type OwnershipPolicy } from '../../src/core/ownership/ownership.ts';
import type { BlockOptions } from '../../src/core/plan/blocks.ts';
import { planCluster } from '../../src/core/plan/plan.ts';
import { describeRefusal } from '../../src/core/plan/refusal.ts';
import { describePlan } from '../../src/core/reports/describe.ts';
import { concludeRun } from '../../src/core/reports/outcome.ts';
import type { Claim, Inheritance, Link, Relation, Resource } from '../../src/plugin/index.ts';
import { COMMAND_LINE_WORDING } from '../../src/report/phrases.ts';

export const A = 'ci-a-x7k2p';
export const B = 'ci-b-m4n5q';
export const KEEP = ['cloudreap-keep'];

export const claim = (cluster: string, strength: Claim['strength'] = 'mark', rest: Partial<Claim> = {}): Claim => ({
  cluster,
  strength,
  evidence: `${strength} ${cluster}`,
  ...rest,
});
export const link = (relation: Relation, to: string, rest: Partial<Link> = {}): Link[] => [{ relation, to, ...rest }];
export const heirOf = (from: string[], rest: Partial<Inheritance> = {}): Inheritance[] => [
  { from, evidence: 'part of', ...rest },
];

export type Conditions = OwnershipPolicy & BlockOptions & { gaps?: string[] };

/** Plans the destroy of cluster A, unless another is named. */
export function planOf(resources: Resource[], { gaps = [], cluster = A, ...options }: Conditions = {}) {
  const unread = gaps.map((scope) => ({ service: 'storage', scope, message: 'HTTP 500' }));
  const inventory = new InventoryIndex({ resources, gaps: unread, scanned: [] });
  return planCluster(new Ownership(inventory, { ...options, cluster }), cluster, options);
}

export function decide(resources: Resource[], conditions: Conditions = {}) {
  const plan = planOf(resources, conditions);
  const entries = describePlan(plan, COMMAND_LINE_WORDING);
  return {
    plan,
    refusal: plan.refusal && COMMAND_LINE_WORDING.say(describeRefusal(plan.refusal)),
    going: [...plan.removals.keys()].map(({ key }) => key).sort(),
    states: Object.fromEntries(entries.map(({ key, state }) => [key, state])),
    entry: (key: string) => entries.find((entry) => entry.key === key),
    exitCode: concludeRun(plan, entries, { success: 'planned', isUnfinished: false }).exitCode,
  };
}
