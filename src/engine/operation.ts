// What a command has to supply to `runOperation`: a request, and a planner for it. The engine does everything else.
import { InventoryIndex } from '../core/inventory.ts';
import type { Phrase } from '../core/phrase.ts';
import type { StepOptions } from '../core/plan/order.ts';
import type { Plan } from '../core/plan/plan.ts';
import type { PassedOver, Report } from '../core/reports/model.ts';
import type { Gap } from '../plugin/index.ts';
import { ApprovedList } from './approved-list.ts';
import type { Recheck } from './execute/fresh-check.ts';
import type { Kubeconfig, ReadRoots } from './guards/ports.ts';
import { GuardSources } from './guards/sources.ts';
import type { JournalEvents } from './journal.ts';
import { Target } from './target.ts';

export interface Operation<Request> {
  /** The command's name, as reports and saved plans give it. */
  name: string;
  /** The outcome of a run that did all that it planned. */
  success: Report['outcome'];
  /** The journal's lines for a run's start and end. Without them, the run is not recorded. */
  journal?: JournalEvents<Request>;
  /**
   * What it reads beside the cloud.
   * - `guards`: the config's live sources and other targets, and what each cluster says to keep.
   * - `references`: every Kubernetes object that refers to a cloud resource.
   */
  reads?: 'guards' | 'references';
  /** Throws a `UsageError` if the request is wrong whatever the cloud holds. Callers use it before they log in. */
  check?(request: Request): void;
  /** Runs after the login and before the first scan. It returns the request, completed with what the target knows. */
  prepare?(target: Target, request: Request): Request;
  /** Decides what to do about the first scan. It sends no write. */
  plan(snapshot: Snapshot, request: Request): Promise<RunPlan<Request>>;
}

/** What the caller has opened for an operation's `reads`. */
export interface Readers {
  /** The config's sources of facts. Without them, the guards know only what the cloud shows. */
  sources?: GuardSources;
  /** The kubeconfigs that a teardown asks what to keep. */
  kubeconfigs?: readonly Kubeconfig[];
  readRoots?: ReadRoots;
}

/** The first scan of a run. */
export interface Snapshot extends Readers {
  target: Target;
  inventory: InventoryIndex;
  signal: AbortSignal;
  /** When a saved plan is applied: the only resources that may be removed. */
  approved?: ApprovedList;
}

export interface RunPlan<Request = unknown> {
  /** The groups run concurrently. A run for one cluster has one group. */
  groups: readonly Group[];
  /** If this is set, the report lists each group separately. Otherwise there must be exactly one group. */
  selection?: ClusterSelection;
  /** Returns the request that a saved plan stores, if that differs from the one that was planned. */
  save?(): Request;
  /** Makes the final changes to the report of the whole run. */
  conclude?(report: Report): Report;
}

/** Describes how a run selected its clusters. */
export interface ClusterSelection {
  /** The scan that the clusters were selected from. */
  inventory: InventoryIndex;
  passedOver: PassedOver[];
  /** The failed listings that may have hidden a whole cluster. No later scan makes up for them. */
  gaps: Gap[];
  /**
   * Whether a temporary objection, such as a live source that could not be read, kept a cluster from being selected.
   */
  isIncomplete: boolean;
  notes: Phrase[];
  /** For a purge: what it empties. One of its groups then has no cluster. */
  scope?: Report['scope'];
}

/** The part of a run that is planned, verified and reported as a unit, such as one cluster's teardown. */
export interface Group<Current extends Plan = Plan> {
  /** The plan for the first scan. */
  readonly plan: Current;
  /** What a dry run shows, if the other groups will free some of what `plan` has as blocked. */
  readonly forecast?: Current;
  /**
   * Plans from a later scan. The engine calls it after a person has approved, when there is no `run` yet, and then
   * after each round. The group is finished once such a plan has no step that is worth another try.
   */
  replan(inventory: InventoryIndex, signal: AbortSignal, run?: RunSoFar<Current>): Promise<Current>;
  /** Plans the same scan again, when the cloud turns out to need another order. */
  reorder?(plan: Current, options: StepOptions): Plan;
  /** Creates a check that runs before each step of one round, in addition to the fresh read that every step gets. */
  recheck?(plan: Current, signal: AbortSignal): Recheck;
  /** Lists the warnings to show before the first change, even without a prompt. The notes include them too. */
  listWarnings?(): Phrase[];
  listNotes?(plan: Current): Phrase[];
  /** Adds to the group's report what only this operation knows. A dry run has no `run`. */
  annotate?(report: Report, plan: Current, run?: RunSoFar<Current>): Report;
}

export interface RunSoFar<Current extends Plan = Plan> {
  /** The plan that the first round carried out. */
  first: Current;
  /** Why the run ended before a scan could verify it, if it did. */
  stopped?: string;
  /** Returns how the latest try of this step failed, if it did. */
  findFailure(stepId: string): { reason: string; remedy?: string } | undefined;
}
