import type { Gap } from '../plugin/index.ts';

export interface IncompleteRun {
  gaps: readonly Gap[];
  resources: readonly { state: string; remedy?: string }[];
}

/**
 * Returns the last sentence of an incomplete run's report. It advises another run only if that run can succeed without
 * anyone changing anything first.
 */
export function adviseOnIncomplete({ gaps, resources }: IncompleteRun): string {
  const hasFailure = resources.some(({ state, remedy }) => (state === 'failed' || state === 'left') && remedy);
  if (hasFailure) return 'Fix the cause of each failure before you run the command again.';
  if (gaps.some(({ lasting }) => lasting))
    return 'The cloud refused a listing, so fix the login or use --skip before you run the command again.';
  // A resource that is blocked by a failed listing has the remedy "run again ...". One that is blocked by a dependency
  // cycle or an outdated plan has another remedy.
  const isBlockedPermanently = resources.some(
    ({ state, remedy }) => state === 'held' && remedy && !remedy.startsWith('run again'),
  );
  return isBlockedPermanently
    ? 'Follow the advice for each postponed resource before you run the command again.'
    : 'Running again may help.';
}
