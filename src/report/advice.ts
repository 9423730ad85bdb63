import type { Gap } from '../plugin/index.ts';

export interface IncompleteRun {
  gaps: readonly Gap[];
  resources: readonly { state: string; remedy?: string }[];
}

/** The last sentence of an incomplete run. It advises another run only if one can succeed with nothing else changed. */
export function adviseOnIncomplete({ gaps, resources }: IncompleteRun): string {
  const hasFailure = resources.some(({ state, remedy }) => (state === 'failed' || state === 'left') && remedy);
  if (hasFailure) return 'A person has to act on what failed.';
  if (gaps.some(({ lasting }) => lasting)) return 'A person has to act on what could not be read.';
  // What a failed read holds back has the remedy "run again ...". A cycle or an outdated plan has another.
  const isBlockedPermanently = resources.some(
    ({ state, remedy }) => state === 'held' && remedy && !remedy.startsWith('run again'),
  );
  return isBlockedPermanently ? 'A person has to act on what was held back.' : 'Running again may help.';
}
