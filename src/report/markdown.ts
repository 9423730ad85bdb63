import type { AuditReport, Leak, Orphan } from '../core/audit/types.ts';
import type { Report } from '../core/reports/model.ts';
import { groupBy } from '../plugin/index.ts';
import { plain } from './plain.ts';
import { describeStakes } from './plan/stakes.ts';
import { formatSummary, formatTitle } from './plan/words.ts';
import {
  auditTables,
  clusterRows,
  gapTable,
  leakRow,
  orphanRow,
  type Row,
  scannedTable,
  standingTable,
  type Table,
  unownedRow,
} from './rows.ts';
import { formatAge, formatAuditSummary, formatAuditTitle } from './wording.ts';

/** A pull request or ticket has a size limit, and nobody reads more. */
const MOST_ROWS = 200;
const ENTITIES: Readonly<Record<string, string>> = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };
/** Markup, maths, emoji codes and bare links. An underscore inside a word means nothing. */
const MARKUP = /[\\`*[\]|~#$]|(?<![a-z\d])_|_(?![a-z\d])|:(?=\/\/|[\w+-]+:)|(?<=www)\./gi;
const MENTIONS = /((?:@[a-z\d][a-z\d/-]*)+)/gi;

const COLUMNS = {
  Target: (row) => row.target,
  Cluster: (row) => row.cluster,
  Kind: (row) => row.kind,
  Name: (row) => row.name,
  Id: (row) => row.id,
  Leak: (row) => row.state,
  Verdict: (row) => row.verdict,
  Action: (row) => row.action,
  State: (row) => row.state,
  Producer: (row) => row.producer,
  Age: (row) => formatAge(row.ageSeconds),
  Evidence: (row) => row.evidence?.join('; '),
  Note: (row) => row.note,
} satisfies Record<string, (row: Row) => string | undefined>;

export function renderAuditMarkdown(report: AuditReport): string {
  const tables = auditTables(report);
  const target = report.targets.length > 1 ? (['Target'] as const) : [];
  const named = ['Kind', 'Name', 'Id'] as const;
  const leaks = report.leaks.map(leakRow);
  return documentOf(formatAuditTitle(report), formatAuditSummary(report), report.notes, [
    [`As of ${report.generatedAt}.`],
    table(tables.gaps),
    table(tables.totals),
    table(tables.quotas),
    table(tables.clusters),
    table(tables.producers),
    table(pick('Leaks', leaks, [...target, 'Cluster', ...named, 'Leak', 'Producer', 'Age', 'Evidence', 'Note'])),
    removals(report.leaks.slice(0, MOST_ROWS)),
    table(pick('Orphans', report.orphans.map(orphanRow), [...target, 'Cluster', ...named, 'Age', 'Evidence', 'Note'])),
    prunes(report.orphans.slice(0, MOST_ROWS)),
    table(pick('Unowned and idle', report.unowned.map(unownedRow), [...target, ...named, 'Age', 'Evidence', 'Note'])),
    table(tables.changes),
    table(tables.targets),
  ]);
}

export function renderMarkdown(report: Report): string {
  const going = ({ state = '' }: Row): boolean => ['planned', 'deleted', 'detached'].includes(state);
  const rows = clusterRows(report);
  const goes = rows.filter(going);
  const unconfirmed = rows.filter(({ state }) => state === 'unconfirmed');
  const stays = rows.filter((row) => !going(row) && row.state !== 'unconfirmed');
  const whose = report.clusters ? (['Cluster'] as const) : [];
  const title = report.type === 'plan' ? 'To remove' : 'Removed';
  return documentOf(formatTitle(report), [...describeStakes(report), formatSummary(report)].join(' '), report.notes, [
    table(gapTable(report.gaps)),
    table(standingTable(report)),
    table(pick('Unconfirmed, and possibly gone', unconfirmed, [...whose, 'Kind', 'Name', 'Id', 'Evidence', 'Note'])),
    table(pick('Staying', stays, [...whose, 'State', 'Kind', 'Name', 'Id', 'Verdict', 'Evidence', 'Note'])),
    table(pick(title, goes, [...whose, 'Action', 'Kind', 'Name', 'Id', 'Verdict', 'Evidence', 'Note'])),
    table(scannedTable([{ ...report, ...report.target }])),
  ]);
}

function documentOf(title: string, summary: string, notes: readonly string[], sections: string[][]): string {
  const head = [`# ${text(title)}`, `**${text(summary)}**`, ...notes.map((note) => `Note: ${text(note)}`)];
  return `${[...head, ...sections.flat()].join('\n\n')}\n`;
}

/** A name such as `@team` goes in a code span, where it notifies nobody. */
function text(raw: string): string {
  const escaped = (part: string): string =>
    part.replace(MARKUP, '\\$&').replace(/[&<>]/g, (character) => ENTITIES[character] ?? '');
  return plain(raw)
    .split(MENTIONS)
    .map((part, index) => (index % 2 ? `\`${part}\`` : escaped(part)))
    .join('');
}

function pick(title: string, rows: readonly Row[], head: (keyof typeof COLUMNS)[]): Table {
  return { title, head, rows: rows.map((row) => head.map((column) => COLUMNS[column](row) ?? '')) };
}

function table({ title, head, rows }: Table): string[] {
  if (!rows.length) return [];
  const line = (cells: readonly string[]): string => `| ${cells.map(text).join(' | ')} |`;
  const lines = [head, head.map(() => '---'), ...rows.slice(0, MOST_ROWS)].map(line);
  const more =
    rows.length > MOST_ROWS ? [`And ${rows.length - MOST_ROWS} more; CSV, JSON and HTML list everything.`] : [];
  return [`## ${text(title)} (${rows.length})`, lines.join('\n'), ...more];
}

function removals(leaks: readonly Leak[]): string[] {
  const blocks = [...groupBy(leaks, ({ command, cluster }) => command ?? cluster).values()].flatMap((group) => {
    const { type, cluster, name, id, command, caution } = group[0] as Leak;
    const what = type === 'suspected' ? `Cluster ${cluster} and the suspected ${name || id}` : `Cluster ${cluster}`;
    const intro = `${text(what)}${caution ? ` (**careful:** ${text(caution)})` : ''}`;
    // A command is one line that starts with a word, so nothing in it can close the fence.
    return command === undefined ? [intro] : [`${intro}:`, `\`\`\`sh\n${plain(command)}\n\`\`\``];
  });
  return blocks.length ? ['## To remove the leaks', ...blocks] : [];
}

function prunes(orphans: readonly Orphan[]): string[] {
  const commands = [...new Set(orphans.flatMap(({ command }) => command ?? []))].map(plain);
  return commands.length ? ['## To remove the orphans', `\`\`\`sh\n${commands.join('\n')}\n\`\`\``] : [];
}
