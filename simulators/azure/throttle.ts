import type { SimReply } from '../shared/server.ts';
import { refuse } from './rules.ts';

export interface Bucket {
  size: number;
  perSecond: number;
}

export type Buckets = Partial<Record<'reads' | 'writes' | 'deletes' | 'dnsReads', Bucket>>;

/** What Resource Manager allows one principal in one subscription. */
export const DOCUMENTED_BUCKETS: Buckets = {
  reads: { size: 250, perSecond: 25 },
  writes: { size: 200, perSecond: 10 },
  deletes: { size: 200, perSecond: 10 },
  dnsReads: { size: 500, perSecond: 500 / 300 },
};

export class Throttle {
  readonly #buckets: Buckets;
  readonly #levels = new Map<string, { tokens: number; at: number }>();

  constructor(buckets: Buckets) {
    this.#buckets = buckets;
  }

  /** Takes a token, or gives the 429. */
  take(method: string, service: string): SimReply | undefined {
    if (method === 'DELETE') return this.#takeFrom('deletes');
    if (method !== 'GET' && method !== 'HEAD') return this.#takeFrom('writes');
    return this.#takeFrom('reads') ?? (service === 'dns' ? this.#takeFrom('dnsReads') : undefined);
  }

  #takeFrom(name: keyof Buckets): SimReply | undefined {
    const bucket = this.#buckets[name];
    if (!bucket) return undefined;
    const now = Date.now();
    const last = this.#levels.get(name) ?? { tokens: bucket.size, at: now };
    const tokens = Math.min(bucket.size, last.tokens + ((now - last.at) / 1000) * bucket.perSecond);
    this.#levels.set(name, { tokens: tokens >= 1 ? tokens - 1 : tokens, at: now });
    if (tokens >= 1) return undefined;
    const fault = { status: 429, code: 'SubscriptionRequestsThrottled', message: `Too many ${name}.` };
    return refuse(fault, { 'retry-after': String(Math.ceil((1 - tokens) / bucket.perSecond)) });
  }
}
