import type { ResourceReport } from '../../core/report/describe.ts';
import { messageOf, startLifetime, untilAborted } from '../../plugin/index.ts';
import type { RoundOptions } from '../../engine/execute/rounds.ts';
import { type Origin, RunJournal } from '../../engine/journal.ts';
import type { SweepPorts } from './ports.ts';

export interface Journalled<Report> {
  report: Report;
  journalError?: string;
}

/** Journals a teardown or a prune, and each delete in it. A line that cannot be written stops the run before its next delete. */
export async function journalled<Report extends { resources: ResourceReport[]; outcome: string }>(
  what: 'teardown' | 'prune',
  { target, cluster, rule, ...details }: Pick<Origin, 'target' | 'cluster' | 'rule'> & Record<string, unknown>,
  ports: Pick<SweepPorts, 'journal' | 'flushJournal' | 'log'>,
  signal: AbortSignal,
  run: (options: Pick<RoundOptions, 'signal' | 'onEvent' | 'awaitJournal'>) => Promise<Report>,
): Promise<Journalled<Report>> {
  const life = startLifetime(signal);
  let journalError: string | undefined;
  const stop = (error: unknown): void => {
    journalError ??= messageOf(error);
    life.end(new Error(journalError));
  };
  const journal = new RunJournal(what, { target, cluster, command: 'sweep', rule }, (entry) => {
    try {
      ports.journal(entry);
    } catch (error) {
      stop(error);
    }
  });
  try {
    journal.start(details);
    if (journalError !== undefined) throw new Error(journalError);
    const report = await run({
      signal: life.signal,
      awaitJournal: () => untilAborted(ports.flushJournal().catch(stop), life.signal),
      onEvent(event): void {
        journal.record(event);
        if (event.type !== 'failed') return;
        ports.log.warn({ cluster, resource: event.resource.key, error: event.message }, 'could not remove');
      },
    });
    journal.end(report);
    return { report, journalError };
  } finally {
    life.end();
  }
}
