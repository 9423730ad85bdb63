import { isAbsolute, join } from 'node:path';
import type { Config } from '../config/config.ts';
import { resolvePath, type Surroundings } from '../files/paths.ts';

export function resolveStateDir(surroundings: Surroundings, config?: Config): string {
  if (config?.state.dir !== undefined) return config.resolve(config.state.dir);
  const { XDG_STATE_HOME: home = '' } = surroundings.env;
  // The XDG specification says to ignore a relative path.
  return join(isAbsolute(home) ? home : resolvePath('~/.local/state', surroundings), 'cloudreap');
}

export function resolveJournalFile(surroundings: Surroundings, config?: Config): string {
  if (config?.state.journal !== undefined) return config.resolve(config.state.journal);
  return join(resolveStateDir(surroundings, config), 'journal.jsonl');
}

/**
 * Returns undefined if the journal goes to stderr. That is the default on Kubernetes, where a pod's log outlives its
 * files.
 */
export function resolveSweepJournalFile(surroundings: Surroundings, config: Config): string | undefined {
  const { journal, kubernetes } = config.state;
  return kubernetes && journal === undefined ? undefined : resolveJournalFile(surroundings, config);
}
