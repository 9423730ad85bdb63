import { CloudError, type Http, type HttpReply, type HttpRequest, isRecord, parseJson } from 'cloudreap/plugin';
import { parseFault, toCloudError } from './errors.ts';
import { getCurrentToken, type Tokens } from './tokens.ts';
import { Versions } from './versions.ts';

const MAX_PAGES = 20_000;
/** How often one request is sent. It is repeated only with a new token or another API version. */
const MAX_TRIES = 3;

export interface Call {
  service: string;
  signal: AbortSignal;
  /** A URL from `Rest.url`, or a link that the cloud returned. */
  url: string;
  method?: string;
  body?: unknown;
  etag?: string;
}

export interface Reply extends HttpReply {
  /** The body, parsed. */
  json: unknown;
}

/** The label leaves out the query, because a poll link's query contains a signature. */
function describeRequest({ method, url }: Pick<HttpRequest, 'method' | 'url'>): string {
  return `${method} ${new URL(url).pathname}`;
}

export async function sendJson(http: Http, request: HttpRequest): Promise<Reply> {
  const label = describeRequest(request);
  let json: unknown;
  // The network provider says "busy" with a 429, which must not slow everything else down.
  const isBusy = (): boolean => parseFault(json).code === 'RetryableErrorDueToAnotherOperation';
  const reply = await http.request({
    ...request,
    label,
    validate({ status, body }): void {
      json = parseJson(body);
      if (status < 300 && json === undefined && body.trim())
        throw new CloudError(
          'transient',
          `${label}: the response is not JSON. Check whether a proxy is intercepting requests`,
        );
    },
    isFinal: ({ status }) => status === 429 && isBusy(),
  });
  return { ...reply, json, status: reply.status === 429 && isBusy() ? 409 : reply.status };
}

/** Notices a listing that would never end. */
export class PageGuard {
  readonly #links = new Set<string>();

  follow(link: string): void {
    if (this.#links.has(link) || this.#links.size >= MAX_PAGES)
      throw new CloudError('fatal', 'Azure kept returning more pages, so the listing could not be completed');
    this.#links.add(link);
  }
}

/** A JSON client for Resource Manager or Graph. Its token goes to one origin, whatever a page or poll link says. */
export class Rest {
  readonly endpoint: string;
  readonly #origin: string;
  readonly #http: Http;
  readonly #tokens: Tokens;
  readonly #versions = new Versions();

  constructor(endpoint: string, http: Http, tokens: Tokens) {
    this.endpoint = endpoint;
    this.#origin = new URL(endpoint).origin;
    this.#http = http;
    this.#tokens = tokens;
  }

  /** Reads the object id of the principal that has logged in. Microsoft does not promise that a token is a JWT. */
  async readLoginId(signal: AbortSignal): Promise<string | undefined> {
    const [, payload = ''] = (await getCurrentToken(this.#tokens, signal)).token.split('.');
    const claims = parseJson(Buffer.from(payload, 'base64url').toString());
    return isRecord(claims) && typeof claims.oid === 'string' ? claims.oid : undefined;
  }

  /** Names come from the cloud, so none may change the shape of the URL. */
  url(path: string, query: Record<string, string> = {}): string {
    const segments = path.split('/').slice(1);
    if (segments.some((segment) => ['', '.', '..'].includes(segment)))
      throw new CloudError('fatal', `${path} is not a valid resource id`);
    const encoded = segments.map((segment) => encodeURIComponent(segment).replaceAll('%40', '@'));
    const pairs = Object.entries(query).map(([name, value]) => `${name}=${encodeURIComponent(value)}`);
    return `${this.endpoint}/${encoded.join('/')}${pairs.length ? '?' : ''}${pairs.join('&')}`;
  }

  isOurs(link: string): boolean {
    return URL.canParse(link, this.endpoint) && new URL(link, this.endpoint).origin === this.#origin;
  }

  /** Throws a classified `CloudError` for anything but a 2xx. */
  async send({ service, signal, url: link, method = 'GET', body, etag }: Call): Promise<Reply> {
    if (!this.isOurs(link))
      throw new CloudError(
        'fatal',
        `${this.#origin} returned a link to another origin, which cloudreap did not follow`,
      );
    const wanted = new URL(link, this.endpoint).href;
    let url = this.#versions.apply(wanted);
    for (let tries = 1; ; tries++) {
      const token = await getCurrentToken(this.#tokens, signal);
      const reply = await sendJson(this.#http, {
        service,
        signal,
        method,
        url,
        headers: {
          authorization: `Bearer ${token.token}`,
          accept: 'application/json',
          ...(body !== undefined && { 'content-type': 'application/json' }),
          ...(etag !== undefined && { 'if-match': etag }),
        },
        body: JSON.stringify(body),
      });
      if (reply.status < 300) return reply;
      const next = reply.status === 401 ? url : this.#versions.learn(wanted, url, reply);
      if (next === undefined || tries === MAX_TRIES)
        throw toCloudError(describeRequest({ method, url }), reply.status, reply.json);
      if (reply.status === 401) this.#tokens.discard(token);
      url = next;
    }
  }

  async get(call: Call): Promise<Record<string, unknown>> {
    const { json } = await this.send(call);
    if (isRecord(json)) return json;
    throw new CloudError(
      'transient',
      `${describeRequest({ method: 'GET', url: call.url })}: the response does not contain a JSON object`,
    );
  }

  /** Reads all pages, and calls `map` on each record as its page arrives. An empty page may still have a successor. */
  async list<Value>(call: Call, map: (record: Record<string, unknown>) => Value): Promise<Value[]> {
    const values: Value[] = [];
    const guard = new PageGuard();
    let { url } = call;
    for (let pageNumber = 1; ; pageNumber++) {
      const page = await this.get({ ...call, url }).catch(rethrowPageError(pageNumber === 1));
      if (!Array.isArray(page.value) || !page.value.every(isRecord)) {
        throw new CloudError(
          'transient',
          `${describeRequest({ method: 'GET', url: call.url })}: the response does not contain a list`,
        );
      }
      for (const record of page.value) values.push(map(record));
      const next = page.nextLink ?? page['@odata.nextLink'];
      if (!next) return values;
      if (typeof next !== 'string') throw new CloudError('transient', 'the link to the next page is not a URL');
      guard.follow(next);
      url = next;
    }
  }
}

/**
 * Returns a `catch` handler that removes the status from the error of any page but the first. A 404 on a later page
 * means that the listing broke off, never that there is nothing to list.
 */
export function rethrowPageError(first: boolean): (error: unknown) => never {
  return (error) => {
    throw first || !(error instanceof CloudError) ? error : new CloudError(error.kind, error.message);
  };
}
