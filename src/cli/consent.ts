import type { Plan } from '../core/plan/plan.ts';
import type { RemovalReport } from '../core/prune/report.ts';
import type { Start } from '../engine/execute/rounds.ts';
import { UsageError } from '../plugin/index.ts';
import { removalText } from '../report/plan/text.ts';
import { suspectsIn, suspectText } from '../report/wording.ts';
import type { Context } from './context.ts';
import { showProgress } from './progress.ts';

export interface Consent {
  yes?: boolean;
  timeoutMs: number;
  /** Runs out at the time limit, counted from the start of the command. */
  signal: AbortSignal;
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

/** Gets consent for a plan that was just made, and has it carried out with progress on stderr. */
export async function withConsent<Current extends Pick<Plan, 'steps'>, Report>(
  context: Context,
  plan: Current,
  preview: () => RemovalReport,
  { yes, timeoutMs, signal, what, wanted }: Consent & Answer,
  carryOut: (options: Start<Current>) => Promise<Report>,
): Promise<Report> {
  const asks = !yes && plan.steps.length > 0;
  if (asks) {
    context.io.stderr.write(`${removalText(preview())}\n`);
    const answer = await context.ask(`Type ${what} (${wanted}) to go ahead: `);
    if (answer.trim() !== wanted) throw new UsageError(`that is not ${what}; nothing was changed`);
  }
  if (!asks && plan.steps.length) {
    // The ties that make them suspected are about to go, and a run that is killed prints no result.
    for (const suspect of suspectsIn(preview())) context.say(`staying: ${suspectText(suspect)}`);
  }
  const progress = showProgress(context);
  try {
    // A person may take long to answer, so the scan and the time limit start afresh after one has.
    const start = asks ? { signal: context.io.signal, shown: plan } : { signal, plan };
    return await carryOut({ ...start, timeoutMs, onEvent: progress.onEvent });
  } finally {
    progress.end();
  }
}
