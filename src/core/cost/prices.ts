// Works out what a resource costs from the user's price list.
import type { Resource } from '../../plugin/index.ts';

/** Every rate is for one month. The keys of the maps are in lower case. */
export interface Prices {
  currency: string;
  core?: number;
  memoryGb?: number;
  diskGb?: number;
  floatingIp?: number;
  loadBalancer?: number;
  /** The price of one machine, which replaces the rates for its cores and memory. */
  flavors?: ReadonlyMap<string, number>;
  /** The rate for one GB, by volume type or else by kind, which replaces `diskGb`. */
  diskTypes?: ReadonlyMap<string, number>;
  /** The price of one resource of a kind, which is added to the price of what it uses. */
  kinds?: ReadonlyMap<string, number>;
}

/** What one resource costs. Both fields are absent if there is no price list. */
export interface Price {
  /** The sum of the parts that have a rate. It is absent if none has one, because an unknown price is not zero. */
  monthlyCost?: number;
  /** The keys that the price list would need in order to price the rest, such as `memoryGb` or `kinds.router`. */
  missingRates?: readonly string[];
}

type Priced = Pick<Resource, 'kind' | 'usage' | 'billing' | 'host' | 'automatic'>;
type Charge = readonly [key: string, rate: number | undefined, amount: number];

export function priceResource(prices: Prices | undefined, resource: Priced): Price {
  if (!prices) return {};
  const charges = listCharges(prices, resource);
  let monthlyCost = charges.length ? undefined : 0;
  let missingRates: string[] | undefined;
  for (const [key, rate, amount] of charges) {
    if (rate === undefined) missingRates = [...(missingRates ?? []), key];
    else monthlyCost = (monthlyCost ?? 0) + rate * amount;
  }
  return { monthlyCost: monthlyCost === undefined ? undefined : roundCost(monthlyCost), missingRates };
}

function listCharges(prices: Prices, resource: Priced): Charge[] {
  const { kind, usage = {}, billing, host, automatic } = resource;
  const charges = listMachineCharges(prices, resource);
  if (usage.diskGb) {
    const rate = prices.diskTypes?.get(billing?.diskType?.toLowerCase() ?? '') ?? prices.diskTypes?.get(kind);
    charges.push([`diskTypes.${billing?.diskType ?? kind}`, rate ?? prices.diskGb, usage.diskGb]);
  }
  if (usage.floatingIps) charges.push(['floatingIp', prices.floatingIp, usage.floatingIps]);
  if (usage.loadBalancers) charges.push(['loadBalancer', prices.loadBalancer, usage.loadBalancers]);
  const flat = prices.kinds?.get(kind);
  // An attachment, or a part that the cloud makes for a parent, is paid for with that parent.
  const needsRate = !charges.length && host === undefined && !automatic;
  if (flat !== undefined || needsRate) charges.push([`kinds.${kind}`, flat, 1]);
  return charges;
}

function listMachineCharges(prices: Prices, { usage: { cores, ramMb } = {}, billing = {} }: Priced): Charge[] {
  const { flavor, count = 1, isDeallocated } = billing;
  if (isDeallocated) return [['core', 0, 0]];
  const rate = flavor === undefined ? undefined : prices.flavors?.get(flavor.toLowerCase());
  const hasRates = Boolean(cores || ramMb) && (prices.core ?? prices.memoryGb) !== undefined;
  if (flavor !== undefined && (rate !== undefined || !hasRates)) return [[`flavors.${flavor}`, rate, count]];
  const charges: Charge[] = [];
  if (cores) charges.push(['core', prices.core, cores]);
  if (ramMb) charges.push(['memoryGb', prices.memoryGb, ramMb / 1024]);
  return charges;
}

/** Removes the noise of binary fractions. It keeps more than cents, so that many small prices still add up. */
export function roundCost(cost: number): number {
  return Math.round(cost * 1e6) / 1e6;
}
