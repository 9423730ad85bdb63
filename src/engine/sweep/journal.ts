import type { ResourceReport, TargetReport } from '../../core/plan/result.ts';
import { messageOf, startLifetime } from '../../plugin/index.ts';
import type { RoundOptions } from '../execute/rounds.ts';
import type { JournalEntry, SweepPorts } from './ports.ts';

export interface Journalled<Report> {
  report: Report;
  journalError?: string;
}

/** Journals a teardown or a prune, and each deletion in it. What cannot be journalled is not begun, or is stopped. */
export async function journalled<Report extends { resources: ResourceReport[]; outcome: string }>(
  what: 'teardown' | 'prune',
  { target, cluster, ...details }: { target: TargetReport; cluster: string; [detail: string]: unknown },
  ports: Pick<SweepPorts, 'journal' | 'log'>,
  signal: AbortSignal,
  run: (options: Pick<RoundOptions, 'signal' | 'onEvent'>) => Promise<Report>,
): Promise<Journalled<Report>> {
  ports.journal({ event: `${what}-started`, target, cluster, ...details });
  const life = startLifetime(signal);
  const recorded = new Set<string>();
  let journalError: string | undefined;
  const record = (event: JournalEntry['event'], more: object): void => {
    try {
      ports.journal({ event, target, cluster, ...more });
    } catch (error) {
      journalError = messageOf(error);
      life.end(new Error(journalError));
    }
  };
  const recordGone = ({ key, kind, id, name, verdict, evidence, state }: ResourceReport): void => {
    if (recorded.has(key) || (state !== 'deleted' && state !== 'detached')) return;
    recorded.add(key);
    record(state, { key, kind, id, name, verdict, evidence });
  };
  try {
    const report = await run({
      signal: life.signal,
      onEvent(event): void {
        if (event.type === 'removed') recordGone(event.resource);
        if (event.type !== 'failed') return;
        ports.log.warn({ cluster, resource: event.resource.key, error: event.message }, 'could not remove');
      },
    });
    // Some go with another resource, and show as gone only in the verifying scan.
    for (const resource of report.resources) recordGone(resource);
    record(`${what}-ended`, { outcome: report.outcome });
    return { report, journalError };
  } finally {
    life.end();
  }
}
