import { Api } from '../../../../providers/openstack/client/api.ts';
import type { Service } from '../../../../providers/openstack/client/services.ts';

export const signal = new AbortController().signal;

type Reply = { status?: number; json?: unknown; body?: string; headers?: Record<string, string> };

/** An `Api` whose requests go to a function, for replies that neither the lab nor the simulator gives. */
export function scripted(service: Service, catalogUrl: string, answer: (url: URL, request) => Reply) {
  const requests: { method: string; url: string; body?: string; headers: Record<string, string> }[] = [];
  let tokens = 0;
  const http = {
    async request(request) {
      requests.push(request);
      const {
        status = 200,
        json,
        body = json === undefined ? '' : JSON.stringify(json),
        headers = {},
      } = answer(new URL(request.url), request);
      request.validate?.({ status, headers, body });
      return { status, headers, body };
    },
  };
  const login = {
    projectId: 'p1',
    projectName: 'demo',
    roles: [],
    authUrl: 'https://cloud.test/v3',
    http,
    token: async () => `token-${tokens}`,
    renew: async () => ++tokens > 0,
    findEndpoint: () => catalogUrl,
  };
  return { api: new Api(login, service), requests };
}
