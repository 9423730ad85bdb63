import { sleep, startLifetime } from '../plugin/index.ts';
import { ConfigMap } from './config-map.ts';
import type { LeaseTerms } from './lease.ts';

/** Counts the daemons that sweep the same targets, so that each keeps only its share. No safety rests on it. */
export class Replicas {
  /** This one included. */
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
      // At odd times, so that two replicas do not collide for ever.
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
