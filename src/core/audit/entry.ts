import type { Resource } from '../../plugin/index.ts';
import { priceResource, type Prices } from '../cost/prices.ts';
import { ageSeconds } from './summary.ts';
import type { AuditedResource } from './types.ts';

export interface EntryContext {
  /** The key of the audited target. */
  target: string;
  /** In milliseconds since 1970. */
  now: number;
  prices?: Prices;
}

/** Describes what every list of an audit says about a resource. */
export function describeEntry(
  resource: Resource,
  { target, now, prices }: EntryContext,
): Omit<AuditedResource, 'evidence'> {
  const { key, kind, id, name, createdAt, holdsData, usage } = resource;
  const entry = {
    target,
    key,
    kind,
    id,
    name,
    createdAt,
    ageSeconds: ageSeconds(createdAt, now),
    holdsData: holdsData || undefined,
    usage,
  };
  return prices ? Object.assign(entry, priceResource(prices, resource)) : entry;
}
