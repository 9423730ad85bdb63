import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import { onTestFinished } from 'vitest';

export async function started(server: http.Server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `127.0.0.1:${server.address().port}`;
}

export async function proxy({ tls, wants }: { tls?: https.ServerOptions; wants?: string } = {}) {
  const seen: string[] = [];
  const forward = (incoming, reply) => reply.end(`forwarded ${seen.push(`${incoming.method} ${incoming.url}`)}`);
  const server = tls ? https.createServer(tls, forward) : http.createServer(forward);
  server.on('connect', (incoming, client) => {
    seen.push(`CONNECT ${incoming.url}`);
    if (wants && incoming.headers['proxy-authorization'] !== `Basic ${btoa(wants)}`) {
      return void client.end('HTTP/1.1 407 Who\r\n\r\n');
    }
    const upstream = net.connect(Number(incoming.url.split(':')[1]), '127.0.0.1');
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    client.pipe(upstream).pipe(client);
    client.on('error', () => upstream.destroy());
    upstream.on('error', () => client.destroy());
  });
  return { host: await started(server), seen };
}
