import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseRetryAfterMs } from '../../src/net/limiter.ts';
import { Transport } from '../../src/net/transport.ts';
import { CloudError, type ReplyHead, type SendOptions, sleep } from '../../src/plugin/index.ts';
import { EPOCH, onVirtualClock, pause } from '../support/virtual-clock.ts';
import { fixedWindow, runThrottled, slidingWindow, tokenBucket } from './throttled-cloud.ts';

const silent = { debug() {}, info() {}, warn() {}, error() {} };
const reply = (status: number, headers = {}): ReplyHead => ({ status, headers });
const failure = (code: string) => Object.assign(new Error(code), { code });

type Cloud = (nth: number, signal: AbortSignal) => ReplyHead | Promise<ReplyHead>;

function rig(cloud: Cloud, limits = { rate: 100, concurrency: 4 }) {
  const transport = new Transport(() => limits, silent);
  const sentAt: number[] = [];
  const send = (options: Partial<SendOptions> = {}) =>
    transport
      .send({ service: 'main', signal: new AbortController().signal, ...options }, async (signal) =>
        cloud(sentAt.push(performance.now()), signal),
      )
      .then(
        ({ status }) => status,
        (error) => error,
      );
  const sendMany = (count: number) => Promise.all(Array.from({ length: count }, () => send()));
  return { transport, sentAt, send, sendMany };
}

function sendOne(cloud: Cloud, options: Partial<SendOptions> = {}) {
  return onVirtualClock(async () => {
    const { send, sentAt } = rig(cloud);
    return { result: await send(options), sentAt, tries: sentAt.length, took: performance.now() };
  });
}

const never = (_nth: number, signal: AbortSignal) => sleep(2 ** 30, signal).then(() => reply(200));

describe('retries', () => {
  it.each([408, 429, 498, 500, 502, 503, 504])('get past a %i, and are bounded', async (status) => {
    expect(await sendOne((nth) => reply(nth < 3 ? status : 200))).toMatchObject({ result: 200, tries: 3 });
    const { result, tries, took } = await sendOne(() => reply(status));
    expect([result, tries < 30, took < 300_000]).toEqual([status, true, true]);
  });

  it.each([301, 400, 401, 403, 404, 409, 412, 501])('are not spent on a %i', async (status) => {
    expect(await sendOne(() => reply(status))).toMatchObject({ result: status, tries: 1 });
  });

  it('get past a cut connection, and are bounded', async () => {
    const cutUntil = (last: number) => (nth: number) =>
      nth <= last ? Promise.reject(failure('ECONNRESET')) : reply(200);
    expect(await sendOne(cutUntil(2))).toMatchObject({ result: 200, tries: 3 });
    expect((await sendOne(cutUntil(30))).result).toMatchObject({ kind: 'transient', code: 'ECONNRESET' });
  });

  it.each([failure('ENOTFOUND'), failure('DEPTH_ZERO_SELF_SIGNED_CERT'), new CloudError('fatal', 'too large')])(
    'are not spent on %s',
    async (error) => {
      expect(await sendOne(() => Promise.reject(error))).toMatchObject({ result: { kind: 'fatal' }, tries: 1 });
    },
  );

  it('are not spent on a reply that the provider calls final', async () => {
    expect(await sendOne(() => reply(500), { isFinal: () => true })).toMatchObject({ result: 500, tries: 1 });
  });

  it('never repeat what must happen once, unless the cloud turned it away', async () => {
    const clouds: Cloud[] = [() => reply(504), () => Promise.reject(failure('ECONNRESET')), never];
    for (const cloud of clouds) expect((await sendOne(cloud, { repeatable: false })).tries).toBe(1);
    expect((await sendOne((nth) => reply(nth < 2 ? 429 : 200), { repeatable: false })).result).toBe(200);
  });

  it('are jittered', async () => {
    const times = (seed: number) =>
      onVirtualClock(
        async () => {
          const { send, sentAt } = rig(() => reply(500));
          await send();
          return sentAt;
        },
        { seed },
      );
    expect(await times(1)).toEqual(await times(1));
    expect(await times(1)).not.toEqual(await times(2));
  });
});

