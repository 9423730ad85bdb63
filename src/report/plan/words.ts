// The title and summary of each command's report. A command that is not listed here gets generic ones.
import type { Entry, Report } from '../../core/reports/model.ts';
import { adviseOnIncomplete } from '../advice.ts';
import { pluralize } from '../../core/words.ts';
import { formatScanned } from '../wording.ts';
import { groupByAction, formatActionCounts, filterByState, listSuspects } from './entries.ts';

interface CommandWords {
  /** Names what the run is about. The word "in" and the target's name follow it. */
  title(report: Report): string;
  /** Returns the report's last line. */
  summary(report: Report): string;
  /**
   * Set for a command that only writes tags. It gives each section's heading, and the states that the section lists.
   */
  tagHeadings?: readonly (readonly [heading: string, ...states: Entry['state'][]])[];
  /**
   * Set for a command that selects individual resources. Its report gives each resource with data a row of its own for
   * approval, and gives the reason for each resource that is skipped.
   */
  picksResources?: boolean;
}

const BLOCKED = 'Blocked. A person has to decide.';

const DESTROY: CommandWords = {
  title({ clusters, tags, cluster }) {
    if (clusters) return pluralize(clusters.length, 'cluster');
    return tags ? `What is tagged ${tags.join(' and ')}` : `Cluster ${cluster}`;
  },
  summary(report) {
    const notRemoved = filterByState(report, 'stays');
    const kept = notRemoved.filter(({ verdict }) => verdict === 'kept');
    const spared = notRemoved.filter(({ spared: wasSpared, verdict }) => wasSpared && verdict !== 'suspected');
    const done = `Destroyed: ${formatActionCounts(report)}. A fresh scan finds nothing more to remove.`;
    return (
      describeRemoval(report, `Nothing of ${describeScope(report)}`, done) +
      formatKeptCount('kept resource', kept) +
      formatKeptCount('planned resource', spared, ", as no longer the cluster's") +
      formatKeptCount('suspected resource', listSuspects(report))
    );
  },
};

const PRUNE: CommandWords = {
  title: ({ cluster }) => (cluster === undefined ? 'Orphans' : `Orphans of cluster ${cluster}`),
  summary(report) {
    const { length } = filterByState(report, 'stays');
    const done = `Pruned: ${formatActionCounts(report)}. A fresh scan shows that they are gone.`;
    const skipped = length ? ` ${length} ${length > 1 ? 'near misses stay' : 'near miss stays'}.` : '';
    return describeRemoval(report, 'Nothing to prune', done) + skipped;
  },
  picksResources: true,
};

const GENERAL: CommandWords = {
  title: ({ command }) => `Resources to ${command}`,
  summary(report) {
    const done = `Done: ${formatActionCounts(report)}. A fresh scan shows that they are gone.`;
    return (
      describeRemoval(report, `Nothing to ${report.command}`, done) +
      formatKeptCount('resource', filterByState(report, 'stays'))
    );
  },
  picksResources: true,
};

const REPAIR: CommandWords = {
  title: ({ cluster }) => (cluster === undefined ? 'Missing marks' : `Missing marks of cluster ${cluster}`),
  summary(report) {
    const isPlan = report.type === 'plan';
    const marks = pluralize(filterByState(report, isPlan ? 'planned' : 'tagged').length, 'mark');
    if (report.outcome === 'planned') return `Plan: ${marks} to put back. Nothing has been changed.`;
    if (report.outcome === 'nothing-found') return 'No mark can be put back.';
    if (report.outcome === 'blocked') return BLOCKED;
    if (report.outcome === 'incomplete')
      return `Incomplete: ${marks} ${isPlan ? 'to ' : ''}put back. ${adviseOnIncomplete(report)}`;
    return `Repaired: ${marks} put back, as a fresh scan shows.`;
  },
  tagHeadings: [
    ['To mark', 'planned'],
    ['Marked', 'tagged'],
    ['Left unmarked', 'stays'],
    ['Failed', 'failed', 'unconfirmed', 'left'],
    ['Held back', 'held'],
  ],
};

const WORDS: Readonly<Record<string, CommandWords>> = {
  destroy: DESTROY,
  prune: PRUNE,
  repair: REPAIR,
  extend: createProtectionWords('Mark written on'),
  keep: createProtectionWords('Mark written on'),
  unkeep: createProtectionWords('Mark lifted from'),
};

export function findWords({ command }: Report): CommandWords {
  return WORDS[command] ?? GENERAL;
}

export function formatTitle(report: Report): string {
  return `${findWords(report).title(report)} in ${report.target.label}`;
}

export function formatSummary(report: Report): string {
  return findWords(report).summary(report);
}

/** Names what the run covers, in a form that can follow "Nothing of". */
export function describeScope({ clusters, tags, cluster = 'every cluster' }: Report): string {
  if (clusters) return clusters.length ? 'these clusters' : 'a selected cluster';
  return tags ? `what is tagged ${tags.join(' and ')}` : cluster;
}

function describeRemoval(report: Report, nothing: string, done: string): string {
  const { type, outcome, scanned, gaps } = report;
  if (outcome === 'nothing-found') return `${nothing} was found. Looked at: ${formatScanned(scanned)}.`;
  if (outcome === 'planned') return `Plan: ${formatActionCounts(report)}. Nothing has been changed.`;
  const { remaining } = groupByAction(report);
  const counts = `${formatActionCounts(report)}, ${remaining.length} ${type === 'plan' ? 'would remain' : 'remaining'}`;
  if (outcome === 'blocked') return `Blocked: ${counts}. A person has to decide.`;
  if (outcome !== 'incomplete') return done;
  return `Incomplete: ${counts}${gaps.length ? `, ${pluralize(gaps.length, 'gap')}` : ''}. ${adviseOnIncomplete(report)}`;
}

function formatKeptCount(noun: string, { length }: readonly Entry[], suffix = ''): string {
  return length ? ` ${pluralize(length, noun)} ${length > 1 ? 'stay' : 'stays'}${suffix}.` : '';
}

function createProtectionWords(written: string): CommandWords {
  return {
    title: ({ cluster }) => `Cluster ${cluster}`,
    summary: (report) => `${describeProtectionOutcome(report)} ${describeProtectionInForce(report)}`,
    tagHeadings: [
      [written, 'tagged', 'unconfirmed'],
      ['Refused', 'failed', 'stays', 'left'],
    ],
  };
}

function describeProtectionOutcome(report: Report): string {
  if (report.outcome === 'unchanged') return 'Nothing had to change.';
  if (report.outcome === 'incomplete')
    return `Incomplete: no scan shows what you asked for. ${adviseOnIncomplete(report)}`;
  return report.outcome === 'blocked' ? BLOCKED : 'Done.';
}

function describeProtectionInForce({ cluster, kept, notBefore }: Report): string {
  if (kept !== undefined) return `${cluster} is kept, and no sweep takes it: ${kept}.`;
  if (notBefore !== undefined) return `No sweep takes ${cluster} before ${notBefore}.`;
  return `Nothing that was seen keeps a sweep from taking ${cluster}.`;
}
