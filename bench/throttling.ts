import { fixedWindow, runThrottled, slidingWindow, type Throttle, tokenBucket } from '../test/net/throttled-cloud.ts';
import { onVirtualClock } from '../test/support/virtual-clock.ts';
import { clusterId, destroyAt, type Site, SITES } from './clouds.ts';
import type { Figure, Part } from './part.ts';

const RATES = [1, 5, 20, 100];
const CONFIGURED_RATE = 5;

const FAMILIES: Record<string, Throttle[]> = {
  'token buckets': RATES.flatMap((rate) => [tokenBucket(rate, rate), tokenBucket(rate, 10 * rate)]),
  'fixed windows': RATES.map((rate) => fixedWindow(rate, 1)),
  'sliding windows': RATES.map((rate) => slidingWindow(rate, 1)),
};

/** Without throttling, each load would run several times as fast. It lasts at least a minute or 1,000 requests. */
async function* familyFigures(family: string, retryAfter: boolean): AsyncIterable<Figure> {
  const runs = [];
  for (const throttle of FAMILIES[family]) {
    const limits = { rate: Math.max(50, 2 * throttle.rate), concurrency: Math.max(8, Math.ceil(throttle.rate / 6)) };
    const requests = Math.max(1000, 60 * throttle.rate);
    runs.push({ throttle, ...(await runThrottled(throttle, { requests, retryAfter, limits })) });
  }
  const name = `${family}, ${retryAfter ? 'with' : 'no'} Retry-After`;
  const worst = ({ throttle }: { throttle: Throttle }) => `the worst of ${runs.length} is ${throttle.name}`;
  const [idlest] = runs.toSorted((a, b) => a.used - b.used);
  const [rudest] = runs.toSorted((a, b) => b.refused - a.refused);
  yield {
    name: `${name}: rate used`,
    value: idlest.used,
    unit: '%',
    must: 'at least',
    limit: 80,
    basis: worst(idlest),
  };
  yield { name: `${name}: 429s`, value: rudest.refused, unit: '%', must: 'under', limit: 5, basis: worst(rudest) };
}

function configuredRateFigure(cloud: string, makeSite: () => Site): Promise<Figure> {
  return onVirtualClock(async () => {
    const site = makeSite();
    await site.addCluster(clusterId(0), 27);
    const { log } = await destroyAt(site, clusterId(0), '--rate', String(CONFIGURED_RATE));
    const counts = log.map(
      ({ service, at }) =>
        log.filter((other) => other.service === service && other.at >= at && other.at < at + 1000).length,
    );
    const name = `${cloud} at --rate ${CONFIGURED_RATE}: a service's busiest second`;
    return { name, value: Math.max(...counts), must: 'at most', limit: CONFIGURED_RATE };
  });
}

export const throttling: Part = {
  name: 'throttling',
  about: 'the limiter against simulated throttles of 1 to 100 requests a second, on a virtual clock',
  async *measure() {
    for (const family of Object.keys(FAMILIES)) {
      for (const retryAfter of [true, false]) yield* familyFigures(family, retryAfter);
    }
    for (const [cloud, makeSite] of Object.entries(SITES)) yield configuredRateFigure(cloud, makeSite);
  },
};
