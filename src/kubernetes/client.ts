import { z } from 'zod';
import { HttpClient } from '../net/http.ts';
import {
  CloudError,
  failureKindOf,
  hasStatus,
  type HttpReply,
  isRecord,
  orNothing,
  parseJson,
  withLifetime,
} from '../plugin/index.ts';
import type { Runtime } from '../targets/runtime.ts';
import type { KubernetesAccess } from './kubeconfig.ts';
import { findAccess, type KubernetesLogin } from './login.ts';

const PAGE_SIZE = 500;
const MAX_PAGES = 2000;
const MAX_RESTARTS = 2;
const REQUEST_TIMEOUT_MS = 15_000;
const WATCH_SECONDS = 300;

/** The schema is loose, so that a write keeps the labels and fields that others have added. */
export const objectMeta = z.looseObject({ name: z.string(), resourceVersion: z.string().optional() });

const listMeta = z.object({
  continue: z.string().optional(),
  remainingItemCount: z.number().optional(),
  resourceVersion: z.string().optional(),
});

type Page<Item> = { metadata: z.output<typeof listMeta>; items: Item[] };
const pageSchemas = new WeakMap<z.ZodType, z.ZodType>();

/** Zod compiles each new schema, which takes longer than parsing a short list. */
function getPageSchema<Item>(item: z.ZodType<Item>): z.ZodType<Page<Item>> {
  if (!pageSchemas.has(item)) pageSchemas.set(item, z.object({ metadata: listMeta, items: z.array(item) }));
  return pageSchemas.get(item) as z.ZodType<Page<Item>>;
}

const watchEvent = z.object({ type: z.string(), object: z.unknown() });

export interface KubernetesObject {
  metadata: z.output<typeof objectMeta>;
}

export function createMetadata(name: string, labels: Record<string, string> = {}): KubernetesObject['metadata'] {
  return { name, labels: { 'app.kubernetes.io/managed-by': 'cloudreap', ...labels } };
}

type ClosableHttp = Pick<HttpClient, 'request' | 'readLines' | 'close'>;

function createHttpClient({ proxyUrl: proxy, tls }: KubernetesAccess, runtime: Runtime): HttpClient {
  const proxies = proxy && { http_proxy: proxy, https_proxy: proxy, no_proxy: '', NO_PROXY: '' };
  return HttpClient.createStandalone({ log: runtime.log, env: { ...runtime.env, ...proxies } }, tls);
}

/** A minimal Kubernetes client that uses cloudreap's own retries and proxy settings. */
export class KubernetesClient {
  readonly namespace: string;
  readonly #access: KubernetesAccess;
  readonly #runtime: Runtime;
  readonly #http: ClosableHttp;
  #clockOffsetMs = 0;

  constructor(access: KubernetesAccess, runtime: Runtime, http: ClosableHttp = createHttpClient(access, runtime)) {
    this.namespace = access.namespace;
    this.#access = access;
    this.#runtime = runtime;
    this.#http = http;
  }

  static async open(login: KubernetesLogin, runtime: Runtime, signal?: AbortSignal): Promise<KubernetesClient> {
    const access = await findAccess(login, runtime, signal);
    return new KubernetesClient({ ...access, namespace: login.namespace ?? access.namespace }, runtime);
  }

  get origin(): string {
    const { origin, pathname } = new URL(this.#access.server);
    return origin + pathname.replace(/\/$/, '');
  }

  /** The API server's time, to a second, as of the last reply. Replicas agree on it whatever their own clocks say. */
  now(): number {
    return Date.now() + this.#clockOffsetMs;
  }

  getRequired<Item>(path: string, schema: z.ZodType<Item>, signal: AbortSignal): Promise<Item> {
    return this.#send('GET', path, undefined, schema, signal);
  }

  /** Returns undefined if there is no such object. */
  get<Item>(path: string, schema: z.ZodType<Item>, signal: AbortSignal): Promise<Item | undefined> {
    return this.getRequired(path, schema, signal).catch(
      orNothing((error) => hasStatus(error, 404) && error.code === 'NotFound'),
    );
  }

  async list<Item>(path: string, item: z.ZodType<Item>, signal: AbortSignal): Promise<Item[]> {
    const start = (): Item[] => [];
    const { result } = await this.fold(path, item, start, (items, next) => items.push(next), signal);
    return result;
  }

  /**
   * Reduces a list page by page, so that it is never in memory all at once. If the continue token expires, it starts
   * again.
   */
  async fold<Item, Result>(
    path: string,
    item: z.ZodType<Item>,
    start: () => Result,
    add: (result: Result, item: Item) => unknown,
    signal: AbortSignal,
  ): Promise<{ result: Result; resourceVersion?: string }> {
    const page = getPageSchema(item);
    const [collection, selectors] = path.split('?');
    const query = new URLSearchParams(selectors);
    query.set('limit', String(PAGE_SIZE));
    let result = start();
    for (let pages = 0, restarts = 0; pages < MAX_PAGES; pages++) {
      const reply = await this.#send('GET', `${collection}?${query.toString()}`, undefined, page, signal).catch(
        orNothing((error) => hasStatus(error, 410) && restarts++ < MAX_RESTARTS),
      );
      if (!reply) {
        query.delete('continue');
        result = start();
        continue;
      }
      const { continue: next, remainingItemCount, resourceVersion } = reply.metadata;
      for (const one of reply.items) add(result, one);
      if (!next && remainingItemCount) throw new Error(`Kubernetes: ${path} ends ${remainingItemCount} items early`);
      if (!next) return { result, resourceVersion };
      query.set('continue', next);
    }
    throw new Error(`Kubernetes: ${path} has more than ${MAX_PAGES} pages`);
  }

