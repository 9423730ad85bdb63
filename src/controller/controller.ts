// Runs the controller: as a replica that competes for the lease, or for one pass.
import { once } from 'node:events';
import { digest } from '../core/digest.ts';
import { type Reply, serve } from '../daemon/server.ts';
import { createLeaseIdentity, Lease } from '../kubernetes/lease.ts';
import { messageOf, sleep, startLifetime, untilAborted, UsageError } from '../plugin/index.ts';
import { ClusterCache } from './cache.ts';
import { ControllerMetrics } from './metrics.ts';
import { Refusals } from './refusals.ts';
import { Scheduler } from './scheduler.ts';
import type { Status } from './status.ts';
import { createQueues, type Services, type Shard } from './work.ts';

const LEASE_MS = 60_000;
const STANDBY_INTERVAL_MS = 5000;

export type ControllerOptions = Pick<Services, 'runtime' | 'settings' | 'api' | 'journal'>;

/** Another process holds the lease. */
export class LeaseHeld extends Error {}

/** Installations that follow different clusters must not wait for each other. */
function nameLease({ namespaces, watchFilter }: Shard): string {
  const isWhole = !namespaces.length && watchFilter === undefined;
  return `cloudreap-controller${isWhole ? '' : `-${digest(JSON.stringify([namespaces.toSorted(), watchFilter]))}`}`;
}

/** Calls `work` with a signal that aborts before anyone else can take the lease. A dry run needs no lease. */
async function withLease<Value>(
  { api, settings }: ControllerOptions,
  identity: string,
  signal: AbortSignal,
  work: (signal: AbortSignal) => Promise<Value>,
): Promise<Value> {
  if (api.isDryRun) return work(signal);
  const name = nameLease(settings);
  const lease = new Lease({ client: api.client, name, identity, durationMs: LEASE_MS });
  const holder = await lease.acquire(signal);
  if (holder !== undefined)
    throw new LeaseHeld(
      `another controller is running: the lease ${api.client.namespace}/${name} is held by ${holder}`,
    );
  const term = startLifetime(signal);
  lease.signal.addEventListener('abort', () => term.end(lease.signal.reason));
  try {
    return await work(term.signal);
  } finally {
    term.end();
    await lease.release();
  }
}

/** Follows the clusters until the signal aborts. A cleanup that is cut short is finished by the next leader. */
export async function runController(
  options: ControllerOptions,
  address: { host: string; port: number },
  signal: AbortSignal,
): Promise<void> {
  const { log } = options.runtime;
  const metrics = new ControllerMetrics();
  let scheduler: Scheduler | undefined;
  let isSynced = false;
  const routes = new Map<string, () => Reply | Promise<Reply>>([
    ['/metrics', async () => ({ type: metrics.contentType, body: await metrics.render(scheduler?.listStatuses()) })],
    ['/healthz', () => ({ body: 'ok\n' })],
    ['/readyz', () => (isSynced ? { body: 'ok\n' } : { status: 503, body: 'the clusters have not been listed yet\n' })],
  ]);
  const server = await serve(address, routes, log);
  log.info({ url: server.url }, 'listening');
  const cache = new ClusterCache(
    { client: options.api.client, log, onChange: (infra, isDeleted) => scheduler?.notify(infra, isDeleted) },
    signal,
  );
  await untilAborted(cache.synced, signal).catch(() => {});
  isSynced = true;

  async function lead(term: AbortSignal): Promise<void> {
    log.info({}, 'this replica is now the leader');
    const current = new Scheduler(
      { ...options, cache, metrics, queues: createQueues(), refusals: new Refusals() },
      true,
      term,
    );
    scheduler = current;
    if (!term.aborted) await once(term, 'abort');
    scheduler = undefined;
    await current.settle();
    if (!signal.aborted) throw term.reason;
  }
  const identity = createLeaseIdentity();
  while (!signal.aborted) {
    await withLease(options, identity, signal, lead).catch((error: unknown) => {
      if (!(error instanceof LeaseHeld) && !signal.aborted) log.warn({ error: messageOf(error) }, 'not the leader');
    });
    await sleep(STANDBY_INTERVAL_MS, signal).catch(() => {});
  }
  await server.close();
}

/** Takes the lease, fills the cache, and calls `work`. It rejects if either fails. */
export function withCache<Value>(
  options: ControllerOptions,
  parent: AbortSignal,
  work: (cache: ClusterCache, signal: AbortSignal) => Promise<Value>,
): Promise<Value> {
  return withLease(options, createLeaseIdentity(), parent, async (signal) => {
    const watching = startLifetime(signal);
    const listing = startLifetime(signal);
    const onError = (error: unknown): void => listing.end(error as Error);
    try {
      const cache = new ClusterCache(
        { client: options.api.client, log: options.runtime.log, onError },
        watching.signal,
      );
      await untilAborted(cache.synced, listing.signal);
      if (!cache.servesClusters)
        throw new UsageError(
          `${options.api.client.origin} has no Cluster API. Use the management cluster's kubeconfig`,
        );
      const value = await work(cache, signal);
      signal.throwIfAborted();
      return value;
    } finally {
      watching.end();
      listing.end();
    }
  });
}

/** Does what is due for each cluster now, and returns where each then stands. */
export function runOnce(options: ControllerOptions, parent: AbortSignal): Promise<Status[]> {
  return withCache(options, parent, async (cache, signal) => {
    const services = {
      ...options,
      cache,
      metrics: new ControllerMetrics(),
      queues: createQueues(),
      refusals: new Refusals(),
    };
    const scheduler = new Scheduler(services, false, signal);
    await scheduler.settle();
    return scheduler.listStatuses();
  });
}
