import { addPrices } from '../core/cost/plan.ts';
import type { Plan } from '../core/plan/plan.ts';
import { describeRefusal } from '../core/plan/refusal.ts';
import { combineReports } from '../core/reports/combine.ts';
import { listEntries } from '../core/reports/describe.ts';
import type { Entry, Report } from '../core/reports/model.ts';
import { concludeRun } from '../core/reports/outcome.ts';
import type { Resource } from '../plugin/index.ts';
import { ApprovedList } from './approved-list.ts';
import type { Ending } from './execute/rounds.ts';
import type { Group, Operation, RunPlan } from './operation.ts';
import { Target } from './target.ts';

/** Builds the reports of one run: one for each group, and one for the whole if there may be several. */
export class Reporter {
  readonly #target: Target;
  readonly #operation: Pick<Operation<unknown>, 'name' | 'success'>;
  readonly #plan: RunPlan;
  readonly #approved: ApprovedList | undefined;

  constructor(
    target: Target,
    operation: Pick<Operation<unknown>, 'name' | 'success'>,
    plan: RunPlan,
    approved?: ApprovedList,
  ) {
    this.#target = target;
    this.#operation = operation;
    this.#plan = plan;
    this.#approved = approved;
  }

  describePlan(): Report {
    return this.#combine(
      'plan',
      this.#plan.groups.map((group) => this.#describeGroup(group)),
    );
  }

  /** Builds the report of a run that was carried out. `endings` has one entry for each group. */
  describeResult(endings: readonly Ending[]): Report {
    return this.#combine(
      'result',
      this.#plan.groups.map((group, index) => this.#describeGroup(group, endings[index])),
    );
  }

  conclude(report: Report): Report {
    return this.#plan.conclude?.(report) ?? report;
  }

  #describeGroup(group: Group, ending?: Ending): Report {
    const { description, userMarks, skipped, wording, prices } = this.#target;
    const forecast = group.forecast ?? group.plan;
    const plan = ending?.plan ?? forecast;
    const { inventory } = plan.ownership;
    const resources = ending ? flagUnplanned(ending.resources, forecast) : listEntries(plan, wording);
    const gaps = [...(plan.gaps ?? inventory.gaps)];
    const stopped = ending?.run.stopped;
    const success = ending ? this.#operation.success : 'planned';
    const notes = [
      ...(plan.refusal ? [describeRefusal(plan.refusal)] : []),
      ...(group.listNotes?.(plan) ?? []),
      ...(stopped === undefined ? [] : [`the run stopped before a scan could verify it: ${stopped}`]),
      ...inventory.listWarningNotes(),
    ];
    const report: Report = {
      schemaVersion: 1,
      type: ending ? 'result' : 'plan',
      command: this.#operation.name,
      cluster: plan.cluster || undefined,
      tags: userMarks.tags?.slice(),
      target: description,
      ...concludeRun(plan, resources, { success, isUnfinished: stopped !== undefined || gaps.length > 0 }),
      scanned: [...inventory.scanned],
      skipped: [...skipped],
      gaps,
      notes: notes.map((note) => wording.say(note)),
      refusal: plan.refusal && wording.say(describeRefusal(plan.refusal)),
      resources,
    };
    const annotated = group.annotate?.(report, plan, ending?.run) ?? report;
    const isOneOfSeveral = this.#plan.selection !== undefined;
    const whole = this.#approved?.addDrift(annotated, forecast, wording, isOneOfSeveral) ?? annotated;
    // What has been deleted is only in the first scan.
    const findResource = (key: string): Resource | undefined =>
      inventory.get(key) ?? forecast.ownership.inventory.get(key);
    return prices && !plan.tags ? addPrices(whole, prices, findResource) : whole;
  }

  #combine(type: Report['type'], parts: Report[]): Report {
    const { selection } = this.#plan;
    if (!selection) return parts[0] as Report;
    const { description, skipped, wording } = this.#target;
    const { inventory, passedOver, gaps, isIncomplete, scope } = selection;
    const notes = [...selection.notes.map((note) => wording.say(note)), ...inventory.listWarningNotes()];
    const coverage = { scanned: [...inventory.scanned], skipped: [...skipped], gaps };
    const shared = { type, command: this.#operation.name, target: description, scope, ...coverage, notes, passedOver };
    return combineReports(shared, parts, isIncomplete);
  }
}

/** Flags the deletions that the first plan did not show, since a result lists only what differs from its plan. */
function flagUnplanned(entries: readonly Entry[], { removals }: Plan): Entry[] {
  const planned = new Set([...removals.keys()].map(({ key }) => key));
  return entries.map((entry) =>
    entry.state === 'deleted' && !planned.has(entry.key) ? { ...entry, unplanned: true } : entry,
  );
}
