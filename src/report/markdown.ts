import type { AuditReport } from '../core/audit/types.ts';
import type { Report } from '../core/reports/model.ts';
import { describeAction } from './audit/action-words.ts';
import { buildWasteTables, formatIdleTime, listWasteSentences, sortByWaste } from './audit/waste-tables.ts';
import { formatAuditSummary, formatAuditTitle } from './audit/words.ts';
import { formatCostCell } from './cost.ts';
import { sanitizeLine } from './plain.ts';
import { listNotes } from './plan/entries.ts';
import { describeSaving, describeStakes } from './plan/stakes.ts';
import { formatSummary, formatTitle } from './plan/words.ts';
import {
  buildAuditTables,
  buildResourceRows,
  buildFailedListingTable,
  omitEmptyColumns,
  toLeakRow,
  toOrphanRow,
  type Row,
  buildScannedTable,
  buildClusterTable,
  type Table,
  toUnownedRow,
} from './rows.ts';
import { formatAge, formatNotes } from './wording.ts';

/** Tables are cut at this many rows, because a pull request or a ticket has a size limit. */
const MAX_ROWS = 200;
const MAX_ACTIONS = 50;
const ENTITIES: Readonly<Record<string, string>> = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };
/**
 * Matches what would start formatting, maths, an emoji code or an automatic link. An underscore inside a word has no
 * effect, so it is left alone.
 */
const MARKUP = /[\\`*[\]|~#$]|(?<![a-z\d])_|_(?![a-z\d])|:(?=\/\/|[\w+-]+:)|(?<=www)\./gi;
const MENTIONS = /((?:@[a-z\d][a-z\d/-]*)+)/gi;

type Column = (row: Row, currency?: string) => string | undefined;

const COLUMNS = {
  Target: (row) => row.target,
  Cluster: (row) => row.cluster,
  Kind: (row) => row.kind,
  Name: (row) => row.name,
  Id: (row) => row.id,
  Leak: (row) => row.state,
  Verdict: (row) => row.verdict,
  Order: (row) => row.order?.toString(),
  Action: (row) => row.action,
  State: (row) => row.state,
  Producer: (row) => row.producer,
  Age: (row) => formatAge(row.ageSeconds),
  Idle: formatIdleTime,
  Owner: (row) => row.owner,
  'Per month': (row, currency) => (row.action === 'detach' ? '' : formatCostCell(row, currency)),
  Evidence: (row) => row.evidence?.join('; '),
  Note: (row) => row.note,
} satisfies Record<string, Column>;

export function renderAuditMarkdown(report: AuditReport): string {
  const tables = buildAuditTables(report);
  const target = report.targets.length > 1 ? (['Target'] as const) : [];
  const named = ['Kind', 'Name', 'Id'] as const;
  const leaks = report.leaks.map(toLeakRow);
  const currency = report.cost?.currency;
  const cost = currency === undefined ? [] : (['Per month'] as const);
  return renderDocument(formatAuditTitle(report), formatAuditSummary(report), report.notes, [
    listWasteSentences(report).map(escapeText),
    [`As of ${report.generatedAt}.`],
    renderTable(tables.gaps),
    renderActions(report),
    renderTable(tables.totals),
    renderTable(tables.quotas),
    renderTable(tables.clusters),
    renderTable(tables.producers),
    renderTable(
      buildTable(
        'Leaks',
        leaks,
        [...target, 'Cluster', ...named, 'Leak', 'Producer', 'Age', ...cost, 'Evidence', 'Note'],
        currency,
      ),
    ),
    renderTable(
      buildTable(
        'Orphans',
        report.orphans.map(toOrphanRow),
        [...target, 'Cluster', ...named, 'Age', ...cost, 'Evidence', 'Note'],
        currency,
      ),
    ),
    renderTable(
      buildTable(
        'Idle resources that belong to no cluster',
        sortByWaste(report.unowned).map(toUnownedRow),
        [...target, ...named, 'Age', 'Idle', 'Owner', ...cost, 'Evidence', 'Note'],
        currency,
      ),
    ),
    ...Object.values(buildWasteTables(report)).map((table) => renderTable(omitEmptyColumns(table))),
    renderTable(tables.changes),
    renderTable(tables.targets),
  ]);
}

export function renderMarkdown(report: Report): string {
  const isRemoved = ({ state = '' }: Row): boolean => ['planned', 'deleted', 'detached'].includes(state);
  const rows = buildResourceRows(report);
  const removed = rows.filter(isRemoved).toSorted((a, b) => (a.order ?? 0) - (b.order ?? 0));
  const unconfirmed = rows.filter(({ state }) => state === 'unconfirmed');
  const kept = rows.filter((row) => !isRemoved(row) && row.state !== 'unconfirmed');
  const clusterColumn = report.clusters ? (['Cluster'] as const) : [];
  const orderColumn = report.type === 'plan' ? (['Order'] as const) : [];
  const title = report.type === 'plan' ? 'To delete or detach' : 'Deleted or detached';
  return renderDocument(
    formatTitle(report),
    [...(report.type === 'plan' ? describeStakes(report) : describeSaving(report)), formatSummary(report)].join(' '),
    listNotes(report),
    [
      renderTable(buildFailedListingTable(report.gaps)),
      renderTable(buildClusterTable(report)),
      renderTable(
        buildTable('Unconfirmed, and possibly gone', unconfirmed, [
          ...clusterColumn,
          'Kind',
          'Name',
          'Id',
          'Evidence',
          'Note',
        ]),
      ),
      renderTable(
        buildTable('Not deleted', kept, [
          ...clusterColumn,
          'State',
          'Kind',
          'Name',
          'Id',
          'Verdict',
          'Evidence',
          'Note',
        ]),
      ),
      renderTable(
        buildTable(
          title,
          removed,
          [
            ...clusterColumn,
            ...orderColumn,
            'Action',
            'Kind',
            'Name',
            'Id',
            'Verdict',
            ...(report.cost ? (['Per month'] as const) : []),
            'Evidence',
            'Note',
          ],
          report.cost?.currency,
        ),
      ),
      renderTable(buildScannedTable([{ ...report, ...report.target }])),
    ],
  );
}

function renderDocument(title: string, summary: string, notes: readonly string[], sections: string[][]): string {
  const head = [`# ${escapeText(title)}`, `**${escapeText(summary)}**`, ...formatNotes(notes).map(escapeText)];
  return `${[...head, ...sections.flat()].join('\n\n')}\n`;
}

