import { isTeardown, type Plan } from '../plan/plan.ts';
import type { Entry, Report } from './model.ts';

const UNFINISHED_STATES: readonly Entry['state'][] = ['held', 'failed', 'left', 'unconfirmed'];

export type Conclusion = Pick<Report, 'outcome' | 'exitCode'>;

/** Pairs an outcome with its exit code. */
export function concludeWith(outcome: Report['outcome']): Conclusion {
  if (outcome === 'incomplete') return { outcome, exitCode: 1 };
  if (outcome === 'blocked') return { outcome, exitCode: 3 };
  return { outcome, exitCode: 0 };
}

/**
 * Works out a run's outcome from its entries. `success` is the outcome if all went well. `incomplete` outranks
 * `blocked`.
 */
export function concludeRun(
  plan: Plan,
  entries: readonly Entry[],
  { success, isUnfinished }: { success: Report['outcome']; isUnfinished: boolean },
): Conclusion {
  if (isUnfinished || entries.some(({ state }) => UNFINISHED_STATES.includes(state))) return concludeWith('incomplete');
  if (plan.refusal || entries.some(({ state }) => state === 'blocked')) return concludeWith('blocked');
  // A cluster counts as found even if only kept resources are left of it.
  const isFound = ({ action, verdict, spared }: Entry): boolean =>
    action !== 'none' || (isTeardown(plan) && (verdict === 'kept' || spared === true));
  return concludeWith(entries.some(isFound) ? success : 'nothing-found');
}