describe('Retry-After', () => {
  it.each([
    ['7', 7000],
    [' 0.5 ', 500],
    [new Date(EPOCH + 9000).toUTCString(), 9000],
    [new Date(EPOCH - 9000).toUTCString(), 0],
    ['soon', undefined],
    ['', undefined],
  ])('%j is %s ms', (value, ms) => {
    expect(parseRetryAfterMs(reply(429, { 'retry-after': value }), EPOCH)).toBe(ms);
  });

  it.each([429, 498, 503])('on a %i is waited for', async (status) => {
    const { sentAt } = await sendOne((nth) => (nth === 1 ? reply(status, { 'retry-after': '20' }) : reply(200)));
    expect(sentAt[1] - sentAt[0]).toBeGreaterThanOrEqual(20_000);
  });

  it('holds back the requests that were already waiting their turn', async () => {
    const sentAt = await onVirtualClock(async () => {
      const cloud = (nth: number) =>
        pause(50).then(() => (nth === 1 ? reply(429, { 'retry-after': '20' }) : reply(200)));
      const { sendMany, sentAt } = rig(cloud, { rate: 1, concurrency: 4 });
      await sendMany(6);
      return sentAt;
    });
    expect(sentAt.slice(1).filter((at) => at < 20_000)).toEqual([]);
  });

  it('of a year does not stop a run for good', async () => {
    const { result } = await sendOne((nth) => (nth === 1 ? reply(429, { 'retry-after': '31536000' }) : reply(200)));
    expect(result).toBe(200);
  });

  it('holds back no other service', async () => {
    const took = await onVirtualClock(async () => {
      const { send } = rig((nth) => (nth === 1 ? reply(429, { 'retry-after': '60' }) : reply(200)));
      void send();
      await pause(10);
      await send({ service: 'other' });
      return performance.now();
    });
    expect(took).toBeLessThan(1000);
  });
});

