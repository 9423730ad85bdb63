// What a sweep's report says about each cluster and resource.

/** The states of whatever is due, be it a cluster or a resource to purge. */
export const DUE_STATES = [
  'would-mark',
  'unannounced',
  'marked',
  'waiting',
  'would-destroy',
  'refused',
  'destroyed',
  'blocked',
  'failed',
] as const;

/**
 * - `unknown`: the cluster cannot be judged, for example because of a failed listing, an unreadable live source, an
 *   unknown age or a missing proof of death.
 * - `unannounced`: it is due, but its notice could not be sent, so the grace period has not begun.
 * - `refused`: its grace period is over, but the pass is over a limit.
 * - `would-mark`, `would-destroy`: these appear only in a dry run.
 */
export const SWEEP_STATES = ['not-selected', 'live', 'kept', 'not-due', 'unknown', ...DUE_STATES] as const;

export type SweptState = (typeof SWEEP_STATES)[number];
