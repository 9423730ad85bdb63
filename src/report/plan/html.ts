// Renders a plan or a result as a self-contained page. What a person has to decide or would lose comes first.
import { formatName, listNames } from '../../core/inventory.ts';
import { sumData } from '../../core/plan/data.ts';
import { splitReport } from '../../core/reports/combine.ts';
import type { Entry, Report } from '../../core/reports/model.ts';
import { formatIsoSeconds } from '../../core/time.ts';
import { formatKind, toSentence } from '../../core/words.ts';
import { groupBy } from '../../plugin/index.ts';
import { formatCostCell } from '../cost.ts';
import { renderGraphSection } from '../html/graph.ts';
import { type Content, markup } from '../html/markup.ts';
import { type Page, renderPage, renderTableSection, type Total } from '../html/page.ts';
import { type ResourceRow, ResourceTable } from '../html/resource-table.ts';
import { buildFailedListingTable, buildScannedTable, buildClusterTable, type Table, toResourceRow } from '../rows.ts';
import { groupByAction, filterByState, listNotes } from './entries.ts';
import { PROBLEM_HEADINGS, tabulateDetachments } from './sections.ts';
import { describeSaving, describeStakes, formatDataAtStake } from './stakes.ts';
import { describeScope, formatSummary, formatTitle } from './words.ts';

const MAX_BLOCKED_NAMED = 5;
const MAX_CAUSES = 20;

export function renderHtml(report: Report): string {
  const { type, gaps } = report;
  const target = report.target.name ?? report.target.id;
  const table = new ResourceTable(listRows(report, target));
  const graphs = splitReport(report)
    .filter(({ resources }) => resources.length)
    .map((part, index) => ({
      anchor: `graph-${index}`,
      target,
      cluster: describeScope(part),
      caption: undefined,
      resources: part.resources,
      open: index === 0,
    }));
  return renderPage({
    title: formatTitle(report),
    heading: `cloudreap ${report.command} ${type} for ${describeScope(report)}`,
    byline: `${report.target.label} · ${formatIsoSeconds(Date.now())}`,
    summary: [...(type === 'plan' ? describeStakes(report) : describeSaving(report)), formatSummary(report)].join(' '),
    mood: chooseMood(report),
    notes: listNotes(report),
    lead: [
      renderProblems(report, table, target),
      renderTableSection('gaps', buildFailedListingTable(gaps)),
      renderTableSection('data-loss', buildDataTable(report)),
    ],
    totals: listTotals(report),
    sections: [
      renderTableSection('clusters', buildClusterTable(report)),
      renderTableSection('detached', buildDetachmentTable(report)),
      renderGraphSection(graphs, table),
      table.render({
        state: 'State',
        ...(report.cluster === undefined ? { cluster: 'Cluster' } : {}),
        kind: 'Kind',
        name: 'Name',
        verdict: 'Verdict',
        ...(report.cost ? { cost: 'Per month' } : {}),
        evidence: 'Evidence',
      }),
      renderTableSection('scanned', buildScannedTable([{ ...report, ...report.target }])),
    ],
  });
}

/** A plan that can run is not therefore harmless. It is green only if it stops no machine and loses no data. */
function chooseMood(report: Report): Page['mood'] {
  if (report.exitCode !== 0) return 'bad';
  if (report.type !== 'plan') return 'good';
  const destroyed = splitReport(report).filter((part) => groupByAction(part).deleted.length);
  if (destroyed.some(({ state }) => state === 'running' || state === 'unknown')) return 'bad';
  const hasWarning = destroyed.some(
    ({ state, caution, extendedUntil }) => state === 'stopped' || (caution ?? extendedUntil) !== undefined,
  );
  return hasWarning || sumData(groupByAction(report).deleted).count ? 'warn' : 'good';
}

