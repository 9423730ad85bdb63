import { CloudError, messageOf, type Progress, sleep } from '../../../src/plugin/index.ts';
import { faultOf } from './errors.ts';
import { textAt } from './records.ts';
import type { Rest } from './rest.ts';
import type { Reply } from './wire.ts';

const LONGEST_RETRY_AFTER_MS = 600_000;
/** Between polls where Azure names no time. The wait grows with the operation's age, as Compute allows few polls. */
const SHORTEST_WAIT_MS = 500;
const WAIT_SHARE = 0.04;
const MOST_FAILED_POLLS = 3;

/** Looks at the resource itself, for when there is no operation to ask. */
export type Probe = (signal: AbortSignal) => Promise<Progress>;
export type Outcome = Progress | { failed: string };

/** One change that Azure has accepted, in either polling style. */
export class Operation {
  readonly #rest: Rest;
  readonly #service: string;
  readonly #probe: Probe;
  #link: { url: string; hasStatus: boolean } | undefined;
  readonly #started = performance.now();
  #retryAfterMs = 0;
  #notBefore = 0;
  #failedPolls = 0;

  constructor(rest: Rest, service: string, probe: Probe, reply?: Reply) {
    this.#rest = rest;
    this.#service = service;
    this.#probe = probe;
    const { 'azure-asyncoperation': status, location } = reply?.headers ?? {};
    const url = [status, location].find((link) => link && rest.isOurs(link));
    this.#link = url ? { url, hasStatus: url === status } : undefined;
    if (reply) this.#noteRetryAfter(reply);
  }

  /** A network interface answers 200 and still has an operation to wait for. */
  static isUnderWay({ status, headers }: Reply): boolean {
    return status === 202 || (status !== 204 && Boolean(headers['azure-asyncoperation'] ?? headers.location));
  }

  get isDue(): boolean {
    return performance.now() >= this.#notBefore;
  }

  postpone(): void {
    const now = performance.now();
    this.#notBefore = now + (this.#retryAfterMs || Math.max(SHORTEST_WAIT_MS, (now - this.#started) * WAIT_SHARE));
  }

  /** Counts a poll that failed. The transport has retried its link, so that is given up for the resource itself. */
  survivesFailedPoll(): boolean {
    this.#link = undefined;
    return ++this.#failedPolls < MOST_FAILED_POLLS;
  }

  async poll(signal: AbortSignal): Promise<Outcome> {
    this.postpone();
    if (!this.#link) return this.#probe(signal);
    const { url, hasStatus } = this.#link;
    let reply: Reply;
    try {
      reply = await this.#rest.send({ service: this.#service, signal, url });
    } catch (error) {
      if (!(error instanceof CloudError) || error.kind === 'transient' || error.kind === 'throttled') throw error;
      // A Location answers as the change itself would have. Any other refusal is about the poll.
      if (!hasStatus && (error.status === 400 || error.status === 409))
        return { failed: messageOf(error).replace(/^GET \S+ /, '') };
      this.#link = undefined;
      return this.#probe(signal);
    }
    this.#noteRetryAfter(reply);
    if (!hasStatus) return reply.status === 202 ? 'pending' : 'gone';
    const status = textAt(reply.body, 'status')?.toLowerCase();
    if (status === undefined) return this.#probe(signal);
    if (status !== 'failed' && status !== 'canceled') return status === 'succeeded' ? 'gone' : 'pending';
    const { code = status, message } = faultOf(reply.body);
    return { failed: `${code}: ${message}` };
  }

  /** For a change that the engine does not poll. */
  async finish(signal: AbortSignal): Promise<void> {
    for (let outcome: Outcome = 'pending'; outcome !== 'gone'; outcome = await this.poll(signal)) {
      if (outcome !== 'pending')
        throw new CloudError('transient', `the change did not succeed: ${JSON.stringify(outcome)}`);
      await sleep(Math.max(SHORTEST_WAIT_MS, this.#notBefore - performance.now()), signal);
    }
  }

  #noteRetryAfter({ headers }: Reply): void {
    this.#retryAfterMs = Math.min(LONGEST_RETRY_AFTER_MS, Number(headers['retry-after']) * 1000 || 0);
    if (this.#retryAfterMs) this.postpone();
  }
}
