import { isTeardown, type Plan } from '../plan/plan.ts';
import type { Entry, Report } from './model.ts';

const UNFINISHED_STATES: readonly Entry['state'][] = ['held', 'failed', 'left', 'unconfirmed'];

export type Conclusion = Pick<Report, 'outcome' | 'exitCode'>;

/** Gives an outcome its exit code. */
export function concludeWith(outcome: Report['outcome']): Conclusion {
  return { outcome, exitCode: outcome === 'incomplete' ? 1 : outcome === 'blocked' ? 3 : 0 };
}

/** `success` is the outcome if all went well. An incomplete run outranks a blocked one. */
export function concludeRun(
  plan: Plan,
  entries: readonly Entry[],
  { success, isUnfinished }: { success: Report['outcome']; isUnfinished: boolean },
): Conclusion {
  if (isUnfinished || entries.some(({ state }) => UNFINISHED_STATES.includes(state))) return concludeWith('incomplete');
  if (plan.refusal || entries.some(({ state }) => state === 'blocked')) return concludeWith('blocked');
  // A cluster of which only kept resources are left has still been found.
  const isFound = ({ action, verdict, spared }: Entry): boolean =>
    action !== 'none' || (isTeardown(plan) && (verdict === 'kept' || spared === true));
  return concludeWith(entries.some(isFound) ? success : 'nothing-found');
}
