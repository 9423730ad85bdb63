import type { Journal, JournalEntry } from '../../engine/journal.ts';
import type { RunOptions } from '../../engine/run.ts';
import { messageOf } from '../../plugin/index.ts';
import type { SweepPorts } from './ports.ts';

/**
 * Returns the run options that record a sweep's run in the journal. If an entry cannot be written, the run stops and
 * the error is added to `errors`.
 */
export function recordInJournal(
  ports: Pick<SweepPorts, 'journal' | 'flushJournal' | 'log'>,
  origin: Omit<Journal['origin'], 'command'>,
  details: Journal['details'],
  errors: string[],
): Pick<RunOptions, 'journal' | 'onEvent'> {
  function fail(error: unknown): never {
    errors.push(messageOf(error));
    throw error;
  }
  function write(entry: JournalEntry): void {
    try {
      ports.journal(entry);
    } catch (error) {
      fail(error);
    }
  }
  return {
    journal: { origin: { command: 'sweep', ...origin }, details, write, flush: () => ports.flushJournal().catch(fail) },
    onEvent(event): void {
      if (event.type !== 'failed') return;
      const { cluster = origin.cluster, key } = event.resource;
      ports.log.warn({ cluster, resource: key, error: event.message }, 'could not delete a resource');
    },
  };
}
