// The entries of an audit's "What to do" list, and their order. operations/suggest/ plans them.
import { z } from 'zod';
import type { Usage } from '../../plugin/index.ts';
import { cost, count, reference, texts } from '../reports/fields.ts';
import { sumUsage } from './summary.ts';

const amount = z.number();
export const usageSchema = z.object({
  cores: amount,
  ramMb: amount,
  diskGb: amount,
  floatingIps: amount,
  loadBalancers: amount,
});

const named = z.object(reference);

const effectSchema = z.object({
  outcome: z.enum(['planned', 'nothing-found', 'incomplete', 'blocked']).describe('The outcome of its dry run'),
  delete: z.array(named.extend({ holdsData: z.boolean().optional(), dataGb: z.number().optional() })),
  detach: z.array(named).describe('The attachments that it removes from resources that are kept'),
  tag: z.array(named),
  blocked: z
    .array(named.extend({ reason: z.string().optional(), remedy: z.string().optional() }))
    .describe('What it should remove, but would have to leave'),
  failedListings: count,
});

export const actionSchema = z.object({
  target: z.string().describe('The key of an entry in targets'),
  type: z.enum(['leftovers', 'stopped', 'suspected', 'orphans', 'orphaned-data', 'idle', 'purge', 'repair', 'review']),
  cluster: z.string().optional(),
  resources: z.array(named).describe('The findings that it is about, the largest first. The command may change more'),
  usage: usageSchema.describe('What those findings use'),
  cost: cost.optional().describe('With a price list: what those findings cost'),
  command: z.string().optional().describe('A command for a POSIX shell. At a terminal it asks for confirmation'),
  cautions: texts.describe('What to know before running the command, or why there is none'),
  effect: effectSchema.optional().describe('All that the command changes. It is absent if the command is a dry run'),
});

export type Action = z.infer<typeof actionSchema>;
export type Effect = z.infer<typeof effectSchema>;

/** Estimates how much it costs to keep resources when no price is known. The unit is one gigabyte of disk. */
export function estimateSize(resources: number, usage: Usage | undefined): number {
  const { cores, ramMb, diskGb, floatingIps, loadBalancers } = sumUsage([{ usage }]);
  return resources / 100 + diskGb + 30 * (ramMb / 1024) + 50 * floatingIps + 200 * (cores + loadBalancers);
}

/**
 * Sorts by monthly cost, or by size if there are no prices. An item without a price is not free, so it ranks as if it
 * cost as much for its size as the others do.
 */
export function sortByWeight<Item>(
  items: readonly Item[],
  measure: (item: Item) => { size: number; monthlyCost?: number },
): Item[] {
  const measured = items.map((item) => ({ item, ...measure(item) }));
  const priced = measured.filter(({ monthlyCost }) => monthlyCost);
  const pricedSize = priced.reduce((sum, { size }) => sum + size, 0);
  const rate = pricedSize ? priced.reduce((sum, { monthlyCost = 0 }) => sum + monthlyCost, 0) / pricedSize : 1;
  return measured
    .sort((a, b) => (b.monthlyCost ?? b.size * rate) - (a.monthlyCost ?? a.size * rate) || b.size - a.size)
    .map(({ item }) => item);
}

/**
 * Puts the most expensive action first. A repair frees nothing, and has to follow the prune of its cluster, so repairs
 * come last.
 */
export function sortActions(actions: readonly Action[]): Action[] {
  const sorted = sortByWeight(actions, ({ resources, usage, cost: price }) => ({
    size: estimateSize(resources.length, usage),
    monthlyCost: price?.monthlyCost,
  }));
  return sorted.sort((a, b) => Number(a.type === 'repair') - Number(b.type === 'repair'));
}
