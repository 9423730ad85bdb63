// The report of a sweep, and how its outcome and exit code are derived.
import type { Gap } from '../../plugin/index.ts';
import { countDeletions, countDetachments } from '../guards/limits.ts';
import type { ClusterReport } from '../reports/released.ts';
import { formatIsoTime } from '../time.ts';
import { formatKind, toSentence } from '../words.ts';
import type { OwnersView } from './owner.ts';
import type { Decision } from './policy.ts';
import type { SweptOrphan } from './prune.ts';
import type { SweptResource } from './purge.ts';
import type { TrendPoint } from './trend.ts';
import type { SweptState } from './states.ts';
import type { DueRule, PendingDeletion } from './types.ts';

/** One cluster in a sweep's report. The fields of `OwnersView` are set only if the cluster is due. */
export interface SweptCluster extends OwnersView {
  target: string;
  id: string;
  state: SweptState;
  /** Why it is due, or why it is not. */
  reason: string;
  rule?: DueRule;
  /** What prevents a due cluster from being announced or from being deleted completely. */
  obstacle?: string;
  createdAt?: string;
  dueAt?: string;
  markedAt?: string;
  /** The earliest time at which a pass may destroy it. */
  destroyAfter?: string;
  /** How many resources its teardown removes. */
  resourceCount?: number;
  /** How many of those it only detaches. */
  detachCount?: number;
  /** The result of its teardown, or in a dry run the plan. */
  report?: ClusterReport;
}

/** `busy` means that another process has locked the target, and `refused` that the pass is over a limit. */
export type SweepOutcome = 'done' | 'nothing-found' | 'busy' | 'incomplete' | 'refused' | 'blocked';
export type SweepExit = 0 | 1 | 2 | 3;

export interface SweptTarget {
  name: string;
  provider: string;
  /** The project, subscription or vCenter. Absent when it was not reached. */
  id?: string;
  label?: string;
  outcome: SweepOutcome;
  exitCode: SweepExit;
  /** What made the pass incomplete, apart from failed listings and the failures of single clusters. */
  errors: string[];
  /** The limit that the pass is over. */
  refusal?: string;
  /** The limits that some clusters' orphans are over. */
  pruneRefusal?: string;
  /** The limit that the purge is over. */
  purgeRefusal?: string;
  /** When a pass last ended with exit 0 or 3. */
  lastSuccessAt?: string;
}

export interface TargetSweep {
  target: SweptTarget;
  clusters: SweptCluster[];
  /** This is absent if the stored deletion notices could not be read. */
  pending?: PendingDeletion[];
  orphans: SweptOrphan[];
  /** With a `purge` block: the resources that no cluster owns and that are due. */
  resources?: SweptResource[];
  gaps: (Gap & { target: string })[];
  warnings: string[];
  failedNotices: number;
  trend?: readonly TrendPoint[];
}

/** The report of a sweep, exactly as `--format json` prints it. */
export interface SweepReport extends Omit<TargetSweep, 'target' | 'failedNotices' | 'trend'> {
  schemaVersion: 1;
  type: 'sweep';
  dryRun: boolean;
  generatedAt: string;
  outcome: SweepOutcome;
  exitCode: SweepExit;
  targets: SweptTarget[];
}

const WORST_FIRST: readonly SweepOutcome[] = ['incomplete', 'busy', 'refused', 'blocked', 'done'];
const EXITS = { incomplete: 1, busy: 1, refused: 3, blocked: 3, done: 0, 'nothing-found': 0 } as const;
const DRY_RUN_STATES = { mark: 'would-mark', wait: 'waiting', destroy: 'would-destroy' } as const;

const NEEDS_DECISION =
  'check whether the cluster is still needed. If not, destroy it by its id. If it is, protect it with `cloudreap keep` or add it to a live source';

