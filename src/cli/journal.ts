import { isPrune, partsOf, type RemovalReport } from '../core/prune/report.ts';
import type { DestroyEvent } from '../engine/execute/rounds.ts';
import { type JournalEntry, RunJournal } from '../engine/journal.ts';
import { appendToJournal } from '../journal/append.ts';
import { messageOf } from '../plugin/index.ts';
import { inState } from '../report/wording.ts';
import type { Context } from './context.ts';

/** Which command records its removals, and where. */
export interface Journal {
  command: 'destroy' | 'apply' | 'prune';
  file: string;
}

export interface JournalledRun {
  onEvent(event: DestroyEvent): void;
  end(result: RemovalReport): void;
}

/** Unlike a sweep, a person's command goes on when the journal cannot be written, since its result is in front of them. */
export function startJournal({ log, env }: Context, { command, file }: Journal, plan: RemovalReport): JournalledRun {
  let hasFailed = false;
  const write = (entry: JournalEntry): void => {
    try {
      appendToJournal(file, entry);
    } catch (error) {
      if (!hasFailed) log.warn({ error: messageOf(error) }, 'history will lack some or all of this run');
      hasFailed = true;
    }
  };
  const runs = new Map<string | undefined, RunJournal>();
  const what = isPrune(plan) ? 'prune' : 'teardown';
  for (const part of partsOf(plan)) {
    const tags = 'tags' in part ? part.tags : undefined;
    const origin = { target: part.target, cluster: part.cluster ?? '', command, user: env.USER || undefined, tags };
    write({ event: `${what}-started`, ...origin, planned: inState(part, 'planned').map(({ key }) => key) });
    runs.set(part.cluster, new RunJournal(what, origin, write));
  }
  return {
    onEvent(event): void {
      if (event.type === 'removed') runs.get(event.cluster ?? plan.cluster)?.removed(event.resource);
    },
    end(result): void {
      for (const part of partsOf(result)) runs.get(part.cluster)?.ended(part);
    },
  };
}
