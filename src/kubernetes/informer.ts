import type { ListWatch, Watch } from '@kubernetes/client-node';
import type { z } from 'zod';
import { backoffMs, CloudError, hasStatus, type Log, messageOf, sleep } from '../plugin/index.ts';
import type { KubernetesClient } from './client.ts';
import { type ApiKind, discoverPaths } from './discovery.ts';
import { getTextAt } from './roots/words.ts';

/** How often to look for a definition that is not installed. */
const DISCOVERY_INTERVAL_MS = 60_000;
/** Keeps a server that ends every watch at once from being asked in a tight loop. */
const MIN_WATCH_MS = 1000;
const MAX_BACKOFF_MS = 30_000;
/** The status that makes the library's informer list again. */
const EXPIRED = 410;

type Item = { metadata: { name: string; namespace: string; resourceVersion: string } };

export interface InformerOptions<Watched> {
  client: KubernetesClient;
  kind: ApiKind;
  /** Only what this returns is cached. */
  schema: z.ZodType<Watched>;
  log: Log;
  onChange(object: Watched, isDeleted: boolean): void;
  onError?(error: unknown): void;
}

/**
 * Caches every object of one kind with the client library's informer. Its requests use cloudreap's own HTTP stack, it
 * finds the version by discovery, and it starts again after any failure.
 */
export class Informer<Watched extends Item> {
  /** The path of the collection, which is undefined while the API server does not serve the kind. */
  path: string | undefined;
  /** Resolves once the cache has been filled. */
  readonly synced: Promise<void>;
  readonly #options: InformerOptions<Watched>;
  #cache: ListWatch<Watched> | undefined;
  #setSynced = (): void => {};
  #failures = 0;

  constructor(options: InformerOptions<Watched>, signal: AbortSignal) {
    this.#options = options;
    this.synced = new Promise((resolve) => {
      this.#setSynced = resolve;
    });
    this.#run(signal).catch((error: unknown) => signal.aborted || options.onError?.(error));
  }

  get(name: string, namespace = ''): Watched | undefined {
    return this.#cache?.get(name, namespace);
  }

  list(namespace?: string): readonly Watched[] {
    return this.#cache?.list(namespace) ?? [];
  }

  async #run(signal: AbortSignal): Promise<void> {
    const { client, kind, log, onError } = this.#options;
    const cache = await this.#createCache(signal);
    while (!signal.aborted) {
      try {
        this.path = (await discoverPaths(client, [kind], signal)).get(kind);
        if (this.path !== undefined) await runUntilFailure(cache);
        this.#setSynced();
        await sleep(DISCOVERY_INTERVAL_MS, signal);
      } catch (error) {
        signal.throwIfAborted();
        log.warn({ kind: kind.kind, error: messageOf(error) }, 'a watch failed, and will be started again');
        onError?.(error);
        await sleep(backoffMs(this.#failures++, 1000, MAX_BACKOFF_MS), signal);
      }
    }
  }

  async #createCache(signal: AbortSignal): Promise<ListWatch<Watched>> {
    const { client, schema, onChange } = this.#options;
    const { ListWatch } = await import('@kubernetes/client-node');
    const list = async (): Promise<{ items: Watched[]; metadata: { resourceVersion?: string } }> => {
      const start = (): Watched[] => [];
      const listed = await client.fold(this.path ?? '', schema, start, (items, item) => items.push(item), signal);
      return { items: listed.result, metadata: { resourceVersion: listed.resourceVersion } };
    };
    const watch: Watch['watch'] = async (_path, { resourceVersion }, onEvent, onEnd) => {
      this.#setSynced();
      void this.#watch(String(resourceVersion), onEvent, signal).then(() => onEnd(null), onEnd);
      // The watch ends with `signal`, and the informer has no other reason to stop it.
      return new AbortController();
    };
    const cache = new ListWatch<Watched>('', { watch } as Watch, list, false);
    cache.on('add', (object) => onChange(object, false));
    cache.on('update', (object) => onChange(object, false));
    cache.on('delete', (object) => onChange(object, true));
    this.#cache = cache;
    return cache;
  }

  async #watch(version: string, onEvent: (type: string, object: unknown) => void, signal: AbortSignal): Promise<void> {
    const { client, schema } = this.#options;
    const started = performance.now();
    const handle = ({ type, object }: { type: string; object: unknown }): void => {
      if (type === 'ERROR') {
        const { code: status } = object as { code?: number };
        throw new CloudError('transient', getTextAt(object, 'message') ?? 'the watch failed', { status });
      }
      this.#failures = 0;
      onEvent(type, type === 'BOOKMARK' ? object : schema.parse(object));
    };
    try {
      await client.watch(this.path ?? '', version, handle, signal);
    } catch (error) {
      // After an expired version, or one that is no longer served, only a new list shows what has changed.
      if (hasStatus(error, EXPIRED, 404)) onEvent('ERROR', { code: EXPIRED });
      if (!hasStatus(error, EXPIRED)) throw error;
    }
    await sleep(Math.max(0, started + MIN_WATCH_MS - performance.now()), signal);
  }
}

/** The library's informer lists and watches again by itself until a request fails. */
function runUntilFailure<Watched extends Item>(cache: ListWatch<Watched>): Promise<never> {
  return new Promise((_resolve, reject) => {
    const fail = (error: unknown): void => {
      cache.off('error', fail);
      reject(error);
    };
    cache.on('error', fail);
    cache.start().catch(fail);
  });
}
