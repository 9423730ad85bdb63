import { type Dispatcher, request as sendRequest } from 'undici';
import {
  CloudError,
  type Host,
  type Http,
  type HttpReply,
  type HttpRequest,
  type TlsOptions,
} from '../plugin/index.ts';
import { createDispatcher } from './dispatcher.ts';
import { explainNetworkError } from './network-error.ts';
import { Transport } from './transport.ts';

const MAX_REPLY_BYTES = 128 * 1024 * 1024;

export class HttpClient implements Http {
  readonly #transport: Transport;
  readonly #dispatcher: Dispatcher;
  readonly #redact: (text: string) => string;

  /** `redact` is applied to the body of an error response, which may echo the request and may be truncated later. */
  constructor(transport: Transport, dispatcher: Dispatcher, redact = (text: string): string => text) {
    this.#redact = redact;
    this.#transport = transport;
    this.#dispatcher = dispatcher;
  }

  /** Creates a client with its own rate limits, for a server that is not a cloud, such as a webhook. */
  static createStandalone({ env, log }: Pick<Host, 'env' | 'log'>, tls: TlsOptions): HttpClient {
    return new HttpClient(new Transport(() => ({ rate: 50, concurrency: 8 }), log), createDispatcher(env, tls));
  }

  request(request: HttpRequest): Promise<HttpReply> {
    const { method, url, headers, body } = request;
    // The label leaves out the query and the user info, because either may hold a secret.
    const { origin, pathname } = new URL(url);
    const label = request.label ?? `${method} ${origin}${pathname}`;
    return this.#transport.send({ ...request, label, endpoint: origin }, async (signal) => {
      const response = await sendRequest(url, {
        method,
        headers: { 'user-agent': 'cloudreap', ...headers },
        body,
        signal,
        dispatcher: this.#dispatcher,
        // By default, undici closes the connection after a HEAD. A scan sends one for each of Swift's containers.
        reset: method === 'HEAD' ? false : undefined,
      });
      const status = response.statusCode;
      const text = await readBody(response.body, label);
      const reply = {
        status,
        headers: flattenHeaders(response.headers),
        body: status > 300 ? this.#redact(text) : text,
      };
      request.validate?.(reply);
      return reply;
    });
  }

  /**
   * Sends a GET whose response stays open, such as a Kubernetes watch, and passes each line to `onLine`. It is not
   * retried. The result has a body only if the request was refused.
   */
  async readLines(
    { url, headers, signal, label = new URL(url).origin }: Pick<HttpRequest, 'url' | 'headers' | 'signal' | 'label'>,
    onLine: (line: string) => void,
  ): Promise<HttpReply> {
    try {
      const options = { headers: { 'user-agent': 'cloudreap', ...headers }, signal, dispatcher: this.#dispatcher };
      const response = await sendRequest(url, options);
      const head = { status: response.statusCode, headers: flattenHeaders(response.headers) };
      if (head.status !== 200) return { ...head, body: this.#redact(await readBody(response.body, label)) };
      const decoder = new TextDecoder();
      let rest = '';
      for await (const chunk of response.body as AsyncIterable<Buffer>) {
        const lines = decoder.decode(chunk, { stream: true }).split('\n');
        lines[0] = rest + lines[0];
        rest = lines.pop() ?? '';
        if (rest.length > MAX_REPLY_BYTES) throw createSizeError(label);
        for (const line of lines) onLine(line);
      }
      return { ...head, body: '' };
    } catch (error) {
      signal.throwIfAborted();
      throw error instanceof CloudError ? error : explainNetworkError(error, label);
    }
  }

  close(): Promise<void> {
    return this.#dispatcher.destroy();
  }
}

function flattenHeaders(headers: Dispatcher.ResponseData['headers']): HttpReply['headers'] {
  return Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [name, Array.isArray(value) ? value.join(', ') : value]),
  );
}

function createSizeError(label: string): CloudError {
  return new CloudError('fatal', `${label}: the response is larger than the limit of ${MAX_REPLY_BYTES / 2 ** 20} MB`);
}

async function readBody(body: AsyncIterable<Buffer>, label: string): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    if (size > MAX_REPLY_BYTES) throw createSizeError(label);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}
