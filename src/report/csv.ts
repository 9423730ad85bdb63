import { stringify } from 'csv-stringify/sync';
import type { Action } from '../core/audit/actions.ts';
import type { ListReport } from '../core/audit/listing.ts';
import type { AuditReport } from '../core/audit/types.ts';
import type { Report } from '../core/reports/model.ts';
import { pluralize } from '../core/words.ts';
import type { Gap } from '../plugin/index.ts';
import { describeAction } from './audit/action-words.ts';
import { formatWaste } from './audit/waste-tables.ts';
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
/** These come last, so that a script which counts the columns keeps working. */
const LATER_COLUMNS = ['owner', 'tags', 'idleSeconds', 'monthlyCost', 'currency', 'unpriced'] as const;
/**
 * Matches each position where a spreadsheet could read a formula, so that an apostrophe can be put there. A spreadsheet
 * may trim leading spaces, and in many locales it starts a new cell at a semicolon.
 */
const FORMULA_START = /(^|;)(?=[\s"]*[=+\-@\uff1d\uff0b\uff0d\uff20])/g;

export function renderAuditCsv(report: AuditReport): string {
  return renderRows(
    [
      ...report.clusters.map(
        (cluster): Row => ({
          ...cluster,
          record: 'cluster',
          cluster: cluster.id,
          kind: 'cluster',
          name: cluster.id,
          ...cluster.cost,
          evidence: [formatKindCounts(cluster.counts)],
          note: [cluster.maybeInstalling && MAYBE_INSTALLING, cluster.protection?.reason].filter(Boolean).join('; '),
        }),
      ),
      ...report.leaks.map((leak): Row => ({ ...toLeakRow(leak), state: LEAK_STATES[leak.type] })),
      ...report.orphans.map(toOrphanRow),
      ...report.unowned.map(toUnownedRow),
      ...buildAccountRows(report),
      ...report.quotas.map(
        (quota): Row => ({ record: 'quota', target: quota.target, name: quota.name, note: formatQuota(quota) }),
      ),
      ...report.actions.map(toActionRow),
      ...buildChangeRows(report.comparison),
      ...buildClosingRows(report, formatAuditSummary(report)),
    ],
    report.cost?.currency,
  );
}

function toActionRow(action: Action): Row {
  const { target, cluster, type, usage, cost, command, effect } = action;
  const { title, change, verdict, warnings } = describeAction(action, false);
  const words = { name: title, note: `${change} ${verdict}`.trim(), caution: warnings.join(' ') };
  return { record: 'action', target, cluster, kind: type, state: effect?.outcome, usage, ...cost, ...words, command };
}

/** Returns the resources that are in use outside clusters, and then the totals of waste and cost. */
function buildAccountRows({ untagged, groups, targets, cost }: AuditReport): Row[] {
  const reached = targets.filter((target) => target.reached);
  return [
    ...untagged.map(
      (one): Row => ({ ...one, record: 'untagged', note: one.missingTags && `missing ${one.missingTags.join(', ')}` }),
    ),
    ...groups.flatMap(({ target, tags, counts, usage, cost: total, resources }): Row[] => [
      { record: 'group', target, tags, usage, ...total, evidence: [formatKindCounts(counts)] },
      ...resources.map((one): Row => ({ ...one, record: 'grouped', tags })),
    ]),
    ...reached.map(
      ({ key, waste }): Row => ({ ...waste, record: 'waste', target: key, usage: waste, note: formatWaste(waste) }),
    ),
    ...reached.flatMap(({ key, cost: total }): Row[] =>
      total ? [{ ...total, record: 'cost', kind: 'target', target: key }] : [],
    ),
    ...(cost?.byOwner ?? []).map((total): Row => ({ ...total, record: 'cost', kind: 'owner' })),
  ];
}

export function renderListCsv(report: ListReport): string {
  const { clusters, resources, currency } = report;
  const rows =
    resources?.map((one): Row => ({ ...one, record: 'resource', state: one.category, note: one.group })) ??
    clusters.map(
      ({ id, cost, protection, ...cluster }): Row => ({
        ...cluster,
        ...cost,
        record: 'cluster',
        cluster: id,
        kind: 'cluster',
        id,
        name: id,
        note: protection?.reason,
      }),
    );
  const summary = `Listed ${pluralize(rows.length, resources ? 'resource' : 'cluster')}.`;
  return renderRows([...rows, ...buildClosingRows(report, summary)], currency);
}

export function renderCsv(report: Report): string {
  return renderRows(
    [...buildClusterRows(report), ...buildResourceRows(report), ...buildClosingRows(report, formatSummary(report))],
    report.cost?.currency,
  );
}

/** Failed listings and the outcome get rows too, so that nobody mistakes a partial list for a complete one. */
function buildClosingRows(report: AuditReport | ListReport | Report, summary: string): Row[] {
  const total = report.type === 'plan' || report.type === 'result' ? report.cost : undefined;
  const gaps: readonly (Gap & { target?: string })[] = report.gaps;
  return [
    ...gaps.map((gap): Row => ({ record: 'gap', target: gap.target, name: gap.scope, note: formatFailedListing(gap) })),
    ...report.notes.map((note): Row => ({ record: 'note', note })),
    {
      record: 'summary',
      cluster: report.type === 'list' ? undefined : report.cluster,
      state: report.outcome,
      note: summary,
      ...total,
    },
  ];
}

function renderRows(rows: readonly Row[], currency: string | undefined): string {
  const records = rows.map((row) => [
    ...FIELD_COLUMNS.map((field) => row[field]),
    ...USAGE_COLUMNS.map((quota) => row.usage?.[quota]),
    row.evidence?.join('; '),
    row.note,
    row.caution,
    row.command,
    row.owner,
    row.tags?.join('; '),
    row.idleSeconds,
    row.monthlyCost,
    row.monthlyCost === undefined ? undefined : currency,
    row.unpriced ?? (row.missingRates && 1),
  ]);
  return addByteOrderMark(
    formatCsvLines([
      [...FIELD_COLUMNS, ...USAGE_COLUMNS, 'evidence', 'note', 'caution', 'command', ...LATER_COLUMNS],
      ...records,
    ]),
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
