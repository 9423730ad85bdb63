import type { AuditedCluster, AuditReport } from '../../core/audit/types.ts';
import { listSome } from '../../core/inventory.ts';
import { groupBy } from '../../plugin/index.ts';
import { renderGraphSection, type ClusterGraph } from '../html/graph.ts';
import { type Content, markup } from '../html/markup.ts';
import { type Page, renderPage, renderTableSection, type Total } from '../html/page.ts';
import { ResourceTable } from '../html/resource-table.ts';
import { pluralize } from '../../core/words.ts';
import { buildAuditTables, omitEmptyColumns } from '../rows.ts';
import { formatTime } from '../plain.ts';
import { MAYBE_INSTALLING } from '../wording.ts';
import { listResourceRows } from './resource-rows.ts';
import { renderToDoSection } from './to-do.ts';
import { renderWasteSection } from './waste-chart.ts';
import { buildWasteTables } from './waste-tables.ts';
import { formatAuditSummary, formatAuditTitle } from './words.ts';

/** With more graphs than this, the resource table would be too far down the page, so the graphs come after it. */
const MAX_GRAPHS_ABOVE_TABLE = 8;

/** The keys of the leaked resources, by target. */
type LeakKeys = ReadonlyMap<string, ReadonlySet<string>>;

const MOODS: Readonly<Record<AuditReport['outcome'], Page['mood']>> = {
  clean: 'good',
  'nothing-found': 'good',
  'leaks-found': 'warn',
  'waste-found': 'warn',
  incomplete: 'bad',
};

/** What the daemon adds to the page. */
interface DaemonParts {
  banner?: Content;
  status?: Content;
}

/** Renders an audit as a self-contained page: the waste, what to do, totals, clusters, and every resource with its evidence. */
export function renderAuditHtml(report: AuditReport, { banner, status }: DaemonParts = {}): string {
  const { clusters, outcome } = report;
  const tables = buildAuditTables(report);
  const { owners, groups } = buildWasteTables(report);
  const hasSeveralTargets = report.targets.length > 1;
  const byTarget = [...groupBy(report.leaks, ({ target }) => target)];
  const leaks: LeakKeys = new Map(byTarget.map(([target, group]) => [target, new Set(group.map(({ key }) => key))]));
  const table = new ResourceTable(listResourceRows(report));
  // Only one graph starts expanded: that of the cluster with the most blocked resources, or else the most leaks.
  const worst = clusters.toSorted((a, b) => b.blocked - a.blocked || b.leaks - a.leaks)[0];
  const graphs = clusters.map(
    (cluster, index): ClusterGraph => ({
      anchor: `graph-${index}`,
      target: cluster.target,
      cluster: cluster.id,
      caption: markup`${hasSeveralTargets && `in ${cluster.target} `}${renderStateBadge(cluster)} <span class="hint">${formatClusterSize(cluster)}</span>`,
      resources: cluster.resources,
      leaks: leaks.get(cluster.target),
      open: cluster === worst,
    }),
  );
  const renderClusterCell = (text: string, column: string, row: number): Content => {
    if (column === 'Cluster') return markup`<a class="to-graph" href="#graph-${row}">${text}</a>`;
    if (column === 'Resources' || column === 'Quota used') return renderUnbrokenItems(text);
    return column === 'State' ? renderStateBadge(clusters[row] as AuditedCluster) : text;
  };
  return renderPage({
    title: formatAuditTitle(report),
    heading: report.cluster === undefined ? 'cloudreap audit' : `cloudreap audit of ${report.cluster}`,
    byline: [
      listSome(
        report.targets.map(({ key, label }) => (hasSeveralTargets ? key : label)),
        5,
      ),
      formatTime(report.generatedAt),
    ].join(' · '),
    banner,
    summary: formatAuditSummary(report),
    mood: MOODS[outcome],
    notes: report.notes,
    lead: [
      renderTableSection('gaps', tables.gaps),
      renderWasteSection(report, table),
      renderToDoSection(report, table),
    ],
    totals: listTotals(report),
    sections: [
      status,
      renderTableSection('by-target', tables.totals),
      renderTableSection('clusters', omitEmptyColumns(tables.clusters), renderClusterCell),
      renderTableSection('owners', owners),
      renderTableSection('groups', omitEmptyColumns(groups)),
      renderTableSection('quota', tables.quotas),
      renderTableSection('producers', tables.producers),
      renderTableSection('changes', tables.changes),
      clusters.length <= MAX_GRAPHS_ABOVE_TABLE && renderGraphSection(graphs, table),
      table.render({
        state: 'Finding',
        ...(hasSeveralTargets ? { target: 'Target' } : {}),
        cluster: 'Cluster',
        kind: 'Kind',
        name: 'Name',
        verdict: 'Verdict',
        producer: 'Created by',
        age: 'Age',
        ...(report.cost ? { cost: 'Per month' } : {}),
        evidence: 'Evidence',
      }),
      clusters.length > MAX_GRAPHS_ABOVE_TABLE && renderGraphSection(graphs, table),
      renderTableSection('scanned', tables.targets),
    ],
  });
}

/** Lets the browser wrap a list between its items, but not between a number and its noun. */
function renderUnbrokenItems(list: string): Content {
  return list.split(/(?<=,) /).map((item) => markup`<span class="item">${item}</span> `);
}

function renderStateBadge({ state, maybeInstalling }: AuditedCluster): Content {
  return markup`<span class="badge ${state}">${state}</span>${maybeInstalling && markup` <span class="hint">${MAYBE_INSTALLING}</span>`}`;
}

function formatClusterSize({ total, leaks, blocked }: AuditedCluster): string {
  return `${pluralize(total, 'resource')}, ${pluralize(leaks, 'leak')}${blocked ? `, ${blocked} blocked` : ''}`;
}

function listTotals({ totals }: AuditReport): Total[] {
  const isPartial = totals.gaps > 0;
  return [
    { label: 'Clusters', value: totals.clusters, isPartial },
    { label: 'Leaks', value: totals.leaks, alarming: true, isPartial },
    { label: 'Orphans', value: totals.orphans, alarming: true, isPartial },
    { label: 'Idle', value: totals.unowned, alarming: true, isPartial },
    { label: 'Untagged', value: totals.untagged, isPartial },
    { label: 'Failed listings', value: totals.gaps, alarming: true },
  ];
}
