import { createHttpHeaders, type HttpClient, type PipelineRequest } from '@azure/core-rest-pipeline';
import type { HttpReply } from 'cloudreap/plugin';

/** Hands Microsoft's libraries our own way to send, in the form that they take. */
export function createSdkClient(send: (request: PipelineRequest) => Promise<HttpReply>): HttpClient {
  return {
    async sendRequest(request) {
      const { status, headers, body } = await send(request);
      return { request, status, headers: createHttpHeaders(headers as Record<string, string>), bodyAsText: body };
    },
  };
}
