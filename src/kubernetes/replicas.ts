import { sleep, startLifetime } from '../plugin/index.ts';
import { ConfigMap } from './config-map.ts';
import type { LeaseTerms } from './lease.ts';

/**
 * Counts the daemons that sweep the same targets, so that they can divide the targets evenly. A wrong count is
 * harmless, because the leases provide the locking.
 */
export class Replicas {
  /** The number of replicas, including this one. */
  count = 1;
  readonly #terms: LeaseTerms;
  readonly #lifetime = startLifetime();

  constructor(terms: LeaseTerms) {
    this.#terms = terms;
    void this.#keepSendingHeartbeats();
  }

  leave(): void {
    this.#lifetime.end();
  }

  async #keepSendingHeartbeats(): Promise<void> {
    const { signal } = this.#lifetime;
    while (!signal.aborted) {
      await this.#sendHeartbeat(signal).catch(() => {});
      // The interval is random, so that the writes of two replicas do not keep conflicting.
      await sleep((this.#terms.durationMs * (1 + Math.random())) / 6, signal).catch(() => {});
    }
  }

  async #sendHeartbeat(signal: AbortSignal): Promise<void> {
    const { client, name, identity, durationMs } = this.#terms;
    const replicas = new ConfigMap(client, name);
    const listed = Object.entries((await replicas.read(signal)) ?? {});
    const others = listed.filter(([who, until]) => who !== identity && Date.parse(until) > client.now());
    this.count = others.length + 1;
    const until = new Date(client.now() + durationMs).toISOString();
    await replicas.write({ ...Object.fromEntries(others), [identity]: until }, signal);
  }
}
