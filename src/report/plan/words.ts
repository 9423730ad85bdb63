// The title and summary of each command's report. A command that is not listed here gets generic ones.
import type { Entry, Report } from '../../core/reports/model.ts';
import { joinWithAnd, pluralize, toPlural, toSentence } from '../../core/words.ts';
import { formatDuration } from '../../plugin/index.ts';
import { adviseOnIncomplete } from '../advice.ts';
import { filterByState, formatActionCounts, groupByAction, listSuspects } from './entries.ts';

interface CommandWords {
  /** Names what the run is about. The word "in" and the target's name follow it. */
  title(report: Report): string;
  /** Returns the report's last line. */
  summary(report: Report): string;
  /**
   * Set for a command that only writes tags. It gives each section's heading, and the states that the section lists.
   */
  tagHeadings?: readonly (readonly [heading: string, ...states: Entry['state'][]])[];
  /** Set for a command that selects individual resources. Its report gives the reason for each one that is skipped. */
  picksResources?: boolean;
}

const MINUTE_MS = 60_000;
const RESOLVE_BLOCKS = 'Resolve the blocks, then run the command again.';
const UNCHANGED = 'Nothing has been changed.';
const VERIFIED = 'A final scan shows that they are gone.';

const DESTROY: CommandWords = {
  title({ clusters, tags, cluster }) {
    if (clusters) return clusters.length ? pluralize(clusters.length, 'cluster') : 'Clusters';
    return tags ? `Resources tagged ${tags.join(' and ')}` : `Cluster ${cluster}`;
  },
  summary(report) {
    const notRemoved = filterByState(report, 'stays');
    const kept = notRemoved.filter(({ verdict }) => verdict === 'kept');
    const changed = notRemoved.filter(({ spared, verdict }) => spared && verdict !== 'suspected');
    const done = `Destroyed: ${formatActionCounts(report)}. A final scan found nothing left to delete.`;
    return (
      describeRemoval(report, describeNothingFound(report), done) +
      formatRemainder(kept, 'protected resource', 'kept') +
      formatRemainder(changed, 'resource', 'skipped, after changing during the run') +
      formatRemainder(listSuspects(report), 'suspected resource', 'not deleted')
    );
  },
};

const PRUNE: CommandWords = {
  title: ({ cluster }) => (cluster === undefined ? 'Orphans' : `Orphans of cluster ${cluster}`),
  summary: (report) =>
    describeRemoval(report, 'There is nothing to prune.', `Pruned: ${formatActionCounts(report)}. ${VERIFIED}`) +
    formatRemainder(filterByState(report, 'stays'), 'resource', 'skipped'),
  picksResources: true,
};

const PURGE: CommandWords = {
  title: (report) => (isWholeTarget(report) ? 'Resources' : `Resources of ${describeScope(report)}`),
  summary: (report) =>
    describeRemoval(report, 'There is nothing to purge.', `Purged: ${formatActionCounts(report)}. ${VERIFIED}`) +
    formatRemainder(filterByState(report, 'stays'), 'resource', 'skipped') +
    formatRemainder(report.passedOver ?? [], 'cluster', 'skipped'),
  picksResources: true,
};

const GENERAL: CommandWords = {
  title: ({ command }) => `Resources to ${command}`,
  summary: (report) =>
    describeRemoval(
      report,
      `There is nothing to ${report.command}.`,
      `Done: ${formatActionCounts(report)}. ${VERIFIED}`,
    ) + formatRemainder(filterByState(report, 'stays'), 'resource', 'skipped'),
  picksResources: true,
};

const REPAIR: CommandWords = {
  title: ({ cluster }) => `Missing ownership tags${cluster === undefined ? '' : ` of cluster ${cluster}`}`,
  summary(report) {
    const isPlan = report.type === 'plan';
    const count = pluralize(filterByState(report, isPlan ? 'planned' : 'tagged').length, 'tag');
    const tags = `${count} ${isPlan ? 'to add' : 'added'}`;
    if (report.outcome === 'planned') return `Plan: ${tags}. ${UNCHANGED}`;
    if (report.outcome === 'nothing-found') return 'There is no tag to add.';
    if (report.outcome === 'blocked') return `Blocked. ${RESOLVE_BLOCKS}`;
    if (report.outcome === 'incomplete') return `Incomplete: ${tags}. ${adviseOnIncomplete(report)}`;
    return `Repaired: ${tags}. A final scan shows them.`;
  },
  tagHeadings: [
    ['To tag', 'planned'],
    ['Tagged', 'tagged'],
    ['Skipped', 'stays'],
    ['Failed', 'failed', 'unconfirmed', 'left'],
    ['Postponed', 'held'],
  ],
};

const WORDS: Readonly<Record<string, CommandWords>> = {
  destroy: DESTROY,
  prune: PRUNE,
  purge: PURGE,
  repair: REPAIR,
  extend: createProtectionWords('Tagged'),
  keep: createProtectionWords('Tagged'),
  unkeep: createProtectionWords('Keep tag removed, or set to false'),
};