/** Gives each cause once, with the resources that it affects and what to do about it. */
function renderProblems(report: Report, table: ResourceTable, target: string): Content {
  return PROBLEM_HEADINGS.map(([state, heading]) => {
    const entries = filterByState(report, state);
    if (!entries.length) return undefined;
    const causes = [...groupBy(entries, ({ reason, remedy }) => `${reason} ${remedy}`).values()];
    const items = causes.slice(0, MAX_CAUSES).map((affected, index) => {
      const { reason, remedy } = affected[0] as Entry;
      const selection = table.renderSelection(`${state}-${index}`, 'the resources with this cause', target, affected);
      return markup`<li>${reason && markup`<b>${toSentence(reason)}</b>`}${remedy && markup`<p>${toSentence(remedy)}</p>`}<p class="hint">This affects <a ${selection}>${listNames(affected, MAX_BLOCKED_NAMED)}</a>.</p></li>`;
    });
    const more =
      causes.length > MAX_CAUSES &&
      markup`<p><a ${table.renderSelection(`all-${state}`, 'the resources in this state', target, entries)}>Show all ${causes.length} causes</a></p>`;
    return markup`<section id="${state}" class="problems"><h2>${heading} (${entries.length})</h2><ul>${items}</ul>${more}</section>\n`;
  });
}

function buildDataTable(report: Report): Table {
  const entries = groupByAction(report).deleted.filter(({ holdsData }) => holdsData);
  const onlyIfSeveral = (cell = ''): string[] => (report.clusters ? [cell] : []);
  const rows = entries
    .toSorted((a, b) => (b.dataGb ?? -1) - (a.dataGb ?? -1))
    .map(({ name, id, kind, dataGb, cluster, evidence }) => [
      name || id,
      formatKind(kind),
      dataGb === undefined ? 'unknown' : `${dataGb} GB`,
      ...onlyIfSeveral(cluster),
      evidence[0] ?? '',
    ]);
  const heading = report.type === 'plan' ? 'Data that would be lost' : 'Data that was deleted';
  return {
    title: `${heading}: ${formatDataAtStake(sumData(entries))}`,
    head: ['Name', 'Kind', 'Size', ...onlyIfSeveral('Cluster'), 'Evidence'],
    rows,
  };
}

function buildDetachmentTable(report: Report): Table {
  const title = `${report.type === 'plan' ? 'To detach' : 'Detached'} from resources that are kept`;
  return { title, ...tabulateDetachments(groupByAction(report).detached, report) };
}

function listTotals(report: Report): Total[] {
  const isPlan = report.type === 'plan';
  const { deleted, detached, remaining } = groupByAction(report);
  const unconfirmed = filterByState(report, 'unconfirmed').length;
  return [
    { label: isPlan ? 'To delete' : 'Deleted', value: deleted.length },
    { label: 'Of those, with data', value: sumData(deleted).count, alarming: true },
    { label: isPlan ? 'To detach' : 'Detached', value: detached.length },
    ...(unconfirmed ? [{ label: 'Unconfirmed', value: unconfirmed, alarming: true }] : []),
    {
      label: 'Kept',
      value: new Set(filterByState(report, 'stays').map(({ key }) => key)).size,
    },
    { label: 'Blocked, postponed or failed', value: remaining.length, alarming: true },
    { label: 'Failed listings', value: report.gaps.length, alarming: true },
  ];
}

/** Several clusters may list the same resource. The table uses the first row, so that is the one that changes it. */
function listRows(report: Report, target: string): ResourceRow[] {
  const byKey = new Map(report.resources.map((entry) => [entry.key, entry]));
  const detached = new Set(groupByAction(report).detached);
  const formatState = (entry: Entry): string => {
    const { state, action } = entry;
    // An attachment is not counted as detached if the resource that contains it is deleted too.
    if (action === 'detach' && !detached.has(entry) && (state === 'planned' || state === 'detached'))
      return 'with its parent';
    if (state === 'planned') return `to ${action}`;
    return state === 'stays' ? 'kept' : state;
  };
  return report.resources
    .toSorted((a, b) => Number(a.state === 'stays') - Number(b.state === 'stays'))
    .map((entry) => {
      const host = byKey.get(entry.host ?? '');
      const named = { ...entry, host: host ? formatName(host) : entry.host };
      const row = toResourceRow(named, target, entry.cluster ?? report.cluster);
      const cost = entry.host === undefined ? formatCostCell(entry, report.cost?.currency) : undefined;
      const notes = [entry.dataGb !== undefined && `${entry.dataGb} GB`, row.note];
      return { ...row, key: entry.key, cost, state: formatState(entry), note: notes.filter(Boolean).join('; ') };
    });
}
