import { stringify } from 'csv-stringify/sync';
import type { AuditReport } from '../core/audit/types.ts';
import type { Report } from '../core/reports/model.ts';
import type { Gap } from '../plugin/index.ts';
import { plain } from './plain.ts';
import { formatSummary } from './plan/words.ts';
import { changeRows, clusterRows, leakRow, orphanRow, type Row, standingRows, unownedRow } from './rows.ts';
import { formatAuditSummary, formatCounts, formatGap, MAYBE_INSTALLING, formatQuota } from './wording.ts';

const FACTS = [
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
const QUOTAS = ['cores', 'ramMb', 'diskGb', 'floatingIps', 'loadBalancers'] as const;
/** Where a spreadsheet could start a cell: it may trim spaces, and in many countries it splits at semicolons. */
const FORMULA = /(^|;)(?=[\s"]*[=+\-@\uff1d\uff0b\uff0d\uff20])/g;

export function renderAuditCsv(report: AuditReport): string {
  return csv([
    ...report.clusters.map(
      (cluster): Row => ({
        ...cluster,
        record: 'cluster',
        cluster: cluster.id,
        kind: 'cluster',
        name: cluster.id,
        evidence: [formatCounts(cluster.counts)],
        note: cluster.maybeInstalling ? MAYBE_INSTALLING : undefined,
      }),
    ),
    ...report.leaks.map(leakRow),
    ...report.orphans.map(orphanRow),
    ...report.unowned.map(unownedRow),
    ...report.quotas.map(
      (quota): Row => ({ record: 'quota', target: quota.target, name: quota.name, note: formatQuota(quota) }),
    ),
    ...changeRows(report.comparison),
    ...closingRows(report, formatAuditSummary(report)),
  ]);
}

export function renderCsv(report: Report): string {
  return csv([...standingRows(report), ...clusterRows(report), ...closingRows(report, formatSummary(report))]);
}

/** Gaps and the outcome are rows too, so that a partial list never passes for a whole one. */
function closingRows(report: AuditReport | Report, summary: string): Row[] {
  const gaps: readonly (Gap & { target?: string })[] = report.gaps;
  return [
    ...gaps.map((gap): Row => ({ record: 'gap', target: gap.target, name: gap.scope, note: formatGap(gap) })),
    ...report.notes.map((note): Row => ({ record: 'note', note })),
    { record: 'summary', cluster: report.cluster, state: report.outcome, note: summary },
  ];
}

function csv(rows: readonly Row[]): string {
  const records = rows.map((row) => [
    ...FACTS.map((fact) => row[fact]),
    ...QUOTAS.map((quota) => row.usage?.[quota]),
    row.evidence?.join('; '),
    row.note,
    row.caution,
    row.command,
  ]);
  return addByteOrderMark(csvLines([[...FACTS, ...QUOTAS, 'evidence', 'note', 'caution', 'command'], ...records]));
}

export function csvLines(records: unknown[][]): string {
  return stringify(records, { quoted_match: /;/, cast: { string: (cell) => plain(cell).replace(FORMULA, "$1'") } });
}

/** Excel reads UTF-8 only after a byte order mark. Plain ASCII needs none, and some scripts trip over it. */
export function addByteOrderMark(text: string): string {
  return /\P{ASCII}/u.test(text) ? `\ufeff${text}` : text;
}
