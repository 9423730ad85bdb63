import type { ClusterState } from '../audit/summary.ts';
import type { ClusterReport, Outcome, ResourceReport } from './describe.ts';
import type { SavedPlan } from '../plan/saved-plan.ts';
import type { Standing } from '../plan/standing.ts';
import type { PassedOver } from '../guards/select.ts';

/** One cluster's own plan or result, and how it stood before. */
export type BatchPart = ClusterReport & Standing;

/** The plan or result of a destroy of several clusters. `--format json` prints it as it is. */
export interface BatchReport extends Omit<ClusterReport, 'cluster' | 'tags' | keyof Standing> {
  cluster?: never;
  clusters: BatchPart[];
  passedOver: PassedOver[];
}

/** Version 1 of a stored format. It has a type of its own, so that no release can take it for one cluster's plan. */
export interface SavedBatch
  extends Pick<
    SavedPlan,
    | 'schemaVersion'
    | 'createdAt'
    | 'target'
    | 'connection'
    | 'keep'
    | 'keepData'
    | 'deleteRetained'
    | 'outcome'
    | 'gaps'
  > {
  type: 'saved-batch';
  clusters: (Pick<SavedPlan, 'cluster' | 'answer' | 'outcome' | 'resources'> & {
    /** For one that a pattern picked: the states that it may be in. */
    states?: ClusterState[];
    /** For the same: the least age that it must have. */
    olderThanMs?: number;
  })[];
  /** The config whose live sources and other targets spared clusters when the plan was made, and the target in it. */
  config?: { path: string; target: string };
}

const WORST_FIRST: readonly Outcome[] = ['incomplete', 'blocked', 'destroyed', 'planned'];

/** `base` is what the scan showed, whichever clusters were picked. */
export function assembleBatch(
  base: Pick<BatchReport, 'type' | 'target' | 'scanned' | 'skipped' | 'gaps' | 'notes' | 'passedOver'>,
  parts: BatchPart[],
  isIncomplete: boolean,
): BatchReport {
  const { type, target, scanned, skipped, notes, passedOver } = base;
  const all = [...base.gaps, ...parts.flatMap((part) => part.gaps)];
  const gaps = [...new Map(all.map((gap) => [`${gap.scope} ${gap.message}`, gap])).values()];
  const worst = WORST_FIRST.find((outcome) => parts.some((part) => part.outcome === outcome));
  const outcome = gaps.length || isIncomplete ? 'incomplete' : (worst ?? 'nothing-found');
  return {
    schemaVersion: 1,
    type,
    target,
    outcome,
    exitCode: outcome === 'incomplete' ? 1 : outcome === 'blocked' ? 3 : 0,
    scanned,
    skipped,
    gaps,
    notes,
    clusters: parts.map((part) => ({ ...part, notes: part.notes.filter((note) => !notes.includes(note)) })),
    passedOver,
    resources: listedOnce(parts),
  };
}

/** One cluster's resource may also be listed as what holds another's. Its owner's entry counts. */
function listedOnce(parts: readonly BatchPart[]): ResourceReport[] {
  const entries = new Map<string, ResourceReport>();
  for (const { cluster, resources } of parts) {
    for (const entry of resources) {
      const isOwn = entry.state !== 'stays' || entry.verdict === 'kept';
      if (isOwn || !entries.has(entry.key)) entries.set(entry.key, { ...entry, cluster });
    }
  }
  return [...entries.values()];
}
