// Gives a command that runs unattended one format for everything that it writes to stderr.
import type { Command } from 'commander';
import type { Context } from './context.ts';
import type { Io } from './io.ts';

/** Without `--log-format`, the format is text on a terminal and JSON anywhere else, such as in a pod. */
export function defaultToOneLogFormat(command: Command, { stderr }: Io): Command {
  return command.hook('preAction', () => {
    if (command.optsWithGlobals().logFormat !== undefined) return;
    // Any other source would be replaced by the program's own value, which is not set.
    command.setOptionValueWithSource('logFormat', stderr.isTTY ? 'text' : 'json', 'cli');
  });
}

/** Turns progress messages into log lines, so that they have a time and a level and obey `--log-level`. */
export function sendProgressToLog(context: Context): Context {
  return { ...context, say: (line, level = 'info') => context.log[level]({}, line) };
}
