// What the work on one cluster is given.
import PQueue from 'p-queue';
import type { KeepRule } from '../core/keep.ts';
import type { Journal } from '../engine/journal.ts';
import type { Runtime } from '../targets/runtime.ts';
import type { ManagementApi } from './api.ts';
import type { ClusterCache } from './cache.ts';
import type { Events } from './events.ts';
import type { ControllerMetrics } from './metrics.ts';
import type { PlatformSettings } from './platforms/platform.ts';
import type { Refusals } from './refusals.ts';

/** Which clusters one installation of the controller follows. */
export interface Shard {
  /** If this is empty, it follows every namespace. */
  namespaces: readonly string[];
  watchFilter?: string;
}

export interface ControllerSettings extends PlatformSettings, Shard {
  recordIntervalMs: number;
  /** The time limit for one scan or cleanup. */
  timeoutMs: number;
  keep: readonly KeepRule[];
}

/**
 * Each sort of work has its own limit, so that slow clouds or unreachable clusters cannot delay a finalizer, or the
 * last read of a cluster that is being deleted.
 */
export function createQueues(): Record<'management' | 'reads' | 'lastReads' | 'scans' | 'cleanups', PQueue> {
  return {
    management: new PQueue({ concurrency: 4 }),
    reads: new PQueue({ concurrency: 8 }),
    lastReads: new PQueue({ concurrency: 32 }),
    scans: new PQueue({ concurrency: 2 }),
    cleanups: new PQueue({ concurrency: 8 }),
  };
}

export interface Services {
  runtime: Runtime;
  settings: ControllerSettings;
  api: ManagementApi;
  cache: ClusterCache;
  metrics: ControllerMetrics;
  journal: Journal;
  refusals: Refusals;
  queues: ReturnType<typeof createQueues>;
}

export interface Work extends Services {
  events: Events;
  /** Aborts when the cluster changes in a way that matters, when the lease is lost, and when the process stops. */
  signal: AbortSignal;
}

/** Runs `task` in its turn. Unlike p-queue's own `signal`, this waits for a task that has begun to end by itself. */
export function enqueue<Value>(work: Work, queue: keyof Work['queues'], task: () => Promise<Value>): Promise<Value> {
  const waiting = new AbortController();
  const cancel = (): void => waiting.abort(work.signal.reason);
  work.signal.throwIfAborted();
  work.signal.addEventListener('abort', cancel);
  const start = (): Promise<Value> => {
    work.signal.removeEventListener('abort', cancel);
    return task();
  };
  return work.queues[queue].add(start, { signal: waiting.signal });
}
