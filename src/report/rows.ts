// Converts a report to flat rows and small tables, which each format then lays out in its own way.
import { ageSeconds } from '../core/audit/summary.ts';
import type { AuditReport, Comparison, IdleResource, Leak, Orphan } from '../core/audit/types.ts';
import type { Price } from '../core/cost/prices.ts';
import { listSome } from '../core/inventory.ts';
import type { ClusterStatus } from '../core/plan/standing.ts';
import type { Entry, Report } from '../core/reports/model.ts';
import { type Gap, groupBy, type Usage } from '../plugin/index.ts';
import { formatCostCell } from './cost.ts';
import { formatActionCounts } from './plan/entries.ts';
import {
  formatAge,
  formatKindCounts,
  formatFailedListing,
  formatBlock,
  LEAK_WORDS,
  MAYBE_INSTALLING,
  formatProtection,
  formatScanned,
  selectRelevantQuotas,
  formatUsage,
} from './wording.ts';

export interface Row extends Price {
  record:
    | 'summary'
    | 'note'
    | 'gap'
    | 'cluster'
    | 'leak'
    | 'orphan'
    | 'unowned'
    | 'untagged'
    | 'group'
    | 'grouped'
    | 'waste'
    | 'cost'
    | 'quota'
    | 'action'
    | 'resource'
    | 'new'
    | 'gone'
    | 'unseen';
  target?: string;
  cluster?: string;
  kind?: string;
  id?: string;
  name?: string;
  verdict?: string;
  state?: string;
  action?: string;
  order?: number;
  producer?: string;
  createdAt?: string;
  ageSeconds?: number;
  idleSeconds?: number;
  owner?: string;
  tags?: readonly string[];
  usage?: Usage;
  /** For a total: how many of its resources lack a price. */
  unpriced?: number;
  evidence?: readonly string[];
  note?: string;
  command?: string;
  caution?: string;
}

export interface Table {
  title: string;
  head: string[];
  rows: string[][];
}

/** The `action` that the CSV format gives a cluster that matches a pattern but is skipped. */
const PASSED_OVER = 'passed over';

function joinNotes(...notes: (string | false | undefined)[]): string {
  return notes.filter(Boolean).join('; ');
}

export function toLeakRow(leak: Leak): Row {
  const { maybeInstalling, holdsData } = leak;
  const note = joinNotes(maybeInstalling && MAYBE_INSTALLING, holdsData && 'holds data', formatBlock(leak));
  return { ...leak, record: 'leak', state: LEAK_WORDS[leak.type], note };
}

export function toOrphanRow(orphan: Orphan): Row {
  const note = joinNotes(formatUsage(orphan.usage), orphan.holdsData && 'holds data', orphan.reason);
  return { ...orphan, record: 'orphan', state: 'orphan', note };
}

export function toUnownedRow(resource: IdleResource): Row {
  const note = joinNotes(formatUsage(resource.usage), resource.reportOnly && 'prune does not delete it');
  return { ...resource, record: 'unowned', state: 'idle', note };
}

export function toResourceRow(entry: Entry, target: string, cluster: string | undefined, now?: number): Row {
  const note = joinNotes(
    entry.holdsData && 'holds data',
    entry.host && `attached to ${entry.host}`,
    formatBlock(entry),
  );
  const age = now === undefined ? undefined : ageSeconds(entry.createdAt, now);
  return { ...entry, record: 'resource', target, cluster, ageSeconds: age, note };
}

export function buildResourceRows({ resources, target, cluster }: Report): Row[] {
  return resources.map((entry) => toResourceRow(entry, target.name ?? target.id, entry.cluster ?? cluster));
}

/** For a run over several clusters, returns a row for each with its state, its age and its outcome. */
export function buildClusterRows(report: Report): Row[] {
  if (!report.clusters) return [];
  const toRow = (
    { id, state, ageSeconds: age, caution }: Partial<ClusterStatus>,
    action: string,
    note: string,
  ): Row => ({
    record: 'cluster',
    target: report.target.name ?? report.target.id,
    cluster: id,
    kind: 'cluster',
    id,
    name: id,
    state,
    ageSeconds: age,
    action,
    note,
    caution,
  });
  return [
    ...report.clusters.map((part) => ({
      ...toRow(part, part.outcome, joinNotes(formatActionCounts(part), ...part.notes)),
      ...part.cost,
    })),
    ...(report.passedOver ?? []).map((one) => toRow({ ...one, caution: undefined }, PASSED_OVER, one.reason)),
  ];
}

export function buildClusterTable(report: Report): Table {
  const onlyIfPriced = (cell: string): string[] => (report.cost ? [cell] : []);
  const rows = buildClusterRows(report).map((row) => [
    row.id ?? '',
    row.state ?? '',
    formatAge(row.ageSeconds),
    row.action === PASSED_OVER ? 'skipped' : (row.action ?? ''),
    ...onlyIfPriced(row.action === PASSED_OVER ? '' : formatCostCell(row, report.cost?.currency)),
    joinNotes(row.note, report.type === 'plan' && row.caution && `warning: ${row.caution}`),
  ]);
  return {
    title: 'Clusters',
    head: ['Cluster', 'State', 'Age', 'Outcome', ...onlyIfPriced('Per month'), 'Note'],
    rows,
  };
}

