// The pipeline of every command that changes a cloud: scan, plan, approve, execute, verify and journal.
import { InventoryIndex } from '../core/inventory.ts';
import { mayBeFreed, type Plan } from '../core/plan/plan.ts';
import type { Report } from '../core/reports/model.ts';
import { withLifetime } from '../plugin/index.ts';
import { ApprovedList } from './approved-list.ts';
import { type DestroyEvent, isDeleteEvent } from './execute/events.ts';
import { Rendezvous } from './execute/rendezvous.ts';
import { type Ending, Rounds } from './execute/rounds.ts';
import { type Journal, RunJournal } from './journal.ts';
import type { Group, Operation, Readers, RunPlan } from './operation.ts';
import { Reporter } from './reporter.ts';
import { Target } from './target.ts';

export const DEFAULT_TIMEOUT_MS = 30 * 60_000;

export interface RunOptions extends Readers {
  /** Stops the run. */
  signal?: AbortSignal;
  timeoutMs?: number;
  /** Use this if the time limit already began with the login. It must also abort when `signal` does. */
  deadline?: AbortSignal;
  dryRun?: boolean;
  /** A scan that the caller has just made, which saves the first one. */
  inventory?: InventoryIndex;
  /** The saved plan that is being applied. */
  approved?: ApprovedList;
  journal?: Journal;
  /** Is called with the first plan, also in a dry run. If it rejects, nothing is changed. */
  review?(plan: RunPlan): Promise<void>;
  /** Asks a person, and rejects unless they agree. It is called only if there is something to do. */
  confirm?(preview: Report): Promise<void>;
  /** Is called instead of `confirm` when nobody is asked, to say what is about to be done. */
  announce?(preview: Report, warnings: string[]): void;
  onEvent?(event: DestroyEvent): void;
}

export interface Run<Request> {
  report: Report;
  plan: RunPlan<Request>;
  /** For each group, the plan for the last scan that it made. */
  lastPlans: Plan[];
}

/** Runs an operation. It rejects only before the first change. After that, whatever goes wrong is in the report. */
export async function runOperation<Request>(
  target: Target,
  operation: Operation<Request>,
  asked: Request,
  options: RunOptions = {},
): Promise<Run<Request>> {
  operation.check?.(asked);
  const request = operation.prepare?.(target, asked) ?? asked;
  const { signal, deadline = signal, timeoutMs = DEFAULT_TIMEOUT_MS, dryRun, approved } = options;
  approved?.checkTarget(target);
  const journal = new RunJournal(target, operation.journal, dryRun ? undefined : options.journal);
  const withTimeLimit = <Result>(
    parent: AbortSignal | undefined,
    work: (life: AbortSignal) => Promise<Result>,
  ): Promise<Result> => withLifetime(journal.guard(parent), timeoutMs, work);

  return journal.recordRequest(request, () =>
    withTimeLimit(deadline, async (life) => {
      const { sources, kubeconfigs, readRoots, inventory = await target.scan(life) } = options;
      const plan = await operation.plan(
        { target, inventory, signal: life, sources, kubeconfigs, readRoots, approved },
        request,
      );
      approved?.checkPlans(plan.groups.map((group) => group.plan));
      await options.review?.(plan);

      const reporter = new Reporter(target, operation, plan, approved);
      const preview = reporter.describePlan();
      if (dryRun)
        return { report: reporter.conclude(preview), plan, lastPlans: plan.groups.map((group) => group.plan) };

      const wasAsked = await approve(target, plan, preview, options);
      const hasConsent = wasAsked || !options.confirm;
      const execution = { target, plan, preview, journal, approved, hasConsent, onEvent: options.onEvent };
      // A person may take long to answer, so the scan and the time limit start afresh after one has.
      const endings = await (wasAsked
        ? withTimeLimit(signal, async (afresh) =>
            executeGroups(execution, await replanAll(target, plan, afresh), afresh),
          )
        : executeGroups(
            execution,
            plan.groups.map((group) => group.plan),
            life,
          ));
      const result = reporter.describeResult(endings);
      journal.recordEnd(
        result,
        endings.some(({ run }) => run.stopped !== undefined),
      );
      return { report: reporter.conclude(result), plan, lastPlans: endings.map((ending) => ending.plan) };
    }),
  );
}

/** Asks for consent or announces the plan, if the plan has any step. Resolves to whether a person was asked. */
async function approve(
  target: Target,
  { groups, selection }: RunPlan,
  preview: Report,
  options: RunOptions,
): Promise<boolean> {
  if (!groups.some(({ plan }) => plan.steps.length)) return false;
  if (options.confirm) {
    await options.confirm(preview);
    return true;
  }
  const listWarnings = (group: Group): string[] =>
    (group.listWarnings?.() ?? []).map(
      (warning) => `${selection ? `${group.plan.cluster}: ` : ''}${target.wording.say(warning)}`,
    );
  options.announce?.(preview, groups.flatMap(listWarnings));
  return false;
}

async function replanAll(target: Target, { groups }: RunPlan, signal: AbortSignal): Promise<Plan[]> {
  const inventory = await target.scan(signal);
  return Promise.all(groups.map((group) => group.replan(inventory, signal)));
}

interface Execution extends Pick<RunOptions, 'approved' | 'onEvent'> {
  target: Target;
  plan: RunPlan;
  preview: Report;
  journal: RunJournal<never>;
  hasConsent: boolean;
}

/**
 * Runs the groups concurrently, each in rounds until a fresh scan verifies it. `firstPlans` has a plan for each group.
 */
function executeGroups(execution: Execution, firstPlans: readonly Plan[], signal: AbortSignal): Promise<Ending[]> {
  const { target, plan, preview, journal, approved, hasConsent, onEvent } = execution;
  journal.recordStart(preview);
  const rendezvous = new Rendezvous(plan.groups.length);

  function executeGroup(group: Group, index: number): Promise<Ending> {
    const { cluster } = group.plan;
    const rounds = new Rounds(target, group, firstPlans[index] as Plan, {
      signal,
      approved,
      hasConsent,
      awaitJournal: () => journal.flush(signal),
      awaitOthers: async (latest) => mayBeFreed(latest) && rendezvous.wait(index),
      onEvent(event): void {
        journal.recordEvent(cluster, event);
        if (event.type === 'removed') rendezvous.noteRemoval(index);
        if (!isDeleteEvent(event)) onEvent?.(plan.selection && cluster ? { ...event, cluster } : event);
      },
    });
    return rounds.run().finally(() => rendezvous.leave());
  }

  return Promise.all(plan.groups.map(executeGroup));
}
