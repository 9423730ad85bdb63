import { z } from 'zod';
import { HttpClient } from '../net/http.ts';
import { CloudError, failureKindOf, hasStatus, isRecord, orNothing, parseJson } from '../plugin/index.ts';
import type { Runtime } from '../targets/runtime.ts';
import { findAccess, type KubernetesAccess, type KubernetesLogin } from './login.ts';

const PAGE_SIZE = 250;
const MOST_PAGES = 2000;
const REQUEST_TIMEOUT_MS = 15_000;

/** Loose, so that a write keeps the labels and fields that others have added. */
export const objectMeta = z.looseObject({ name: z.string(), resourceVersion: z.string().optional() });

export interface KubernetesObject {
  metadata: z.output<typeof objectMeta>;
}

export function newMeta(name: string): KubernetesObject['metadata'] {
  return { name, labels: { 'app.kubernetes.io/managed-by': 'cloudreap' } };
}

/** The four verbs that Hive, the state and the leases need, on this program's own retries and proxy settings. */
export class KubernetesClient {
  readonly namespace: string;
  readonly #access: KubernetesAccess;
  readonly #runtime: Runtime;
  readonly #http: HttpClient;
  #clockOffsetMs = 0;

  constructor(access: KubernetesAccess, runtime: Runtime) {
    this.namespace = access.namespace;
    this.#access = access;
    this.#runtime = runtime;
    this.#http = HttpClient.alone(runtime, access.tls);
  }

  static async open(login: KubernetesLogin, runtime: Runtime): Promise<KubernetesClient> {
    const access = await findAccess(login, runtime);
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

  /** Undefined if there is no such object. */
  get<Item>(path: string, schema: z.ZodType<Item>, signal: AbortSignal): Promise<Item | undefined> {
    return this.#send('GET', path, undefined, schema, signal).catch(
      orNothing((error) => hasStatus(error, 404) && error.code === 'NotFound'),
    );
  }

  async list<Item>(path: string, item: z.ZodType<Item>, signal: AbortSignal): Promise<Item[]> {
    const page = z.object({ metadata: z.object({ continue: z.string().optional() }), items: z.array(item) });
    const all: Item[] = [];
    const query = new URLSearchParams({ limit: String(PAGE_SIZE) });
    for (let pages = 0; pages < MOST_PAGES; pages++) {
      const { metadata, items } = await this.#send('GET', `${path}?${query.toString()}`, undefined, page, signal);
      for (const one of items) all.push(one);
      if (!metadata.continue) return all;
      query.set('continue', metadata.continue);
    }
    throw new Error(`Kubernetes: ${path} has more than ${MOST_PAGES} pages`);
  }

  /** Creates it, or replaces the version that was read. Either is a conflict if someone else wrote in between. */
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
    const token = await this.#access.token();
    this.#runtime.secrets.hide(token);
    const label = `Kubernetes at ${new URL(this.#access.server).host}: ${method} ${path.replace(/\?.*/, '')}`;
    const json = { accept: 'application/json', 'content-type': 'application/json' };
    const reply = await this.#http.request({
      service: 'kubernetes',
      method,
      url: this.#access.server + path,
      headers: token ? { ...json, authorization: `Bearer ${token}` } : json,
      body: body && JSON.stringify(body),
      timeoutMs: REQUEST_TIMEOUT_MS,
      label,
      signal,
    });
    const serverTime = Date.parse(reply.headers.date ?? '');
    if (!Number.isNaN(serverTime)) this.#clockOffsetMs = serverTime - Date.now();
    const value = parseJson(reply.body);
    if (reply.status > 299) {
      const { message, reason } = isRecord(value) ? value : ({} as Record<string, unknown>);
      const words = `${label}: HTTP ${reply.status}${typeof message === 'string' ? `, ${message}` : ''}`;
      throw new CloudError(failureKindOf(reply.status), words, { status: reply.status, code: String(reason) });
    }
    const { data, error } = schema.safeParse(value);
    if (error) throw new Error(`${label}: the reply is not what was asked for (${error.issues[0]?.path.join('.')})`);
    return data;
  }
}
