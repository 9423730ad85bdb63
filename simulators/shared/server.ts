import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

export interface SimRequest {
  method: string;
  url: URL;
  /** Names are in lower case. */
  headers: Readonly<Record<string, string | undefined>>;
  body: string;
}

export interface SimReply {
  status: number;
  headers?: Record<string, string>;
  body?: string;
}

/** A simulated cloud, with no socket of its own. It reads the time from `Date.now()` and sets no timers. */
export interface Simulator {
  handle(request: SimRequest): SimReply;
  /** `write` says whether the request could change a resource. A login or a query by POST does not. */
  classify(request: SimRequest): { service: string; write: boolean };
}

export interface Exchange extends SimRequest {
  service: string;
  write: boolean;
  at: number;
  /** Absent while there is no reply, or when the connection was cut. */
  status?: number;
}

/** Middleware intercepts a request. Calling `next` passes it to the simulator, and `'cut'` drops the connection. */
export type Middleware = (exchange: Exchange, next: () => Promise<SimReply | 'cut'>) => Promise<SimReply | 'cut'>;

/** Wraps a simulator with a request log and fault injection. Tests may call it directly, without a socket. */
export class Front {
  readonly log: Exchange[] = [];
  /** The first entry sees each request first. */
  readonly middleware: Middleware[] = [];
  readonly #simulator: Simulator;

  constructor(simulator: Simulator) {
    this.#simulator = simulator;
  }

  async answer(request: SimRequest): Promise<SimReply | 'cut'> {
    const exchange: Exchange = { ...request, ...this.#simulator.classify(request), at: Date.now() };
    this.log.push(exchange);
    const pass = async (depth: number): Promise<SimReply | 'cut'> =>
      this.middleware[depth]?.(exchange, () => pass(depth + 1)) ?? this.#simulator.handle(exchange);
    const reply = await pass(0);
    if (reply !== 'cut') exchange.status = reply.status;
    return reply;
  }
}

export interface Listening {
  /** The origin, with no slash at its end. */
  url: string;
  close(): Promise<void>;
}

/** Serves on a free port of 127.0.0.1, over TLS if given a key and certificate. */
export async function listen(front: Pick<Front, 'answer'>, tls?: https.ServerOptions): Promise<Listening> {
  const server = tls ? https.createServer(tls) : http.createServer();
  server.keepAliveTimeout = 120_000;
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `${tls ? 'https' : 'http'}://127.0.0.1:${(server.address() as AddressInfo).port}`;

  async function relay(incoming: http.IncomingMessage, outgoing: http.ServerResponse): Promise<void> {
    const headers = Object.fromEntries(Object.entries(incoming.headers).map(([name, value]) => [name, String(value)]));
    const request = {
      method: incoming.method ?? 'GET',
      url: new URL(url + incoming.url),
      headers,
      body: await text(incoming),
    };
    const reply = await front.answer(request);
    if (reply === 'cut') outgoing.destroy();
    else outgoing.writeHead(reply.status, reply.headers).end(reply.body);
  }

  server.on('request', (incoming, outgoing) => {
    relay(incoming, outgoing).catch((error: unknown) =>
      outgoing.writeHead(500).end(`the simulator failed: ${String(error)}`),
    );
  });
  return {
    url,
    async close(): Promise<void> {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}

export function json(status: number, value: unknown, headers: Record<string, string> = {}): SimReply {
  return { status, headers: { 'content-type': 'application/json', ...headers }, body: JSON.stringify(value) };
}