export function buildChangeRows(comparison: Comparison | undefined): Row[] {
  return (['new', 'gone', 'unseen'] as const).flatMap((record) =>
    (comparison?.[record] ?? []).map((change) => ({ ...change, record, state: change.list })),
  );
}

export function buildFailedListingTable(
  gaps: readonly (Gap & { target?: string })[],
  hasSeveralTargets = false,
): Table {
  // Hundreds of projects may fail with the same error, so identical failures share a row.
  const rows = [...groupBy(gaps, ({ scope, message }) => `${scope} ${message}`).values()].map((alike) => {
    const gap = alike[0] as Gap;
    const targets = alike.map(({ target = '' }) => target);
    return [hasSeveralTargets ? `${listSome(targets, 3)}: ${gap.scope}` : gap.scope, formatFailedListing(gap)];
  });
  return { title: 'Could not list', head: ['Listing', 'Error'], rows };
}

/** Builds the tables that summarise an audit. */
export function buildAuditTables(
  report: AuditReport,
): Record<'gaps' | 'totals' | 'quotas' | 'clusters' | 'producers' | 'changes' | 'targets', Table> {
  const hasSeveralTargets = report.targets.length > 1;
  const onlyIfSeveral = (cell = ''): string[] => (hasSeveralTargets ? [cell] : []);
  const onlyIfPriced = (...cells: string[]): string[] => (report.cost ? cells : []);
  const allTargets = {
    key: 'all targets',
    reached: true,
    totals: report.totals,
    waste: report.waste,
    cost: report.cost,
  };
  const totalsByTarget = hasSeveralTargets ? [...report.targets, allTargets] : [];
  return {
    gaps: buildFailedListingTable(report.gaps, hasSeveralTargets),
    totals: {
      title: 'Totals',
      head: [
        'Target',
        'Clusters',
        'Leaks',
        'Orphans',
        'Idle',
        'Untagged',
        ...onlyIfPriced('Per month', 'Wasted'),
        'Failed listings',
      ],
      rows: totalsByTarget.map(
        ({ key, reached, waste, cost, totals: { clusters, leaks, orphans, unowned, untagged, gaps } }) => [
          key,
          ...[clusters, leaks, orphans, unowned, untagged].map((count) => (reached ? `${count}` : '-')),
          ...onlyIfPriced(formatCostCell(cost) || '-', formatCostCell(waste) || '-'),
          `${gaps}`,
        ],
      ),
    },
    quotas: {
      title: 'Quota',
      head: [...onlyIfSeveral('Target'), 'Quota', 'Used', 'Limit', 'Can be freed'],
      rows: selectRelevantQuotas(report).map(({ target, name, region, used, limit, freeable }) => [
        ...onlyIfSeveral(target),
        region ? `${name} in ${region}` : name,
        ...[used, limit, freeable].map(String),
      ]),
    },
    clusters: {
      title: 'Clusters',
      head: [
        'Cluster',
        ...onlyIfSeveral('Target'),
        'State',
        'Age',
        'Owner',
        'Protection',
        'Leaks',
        'Orphans',
        'Resources',
        'Quota used',
        ...onlyIfPriced('Per month'),
      ],
      rows: report.clusters.map(
        ({
          id,
          target,
          state,
          maybeInstalling,
          ageSeconds: age,
          leaks,
          orphans,
          counts,
          usage,
          owner,
          protection,
          cost,
        }) => [
          id,
          ...onlyIfSeveral(target),
          joinNotes(state, maybeInstalling && MAYBE_INSTALLING),
          formatAge(age),
          owner ?? '',
          formatProtection(protection),
          `${leaks}`,
          `${orphans}`,
          formatKindCounts(counts),
          formatUsage(usage),
          ...onlyIfPriced(formatCostCell(cost)),
        ],
      ),
    },
    producers: {
      title: 'Leaks by the tool that probably created them',
      head: ['Tool', 'Leaks', 'Untagged', 'Clusters', 'Kinds'],
      rows: report.producers.map(({ producer, leaks, missingMarks, clusters, counts }) =>
        [producer, leaks, missingMarks, clusters, formatKindCounts(counts)].map(String),
      ),
    },
    changes: {
      title: `Changes since ${report.comparison?.since}`,
      head: ['Change', 'List', ...onlyIfSeveral('Target'), 'Kind', 'Name', 'Cluster'],
      rows: buildChangeRows(report.comparison).map(({ record, state, target, kind, name, id, cluster }) =>
        [record, state, ...onlyIfSeveral(target), kind, name || id, cluster].map((cell) => cell ?? ''),
      ),
    },
    targets: buildScannedTable(report.targets),
  };
}

export function buildScannedTable(
  targets: readonly { name?: string; label: string; scanned: string[]; skipped: string[] }[],
): Table {
  const rows = targets.map(({ name, label, scanned, skipped }) => [
    name === undefined ? label : `${name}: ${label}`,
    formatScanned(scanned),
    skipped.join(', '),
  ]);
  return { title: 'What was scanned', head: ['Target', 'Read in full', 'Left out by --skip'], rows };
}

export function omitEmptyColumns({ title, head, rows }: Table): Table {
  const isUsed = head.map((_title, column) => rows.some((row) => row[column]));
  const omit = (cells: string[]): string[] => cells.filter((_cell, column) => isUsed[column]);
  return { title, head: omit(head), rows: rows.map(omit) };
}