export function findWords({ command }: Report): CommandWords {
  return WORDS[command] ?? GENERAL;
}

export function formatTitle(report: Report): string {
  return `${findWords(report).title(report)} in ${report.target.label}`;
}

export function formatSummary(report: Report): string {
  const { refusal, outcome, gaps } = report;
  if (refusal === undefined) return findWords(report).summary(report);
  const { deleted, detached } = groupByAction(report);
  const hasBegun = deleted.length + detached.length + filterByState(report, 'unconfirmed').length > 0;
  const start = hasBegun ? `Stopped with ${formatActionCounts(report)}` : 'Refused';
  const failures = outcome === 'incomplete' && gaps.length ? ` ${pluralize(gaps.length, 'listing')} failed.` : '';
  return `${start}: ${toSentence(refusal)}${failures}`;
}

/** Names what the run covers, for a heading. */
export function describeScope({ scope, clusters, tags, cluster = 'every cluster' }: Report): string {
  if (scope) return `${scope.names.length > 1 ? toPlural(scope.type) : scope.type} ${joinWithAnd(scope.names)}`;
  if (clusters) return pluralize(clusters.length, 'cluster');
  return tags ? `resources tagged ${tags.join(' and ')}` : cluster;
}

function isWholeTarget({ scope }: Report): boolean {
  return scope?.type === 'project';
}

function describeNothingFound({ clusters, tags, cluster, resources }: Report): string {
  if (tags && resources.some(({ verdict }) => verdict === 'marked'))
    return 'No tagged resource is old enough to delete.';
  if (clusters) return clusters.length ? 'No resources of these clusters were found.' : 'No cluster was selected.';
  return tags ? `No resources are tagged ${tags.join(' and ')}.` : `No resources of cluster ${cluster} were found.`;
}

function describeRemoval(report: Report, nothing: string, done: string): string {
  const { type, outcome, gaps } = report;
  if (outcome === 'nothing-found') return nothing;
  if (outcome === 'planned') return `Plan: ${formatActionCounts(report)}. ${UNCHANGED}`;
  if (outcome !== 'blocked' && outcome !== 'incomplete') return done;
  const count = (label: string, ...states: Entry['state'][]): string | 0 => {
    const { length } = filterByState(report, ...states);
    return length && `${length} ${label}`;
  };
  const counts = [
    formatActionCounts(report),
    count('blocked', 'blocked'),
    count('failed', 'failed'),
    count('postponed', 'held'),
    count('not reached', 'left'),
    gaps.length && pluralize(gaps.length, 'failed listing'),
  ].filter(Boolean);
  const advice = outcome === 'blocked' ? RESOLVE_BLOCKS : adviseOnIncomplete(report);
  const unchanged = type === 'plan' ? ` ${UNCHANGED}` : '';
  return `${outcome === 'blocked' ? 'Blocked' : 'Incomplete'}: ${counts.join(', ')}.${unchanged} ${advice}`;
}

/** Gives a sentence such as " 2 suspected resources are not deleted.", or nothing if there are none. */
function formatRemainder({ length }: readonly unknown[], noun: string, participle: string): string {
  return length ? ` ${pluralize(length, noun)} ${length > 1 ? 'are' : 'is'} ${participle}.` : '';
}

function createProtectionWords(written: string): CommandWords {
  return {
    title: ({ cluster }) => `Cluster ${cluster}`,
    summary: (report) => `${describeProtectionOutcome(report)} ${describeProtectionInForce(report)}`,
    tagHeadings: [
      [written, 'tagged', 'unconfirmed'],
      ['Could not be tagged', 'failed', 'stays', 'left'],
    ],
  };
}

function describeProtectionOutcome(report: Report): string {
  if (report.outcome === 'unchanged')
    return report.command === 'extend' ? 'The extension was not changed.' : 'Nothing had to change.';
  if (report.outcome === 'incomplete')
    return `Incomplete: the change could not be confirmed. ${adviseOnIncomplete(report)}`;
  return report.outcome === 'blocked' ? 'Blocked: the change could not be made.' : 'Done.';
}

function describeProtectionInForce({ cluster, kept, notBefore }: Report): string {
  if (kept !== undefined) return `No sweep will delete cluster ${cluster}, because ${kept}.`;
  if (notBefore !== undefined)
    return `No sweep will delete cluster ${cluster} before ${notBefore} (${formatTimeLeft(notBefore)} from now). If the sweep's config has maxExtension, the extension may end sooner.`;
  return `No tag or rule was found that protects cluster ${cluster} from a sweep.`;
}

/** A mistyped 200d stands out as a duration, but not as a date. It is rounded, since the run itself took some seconds. */
function formatTimeLeft(time: string): string {
  return formatDuration(Math.max(0, Math.round((Date.parse(time) - Date.now()) / MINUTE_MS)) * MINUTE_MS);
}
