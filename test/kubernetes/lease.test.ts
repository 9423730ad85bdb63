// The timing of a lease, on a virtual clock. kubernetes.real.test.ts shows the rest on a real API server.
import { expect, it } from 'vitest';
import type { KubernetesClient } from '../../src/kubernetes/client.ts';
import { Lease } from '../../src/kubernetes/lease.ts';
import { CloudError, sleep } from '../../src/plugin/index.ts';
import { onVirtualClock, pause } from '../support/virtual-clock.ts';

const NEVER = new AbortController().signal;
const HOUR = 3_600_000;

type Trouble = 'refuses' | 'hangs' | 'takes writes but loses the replies';

/** Replicas of one lease, on a server that tells the time in whole seconds and refuses a stale write. */
function replicas(durationMs: number) {
  let stored: { metadata: { resourceVersion: string } } | undefined;
  let version = 0;
  return ['a', 'b'].map((identity) => {
    const link: { trouble?: Trouble } = {};
    const travel = async (signal: AbortSignal) => {
      await sleep(link.trouble === 'hangs' ? HOUR : 20, signal);
      if (link.trouble === 'refuses') throw new CloudError('transient', 'ECONNREFUSED');
    };
    const client = {
      namespace: 'default',
      now: () => Math.floor(Date.now() / 1000) * 1000,
      get: async (_path, _schema, signal) => (await travel(signal), stored),
      async store(_collection, object, _schema, signal) {
        await travel(signal);
        if (object.metadata.resourceVersion !== stored?.metadata.resourceVersion) {
          throw new CloudError('conflict', 'HTTP 409', { status: 409 });
        }
        stored = { ...object, metadata: { ...object.metadata, resourceVersion: String(++version) } };
        if (link.trouble) throw new CloudError('transient', 'ECONNRESET');
        return stored;
      },
    } as unknown as KubernetesClient;
    return { link, lease: new Lease({ client, name: 'cloudreap-ci', identity, durationMs }) };
  });
}

/** Gives how long it had to ask. */
async function takeOver(lease: Lease) {
  const start = Date.now();
  while (await lease.acquire(NEVER)) await pause(100);
  return Date.now() - start;
}

it('goes to one of two that ask at once, and stays with it', () =>
  onVirtualClock(async () => {
    const [a, b] = replicas(60_000);
    expect(await Promise.all([a.lease.acquire(NEVER), b.lease.acquire(NEVER)])).toEqual([undefined, 'another replica']);
    await pause(600_000);
    expect([a.lease.signal.aborted, await b.lease.acquire(NEVER)]).toEqual([false, 'a']);
  }));

it('outlasts a short outage', () =>
  onVirtualClock(async () => {
    const [a] = replicas(60_000);
    await a.lease.acquire(NEVER);
    a.link.trouble = 'refuses';
    await pause(25_000);
    a.link.trouble = undefined;
    await pause(120_000);
    expect(a.lease.signal.aborted).toBe(false);
  }));

const TROUBLES: Trouble[] = ['refuses', 'hangs', 'takes writes but loses the replies'];

it.each(TROUBLES.flatMap((trouble) => [3000, 60_000].map((durationMs) => ({ trouble, durationMs }))))(
  'of $durationMs ms stops its holder well before it passes on, when the server $trouble',
  ({ trouble, durationMs }) =>
    onVirtualClock(async () => {
      const [a, b] = replicas(durationMs);
      let stoppedAt = Infinity;
      a.lease.signal.addEventListener('abort', () => (stoppedAt = Date.now()));
      await pause(950);
      await a.lease.acquire(NEVER);
      await pause(durationMs);
      a.link.trouble = trouble;
      expect(await takeOver(b.lease)).toBeLessThan(2 * durationMs + 2000);
      expect(Date.now() - stoppedAt).toBeGreaterThan(0.35 * durationMs);
      expect(a.lease.signal.reason.message).toContain('could not be renewed in time');
    }),
);

it.each([
  [0, 0, 100],
  [6000, 6000, 8000],
])('released with a pause of %i ms, is free after that', (pauseMs, least, most) =>
  onVirtualClock(async () => {
    const [a, b] = replicas(60_000);
    await a.lease.acquire(NEVER);
    await a.lease.release(pauseMs);
    expect(await takeOver(b.lease)).toSatisfy((waited: number) => waited > least && waited < most);
  }),
);
