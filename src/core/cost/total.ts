// Adds up prices, and keeps count of what has none.
import type { Resource } from '../../plugin/index.ts';
import type { Cost } from '../reports/fields.ts';
import { type Price, priceResource, type Prices, roundCost } from './prices.ts';

/** Adds up the prices of single resources, or costs that are already sums. Nothing at all costs zero. */
export function sumCosts(currency: string, items: Iterable<Price & Partial<Cost>>): Cost {
  let sum = 0;
  let unpriced = 0;
  for (const item of items) {
    sum += item.monthlyCost ?? 0;
    unpriced += item.unpriced ?? (item.missingRates || item.monthlyCost === undefined ? 1 : 0);
  }
  // Free ports beside a server without a price must not make the whole look free.
  return { currency, monthlyCost: unpriced && !sum ? undefined : roundCost(sum), unpriced };
}

/** Returns undefined if there is no price list. */
export function priceResources(prices: Prices | undefined, resources: readonly Resource[]): Cost | undefined {
  return (
    prices &&
    sumCosts(
      prices.currency,
      resources.map((resource) => priceResource(prices, resource)),
    )
  );
}

/** Adds up the costs that are known. It returns undefined if none is. */
export function combineCosts(costs: readonly (Cost | undefined)[]): Cost | undefined {
  const known = costs.filter((cost) => cost !== undefined);
  return known[0] && sumCosts(known[0].currency, known);
}
