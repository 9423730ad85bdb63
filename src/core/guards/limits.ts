// Limits how much one pass of a sweep may destroy in a target, in case the config or a live list is wrong.
import type { Plan } from '../plan/plan.ts';
import type { SweepLimits, SweepMark } from '../sweep/types.ts';
import { pluralize } from '../words.ts';

/** Counts deletions as a plan's summary does: an attachment is not counted if its host is deleted too. */
export function countDeletions({ removals }: Pick<Plan, 'removals'>): number {
  const keys = new Set([...removals.keys()].map(({ key }) => key));
  return [...removals.keys()].filter(({ host }) => host === undefined || !keys.has(host)).length;
}

/** Counts how many of those are attachments, whose removal changes a resource and deletes nothing. */
export function countDetachments(plan: Pick<Plan, 'removals'>): number {
  return countDeletions(plan) - [...plan.removals.keys()].filter(({ host }) => host === undefined).length;
}

/**
 * Returns the reason why these clusters may not be destroyed in one pass, or undefined if they may. A cluster is not
 * counted if all of it is blocked, or if its teardown began before this pass. `startedAt` is when the pass began.
 */
export function checkLimits(
  all: readonly { plan: Plan; mark: SweepMark }[],
  limits: SweepLimits,
  startedAt: number,
): string | undefined {
  const due = all.filter(({ mark }) => mark.startedAt === undefined || Date.parse(mark.startedAt) > startedAt);
  const clusters = due.filter(({ plan }) => plan.steps.length).length;
  const resources = due.reduce((sum, { plan }) => sum + countDeletions(plan), 0);
  if (clusters > limits.clusters)
    return `the sweep would destroy ${pluralize(clusters, 'cluster')}, but limits.clusters is ${limits.clusters}`;
  if (resources <= limits.resources) return undefined;
  return `the sweep would delete ${pluralize(resources, 'resource')}, but limits.resources is ${limits.resources}`;
}
