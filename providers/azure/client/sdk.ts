import { createHttpHeaders, type HttpClient, type PipelineRequest } from '@azure/core-rest-pipeline';
import type { HttpReply } from 'cloudreap/plugin';

/** Wraps our own HTTP client in the interface that Microsoft's libraries expect. */
export function createSdkClient(send: (request: PipelineRequest) => Promise<HttpReply>): HttpClient {
  return {
    async sendRequest(request) {
      const { status, headers, body } = await send(request);
      return { request, status, headers: createHttpHeaders(headers as Record<string, string>), bodyAsText: body };
    },
  };
}
