import type { Report } from '../../core/reports/model.ts';
import { graphSection } from '../html/graph.ts';
import { renderPage, tableSection } from '../html/page.ts';
import { resourceTable } from '../html/resource-table.ts';
import { clusterRows, gapTable, scannedTable, standingTable } from '../rows.ts';
import { groupByFate, inState, listParts } from './entries.ts';
import { describeStakes } from './stakes.ts';
import { describeScope, formatSummary, formatTitle } from './words.ts';

/** A plan or result as one file that needs nothing else. */
export function renderHtml(report: Report): string {
  const { type, gaps, exitCode } = report;
  const { deleted, detached, remaining } = groupByFate(report);
  const unconfirmed = inState(report, 'unconfirmed').length;
  const pictures = listParts(report)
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
    notes: report.notes,
    totals: [
      { label: type === 'plan' ? 'To delete' : 'Deleted', value: deleted.length },
      { label: 'Of those, with data', value: deleted.filter(({ holdsData }) => holdsData).length, alarming: true },
      { label: type === 'plan' ? 'To detach' : 'Detached', value: detached.length },
      ...(unconfirmed ? [{ label: 'Delete sent, end not seen', value: unconfirmed, alarming: true }] : []),
      { label: 'Staying', value: inState(report, 'stays').length },
      { label: 'Blocked, held or failed', value: remaining.length, alarming: true },
      { label: 'Gaps', value: gaps.length, alarming: true },
    ],
    sections: [
      tableSection('gaps', gapTable(gaps)),
      tableSection('clusters', standingTable(report)),
      graphSection(pictures),
      resourceTable(clusterRows(report), {
        state: 'State',
        ...(report.clusters ? { cluster: 'Cluster' } : {}),
        kind: 'Kind',
        name: 'Name',
        verdict: 'Verdict',
        evidence: 'Evidence',
      }),
      tableSection('scanned', scannedTable([{ ...report, ...report.target }])),
    ],
  });
}
