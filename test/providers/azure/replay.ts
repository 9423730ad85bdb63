// Reads recorded Azure traffic in three recorders' formats, and plays it back to the provider's real HTTP client.
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import nock from 'nock';
import { onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { Tokens } from '../../../providers/azure/auth/tokens.ts';
import { Arm } from '../../../providers/azure/client/arm.ts';
import { Rest } from '../../../providers/azure/client/rest.ts';
import { Wire } from '../../../providers/azure/client/wire.ts';
import type { Host } from '../../../src/plugin/index.ts';

export const RECORDINGS = fileURLToPath(new URL('../../../../shared/data/azure-recordings/', import.meta.url));
/** Stands in for the recorded hosts. Nothing listens there. */
const ORIGIN = 'https://127.0.0.1:1';
const RECORDED_HOSTS = /https:\/\/management\.azure\.com(:443)?|http:\/\/localhost:1234/g;
const OF_THE_CONNECTION = /^(content-length|content-encoding|transfer-encoding|statuscode|body)$/;

export interface Recorded {
  method: string;
  /** In lower case. */
  path: string;
  status: number;
  headers: Record<string, string>;
  body: string;
}

export const pathIn = (url: string) =>
  decodeURIComponent(new URL(url, ORIGIN).pathname).replace(/\/+/g, '/').toLowerCase();

/** One recorder changes the subscription in URLs and not in bodies. */
const inOneSubscription = (text: string) => text.replace(/(?<=subscriptions\\?\/)[\da-f-]{36}/g, 'recorded');

function recorded(method: string, url: string, status: unknown, headers: object, body: string): Recorded {
  const pairs = Object.entries(headers)
    .map(([name, value]) => [name.toLowerCase(), inOneSubscription(String(value).replace(RECORDED_HOSTS, ORIGIN))])
    .filter(([name]) => !OF_THE_CONNECTION.test(name));
  return {
    method,
    path: inOneSubscription(pathIn(url)),
    status: Number(status),
    headers: Object.fromEntries(pairs),
    body: inOneSubscription(body ?? ''),
  };
}

export function load(file: string): Recorded[] {
  const text = readFileSync(RECORDINGS + file, 'utf8');
  if (file.startsWith('java-')) {
    return JSON.parse(text).networkCallRecords.map(({ Method, Uri, Response }) =>
      recorded(Method, Uri, Response.StatusCode, Response, Response.Body),
    );
  }
  if (file.startsWith('c7n-')) {
    return JSON.parse(text).interactions.map(({ request, response: { status, headers, body } }) =>
      recorded(request.method, request.uri, status.code, headers, body.data ? JSON.stringify(body.data) : ''),
    );
  }
  return parse(text).interactions.map(({ request, response }) =>
    recorded(request.method, request.url, response.code, response.headers, response.body),
  );
}

/** Each reply is given once, in order. A listing that was not recorded is empty, and any other resource is not found. */
export function replay(script: readonly Recorded[]) {
  const left = [...script];
  const sent: { method: string; url: URL; headers: Record<string, string> }[] = [];
  if (!nock.isActive()) nock.activate();
  nock.disableNetConnect();
  for (const method of ['GET', 'DELETE']) {
    nock(ORIGIN)
      .persist()
      .intercept(/./, method)
      .reply(function (uri) {
        sent.push({ method, url: new URL(uri, ORIGIN), headers: this.req.headers });
        const at = left.findIndex((one) => one.method === method && one.path === pathIn(uri));
        if (at !== -1) return left.splice(at, 1).flatMap(({ status, body, headers }) => [status, body, headers]) as any;
        const isListing = pathIn(uri).split('/').length % 2 === 0;
        return isListing ? [200, { value: [] }] : [404, { error: { code: 'ResourceNotFound' } }];
      });
  }
  const host = { env: {}, hide() {}, send: ({ signal }, attempt) => attempt(signal) } as unknown as Host;
  const wire = new Wire(host, undefined);
  onTestFinished(() => {
    wire.close();
    nock.cleanAll();
    nock.restore();
  });
  const credential = { getToken: async () => ({ token: 'replayed', expiresOnTimestamp: Number.MAX_SAFE_INTEGER }) };
  const rest = new Rest(ORIGIN, wire, new Tokens(() => credential, ORIGIN, host));
  return { arm: new Arm(rest, 'recorded'), left, sent };
}
