import { CloudError, messageOf, type Operation, type Progress } from 'cloudreap/plugin';
import { parseFault } from './errors.ts';
import { getText } from './records.ts';
import type { Reply, Rest } from './rest.ts';

const MAX_RETRY_AFTER_MS = 600_000;

/** Checks progress by reading the resource itself. It is used when there is no operation to poll. */
export type Probe = (signal: AbortSignal) => Promise<Progress>;

/** A network interface answers 200 and still has an operation to wait for. */
export function isUnderWay({ status, headers }: Reply): boolean {
  return status === 202 || (status !== 204 && Boolean(headers['azure-asyncoperation'] ?? headers.location));
}

/** Follows a change that Azure has accepted, through its `Azure-AsyncOperation` or its `Location` header. */
export class ArmOperation implements Operation {
  retryAfterMs = 0;
  readonly #rest: Rest;
  readonly #service: string;
  readonly #probe: Probe;
  #link: { url: string; hasStatus: boolean } | undefined;

  constructor(rest: Rest, service: string, probe: Probe, reply?: Reply) {
    this.#rest = rest;
    this.#service = service;
    this.#probe = probe;
    const { 'azure-asyncoperation': status, location } = reply?.headers ?? {};
    const url = [status, location].find((link) => link && rest.isOurs(link));
    this.#link = url ? { url, hasStatus: url === status } : undefined;
    if (reply) this.#noteRetryAfter(reply);
  }

  async poll(signal: AbortSignal): Promise<Progress | { failed: string }> {
    if (!this.#link) return this.#probe(signal);
    const { url, hasStatus } = this.#link;
    let reply: Reply;
    try {
      reply = await this.#rest.send({ service: this.#service, signal, url });
    } catch (error) {
      // The HTTP client has already retried this link, so from now on the resource itself is read instead.
      this.#link = undefined;
      if (!(error instanceof CloudError) || error.kind === 'transient' || error.kind === 'throttled') throw error;
      // A Location URL answers with the error of the change itself. Any other refusal is about the poll, not the
      // change.
      if (!hasStatus && (error.status === 400 || error.status === 409))
        return { failed: messageOf(error).replace(/^GET \S+ /, '') };
      return this.#probe(signal);
    }
    this.#noteRetryAfter(reply);
    if (!hasStatus) return reply.status === 202 ? 'pending' : 'gone';
    const status = getText(reply.json, 'status')?.toLowerCase();
    if (status === undefined) return this.#probe(signal);
    if (status !== 'failed' && status !== 'canceled') return status === 'succeeded' ? 'gone' : 'pending';
    const { code = status, message } = parseFault(reply.json);
    return { failed: `${code}: ${message}` };
  }

  #noteRetryAfter({ headers }: Reply): void {
    this.retryAfterMs = Math.min(MAX_RETRY_AFTER_MS, Number(headers['retry-after']) * 1000 || 0);
  }
}
