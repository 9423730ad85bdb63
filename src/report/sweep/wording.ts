// The rows and sentences that a sweep's text and HTML reports share.
import { listSome } from '../../core/inventory.ts';
import { ORPHAN_STATES, type SweptOrphan } from '../../core/sweep/prune.ts';
import type { SweepReport, SweptCluster, SweptTarget } from '../../core/sweep/result.ts';
import type { ScheduledDeletion } from '../../core/sweep/schedule.ts';
import { SWEEP_STATES, type SweptState } from '../../core/sweep/states.ts';
import { formatDuration } from '../../plugin/index.ts';
import { formatKind, pluralize, toSentence } from '../../core/words.ts';
import { formatTime } from '../plain.ts';
import { listSuspects } from '../plan/entries.ts';
import { formatDataAtStake } from '../plan/stakes.ts';
import type { Table } from '../rows.ts';
import { formatFailedListing } from '../wording.ts';

const MAX_PENDING_NAMED = 10;

export const CLUSTER_COLUMNS = ['Cluster', 'State', 'Age', 'Details'];

type State = ScheduledDeletion['state'] | SweptOrphan['state'];

/** The words for the released states that would not be understood by themselves. */
const STATE_WORDS: Readonly<Partial<Record<State, string>>> = {
  'not-selected': 'not selected',
  'not-due': 'not due',
  'would-mark': 'would get notice',
  unannounced: 'notice failed',
  marked: 'notice given',
  seen: 'notice given',
  waiting: 'in grace period',
  'would-destroy': 'would be destroyed',
  'would-prune': 'would be pruned',
  refused: 'over the limit',
  spared: 'skipped',
  pending: 'still due, but could not be checked',
};

/** An armed daemon starts with a dry run. What that pass would have done, the next one will do. */
const ARMED_STATE_WORDS: Readonly<Partial<Record<State, string>>> = {
  'would-mark': 'to get notice',
  'would-destroy': 'to be destroyed',
  'would-prune': 'to be pruned',
};

function formatState(state: State, isArmed: boolean): string {
  return (isArmed ? ARMED_STATE_WORDS[state] : undefined) ?? STATE_WORDS[state] ?? state;
}

export function joinSentences(clauses: readonly (string | undefined)[]): string {
  return clauses.flatMap((clause) => (clause ? toSentence(clause) : [])).join(' ');
}

function describeNextSteps(cluster: SweptCluster, isArmed: boolean): (string | undefined)[] {
  const { state, dueAt, resourceCount = 0, detachCount = 0, obstacle, report } = cluster;
  const size = pluralize(resourceCount - detachCount, 'resource');
  const after = formatTime(cluster.destroyAfter);
  const next: Partial<Record<SweptState, string>> = {
    'not-due': dueAt && `it is due at ${formatTime(dueAt)}, and can be deleted after ${after}`,
    'would-mark': `a later pass ${isArmed ? 'will' : 'would'} delete ${size} after ${after}`,
    marked: `a later pass will delete ${size} after ${after}`,
    waiting: `a later pass will delete ${size} after ${after}`,
    'would-destroy': `${isArmed ? 'the next pass will' : 'this pass would'} delete ${size}`,
    refused: `the limit stopped this pass from deleting ${pluralize(resourceCount, 'resource')}`,
    destroyed: `deleted ${size}${detachCount ? ` and detached ${detachCount}` : ''}`,
  };
  const suspects = (report ? listSuspects(report) : []).map(({ name, id }) => name || id);
  const skipped = suspects.length
    ? `skipped ${pluralize(suspects.length, 'resource')} that may belong to it: ${listSome(suspects, 3)}`
    : undefined;
  return [next[state], obstacle, skipped];
}

/** The clusters that need attention come first. */
export function buildSweptClusterRows(
  { clusters, generatedAt }: SweepReport,
  target: string,
  isArmed = false,
): string[][] {
  const rank = ({ state }: SweptCluster): number => SWEEP_STATES.indexOf(state);
  return clusters
    .filter((cluster) => cluster.target === target)
    .sort((a, b) => rank(b) - rank(a))
    .map((cluster) => {
      const { id, state, createdAt, reason } = cluster;
      const age = createdAt ? formatDuration(Date.parse(generatedAt) - Date.parse(createdAt)) : '-';
      return [id, formatState(state, isArmed), age, joinSentences([reason, ...describeNextSteps(cluster, isArmed)])];
    });
}

/** Lists the clusters that are about to be destroyed, for owners who open the page from a deletion notice. */
export function buildDueTable(scheduled: readonly ScheduledDeletion[], isArmed: boolean): Table {
  const rows = scheduled
    .toSorted((a, b) => Date.parse(a.destroyAfter ?? '') - Date.parse(b.destroyAfter ?? ''))
    .map(({ id, target, state, owner = '', destroyAfter, data, command = '' }) => [
      id,
      target,
      formatState(state, isArmed),
      owner,
      formatTime(destroyAfter),
      data ? formatDataAtStake(data) : '',
      command,
    ]);
  return {
    title: 'Scheduled for deletion',
    head: ['Cluster', 'Target', 'State', 'Owner', 'Delete after', 'Data', 'To postpone it'],
    rows,
  };
}

