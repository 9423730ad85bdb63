// The rows and sentences that a sweep's text and HTML reports share.
import { countOccurrences as countStates } from '../../core/audit/summary.ts';
import type { SweepReport, SweptCluster, SweptTarget } from '../../core/sweep/result.ts';
import { SWEEP_STATES } from '../../core/sweep/types.ts';
import { formatDuration } from '../../plugin/index.ts';
import { pluralize } from '../../core/words.ts';
import { formatTime } from '../plain.ts';
import { listSuspects } from '../plan/entries.ts';
import { formatDataAtStake } from '../plan/stakes.ts';
import type { Table } from '../rows.ts';
import { formatSomeNames } from '../text-layout.ts';
import { formatCounts, formatFailedListing } from '../wording.ts';

export const CLUSTER_COLUMNS = ['Cluster', 'State', 'Age', 'Why, and what next'];

function describeNextSteps({
  state,
  dueAt,
  destroyAfter,
  resourceCount = 0,
  obstacle,
  report,
}: SweptCluster): string[] {
  const size = pluralize(resourceCount, 'resource');
  const next: Partial<Record<SweptCluster['state'], string>> = {
    'not-due': dueAt && `due at ${formatTime(dueAt)}, and could go after ${formatTime(destroyAfter)}`,
    'would-mark': `${size} would go in a later pass, after ${formatTime(destroyAfter)}`,
    marked: `${size} will go in a later pass, after ${formatTime(destroyAfter)}`,
    waiting: `${size} will go after ${formatTime(destroyAfter)}`,
    'would-destroy': `${size} would go now`,
    refused: `${size} held back by the limit`,
    destroyed: `${size} seen to be gone`,
  };
  const suspects = report ? listSuspects(report) : [];
  const left = suspects.length
    ? `${pluralize(suspects.length, 'suspected resource')} left: ${formatSomeNames(suspects, 3)}`
    : undefined;
  return [next[state], obstacle, left].filter((words) => words !== undefined);
}

/** The clusters that need attention come first. */
export function buildSweptClusterRows({ clusters, generatedAt }: SweepReport, target: string): string[][] {
  const rank = ({ state }: SweptCluster): number => SWEEP_STATES.indexOf(state);
  return clusters
    .filter((cluster) => cluster.target === target)
    .sort((a, b) => rank(b) - rank(a))
    .map((cluster) => {
      const { id, state, createdAt, reason } = cluster;
      const age = createdAt ? formatDuration(Date.parse(generatedAt) - Date.parse(createdAt)) : '-';
      return [id, state, age, [reason, ...describeNextSteps(cluster)].join('; ')];
    });
}

/** Lists the clusters that are about to be destroyed, for owners who open the page from a deletion notice. */
export function buildDueTable({ clusters }: SweepReport): Table {
  const rows = clusters
    .filter(({ state }) => ['marked', 'waiting', 'would-destroy', 'refused'].includes(state))
    .map(({ id, owner = '', destroyAfter, data, command = '' }) => [
      id,
      owner,
      formatTime(destroyAfter),
      data ? formatDataAtStake(data) : '',
      command,
    ]);
  return { title: 'About to go', head: ['Cluster', 'Owner', 'Goes after', 'Data', 'To postpone it'], rows };
}

export const ORPHAN_COLUMNS = ['Orphan of', 'State', 'Kind', 'Name', 'Why, and what next'];

export function buildSweptOrphanRows({ orphans }: SweepReport, target: string): string[][] {
  return orphans
    .filter((orphan) => orphan.target === target)
    .map(({ cluster, state, kind, name, id, evidence, reason, pruneAfter }) => {
      const next = state === 'seen' ? `it will go after ${formatTime(pruneAfter)}` : reason;
      return [cluster, state, kind, name || id, [evidence[0], next].filter(Boolean).join('; ')];
    });
}

export function formatTargetTitle({ name, label }: SweptTarget): string {
  return label ? `Target ${name}: ${label}` : `Target ${name}`;
}

export function listTargetProblems(
  { gaps }: SweepReport,
  { name, outcome, errors, refusal, pruneRefusal }: SweptTarget,
): string[] {
  return [
    ...errors.map((error) => `${outcome === 'busy' ? 'Not swept' : 'Error'}: ${error}`),
    ...gaps.filter(({ target }) => target === name).map((gap) => `Gap in ${gap.scope}: ${formatFailedListing(gap)}`),
    ...(refusal ? [`Over the limit, so nothing is destroyed here: ${refusal}. Check them, then raise it.`] : []),
    ...(pruneRefusal ? [`Over the limit, so not pruned: ${pruneRefusal}. Prune by hand, or raise it.`] : []),
  ];
}

export function formatSweepSummary({ outcome, dryRun, clusters, orphans, targets }: SweepReport): string {
  const counts = SWEEP_STATES.toReversed().flatMap((wanted) => {
    const { length } = clusters.filter(({ state }) => state === wanted);
    return length ? [`${length} ${wanted}`] : [];
  });
  const orphaned = orphans.length ? `; orphans: ${formatCounts(countStates(orphans.map(({ state }) => state)))}` : '';
  const tally = (counts.join(', ') || 'no cluster was judged') + orphaned;
  const sentence = {
    done: `Done: ${tally}.`,
    'nothing-found': `No cluster was found in ${targets.map(({ name }) => name).join(', ')}.`,
    busy: `Another sweep holds a target: ${tally}.`,
    incomplete: `Incomplete: ${tally}.`,
    refused: `Refused by a limit: ${tally}. A person has to decide.`,
    blocked: `Blocked: ${tally}. A person has to decide.`,
  }[outcome];
  return dryRun ? `${sentence} This was a dry run: nothing was changed.` : sentence;
}
