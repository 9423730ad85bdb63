// Runs the Azure provider, Microsoft's login library included, with no socket. It needs no test runner.
import { createHttpHeaders, type HttpClient } from '@azure/core-rest-pipeline';
import { azure } from '../../../providers/azure/entry.ts';
import { createProvider } from '../../../providers/azure/provider.ts';
import { AzureCloud } from '../../../simulators/azure/cloud.ts';
import type { Front, SimReply, SimRequest } from '../../../simulators/shared/server.ts';
import type { Host, ProviderEntry } from '../../../src/plugin/index.ts';

export const ORIGIN = 'https://azure.invalid';
export const ENV = AzureCloud.env(ORIGIN);
export const FLAGS = ['--arm-endpoint', ORIGIN];

type Answer = (request: SimRequest, signal: AbortSignal) => Promise<SimReply | 'cut'>;

function clientOf(answer: Answer): HttpClient {
  return {
    async sendRequest(request) {
      const { method, url, headers, body, abortSignal } = request;
      const sent = { method, url: new URL(url), headers: headers.toJSON(), body: (body as string) ?? '' };
      const reply = await answer(sent, abortSignal as AbortSignal);
      if (reply === 'cut') throw Object.assign(new Error('socket hang up'), { code: 'ECONNRESET' });
      return { request, status: reply.status, headers: createHttpHeaders(reply.headers), bodyAsText: reply.body };
    },
  };
}

function entryWith(answerFor: (host: Host) => Answer): ProviderEntry {
  const connect = (request, host) => createProvider({ httpClient: clientOf(answerFor(host)) }).connect(request, host);
  return { ...azure, load: async () => ({ ...createProvider(), connect }) };
}

/** The provider, whose every request goes to `front`. */
export function azureAt(front: Pick<Front, 'answer'>) {
  return entryWith(() => (request) => front.answer(request));
}

/** For `inProcess`, which replaces `host.http`. The provider limits and retries above it, so it is told to do neither. */
export const azureOverHost = entryWith((host) => {
  const http = host.http();
  let lanes = 0;
  return (request, signal) =>
    http.request({
      ...request,
      url: request.url.href,
      signal,
      service: 'wire',
      lane: `${lanes++}`,
      repeatable: false,
      isFinal: () => true,
    });
});
