import { isPrune, type RemovalReport } from '../../core/prune/report.ts';
import { graphSection } from '../html/graph.ts';
import { pageHtml, tableSection } from '../html/page.ts';
import { resourceTable } from '../html/resource-table.ts';
import { clusterRows, gapTable, scannedTable } from '../rows.ts';
import { clusterSummary, clusterTitle, fatesOf, inState } from '../wording.ts';

/** A plan or result as one file that needs nothing else. */
export function clusterHtml(report: RemovalReport): string {
  const { type, cluster = 'every cluster', resources, gaps, exitCode } = report;
  const { deleted, detached, remaining } = fatesOf(report);
  const picture = { anchor: 'graph-0', cluster, caption: undefined, resources, open: true };
  return pageHtml({
    title: clusterTitle(report),
    heading: `cloudreap ${isPrune(report) ? 'prune ' : ''}${type} for ${cluster}`,
    byline: report.target.label,
    summary: clusterSummary(report),
    mood: exitCode === 0 ? 'good' : 'bad',
    notes: report.notes,
    totals: [
      { label: type === 'plan' ? 'To delete' : 'Deleted', value: deleted.length },
      { label: 'Of those, with data', value: deleted.filter(({ holdsData }) => holdsData).length, alarming: true },
      { label: type === 'plan' ? 'To detach' : 'Detached', value: detached.length },
      { label: 'Staying', value: inState(report, 'stays').length },
      { label: 'Blocked, held or failed', value: remaining.length, alarming: true },
      { label: 'Gaps', value: gaps.length, alarming: true },
    ],
    sections: [
      tableSection('gaps', gapTable(gaps)),
      graphSection(resources.length ? [picture] : []),
      resourceTable(clusterRows(report), {
        state: 'State',
        kind: 'Kind',
        name: 'Name',
        verdict: 'Verdict',
        evidence: 'Evidence',
      }),
      tableSection('scanned', scannedTable([{ ...report, ...report.target }])),
    ],
  });
}
