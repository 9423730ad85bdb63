import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { type Log, messageOf, UsageError } from '../plugin/index.ts';
import { CONTENT_SECURITY_POLICY } from '../report/html/page.ts';

export interface Reply {
  status?: number;
  type?: string;
  body: string;
}

export type Routes = ReadonlyMap<string, () => Reply | Promise<Reply>>;

export interface Server {
  url: string;
  close(): Promise<void>;
}

const HEADERS = {
  allow: 'GET, HEAD',
  'cache-control': 'no-store',
  'content-security-policy': `${CONTENT_SECURITY_POLICY}; frame-ancestors 'none'`,
  'x-content-type-options': 'nosniff',
};

/** Starts a read-only server. A request can choose a route, and has no other input. */
export async function serve({ host, port }: { host: string; port: number }, routes: Routes, log: Log): Promise<Server> {
  async function answer({ method, url = '' }: IncomingMessage): Promise<Reply> {
    if (method !== 'GET' && method !== 'HEAD') return { status: 405, body: 'this server is read-only\n' };
    const route = routes.get(url.replace(/\?.*/s, ''));
    try {
      return (
        (await route?.()) ?? {
          status: 404,
          body: `not found. The available paths are: ${[...routes.keys()].join(' ')}\n`,
        }
      );
    } catch (error) {
      log.error({ error: messageOf(error) }, 'could not render a page');
      return { status: 500, body: "could not render this page. The daemon's log has the error\n" };
    }
  }

  const server = createServer((request, response) => {
    void answer(request).then(({ status = 200, type = 'text/plain; charset=utf-8', body }) => {
      response.writeHead(status, { ...HEADERS, 'content-type': type }).end(body);
    });
  });
  await once(server.listen(port, host), 'listening').catch((error: unknown) => {
    throw new UsageError(`cannot listen on ${host} port ${port}: ${messageOf(error)}`);
  });
  return {
    url: `http://${isIPv6(host) ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    async close(): Promise<void> {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}
