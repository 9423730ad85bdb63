// The page of a sweep. The daemon serves it too, with the state of its targets and its schedule.
import type { Orphan } from '../../core/audit/types.ts';
import { listSome } from '../../core/inventory.ts';
import type { SweepReport } from '../../core/sweep/result.ts';
import { listScheduled, type ScheduledDeletion } from '../../core/sweep/schedule.ts';
import type { DaemonStatus } from '../../core/sweep/status.ts';
import type { SweptState } from '../../core/sweep/states.ts';
import { formatKind } from '../../core/words.ts';
import { type Content, markup } from '../html/markup.ts';
import { type Page, renderCommand, renderPage, renderTableSection, type Total } from '../html/page.ts';
import { formatTime } from '../plain.ts';
import { renderDaemonBanner, renderStatusSections } from './status.ts';
import {
  CLUSTER_COLUMNS,
  buildSweptClusterRows,
  buildDueTable,
  buildPurgeTable,
  ORPHAN_COLUMNS,
  buildSweptOrphanRows,
  formatSweepSummary,
  joinSentences,
  listTargetProblems,
  formatTargetTitle,
} from './wording.ts';

const MAX_TARGETS_NAMED = 5;

/** What the daemon knows beyond the latest pass of each target. */
export interface DaemonView extends DaemonStatus {
  scheduled: readonly ScheduledDeletion[];
  /** The targets whose deletion notices could not be read, or have not been read yet. */
  unread: readonly string[];
  /** The orphans in the audit of those passes. A sweep prunes only those of the clusters that it selects. */
  orphans: readonly Orphan[];
}

export function renderSweepHtml(report: SweepReport, daemon?: DaemonView): string {
  const { targets } = report;
  const scheduled = daemon?.scheduled ?? listScheduled(report);
  const problems = targets.flatMap((target) => listTargetProblems(report, target).map((text) => [target.name, text]));
  const sweepHeading = report.dryRun ? 'Sweep (dry run)' : 'Sweep';
  const heading = daemon ? 'cloudreap daemon' : sweepHeading;
  const waiting = daemon?.targets.flatMap(({ name, state }) => (state === 'waiting' ? name : [])) ?? [];
  // An armed daemon starts with a dry run, and its page must not suggest that it deletes nothing.
  const isArmed = daemon?.armed ?? !report.dryRun;
  const summary = [
    waiting.length && `No pass has finished yet in ${listSome(waiting, MAX_TARGETS_NAMED)}.`,
    targets.length && formatSweepSummary(report, isArmed),
  ];
  return renderPage({
    title: `${heading}: ${(daemon ?? report).targets.map(({ name }) => name).join(', ')}`,
    heading,
    byline: `${daemon && targets.length ? 'The latest pass ended at ' : ''}${formatTime(report.generatedAt)}`,
    banner: daemon && renderDaemonBanner(daemon, 'sweep'),
    summary: summary.filter(Boolean).join(' '),
    mood: chooseMood(report, waiting.length > 0),
    notes: [...report.warnings, ...warnOfUnread(daemon?.unread ?? [])],
    isStatic: true,
    totals: listTotals(report, scheduled, daemon),
    sections: [
      renderTableSection('due', buildDueTable(scheduled, isArmed), (text, column) =>
        column === 'To postpone it' && text ? renderCommand(text) : text,
      ),
      daemon && renderStatusSections(daemon.targets),
      renderTableSection('problems', { title: 'Problems', head: ['Target', 'Problem'], rows: problems }),
      markup`<div id="resources">${renderTargets(report, isArmed, daemon?.orphans ?? [])}</div>`,
    ],
  });
}

function chooseMood({ exitCode, outcome }: SweepReport, isAnyTargetWaiting: boolean): Page['mood'] {
  if (exitCode === 0) return isAnyTargetWaiting ? 'warn' : 'good';
  return exitCode === 3 || outcome === 'busy' ? 'warn' : 'bad';
}

function warnOfUnread(targets: readonly string[]): string[] {
  if (!targets.length) return [];
  const names = listSome(targets, MAX_TARGETS_NAMED);
  return [`warning: the deletion notices of ${names} have not been read, so more clusters may be due than are listed`];
}

function listTotals(report: SweepReport, scheduled: readonly ScheduledDeletion[], daemon?: DaemonView): Total[] {
  const { clusters, targets, gaps } = report;
  const count = (...states: SweptState[]): number => clusters.filter(({ state }) => states.includes(state)).length;
  const isWaiting = daemon?.targets.some(({ state }) => state === 'waiting') ?? false;
  const isPartial = isWaiting || gaps.length > 0 || targets.some(({ id, errors }) => !id || errors.length > 0);
  const known = new Set([...clusters, ...scheduled].map(({ target, id }) => `${target} ${id}`));
  const isScheduleUnread = daemon ? daemon.unread.length > 0 : isPartial;
  return [
    { label: 'Clusters', value: known.size, isPartial },
    { label: 'Due', value: scheduled.length, isPartial: isScheduleUnread },
    { label: 'Destroyed', value: count('destroyed') },
    { label: 'Blocked', value: count('blocked', 'refused'), alarming: true },
    { label: 'Failed', value: count('failed', 'unannounced'), alarming: true },
    ...(report.resources
      ? [{ label: 'To purge', value: report.resources.filter(({ state }) => state !== 'destroyed').length, isPartial }]
      : []),
    ...(daemon ? [{ label: 'Orphans', value: daemon.orphans.length, alarming: true, isPartial }] : []),
  ];
}

function renderTargets(report: SweepReport, isArmed: boolean, audited: readonly Orphan[]): Content {
  const swept = new Set(report.orphans.map(({ target, key }) => `${target} ${key}`));
  const others = audited.filter(({ target, key }) => !swept.has(`${target} ${key}`));
  const toRow = ({ cluster, kind, name, id, evidence, reason }: Orphan): string[] => [
    cluster,
    'only reported',
    formatKind(kind),
    name || id,
    joinSentences([evidence[0], reason ?? 'this sweep does not prune it']),
  ];
  return report.targets.map((target, index) => [
    renderTableSection(`target-${index}`, {
      title: formatTargetTitle(target),
      head: CLUSTER_COLUMNS,
      rows: buildSweptClusterRows(report, target.name, isArmed),
    }),
    renderTableSection(`purge-${index}`, buildPurgeTable(report, target.name, isArmed)),
    renderTableSection(`orphans-${index}`, {
      title: `Orphans in ${target.name}`,
      head: ORPHAN_COLUMNS,
      rows: [
        ...buildSweptOrphanRows(report, target.name, isArmed),
        ...others.filter((orphan) => orphan.target === target.name).map(toRow),
      ],
    }),
  ]);
}
