// Shows a run to the user: the approval prompt, the warnings and the progress.
import type { Report } from '../core/reports/model.ts';
import { toSentence } from '../core/words.ts';
import type { Operation } from '../engine/operation.ts';
import { type Run, runOperation, type RunOptions } from '../engine/run.ts';
import { Target } from '../engine/target.ts';
import { UsageError } from '../plugin/index.ts';
import type { Layout } from '../report/layout.ts';
import { listSuspects, formatSuspect } from '../report/plan/entries.ts';
import { formatPrompt } from '../report/plan/text.ts';
import { findWords } from '../report/plan/words.ts';
import { type Context, findWidth } from './context.ts';
import { type ProgressView, showProgress } from './progress.ts';

/** Fails before any login if the run needs approval and there is no terminal to ask on. */
export function checkConsentPossible(context: Context, yes: boolean | undefined): void {
  if (!yes && !context.interactive) {
    throw new UsageError(
      'there is no terminal at which to ask for confirmation. Use --yes to delete, or --dry-run to see the plan',
    );
  }
}

/** Runs an operation with its progress on stderr. With `asks`, a person has to approve the plan first. */
export async function runAttended<Request>(
  context: Context,
  target: Target,
  operation: Operation<Request>,
  request: Request,
  { asks, verbose, ...options }: RunOptions & { asks: boolean; verbose?: boolean },
): Promise<Run<Request>> {
  let progress: ProgressView | undefined;
  const startProgress = (preview: Report): void => {
    if (!findWords(preview).tagHeadings) progress = showProgress(context, preview);
  };
  async function confirm(preview: Report): Promise<void> {
    await askForConsent(context, preview, { verbose, width: findWidth(context.io.stderr, context.env) });
    startProgress(preview);
  }
  function announce(preview: Report, warnings: readonly string[]): void {
    // Without a prompt no plan is shown, so the warnings are printed now. The result would come too late for anyone to
    // interrupt the run, and a run that is killed prints no result at all.
    for (const warning of warnings) context.say(toSentence(warning));
    for (const suspect of listSuspects(preview)) context.say(`Not deleting: ${formatSuspect(suspect)}`);
    startProgress(preview);
  }
  try {
    return await runOperation(target, operation, request, {
      ...options,
      signal: context.io.signal,
      confirm: asks ? confirm : undefined,
      announce,
      onEvent: (event) => progress?.onEvent(event),
    });
  } finally {
    progress?.end();
  }
}

async function askForConsent(context: Context, preview: Report, layout: Layout): Promise<void> {
  const { what, wanted } = chooseAnswer(preview);
  context.writeToStderr(`${formatPrompt(preview, layout)}\n`);
  const answer = await context.ask(`Type ${what === wanted ? what : `${what} (${wanted})`} to go ahead: `);
  if (answer.trim() !== wanted) throw new UsageError(`you did not type ${what}, so nothing was changed`);
}

/** To approve a deletion, a person must type something that shows which plan they have read. */
function chooseAnswer(preview: Report): { what: string; wanted: string } {
  const { command, scope, clusters, tags, cluster } = preview;
  if (findWords(preview).tagHeadings) return { what: 'yes', wanted: 'yes' };
  if (scope)
    return {
      what: `the name of ${scope.names.length > 1 ? 'each' : 'the'} ${scope.type}`,
      wanted: scope.names.join(' ').trim(),
    };
  if (clusters) return { what: 'the number of clusters', wanted: `${clusters.length}` };
  if (tags) return { what: tags.length > 1 ? 'the tags' : 'the tag', wanted: tags.join(' ').trim() };
  return cluster ? { what: 'the cluster id', wanted: cluster } : { what: 'the word', wanted: command };
}
