// The guard against a wrong config or a wrong live list: one pass may destroy only so much in a target.
import type { Plan } from '../plan/plan.ts';
import type { SweepLimits, SweepMark } from '../sweep/types.ts';

/** As a plan's summary counts: a tie whose host goes too is no resource of its own. */
export function countDeletions({ removals }: Plan): number {
  const keys = new Set([...removals.keys()].map(({ key }) => key));
  return [...removals.keys()].filter(({ host }) => host === undefined || !keys.has(host)).length;
}

/**
 * Why these clusters may not be destroyed in one pass, if so. One that is wholly blocked does not count, nor does one
 * whose teardown began before this pass did, at `startedAt`.
 */
export function checkLimits(
  all: readonly { plan: Plan; mark: SweepMark }[],
  limits: SweepLimits,
  startedAt: number,
): string | undefined {
  const due = all.filter(({ mark }) => mark.startedAt === undefined || Date.parse(mark.startedAt) > startedAt);
  const clusters = due.filter(({ plan }) => plan.steps.length).length;
  const resources = due.reduce((sum, { plan }) => sum + countDeletions(plan), 0);
  if (clusters > limits.clusters) return `${clusters} clusters would go, and limits.clusters is ${limits.clusters}`;
  if (resources <= limits.resources) return undefined;
  return `${resources} resources would go, and limits.resources is ${limits.resources}`;
}
