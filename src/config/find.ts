// Looks for a config when --config is not given. Every command loads this file, so it must not import any package.
import { lstatSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { resolvePath, type Surroundings } from '../files/paths.ts';

export const CONFIG_FILE_NAME = 'cloudreap.yaml';
/** The value of `--config` or `CLOUDREAP_CONFIG` that turns the search off. */
export const NO_CONFIG = 'none';
/** The second path is where the manifests in deploy/ mount the config. */
const SYSTEM_FILES = ['/etc/cloudreap/config.yaml', '/etc/cloudreap/config/config.yaml'];

export interface FoundConfig {
  path: string;
  source: 'variable' | 'current-folder' | 'user' | 'system';
}

/** Returns the configs that exist, in order of precedence. Only the first one is used. */
export function findConfigs(surroundings: Surroundings): FoundConfig[] {
  const named = surroundings.env.CLOUDREAP_CONFIG;
  if (named === NO_CONFIG) return [];
  // A missing file is reported when it is read. Falling back to another config could drop keep rules.
  if (named) return [{ path: resolvePath(named, surroundings, 'CLOUDREAP_CONFIG'), source: 'variable' }];
  return listUsualPlaces(surroundings).filter(({ path }) => isPresent(path));
}

/**
 * The demo and the tests run commands in an environment that they made up, and must not see this machine's configs. Such
 * a run never looks in /etc, and looks nowhere unless it was given a home folder.
 */
export function listUsualPlaces(surroundings: Surroundings): FoundConfig[] {
  const { env, cwd } = surroundings;
  const isOwnEnvironment = env === process.env;
  if (!isOwnEnvironment && !env.HOME) return [];
  const { XDG_CONFIG_HOME: given = '' } = env;
  // The XDG specification says to ignore a relative path.
  const configHome = isAbsolute(given) ? given : resolvePath('~/.config', surroundings);
  return [
    { path: join(cwd, CONFIG_FILE_NAME), source: 'current-folder' },
    { path: join(configHome, 'cloudreap', 'config.yaml'), source: 'user' },
    ...(isOwnEnvironment ? SYSTEM_FILES : []).map((path): FoundConfig => ({ path, source: 'system' })),
  ];
}

/** A broken symlink counts as present, so that it is reported instead of its keep rules being dropped. */
export function isPresent(path: string): boolean {
  try {
    lstatSync(path);
    return true;
  } catch {
    return false;
  }
}
