// `--help` loads this file, so it must not import any package.
import { messageOf, UsageError } from '../plugin/errors.ts';
import { sanitizeLine } from '../report/plain.ts';

/**
 * The mistakes in a config, one for each line. The lines are kept apart from the message, so that a line feed in the
 * file's own text can never start a line.
 */
export class ConfigError extends UsageError {
  readonly lines: readonly string[];

  constructor(lines: readonly string[]) {
    super(lines.map(sanitizeLine).join('\n'));
    this.lines = lines;
  }
}

export function listErrorLines(error: unknown): readonly string[] {
  return error instanceof ConfigError ? error.lines : [messageOf(error)];
}
