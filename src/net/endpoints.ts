import type { ServiceLimits } from '../plugin/index.ts';
import { Limiter } from './limiter.ts';

/**
 * Keeps one limiter for each service of each server, which all targets share. If their limits differ, the lowest
 * applies.
 */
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

  /** Drops the limiters, so that a limit which was raised in the config takes effect. */
  forget(): void {
    this.#known.clear();
  }
}
