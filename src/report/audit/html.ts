import type { AuditedCluster, AuditReport } from '../../core/audit/types.ts';
import { listSome } from '../../core/inventory.ts';
import { groupBy } from '../../plugin/index.ts';
import { renderGraphSection, type ClusterGraph } from '../html/graph.ts';
import { type Content, markup } from '../html/markup.ts';
import { type Page, renderPage, renderTableSection, type Total } from '../html/page.ts';
import { renderResourceTable } from '../html/resource-table.ts';
import { pluralize, toSentence } from '../../core/words.ts';
import { buildAuditTables, toLeakRow, toOrphanRow, toResourceRow, type Row, toUnownedRow } from '../rows.ts';
import { MAYBE_INSTALLING } from '../wording.ts';
import { renderToDoSection } from './to-do.ts';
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

/** Renders an audit as a self-contained page: what to do, totals, clusters, and every resource with its evidence. */
export function renderAuditHtml(report: AuditReport, status?: Content): string {
  const { clusters, outcome } = report;
  const tables = buildAuditTables(report);
  const hasSeveralTargets = report.targets.length > 1;
  const byTarget = [...groupBy(report.leaks, ({ target }) => target)];
  const leaks: LeakKeys = new Map(byTarget.map(([target, group]) => [target, new Set(group.map(({ key }) => key))]));
  // Only one graph starts expanded: that of the cluster with the most blocked resources, or else the most leaks.
  const worst = clusters.toSorted((a, b) => b.blocked - a.blocked || b.leaks - a.leaks)[0];
  const graphs = clusters.map(
    (cluster, index): ClusterGraph => ({
      anchor: `graph-${index}`,
      cluster: cluster.id,
      caption: markup`${hasSeveralTargets && `in ${cluster.target} `}${renderStateBadge(cluster)} <span class="hint">${formatClusterSize(cluster)}</span>`,
      footer: cluster.leaks > 0 && cluster.state === 'remains' && renderRemovalCommand(cluster),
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
      report.generatedAt,
    ].join(' · '),
    summary: formatAuditSummary(report),
    mood: MOODS[outcome],
    notes: report.notes,
    lead: renderToDoSection(report),
    totals: listTotals(report),
    sections: [
      renderTableSection('gaps', tables.gaps),
      status,
      renderTableSection('by-target', tables.totals),
      renderTableSection('clusters', tables.clusters, renderClusterCell),
      renderTableSection('quota', tables.quotas),
      renderTableSection('producers', tables.producers),
      renderTableSection('changes', tables.changes),
      clusters.length <= MAX_GRAPHS_ABOVE_TABLE && renderGraphSection(graphs),
      renderResourceTable(listRows(report, leaks), {
        state: 'Finding',
        ...(hasSeveralTargets ? { target: 'Target' } : {}),
        cluster: 'Cluster',
        kind: 'Kind',
        name: 'Name',
        verdict: 'Verdict',
        producer: 'Created by',
        age: 'Age',
        evidence: 'Evidence',
      }),
      clusters.length > MAX_GRAPHS_ABOVE_TABLE && renderGraphSection(graphs),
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

function renderRemovalCommand({ command, caution }: AuditedCluster): Content {
  return [
    caution && markup`<p class="careful">Warning: ${toSentence(caution)}</p>`,
    command && markup`<code>${command}</code>`,
  ];
}

function listTotals({ totals: { usage }, clusters, leaks, orphans, unowned, gaps }: AuditReport): Total[] {
  return [
    { label: 'Clusters', value: clusters.length },
    { label: 'Leaks', value: leaks.length, alarming: true },
    { label: 'Orphans', value: orphans.length, alarming: true },
    { label: 'Idle', value: unowned.length },
    { label: 'Failed listings', value: gaps.length, alarming: true },
    { label: 'Cores', value: usage.cores },
    { label: 'RAM, GB', value: Math.round(usage.ramMb / 1024) },
    { label: 'Disk, GB', value: Math.round(usage.diskGb) },
    { label: 'Floating IPs', value: usage.floatingIps },
    { label: 'Load balancers', value: usage.loadBalancers },
  ];
}

function* listRows(report: AuditReport, leaks: LeakKeys): Generator<Row> {
  const now = Date.parse(report.generatedAt);
  for (const leak of report.leaks) yield toLeakRow(leak);
  for (const orphan of report.orphans) yield toOrphanRow(orphan);
  const orphans = new Set(report.orphans.map(({ target, key }) => `${target} ${key}`));
  for (const resource of report.unowned) yield toUnownedRow(resource);
  for (const { id, target, resources } of report.clusters) {
    for (const entry of resources) {
      if (leaks.get(target)?.has(entry.key) || orphans.has(`${target} ${entry.key}`)) continue;
      const row = toResourceRow(entry, target, id, now);
      // An audit deletes nothing, and the word "planned" would alarm the owner of a running cluster.
      yield entry.state === 'planned' ? { ...row, state: 'owned' } : row;
    }
  }
}
