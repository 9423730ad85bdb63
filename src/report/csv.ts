import { stringify } from 'csv-stringify/sync';
import type { AuditReport } from '../core/audit/types.ts';
import type { Report } from '../core/reports/model.ts';
import type { Gap } from '../plugin/index.ts';
import { formatAuditSummary } from './audit/words.ts';
import { sanitizeLine } from './plain.ts';
import { formatSummary } from './plan/words.ts';
import {
  buildChangeRows,
  buildResourceRows,
  toLeakRow,
  toOrphanRow,
  type Row,
  buildClusterRows,
  toUnownedRow,
} from './rows.ts';
import { formatKindCounts, formatFailedListing, MAYBE_INSTALLING, formatQuota } from './wording.ts';

const FIELD_COLUMNS = [
  'record',
  'target',
  'cluster',
  'kind',
  'id',
  'name',
  'verdict',
  'state',
  'action',
  'producer',
  'createdAt',
  'ageSeconds',
] as const;
/** Scripts filter on these values, so they do not follow the wording of the other formats. */
const LEAK_STATES = { 'missing-mark': 'missing mark', remains: 'remains', suspected: 'suspected' } as const;
const USAGE_COLUMNS = ['cores', 'ramMb', 'diskGb', 'floatingIps', 'loadBalancers'] as const;
/**
 * Matches each position where a spreadsheet could read a formula, so that an apostrophe can be put there. A spreadsheet
 * may trim leading spaces, and in many locales it starts a new cell at a semicolon.
 */
const FORMULA_START = /(^|;)(?=[\s"]*[=+\-@\uff1d\uff0b\uff0d\uff20])/g;

export function renderAuditCsv(report: AuditReport): string {
  return renderRows([
    ...report.clusters.map(
      (cluster): Row => ({
        ...cluster,
        record: 'cluster',
        cluster: cluster.id,
        kind: 'cluster',
        name: cluster.id,
        evidence: [formatKindCounts(cluster.counts)],
        note: cluster.maybeInstalling ? MAYBE_INSTALLING : undefined,
      }),
    ),
    ...report.leaks.map((leak): Row => ({ ...toLeakRow(leak), state: LEAK_STATES[leak.type] })),
    ...report.orphans.map(toOrphanRow),
    ...report.unowned.map(toUnownedRow),
    ...report.quotas.map(
      (quota): Row => ({ record: 'quota', target: quota.target, name: quota.name, note: formatQuota(quota) }),
    ),
    ...buildChangeRows(report.comparison),
    ...buildClosingRows(report, formatAuditSummary(report)),
  ]);
}

export function renderCsv(report: Report): string {
  return renderRows([
    ...buildClusterRows(report),
    ...buildResourceRows(report),
    ...buildClosingRows(report, formatSummary(report)),
  ]);
}

/** Failed listings and the outcome get rows too, so that nobody mistakes a partial list for a complete one. */
function buildClosingRows(report: AuditReport | Report, summary: string): Row[] {
  const gaps: readonly (Gap & { target?: string })[] = report.gaps;
  return [
    ...gaps.map((gap): Row => ({ record: 'gap', target: gap.target, name: gap.scope, note: formatFailedListing(gap) })),
    ...report.notes.map((note): Row => ({ record: 'note', note })),
    { record: 'summary', cluster: report.cluster, state: report.outcome, note: summary },
  ];
}

function renderRows(rows: readonly Row[]): string {
  const records = rows.map((row) => [
    ...FIELD_COLUMNS.map((field) => row[field]),
    ...USAGE_COLUMNS.map((quota) => row.usage?.[quota]),
    row.evidence?.join('; '),
    row.note,
    row.caution,
    row.command,
  ]);
  return addByteOrderMark(
    formatCsvLines([[...FIELD_COLUMNS, ...USAGE_COLUMNS, 'evidence', 'note', 'caution', 'command'], ...records]),
  );
}

export function formatCsvLines(records: unknown[][]): string {
  return stringify(records, {
    quoted_match: /;/,
    cast: { string: (cell) => sanitizeLine(cell).replace(FORMULA_START, "$1'") },
  });
}

/** Excel reads UTF-8 only after a byte order mark. Plain ASCII needs none, and some scripts trip over it. */
export function addByteOrderMark(text: string): string {
  return /\P{ASCII}/u.test(text) ? `\ufeff${text}` : text;
}
