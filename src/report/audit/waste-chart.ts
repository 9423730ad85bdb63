// The opening of an audit's HTML page: the total waste, and a bar chart of where it is.
import { estimateSize, sortByWeight } from '../../core/audit/actions.ts';
import { sumUsage } from '../../core/audit/summary.ts';
import type { AuditReport } from '../../core/audit/types.ts';
import { listWaste } from '../../core/audit/waste.ts';
import { sumCosts } from '../../core/cost/total.ts';
import { formatKind, pluralize, toPlural } from '../../core/words.ts';
import { groupBy } from '../../plugin/index.ts';
import { formatCostCell, formatMoney } from '../cost.ts';
import { type Content, markup } from '../html/markup.ts';
import type { ResourceTable } from '../html/resource-table.ts';
import { formatQuota, formatUsage, selectRelevantQuotas } from '../wording.ts';

const MAX_BARS = 7;
const MAX_QUOTAS = 4;
/** In percent. A shorter bar would seem to stand for nothing. */
const MIN_BAR_WIDTH = 0.6;

type Wasted = ReturnType<typeof listWaste>[number];

interface Bar {
  label: string;
  /** The class that gives the bar its colour. */
  tone: 'leftover' | 'orphan' | 'idle' | 'mixed';
  entries: Wasted[];
}

export function renderWasteSection(report: AuditReport, table: ResourceTable): Content {
  const { waste, gaps, targets } = report;
  if (!waste.resources) return undefined;
  const { monthlyCost, currency, unpriced } = waste;
  const count = pluralize(waste.resources, 'resource');
  const isPriced = monthlyCost !== undefined && currency !== undefined;
  const isPartial = gaps.length > 0 || (isPriced && Boolean(unpriced));
  const total = isPriced ? markup`${formatMoney(monthlyCost, currency)} <small>a month</small>` : count;
  const details = [isPriced && count, formatUsage(waste)].filter(Boolean).join(': ');
  const missing = unpriced
    ? `${pluralize(unpriced, 'resource')} of these ${unpriced > 1 ? 'have' : 'has'} no price.`
    : '';
  const quotas = selectRelevantQuotas(report)
    .filter(({ freeable }) => freeable)
    .slice(0, MAX_QUOTAS)
    .map((quota) => markup`<li>${targets.length > 1 && `${quota.target}, `}${formatQuota(quota)}</li>`);
  return markup`<section id="waste"><div><h2>Waste</h2><p class="headline">${isPartial && markup`<small>at least</small> `}${total}</p><p>${details}</p>
<p class="hint">${currency === undefined ? 'To see what this costs, pass a price list with --prices.' : missing}</p>${quotas.length > 0 && markup`<ul class="hint" aria-label="Quotas">${quotas}</ul>`}</div>
<figure><figcaption class="hint">Where it is, by ${isPriced ? 'monthly cost' : 'size'}. Select a row to list its resources.</figcaption>${renderBars(report, isPriced, table)}</figure></section>\n`;
}

function renderBars(report: AuditReport, isPriced: boolean, table: ResourceTable): Content {
  const { currency } = report.waste;
  const measure = ({ entries }: Bar): { size: number; monthlyCost?: number } => ({
    size: estimateSize(entries.length, sumUsage(entries)),
    monthlyCost: currency === undefined ? undefined : sumCosts(currency, entries).monthlyCost,
  });
  const all = sortByWeight(groupWaste(report), measure);
  const others = all.length > MAX_BARS ? all.slice(MAX_BARS - 1) : [];
  const rest: Bar = {
    label: `${others.length} others`,
    tone: 'mixed',
    entries: others.flatMap(({ entries }) => entries),
  };
  const bars = others.length ? [...all.slice(0, MAX_BARS - 1), rest] : all;
  const lengths = bars.map(measure).map(({ size, monthlyCost }) => (isPriced ? monthlyCost : size));
  const longest = Math.max(...lengths.map((length = 0) => length)) || 1;
  return bars.map(({ label, tone, entries }, index) => {
    const length = lengths[index];
    const width = !length ? 0 : Math.max(MIN_BAR_WIDTH, Math.round((1000 * length) / longest) / 10);
    const size = formatUsage(sumUsage(entries));
    const value = currency !== undefined && isPriced ? formatCostCell(sumCosts(currency, entries)) : size;
    const selection = table.renderSelection(`waste-${index}`, `the waste in the row "${label}"`, '', entries);
    return markup`<a ${selection} class="bar ${tone}"><span>${label} <small class="hint">${pluralize(entries.length, 'resource')}</small></span><b>${value}</b><svg aria-hidden="true"><rect width="${width}%" height="100%" rx="3"/></svg></a>`;
  });
}

/** With waste in several targets, each target gets a bar. Otherwise each cluster and each idle kind does. */
function groupWaste(report: AuditReport): Bar[] {
  const wasted = listWaste(report, report.cluster);
  const byTarget = [...groupBy(wasted, ({ target }) => target)];
  if (byTarget.length > 1) return byTarget.map(([label, entries]) => ({ label, tone: 'leftover', entries }));
  const place = (entry: Wasted): Omit<Bar, 'entries'> => {
    if (!('cluster' in entry)) return { label: `Idle ${toPlural(formatKind(entry.kind))}`, tone: 'idle' };
    return 'verdict' in entry
      ? { label: `Leftovers of ${entry.cluster}`, tone: 'leftover' }
      : { label: `Orphans of ${entry.cluster}`, tone: 'orphan' };
  };
  const groups = groupBy(wasted, (entry) => place(entry).label);
  return [...groups.values()].map((entries) => ({ ...place(entries[0] as Wasted), entries }));
}
