import type { SweepReport } from '../../core/sweep/result.ts';
import type { SweptState } from '../../core/sweep/types.ts';
import { markup } from '../html/markup.ts';
import { pageHtml, tableSection } from '../html/page.ts';
import {
  CLUSTER_COLUMNS,
  clusterRows,
  ORPHAN_COLUMNS,
  orphanRows,
  sweepSummary,
  targetProblems,
  targetTitle,
} from './wording.ts';

/** What a pass made of each cluster. `auditLink` leads to the audit of the same scans. */
export function sweepHtml(report: SweepReport, auditLink?: string): string {
  const { targets, clusters, exitCode } = report;
  const count = (...states: SweptState[]): number => clusters.filter(({ state }) => states.includes(state)).length;
  const problems = targets.flatMap((target) => targetProblems(report, target).map((text) => [target.name, text]));
  const tables = targets.map((target, index) => {
    const table = { title: targetTitle(target), head: CLUSTER_COLUMNS, rows: clusterRows(report, target.name) };
    const orphans = { title: `Orphans in ${target.name}`, head: ORPHAN_COLUMNS, rows: orphanRows(report, target.name) };
    return [tableSection(`target-${index}`, table), tableSection(`orphans-${index}`, orphans)];
  });
  const heading = report.dryRun ? 'Sweep, as a dry run' : 'Sweep';
  return pageHtml({
    title: `${heading}: ${targets.map(({ name }) => name).join(', ')}`,
    heading,
    byline: report.generatedAt,
    summary: sweepSummary(report),
    mood: exitCode === 0 ? 'good' : exitCode === 3 || report.outcome === 'busy' ? 'warn' : 'bad',
    notes: report.warnings,
    totals: [
      { label: 'Clusters', value: clusters.length },
      { label: 'Due', value: count('would-mark', 'marked', 'waiting', 'would-destroy') },
      { label: 'Destroyed', value: count('destroyed') },
      { label: 'Blocked', value: count('blocked', 'refused'), alarming: true },
      { label: 'Failed', value: count('failed', 'unannounced'), alarming: true },
    ],
    sections: [
      auditLink && markup`<p><a href="${auditLink}">The audit: leaks, evidence and graphs</a></p>`,
      tableSection('problems', { title: 'Problems', head: ['Target', 'Problem'], rows: problems }),
      markup`<div id="resources">${tables}</div>`,
    ],
  });
}
