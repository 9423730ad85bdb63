import type { Plan } from '../core/plan/plan.ts';
import type { RemovalReport } from '../core/prune/report.ts';
import { isDeleteEvent } from '../engine/execute/open-deletes.ts';
import type { RunEvent, Start } from '../engine/execute/rounds.ts';
import { UsageError } from '../plugin/index.ts';
import { promptText } from '../report/plan/text.ts';
import { suspectsIn, suspectText } from '../report/wording.ts';
import type { Context } from './context.ts';
import { type Journal, startJournal } from './journal.ts';
import { showProgress } from './progress.ts';

export interface Consent {
  yes?: boolean;
  timeoutMs: number;
  /** Runs out at the time limit, counted from the start of the command. */
  signal: AbortSignal;
  /** Absent where no file would outlive the run. */
  journal?: Journal;
}

/** What a person has to type, and what that is. */
export interface Answer {
  what: string;
  wanted: string;
}

/** Fails early, before any login, where nobody could be asked. */
export function checkConsentPossible(context: Context, yes: boolean | undefined): void {
  if (!yes && !context.interactive) {
    throw new UsageError('there is no terminal to ask for consent; pass --yes to delete, or --dry-run to see the plan');
  }
}

/** Gets consent for a plan that was just made, and has it carried out with progress on stderr and a record in the journal. */
export async function withConsent<Current extends Pick<Plan, 'steps'>, Report extends RemovalReport>(
  context: Context,
  plan: Current,
  preview: () => RemovalReport,
  { yes, timeoutMs, signal, journal, what, wanted }: Consent & Answer,
  carryOut: (options: Start<Current>) => Promise<Report>,
): Promise<Report> {
  const shown = plan.steps.length ? preview() : undefined;
  const asks = shown && !yes;
  if (asks) {
    context.io.stderr.write(`${promptText(shown)}\n`);
    const answer = await context.ask(`Type ${what} (${wanted}) to go ahead: `);
    if (answer.trim() !== wanted) throw new UsageError(`that is not ${what}; nothing was changed`);
  } else if (shown) {
    // The ties that make them suspected are about to go, and a run that is killed prints no result.
    for (const suspect of suspectsIn(shown)) context.say(`staying: ${suspectText(suspect)}`);
  }
  const record = shown && journal && startJournal(context, journal, shown);
  const progress = showProgress(context);
  const onEvent = (event: RunEvent): void => {
    record?.onEvent(event);
    if (!isDeleteEvent(event)) progress.onEvent(event);
  };
  try {
    // A person may take long to answer, so the scan and the time limit start afresh after one has.
    const start = asks ? { signal: context.io.signal, shown: plan } : { signal, plan };
    const result = await carryOut({ ...start, timeoutMs, onEvent });
    record?.end(result);
    return result;
  } finally {
    progress.end();
  }
}
