// Runs the steps of one round in dependency order.
import { indexDependents, sortTopologically } from '../../core/plan/graph.ts';
import { getClusterFor, type Plan } from '../../core/plan/plan.ts';
import type { Step } from '../../core/plan/step.ts';
import { CloudError, type StepContext, untilAborted } from '../../plugin/index.ts';
import type { Target } from '../target.ts';
import { FreshCheck, type Recheck } from './fresh-check.ts';
import { computePriorities } from './priority.ts';
import type { DeleteObserver } from './send-delete.ts';
import { runStep, type StepEnd } from './step-runner.ts';

export interface Execution {
  target: Target;
  /** Plans the same scan again, for when the cloud turns out to need another order. */
  plan(): Plan;
  /** Selects the steps of a plan that may run now. A step that depends on an unselected step does not run either. */
  select(plan: Plan): Step[];
  recheck?: Recheck;
  observer?: DeleteObserver;
  signal: AbortSignal;
  onStepEnd(step: Step, end: StepEnd): void;
}

/**
 * Runs the selected steps. Every change to a cloud goes through this function. Each step starts as soon as its own
 * dependencies are confirmed done, and a failure stops only the steps that depend on it. It rejects as soon as the
 * signal aborts.
 */
export async function execute(execution: Execution): Promise<void> {
  const { target, signal } = execution;
  // A graph is never edited while it is walked. If the cloud reveals a quirk, a new walk takes over with a new plan,
  // and waits for the steps that are already running.
  const started = new Map<string, Promise<StepEnd>>();
  let check: FreshCheck | undefined;
  let knownQuirks: number;
  do {
    knownQuirks = target.quirks.size;
    const plan = execution.plan();
    check ??= new FreshCheck(target, plan, signal, execution.recheck);
    await untilAborted(walk(execution, plan, check, started), signal);
  } while (knownQuirks !== target.quirks.size);
  await untilAborted(Promise.all(started.values()), signal);
}

/**
 * Resolves when no step is running any more, or as soon as a step ends after a new quirk has made the plan outdated.
 */
function walk(
  { target, select, observer, signal, onStepEnd }: Execution,
  plan: Plan,
  check: FreshCheck,
  started: Map<string, Promise<StepEnd>>,
): Promise<void> {
  const quirks = target.quirks.size;
  const isCurrent = (): boolean => target.quirks.size === quirks;
  const steps = sortTopologically(select(plan));
  const plannedQuirks = new Set(target.quirks);
  const dependents = indexDependents(steps);
  const getPriority = computePriorities(steps, dependents, target.kinds);
  const waiting = new Map(steps.map((step) => [step, step.after.length]));
  const sending = new Set<Promise<unknown>>();

  async function run(step: Step): Promise<StepEnd> {
    if (step.action === 'wait') return { type: 'done' };
    const earlier = await started.get(step.id);
    if (earlier && earlier.type !== 'dropped') return earlier;
    const context = createStepContext(target, plan, step, check, plannedQuirks, signal);
    const end = await runStep({
      target,
      step,
      context,
      check,
      observer,
      sending,
      priority: getPriority(step),
      isCurrent,
    });
    onStepEnd(step, end);
    return end;
  }

  return new Promise((resolve, reject) => {
    let running = 0;
    const start = (ready: Step[]): void => {
      for (const step of ready.sort((a, b) => getPriority(b) - getPriority(a))) {
        running++;
        const end = run(step);
        started.set(step.id, end);
        end.then((result) => finish(step, result), reject);
      }
      if (!running || !isCurrent()) resolve();
    };
    const finish = (step: Step, end: StepEnd): void => {
      running--;
      const freed = letsOthersStart(step, end) && isCurrent() ? (dependents.get(step.id) ?? []) : [];
      for (const next of freed) waiting.set(next, (waiting.get(next) ?? 0) - 1);
      start(freed.filter((next) => waiting.get(next) === 0));
    };
    start(steps.filter((step) => !step.after.length));
  });
}

/**
 * If an optional step is called off, the steps that wait for it start too. The same check then stops them, so they use
 * up their tries together with it, and the report gives the reason for each.
 */
function letsOthersStart({ isOptional = false }: Step, end: StepEnd): boolean {
  if (end.type === 'done') return true;
  return isOptional && (end.type === 'failed' || (end.type === 'spared' && end.isCalledOff));
}

function createStepContext(
  target: Target,
  plan: Plan,
  step: Step,
  check: FreshCheck,
  quirks: ReadonlySet<string>,
  signal: AbortSignal,
): StepContext {
  const { removals, ownership } = plan;
  return {
    cluster: getClusterFor(plan, step.resource),
    quirks,
    signal,
    goes(key: string): boolean {
      const resource = ownership.inventory.get(key);
      return resource !== undefined && removals.has(resource);
    },
    judge: (read) => check.judge(step.resource, read),
    async wait(operation): Promise<void> {
      const ending = await target.deletions(target.kind(step.resource.kind)).watch(step.resource, signal, operation);
      if (ending !== 'gone') throw new CloudError('transient', `the change did not succeed: ${JSON.stringify(ending)}`);
    },
  };
}
