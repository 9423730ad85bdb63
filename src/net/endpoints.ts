import type { ServiceLimits } from '../plugin/index.ts';
import { Limiter } from './limiter.ts';

/** One limiter for each service of each server, however many targets send to it. The lowest of their limits holds. */
export class Endpoints {
  readonly #known = new Map<string, ServiceLimits & { limiter: Limiter }>();

  getLimiter(key: string, requested: ServiceLimits): Limiter {
    const known = this.#known.get(key);
    if (known && known.rate <= requested.rate && known.concurrency <= requested.concurrency) return known.limiter;
    const { rate, concurrency } = known ?? requested;
    const limits = { rate: Math.min(rate, requested.rate), concurrency: Math.min(concurrency, requested.concurrency) };
    const limiter = new Limiter(limits);
    this.#known.set(key, { ...limits, limiter });
    return limiter;
  }

  /** Lets a limit that has been raised take effect. */
  forget(): void {
    this.#known.clear();
  }
}
