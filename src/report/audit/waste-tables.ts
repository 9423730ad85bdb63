// The tables and sentences about an audit's waste and costs, which the text and Markdown formats share.
import type { AuditedResource, AuditReport, IdleResource, Waste } from '../../core/audit/types.ts';
import { listSome } from '../../core/inventory.ts';
import type { Cost } from '../../core/reports/fields.ts';
import { pluralize } from '../../core/words.ts';
import { formatCostCell, formatMonthlyCost } from '../cost.ts';
import type { Table } from '../rows.ts';
import { formatAge, formatKindCounts, formatUsage } from '../wording.ts';

const MAX_RATES_NAMED = 8;

export const CANNOT_BE_TAGGED = '(cannot be tagged)';

export function formatWaste(waste: Waste): string {
  const usage = formatUsage(waste);
  const cost = waste.currency === undefined ? '' : ` Its cost is ${formatMonthlyCost(waste as Cost)}.`;
  return `The waste is ${pluralize(waste.resources, 'resource')}${usage && ` (${usage})`}.${cost}`;
}

/** Gives the total waste and cost, and says which rates the price list lacks. */
export function listWasteSentences({ waste, cost, cluster }: AuditReport): string[] {
  const missing = listSome(cost?.missingRates ?? [], MAX_RATES_NAMED);
  const subject = cluster === undefined ? 'everything that was scanned' : `cluster ${cluster}`;
  return [
    ...(cost ? [`The cost of ${subject} is ${formatMonthlyCost(cost)}.`] : []),
    ...(missing ? [`The price list has no rate for ${missing}.`] : []),
    ...(waste.resources ? [formatWaste(waste)] : []),
  ];
}

/** The most expensive or largest comes first, because a long table is cut. */
export function sortByWaste<Entry extends Omit<AuditedResource, 'evidence'>>(entries: readonly Entry[]): Entry[] {
  return entries.toSorted(
    (a, b) =>
      (b.monthlyCost ?? 0) - (a.monthlyCost ?? 0) ||
      (b.usage?.cores ?? 0) - (a.usage?.cores ?? 0) ||
      (b.usage?.diskGb ?? 0) - (a.usage?.diskGb ?? 0) ||
      Number(b.usage !== undefined) - Number(a.usage !== undefined),
  );
}

export function formatIdleTime({ idleSeconds }: Pick<IdleResource, 'idleSeconds'>): string {
  return idleSeconds === undefined ? '' : formatAge(idleSeconds);
}

export function buildWasteTables(report: AuditReport): Record<'untagged' | 'groups' | 'owners', Table> {
  const { cost, targets } = report;
  const formatTarget = ({ target }: { target: string }): string => (targets.length > 1 ? target : '');
  const owners = cost?.byOwner.some(({ owner }) => owner !== undefined) ? cost.byOwner : [];
  return {
    untagged: {
      title: 'Untagged resources that belong to no cluster',
      head: ['Target', 'Kind', 'Name', 'Age', 'Per month', 'Missing', 'Uses'],
      rows: sortByWaste(report.untagged).map((one) => [
        formatTarget(one),
        one.kind,
        one.name || one.id,
        formatAge(one.ageSeconds),
        formatCostCell(one, cost?.currency),
        one.missingTags?.join(', ') ?? '',
        formatUsage(one.usage),
      ]),
    },
    groups: {
      title: 'Other resources, grouped by your own tags',
      head: ['Target', 'Tags', 'Per month', 'Resources'],
      rows: report.groups.map((group) => [
        formatTarget(group),
        group.tags.join(', ') || CANNOT_BE_TAGGED,
        formatCostCell(group.cost),
        [formatKindCounts(group.counts), formatUsage(group.usage)].filter(Boolean).join('; '),
      ]),
    },
    owners: {
      title: 'Cost by owner',
      head: ['Owner', 'Resources', 'Per month'],
      rows: owners.map((one) => [one.owner ?? '(no owner tag)', `${one.resources}`, formatCostCell(one)]),
    },
  };
}