/** Escapes text for Markdown. A name such as `@team` is put in a code span, so that it notifies nobody. */
function escapeText(raw: string): string {
  const escapeMarkup = (part: string): string =>
    part.replace(MARKUP, '\\$&').replace(/[&<>]/g, (character) => ENTITIES[character] ?? '');
  // The pattern has a capturing group, so `split` puts the mentions at the odd indexes.
  return sanitizeLine(raw)
    .split(MENTIONS)
    .map((part, index) => (index % 2 ? `\`${part}\`` : escapeMarkup(part)))
    .join('');
}

function buildTable(title: string, rows: readonly Row[], head: (keyof typeof COLUMNS)[], currency?: string): Table {
  return {
    title,
    head,
    rows: rows.map((row) => head.map((column) => (COLUMNS[column] as Column)(row, currency) ?? '')),
  };
}

function renderTable({ title, head, rows }: Table): string[] {
  if (!rows.length) return [];
  const formatRow = (cells: readonly string[]): string => `| ${cells.map(escapeText).join(' | ')} |`;
  const lines = [head, head.map(() => '---'), ...rows.slice(0, MAX_ROWS)].map(formatRow);
  const more =
    rows.length > MAX_ROWS
      ? [`And ${rows.length - MAX_ROWS} more. The CSV, JSON and HTML formats list everything.`]
      : [];
  return [`## ${escapeText(title)} (${rows.length})`, lines.join('\n'), ...more];
}

function renderActions({ actions, targets }: AuditReport): string[] {
  if (!actions.length) return [];
  const entries = actions.slice(0, MAX_ACTIONS).flatMap((action, index) => {
    const { title, stake, change, verdict, warnings } = describeAction(action, targets.length > 1);
    const text = [stake && `At stake: ${stake}.`, change, verdict, ...warnings].filter(Boolean).join(' ');
    // A command is a single line that starts with a word, so nothing in it can close the code fence.
    const command = action.command ? [`\`\`\`sh\n${sanitizeLine(action.command)}\n\`\`\``] : [];
    return [`### ${index + 1}. ${escapeText(title)}`, escapeText(text), ...command];
  });
  const more = actions.length - MAX_ACTIONS;
  return [
    `## What to do (${actions.length})`,
    ...entries,
    ...(more > 0 ? [`And ${more} more. The CSV and JSON formats list everything.`] : []),
  ];
}
