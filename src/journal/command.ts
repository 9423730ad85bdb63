import type { Journal } from '../engine/journal.ts';
import { messageOf } from '../plugin/index.ts';
import type { Runtime } from '../targets/runtime.ts';
import { appendToJournal } from './append.ts';

/**
 * Opens the journal for a command or a library call. Unlike a sweep, such a run continues when a line cannot be
 * written, because its caller still gets the result.
 */
export function openCommandJournal({ log, env }: Pick<Runtime, 'log' | 'env'>, command: string, file: string): Journal {
  let hasFailed = false;
  return {
    origin: { command },
    write(entry): void {
      try {
        // Cron sets only LOGNAME, and Windows only USERNAME.
        appendToJournal(file, { ...entry, user: env.USER || env.LOGNAME || env.USERNAME || undefined });
      } catch (error) {
        if (!hasFailed)
          log.warn(
            { error: messageOf(error) },
            'could not write the journal, so history will not show all of this run',
          );
        hasFailed = true;
      }
    },
  };
}
