import type { ResourceReport } from '../../core/plan/result.ts';
import { messageOf, startLifetime } from '../../plugin/index.ts';
import type { RoundOptions } from '../execute/rounds.ts';
import { type Origin, RunJournal } from '../journal.ts';
import type { SweepPorts } from './ports.ts';

export interface Journalled<Report> {
  report: Report;
  journalError?: string;
}

/** Journals a teardown or a prune, and each deletion in it. What cannot be journalled is not begun, or is stopped. */
export async function journalled<Report extends { resources: ResourceReport[]; outcome: string }>(
  what: 'teardown' | 'prune',
  { target, cluster, rule, ...details }: Pick<Origin, 'target' | 'cluster' | 'rule'> & Record<string, unknown>,
  ports: Pick<SweepPorts, 'journal' | 'log'>,
  signal: AbortSignal,
  run: (options: Pick<RoundOptions, 'signal' | 'onEvent'>) => Promise<Report>,
): Promise<Journalled<Report>> {
  const origin = { target, cluster, command: 'sweep', rule };
  ports.journal({ event: `${what}-started`, ...origin, ...details });
  const life = startLifetime(signal);
  let journalError: string | undefined;
  const journal = new RunJournal(what, origin, (entry) => {
    try {
      ports.journal(entry);
    } catch (error) {
      journalError = messageOf(error);
      life.end(new Error(journalError));
    }
  });
  try {
    const report = await run({
      signal: life.signal,
      onEvent(event): void {
        if (event.type === 'removed') journal.removed(event.resource);
        if (event.type !== 'failed') return;
        ports.log.warn({ cluster, resource: event.resource.key, error: event.message }, 'could not remove');
      },
    });
    journal.ended(report);
    return { report, journalError };
  } finally {
    life.end();
  }
}
