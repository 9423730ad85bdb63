import type { Step } from '../../core/plan/step.ts';
import type { Kind } from '../../plugin/index.ts';

/** For kinds that do not say: a deletion that has to be polled, and a step that ends with its reply. */
const POLLED_MS = 10_000;
const QUICK_MS = 100;
const URGENT_BONUS = 2 ** 40;

/**
 * Control-plane machines come first, and then whatever heads the longest chain of waiting, so that the cloud does its
 * slow work while the quick steps are sent. `steps` must be in topological order.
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
    chains.set(step, rest + ((step.action === 'remove' && times.get(step.resource.kind)) || QUICK_MS));
  }
  return (step) => getChainMs(step) + (step.resource.urgent ? URGENT_BONUS : 0);
}
