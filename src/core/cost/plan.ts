// Adds to a plan or result what its resources cost.
import type { Resource } from '../../plugin/index.ts';
import type { Entry, Report } from '../reports/model.ts';
import { priceResource, type Prices } from './prices.ts';
import { sumCosts } from './total.ts';

/** The total covers only what would be deleted or was seen to be deleted, so it is what the run saves. */
export function addPrices(report: Report, prices: Prices, findResource: (key: string) => Resource | undefined): Report {
  const resources = report.resources.map((entry): Entry => {
    // A resource that appeared and was deleted between two of the scans at hand has no known size, and so no price.
    const resource = entry.host === undefined ? findResource(entry.key) : undefined;
    return resource ? { ...entry, ...priceResource(prices, resource) } : entry;
  });
  const deleted = resources.filter(
    ({ action, state }) => action === 'delete' && (state === 'planned' || state === 'deleted'),
  );
  return { ...report, resources, cost: sumCosts(prices.currency, deleted) };
}
