import { Agent } from 'node:https';
import { createSecureContext, rootCertificates } from 'node:tls';
import {
  createDefaultHttpClient,
  createEmptyPipeline,
  createHttpHeaders,
  createPipelineRequest,
  decompressResponsePolicy,
  getDefaultProxySettings,
  type HttpClient,
  type PipelineRequest,
  type PipelineResponse,
  proxyPolicy,
} from '@azure/core-rest-pipeline';
import { CloudError, type Host, type ReplyHead, UsageError } from '../../../src/plugin/index.ts';
import { faultOf, parseJson } from './errors.ts';

const LARGEST_REPLY_BYTES = 128 * 1024 * 1024;

export interface Reply extends ReplyHead {
  /** Parsed JSON, if there was any. */
  body: unknown;
  response: PipelineResponse;
}

/** Never the query: a poll link's is signed. */
export function labelOf({ method, url }: Pick<PipelineRequest, 'method' | 'url'>): string {
  return `${method} ${new URL(url).pathname}`;
}

/** The bottom of every SDK pipeline, logins included. Each try passes the host's limiter, and no redirect is followed. */
export class Wire {
  readonly #host: Host;
  readonly #client: HttpClient;
  readonly #pipeline = createEmptyPipeline();
  readonly #agent: Agent;
  readonly #life = new AbortController();

  /** Why the latest login request got no reply, if it got none. */
  lastLoginError: unknown;

  readonly loginClient: HttpClient = {
    sendRequest: async (request) => {
      this.lastLoginError = undefined;
      try {
        return (await this.send('login', request)).response;
      } catch (error) {
        this.lastLoginError = error;
        throw error;
      }
    },
  };

  constructor(host: Host, ca: string[] | undefined, client: HttpClient = createDefaultHttpClient()) {
    this.#host = host;
    this.#client = client;
    this.#agent = new Agent({ keepAlive: true, secureContext: ca && createSecureContext({ ca }) });
    this.#pipeline.addPolicy(decompressResponsePolicy());
    const { env } = host;
    const proxy = env.https_proxy || env.HTTPS_PROXY || env.http_proxy || env.HTTP_PROXY;
    if (proxy) {
      const bypass = (env.no_proxy ?? env.NO_PROXY ?? '').split(/[\s,]+/).filter(Boolean);
      // The SDK matches a domain only if it starts with a dot.
      const customNoProxyList = bypass.flatMap((name) => [name, `.${name.replace(/^\*?\./, '')}`]);
      const policy = proxyPolicy(getDefaultProxySettings(proxy.includes('://') ? proxy : `http://${proxy}`), {
        customNoProxyList,
      });
      this.#pipeline.addPolicy({
        name: policy.name,
        // Only a managed identity speaks plain HTTP, to an address that no proxy can reach.
        sendRequest: (request, next) =>
          request.url.startsWith('https:') && !bypass.includes('*') ? policy.sendRequest(request, next) : next(request),
      });
    }
    this.#pipeline.addPolicy({
      name: 'agent',
      sendRequest: (request, next) => {
        if (request.url.startsWith('https:')) request.agent ??= this.#agent;
        return next(request);
      },
    });
  }

  send(service: string, request: PipelineRequest, signal: AbortSignal = this.#life.signal): Promise<Reply> {
    const label = labelOf(request);
    return this.#host.send({ service, signal, label }, async (trySignal) => {
      const response = await this.#try(request, trySignal);
      const text = response.bodyAsText?.trim() ?? '';
      // An error may echo the request, and its message is shortened later.
      const body = parseJson(response.status < 300 ? text : (this.#host.redact?.(text) ?? text));
      if (response.status < 300 && text !== '' && body === undefined) {
        throw new CloudError('transient', `${label}: the reply is not JSON; is a proxy in the way?`);
      }
      // The network provider says "busy" with a 429, which must not slow everything else down.
      const busy = response.status === 429 && faultOf(body).code === 'RetryableErrorDueToAnotherOperation';
      return { status: busy ? 409 : response.status, headers: response.headers.toJSON(), body, response };
    });
  }

  close(): void {
    this.#life.abort(new Error('the session has ended'));
    this.#agent.destroy();
  }

  async #try(
    { url, method, headers, body, allowInsecureConnection }: PipelineRequest,
    signal: AbortSignal,
  ): Promise<PipelineResponse> {
    const own = new AbortController();
    const forward = (): void => own.abort(signal.reason);
    signal.addEventListener('abort', forward);
    const request = createPipelineRequest({
      url,
      method,
      body,
      allowInsecureConnection,
      headers: createHttpHeaders({ ...headers.toJSON({ preserveCase: true }), 'User-Agent': 'cloudreap' }),
      abortSignal: own.signal,
      onDownloadProgress: ({ loadedBytes }) => {
        if (loadedBytes <= LARGEST_REPLY_BYTES) return;
        own.abort(
          new CloudError('fatal', `${labelOf(request)}: the reply is larger than ${LARGEST_REPLY_BYTES / 2 ** 20} MB`),
        );
      },
    });
    try {
      // The SDK's client never settles when a reply is cut or aborted halfway through its body.
      return await new Promise((resolve, reject) => {
        own.signal.addEventListener('abort', () => reject(own.signal.reason));
        this.#pipeline.sendRequest(this.#client, request).then(resolve, reject);
      });
    } finally {
      signal.removeEventListener('abort', forward);
    }
  }
}

/** Naming a CA replaces Node's own list, so that list and NODE_EXTRA_CA_CERTS are put back. */
export async function trustedCertificates(caFile: string | undefined, host: Host): Promise<string[] | undefined> {
  if (caFile === undefined) return undefined;
  const pem = await host.readText(caFile);
  if (!pem.includes('BEGIN CERTIFICATE')) throw new UsageError(`${caFile} holds no PEM certificate`);
  const extraFile = host.env.NODE_EXTRA_CA_CERTS;
  const extra = extraFile ? await host.readText(extraFile).catch(() => undefined) : undefined;
  return [...rootCertificates, pem, ...(extra ? [extra] : [])];
}