  /**
   * Creates the object, or replaces the version that was read. It fails with a conflict if someone else wrote in
   * between.
   */
  store<Item extends KubernetesObject>(
    collection: string,
    object: Item,
    schema: z.ZodType<Item>,
    signal: AbortSignal,
  ): Promise<Item> {
    const { name, resourceVersion } = object.metadata;
    if (resourceVersion === undefined) return this.#send('POST', collection, object, schema, signal);
    return this.#send('PUT', `${collection}/${name}`, object, schema, signal);
  }

  /** Applies a JSON merge patch. If the patch has a `resourceVersion` that is out of date, it fails with a conflict. */
  patch<Item>(path: string, patch: object, schema: z.ZodType<Item>, signal: AbortSignal): Promise<Item> {
    return this.#send('PATCH', path, patch, schema, signal);
  }

  /**
   * Passes each change to a collection to `onEvent`, and resolves when the server ends the watch. The server is asked
   * to do so every few minutes, so that a connection which has silently died is noticed.
   */
  async watch(
    path: string,
    resourceVersion: string,
    onEvent: (event: z.output<typeof watchEvent>) => void,
    signal: AbortSignal,
  ): Promise<void> {
    const options = { watch: 'true', allowWatchBookmarks: 'true', timeoutSeconds: String(WATCH_SECONDS) };
    const url = `${this.#access.server}${path}?${new URLSearchParams({ ...options, resourceVersion }).toString()}`;
    const label = this.#formatLabel('WATCH', path);
    const headers = await this.#buildHeaders('GET', signal);
    const reply = await withLifetime(signal, WATCH_SECONDS * 1000 + REQUEST_TIMEOUT_MS, (life) =>
      this.#http.readLines({ url, headers, label, signal: life }, (line) => onEvent(watchEvent.parse(parseJson(line)))),
    );
    this.#checkStatus(reply, label);
  }

  close(): Promise<void> {
    return this.#http.close();
  }

  async #send<Value>(
    method: string,
    path: string,
    body: object | undefined,
    schema: z.ZodType<Value>,
    signal: AbortSignal,
  ): Promise<Value> {
    const label = this.#formatLabel(method, path);
    const reply = await this.#http.request({
      service: 'kubernetes',
      method,
      url: this.#access.server + path,
      headers: await this.#buildHeaders(method, signal),
      body: body && JSON.stringify(body),
      timeoutMs: REQUEST_TIMEOUT_MS,
      label,
      signal,
    });
    const serverTime = Date.parse(reply.headers.date ?? '');
    if (!Number.isNaN(serverTime)) this.#clockOffsetMs = serverTime - Date.now();
    this.#checkStatus(reply, label);
    const { data, error } = schema.safeParse(parseJson(reply.body));
    if (error) throw new Error(`${label}: the reply has an unexpected format (${error.issues[0]?.path.join('.')})`);
    return data;
  }

  async #buildHeaders(method: string, signal: AbortSignal): Promise<Record<string, string>> {
    const login = await this.#access.headers(signal);
    this.#runtime.secrets.hide(login.authorization?.replace(/^\w+ /, ''));
    const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
    return { accept: 'application/json', 'content-type': type, ...login };
  }

  #formatLabel(method: string, path: string): string {
    return `Kubernetes at ${new URL(this.#access.server).host}: ${method} ${path.replace(/\?.*/, '')}`;
  }

  #checkStatus({ status, body }: HttpReply, label: string): void {
    if (status <= 299) return;
    const value = parseJson(body);
    const { message, reason } = isRecord(value) ? value : ({} as Record<string, unknown>);
    const words = `${label}: HTTP ${status}${typeof message === 'string' ? `, ${this.#runtime.secrets.redact(message)}` : ''}`;
    throw new CloudError(failureKindOf(status), words, { status, code: String(reason) });
  }
}
