import type { Step } from '../../core/plan/step.ts';
import type { Kind } from '../../plugin/index.ts';

/**
 * The assumed durations for a kind without `usualMs`: a deletion that has to be polled, and a step that ends with its
 * reply.
 */
const POLLED_MS = 10_000;
const QUICK_MS = 100;
/** This is larger than the duration of any chain of steps. */
const URGENT_BONUS = 2 ** 40;

/**
 * Ranks the steps that wait for a worker. Control-plane machines come first, and then the steps at the start of the
 * slowest dependency chains, so that the cloud does its slow work while the quick steps are sent. `steps` must be in
 * topological order.
 */
export function computePriorities(
  steps: readonly Step[],
  dependents: ReadonlyMap<string, readonly Step[]>,
  kinds: readonly Kind[],
): (step: Step) => number {
  const times = new Map(kinds.map(({ name, usualMs, poll }) => [name, usualMs ?? (poll ? POLLED_MS : QUICK_MS)]));
  const chains = new Map<Step, number>();
  const getChainMs = (step: Step): number => chains.get(step) ?? 0;
  for (const step of steps.toReversed()) {
    const rest = (dependents.get(step.id) ?? []).reduce((longest, next) => Math.max(longest, getChainMs(next)), 0);
    const usualMs = step.action === 'remove' ? times.get(step.resource.kind) : undefined;
    chains.set(step, rest + (usualMs || QUICK_MS));
  }
  return (step) => getChainMs(step) + (step.resource.urgent ? URGENT_BONUS : 0);
}
