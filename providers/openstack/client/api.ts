import { CloudError, hasStatus, type HttpReply, isRecord, parseJson } from 'cloudreap/plugin';
import type { Login } from '../auth/types.ts';
import { ignoreNotFound, toCloudError } from './errors.ts';
import { type Service, SERVICES } from './services.ts';
import { discover, type Endpoint } from './versions.ts';

export type Query = Readonly<Record<string, string | number | readonly string[] | undefined>>;

export interface Call {
  method?: string;
  /** The path below the service's versioned URL. Build it with the `path` template tag. */
  path: string;
  query?: Query;
  /** An object is sent as JSON. */
  body?: object | string;
  headers?: Record<string, string>;
  timeoutMs?: number;
  /** Checks a successful reply. A reply that fails did not come from the service itself, so the request is retried. */
  expect?(json: unknown, reply: HttpReply): boolean;
}

export interface Answer extends HttpReply {
  json: unknown;
}

/** A renewed token can be refused too, so the number of renewals for one request is limited. */
const MAX_RENEWALS = 2;
const TAG_CALL = /^(\/[^/]+\/[^/]+)\/tags(\/|$)/;

/** This template tag escapes each value, so that an id or a name from a cloud remains one path segment. */
export function path(parts: TemplateStringsArray, ...values: string[]): string {
  return String.raw(parts, ...values.map(encodeSegment));
}

export function encodeSegment(value: string): string {
  if (/^\.{0,2}$/.test(value)) throw new CloudError('fatal', `the name "${value}" cannot be used in a URL`);
  return encodeURIComponent(value);
}

/** The client for one service of one project. */
export class Api {
  readonly service: Service;
  readonly #login: Login;
  #endpoint: Promise<Endpoint> | undefined;

  constructor(login: Login, service: Service) {
    this.#login = login;
    this.service = service;
  }

  /** Whether the cloud has this service. */
  exists(): boolean {
    return this.#findCatalogUrl() !== undefined;
  }

  isMultiRegion(): boolean {
    return this.#login.isMultiRegion(SERVICES[this.service].types);
  }

  endpoint(signal: AbortSignal): Promise<Endpoint> {
    this.#endpoint ??= this.#discover(signal).catch((error: unknown) => {
      this.#endpoint = undefined;
      throw error;
    });
    return this.#endpoint;
  }

  /** Throws a `CloudError` for anything but success. */
  async call(call: Call, signal: AbortSignal): Promise<Answer> {
    const { base, headers } = await this.endpoint(signal);
    const url = base + call.path + formatQuery(call.query);
    try {
      return await this.#send(url, { ...call, headers: { ...headers, ...call.headers } }, signal);
    } catch (error) {
      if (hasStatus(error, 500)) await this.#throwIfTaggedIsGone(call, signal);
      throw error;
    }
  }

  /** Reads one resource, and returns undefined if it does not exist. `key` is the field that wraps it in the reply. */
  async show<Item>(path: string, key: string, signal: AbortSignal): Promise<Item | undefined> {
    const expect = (json: unknown): boolean =>
      isRecord(json) && isRecord(json[key]) && typeof json[key].id === 'string';
    const answer = await ignoreNotFound(this.call({ path, expect }, signal));
    return answer && (answer.json as Record<string, Item>)[key];
  }

  /** Reads a list that has no pages. `key` is the field that holds it in the reply. */
  async readList<Item>(call: Pick<Call, 'path' | 'query'>, key: string, signal: AbortSignal): Promise<Item[]> {
    const expect = (json: unknown): boolean => isRecord(json) && Array.isArray(json[key]);
    const { json } = await this.call({ ...call, expect }, signal);
    return (json as Record<string, unknown>)[key] as Item[];
  }

  /** Deletes a resource, and returns false if it had already been deleted. */
  async delete(call: Call, signal: AbortSignal): Promise<boolean> {
    return (await ignoreNotFound(this.call({ ...call, method: 'DELETE' }, signal))) !== undefined;
  }

  /**
   * From 2025.1, Neutron answers 500 to a tag call on a resource that has gone. This throws the resource's own 404.
   * See `_get_resource_info` in https://github.com/openstack/neutron/blob/master/neutron/extensions/tagging.py
   */
  async #throwIfTaggedIsGone(call: Call, signal: AbortSignal): Promise<void> {
    const tagged = this.service === 'network' ? TAG_CALL.exec(call.path)?.[1] : undefined;
    if (tagged === undefined) return;
    await this.call({ path: tagged }, signal).catch((error: unknown) => {
      if (hasStatus(error, 404)) throw error;
    });
  }

  #findCatalogUrl(): string | undefined {
    return this.#login.findEndpoint(SERVICES[this.service].types);
  }

  async #discover(signal: AbortSignal): Promise<Endpoint> {
    const url = this.#findCatalogUrl();
    if (url === undefined) throw new CloudError('fatal', `the service catalog has no ${this.service} service`);
    return discover(SERVICES[this.service], url, this.#login.projectId, async (versionUrl) => {
      try {
        return (await this.#send(versionUrl, { path: '/', expect: isRecord }, signal)).json;
      } catch (error) {
        if (hasStatus(error, 301, 302, 303, 307, 308, 404)) return undefined;
        throw error;
      }
    });
  }

  async #send(url: string, { method = 'GET', body, expect, ...call }: Call, signal: AbortSignal): Promise<Answer> {
    const login = this.#login;
    const label = `${method} ${this.service} ${call.path || '/'}`;
    // A version document comes with 300 Multiple Choices.
    const succeeded = ({ status }: HttpReply): boolean => status < 300 || (status === 300 && call.path === '/');
    for (let renewals = 0; ; renewals++) {
      const token = await login.token(signal);
      let json: unknown;
      const reply = await login.http.request({
        service: this.service,
        method,
        url,
        label,
        signal,
        timeoutMs: call.timeoutMs ?? login.timeoutMs,
        headers: {
          accept: 'application/json',
          ...(typeof body === 'object' && { 'content-type': 'application/json' }),
          ...call.headers,
          'x-auth-token': token,
        },
        body: typeof body === 'object' ? JSON.stringify(body) : body,
        validate(candidate): void {
          if (!succeeded(candidate)) return;
          json = parseJson(candidate.body);
          // A proxy's sign-in page also has status 200, but then the request never reached the cloud.
          const isPage = candidate.status === 200 && json === undefined && candidate.body.trim() !== '';
          if (isPage || (expect && !expect(json, candidate))) {
            throw new CloudError(
              'transient',
              `${label}: HTTP ${candidate.status}, but the response is truncated or is not the expected JSON`,
            );
          }
        },
      });
      if (succeeded(reply)) return { ...reply, json };
      const renewed = reply.status === 401 && renewals < MAX_RENEWALS && (await login.renew(token, signal));
      if (!renewed) throw toCloudError(label, reply);
    }
  }
}

function formatQuery(query: Query = {}): string {
  const pairs = Object.entries(query).flatMap(([name, values]) =>
    [values ?? []].flat().map((value) => `${name}=${encodeURIComponent(value)}`),
  );
  return pairs.length ? `?${pairs.join('&')}` : '';
}
