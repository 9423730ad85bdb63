import type { AuditedCluster, AuditReport } from '../../core/audit/types.ts';
import { listSome } from '../../core/inventory.ts';
import { groupBy } from '../../plugin/index.ts';
import { graphSection, type Picture } from '../html/graph.ts';
import { type Content, markup } from '../html/markup.ts';
import { renderPage, tableSection, type Total } from '../html/page.ts';
import { resourceTable } from '../html/resource-table.ts';
import { plural } from '../plain.ts';
import { auditTables, leakRow, orphanRow, resourceRow, type Row, unownedRow } from '../rows.ts';
import { formatAuditSummary, formatAuditTitle, MAYBE_INSTALLING } from '../wording.ts';
import { toDoSection } from './to-do.ts';

/** More graphs than this would push the table out of reach, so they go below it. */
const MOST_GRAPHS_FIRST = 8;

/** The keys of each target's leaks. */
type LeakKeys = ReadonlyMap<string, ReadonlySet<string>>;

/** One file that needs nothing else: what to do, totals, clusters, and every resource with its evidence. */
export function renderAuditHtml(report: AuditReport, status?: Content): string {
  const { clusters, outcome } = report;
  const tables = auditTables(report);
  const several = report.targets.length > 1;
  const byTarget = [...groupBy(report.leaks, ({ target }) => target)];
  const leaks: LeakKeys = new Map(byTarget.map(([target, group]) => [target, new Set(group.map(({ key }) => key))]));
  const worst = clusters.toSorted((a, b) => b.blocked - a.blocked || b.leaks - a.leaks)[0];
  const pictures = clusters.map(
    (cluster, index): Picture => ({
      anchor: `graph-${index}`,
      cluster: cluster.id,
      caption: markup`${several && `in ${cluster.target} `}${stateBadge(cluster)} <span class="hint">${sizeOf(cluster)}</span>`,
      footer: cluster.leaks > 0 && cluster.state === 'remains' && removal(cluster),
      resources: cluster.resources,
      leaks: leaks.get(cluster.target),
      open: cluster === worst,
    }),
  );
  const clusterCell = (text: string, column: string, row: number): Content => {
    if (column === 'Cluster') return markup`<a class="to-graph" href="#graph-${row}">${text}</a>`;
    if (column === 'Resources' || column === 'Quota held') return unbroken(text);
    return column === 'State' ? stateBadge(clusters[row] as AuditedCluster) : text;
  };
  return renderPage({
    title: formatAuditTitle(report),
    heading: report.cluster === undefined ? 'cloudreap audit' : `cloudreap audit of ${report.cluster}`,
    byline: [
      listSome(
        report.targets.map(({ key, label }) => (several ? key : label)),
        5,
      ),
      report.generatedAt,
    ].join(' · '),
    summary: formatAuditSummary(report),
    mood: outcome === 'incomplete' ? 'bad' : outcome === 'leaks-found' ? 'warn' : 'good',
    notes: report.notes,
    lead: toDoSection(report),
    totals: totalsOf(report),
    sections: [
      tableSection('gaps', tables.gaps),
      status,
      tableSection('by-target', tables.totals),
      tableSection('clusters', tables.clusters, clusterCell),
      tableSection('quota', tables.quotas),
      tableSection('producers', tables.producers),
      tableSection('changes', tables.changes),
      clusters.length <= MOST_GRAPHS_FIRST && graphSection(pictures),
      resourceTable(rowsOf(report, leaks), {
        state: 'Finding',
        ...(several ? { target: 'Target' } : {}),
        cluster: 'Cluster',
        kind: 'Kind',
        name: 'Name',
        verdict: 'Verdict',
        producer: 'Producer',
        age: 'Age',
        evidence: 'Evidence',
      }),
      clusters.length > MOST_GRAPHS_FIRST && graphSection(pictures),
      tableSection('scanned', tables.targets),
    ],
  });
}

/** A line may end between the items of a list, but not between a number and its noun. */
function unbroken(list: string): Content {
  return list.split(/(?<=,) /).map((item) => markup`<span class="item">${item}</span> `);
}

function stateBadge({ state, maybeInstalling }: AuditedCluster): Content {
  return markup`<span class="badge ${state}">${state}</span>${maybeInstalling && markup` <span class="hint">${MAYBE_INSTALLING}</span>`}`;
}

function sizeOf({ total, leaks, blocked }: AuditedCluster): string {
  return `${plural(total, 'resource')}, ${plural(leaks, 'leak')}${blocked ? `, ${blocked} blocked` : ''}`;
}

function removal({ command, caution }: AuditedCluster): Content {
  return [caution && markup`<p class="careful">Careful: ${caution}.</p>`, command && markup`<code>${command}</code>`];
}

function totalsOf({ totals: { usage: held }, clusters, leaks, orphans, unowned, gaps }: AuditReport): Total[] {
  return [
    { label: 'Clusters', value: clusters.length },
    { label: 'Leaks', value: leaks.length, alarming: true },
    { label: 'Orphans', value: orphans.length, alarming: true },
    { label: 'Unowned', value: unowned.length },
    { label: 'Gaps', value: gaps.length, alarming: true },
    { label: 'Cores', value: held.cores },
    { label: 'RAM, GB', value: Math.round(held.ramMb / 1024) },
    { label: 'Disk, GB', value: Math.round(held.diskGb) },
    { label: 'Floating IPs', value: held.floatingIps },
    { label: 'Load balancers', value: held.loadBalancers },
  ];
}

function* rowsOf(report: AuditReport, leaks: LeakKeys): Generator<Row> {
  const now = Date.parse(report.generatedAt);
  for (const leak of report.leaks) yield leakRow(leak);
  for (const orphan of report.orphans) yield orphanRow(orphan);
  const orphans = new Set(report.orphans.map(({ target, key }) => `${target} ${key}`));
  for (const resource of report.unowned) yield unownedRow(resource);
  for (const { id, target, resources } of report.clusters) {
    for (const entry of resources) {
      if (leaks.get(target)?.has(entry.key) || orphans.has(`${target} ${entry.key}`)) continue;
      const row = resourceRow(entry, target, id, now);
      // An audit plans nothing, and the word would alarm the owner of a live cluster.
      yield entry.state === 'planned' ? { ...row, state: 'owned' } : row;
    }
  }
}
