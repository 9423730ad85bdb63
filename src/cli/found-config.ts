// Decides how a command uses a config that --config did not name, and tells the user which file that is.
import type { Config } from '../config/config.ts';
import { ConfigError, listErrorLines } from '../config/config-error.ts';
import { CONFIG_FILE_NAME, findConfigs, type FoundConfig, NO_CONFIG } from '../config/find.ts';
import type { KeepRule } from '../core/keep.ts';
import { UsageError } from '../plugin/index.ts';
import type { Context } from './context.ts';
import { checkResultFiles } from './report-files.ts';

export interface ConfigFlags {
  config?: string;
  out?: string;
  savePlan?: string;
}

/**
 * Returns the config that applies if `--config` names none. It removes `--config none` from the flags, so that later
 * code never mistakes that word for a file.
 */
export async function findConfig(context: Context, flags: ConfigFlags): Promise<FoundConfig | undefined> {
  if (flags.config !== undefined) {
    if (flags.config === NO_CONFIG) flags.config = undefined;
    return undefined;
  }
  const [found, hidden] = findConfigs(context);
  if (!found) return undefined;
  await checkResultFiles(context, { config: found.path, out: flags.out }, {}, { '--save-plan': flags.savePlan });
  if (hidden && found.source === 'current-folder')
    context.say(`Warning: ${found.path} takes precedence over ${hidden.path}, whose keep rules do not apply`);
  return found;
}

/** Loads the whole config, and sets `flags.config`, so that suggested commands name the file. */
export async function loadFoundConfig(context: Context, flags: ConfigFlags, found: FoundConfig): Promise<Config> {
  const { loadConfig } = await import('../config/config.ts');
  const isUntrusted = found.source === 'current-folder';
  const config = await explainFailure(found, loadConfig(nameFile(found), context, { isUntrusted }));
  context.say(`Using the config ${found.path}`);
  flags.config = found.path;
  return config;
}

/** Loads only the keep rules. `chooser` is the flag, file or variable that chose the cloud instead of the config. */
export async function loadFoundKeepRules(context: Context, found: FoundConfig, chooser: string): Promise<KeepRule[]> {
  const { loadKeepRules } = await import('../config/config.ts');
  const keep = await explainFailure(found, loadKeepRules(nameFile(found), context));
  context.say(`Using only the keep rules of ${found.path}, because ${chooser} chooses the cloud`);
  return keep;
}

function nameFile({ path, source }: FoundConfig): string {
  return source === 'current-folder' ? CONFIG_FILE_NAME : path;
}

/** The user did not name the file, so an error has to say why it was read and how to do without it. */
async function explainFailure<Result>({ path, source }: FoundConfig, loading: Promise<Result>): Promise<Result> {
  try {
    return await loading;
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    const origin = source === 'variable' ? `CLOUDREAP_CONFIG names ${path}` : `the config was found at ${path}`;
    throw new ConfigError(listErrorLines(error), `${origin}. To run without a config, use --config ${NO_CONFIG}`);
  }
}
