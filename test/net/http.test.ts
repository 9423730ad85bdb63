import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { Readable } from 'node:stream';
import { describe, expect, it, onTestFinished } from 'vitest';
import { createDispatcher } from '../../src/net/dispatcher.ts';
import { HttpClient } from '../../src/net/http.ts';
import { Transport } from '../../src/net/transport.ts';
import { CloudError, type HttpRequest } from '../../src/plugin/index.ts';

const silent = { debug() {}, info() {}, warn() {}, error() {} };

/** Sends one request to a server that answers its nth request as told. */
async function ask(answer: (response: http.ServerResponse, nth: number) => unknown, extra: Partial<HttpRequest> = {}) {
  let requests = 0;
  const server = http.createServer((_request, response) => void answer(response, ++requests));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const client = new HttpClient(new Transport(() => ({ rate: 100, concurrency: 2 }), silent), createDispatcher({}, {}));
  onTestFinished(async () => {
    await client.close();
    server.close().closeAllConnections();
  });
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/list?token=hunter2`;
  const request = { method: 'GET', url, service: 'main', signal: new AbortController().signal, ...extra };
  const result = await client.request(request).catch((error) => error);
  return { result, requests };
}

function trickle(response: http.ServerResponse) {
  const timer = setInterval(() => response.write(' '), 10);
  response.on('close', () => clearInterval(timer));
}

describe('a reply', () => {
  it.each([
    ['never starts', () => {}],
    ['stalls half way', (response) => response.write('{"servers": [')],
    ['trickles for ever', trickle],
  ])('that %s meets the time limit, and the error holds no query', async (_what, answer) => {
    const { result } = await ask(answer, { timeoutMs: 150 });
    expect(result).toMatchObject({ kind: 'transient', code: 'Timeout', message: expect.stringContaining('/list') });
    expect(result.message).not.toContain('hunter2');
  });

  it('that never ends meets the size limit, and is not asked for again', async () => {
    const chunk = Buffer.alloc(2 ** 20, ' ');
    const flood = new Readable({ read: () => void flood.push(chunk) });
    const { result, requests } = await ask((response) => flood.pipe(response));
    expect([result.kind, result.message, requests]).toEqual(['fatal', expect.stringContaining('larger than'), 1]);
  });

  it.each([{ 'content-length': '100' }, { 'transfer-encoding': 'chunked' }])(
    'with %j that is cut short is never handed on',
    async (headers) => {
      const { result } = await ask((response, nth) =>
        nth === 1 ? response.writeHead(200, headers).write('[1', () => response.destroy()) : response.end('[1,2]'),
      );
      expect(result.body).toBe('[1,2]');
    },
  );

  it('that the provider finds invalid is asked for again', async () => {
    const validate = ({ body }) => {
      if (body.startsWith('<')) throw new CloudError('transient', 'HTML in place of JSON');
    };
    const { result } = await ask((response, nth) => response.end(nth === 1 ? '<html>' : '{}'), { validate });
    expect(result.body).toBe('{}');
  });

  it('that redirects is not followed', async () => {
    const { result, requests } = await ask((response) => response.writeHead(307, { location: '/elsewhere' }).end());
    expect([result.status, requests]).toEqual([307, 1]);
  });

  it('keeps a character that is split between chunks', async () => {
    const bytes = Buffer.from('é');
    const { result } = await ask((response) =>
      response.write(bytes.subarray(0, 1), () => response.end(bytes.subarray(1))),
    );
    expect(result.body).toBe('é');
  });
});

it('a HEAD request leaves its connection open for the next one', async () => {
  const { result } = await ask((response) => response.setHeader('asked', response.req.headers.connection).end(), {
    method: 'HEAD',
  });
  expect(result.headers.asked).toBe('keep-alive');
});
