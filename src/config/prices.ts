// Reads a price list, from a file of its own or from a section of the config.
import { z } from 'zod';
import type { Prices } from '../core/cost/prices.ts';
import { loadDocument } from '../files/document.ts';
import { MB } from '../files/text.ts';
import { check, createConfigError, type Problem } from './problems.ts';
import { text } from './values.ts';

export const MAX_PRICE_LIST_BYTES = MB;
/** This is far above any price in any currency, and low enough that sums stay exact to the cent. */
const MAX_RATE = 1e9;

const NOT_A_RATE = 'must be a number with a decimal point and no currency, such as 12.50';

const rate = z.preprocess(
  (value) => (typeof value === 'string' && /^-?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(value) ? Number(value) : value),
  z.number({ error: NOT_A_RATE }).min(0, 'must not be negative').max(MAX_RATE, `must be at most ${MAX_RATE}`),
);

const rates = z.record(z.string(), rate).superRefine((byName, context) => {
  const seen = new Set<string>();
  for (const name of Object.keys(byName)) {
    if (seen.has(name.toLowerCase()))
      context.addIssue({ code: 'custom', path: [name], message: 'is listed twice. Letter case does not matter here' });
    seen.add(name.toLowerCase());
  }
});

export const priceList = z.strictObject({
  currency: text
    .max(16, 'must have at most 16 characters')
    .describe('The unit of every rate, such as `EUR`. It is only printed. Every rate is for one month.'),
  core: rate.optional().describe('The price of one core.'),
  memoryGb: rate.optional().describe('The price of one GB of memory.'),
  diskGb: rate.optional().describe('The price of one GB of any storage that `diskTypes` does not list.'),
  floatingIp: rate.optional().describe('The price of one floating or public IP address.'),
  loadBalancer: rate.optional().describe('The price of one load balancer.'),
  flavors: rates
    .optional()
    .describe('The price of one machine, by its flavor or Azure size. It replaces `core` and `memoryGb`.'),
  diskTypes: rates
    .optional()
    .describe(
      'The price of one GB, by volume type, share type or Azure disk SKU, or else by kind, such as `snapshot`.',
    ),
  kinds: rates
    .optional()
    .describe('The price of one resource, by kind, such as `router`. Write `0` for a kind that is free.'),
});

export function toPrices({ flavors, diskTypes, kinds, ...rest }: z.output<typeof priceList>): Prices {
  const toMap = (byName: Record<string, number> = {}): Map<string, number> =>
    new Map(Object.entries(byName).map(([name, amount]) => [name.toLowerCase(), amount]));
  return { ...rest, flavors: toMap(flavors), diskTypes: toMap(diskTypes), kinds: toMap(kinds) };
}

export async function loadPrices(path: string): Promise<Prices> {
  const { value, where } = await loadDocument(path, MAX_PRICE_LIST_BYTES);
  const problems: Problem[] = [];
  const list = check(priceList, value ?? {}, [], problems);
  if (!list) throw createConfigError(problems, where);
  return toPrices(list);
}
