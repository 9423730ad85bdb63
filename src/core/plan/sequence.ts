import type { Step } from './step.ts';

/**
 * Numbers the removals for a reader. One that waits for no other gets 1, and any other gets one more than the last that
 * it waits for. The executor has no such phases: it starts each step as soon as its own dependencies are done.
 * `steps` must be in an order that respects every dependency.
 */
export function numberRemovals(steps: readonly Step[]): Map<string, number> {
  const numbers = new Map<string, number>();
  for (const { id, action, after } of steps) {
    const latest = after.reduce((most, other) => Math.max(most, numbers.get(other) ?? 0), 0);
    // A step that only writes a tag or waits takes no number of its own, but passes on what it waits for.
    numbers.set(id, action === 'remove' ? latest + 1 : latest);
  }
  return numbers;
}
