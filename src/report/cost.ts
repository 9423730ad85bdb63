// How every format writes prices. A price that is not known is never written as zero.
import type { Price } from '../core/cost/prices.ts';
import type { Cost } from '../core/reports/fields.ts';
import { pluralize } from '../core/words.ts';

const NO_PRICE = 'no price';

const AMOUNT = new Intl.NumberFormat('en', { minimumFractionDigits: 2, maximumFractionDigits: 2 });

/** Gives "1,250.00 EUR". */
export function formatMoney(amount: number, currency: string): string {
  return `${amount > 0 && amount < 0.005 ? '<0.01' : AMOUNT.format(amount)} ${currency}`;
}

/**
 * Formats a resource's price or a total for a table: "12.00 EUR", "at least 12.00 EUR" or "no price". It is empty if
 * there is no price list, so that the column is left out.
 */
export function formatCostCell(cost: (Price & Partial<Cost>) | undefined, currency = cost?.currency): string {
  if (!cost || currency === undefined) return '';
  if (cost.monthlyCost === undefined) return NO_PRICE;
  return `${cost.unpriced || cost.missingRates ? 'at least ' : ''}${formatMoney(cost.monthlyCost, currency)}`;
}

/** Formats a total for a sentence: "12.00 EUR a month, plus 2 resources with no price". */
export function formatMonthlyCost({ monthlyCost, unpriced, currency }: Cost): string {
  const rest = `${pluralize(unpriced, 'resource')} with ${NO_PRICE}`;
  if (monthlyCost === undefined) return `an unknown amount (${rest})`;
  return `${formatMoney(monthlyCost, currency)} a month${unpriced ? `, plus ${rest}` : ''}`;
}
