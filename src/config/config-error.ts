// `--help` loads this file, so it must not import any package.
import { messageOf, UsageError } from '../plugin/errors.ts';
import { sanitizeLine } from '../report/plain.ts';

/**
 * The mistakes in a config, one for each line. The lines are kept apart from the message, so that a line feed in the
 * file's own text can never start a line.
 */
export class ConfigError extends UsageError {
  readonly problems: readonly string[];
  /** A last line, which is advice and not a further mistake. */
  readonly hint?: string;

  constructor(problems: readonly string[], hint?: string) {
    super([...problems, ...(hint ? [hint] : [])].map(sanitizeLine).join('\n'));
    this.problems = problems;
    this.hint = hint;
  }
}

export function listErrorLines(error: unknown): readonly string[] {
  if (!(error instanceof ConfigError)) return [messageOf(error)];
  return error.hint ? [...error.problems, error.hint] : error.problems;
}
