import { formatName } from '../core/inventory.ts';
import type { Wording } from '../core/phrase.ts';
import { describeSubject, isTeardown, type Plan } from '../core/plan/plan.ts';
import type { Step } from '../core/plan/step.ts';
import { describeResource } from '../core/reports/describe.ts';
import type { TargetReport } from '../core/reports/fields.ts';
import type { Entry, Report } from '../core/reports/model.ts';
import { concludeWith } from '../core/reports/outcome.ts';
import { pluralize } from '../core/words.ts';
import { groupBy, type Resource, UsageError } from '../plugin/index.ts';
import { Target } from './target.ts';

/** The part of a saved plan that limits a run. */
export interface SavedList {
  createdAt: string;
  target: TargetReport;
  /**
   * The entries whose state is `planned` are approved. In a plan for several clusters, each entry names its cluster.
   */
  resources: readonly Entry[];
}

/** What a saved plan approves, and how the cloud has drifted from it since. */
export class ApprovedList {
  readonly #saved: SavedList;
  readonly #listed: ReadonlySet<string>;
  readonly #planned: readonly Entry[];
  readonly #plannedByCluster: ReadonlyMap<string | undefined, Entry[]>;
  readonly #plannedKeys: ReadonlySet<string>;

  constructor(saved: SavedList) {
    this.#saved = saved;
    this.#listed = new Set(saved.resources.map(({ key }) => key));
    this.#planned = saved.resources.filter(({ state }) => state === 'planned');
    this.#plannedByCluster = groupBy(this.#planned, ({ cluster }) => cluster);
    this.#plannedKeys = new Set(this.#planned.map(({ key }) => key));
  }

  /** Lists the keys that may be removed for this cluster. Without a cluster, it lists all approved keys. */
  listKeys(cluster?: string): Set<string> {
    return new Set(this.#listPlanned(cluster).map(({ key }) => key));
  }

  /** Throws if the login reached another project, subscription or vCenter than the plan was made for. */
  checkTarget({ description: reached }: Target): void {
    const planned = this.#saved.target;
    if (reached.provider === planned.provider && reached.id === planned.id) return;
    throw new UsageError(
      `the plan is for ${planned.label} (${planned.id}), but this login reached ${reached.label} (${reached.id}). Nothing was changed. Log in to the plan's target, or save a new plan`,
    );
  }

  /**
   * Throws if a plan removes an unapproved resource. Each planner obeys the list itself, so that it can say what else
   * has to wait. This is a safety net for a planner that does not.
   */
  checkPlans(plans: readonly Plan[]): void {
    const isUnapproved = ({ action, resource }: Step): boolean =>
      action === 'remove' && !resource.automatic && !this.#plannedKeys.has(resource.key);
    const step = plans.flatMap(({ steps }) => steps).find(isUnapproved);
    if (step) throw new Error(`${formatName(step.resource)} is not in the saved plan, and must not be deleted`);
  }

  /**
   * Adds the drift to a group's report: approved resources that are now skipped, and new resources that the saved plan
   * lacks. `plan` is the plan for the first scan. Among several groups, each answers only for its own cluster's entries.
   */
  addDrift(report: Report, plan: Plan, wording: Wording, isOneOfSeveral: boolean): Report {
    if (plan.refusal) return report;
    const { inventory } = plan.ownership;
    const entries = new Map(report.resources.map((entry) => [entry.key, entry]));
    const notes = [...report.notes];
    const planned = isOneOfSeveral
      ? this.#plannedByCluster.get(plan.cluster || undefined)
      : this.#listPlanned(plan.cluster);
    for (const { key } of planned ?? []) {
      const resource = inventory.get(key);
      const reason = resource && explainSkip(plan, resource, entries.get(key));
      if (!resource || reason === undefined) continue;
      notes.push(`${formatName(resource)} is in the saved plan, but was skipped because ${reason}`);
      if (!entries.has(key) && isTeardown(plan)) entries.set(key, describeResource(plan, resource, wording));
    }
    const resources = [...entries.values()];
    // A teardown is complete only if it deletes everything. A prune may leave new resources to the next prune.
    const isNew = ({ key, state }: Entry): boolean =>
      !this.#listed.has(key) && (state === 'held' || (state === 'blocked' && !inventory.get(key)?.automatic));
    const grown = isTeardown(plan) ? report.resources.filter(isNew).length : 0;
    if (!grown) return { ...report, notes, resources };
    notes.push(
      `the cluster has ${pluralize(grown, 'new resource')} since the plan was saved at ${this.#saved.createdAt}. Save a new plan and apply it`,
    );
    return { ...report, ...concludeWith('incomplete'), notes, resources };
  }

  #listPlanned(cluster: string | undefined): readonly Entry[] {
    if (!cluster) return this.#planned;
    return [...(this.#plannedByCluster.get(undefined) ?? []), ...(this.#plannedByCluster.get(cluster) ?? [])];
  }
}

/** Explains why an approved resource is no longer to be deleted. Returns undefined if it still is. */
function explainSkip(plan: Plan, resource: Resource, entry: Entry | undefined): string | undefined {
  const { ownership, cluster } = plan;
  const changed = `it is no longer ${describeSubject(plan)}`;
  if (!isTeardown(plan)) {
    const isSkipped = !entry || entry.state === 'stays';
    return isSkipped ? (entry?.reason ?? changed) : undefined;
  }
  if (!ownership.owns(cluster, resource)) return changed;
  const keep = ownership.findKeep(resource);
  return keep && `it ${keep.reason}`;
}
