import { splitReport } from '../../core/reports/combine.ts';
import type { Report } from '../../core/reports/model.ts';
import { renderGraphSection } from '../html/graph.ts';
import { renderPage, renderTableSection } from '../html/page.ts';
import { renderResourceTable } from '../html/resource-table.ts';
import { buildResourceRows, buildFailedListingTable, buildScannedTable, buildClusterTable } from '../rows.ts';
import { groupByAction, filterByState, listNotes } from './entries.ts';
import { describeStakes } from './stakes.ts';
import { describeScope, formatSummary, formatTitle } from './words.ts';

/** Renders a plan or a result as a self-contained page. */
export function renderHtml(report: Report): string {
  const { type, gaps, exitCode } = report;
  const { deleted, detached, remaining } = groupByAction(report);
  const unconfirmed = filterByState(report, 'unconfirmed').length;
  const graphs = splitReport(report)
    .filter(({ resources }) => resources.length)
    .map((part, index) => ({
      anchor: `graph-${index}`,
      cluster: describeScope(part),
      caption: undefined,
      resources: part.resources,
      open: index === 0,
    }));
  return renderPage({
    title: formatTitle(report),
    heading: `cloudreap ${report.command === 'destroy' ? '' : `${report.command} `}${type} for ${describeScope(report)}`,
    byline: report.target.label,
    summary: [...describeStakes(report), formatSummary(report)].join(' '),
    mood: exitCode === 0 ? 'good' : 'bad',
    notes: listNotes(report),
    totals: [
      { label: type === 'plan' ? 'To delete' : 'Deleted', value: deleted.length },
      { label: 'Of those, with data', value: deleted.filter(({ holdsData }) => holdsData).length, alarming: true },
      { label: type === 'plan' ? 'To detach' : 'Detached', value: detached.length },
      ...(unconfirmed ? [{ label: 'Unconfirmed', value: unconfirmed, alarming: true }] : []),
      { label: 'Kept', value: filterByState(report, 'stays').length },
      { label: 'Blocked, postponed or failed', value: remaining.length, alarming: true },
      { label: 'Failed listings', value: gaps.length, alarming: true },
    ],
    sections: [
      renderTableSection('gaps', buildFailedListingTable(gaps)),
      renderTableSection('clusters', buildClusterTable(report)),
      renderGraphSection(graphs),
      renderResourceTable(buildResourceRows(report), {
        state: 'State',
        ...(report.clusters ? { cluster: 'Cluster' } : {}),
        kind: 'Kind',
        name: 'Name',
        verdict: 'Verdict',
        evidence: 'Evidence',
      }),
      renderTableSection('scanned', buildScannedTable([{ ...report, ...report.target }])),
    ],
  });
}
