// Renders an audit for a terminal.
import { byCluster } from '../../core/audit/report.ts';
import type { AuditReport, Change, IdleResource, Leak, Orphan } from '../../core/audit/types.ts';
import type { Price } from '../../core/cost/prices.ts';
import { sumCosts } from '../../core/cost/total.ts';
import { pluralize } from '../../core/words.ts';
import { formatCostCell } from '../cost.ts';
import { layOut, type Layout, type Part, section, type TextTable } from '../layout.ts';
import { buildAuditTables } from '../rows.ts';
import { compareByKindAndName, renderFailedListings, tabulate } from '../text-parts.ts';
import {
  formatAge,
  formatKindCounts,
  formatNotes,
  formatProtection,
  formatScanned,
  formatSize,
  formatUsage,
  MAYBE_INSTALLING,
  selectRelevantQuotas,
} from '../wording.ts';
import { describeAction } from './action-words.ts';
import { buildWasteTables, formatIdleTime, listWasteSentences, sortByWaste } from './waste-tables.ts';
import { formatAuditSummary, formatAuditTitle } from './words.ts';

/** Without `--verbose`, a quota is shown only if this much of it is used, or if some of it can be freed. */
const HIGH_QUOTA_USE = 0.8;

/** Without `--verbose`, the list of what to do is cut after this many entries. */
const MAX_ACTIONS = 20;

const LEAK_HEADINGS: Readonly<Record<Leak['type'], string>> = {
  remains: 'Leftovers of deleted clusters',
  'missing-mark': 'Untagged resources, which cloudreap finds but other teardown tools would leak',
  suspected: 'Resources that may belong to a cluster',
};

/** What every section needs to know. */
interface View extends Layout {
  /** It is absent without a price list. */
  currency?: string;
  /** Gives an entry's target, or nothing if the audit has only one. An empty column is not printed. */
  formatTarget(entry: { target: string }): string;
}

export function renderAuditText(report: AuditReport, layout: Layout = {}): string {
  const { targets, leaks } = report;
  const view: View = {
    ...layout,
    currency: report.cost?.currency,
    formatTarget: ({ target }) => (targets.length > 1 ? target : ''),
  };
  const tables = buildAuditTables(report);
  const renderEachCluster = <Item extends Leak | Orphan>(
    items: readonly Item[],
    render: (group: readonly Item[], view: View) => Part[],
  ): Part[] =>
    byCluster(items).flatMap((group) => [formatClusterHeading(group[0] as Item, view), ...render(group, view)]);
  const parts = [
    formatAuditTitle(report),
    ...renderClusters(report, view),
    ...Object.entries(LEAK_HEADINGS).flatMap(([type, heading]) =>
      section(
        heading,
        leaks.filter((leak) => leak.type === type),
        (found) => renderEachCluster(found, renderLeaks),
      ),
    ),
    ...section(tables.producers.title, layout.verbose ? report.producers : [], () => tables.producers),
    ...section('Orphans, which their running cluster no longer uses', report.orphans, (orphans) =>
      renderEachCluster(orphans, renderOrphans),
    ),
    ...section('Idle resources that belong to no cluster', report.unowned, (idle) => [
      tabulateIdle(idle, view),
      ...adviseOnIdle(idle),
    ]),
    ...Object.values(buildWasteTables(report)).flatMap((table) =>
      section(table.title, table.rows, () => ({ ...table, clips: 'Name' })),
    ),
    ...renderChanges(report, view),
    ...renderQuotas(report, view),
    ...(tables.totals.rows.length ? ['', 'Totals:', { ...tables.totals, isComplete: true }] : []),
    ...renderActions(report, view),
    ...renderFailedListings(report.gaps, targets.length > 1),
    '',
    ...(layout.verbose ? renderScanned(report) : []),
    ...formatNotes(report.notes),
    ...listWasteSentences(report),
    formatAuditSummary(report),
  ];
  return layOut(parts, layout);
}

function formatClusterHeading(first: Leak | Orphan, view: View): string {
  const target = view.formatTarget(first);
  return `  Cluster ${first.cluster}${target && ` in ${target}`}:`;
}

function renderClusters({ clusters }: AuditReport, view: View): Part[] {
  const head = [
    'Target',
    'Cluster',
    'State',
    'Age',
    'Resources',
    'Leaks',
    'Orphans',
    'Per month',
    'Owner',
    'Protection',
    'Note',
  ];
  const rows = clusters.map((cluster) => {
    const notes = [
      cluster.blocked && 'a dry run shows what blocks its teardown',
      cluster.protection?.type === 'keep' && 'kept resources are not counted as leaks or orphans',
      cluster.maybeInstalling && MAYBE_INSTALLING,
      view.verbose && formatKindCounts(cluster.counts),
      view.verbose && formatUsage(cluster.usage),
    ];
    return [
      view.formatTarget(cluster),
      cluster.id,
      cluster.state,
      formatAge(cluster.ageSeconds),
      ...[cluster.total, cluster.leaks, cluster.orphans].map(String),
      formatCostCell(cluster.cost),
      cluster.owner ?? '',
      formatProtection(cluster.protection),
      notes.filter(Boolean).join('; '),
    ];
  });
  return section('Clusters', clusters, () => ({ head, rows, isComplete: true }));
}

