// Checks the cluster ids that are given as arguments, as in `cloudreap destroy ID`. Any stray word on a command line
// becomes such an argument, so they get more checks than the values of `--cluster-id` do.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { checkSingleId } from '../operations/input.ts';
import { UsageError } from '../plugin/index.ts';
import { isFileContent } from '../plugin/kit/paths.ts';
import type { Context } from './context.ts';

/** What openshift-install accepts after `destroy`. */
const INSTALLER_WORDS = ['cluster', 'bootstrap'];
/** `--yes false` and `--delete-retained no` would otherwise turn the flag on and name one more cluster. */
const BOOLEAN_WORD = /^(true|false|yes|no|on|off|0|1)$/i;

/** Returns the ids. `flagged` holds the values of `--cluster-id`, which cannot be combined with arguments. */
export function chooseClusterIds(context: Context, args: readonly string[], flagged: readonly string[] = []): string[] {
  for (const word of args) checkClusterArgument(context, word);
  // This is also what `--cluster-id ci-*` or `--cluster-id $IDS` looks like after the shell has expanded it.
  if (args.length && flagged.length) {
    throw new UsageError(
      `the argument "${args[0]}" cannot be combined with --cluster-id. Give cluster ids either as arguments or with --cluster-id`,
    );
  }
  return [...new Set([...args, ...flagged])];
}

/** Like `chooseClusterIds`, for a command that works on one cluster, or on all if none is named. */
export function chooseClusterId(context: Context, args: readonly string[], flagged?: string): string | undefined {
  return chooseClusterIds(context, args, flagged === undefined ? [] : [flagged])[0];
}

function checkClusterArgument({ cwd }: Context, word: string): void {
  if (isFileContent(word))
    throw new UsageError(
      "an argument looks like a file's content, and is not shown because it may be secret. If it is a cluster id, give it with --cluster-id",
    );
  checkSingleId(word);
  const problem = findDoubt(word, cwd);
  if (problem !== undefined)
    throw new UsageError(`the argument "${word}" ${problem}. If it really is a cluster id, give it with --cluster-id`);
}

function findDoubt(word: string, cwd: string): string | undefined {
  if (INSTALLER_WORDS.includes(word)) return 'is a subcommand of openshift-install, so it is not used as a cluster id';
  if (BOOLEAN_WORD.test(word)) return 'looks like the value of a flag, but flags such as --yes and --dry-run take none';
  if (/[/\\]/.test(word) || existsSync(resolve(cwd, word)))
    return 'names a file or folder, so it may be the result of a shell wildcard or a missing flag';
  return undefined;
}