/** Converts a decision to the report entry of a dry run. A real run then updates the entry as it acts. */
export function describeDecision(target: string, decision: Decision, graceMs: number): SweptCluster {
  const formatTime = (ms: number | undefined): string | undefined => (ms === undefined ? undefined : formatIsoTime(ms));
  const { cluster: id, reason, facts, dueAt } = decision;
  const times = { createdAt: formatTime(facts.createdAt), dueAt: formatTime(dueAt) };
  if (decision.step === 'spare') {
    const { state, lacksOnlyProof } = decision;
    const obstacle = lacksOnlyProof ? NEEDS_DECISION : undefined;
    return { target, id, state, reason, obstacle, ...times, destroyAfter: formatTime(dueAt && dueAt + graceMs) };
  }
  const { step, rule, mark, destroyAfter, plan } = decision;
  return {
    target,
    id,
    state: DRY_RUN_STATES[step],
    reason,
    rule,
    ...times,
    markedAt: step === 'mark' ? undefined : mark.markedAt,
    destroyAfter: formatTime(destroyAfter),
    resourceCount: countDeletions(plan),
    detachCount: countDetachments(plan) || undefined,
  };
}

/** Returns the main reason why a teardown leaves resources behind, and what to do about it. */
export function findObstacle({ resources, gaps, notes, exitCode }: ClusterReport): string | undefined {
  if (exitCode === 0) return undefined;
  const culprit = ['failed', 'unconfirmed', 'held', 'left', 'blocked']
    .map((wanted) => resources.find(({ state }) => state === wanted))
    .find(Boolean);
  const [gap] = gaps;
  if (gap && culprit?.state !== 'failed') return `could not list ${gap.scope}: ${gap.message}`;
  if (!culprit || (exitCode === 1 && culprit.state === 'blocked')) return notes.at(-1);
  const { kind, name, id, reason, remedy } = culprit;
  return `${formatKind(kind)} ${name || id}: ${reason}${remedy ? `. ${toSentence(remedy)}` : ''}`;
}

export function concludeTarget({
  target,
  clusters,
  orphans,
  resources,
  gaps,
}: TargetSweep): Pick<SweptTarget, 'outcome' | 'exitCode'> {
  const outcomes = clusters.map(({ state, obstacle, report }): SweepOutcome => {
    if (state === 'failed' || state === 'unannounced' || report?.exitCode === 1) return 'incomplete';
    return report?.exitCode === 3 || (state === 'unknown' && obstacle !== undefined) ? 'blocked' : 'done';
  });
  if (target.errors.length || gaps.length) outcomes.push('incomplete');
  if (orphans.some(({ state }) => state === 'failed' || state === 'unannounced')) outcomes.push('incomplete');
  for (const { state } of resources ?? []) {
    if (state === 'failed' || state === 'unannounced') outcomes.push('incomplete');
    else outcomes.push(state === 'blocked' ? 'blocked' : 'done');
  }
  if (findRefusal(target)) outcomes.push('refused');
  return findWorstOutcome(outcomes);
}

function findWorstOutcome(outcomes: readonly SweepOutcome[]): Pick<SweptTarget, 'outcome' | 'exitCode'> {
  const outcome = WORST_FIRST.find((candidate) => outcomes.includes(candidate)) ?? 'nothing-found';
  return { outcome, exitCode: EXITS[outcome] };
}

/**
 * Combines the results of all targets. Exit code 2 promises that nothing was changed, so it is used only if every
 * target has it.
 */
export function assembleSweep(parts: readonly TargetSweep[], dryRun: boolean, now: number): SweepReport {
  const targets = parts.map(({ target }) => target);
  const { outcome, exitCode } = findWorstOutcome(targets.map((target) => target.outcome));
  return {
    schemaVersion: 1,
    type: 'sweep',
    dryRun,
    generatedAt: formatIsoTime(now),
    outcome,
    exitCode: targets.length && targets.every((target) => target.exitCode === 2) ? 2 : exitCode,
    targets,
    clusters: parts.flatMap(({ clusters }) => clusters),
    pending: parts.flatMap(({ pending = [] }) => pending),
    orphans: parts.flatMap(({ orphans }) => orphans),
    resources: parts.some(({ resources }) => resources) ? parts.flatMap(({ resources = [] }) => resources) : undefined,
    gaps: parts.flatMap(({ gaps }) => gaps),
    warnings: parts.flatMap(({ target, warnings }) =>
      warnings.map((warning) => `in target ${target.name}, ${warning}`),
    ),
  };
}

/** Returns the first limit that the pass is over, for its teardowns, its prune or its purge. */
export function findRefusal({
  refusal,
  pruneRefusal,
  purgeRefusal,
}: Pick<SweptTarget, 'refusal' | 'pruneRefusal' | 'purgeRefusal'>): string | undefined {
  return refusal ?? pruneRefusal ?? purgeRefusal;
}
