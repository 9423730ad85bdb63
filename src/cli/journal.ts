import { randomUUID } from 'node:crypto';
import { isPrune, partsOf, type RemovalReport } from '../core/prune/report.ts';
import type { ReprieveReport, Wish } from '../core/protect/candidates.ts';
import type { RunEvent } from '../engine/execute/rounds.ts';
import { type JournalEntry, type Origin, RunJournal } from '../engine/journal.ts';
import { appendToJournal } from '../journal/append.ts';
import { messageOf, UsageError } from '../plugin/index.ts';
import { inState } from '../report/wording.ts';
import type { Context } from './context.ts';

/** Which command records its removals, and where. */
export interface Journal {
  command: 'destroy' | 'apply' | 'prune';
  file: string;
}

export interface JournalledRun {
  onEvent(event: RunEvent): void;
  end(result: RemovalReport): void;
}

/** Unlike a sweep, a person's command goes on when the journal cannot be written, since its result is in front of them. */
function openJournal({ log, env }: Context, file: string): (entry: JournalEntry) => void {
  let hasFailed = false;
  return (entry) => {
    try {
      appendToJournal(file, { ...entry, user: env.USER || undefined });
    } catch (error) {
      if (!hasFailed) log.warn({ error: messageOf(error) }, 'history will lack some or all of this run');
      hasFailed = true;
    }
  };
}

export function startJournal(context: Context, { command, file }: Journal, plan: RemovalReport): JournalledRun {
  const write = openJournal(context, file);
  const runs = new Map<string | undefined, RunJournal>();
  const what = isPrune(plan) ? 'prune' : 'teardown';
  for (const part of partsOf(plan)) {
    const tags = 'tags' in part ? part.tags : undefined;
    const run = new RunJournal(what, { target: part.target, cluster: part.cluster ?? '', command, tags }, write);
    run.start({ planned: inState(part, 'planned').map(({ key }) => key) });
    runs.set(part.cluster, run);
  }
  return {
    onEvent(event): void {
      runs.get(event.cluster ?? plan.cluster)?.record(event);
    },
    end(result): void {
      for (const part of partsOf(result)) runs.get(part.cluster)?.end(part);
    },
  };
}

/** Records a `keep`, `unkeep` or `extend` before it changes anything, and then its outcome. */
export async function journalProtection(
  context: Context,
  { file, target, cluster, wish }: Pick<Origin, 'target' | 'cluster'> & { file: string; wish: Wish },
  change: () => Promise<ReprieveReport>,
): Promise<ReprieveReport> {
  const write = openJournal(context, file);
  const until = wish.command === 'extend' ? new Date(wish.until).toISOString() : undefined;
  const origin = { target, cluster, command: wish.command, run: randomUUID(), until };
  write({ event: 'protection-requested', ...origin });
  try {
    const report = await change();
    write({ event: 'protection-result', ...origin, outcome: report.outcome });
    return report;
  } catch (error) {
    // Only a usage error is sure to come before any change. After another, the request stays unconfirmed.
    if (error instanceof UsageError) write({ event: 'protection-result', ...origin, outcome: 'refused' });
    throw error;
  }
}