export function buildPurgeTable({ resources = [] }: SweepReport, target: string, isArmed = false): Table {
  const rows = resources
    .filter((resource) => resource.target === target)
    .map(({ state, kind, name, id, evidence, reason, holdsData, destroyAfter }) => {
      const isScheduled = ['would-mark', 'marked', 'waiting'].includes(state) && destroyAfter !== undefined;
      const deadline = isScheduled ? `a later pass can delete it after ${formatTime(destroyAfter)}` : undefined;
      const details = joinSentences([evidence[0], holdsData ? 'it holds data' : undefined, reason ?? deadline]);
      return [formatKind(kind), name || id, formatState(state, isArmed), details];
    });
  return { title: `Resources to purge in ${target}`, head: ['Kind', 'Name', 'State', 'Details'], rows };
}

export const ORPHAN_COLUMNS = ['Orphan of', 'State', 'Kind', 'Name', 'Details'];

export function buildSweptOrphanRows({ orphans }: SweepReport, target: string, isArmed = false): string[][] {
  return orphans
    .filter((orphan) => orphan.target === target)
    .map(({ cluster, state, kind, name, id, evidence, reason, pruneAfter }) => {
      const next = state === 'seen' ? `a later pass will delete it after ${formatTime(pruneAfter)}` : reason;
      return [cluster, formatState(state, isArmed), formatKind(kind), name || id, joinSentences([evidence[0], next])];
    });
}

export function formatTargetTitle({ name, label }: SweptTarget): string {
  return label ? `Target ${name}: ${label}` : `Target ${name}`;
}

export function listTargetProblems(
  { gaps, pending = [] }: SweepReport,
  { name, outcome, errors, refusal, pruneRefusal, purgeRefusal }: SweptTarget,
): string[] {
  const unchecked = pending.flatMap(({ target, id }) => (target === name ? id : []));
  return [
    ...errors.map((error) => `${outcome === 'busy' ? 'Not swept' : 'Error'}: ${toSentence(error)}`),
    ...gaps
      .filter(({ target }) => target === name)
      .map((gap) => toSentence(`could not list ${gap.scope}: ${formatFailedListing(gap)}`)),
    ...(unchecked.length
      ? [
          `These clusters could not be checked, and a later pass may still delete them: ${listSome(unchecked, MAX_PENDING_NAMED)}.`,
        ]
      : []),
    ...(refusal
      ? [
          `No teardown was started, because the pass is over a limit: ${refusal}. Check these clusters, then raise the limit in the config.`,
        ]
      : []),
    ...(purgeRefusal
      ? [
          `Nothing was purged, because the pass is over a limit: ${purgeRefusal}. Run cloudreap purge yourself, or raise the limit in the config.`,
        ]
      : []),
    ...(pruneRefusal
      ? [
          `Some orphans were not pruned, because they are over a limit: ${pruneRefusal}. Run cloudreap prune yourself, or raise the limit in the config.`,
        ]
      : []),
  ];
}

/** Gives "3 clusters (1 destroyed, 2 not due)", with the states in the given order. */
function countByState(
  noun: string,
  items: readonly { state: State }[],
  order: readonly State[],
  isArmed: boolean,
): string {
  const counts = order.flatMap((wanted) => {
    const { length } = items.filter(({ state }) => state === wanted);
    return length ? `${length} ${formatState(wanted, isArmed)}` : [];
  });
  return `${pluralize(items.length, noun)} (${counts.join(', ')})`;
}

export function formatSweepSummary(
  { outcome, dryRun, clusters, orphans, resources = [], targets }: SweepReport,
  isArmed = false,
): string {
  const checked = clusters.length
    ? countByState('cluster', clusters, SWEEP_STATES.toReversed(), isArmed)
    : 'no clusters';
  const found = orphans.length
    ? ` and found ${countByState('orphan', orphans, ORPHAN_STATES.toReversed(), isArmed)}`
    : '';
  const due = resources.length
    ? `${found ? ' and' : ' and found'} ${countByState('due resource', resources, SWEEP_STATES.toReversed(), isArmed)}`
    : '';
  const tally = `checked ${checked}${found}${due}`;
  const sentence = {
    done: `Done: ${tally}.`,
    'nothing-found': `No clusters were found in ${targets.map(({ name }) => name).join(', ')}.`,
    busy: `Incomplete: another sweep has locked a target. This one ${tally}.`,
    incomplete: `Incomplete: ${tally}. The next pass will try again.`,
    refused: `Refused by a limit: ${tally}. Check what is due, then raise the limit.`,
    blocked: `Blocked: ${tally}. The details of each cluster say what to do.`,
  }[outcome];
  if (!dryRun) return sentence;
  return isArmed
    ? `${sentence} The daemon has just started, so this pass only looked. The next one acts.`
    : `${sentence} This was a dry run, so nothing was changed.`;
}