/** The leaks are all of one cluster and one type. */
function renderLeaks(leaks: readonly Leak[], view: View): Part[] {
  const table = tabulate(leaks.toSorted(compareByKindAndName), view, {
    getGroupKey: ({ producer, missingMark }) => `${producer} ${missingMark}`,
    after: {
      Age: ({ ageSeconds }) => formatAge(ageSeconds),
      'Per month': ({ leftover }, group) => (leftover ? formatGroupCost(group, view) : ''),
      'Created by': ({ producer, type }) => (view.verbose || type === 'missing-mark' ? producer : ''),
      Missing: ({ missingMark = '', type }) => (type === 'missing-mark' ? missingMark : ''),
      Evidence: ({ evidence, type }) => (view.verbose || type !== 'missing-mark' ? (evidence[0] ?? '') : ''),
    },
  });
  return [{ ...table, indent: 4 }];
}

function renderOrphans(orphans: readonly Orphan[], view: View): Part[] {
  const table = tabulate(orphans.toSorted(compareByKindAndName), view, {
    getGroupKey: ({ reason = '' }) => reason,
    after: {
      Age: ({ ageSeconds }) => formatAge(ageSeconds),
      'Per month': (_first, group) => formatGroupCost(group, view),
      Evidence: ({ evidence, reason }, group) => [evidence[0], reason].filter(Boolean).join('; ') + formatSize(group),
    },
  });
  return [{ ...table, indent: 4 }];
}

function formatGroupCost(group: readonly Price[], { currency }: View): string {
  return currency === undefined ? '' : formatCostCell(sumCosts(currency, group));
}

function adviseOnIdle(resources: readonly IdleResource[]): string[] {
  return resources.some(({ reportOnly }) => reportOnly) ? ['  A prune does not delete those with a *.'] : [];
}

function renderActions({ actions, targets }: AuditReport, { verbose }: View): Part[] {
  const shown = verbose ? actions : actions.slice(0, MAX_ACTIONS);
  const entries = shown.flatMap((action, index): Part[] => {
    const { title, stake, change, verdict, warnings } = describeAction(action, targets.length > 1);
    const lines = [stake && `At stake: ${stake}.`, `${change} ${verdict}`.trim(), ...warnings].filter(Boolean);
    return [
      `  ${index + 1}. ${title}`,
      ...lines.map((line) => `     ${line}`),
      ...(action.command ? [{ command: `       ${action.command}` }] : []),
    ];
  });
  const more = actions.length - shown.length;
  return section('What to do', actions, () => [
    ...entries,
    ...(more ? [`  And ${more} more. Use --verbose to list them.`] : []),
  ]);
}

function tabulateIdle(resources: readonly IdleResource[], view: View): TextTable {
  const rows = sortByWaste(resources).map((one) => [
    view.formatTarget(one),
    one.reportOnly ? `${one.kind}*` : one.kind,
    one.name || one.id,
    formatAge(one.ageSeconds),
    formatIdleTime(one),
    one.owner ?? '',
    formatCostCell(one, view.currency),
    formatUsage(one.usage),
    one.evidence.join('; '),
  ]);
  return {
    head: ['Target', 'Kind', 'Name', 'Age', 'Idle', 'Owner', 'Per month', 'Uses', 'Evidence'],
    rows,
    clips: 'Name',
  };
}

function renderChanges({ comparison }: AuditReport, view: View): Part[] {
  if (!comparison) return [];
  const { since } = comparison;
  const describe = ({ list, cluster }: Change): string =>
    ({ clusters: '', leaks: `leak of ${cluster}`, unowned: 'idle resource' })[list];
  const tabulateChanges = (changes: readonly Change[]): TextTable => ({
    head: ['Target', 'Kind', 'Name', 'Finding'],
    rows: changes.map((one) => [view.formatTarget(one), one.kind, one.name || one.id, describe(one)]),
  });
  return [
    ...section(`New since ${since}`, comparison.new, tabulateChanges),
    ...section(`Gone since ${since}`, comparison.gone, tabulateChanges),
    ...section(`Listed on ${since}, but could not be checked now`, comparison.unseen, tabulateChanges),
    '',
    `Since ${since}: ${comparison.new.length} new, ${comparison.gone.length} gone.`,
  ];
}

function renderQuotas(report: AuditReport, view: View): Part[] {
  const quotas = selectRelevantQuotas(report).filter(
    ({ used, limit = Infinity, freeable }) => view.verbose === true || freeable > 0 || used >= HIGH_QUOTA_USE * limit,
  );
  const rows = quotas.map((quota) => [
    view.formatTarget(quota),
    quota.region ? `${quota.name} in ${quota.region}` : quota.name,
    ...[quota.used, quota.limit, quota.freeable].map(String),
  ]);
  const title = view.verbose ? 'Quotas' : 'Quotas that are nearly full, or can be freed';
  return section(title, quotas, () => ({ head: ['Target', 'Quota', 'Used', 'Limit', 'Can be freed'], rows }));
}

function renderScanned({ targets }: AuditReport): string[] {
  return targets
    .filter(({ reached }) => reached)
    .map(({ key, label, resources, scanned }) => {
      const location = targets.length > 1 ? ` in ${key} (${label})` : '';
      return `Scanned ${pluralize(resources, 'resource')}${location}: ${formatScanned(scanned) || 'nothing'}.`;
    });
}
