import { listSome } from '../../core/inventory.ts';
import type { SweepReport } from '../../core/sweep/result.ts';
import type { TargetStatus } from '../../core/sweep/status.ts';
import type { SweptState } from '../../core/sweep/types.ts';
import { markup } from '../html/markup.ts';
import { type Page, renderPage, renderTableSection } from '../html/page.ts';
import { renderStatusSections } from './status.ts';
import {
  CLUSTER_COLUMNS,
  buildSweptClusterRows,
  buildDueTable,
  ORPHAN_COLUMNS,
  buildSweptOrphanRows,
  formatSweepSummary,
  listTargetProblems,
  formatTargetTitle,
} from './wording.ts';

function chooseMood({ exitCode, outcome }: SweepReport, isAnyTargetWaiting: boolean): Page['mood'] {
  if (exitCode === 0) return isAnyTargetWaiting ? 'warn' : 'good';
  return exitCode === 3 || outcome === 'busy' ? 'warn' : 'bad';
}

/** Renders what a sweep decided for each cluster. The daemon also passes the `status` of its targets. */
export function renderSweepHtml(report: SweepReport, status?: readonly TargetStatus[]): string {
  const { targets, clusters } = report;
  const count = (...states: SweptState[]): number => clusters.filter(({ state }) => states.includes(state)).length;
  const problems = targets.flatMap((target) => listTargetProblems(report, target).map((text) => [target.name, text]));
  const tables = targets.map((target, index) => {
    const table = {
      title: formatTargetTitle(target),
      head: CLUSTER_COLUMNS,
      rows: buildSweptClusterRows(report, target.name),
    };
    const orphans = {
      title: `Orphans in ${target.name}`,
      head: ORPHAN_COLUMNS,
      rows: buildSweptOrphanRows(report, target.name),
    };
    return [renderTableSection(`target-${index}`, table), renderTableSection(`orphans-${index}`, orphans)];
  });
  const heading = report.dryRun && targets.length ? 'Sweep (dry run)' : 'Sweep';
  const waiting = status?.flatMap(({ name, state }) => (state === 'waiting' ? name : [])) ?? [];
  const summary = [
    waiting.length && `No pass has finished yet in ${listSome(waiting, 5)}.`,
    targets.length && formatSweepSummary(report),
  ];
  return renderPage({
    title: `${heading}: ${(status ?? targets).map(({ name }) => name).join(', ')}`,
    heading,
    byline: report.generatedAt,
    summary: summary.filter(Boolean).join(' '),
    mood: chooseMood(report, waiting.length > 0),
    notes: report.warnings,
    isStatic: true,
    totals: [
      { label: 'Clusters', value: clusters.length },
      { label: 'Due', value: count('would-mark', 'marked', 'waiting', 'would-destroy') },
      { label: 'Destroyed', value: count('destroyed') },
      { label: 'Blocked', value: count('blocked', 'refused'), alarming: true },
      { label: 'Failed', value: count('failed', 'unannounced'), alarming: true },
    ],
    sections: [
      status && markup`<nav><a href="report">Open the audit, with leaks, evidence and graphs</a></nav>`,
      renderTableSection('due', buildDueTable(report), (text, column) =>
        column === 'To postpone it' ? markup`<code>${text}</code>` : text,
      ),
      status && renderStatusSections(status),
      renderTableSection('problems', { title: 'Problems', head: ['Target', 'Problem'], rows: problems }),
      markup`<div id="resources">${tables}</div>`,
    ],
  });
}