describe('limits', () => {
  it('on rate and concurrency hold for any load, retries included', async () => {
    const limits = fc.record({
      rate: fc.constantFrom(0.5, 1, 2.5, 7, 40),
      concurrency: fc.integer({ min: 1, max: 20 }),
    });
    const bursts = fc.array(fc.tuple(fc.nat(2500), fc.integer({ min: 1, max: 50 })), { minLength: 1, maxLength: 4 });
    const answers = fc.array(fc.tuple(fc.nat(1500), fc.constantFrom(200, 200, 200, 429, 500)), { minLength: 1 });
    const property = fc.asyncProperty(limits, bursts, answers, ({ rate, concurrency }, load, script) =>
      onVirtualClock(async () => {
        let [inFlight, most] = [0, 0];
        const cloud = async (nth: number) => {
          const [delay, status] = script[nth % script.length];
          most = Math.max(most, ++inFlight);
          await pause(delay);
          inFlight--;
          return reply(status);
        };
        const { transport, sendMany, sentAt } = rig(cloud, { rate, concurrency });
        await Promise.all(load.map(([start, count]) => pause(start).then(() => sendMany(count))));
        // A fractional rate is judged over two seconds.
        const seconds = Number.isInteger(rate) ? 1 : 2;
        const crowded = sentAt.filter((at, nth) => at - sentAt[nth - rate * seconds] < seconds * 1000);
        expect([crowded, most <= concurrency]).toEqual([[], true]);
        expect(transport.counts().main.requests).toBe(sentAt.length);
      }),
    );
    await fc.assert(property, { seed: 1, numRuns: 100 });
  });

  it('tighten when the cloud throttles, and loosen when it stops', async () => {
    await onVirtualClock(async () => {
      const accepted: number[] = [];
      let allowed = 10;
      const cloud = async () => {
        const full = accepted.length >= allowed && performance.now() - accepted[accepted.length - allowed] < 1000;
        if (!full) accepted.push(performance.now());
        await pause(20);
        return reply(full ? 429 : 200);
      };
      const { transport, sendMany } = rig(cloud, { rate: 100, concurrency: 8 });
      expect(new Set(await sendMany(1000))).toEqual(new Set([200]));
      expect(transport.counts().main.throttled).toBeLessThan(100);
      allowed = 1000;
      await sendMany(5000);
      expect(accepted.filter((at) => at > performance.now() - 5000).length / 5).toBeGreaterThan(50);
    });
  });

  it.each([0.5, 2.5, 7, 100.5])('on rate let nearly all of %d a second be used', async (rate) => {
    const sentAt = await onVirtualClock(async () => {
      const { sendMany, sentAt } = rig(() => reply(200), { rate, concurrency: 4 });
      await sendMany(Math.ceil(rate * 30));
      return sentAt;
    });
    expect(sentAt.at(-1)).toBeLessThan(30_000 * 1.05);
  });

  it('on rate hold where the cloud counts, although a new connection delays a request', async () => {
    const arrivals: number[] = [];
    await onVirtualClock(async () => {
      const cloud = async (nth: number) => {
        await pause(nth <= 4 ? 300 : 10);
        arrivals.push(performance.now());
        return reply(200);
      };
      await rig(cloud, { rate: 4, concurrency: 4 }).sendMany(12);
    });
    expect(arrivals.filter((at, nth) => at - arrivals[nth - 4] < 1000)).toEqual([]);
  });

  it.each(
    [tokenBucket(2, 20), fixedWindow(10, 1), slidingWindow(5, 1)].flatMap((throttle) =>
      [true, false].map((retryAfter) => ({ name: throttle.name, throttle, retryAfter })),
    ),
  )('settle just under $name (Retry-After: $retryAfter)', async ({ throttle, retryAfter }) => {
    const load = { requests: 600, retryAfter, limits: { rate: 50, concurrency: 8 } };
    const { used, refused } = await runThrottled(throttle, load);
    expect(used).toBeGreaterThanOrEqual(80);
    expect(refused).toBeLessThan(5);
  });

  it.each<[string, number, (nth: number) => number]>([
    ['one refusal', 15, (nth) => (nth === 3 ? 429 : 200)],
    ['a short storm of refusals', 40, (nth) => (nth > 8 && nth < 17 ? 429 : 200)],
    ['an outage of three seconds', 20, (nth) => (nth > 8 && performance.now() < 3000 ? 503 : 200)],
    ['every third being refused', 60, (nth) => (nth % 3 ? 200 : 503)],
    ['one refusal in ten, by chance', 60, () => (Math.random() < 0.1 ? 429 : 200)],
  ])('do not make 400 requests crawl after %s', async (_name, seconds, statusOf) => {
    await onVirtualClock(async () => {
      const { sendMany } = rig((nth) => pause(50).then(() => reply(statusOf(nth))), { rate: 50, concurrency: 8 });
      expect(new Set(await sendMany(400))).toEqual(new Set([200]));
      expect(performance.now() / 1000).toBeLessThan(seconds);
    });
  });

  it('on time end a request that gets no reply', async () => {
    const { result, took } = await sendOne(never, { label: 'GET /servers' });
    expect(result).toMatchObject({ kind: 'transient', message: expect.stringContaining('GET /servers') });
    expect(took).toBeLessThan(600_000);
  });

  it('give way to a signal at once, wherever a request is waiting', async () => {
    await onVirtualClock(async () => {
      const cloud: Cloud = (nth, signal) => (nth === 1 ? reply(429, { 'retry-after': '60' }) : never(nth, signal));
      const { send, sentAt } = rig(cloud, { rate: 2, concurrency: 4 });
      const [stop, reason] = [new AbortController(), new Error('interrupted')];
      const results = Promise.all(Array.from({ length: 8 }, () => send({ signal: stop.signal })));
      await pause(700);
      const sent = sentAt.length;
      stop.abort(reason);
      expect([new Set(await results), performance.now()]).toEqual([new Set([reason]), 700]);
      await pause(120_000);
      expect(sentAt).toHaveLength(sent);
    });
  });
});
